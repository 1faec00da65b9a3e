import re

import pytest

from tests.arena.ingest.files.samples import read
from tests.shared import ROOT

MANUAL = (ROOT / "docs/history.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(("position", "prices"), [(0, 2), (1, 2), (2, 1), (3, 4)])
def test_each_layout_in_the_manual_imports_whole(week, position, prices):
    report = read(week, re.findall(r"```csv\n(.*?)```", MANUAL, re.DOTALL)[position])
    assert (report.matched, report.set_aside) == (prices, [])
