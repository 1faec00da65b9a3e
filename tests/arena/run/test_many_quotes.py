"""A season whose quotes are too many for one frame is played a part at a time, with the same answers."""

from dataclasses import replace
from datetime import timedelta

import pandas as pd
import pytest

from arena.db.backup import restore
from arena.db.connection import connect
from arena.facts import reader
from arena.facts.reader import quotes_states, read_many_quotes, read_quotes
from arena.forecasts.cache import quotes_digest
from arena.forecasts.walk_forward import past_for
from arena.kept_replies import KeptReplies
from arena.research.system import System, load_system_games, system_bets
from arena.roster.entrants import current_roster
from arena.run.backtest import load_board, run_backtest
from arena.tasks.ticket_file import Step, pack_ticket
from memory.frames import read_frame
from models.forecasters import elo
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
    at(arena, 12).conn.execute(f"{FOURTH_BOOK}; {UNPRICED_DAY}")

    def played():
        arena.conn.execute("DELETE FROM cache WHERE name ~ 'price record|looks| by |past'")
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


def test_a_write_to_quotes_changes_their_seasons_state_only_if_their_game_is_over(arena):
    def states():
        return quotes_states(arena.conn, [2024, 2025], at(arena, 10).now())

    def write(change, day):
        games = f"SELECT game_id FROM games WHERE game_date = '{day}'"
        assert arena.conn.execute(f"{change} game_id IN ({games})").rowcount

    seen = [states()]
    for change in (f"{FOURTH_BOOK} AND", "UPDATE quotes SET first_price = 2 WHERE", "DELETE FROM quotes WHERE"):
        write(change, "2025-04-20")
        assert states() == seen[-1]
        write(change, "2025-04-02")
        seen.append(states())
    assert len({state[2025] for state in seen}) == 4
    arena.conn.execute("DELETE FROM quotes")
    assert states() == {}


def test_a_kept_board_is_the_one_that_would_be_made(arena):
    players = current_roster(at(arena, 8))[:1]

    def boards():
        first, kept = (load_board(arena, [2025], agents=players).board for _ in range(2))
        pd.testing.assert_frame_equal(kept.turns, first.turns)
        pd.testing.assert_frame_equal(kept.offers, first.offers)
        return kept

    was = boards()
    arena.settings.arena_book = "mockbet"
    assert set(boards().offers.query("not shopping").book) == {"mockbet"} != set(was.offers.query("not shopping").book)
    arena.conn.execute(UNPRICED_DAY)
    assert len(boards().offers) < len(was.offers)


def test_a_forecaster_is_handed_frames_however_many_the_quotes(arena, monkeypatch):
    board = load_board(arena, [2025], agents=current_roster(at(arena, 8))[:1]).board
    handed = []
    own = replace(elo.FORECASTER, sees_prices=True, price=lambda offers, turns, quotes: handed.append(quotes) or 0.5)
    monkeypatch.setattr(elo, "FORECASTER", own)
    monkeypatch.setattr(reader, "QUOTES_AT_ONCE", 100)
    own.priced(board.offers, board.turns, read_many_quotes(arena.conn, arena.now(), seasons=[2025]))
    pd.testing.assert_frame_equal(handed[0], read_quotes(arena.conn, arena.now(), seasons=[2025]))
    game_ids = board.turns["game_id"].unique()[::2]
    theirs = past_for(arena, "elo", 2025, arena.now()).quotes(*game_ids)
    pd.testing.assert_frame_equal(theirs, read_quotes(arena.conn, arena.now(), game_ids=game_ids))


def test_a_tickets_prices_are_learned_from_though_it_has_no_marks(arena, new_database, tmp_path):
    step, path = Step(audit="log", now=at(arena, 10).now()), tmp_path / "ticket.zip"
    path.write_bytes(pack_ticket(arena, arena.conn, step, KeptReplies(), "cause", "", []))
    with connect(new_database()) as conn:
        restore(conn, path)
        states = quotes_states(conn, [2025], step.now)
        assert list(states) == [2025]
        conn.execute(UNPRICED_DAY)
        assert quotes_states(conn, [2025], step.now) != states
