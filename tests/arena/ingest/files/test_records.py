import json

import pytest
from typer.testing import CliRunner

from arena.cli.app import app
from arena.errors import ArenaError
from arena.ingest.files.records import list_imports, undo_import
from tests.arena.ingest.files.samples import BATTING, CUBS, GAMEINFO, ODDS, PITCHING, REGISTER, quotes, read

TABLES = "games players pitching_lines batting_lines starters lineups weather quotes articles".split()
ARTICLE = '{"title": "Cubs place their ace on the injured list", "published_at": "2019-04-04T12:00Z"}\n'
FILES = {"a.csv": GAMEINFO, "b.csv": REGISTER, "c.csv": PITCHING, "d.csv": BATTING, "e.csv": ODDS, "f.jsonl": ARTICLE}


def stored(conn):
    """But for the games' lengths, which are read from pitching lines and stay."""
    row = "(to_jsonb(t) - 'innings' - 'is_shortened')::text"
    return {table: sorted(conn.execute(f"SELECT {row} FROM {table} t")) for table in TABLES}


def test_each_kind_of_import_is_listed_and_undone_to_what_was_there_before(arena):
    states = []
    for name, text in FILES.items():
        states.append(stored(arena.conn))
        read(arena, text, name)
    read(arena, ODDS, "again.csv")
    listed = [(row["number"], row["file"], row["holds"], row["added"]) for row in list_imports(arena.conn)]
    assert listed == [
        (1, "a.csv", "games", 7),
        (2, "b.csv", "players", 3),
        (3, "c.csv", "pitching lines", 2),
        (4, "d.csv", "batting lines", 1),
        (5, "e.csv", "prices", 2),
        (6, "f.jsonl", "articles", 1),
    ]
    with pytest.raises(ArenaError, match="whose imports must be undone first"):
        undo_import(arena, 1)
    for number in range(6, 0, -1):
        undo_import(arena, number)
        assert stored(arena.conn) == states.pop()


def test_an_import_that_changed_stored_games_is_not_undone(week):
    read(week, GAMEINFO.replace("regular,2,5", "regular,2,6"))
    with pytest.raises(ArenaError, match=r"stored before \(1 in all\).*Import the right file over it"):
        undo_import(week, 2)


def test_the_commands_take_back_a_misread_file_so_that_the_right_one_goes_in(arena, database_url):
    def run(*arguments):
        return CliRunner().invoke(app, ["imports", *arguments], env={"DATABASE_URL": database_url})

    read(arena, GAMEINFO)
    read(arena, ODDS.replace("Away ML,Home ML", "Home ML,Away ML"), "wrong.csv")
    assert [row["holds"] for row in json.loads(run("list", "--json").stdout)] == ["games", "prices"]
    assert ",wrong.csv,prices,2,0,20" in run("undo", "2", "--csv").stdout
    assert "undone already" in str(run("undo", "2").exception)
    assert "There is no import" in str(run("undo", "9" * 30).exception)
    read(arena, ODDS)
    assert quotes(arena.conn)[CUBS, "archive", "moneyline", "late"] == (None, 1.62, 2.5)
