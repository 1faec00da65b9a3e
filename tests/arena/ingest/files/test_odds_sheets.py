"""Sheets as people and sites lay them out for the eye: things written once, in tiers, or two to a cell."""

from datetime import date

import pytest

from arena.errors import ArenaError
from tests.arena.ingest.files.samples import (
    CLOSES,
    CUBS,
    GIANTS,
    GIANTS_NEXT_DAY,
    MONEYLINE,
    NIGHTCAP,
    OPENER,
    OPENS,
    RAYS,
    quotes,
    read,
    reasons,
    workbook,
)

HEADER = "Date,Away,Home,Away ML,Home ML\n"
TWO_PAIRS = "Date,Away,Home,Away,Home,Away,Home\n"
AT_TAMPA = {(RAYS, "archive", "moneyline", "late"): (None, 1.8, 2.0)}
AT_THE_GIANTS = {(GIANTS, "archive", "moneyline", "late"): (None, 1.91, 1.91)}
OPEN_AND_CLOSE = MONEYLINE | {key: quote for key, quote in OPENS.items() if key[2] == "moneyline"}


def at_book(prices, book, stamp=None):
    return {(game, book, market, stamp or own): quote for (game, _, market, own), quote in prices.items()}


@pytest.mark.parametrize(
    "content",
    [
        HEADER + "2019-04-05,STL,CHC,150,-160\n,LAD,SF,-110,-110\n2019-04-13,TOR,TB,100,-125",
        "Away,Home,Away ML,Home ML\nFriday, April 5, 2019\nSTL,CHC,150,-160\nLAD,SF,-110,-110\n\n"
        "13 Apr 2019 - Regular season,1 game,1,2\nTOR,TB,100,-125",
        "4/5/2019\nAway,Home,Away ML,Home ML\nSTL,CHC,150,-160\nLAD,SF,-110,-110\n\n"
        "4/13/2019\nAWAY,HOME,AWAY ML,HOME ML\nTOR,TB,100,-125\nTotal,,140,-395",
        "Year,Month,Day,Away,Home,Away ML,Home ML\n2019,4,5,STL,CHC,150,-160\n"
        ",,,LAD,SF,-110,-110\n,,13,TOR,TB,100,-125",
    ],
    ids=["beside", "above", "above each header", "in three columns"],
)
def test_a_date_that_is_written_once_stands_for_its_group(week, content):
    read(week, content)
    assert quotes(week.conn) == MONEYLINE | AT_THE_GIANTS | AT_TAMPA


@pytest.mark.parametrize(
    "content",
    [
        "Away,Home,Away ML,Home ML\n2019-04-05\nSTL,CHC,150,-160\nSaturday\nLAD,SF,-110,-110",
        HEADER + "2019-04-05,STL,CHC,150,-160\n" * 2 + ",LAD,SF,-110,-110",
        HEADER + "2019-04-05,STL,CHC,150,-160\nSaturday\n,LAD,SF,-110,-110",
        "Away,Home,Away ML,Home ML\n5 Apr 2019 - Opening Day\nSTL,CHC,150,-160\n"
        "6 Apr 2019 - Opening lines\nLAD,SF,-110,-110",
    ],
    ids=["another day begins", "other rows have theirs", "another day begins among dates", "its note matters"],
)
def test_a_date_is_not_lent_to_a_row_that_may_be_of_another_day(week, content):
    report = read(week, content)
    assert (quotes(week.conn), reasons(report)) == (MONEYLINE, {"can't read the date": 1})


def test_one_blank_among_many_dates_is_an_omission(week):
    others = "".join(f"2019-04-{day},TOR,TB,,\n" for day in range(7, 11))
    report = read(week, f"{HEADER}2019-04-05,STL,CHC,150,-160\n,STL,CHC,110,-120\n{others}")
    assert (quotes(week.conn), reasons(report)["can't read the date"]) == (MONEYLINE, 1)


@pytest.mark.parametrize("banner", ["MLB,April 6", "Saturday, April 6, 2019, 3 games"])
def test_a_day_may_begin_on_a_row_that_has_more_on_it(week, banner):
    read(week, f"Away,Home,Away ML,Home ML\n2019-04-05\nSTL,CHC,150,-160\n{banner}\nLAD,SF,-110,-110")
    assert {key[0] for key in quotes(week.conn)} == {CUBS, GIANTS_NEXT_DAY}


def test_merged_cells_over_columns_and_beside_rows(week):
    rows = [
        ["MLB 2019"],
        ["Date", "Teams", None, "Moneyline", None, "Run Line", None, "Total"],
        [None, "Away", "Home", "Away", "Home", "Away", "Home", "Line", "Over", "Under"],
        [date(2019, 4, 5), "STL", "CHC", 150, -160, "+1.5 (-140)", "-1.5 (+120)", 9, 100, -125],
        [None, "LAD", "SF", -110, -110],
    ]
    read(week, workbook(merged=["A2:A3", "B2:C2", "D2:E2", "F2:G2", "H2:J2", "A4:A5"], Sheet1=rows))
    assert quotes(week.conn) == CLOSES | AT_THE_GIANTS


THE_ODDS_API = (
    "Requests Remaining,470\ntimestamp,id,commence_time,bookmaker,home_team,away_team,market,"
    "label_1,odd_1,point_1,label_2,odd_2,point_2,odd_draw\n"
) + "".join(
    f"2019-04-05T18:10:00Z,ab12,2019-04-05T18:20:00Z,fanduel,Chicago Cubs,St. Louis Cardinals,{bets},\n"
    for bets in (
        "h2h,Chicago Cubs,-160,,St. Louis Cardinals,150,",
        "spreads,St. Louis Cardinals,-140,1.5,Chicago Cubs,120,-1.5",
        "totals,Over,100,9,Under,-125,9",
    )
)
PICKS = ["Cubs ML,-160", "Cardinals,150", "Cubs -1.5,120", "Cardinals +1.5,-140", "Over 9,100", "Under 9,-125"]
BY_BOOK = "Date,Game,Book,Away ML,Home ML\n2019-04-05,STL @ CHC\n,,DK,150,-160\n"
AT_DRAFTKINGS = at_book(MONEYLINE, "draftkings")
SHEETS = {
    "a game on its own row": (BY_BOOK + ",LAD @ SF\n,,FD,-110,-110", AT_DRAFTKINGS | at_book(AT_THE_GIANTS, "fanduel")),
    "a misspelt game on its own row": (BY_BOOK + ",Bums @ Gigantes\n,,FD,-110,-110", AT_DRAFTKINGS),
    "an opener and an average among the books": (
        BY_BOOK + ",,Opener,120,-140\n,,Average,135,-150",
        AT_DRAFTKINGS | {key: quote for key, quote in OPEN_AND_CLOSE.items() if key[3] == "morning"},
    ),
    "a period written once": (
        "Date,Game,Period,Book,Away ML,Home ML\n2019-04-05,STL @ CHC,Game,DK,150,-160\n"
        ",,F5,DK,110,-130\n,,,FD,110,-130",
        AT_DRAFTKINGS,
    ),
    "a moment and a book over several games": (
        f"Snapshot,Book,{HEADER}Open,DK,2019-04-05,STL,CHC,150,-160\n,,,LAD,SF,-110,-110",
        at_book(MONEYLINE | AT_THE_GIANTS, "draftkings", "morning"),
    ),
    "a second game under the first's clubs": (
        "Date,Away,Home,Game,Away Score,Home Score,Book,Away ML,Home ML\n"
        "2019-04-06,BOS,NYY,1,7,1,DK,150,-160\n,,,2,,,FD,100,-125",
        {
            (OPENER, "draftkings", "moneyline", "late"): (None, 1.62, 2.5),
            (NIGHTCAP, "fanduel", "moneyline", "late"): (None, 1.8, 2.0),
        },
    ),
    "a pick beside the moneylines": (
        "Date,Away,Home,Pick,Away Odds,Home Odds\n2019-04-05,STL,CHC,Cubs -1.5,150,-160",
        MONEYLINE,
    ),
    "a bet's price beside the closes": (
        "Date,Away,Home,Pick,Odds,Away ML,Home ML\n2019-04-05,STL,CHC,Cubs,-175,150,-160",
        MONEYLINE,
    ),
    "halves as typed": (
        "Date,Away,Home,Total,Over,Under,Away RL,Home RL\n2019-04-05,STL,CHC,8 1/2,100,-125,+1 1/2 -140,-1 1/2 +120",
        {
            (CUBS, "archive", "total", "late"): (8.5, 2.0, 1.8),
            (CUBS, "archive", "run_line", "late"): (-1.5, 2.2, 1.71),
        },
    ),
    "three tiers": (
        ",,,DraftKings,,,,FanDuel,\n,,,Open,,Close,,Close,\nDate,Away,Home" + ",Away,Home" * 3 + "\n"
        "2019-04-05,STL,CHC,120,-140,150,-160,150,-160",
        at_book(OPEN_AND_CLOSE, "draftkings") | at_book(MONEYLINE, "fanduel"),
    ),
    "a game with no price above a repeated header": (
        f",,,Open,,Close\n{TWO_PAIRS}2019-04-05,STL,CHC,120,-140,150,-160\n,LAD,SF\n{TWO_PAIRS}",
        OPEN_AND_CLOSE,
    ),
    "sides over fields": (
        "Date,Away,,,Home,,\n,Team,Score,ML,Team,Score,ML\n2019-04-05,STL,2,150,CHC,5,-160",
        MONEYLINE,
    ),
    "first five beside the game": (
        ",,,First 5 Innings,,Full Game,\nDate,Away,Home,Away,Home,Away,Home\n2019-04-05,STL,CHC,110,-130,150,-160",
        MONEYLINE,
    ),
    "a book's page": (
        "Date,Team,Run Line,Total,Moneyline\n2019-04-05,901 Cardinals (3-3),+1½-140,U 9 −125,+150\n"
        ",CHI Cubs [J. Lester - L],-1.5 +120,9oEV,−160",
        CLOSES,
    ),
    "a game written once": (
        "Date,Away,Home,Market,Away Odds,Home Odds\n2019-04-05,STL,CHC,ML,150,-160\n"
        ",,,Run line,+1.5 (-140),-1.5 (+120)\n,,,Total,o9 (+100),u9 (-125)\n,,,,140,-150",
        CLOSES,
    ),
    "picks": ("Date,Game,Selection,Odds\n" + "".join(f"2019-04-05,STL @ CHC,{pick}\n" for pick in PICKS), CLOSES),
    "either order": (
        "Date,Match,Home Odds,Away Odds\n2019-04-05,Cubs (2-4) - Cardinals,1.62,2.5\n2019-04-13,Jays vs. Rays,1.8,2",
        MONEYLINE | AT_TAMPA,
    ),
    "home's price beside an opponent": ("Date,Team,Opponent,Home ML,Away ML\n2019-04-05,CHC,STL,-160,150", MONEYLINE),
    "OddsPortal": (
        "date;match;score;1;2;B's\n05 Apr 2019;Chicago Cubs - St.Louis Cardinals;5:2;1.62;2.50;12",
        MONEYLINE,
    ),
    "numbered clubs": (
        "date,team_1,team_2,moneyline_1,moneyline_2\n2019-04-05,CHC,STL,-160,150\n2019-04-13,TOR,TB,100,-125",
        MONEYLINE | AT_TAMPA,
    ),
    "favourite": ("Date,Away,Home,Favorite,Fav ML,Dog ML,Winner\n2019-04-05,STL,CHC,CHC,-160,150,CHC", MONEYLINE),
    "innings": ("Date,Team,1,2,3,Final,Close\n2019-04-05,STL,0,1,1,2,150\n2019-04-05,CHC,2,2,1,5,-160", MONEYLINE),
    "a club's total": (
        "Date,Team,ML,Team Total,Over,Under\n2019-04-05,STL,150,5.5,-110,-110\n2019-04-05,CHC,-160,5.5,-110,-110",
        MONEYLINE,
    ),
    "The Odds API": (THE_ODDS_API, at_book(CLOSES, "fanduel", "fetched")),
    "Kaggle": (
        "date,team,opponent,runs,oppRuns,totalRuns,moneyLine,oppMoneyLine,runLine,oppRunLine,runLineOdds,"
        "oppRunLineOdds,total,overOdds,underOdds\n2019-04-05,STL,CHC,2,5,7,150,-160,1.5,-1.5,-140,120,9,100,-125",
        CLOSES,
    ),
    "doubleheader by its home score": (
        "Date,Game,Home Score,Away Score,Home ML,Away ML\n"
        "2019-04-06,NYY v BOS,6,3,-125,100\n2019-04-06,NYY v BOS,1,7,-160,150",
        {
            (OPENER, "archive", "moneyline", "late"): (None, 1.62, 2.5),
            (NIGHTCAP, "archive", "moneyline", "late"): (None, 1.8, 2.0),
        },
    ),
}


@pytest.mark.parametrize("name", SHEETS)
def test_each_price_goes_to_its_own_side_market_and_moment(week, name):
    content, stored = SHEETS[name]
    read(week, content)
    assert quotes(week.conn) == stored


@pytest.mark.parametrize(
    "title", ["MLB 2019, moneylines, run lines and totals", "Source,Pinnacle", ",MLB moneylines and totals"]
)
def test_a_title_is_no_row_of_the_header_and_a_footnote_heads_no_table(week, title):
    read(week, f"{title}\n{HEADER}2019-04-05,STL,CHC,150,-160\nNo F5 prices were kept")
    assert quotes(week.conn) == MONEYLINE


PLAIN = "Date,Away,Home,Away Odds,Home Odds\n2019-04-05,STL,CHC,150,-160"
PLAIN_ROWS = [row.split(",") for row in PLAIN.splitlines()]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (workbook(Opening_2019=PLAIN_ROWS), "closing.xlsx"),
        (f"MLB opening odds\n{PLAIN}", "odds.csv"),
        (PLAIN, "mlb_opening_odds_2019.csv"),
    ],
    ids=["sheet", "title", "file"],
)
def test_opens_that_only_a_name_calls_so_are_not_stored_as_closes(week, content, name):
    read(week, content, name)
    assert quotes(week.conn) == at_book(MONEYLINE, "archive", "morning")


def test_a_book_that_is_given_outranks_a_sheets_name_and_a_workbooks_name_may_say_f5(week):
    with pytest.raises(ArenaError, match="not the full game"):
        read(week, workbook(Sheet1=PLAIN_ROWS), "f5_odds.xlsx")
    read(week, workbook(FanDuel=PLAIN_ROWS), "full_and_f5.xlsx", book="mine")
    assert quotes(week.conn) == at_book(MONEYLINE, "mine")


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (workbook(Data=PLAIN_ROWS), "MLB first 5 innings odds 2019.xlsx"),
        (workbook(**{"5 Innings": PLAIN_ROWS}), "odds.xlsx"),
        (workbook(F5ML=PLAIN_ROWS), "odds.xlsx"),
        (PLAIN, "1st_inning.csv"),
        ("Date,Away,Home,Away F5 Runs,Away ML,Home ML\n2019-04-05,STL,CHC,1,150,-160", "f5_odds.csv"),
    ],
    ids=["workbook", "5 innings", "F5ML", "1st inning", "beside its score"],
)
def test_another_bet_that_only_a_name_calls_so_is_not_stored_as_the_games(week, content, name):
    with pytest.raises(ArenaError, match="in its name or title"):
        read(week, content, name)


@pytest.mark.parametrize(
    ("content", "name"), [(workbook(**{"Run Line (-1.5)": PLAIN_ROWS}), "odds.xlsx"), (PLAIN, "runline_april.csv")]
)
def test_run_lines_are_not_taken_for_moneylines_whatever_else_their_name_says(week, content, name):
    with pytest.raises(ArenaError, match="its line is missing"):
        read(week, content, name)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (PLAIN, "2019 season opener odds.csv"),
        (PLAIN, "ml_and_run_lines.csv"),
        (workbook(Closes=PLAIN_ROWS), "opening.xlsx"),
        ("Date,Away,Home,Away F5,Home F5,Away ML,Home ML\n2019-04-05,STL,CHC,110,-130,150,-160", "f5.csv"),
    ],
)
def test_a_name_that_is_not_about_these_prices_leaves_them_closing_moneylines(week, content, name):
    read(week, content, name)
    assert quotes(week.conn) == MONEYLINE


def test_an_opener_among_the_books_is_no_close_and_lends_no_close_its_time(week):
    rows = "2019-04-05,STL @ CHC,Opener,120,-140,2019-04-04T23:00Z\n,,DK,150,-160"
    read(week, f"Date,Game,Book,Away Close,Home Close,Updated\n{rows}")
    assert quotes(week.conn) == SHEETS["an opener and an average among the books"][1]


def test_a_sheets_name_says_when_its_prices_are_from_or_that_they_are_not_the_games(week):
    def sheet(game):
        return [HEADER.strip().split(","), game.split()]

    opening, closing = sheet("2019-04-05 STL CHC 120 -140"), sheet("2019-04-05 STL CHC 150 -160")
    read(week, workbook(Opening=opening, Closing=closing, F5=sheet("2019-04-13 TOR TB 150 -160")))
    assert quotes(week.conn) == OPEN_AND_CLOSE


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("date,game,1,2\n2019-04-05,Cardinals vs Cubs,150,-160", "can't tell whose price it is"),
        ("Date,Away,Home,Fav ML,Dog ML\n2019-04-05,STL,CHC,-160,150", "can't tell whose price it is"),
        ("Date,Away,Home,Over,Under\n2019-04-05,STL,CHC,u9 -125,o9 +100", "can't tell whose price it is"),
        ("Date,Team,Total,Odds\n2019-04-05,STL,9,100\n2019-04-05,CHC,9,-125", "or the price of 'Total'.*=total price"),
        (f",,,F5,\n{HEADER}2019-04-05,STL,CHC,110,-130", "Not placed: 'F5 Away ML', 'F5 Home ML'"),
        ("Date,Team,Odds\n2019-04-05,STL (+1.5),-140\n2019-04-05,CHC (-1.5),120", "not a major-league club"),
        ("Date,Away,Home,Wager,Away,Home\n2019-04-05,STL,CHC,Run Line,-140,120", "its line is missing"),
        ("Date,Away,Home,Total,Over,Under\n2019-04-05,STL,CHC,4.5,-110,-110", "seems to hold props"),
        (f"{HEADER}2019-04-05,STL,CHC,150,-160\nDate,Away,Home,Home ML,Away ML", "row 3: .* starts another table"),
        (f"{PLAIN}\nFirst 5 innings\n2019-04-05,LAD,SF,-110,-110", "row 3: 'First 5 innings' starts another table"),
        (f"{PLAIN}\nFirst 5 innings,DraftKings\n2019-04-05,LAD,SF,-110,-110", "row 3: .* starts another table"),
        (f"{PLAIN}\n1st inning\n2019-04-05,LAD,SF,-110,-110", "row 3: .* starts another table"),
        (f"F5 odds\nis_live,{HEADER}false,2019-04-05,STL,CHC,150,-160", "F5, in its name or title"),
        (f"In-play odds\n{PLAIN}", "In-play, in its name or title"),
        (f"{PLAIN}\nRun line (-1.5)\n2019-04-05,LAD,SF,-110,-110", "row 3: .* starts another table"),
        (
            f",,,Open,,Close\n{TWO_PAIRS}2019-04-05,STL,CHC,120,-140,150,-160\n,,,F5 Open,,F5 Close\n{TWO_PAIRS}",
            "row 4: 'F5 Open F5 Close' starts another table",
        ),
        (f"MLB run lines 2019\n{PLAIN}", "its line is missing"),
        (
            ",,,,Open,,Close\nDate,Away,Home,Away,Home,Away,Home\n2019-04-05,STL,CHC,140,-150,145,-160",
            "the label 'Open' stands over 'Home'",
        ),
        (
            ",,,Open,,,Close\nDate,Game,Total,Over,Under,Total,Over,Under\n2019-04-05,STL @ CHC,8,-110,-110,9,100,-125",
            "the label 'Open' stands over 'Over'",
        ),
        # Year first, the first row would be a game that is loaded.
        (HEADER + "".join(f"{day}/04/05,STL,CHC,150,-160\n" for day in (19, 20, 21)), "2005 is not loaded"),
    ],
)
def test_what_might_be_another_sides_bets_or_games_is_named(week, content, message):
    with pytest.raises(ArenaError, match=message):
        read(week, content)


def test_a_matchup_that_breaks_its_files_order_may_have_been_relocated(week):
    rows = "".join(f"2019-04-05,Cubs - Cardinals,book{n},-160,150\n" for n in range(9))
    report = read(week, f"Date,Match,Book,Home ML,Away ML\n{rows}2019-04-13,Blue Jays - Rays,book0,100,-125")
    assert ({key[0] for key in quotes(week.conn)}, sum(reasons(report).values())) == ({CUBS}, 2)
