"""An import gets the games that its odds need."""

from functools import partial

import pytest

from arena.errors import ArenaError
from arena.ingest.downloads.results import fetch_results
from arena.ingest.files.importer import import_paths
from arena.ingest.files.odds.reader import OddsOptions
from tests.arena.ingest.files.samples import CUBS, GAMEINFO, MONEYLINE, everything, quotes
from tests.arena.ingest.sources.service import Service, listing

ODDS = "Date,Away,Home,Away ML,Home ML\n2019-04-05,STL,CHC,150,-160\n"


@pytest.fixture
def mlb(arena):
    with Service() as service:
        arena.settings.arena_mlb_url = arena.settings.arena_retrosheet_url = service.url
        service.list_games(
            listing(1, "2019-04-05T18:20:00Z", "F", away="STL", score=(5, 2)),
            listing(2, "2019-07-20T18:20:00Z", "F", away="STL", score=(1, 0)),
        )
        yield service


@pytest.fixture
def run(arena, tmp_path):
    def imported(*contents, dry_run=False):
        paths = [tmp_path / f"{n}.csv" for n in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_text(content)
        return import_paths(arena, paths, OddsOptions(), dry_run, partial(fetch_results, arena))

    return imported


def spans(mlb):
    return [(request.query["startDate"], request.query["endDate"]) for request in mlb.requests]


def test_a_season_is_asked_for_once_and_is_not_noted_as_fetched(arena, mlb, run):
    assert run(ODDS, dry_run=True)[0].matched == 1
    assert not any(everything(arena.conn).values())
    mlb.requests.clear()
    report, _ = run(ODDS, ODDS + "2019-08-01,STL,CHC,150,-160\n2031-04-05,STL,CHC,150,-160")
    assert (quotes(arena.conn), spans(mlb)) == (MONEYLINE, [("2019-01-01", "2019-12-31")])
    assert report.notes[0].startswith("got 2 games of 2019 from the MLB Stats API")
    assert arena.conn.execute("SELECT count(*) FROM lookups").fetchone() == (0,)


def test_a_season_that_stops_short_is_asked_for_from_there_and_only_when_needed(arena, mlb, run):
    run(GAMEINFO, ODDS)
    run(ODDS.replace("04-05", "07-20"))
    assert spans(mlb) == [("2019-05-05", "2019-12-31")]
    assert {key[0] for key in quotes(arena.conn)} == {CUBS, "2019-07-20-STL-CHC-1"}


def test_a_slip_in_one_rows_year_fetches_no_season(mlb, run):
    [report] = run(ODDS + "2019-07-20,STL,CHC,150,-160\n1919-07-21,STL,CHC,150,-160")
    assert spans(mlb) == [("2019-01-01", "2019-12-31")]
    assert report.set_aside[0].reason.startswith("1919 is not loaded; mend the date, or run arena fetch")


def test_with_mlb_out_of_reach_the_other_files_go_in_and_the_cause_is_named(arena, mlb, run):
    mlb.answers["/schedule"] = (403, {}, {})
    others = ODDS.replace("2019", "2017") + "2018-04-05,STL,CHC,150,-160"
    *_, report = run(GAMEINFO, ODDS, others)
    assert (quotes(arena.conn), len(mlb.requests)) == (MONEYLINE, 1)
    way_out = r"2017 is not loaded \(MLB Stats API: answered 403 Forbidden\); run arena fetch --seasons 2017"
    assert "403" in report.set_aside[1].reason
    with pytest.raises(ArenaError, match=way_out):
        run(others)


def test_a_past_season_of_which_mlb_lists_nothing_comes_from_retrosheet(arena, mlb, run):
    mlb.list_games()
    mlb.answers["2019csvs.zip"] = GAMEINFO.encode()
    [report] = run(ODDS)
    assert (quotes(arena.conn), report.notes[0].startswith("got 2019 from Retrosheet")) == (MONEYLINE, True)
