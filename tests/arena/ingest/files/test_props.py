import pytest

from arena.errors import ArenaError
from tests.arena.ingest.files.samples import CUBS, GIANTS, PITCHING, REGISTER, read, reasons, workbook

HEADER = "snapshot,start,away,home,pitcher,line,book,over,under\n"
GAME = "2019-04-05T18:20:00Z,St. Louis Cardinals,Chicago Cubs"
PENA = f"2019-04-05T16:00:00Z,{GAME},Jose Pena Jr.,6.5,BetRivers,150,-200\n"
HIS = (CUBS, "strikeouts", "101", "betrivers", 6.5, 2.5, 1.5)


@pytest.fixture
def boxed(week):
    read(week, REGISTER)
    read(week, PITCHING)
    return week


def stored(arena):
    query = "SELECT game_id, market, subject, book, line, first_price, second_price FROM quotes ORDER BY market, line"
    return arena.conn.execute(query).fetchall()


def test_each_line_on_a_starter_is_stored_and_the_rest_is_set_aside_by_cause(boxed):
    rows = [
        PENA,
        PENA.replace("6.5,BetRivers,150,-200", "5.5,BetRivers,-200,150"),
        PENA.replace("Jose Pena Jr.", "Rex Rookie"),
        PENA.replace("T16:00", "T18:25"),
        PENA.replace("6.5", "65"),
        PENA.replace("-200", ""),
    ]
    report = read(boxed, HEADER + "".join(rows), "strikeouts.csv")
    assert stored(boxed) == [(CUBS, "strikeouts", "101", "betrivers", 5.5, 1.5, 2.5), HIS]
    assert reasons(report) == {
        "its pitcher is not one of the game's starters": 1,
        "in-play: taken after first pitch": 1,
        "its line is missing or impossible": 1,
        "impossible as American, decimal or fractional": 1,
    }
    assert read(boxed, HEADER + "".join(rows), "strikeouts.csv").changed == 0


@pytest.mark.parametrize(
    "content",
    [
        "Date;Game;Player;Prop;Line;Book;Over Odds;Under Odds\n"
        "5 Apr 2019;STL @ CHC;J. Peña;Strikeouts;6,5;BetRivers;2,5;1,5\n"
        "5 Apr 2019;STL @ CHC;J. Peña;Hits Allowed;5,5;BetRivers;2,5;1,5\n",
        "commence_time,away_team,home_team,bookmaker,market,name,description,price,point\n"
        f"{GAME},betrivers,pitcher_strikeouts,Under,Jose Pena,-200,6.5\n"
        f"{GAME},betrivers,pitcher_strikeouts,Over,Jose Pena,150,6.5\n"
        f"{GAME},betrivers,pitcher_strikeouts,Over,Jose Pena,300,7.5\n",
        "start,pitcher,book,K line,over,under\n2019-04-05T18:21Z,Jose Pena,BetRivers,6.5,150,-200\n",
        "Strikeouts\nDate,Pitcher,Team,Opp,Book,Line,Over,Under\n2019-04-05,Jose Pena,CHC,STL,BetRivers,6.5,150,-200\n",
    ],
    ids=["typed by hand", "a row a side", "no clubs", "a title and an opponent"],
)
def test_other_layouts_give_the_same_price(boxed, content):
    read(boxed, content)
    assert stored(boxed) == [HIS]


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (HEADER + PENA, "odds.csv", "seems to hold props, but does not say of what"),
        (HEADER.replace("pitcher", "who") + PENA, "strikeouts.csv", "need a column headed pitcher"),
        (HEADER.replace("pitcher", "who") + PENA.replace("6.5", "5.5"), "odds.csv", "seems to hold props"),
        (HEADER + PENA.replace("16:00:00Z", "16:00:00"), "strikeouts.csv", "not a moment with its time zone"),
        (HEADER + PENA.replace("Jose Pena", "Rex Rookie"), "strikeouts.csv", "not one of the game's starters"),
        (HEADER + PENA.replace("St. Louis Cardinals", "Mets"), "strikeouts.csv", "no such game"),
        (HEADER, "strikeouts.csv", "no rows"),
    ],
)
def test_props_that_cannot_be_read_are_refused_and_never_taken_for_totals(boxed, content, name, cause):
    with pytest.raises(ArenaError, match=cause):
        read(boxed, content, name)
    assert stored(boxed) == []


def test_a_game_with_no_starters_says_how_to_get_them(week):
    with pytest.raises(ArenaError, match="arena fetch --seasons 2019"):
        read(week, HEADER + PENA, "strikeouts.csv")


def test_the_inning_markets_and_a_games_total_keep_apart(week):
    read(
        week,
        "date,away,home,market,team,line,over,under,away odds,home odds\n"
        "2019-04-05,STL,CHC,f5_total,,5.5,150,-200,,\n"
        "2019-04-05,STL,CHC,game_total,,8.5,150,-200,,\n"
        "2019-04-05,STL,CHC,team_total,Cardinals,3.5,150,-200,,\n"
        "2019-04-05,STL,CHC,team_total,Mets,4.5,150,-200,,\n"
        "2019-04-05,CHC,STL,F5 ML,,,,,150,-200\n",
    )
    read(week, "date,away_team,home_team,yrfi_odds,nrfi_odds\n2019-04-05,LAD,SF,150,-200\n")
    assert stored(week) == [
        (CUBS, "first_five", None, "archive", None, 2.5, 1.5),
        (CUBS, "first_five_total", None, "archive", 5.5, 2.5, 1.5),
        (GIANTS, "first_inning", None, "archive", 0.5, 2.5, 1.5),
        (CUBS, "team_total", "STL", "archive", 3.5, 2.5, 1.5),
        (CUBS, "total", None, "archive", 8.5, 2.5, 1.5),
    ]


def test_a_sheets_name_gives_the_market_and_a_column_that_is_not_used_does_not(week):
    rows = [["Date", "Team", "Opponent", "Total", "Over", "Under"], ["2019-04-05", "CHC", "STL", 5.5, 150, -200]]
    read(week, workbook(**{"Team totals": rows}), "odds.xlsx")
    read(week, "Date,Away,Home,F5 Total,Total,Over,Under\n2019-04-05,LAD,SF,3.5,7,150,-200\n")
    assert stored(week) == [
        (CUBS, "team_total", "CHC", "archive", 5.5, 2.5, 1.5),
        (GIANTS, "total", None, "archive", 7, 2.5, 1.5),
    ]


def test_an_over_finds_its_under_however_each_row_is_typed(boxed):
    rows = (
        "2019-04-05,Cardinals,Cubs,strikeouts,Jose Pena,6.5,BetRivers,over,150\n"
        "2019-04-05,Cardinals,CUBS,Ks,JOSE\xa0PENA,6½,Bet Rivers,U,-200"
    )
    read(boxed, f"date,away,home,market,pitcher,line,book,side,price\n{rows}")
    assert stored(boxed) == [HIS]
