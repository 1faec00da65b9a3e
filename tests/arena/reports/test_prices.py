"""Today's prices and distinct bets, through the real commands."""

import json
from datetime import timedelta

import pandas as pd
import pytest
from typer.testing import CliRunner

from agents.definition import Agent
from arena.cli.app import app
from arena.errors import ArenaError
from arena.facts.games import store_games
from arena.facts.quotes import store_quotes
from arena.facts.reader import read_quotes
from arena.mcp.prices import prices
from arena.reports.prices import book_in_words, todays_prices
from arena.run.day.picks import distinct_bets
from memory.log import agent_versions
from models.markets.offers import offers
from tests.models.markets.quoting import START, at, quote, turn

GAME = {"season": 2025, "game_date": pd.Timestamp("2025-06-01"), "game_number": 1, "home": "CHC", "away": "CIN"}
GAME |= {"is_night": True, "starts_at": START, "status": "scheduled"}
EVEN = [quote(book, 1.91, 1.91) for book in ("betmgm", "draftkings", "williamhillus")]
LAGGING = quote("fanduel", 2.06, 1.78)


def store(arena, quotes):
    [game_id] = store_games(arena.conn, pd.DataFrame([GAME]))
    store_quotes(arena.conn, pd.DataFrame(quotes).assign(game_id=game_id, source="test"))
    return game_id


def pick(arena, game_id, name, book, price, probability, **rules):
    agent_versions(arena.conn, [Agent(name=name, **rules)])
    arena.conn.execute(
        """INSERT INTO decisions (run, agent, game_id, agent_version, is_control, decision_window, decided_at, decision,
               reason, rationale, market, side, book, price, model_probability, edge, sized_cents,
               stake_before_news_cents, stake_cents)
           VALUES ('live', %s, %s, 1, false, 'morning', %s, 'pick', '', '', 'moneyline', 'home', %s, %s, %s, %s,
               1000, 1000, 1000)""",
        [name, game_id, arena.now(), book, price, probability, price * probability - 1],
    )


def run(arena, *arguments):
    settings = {"DATABASE_URL": arena.url, "ARENA_NOW": arena.now().isoformat()}
    return CliRunner().invoke(app, arguments, env=settings, catch_exceptions=False)


def test_a_bet_has_the_best_book_the_others_fair_price_and_its_agents(arena):
    game_id = store(arena, [*EVEN, LAGGING])
    pick(arena, game_id, "ann", "draftkings", 1.91, 0.55)
    home, away = json.loads(run(arena, "prices", "--json").stdout)
    assert home == {
        **{"game_id": game_id, "starts_at": "2025-06-01T23:00:00+00:00", "market": "moneyline", "subject": None},
        **{"side": "home", "line": None, "fair_probability": 0.5, "best_book": "fanduel", "best_price": 2.06},
        **{"edge": pytest.approx(0.03), "limit_price": 2.02, "agents": ["ann"]},
    }
    assert (away["best_price"], away["agents"]) == (1.91, [])
    assert run(arena, "prices", "--csv").stdout.splitlines()[1].endswith(",2.02,ann")
    assert "CIN at CHC 23:00 CHC to win FanDuel +106 +100 +3.0% +102 – ann" in " ".join(
        run(arena, "prices").stdout.split()
    )
    assert run(arena, "prices", "--books").stdout.count("CIN at CHC") == 8
    assert [row["edge"] for row in prices(arena, limit=1).rows] == [0.03]


def test_stale_and_suspect_prices_are_marked_and_never_the_best_beside_a_current_one(arena):
    store(arena, [*EVEN, LAGGING, quote("old", 2.1, 1.75, quoted="12:00"), quote("swapped", 3.0, 1.4)])
    found = todays_prices(arena)
    marked = found.books[found.books["status"] != "current"]
    assert dict(zip(marked["book"], marked["status"], strict=True)) == {"old": "stale", "swapped": "suspect"}
    assert marked["edge"].isna().all() and found.bets.iloc[0][["book", "fair_probability"]].tolist() == ["fanduel", 0.5]

    arena.settings.arena_now += timedelta(hours=3)
    found = todays_prices(arena)
    assert set(found.bets["status"]) == {"stale"} and found.bets["edge"].isna().all()
    assert found.notes[0] == "Prices were last fetched 3 hours ago." and "No price is current" in found.notes[1]


@pytest.mark.parametrize(("cents", "best"), [(25_000, "Kalshi, up to $250"), (500, "FanDuel")])
def test_an_exchange_is_the_best_book_only_with_enough_on_offer(arena, cents, best):
    store(arena, [*EVEN, LAGGING])
    store(arena, [quote("kalshi", 2.08, 1.85) | {"first_size_cents": cents, "second_size_cents": cents}])
    assert book_in_words(todays_prices(arena).bets.iloc[0]) == best


def test_the_move_is_of_the_books_that_were_seen_twice(arena):
    store(arena, [quote("betmgm", 1.98, 1.84, known="14:00"), *EVEN])
    moves = todays_prices(arena).bets.set_index("side")["move"]
    assert moves.to_dict() == pytest.approx({"home": 0.5 - 1.84 / 3.82, "away": 1.84 / 3.82 - 0.5})


def test_the_age_of_an_older_market_is_not_hidden_behind_a_newer_fetch(arena):
    store(arena, [*EVEN, quote("betmgm", 1.91, 1.91, known="13:45", market="total", line=8.5)])
    assert todays_prices(arena).notes[0] == "Prices were last fetched 0 minutes ago, and some 75 minutes ago."


def test_each_subject_has_its_own_bets_under_his_name(arena):
    arena.conn.execute("INSERT INTO players (player, name) VALUES ('1', 'Al Ace')")
    his = [each | {"market": "strikeouts", "line": 6.5, "subject": "1"} for each in [*EVEN, LAGGING]]
    store(arena, [*his, his[0] | {"subject": "2", "line": 4.5}])
    bets = todays_prices(arena, "strikeouts").bets
    assert bets["bet"].iloc[0] == "Al Ace over 6.5 strikeouts" and bets["edge"].iloc[0] == pytest.approx(0.03)
    assert bets.groupby("subject")["edge"].count().to_dict() == {"1": 2, "2": 0}


def test_the_users_books_limit_the_best_prices_and_the_shoppers_but_not_the_fair_price(arena):
    game_id = store(arena, [*EVEN, LAGGING])
    arena.settings.arena_books = "Caesars , fandual,"
    found = todays_prices(arena)
    assert set(found.bets["best_book"]) == {"williamhillus"} and found.bets["fair_probability"].notna().all()
    assert "names fandual, and no book" in found.notes[0] and "Did you mean FanDuel?" in found.notes[0]
    quotes = read_quotes(arena.conn, arena.now(), game_ids=[game_id]).assign(game_id="g")
    offered = offers(turn(), quotes, "draftkings", arena.settings.books)
    assert offered["book"].tolist() == ["draftkings"] * 2 + ["williamhillus"] * 2
    assert offers(turn(), quotes[:1].assign(book="archive"), "", ["Caesars"])["shopping"].sum() == 2

    arena.settings.arena_books = "Pinnacle"
    assert todays_prices(arena).notes[-1].endswith("These do: BetMGM, Caesars, DraftKings, FanDuel.")


def test_it_says_why_it_is_empty_and_what_one_book_cannot_tell(arena):
    assert "schedule has not been read" in todays_prices(arena).notes[-1]
    store(arena, [])
    empty = run(arena, "prices", "--json")
    assert empty.stdout == "[]\n" and "No prices are stored" in empty.stderr
    store(arena, EVEN[1:2])
    alone = todays_prices(arena)
    assert alone.bets["best_price"].tolist() == [1.91] * 2 and alone.bets["edge"].isna().all()
    assert "only current prices are from DraftKings" in alone.notes[1] and "ODDS_API_KEY" in alone.notes[1]
    assert todays_prices(arena, "total").notes == ["No prices on totals are stored for today's games."]
    with pytest.raises(ArenaError, match=r"no market 'totals'. Choose from .*moneyline"):
        todays_prices(arena, "totals")
    arena.settings.arena_now = at("23:00")
    assert todays_prices(arena).notes == ["Today's games have all begun or been called off."]


def test_a_bet_is_listed_once_at_the_best_price_taken_and_the_strictest_limit(arena):
    game_id = store(arena, [])
    pick(arena, game_id, "ann", "draftkings", 2.1, 0.52, min_edge=0.04)
    pick(arena, game_id, "bob", "fanduel", 2.2, 0.5, min_edge=0.025, shopping=True)

    def listed():
        return distinct_bets(arena, arena.today())[["book", "price", "limit_price", "stake_cents", "agents"]]

    assert listed().to_numpy().tolist() == [["fanduel", 2.2, 2.05, 2000, ["ann", "bob"]]]
    arena.settings.arena_books = "DraftKings"
    assert listed()["book"].tolist() == ["draftkings"]
