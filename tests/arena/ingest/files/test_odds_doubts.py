"""What is ambiguous is settled by the schedule or named, and what nobody could have bet is set aside."""

from datetime import UTC, datetime

import pytest

from arena.errors import ArenaError
from tests.arena.ingest.files.samples import (
    ARCHIVE,
    CUBS,
    GIANTS,
    GIANTS_NEXT_DAY,
    NIGHTCAP,
    ODDS,
    OPENER,
    RAYS,
    quotes,
    read,
    reasons,
    workbook,
)

HEADER = "Date,Away,Home,Away ML,Home ML"


def home_prices(arena):
    return {key[0]: quote[1] for key, quote in quotes(arena.conn).items()}


@pytest.mark.parametrize("day", ["04/05/2019", "05/04/2019", "5.4.19", "19-04-05"])
def test_the_schedule_settles_whether_day_or_month_comes_first(week, day):
    read(week, f"{HEADER}\n{day},LAD,SF,100,-125")
    assert home_prices(week) == {GIANTS: 1.8}


def test_a_date_that_the_schedule_fits_both_ways_is_named_and_an_option_settles_it(week):
    content = f"{HEADER}\n04/05/2019,STL,CHC,150,-160"
    with pytest.raises(
        ArenaError, match=r"row 2: '04/05/2019' could be a game of 2019-04-05 or of 2019-05-04.*--dates"
    ):
        read(week, content)
    read(week, content, date_order="day-first")
    assert list(home_prices(week)) == ["2019-05-04-STL-CHC-1"]


def test_dates_without_a_year_find_their_season_whatever_the_file_is_called(week):
    read(week, workbook(Sheet1=ARCHIVE), "download.xlsx")
    assert list(home_prices(week)) == [CUBS]


@pytest.mark.parametrize(
    ("content", "name", "season"),
    [(ODDS.replace("2019", "2018"), "odds.csv", 2018), (workbook(Sheet1=ARCHIVE), "mlb-odds-2017.xlsx", 2017)],
    ids=["dated", "named"],
)
def test_a_season_that_is_not_loaded_says_which_fetch_to_run(week, content, name, season):
    with pytest.raises(ArenaError, match=f"run arena fetch --seasons {season}"):
        read(week, content, name)


@pytest.mark.parametrize("start", ["2019-04-06T02:15:00Z", "2019-04-06 02:15", "2019-04-05T19:15-07:00", "1554516900"])
def test_a_night_game_that_starts_on_the_next_day_in_utc_is_not_the_next_days_game(week, start):
    read(week, f"{HEADER}\n{start},LAD,SF,100,-125")
    assert home_prices(week) == {GIANTS: 1.8}


@pytest.mark.parametrize(
    ("heading", "first", "second"),
    [
        ("Away Score,Home Score", "7,1", "3,6"),
        ("Away Score,Home Score", "7,1", "3,60"),
        ("Game", "1", "2.0"),
        ("Game", "G1", "Game 2"),
        ("DH", "1", "2"),
        ("Time", "12:05 PM", "3:05 PM"),
        ("Start (ET)", "1:05", "4:10"),
    ],
)
def test_each_game_of_a_doubleheader_gets_its_own_prices(week, heading, first, second):
    read(week, f"{HEADER},{heading}\n2019-04-06,BOS,NYY,100,-125,{second}\n2019-04-06,BOS,NYY,150,-160,{first}")
    assert home_prices(week) == {OPENER: 1.62, NIGHTCAP: 1.8}


def test_a_doubleheader_with_nothing_to_tell_its_games_apart_is_named_not_guessed(week):
    report = read(week, f"{ODDS}2019-04-06,BOS,NYY,100,-125\n2019-04-06,BOS,NYY,150,-160")
    assert set(home_prices(week)) == {CUBS, RAYS}
    assert "which game of a doubleheader" in str(report.set_aside[0])
    assert "row 4" in str(report.set_aside[0])


def test_a_date_beside_a_time_in_the_small_hours_is_settled_by_the_schedule_or_named(week):
    with pytest.raises(ArenaError, match="could be a game of 2019-04-06 or of 2019-04-05"):
        read(week, f"{HEADER},Time (UTC)\n2019-04-06,LAD,SF,100,-125,02:15")
    read(week, f"{HEADER},Time (UTC)\n2019-04-06,LAD,SF,100,-125,02:15\n2019-04-07,LAD,SF,150,-160,01:05")
    assert home_prices(week) == {GIANTS: 1.8, GIANTS_NEXT_DAY: 1.62}


def test_a_timed_quote_just_before_an_estimated_start_may_be_in_play(week):
    rows = "".join(f"\n2019-04-06,BOS,NYY,150,-160,2,2019-04-06T{clock}Z" for clock in ("15:00", "19:50"))
    report = read(week, f"{HEADER},Game,Updated{rows}")
    assert (report.matched, report.set_aside[0].reason.startswith("perhaps in-play")) == (1, True)


def test_a_misdated_game_is_found_by_its_score(week):
    read(week, f"{HEADER},Away Score,Home Score\n2019-04-05,LAD,SF,150,-160,0,1\n2019-04-05,LAD,SF,100,-125,4,3")
    assert home_prices(week) == {GIANTS: 1.8, GIANTS_NEXT_DAY: 1.62}


def test_prices_follow_their_clubs_when_the_file_has_the_wrong_club_at_home(week):
    header, cardinals, cubs = ARCHIVE
    read(week, workbook(Sheet1=[header, [*cubs[:2], "V", *cubs[3:]], [*cardinals[:2], "H", *cardinals[3:]]]), "2019")
    assert quotes(week.conn)[CUBS, "archive", "moneyline", "late"] == (None, 1.62, 2.5)
    assert quotes(week.conn)[CUBS, "archive", "run_line", "late"] == (-1.5, 2.2, 1.71)


@pytest.mark.parametrize(
    ("prices", "kept", "reason"),
    [
        ("-105,-105,261,-311", "morning", "a close more than 0.12 in probability from its open"),
        ("770,-1235,114,-124", "late", "too lopsided"),
        ("-10000,-10000,114,-124", "late", "impossible"),
        ("0,0,114,-124", "late", "impossible"),
        ("114,-124,130,140", "morning", "impossible"),
        ("114,-124,0.55,0.48", "morning", "impossible"),
        ("114,-124,-110,", "morning", "only one side"),
    ],
)
def test_a_corrupt_price_is_set_aside_by_name_and_its_games_other_price_stays(week, prices, kept, reason):
    report = read(week, f"Date,Away,Home,Away Open,Home Open,Away Close,Home Close\n2019-04-05,STL,CHC,{prices}")
    assert list(quotes(week.conn)) == [(CUBS, "archive", "moneyline", kept)]
    assert [aside.reason.startswith(reason) for aside in report.set_aside] == [True]


def test_american_odds_under_a_decimal_heading_are_still_american(week):
    read(week, "Date,Away,Home,Away Odds (decimal),Home Odds (decimal)\n2019-04-05,STL,CHC,150,-160")
    assert list(quotes(week.conn).values()) == [(None, 1.62, 2.5)]


def test_a_whole_number_beside_a_fraction_is_fractional(week):
    read(week, f"{HEADER}\n2019-04-05,STL,CHC,2,4/9\n2019-04-13,TOR,TB,2,1.85")
    assert [quote[2] for _, quote in sorted(quotes(week.conn).items())] == [3.0, 2.0]


def test_a_run_line_with_the_wrong_sign_is_set_aside(week):
    report = read(week, f"{HEADER},Home RL,Home RL Odds,Away RL Odds\n2019-04-05,STL,CHC,150,-160,+1.5,120,-140")
    assert reasons(report) == {"a run line that contradicts its moneyline": 1}


def test_the_last_price_of_a_game_under_way_is_in_play_and_its_open_stays(week):
    header = "date,away,home,status,opening_away_odds,opening_home_odds,current_away_odds,current_home_odds"
    report = read(week, f"{header}\n2019-04-05,STL,CHC,Top 7th,120,-140,130,-150")
    assert list(quotes(week.conn)) == [(CUBS, "archive", "moneyline", "morning")]
    assert reasons(report) == {"in-play: taken after first pitch": 1}


def test_timed_quotes_are_known_from_their_own_time_and_one_after_first_pitch_is_set_aside(week):
    rows = "".join(f"\n2019-04-05,STL,CHC,150,-160,2019-04-05 {clock}" for clock in ("09:00", "14:10", "14:20"))
    with pytest.raises(ArenaError, match="not a moment with its time zone"):
        read(week, f"{HEADER},timestamp{rows}")
    report = read(week, f"{HEADER},timestamp{rows}", renames=["timestamp=quoted at ET"])
    assert week.conn.execute("SELECT known_at, stamp FROM quotes ORDER BY 1").fetchall() == [
        (datetime(2019, 4, 5, 13, tzinfo=UTC), "fetched"),
        (datetime(2019, 4, 5, 18, 10, tzinfo=UTC), "fetched"),
    ]
    assert reasons(report) == {"in-play: taken after first pitch": 1}


def test_a_repeated_row_counts_once_and_two_different_closes_are_both_set_aside(week):
    report = read(week, f"{ODDS}2019-04-05,STL,CHC,150,-160\n2019-04-13,TOR,TB,110,-130")
    assert (home_prices(week), sum(reasons(report).values())) == ({CUBS: 1.62}, 2)


def test_a_stored_price_is_never_replaced_and_another_book_keeps_both(week):
    read(week, ODDS)
    revised = ODDS.replace("+150,-160", "+140,-150")
    assert "1 price unlike the same book's stored one" in read(week, revised).notes[-1]
    read(week, revised, book="mine")
    cubs = {key[1]: quote[2] for key, quote in quotes(week.conn).items() if key[0] == CUBS}
    assert cubs == {"archive": 2.5, "mine": 2.4}


def test_a_price_beside_a_run_line_is_not_guessed_to_be_the_moneyline(week):
    content = "Date,Team,Opponent,Spread,Odds\n2019-04-05,STL,CHC,1.5,-140\n2019-04-05,CHC,STL,-1.5,120"
    with pytest.raises(ArenaError, match=r"'Odds' could be a moneyline or the price of 'Spread'.*=run line price"):
        read(week, content)
    read(week, content, renames=["Odds=run line price"])
    assert quotes(week.conn) == {(CUBS, "archive", "run_line", "late"): (-1.5, 2.2, 1.71)}


def test_a_file_of_first_five_prices_is_stored_as_that_market(week):
    read(week, "Date,Away,Home,Market,Away Odds,Home Odds\n2019-04-05,STL,CHC,F5,150,-160")
    assert quotes(week.conn) == {(CUBS, "archive", "first_five", "late"): (None, 1.62, 2.5)}


@pytest.mark.parametrize("bet", ["F3", "Run Line -1.5", "live"])
def test_a_file_of_some_other_bet_does_not_pass_for_moneylines(week, bet):
    with pytest.raises(ArenaError, match="not a moneyline, run line or total"):
        read(week, f"Date,Away,Home,Market,Away Odds,Home Odds\n2019-04-05,STL,CHC,{bet},150,-160")


@pytest.mark.parametrize(
    ("heading", "good", "bad", "reason"),
    [
        ("Period", "Full Game", "1st 5 innings", "its period is not the full game"),
        ("Snapshot", "close", "live", "neither an open nor a close"),
        ("pulled_at", "2019-04-05T18:00Z", "2019-04-13T23:30Z", "in-play: taken after first pitch"),
    ],
)
def test_a_row_that_says_it_is_no_pregame_price_on_the_game_is_set_aside(week, heading, good, bad, reason):
    rows = f"2019-04-05,STL,CHC,150,-160,{good}\n2019-04-05,LAD,SF,100,-125,{good}\n2019-04-13,TOR,TB,100,-125,{bad}"
    report = read(week, f"{HEADER},{heading}\n{rows}")
    assert (set(home_prices(week)), list(reasons(report))) == ({CUBS, GIANTS}, [reason])


@pytest.mark.parametrize(
    "game", ["2019-04-06 ({}),BOS,NYY", "2019-04-06,Red Sox (G{}),Yankees", "4/6/19,BOS,NYY Gm {}"]
)
def test_a_games_number_may_follow_its_date_or_a_club(week, game):
    read(week, f"{HEADER}\n{game.format(2)},100,-125\n{game.format(1)},150,-160")
    assert home_prices(week) == {OPENER: 1.62, NIGHTCAP: 1.8}


def test_a_doubleheader_flag_is_not_taken_for_the_first_game(week):
    report = read(week, f"{HEADER},DH\n2019-04-05,STL,CHC,150,-160,0\n2019-04-06,BOS,NYY,100,-125,1")
    assert list(home_prices(week)) == [CUBS]
    assert "which game of a doubleheader" in str(report.set_aside[0])
