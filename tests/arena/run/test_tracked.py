"""People's own bets, from the file to the standings."""

import json
from datetime import UTC, date, datetime, timedelta

import pandas as pd
import pytest
from typer.testing import CliRunner

from arena.cli.app import app
from arena.errors import ArenaError
from arena.ingest.files.bets.columns import amounts
from arena.ingest.files.bets.wording import NO_SIDE, OTHER_MARKET, WHOSE_TOTAL, read_wager
from arena.ingest.files.cells import single_prices
from arena.ingest.files.importer import import_paths
from arena.ingest.files.odds.reader import OddsOptions
from arena.ingest.files.records import undo_import
from arena.reports.audit.prices import audit_prices
from arena.reports.audit.regrade import audit_log
from arena.reports.standings.table import standings, summary
from arena.run.settlement import regrade_tracked, settle
from arena.run.tracked import import_bets
from tests.arena.reports.standings.logged import insert
from tests.league import log

SHEET = """Date,Game,Bet,Odds,Stake,Book,Result,Profit
2025-05-01,Yankees @ Red Sox,Red Sox ML,+150,"$1,000",FanDuel,Win,1500
2025-05-01,Yankees @ Red Sox,Red Sox ML,+150,"$1,000",FanDuel,Win,1500
2025-05-01,Yankees @ Red Sox,Under 8,-110,11,FanDuel,Loss,-11
2025-05-01,,Yankees +2.5,1.5,10,,Win,9
2025-05-01,Yankees @ Red Sox,Over 6.5 (live),-110,11,FanDuel,Win,10
2025-05-01,Yankees @ Red Sox,Parlay: Red Sox + Over 8,+400,5,FanDuel,Loss,-5
2025-05-02,Yankees @ Red Sox,Yankees,-120,12,FanDuel,Win,10
2025-05-02,Yankees @ Red Sox,Yankees (Game 2),-120,12,FanDuel,Win,10
2025-06-01,Yankees @ Red Sox,Yankees,-120,12,FanDuel,Pending,
"""
PIKKIT = """bet_id,sportsbook,type,status,odds,amount,profit,time_placed_iso,time_settled_iso,bet_info,sports,leagues
1,Draftkings Sportsbook,straight,SETTLED_WIN,1.909,11,10,2025-05-01T14:00Z,2025-05-02T02:10Z,{0},Baseball,MLB
2,Caesars - New York,straight,SETTLED_WIN,2,10,10,2025-05-01T23:40Z,2025-05-02T02:10Z,{0},Baseball,MLB
3,Fanatics,straight,PLACED,2,10,,2025-06-01T14:00Z,,{0},Baseball,MLB
4,Fanatics,straight,SETTLED_WIN,2,10,10,2025-05-01T14:00Z,2025-05-02T02:10Z,{0},Basketball,NBA
""".format("BOS Red Sox Moneyline NY Yankees @ BOS Red Sox")


def add_game(conn, day, number=1, away_runs=3, home_runs=5):
    starts_at = datetime.fromisoformat(f"{day}T23:00Z") - timedelta(hours=5 * (day == "2025-05-02" and number == 1))
    game = {"game_id": f"{day}-NYY-BOS-{number}", "season": 2025, "game_date": day, "game_number": number}
    game |= {"away": "NYY", "home": "BOS", "starts_at": starts_at, "status": "scheduled", "is_night": True}
    if home_runs is not None:
        game |= {"status": "final", "away_runs": away_runs, "home_runs": home_runs, "innings": 9, "ended_on": day}
    insert(conn, "games", **game)


@pytest.fixture
def imported(arena, tmp_path):
    add_game(arena.conn, "2025-05-01")
    add_game(arena.conn, "2025-05-02", 1)
    add_game(arena.conn, "2025-05-02", 2, away_runs=9)
    add_game(arena.conn, "2025-06-01", home_runs=None)

    def read(text, **options):
        (tmp_path / "bets.csv").write_text(text)
        return import_bets(arena, tmp_path / "bets.csv", "ann", **options)

    return read


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("NYM +1.5 -135 ; spread_home ; game ; NYY @ NYM", ("run_line", "home", 1.5, ("NYM",))),
        ("Tampa Bay Rays −1½ -1.5 @ 2.10", ("run_line", "", -1.5, ("TB",))),
        ("Cubs Moneyline St. Louis Cardinals (S Gray) @ Chicago Cubs (M Boyd)", ("moneyline", "", None, ("CHC",))),
        ("STL @ CHC: u11 -105 ; under", ("total", "under", 11, ())),
        ("Yankees o8,5", ("total", "over", 8.5, ("NYY",))),
        ("Yankees over 4.5 ; NYY at BOS", ("team_total", "over", 4.5, ("NYY",))),
        ("A's ML (F5)", ("first_five", "", None, ("ATH",))),
        ("Under 4.5 ; totals_1st_5_innings ; Reds vs Cubs", ("first_five_total", "under", 4.5, ())),
        ("NRFI ; Reds vs Cubs", ("first_inning", "under", 0.5, ())),
        ("Cal Quantrill 6+ Ks", ("strikeouts", "over", 5.5, ())),
        ("Over 1.5 Aaron Judge Total Bases NYY @ BOS", OTHER_MARKET),
        ("Over 2.5 (1st 3 innings) ; NYY @ BOS", OTHER_MARKET),
        ("Yankees over 1.5 home runs", OTHER_MARKET),
        ("Yankees + Over 8.5", OTHER_MARKET),
        ("Yankees -0.5 F5", OTHER_MARKET),
        ("Yankees - Mets: Mets ML", ("moneyline", "", None, ("NYM",))),
        ("Mets - Mets @ Yankees", ("moneyline", "", None, ("NYM",))),
        ("Home ; Yankees/Mets", ("moneyline", "home", None, ())),
        ("Yankees - 1.5", NO_SIDE),
        ("Yankees run line", NO_SIDE),
        ("Yankees vs Red Sox", NO_SIDE),
        ("Yankees over 6.5", WHOSE_TOTAL),
    ],
)
def test_a_bet_is_read_only_where_every_word_is_understood(words, meant):
    wager = read_wager(words)
    assert (wager if isinstance(wager, str) else (wager.market, wager.side, wager.line, wager.club)) == meant


def test_a_column_tells_what_its_doubtful_numbers_are():
    def read(reader, *cells):
        return reader(pd.Series(cells)).fillna(0).tolist()

    assert read(single_prices, "1.909", "2.5", "6/4", "EVEN", "55") == [1.909, 2.5, 2.5, 2, 0]
    assert read(single_prices, "1,200", "-200", "+15") == [13, 1.5, 0]
    assert read(amounts, "$1,400", "12.50", "2u", "(5.00)") == [1400, 12.5, 2, -5]
    assert read(amounts, "1.400", "12,50 €") == [1400, 12.5]
    assert read(amounts, "1.400", "12") == [0, 12]


def test_a_sheet_is_graded_once_settled_later_and_taken_back(arena, imported):
    assert imported(SHEET, dry_run=True).report.changed == 6 and log(arena, run="tracked").empty
    first = imported(SHEET)
    assert first.bets["profit"].dropna().tolist() == [1500, 1500, 0, 5, 10, 10]
    assert first.bets["differs"].dropna().to_dict() == {4: "result", 5: "profit"}
    assert [why[:10] for why in first.bets["set_aside"].dropna()] == ["a live bet", "a parlay", "can't tell"]
    assert imported(SHEET).number is None
    longer = imported(SHEET + SHEET.splitlines()[1])
    assert longer.report.changed == 1
    undo_import(arena, longer.number)

    final = "status = 'final', away_runs = 2, home_runs = 1, innings = 9, ended_on = game_date"
    arena.conn.execute(f"UPDATE games SET {final} WHERE game_date = '2025-06-01'")
    arena.settings.arena_now = datetime(2025, 6, 2, 15, tzinfo=UTC)
    settle(arena)
    [row] = standings(arena.conn, "tracked").itertuples()
    assert (row.picks, row.won, row.pushed, row.profit, row.is_self_reported) == (6, 5, 1, 3025, True)

    closed_at = "2025-05-01T22:50Z"
    close = {"game_id": "2025-05-01-NYY-BOS-1", "book": "pinnacle", "market": "moneyline", "source": "ESPN"}
    close |= {"first_price": 1.95, "second_price": 1.95, "known_at": closed_at, "quoted_at": closed_at}
    insert(arena.conn, "quotes", **close, stamp="fetched")
    regrade_tracked(arena)
    assert log(arena, "side = 'home'", "tracked")["clv"].tolist() == pytest.approx([0.25, 0.25])
    assert [it for it in [*audit_log(arena.conn), *audit_prices(arena)] if it.differences] == []
    undo_import(arena, first.number)
    assert log(arena, run="tracked").empty


def test_a_pikkit_bet_finds_its_game_by_when_it_was_placed_and_settled(imported):
    bets = imported(PIKKIT).bets
    assert bets[["game_id", "book", "outcome", "set_aside"]].fillna("").values.tolist() == [
        ["2025-05-01-NYY-BOS-1", "draftkings", "won", ""],
        ["2025-05-01-NYY-BOS-1", "caesars", "won", "a live bet"],
        ["2025-06-01-NYY-BOS-1", "fanatics", "", ""],
        ["", "fanatics", "", "another sport or league"],
    ]


def test_a_file_that_is_in_doubt_or_at_the_wrong_command_says_what_to_do(arena, imported, tmp_path):
    doubtful = "Date,Bet,Odds,Stake\n01/05/2025,Red Sox,+100,10\n"
    with pytest.raises(ArenaError, match="--dates month-first"):
        imported(doubtful)
    assert imported(doubtful, dates="day-first").bets["profit"].tolist() == [10]
    [why] = imported("Date,Bet,Side,Odds,Stake\n2025-05-01,Yankees,Home,+100,10\n").bets["set_aside"]
    assert why.startswith("its club and its side disagree")
    with pytest.raises(ArenaError, match="arena bets import FILE"):
        import_paths(arena, [tmp_path / "bets.csv"], OddsOptions())


def test_a_self_reported_record_is_never_said_to_beat_the_market(arena, imported):
    days = [str(date(2025, 4, 1) + timedelta(days)) for days in range(30)]
    for day in days:
        add_game(arena.conn, day)
    imported("Date,Bet,Odds,Stake\n" + "".join(f"{day},Red Sox,+100,10\n" for day in days * 5))
    table = standings(arena.conn, "tracked")
    assert table["verdict"].tolist() == ["ahead, but unverified"] and summary(table).startswith("Self-reported")


def test_every_regular_season_result_in_a_real_export_agrees(arena, database_url, shared_data):
    import_paths(arena, [shared_data / "retrosheet/2025gameinfo.csv.gz"], OddsOptions())
    command = ["bets", "import", str(shared_data / "bets/action-network-2025-07.csv"), "--json"]
    rows = json.loads(CliRunner().invoke(app, command, env={"DATABASE_URL": database_url}).stdout)
    assert [row["outcome"] == row["file_result"] for row in rows if row["outcome"]] == [True] * 44
    assert sum(row["is_new"] is True for row in rows) == 42 and not any(row["differs"] for row in rows)
