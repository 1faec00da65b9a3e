from datetime import UTC, datetime

import pytest

from arena.errors import ArenaError
from arena.facts.reader import LINE_SCORE_COLUMNS, read_facts, read_games
from arena.ingest.files.records import list_imports, undo_import
from tests.arena.ingest.files.samples import CUBS, TEAMSTATS, read, reasons

GIANTS = "SFN201904050,LAN,4,0,0,0,0,0,0,0,0\nSFN201904050,SFN,0,0,0,0,0,0,0,0,3\n"


def stored(arena):
    return arena.conn.execute("SELECT * FROM line_scores").fetchall()


@pytest.mark.parametrize("unplayed", ["", "x"])
def test_runs_by_inning_are_stored_once_and_can_be_taken_back(week, unplayed):
    text = f"{TEAMSTATS.rstrip()}{unplayed}\n"
    assert [read(week, text).changed for _ in range(2)] == [1, 0]
    assert stored(week) == [(CUBS, [1, 0, 0, 0, 0, 0, 0, 0, 1], [0, 0, 3, 0, 1, 1, 0, 0])]
    undo_import(week, list_imports(week.conn)[-1]["number"])
    assert stored(week) == []


def test_innings_are_known_with_the_result_and_no_sooner(week):
    read(week, TEAMSTATS)
    before, after = (datetime(2019, 4, 6, hour, tzinfo=UTC) for hour in (9, 10))
    assert read_games(week.conn, before, game_ids=[CUBS])[list(LINE_SCORE_COLUMNS)].isna().all(axis=None)
    assert read_games(week.conn, after, game_ids=[CUBS])[list(LINE_SCORE_COLUMNS)].values.tolist() == [[0, 1, 4, 1, 8]]
    assert read_facts(week.conn, [2019], before).line_scores.empty
    assert read_facts(week.conn, [2019], after).line_scores["home_by_inning"].tolist() == ["0 0 3 0 1 1 0 0"]


@pytest.mark.parametrize("wrong", ["LAN,5,0", "LAN,4,"], ids=["too many runs", "a gap"])
def test_a_wrong_line_is_set_aside_with_its_game(week, wrong):
    report = read(week, TEAMSTATS + GIANTS.replace("LAN,4,0", wrong))
    assert (report.matched, sum(reasons(report).values()), len(stored(week))) == (1, 2, 1)


def test_a_cell_that_is_no_number_of_runs_is_named(week):
    with pytest.raises(ArenaError, match="row 2: inn1 is 'one'"):
        read(week, TEAMSTATS.replace("SLN,1", "SLN,one"))
