"""Checks that hold for any layout: unused columns, misdated files, stored prices, a row's own time, and folders."""

import pytest

from arena.errors import ArenaError
from arena.ingest.files.importer import import_paths
from arena.ingest.files.odds import reader
from arena.ingest.files.odds.reader import OddsOptions
from arena.trouble import machine_trouble
from tests.arena.ingest.files.samples import CUBS, ODDS, OPENER, RAYS, quotes, read, reasons

HEADER = "Date,Away,Home,Away ML,Home ML"


def with_column(heading, first, second):
    return "\n".join(map(",".join, zip(ODDS.splitlines(), (heading, first, second), strict=True)))


def test_the_shared_cases_give_their_right_values(week, shared_data):
    import_paths(week, sorted(shared_data.glob("retrosheet/202[345]gameinfo*")), OddsOptions())

    def stored(name):
        with week.conn.transaction(force_rollback=True):
            reports = import_paths(week, [shared_data.parent / "cases" / name], OddsOptions())
            return quotes(week.conn), sum(sum(reasons(report).values()) for report in reports)

    with pytest.raises(ArenaError, match=r"'2025-04-08 BAL at AZ' seems to be the game of 2025-04-07.*UTC"):
        stored("utc-dates.csv")
    prices, aside = stored("resumed-game.csv")
    assert ({key[0][:10]: it[1] for key, it in prices.items()}, aside) == ({"2025-07-01": 1.9, "2025-07-02": 1.75}, 1)
    prices, aside = stored("live-flag.csv")
    assert ([key[0] for key in prices], aside) == (["2024-04-18-AZ-SF-1"], 1)
    prices, _ = stored("short-total-headings.csv")
    assert (len(prices), prices["2023-06-02-STL-PIT-1", "archive", "total", "late"]) == (4, (8.5, 1.87, 1.95))
    assert {key[1] for key in stored("book-column.csv")[0]} == {"fanduel", "betmgm"}
    prices, aside = stored("daily-files")
    assert (len(prices), aside) == (2, 1)


@pytest.mark.parametrize(("column", "kept"), [(("wasLive", "0", "1"), CUBS), (("phase", "live", "pre"), RAYS)])
def test_a_column_that_plainly_marks_in_play_prices_is_used(week, column, kept):
    read(week, with_column(*column))
    assert [key[0] for key in quotes(week.conn)] == [kept]


@pytest.mark.parametrize("column", [("has_started", "no", "yes"), ("Book Used", "Joe's", "Corner shop")])
def test_an_unused_column_that_could_change_a_price_stops_the_import(week, column):
    with pytest.raises(ArenaError, match=f"'{column[0]}' looks like a"):
        read(week, with_column(*column))
    assert read(week, with_column(*column), renames=[f"{column[0]}=ignore"]).matched == 2


@pytest.mark.parametrize(("column", "looks"), [(("xyz", "-115", "105"), "prices"), (("home_win", "1", "0"), "a flag")])
def test_other_unused_columns_are_named_and_coverage_is_by_market(week, column, looks):
    assert read(week, with_column(*column)).notes == [
        f"'{column[0]}' looks like {looks} and was not used; see --map",
        "prices 2 of 2019's 7 regular-season games (28.6%): moneyline 2, run line 0, total 0",
    ]


def test_a_close_far_from_the_stored_one_is_set_aside(week):
    read(week, ODDS)
    report = read(week, ODDS.replace("+150,-160", "-200,+180"), book="mine")
    assert [key[0] for key in quotes(week.conn) if key[1] == "mine"] == [RAYS]
    assert "stored closes" in report.set_aside[0].reason


def test_a_zoned_time_written_once_does_not_give_the_second_games_price_to_the_first(week):
    report = read(week, f"{HEADER},Book\n2019-04-06T17:05Z,BOS,NYY,150,-160,dk\n,BOS,NYY,100,-125,fd")
    assert quotes(week.conn) == {(OPENER, "draftkings", "moneyline", "late"): (None, 1.62, 2.5)}
    assert "which game of a doubleheader" in report.set_aside[0].reason


def test_empty_and_foreign_files_do_not_stop_a_folder(week, tmp_path):
    files = ["", HEADER, f"{HEADER}\n2019-04-05,Lakers,Celtics,150,-160", f"{HEADER}\n2019-04-05,LAD,SF,,", ODDS]
    for n, content in enumerate(files):
        (tmp_path / f"{n}.csv").write_text(content)
    reports = import_paths(week, [tmp_path], OddsOptions())
    assert (len(reports), {key[0] for key in quotes(week.conn)}) == (5, {CUBS, RAYS})


def test_a_file_read_in_batches_gives_one_count_for_each_reason(week, monkeypatch):
    monkeypatch.setattr(reader, "BATCH_CELLS", 1)
    report = read(week, f"{ODDS}2019-04-05,LAD,SF,0,0\n2019-04-06,LAD,SF,0,0")
    assert (report.matched, [(it.count, it.first_row) for it in report.set_aside]) == (2, [(2, 4)])


def test_running_out_of_memory_is_one_line():
    assert "ran out of memory" in machine_trouble(MemoryError())


@pytest.mark.parametrize(("start", "matched"), [("22:15", 2), ("14:30", 1)])
def test_a_score_moves_a_row_to_the_day_before_only_if_its_time_is_that_games(week, start, matched):
    rows = f"2019-04-06,LAD,SF,100,-125,4,3,{start}\n2019-04-05,STL,CHC,150,-160,2,5,14:20"
    assert read(week, f"{HEADER},Away Score,Home Score,Start ET\n{rows}").matched == matched
