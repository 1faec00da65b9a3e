import json
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import typer

from arena.cli.app import app
from arena.cli.terminal import print_table
from arena.errors import ArenaError
from arena.seasons import name_seasons, parse_seasons


def every_command(command, path=()):
    yield path, command
    for name, child in getattr(command, "commands", {}).items():
        yield from every_command(child, (*path, name))


def test_every_command_shows_an_example():
    commands = dict(every_command(typer.main.get_command(app)))
    assert len(commands) > 20
    assert [path for path, command in commands.items() if "Example" not in (command.help or "")] == []


def test_help_loads_none_of_the_heavy_libraries():
    check = "import sys, arena.cli.app; print(*sorted({'pandas', 'numpy', 'psycopg', 'pydantic'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, text=True, check=True).stdout == "\n"


def test_ctrl_c_while_the_commands_load_leaves_no_traceback(tmp_path):
    (tmp_path / "typer.py").write_text("import signal; signal.raise_signal(signal.SIGINT)")
    start = "import signal as s; s.signal(s.SIGINT, s.default_int_handler); import arena.__main__"
    done = subprocess.run([sys.executable, "-c", start], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "")


def test_json_has_plain_numbers_and_nulls(capsys):
    print_table([{"a": Decimal("1.50"), "b": np.float32("nan"), "c": pd.NaT, "d": np.int64(3)}], as_json=True)
    assert json.loads(capsys.readouterr().out) == [{"a": 1.5, "b": None, "c": None, "d": 3}]


def test_outside_text_is_no_formula_in_csv_and_no_markup_in_a_terminal(capsys):
    print_table([{"why": "=1+1", "profit": -2.5}], as_csv=True)
    assert capsys.readouterr().out == "why,profit\n'=1+1,-2.5\n"
    print_table([{"why": "[bold]loud[/bold]\x1b[2J"}])
    assert "[bold]loud[/bold][2J" in capsys.readouterr().out


def test_the_name_that_heads_a_row_stays_whole_where_the_rest_must_wrap(capsys):
    print_table([{"agent": "chalk_charlie"} | {f"c{n}": "too early to tell" for n in range(20)}])
    assert "chalk_charlie" in capsys.readouterr().out


def test_a_table_too_wide_to_read_is_shown_a_row_at_a_time(capsys):
    print_table([{f"column_{n}": f"2025-06-01-{n}" for n in range(40)}])
    assert ["column_39", "2025-06-01-39"] in [line.split() for line in capsys.readouterr().out.splitlines()]


@pytest.mark.parametrize(
    ("text", "years"),
    [("2019", [2019]), ("2017-2019", [2017, 2018, 2019]), ("2018–19", [2018, 2019]), ("2021, 2019", [2019, 2021])],
)
def test_seasons_are_read_as_people_write_them(text, years):
    assert parse_seasons(text) == years
    assert parse_seasons(name_seasons(years)) == years


@pytest.mark.parametrize("text", ["", "19", "2019-2012", "2019-9999", "last year"])
def test_seasons_that_make_no_sense_are_refused(text):
    with pytest.raises(ArenaError, match="Write 2019"):
        parse_seasons(text)
