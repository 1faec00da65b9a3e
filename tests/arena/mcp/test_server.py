"""The server as clients meet it, through the SDK's own client, on a small simulated league."""

import asyncio
import os
import sys
from datetime import UTC, datetime, timedelta

import pytest
from mcp import Client, StdioServerParameters

from agents.roster import load_roster
from arena.context import Arena
from arena.db.connection import connect
from arena.demo.league import simulate_league
from arena.demo.store import store_league
from arena.ingest.articles import add_articles
from arena.mcp.server import build_server
from arena.run.day.decision_round import decide_round
from arena.run.day.missed import mark_missed
from arena.run.settlement import settle
from arena.settings import Settings
from news.sources.articles import Article

MORNING = datetime(2025, 4, 8, 15, tzinfo=UTC)


@pytest.fixture(scope="module")
def league():
    return simulate_league(seed=3, seasons=(2024, 2025), days=22, clubs=30)


@pytest.fixture(scope="module")
def today(league):
    games = league.games[league.games["morning_at"] == MORNING]
    return games[games["status"] == "final"].sort_values("game_id", ignore_index=True)


@pytest.fixture(scope="module")
def morning_played(new_database, league, today):
    url = new_database()
    with connect(url) as conn:
        store_league(conn, league, MORNING)
        settings = Settings(database_url=url, arena_now=MORNING)
        decide_round(Arena(settings, conn, url, lambda: MORNING), today["game_id"].tolist(), "morning")
    return url


@pytest.fixture
def database_url(new_database, morning_played):
    return new_database(like=morning_played)


@pytest.fixture
def call(arena):
    """Calls a tool, and gives its answer, or the text of its error."""
    arena.settings.arena_now, arena.settings.arena_book = MORNING, "simbook"
    server = build_server(arena)

    async def ask(tool, arguments):
        async with Client(server) as client:
            return heard(await client.call_tool(tool, arguments))

    return lambda tool, **arguments: asyncio.run(ask(tool, arguments))


def heard(result):
    return result.content[0].text if result.is_error else result.structured_content


def pick(game_id, side="home", **more):
    return {"game_id": game_id, "side": side, "rationale": "A hunch."} | more


def logged(conn, agent):
    query = "SELECT game_id, reason FROM decision_log WHERE run = 'live' AND agent = %s"
    return dict(conn.execute(query, [agent]).fetchall())


def morning_quote(league, game_id, market="moneyline"):
    quotes = league.quotes.query("game_id == @game_id and book == 'simbook' and market == @market")
    return quotes[quotes["known_at"] == MORNING].iloc[0]


def test_two_clients_at_once_each_bet_once_over_stdio(database_url, conn, today):
    settings = {"DATABASE_URL": database_url, "ARENA_NOW": MORNING.isoformat()}
    command = StdioServerParameters(command=sys.executable, args=["-m", "arena", "mcp"], env=os.environ | settings)
    first, second = today["game_id"][:2]

    async def play(name, side, both_joined):
        async with Client(command) as client:
            tools = {tool.name for tool in (await client.list_tools()).tools}
            await client.call_tool("join", {"name": name})
            await both_joined.wait()
            own, contested = [
                heard(await client.call_tool("submit_picks", {"agent": agent, "picks": [pick(game_id, side)]}))
                for agent, game_id in [(name, first), ("ada", second)]
            ]
            return tools, own["rows"][0]["side"], contested

    async def both():
        barrier = asyncio.Barrier(2)
        return await asyncio.gather(play("ada", "home", barrier), play("bo", "away", barrier))

    tools, sides, contested = zip(*asyncio.run(both()), strict=True)
    assert {"standings", "slate", "decisions", "recall", "sql", "backtest", "propose_lesson", "pause"} < tools[0]
    assert sides == ("home", "away")
    assert sorted("is decided already" in str(reply) for reply in contested) == [False, True]
    assert (logged(conn, "ada"), logged(conn, "bo")) == ({first: "pick", second: "pick"}, {first: "pick"})


def test_a_pick_gets_the_price_on_the_slate_and_is_settled_and_other_games_become_skips(call, arena, league, today):
    game, quote = today.iloc[0], morning_quote(league, today["game_id"][0], "total")
    shown = next(row for row in call("slate")["rows"] if row["game_id"] == game.game_id)
    over = next(price for price in shown["prices"] if price["side"] == "over")
    assert (over["line"], over["price"], over["is_stale"]) == (quote.line, pytest.approx(quote.first_price), False)
    assert shown["home_starter"] in set(league.players["name"])

    call("join", name="ada", market="total")
    [row] = call("submit_picks", agent="ada", picks=[pick(game.game_id, "over", stake=20)])["rows"]
    assert (row["decision"], row["line"], row["price"], row["stake"]) == ("pick", over["line"], over["price"], 20)
    assert "A hunch." in row["rationale"]

    arena.settings.arena_now = MORNING + timedelta(hours=20)
    store_league(arena.conn, league, arena.now())
    mark_missed(arena)
    settle(arena)
    ahead = game.home_runs + game.away_runs - quote.line
    [row] = call("decisions", agent="ada", decision="pick")["rows"]
    assert row["profit"] == pytest.approx(20 * (quote.first_price - 1) if ahead > 0 else -20 * (ahead < 0), abs=0.01)
    assert {logged(arena.conn, "ada")[game_id] for game_id in today["game_id"][1:]} == {"no_pick"}
    assert call("recall", words="overs", agent="ada")["rows"][0]["game_id"] == game.game_id


def test_a_pick_that_a_rail_refuses_is_an_error_and_logs_none(call, arena, today):
    games = today["game_id"].tolist()
    call("join", name="ada")
    assert "stake_cap" in call("submit_picks", agent="ada", picks=[pick(games[1]), pick(games[0], stake=900)])
    refused = [pick(games[1], "over", market="total"), pick(games[1], probability=0.99)]
    assert "edge_too_large" in call("submit_picks", agent="ada", picks=refused)
    assert call("pause", agent="ada")["notes"] == ["Paused: ada."]
    assert "paused" in call("submit_picks", agent="ada", picks=[pick(games[2])])
    assert call("resume")["notes"] == ["Paused: nobody."]
    for game_id, hours, cause in [(games[3], 3, "price_stale"), (games[4], 9, "has started")]:
        arena.settings.arena_now = MORNING + timedelta(hours=hours)
        assert cause in call("submit_picks", agent="ada", picks=[pick(game_id)])
    assert logged(arena.conn, "ada") == {}


def test_outside_picks_meet_the_same_news(call, arena, today):
    game_id = today["game_id"][0]
    starter = next(row for row in call("slate")["rows"] if row["game_id"] == game_id)["home_starter"]
    title = f"{starter}: Scratched from Tuesday's start"
    add_articles(arena, [Article(title, f"{starter} was scratched with a sore elbow.", MORNING, club=today["home"][0])])
    call("join", name="ada")
    [row] = call("submit_picks", agent="ada", picks=[pick(game_id, stake=20)])["rows"]
    assert (row["reason"], row["stake_before_news"], row["stake"]) == ("news_veto", 20, 0)


def test_one_malformed_pick_logs_none(call, conn, today):
    good, other, unpriced = today["game_id"][:3]
    conn.execute("DELETE FROM quotes WHERE game_id = %s", [unpriced])
    call("join", name="ada")
    for bad, cause in [
        (pick("2025-04-07-AZ-SF-1"), "not on today's slate"),
        (pick(good, "away"), "picked twice"),
        (pick(other, "over"), "no side 'over'"),
        (pick(unpriced), "no moneyline price yet"),
        (pick(other, stake=-5), "stake"),
        (pick(other, rationale=" "), "rationale"),
        (pick(other, price=5.0), "price"),
    ]:
        assert cause in call("submit_picks", agent="ada", picks=[pick(good), bad])
    assert logged(conn, "ada") == {}


def test_a_client_can_neither_take_a_name_nor_pick_for_a_house_agent(call, today):
    assert "has a record already" in call("join", name="big_jake")
    assert "playing already" in call("join", name="Big_Jake")
    assert "makes its own picks" in call("submit_picks", agent="last_call", picks=[pick(today["game_id"][0])])


def test_sql_reads_the_views_and_changes_nothing(call):
    found = call("sql", query="SELECT game_date, stake FROM decision_log WHERE agent = 'home'", limit=2)
    assert [(row["game_date"][:10], row["stake"]) for row in found["rows"]] == [("2025-04-08", 1.0)] * 2
    assert found["notes"] == ["The answer was cut after 2 rows."]
    assert "read-only" in call("sql", query="DELETE FROM decision_log")
    assert "belief_log" in {row["view"] for row in call("views")["rows"]}
    assert len(call("agents")["rows"]) == len(load_roster())


def test_a_backtest_plays_the_agents_given_but_never_their_code(call):
    result = call("backtest", seasons="2025", agents=[{"name": "bold", "trust": 1.0}])
    assert {row["agent"] for row in result["rows"]} == {"bold", "random", "favourite", "home"}
    assert {row["run"] for row in call("standings", run="mcp")["rows"]} == {"mcp"}
    assert "can't be set over MCP" in call("backtest", seasons="2025", agents=[{"name": "x", "strategy": "my:pick"}])
    assert "no run named 'typo'" in call("decisions", run="typo")


def test_a_proposed_lesson_starts_in_shadow(call):
    [lesson] = call("propose_lesson", sentence="Halve the stake on home dogs", agent="Big Jake")["rows"]
    assert (lesson["agent"], lesson["stage"]) == ("big_jake", "shadow")


def test_prices_are_fetched_again_only_once_they_have_aged(call, arena):
    assert call("refresh_prices")["notes"] == ["The stored prices are under ten minutes old."]
    arena.settings.arena_now = MORNING + timedelta(minutes=11)
    assert "MLB Stats API" in call("refresh_prices")
