import importlib
import pkgutil
import re

import benchmarks
from benchmarks.__main__ import NAMES
from tests.shared import ROOT


def test_make_bench_runs_every_benchmark_and_the_results_name_each():
    found = {module.name for module in pkgutil.iter_modules(benchmarks.__path__) if not module.ispkg}
    results = (ROOT / "docs/results.md").read_text("utf-8")

    assert sorted(NAMES) == sorted(found - {"__main__", "harness"})
    assert all(callable(importlib.import_module(f"benchmarks.{name}").main) for name in NAMES)
    assert set(re.findall(r"make bench ONLY=(\w+)", results)) == {*NAMES, "name"}
