"""The Model page in a browser, beside `arena model eval`."""

import re

from typer.testing import CliRunner

from arena.cli.app import app
from tests.dashboard.site import drawn


def test_the_page_shows_the_commands_games_figures_and_sentences(visit, three_days_url):
    settings = {"ARENA_NOW": "2025-04-04T15:00Z"}
    shown = drawn(visit(three_days_url, "model", **settings))
    command = re.search(r"arena (model eval --run \w+)", shown)[1]
    printed = CliRunner().invoke(app, command, env={"DATABASE_URL": three_days_url, **settings}).stdout
    figures = re.findall(r"[−+]?\d+\.\d+%?(?: ±\d+\.\d+%?)?", shown.partition("Calibration")[0])
    assert len(figures) > 15 and [figure for figure in figures if figure not in printed] == []
    for said in ("18 of 18 finished games", "the house model is calibrated", "Every ± is a 95% interval"):
        assert said in shown and said in printed
