"""However a file lays out, spells and prices the same game, the same quotes are stored."""

import gzip
import io
import zipfile
from datetime import UTC, date, datetime

import pytest

from arena.errors import ArenaError
from tests.arena.ingest.files.samples import (
    ARCHIVE,
    CLOSES,
    CUBS,
    MONEYLINE,
    ODDS,
    OPENS,
    RAYS,
    quotes,
    read,
    reasons,
    workbook,
)


def test_an_archive_workbook_gives_opens_in_the_morning_and_closes_late(week):
    read(week, workbook(Sheet1=ARCHIVE), "mlb-odds-2019.xlsx")
    assert quotes(week.conn) == CLOSES | OPENS
    assert set(week.conn.execute("SELECT stamp, known_at FROM quotes")) == {
        ("morning", datetime(2019, 4, 5, 15, tzinfo=UTC)),
        ("late", datetime(2019, 4, 5, 18, 5, tzinfo=UTC)),
    }


@pytest.mark.parametrize(
    "content",
    [
        "Date,Away,Home,O/U,Over,Under,Away ML,Home ML,Home RL Spread,RL Away,RL Home\n"
        "2019-04-05,STL,CHC,9,+100,-125,+150,-160,-1.5,-140,+120",
        "gameDate,awayTeam,homeTeam,awayMoneyline,homeMoneyline,awaySpread,awaySpreadOdds,homeSpreadOdds,"
        "totalLine,overOdds,underOdds\n20190405,SLN,CHN,150,-160,1.5,-140,120,9,100,-125",
        "date,matchup,away ml,home ml,spread,away spread price,home spread price,total,over,under\n"
        "5 April 2019,Cardinals @ Cubs,150,-160,1.5,-140,120,9,EVEN,-125",
        "commence_time,home_team,away_team,market,outcome,price,point\n"
        + "".join(
            f"2019-04-05T18:20:00Z,Chicago Cubs,St. Louis Cardinals,{row}\n"
            for row in (
                "h2h,Chicago Cubs,1.62,",
                "totals,Under,1.8,9",
                "spreads,St. Louis Cardinals,1.71,1.5",
                "h2h,St. Louis Cardinals,2.5,",
                "spreads,Chicago Cubs,2.2,-1.5",
                "totals,Over,2.0,9",
            )
        ),
        "date,team,opponent,moneyLine,runLine,runLineOdds,total,overOdds,underOdds\n"
        "2019-04-05,CHC,STL,-160,-1.5,120,9,100,-125\n2019-04-05,STL,CHC,150,1.5,-140,9,100,-125",
        "Date,H/A,Team,ML,RL,RL Odds,Total,Over,Under\n"
        "2019-04-05,Home,Cubs,-160,-1.5,120,9,100,-125\n2019-04-05,Away,Cardinals,150,1.5,-140,9,100,-125",
        "Day,Date,Team,ML,Spread,Odds,Total,Odds\n"
        "Fri,2019-04-05,STL,150,1.5,-140,9,100\nFri,2019-04-05,CHC,-160,-1.5,120,9,-125",
    ],
    ids=["per game", "away spread", "unsigned spread", "per outcome", "with opponent", "home row first", "bare odds"],
)
def test_three_markets_are_read_from_each_usual_layout(week, content):
    read(week, content)
    assert quotes(week.conn) == CLOSES


@pytest.mark.parametrize(
    "content",
    [
        "Date;Away;Home;Away Odds;Home Odds\n13.04.2019;Toronto;Tampa Bay;;\n05.04.2019;St Louis;Chi Cubs;2,50;1,62",
        "date\taway\thome\taway price\thome price\nFri, Apr 5th 2019\tCardinals\tChicago\t6/4\t5/8",
        "\ufeffOdds of 2019\r\n\r\nDATE,VISITOR,HOME,V ML,H ML\r\n\r\nApr 5, cardinals , CUBS ,+150,−160\r\n,,,,",
        "Season,Date,Team,Opp,Odds,Opp Odds\n2019,5-Apr,STL,CHC,150,-160",
        "Date,Team,Opponent,Odds\n2019-04-05,Cardinals,at Cubs,150\n2019-04-05,Cubs,vs. Cardinals,-160",
        "Date,Home,Away,Home Line,Away Line\n43560,Cardinals,Cubs,150.0,-160.0",
        "Date;Away;Home;Away Odds;Home Odds\n20.190.405;STL;CHC;150 ML;160-",
        "Date,Away,Home,Away ML,Home ML\n2019-04-05,STL,CHC,2.50 ML,$1.62",
        "Date,Away,Home,Pitcher,Away ML,Home ML\n2019-04-05 00:00:00,STL,CHC,Peña,150,(160)".encode("cp1252"),
        workbook(
            Notes=[["Home ML: the odds on the home club"]],
            Odds=[
                ["2019"],
                [],
                [None, "Date", "Away", "Home", "Away ML", "Home ML"],
                [None, date(2019, 4, 5), *"STL CHC".split(), 150, -160],
            ],
        ),
    ],
    ids="European fractional untidy per-side at-and-vs reversed ledger units Windows notes-sheet".split(),
)
def test_a_moneyline_is_read_however_it_was_typed_or_saved(week, content):
    read(week, content)
    assert quotes(week.conn) == MONEYLINE


def test_zipped_and_gzipped_files_are_known_by_their_content(week):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("__MACOSX/._odds.csv", b"\0\5\x16\7")
        archive.writestr("readme.txt", "Odds, as I kept them")
        archive.writestr("odds/odds.dat", gzip.compress(ODDS.encode()))
    read(week, packed.getvalue(), "download")
    assert quotes(week.conn) == MONEYLINE | {(RAYS, "archive", "moneyline", "late"): (None, 1.8, 2.0)}


@pytest.mark.parametrize(
    "content",
    [
        "date,away,home,sportsbook,away_odds,home_odds\n"
        "2019-04-05,STL,CHC,Draft Kings,150,-160\n2019-04-05,STL,CHC,FanDuel,2.4,1.65",
        "date,away,home,DK Away ML,DK Home ML,FanDuel Away ML,FanDuel Home ML\n2019-04-05,STL,CHC,150,-160,2.4,1.65",
    ],
)
def test_each_book_keeps_its_own_prices_by_row_or_by_column(week, content):
    read(week, content)
    assert quotes(week.conn) == {
        (CUBS, "draftkings", "moneyline", "late"): (None, 1.62, 2.5),
        (CUBS, "fanduel", "moneyline", "late"): (None, 1.65, 2.4),
    }


def test_a_row_without_its_mate_shifts_no_other_game(week):
    orphan = [405, 999, "V", "LOS", "", 0, 4, 100, 100, 1.5, -200, 7, -110, 7, -110]
    report = read(week, workbook(Sheet1=[ARCHIVE[0], orphan, *ARCHIVE[1:]]), "mlb odds 2019.xlsx")
    assert (quotes(week.conn), reasons(report)) == (CLOSES | OPENS, {"no opponent's row beside it": 1})


def test_a_column_that_cannot_be_placed_is_named_and_map_places_it(week):
    content = "Date,Away,Home,P2,P1\n2019-04-05,STL,CHC,150,-160"
    with pytest.raises(ArenaError, match=r"can't find a price. Not placed: 'P2', 'P1'.*--map"):
        read(week, content)
    read(week, content, renames=["p1=home moneyline", "P2=away_ml"])
    assert quotes(week.conn) == MONEYLINE


def test_two_columns_for_one_price_are_named_and_map_drops_one(week):
    content = "Date,Away,Home,Away ML,Home ML,Home Moneyline\n2019-04-05,STL,CHC,150,-160,-170"
    with pytest.raises(ArenaError, match="'Home ML' and 'Home Moneyline' both read as the home moneyline"):
        read(week, content)
    read(week, content, renames=["Home Moneyline=ignore"])
    assert quotes(week.conn) == MONEYLINE


def test_a_first_five_innings_price_is_not_taken_for_the_games(week):
    read(week, "Date,Away,Home,Away F5 ML,Home F5 ML,Away ML,Home ML\n2019-04-05,STL,CHC,110,-130,150,-160")
    assert quotes(week.conn) == MONEYLINE


def test_a_books_short_name_is_the_same_book(week):
    read(week, "date,away,home,book,away_odds,home_odds\n2019-04-05,STL,CHC,DK,150,-160")
    read(week, ODDS, book="dk")
    assert {key[1] for key in quotes(week.conn)} == {"draftkings"}
