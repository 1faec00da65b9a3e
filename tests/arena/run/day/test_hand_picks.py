"""Picks by hand, on the morning of the small league's first day."""

import pytest
from typer.testing import CliRunner

from arena.cli.app import app
from arena.errors import ArenaError
from arena.reports.audit.decision_rounds import audit_days, live_days
from arena.reports.audit.prices import audit_prices
from arena.reports.audit.regrade import audit_log
from arena.reports.standings.table import standings
from arena.run.day.typed_picks import pick_as, read_pick
from arena.run.settlement import settle
from memory.frames import read_frame
from tests.league import at, log, todays_games

STORED = ("decisions", "decision_rounds", "entrants", "agent_versions")


@pytest.fixture
def database_url(new_database, league_url):
    return new_database(league_url)


def pick(arena, game, side, market=None, **terms):
    return pick_as(arena, "me", read_pick(arena, game, side, market, "", **terms))[0].iloc[0]


def prices(arena, game, market, side):
    query = """SELECT DISTINCT ON (book) book, line, price FROM price_log
               WHERE (game_id, market, side) = (%s, %s, %s) AND known_at <= %s ORDER BY book, known_at DESC"""
    return read_frame(arena.conn, query, [game, market, side, arena.now()]).set_index("book")


def test_a_refused_pick_writes_nothing_and_several_markets_share_a_bankroll(arena, database_url):
    game, other = todays_games(at(arena, 0))[:2]
    away, home = game.split("-")[3:5]
    for terms, cause in [
        ({"stake": 60}, r"stake_cap.*most that it can stake now is \$50.00"),
        ({"book": "Corner Shop"}, "no current price at 'Corner Shop'; there are"),
        ({"min_price": 14}, "which is shorter than"),
    ]:
        with pytest.raises(ArenaError, match=cause):
            pick(arena, game, "home", **terms)
    assert [arena.conn.execute(f"SELECT FROM {table}").rowcount for table in STORED] == [0] * 4

    moneyline, total = prices(arena, game, "moneyline", "away"), prices(arena, game, "total", "over")
    settings = {"DATABASE_URL": database_url, "ARENA_NOW": arena.now().isoformat()}
    done = CliRunner().invoke(app, ["pick", home, away, "--stake", "50"], env=settings, catch_exceptions=False)
    assert "me has joined" in done.stdout
    worst = total["price"].idxmin()
    pick(arena, f"{away}@{home}", "over", stake=50, book=worst.upper())
    pick(arena, game, "home", "run line", stake=50)
    pick(arena, other, "home", stake=40)
    with pytest.raises(ArenaError, match="decided already in the moneyline market"):
        pick(arena, game, "home")
    with pytest.raises(ArenaError, match=r"daily_cap.*\$10.00"):
        pick(arena, other, "under", stake=20)

    settle(at(arena, 1))
    bets = log(arena, f"game_id = '{game}'").set_index("market")
    assert bets.loc["moneyline", "price"] == moneyline["price"].max()
    assert bets.loc["total", ["book", "price"]].tolist() == [worst, total["price"].min()]
    assert bets["outcome"].notna().all() and sorted(bets["bet_number"]) == [1, 2, 3]
    [row] = standings(arena.conn).itertuples()
    assert (row.version, row.tried, row.picks) == (1, 1, 4)
    assert row.bankroll == pytest.approx(1000 + log(arena)["profit"].sum())
    findings = [*audit_log(arena.conn), *audit_prices(arena), audit_days(arena, live_days(arena))]
    assert [finding for finding in findings if finding.differences] == []


def test_the_shared_model_never_refuses_a_pick(arena):
    game = todays_games(at(arena, 0))[0]
    arena.conn.execute("DELETE FROM quotes WHERE game_id = %s AND market <> 'moneyline'", [game])
    arena.conn.execute("UPDATE quotes SET first_price = 4.5, second_price = 1.22 WHERE game_id = %s", [game])
    with pytest.raises(ArenaError, match="edge_too_large"):
        pick(arena, game, "home", probability=0.6)
    assert pick(arena, game, "home")[["decision", "price"]].tolist() == ["pick", 4.5]


def test_a_pick_that_comes_too_late_for_a_doubleheaders_first_game_does_not_go_on_the_second(arena):
    first, second = todays_games(at(arena, 0))[:2]
    away, home = second.split("-")[3:5]
    moved = "UPDATE games SET (away, home, game_number, starts_at) = (%s, %s, 2, %s) WHERE game_id = %s"
    arena.conn.execute(moved, [away, home, arena.now(), first])
    with pytest.raises(ArenaError, match="Give the one that you mean"):
        read_pick(arena, home, "home", None, "")
