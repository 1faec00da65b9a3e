"""A season whose quotes are too many for one frame is played a part at a time, with the same answers."""

from datetime import timedelta

import pandas as pd
import pytest

from arena.facts import reader
from arena.facts.reader import read_many_quotes, read_quotes
from arena.forecasts.cache import quotes_digest
from arena.research.system import System, load_system_games, system_bets
from arena.roster.entrants import current_roster
from arena.run.backtest import run_backtest
from memory.frames import read_frame
from models.markets.packed import PackedQuotes
from tests.league import at, log

pytestmark = pytest.mark.starts_from("league_url")

# A fourth book makes a fair price. It looks a minute apart from the rest, and now and then has its sides swapped.
FOURTH_BOOK = """
    INSERT INTO quotes (game_id, book, market, line, first_price, second_price, known_at, quoted_at, stamp, source)
    SELECT game_id, 'fourth', market, line, CASE WHEN is_swapped THEN second_price ELSE first_price * 1.05 END,
           CASE WHEN is_swapped THEN first_price ELSE second_price * 0.96 END, moment, moment, stamp, source
    FROM quotes, LATERAL (SELECT known_at - interval '1 minute' AS moment, hashtext(game_id) % 7 = 0 AS is_swapped) its
    WHERE book = 'simbook'"""
UNPRICED_DAY = "DELETE FROM quotes WHERE game_id IN (SELECT game_id FROM games WHERE game_date = '2025-04-03')"


def unpacked(quotes):
    assert isinstance(quotes, PackedQuotes) and len(quotes.parts) > 2
    return in_order(pd.concat(map(quotes.unpacked, quotes.parts)))


def in_order(quotes):
    return quotes.sort_values(["game_id", "market", "book", "known_at"], ignore_index=True)


def test_a_backtest_and_a_system_make_the_same_bets_from_packed_quotes(arena, monkeypatch):
    at(arena, 12).conn.execute(f"DELETE FROM quotes WHERE known_at < '2025-01-01'; {FOURTH_BOOK}; {UNPRICED_DAY}")

    def played():
        arena.conn.execute("DELETE FROM cache WHERE name ~ 'price record|looks| by '")
        run_backtest(arena, [2025], "run", current_roster(arena))
        beliefs = read_frame(arena.conn, "SELECT * FROM beliefs ORDER BY game_id, price_known_at")
        bets, _ = system_bets(load_system_games(arena, [2025]), System(side="away"))
        return log(arena, run="run"), beliefs, bets.reset_index(drop=True)

    whole = played()
    monkeypatch.setattr(reader, "QUOTES_AT_ONCE", 900)
    assert isinstance(read_many_quotes(arena.conn, arena.now(), seasons=[2025]), PackedQuotes)
    for expected, found in zip(whole, played(), strict=True):
        assert len(expected) > 50
        pd.testing.assert_frame_equal(found, expected, rtol=1e-12)
    assert whole[0].query("agent == 'price_hunter' and decision == 'pick'").clv.notna().any()


def test_packed_quotes_hold_nothing_from_the_future_and_follow_a_change(arena, monkeypatch):
    monkeypatch.setattr(reader, "QUOTES_AT_ONCE", 500)

    def packed(moment):
        quotes = read_many_quotes(arena.conn, moment, seasons=[2025])
        pd.testing.assert_frame_equal(unpacked(quotes), in_order(read_quotes(arena.conn, moment, seasons=[2025])))
        return quotes_digest(quotes)

    over = at(arena, 60).now()
    assert packed(over) == packed(over + timedelta(days=1)) != packed(over - timedelta(days=30))
    before = packed(over)
    arena.conn.execute(UNPRICED_DAY)
    assert packed(over) != before
