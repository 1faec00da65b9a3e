"""Putting right a log such as release 0.2.0 could write."""

import psycopg
import pytest

from arena.reports.audit.corrections import correct_log
from arena.reports.audit.prices import audit_prices
from arena.reports.audit.regrade import audit_log
from arena.run.settlement import settle
from memory.log import withdraw_skips
from tests.arena.reports.audit.test_log_audit import ran_settle, skip_a_later_game
from tests.arena.reports.audit.test_prices import A_PICK, SWAP
from tests.arena.run.day.played_day import PlayedDay
from tests.league import at, log, play_morning

pytestmark = pytest.mark.starts_from("three_days_url")


def failed(arena):
    return [one.check for one in [*audit_log(arena.conn), *audit_prices(arena)] if one.differences]


def test_picks_at_a_swapped_price_are_voided_and_stay_void(arena):
    settle(at(arena, 3))
    [(game_id, book, *_)] = arena.conn.execute(A_PICK)
    before = log(arena)
    arena.conn.execute(SWAP, [game_id, book])
    took = (before.game_id == game_id) & (before.book == book) & (before.market == "moneyline") & (before.stake > 0)
    assert correct_log(arena).startswith(f"Voided {took.sum()} picks")
    after = log(arena)
    assert set(after.outcome[took]) == {"void"} and set(after.profit[took]) == {0} and after.clv[took].isna().all()
    assert after[before.game_id != game_id].equals(before[before.game_id != game_id])
    assert audit_prices(arena)[0].differences == 0
    assert correct_log(arena) == "Voided 0 picks, corrected the close of 0 decisions, and withdrew 0 skips."
    assert log(arena).equals(after)


def test_a_close_that_an_untimed_price_moved_goes_back_to_the_fetched_one(arena):
    settle(at(arena, 3))
    [(game_id, *_)] = arena.conn.execute(A_PICK)
    before = log(arena)
    arena.conn.execute("UPDATE games SET status_seen_at = starts_at WHERE game_date < '2025-04-04'")
    arena.conn.execute("INSERT INTO imports (import_number, file, holds) VALUES (1, 'noon.csv', 'prices')")
    arena.conn.execute(
        """INSERT INTO quotes (game_id, book, market, first_price, second_price, known_at, quoted_at, stamp, source,
                               import_number)
           SELECT game_id, 'noon', 'moneyline', 1.3, 3.6, late_at, late_at, 'late', 'noon.csv', 1
           FROM games WHERE game_id = %s""",
        [game_id],
    )
    arena.conn.execute(
        f"""ALTER TABLE decisions DISABLE TRIGGER only_added_to;
            UPDATE decisions SET closing_probability = 0.74, clv = 0.22
            WHERE game_id = '{game_id}' AND market = 'moneyline' AND clv IS NOT NULL"""
    )
    assert failed(arena) == ["No price counts as known later than it was read"]
    correct_log(arena)
    assert failed(arena) == []
    for column in ("clv", "profit", "profit_at_close"):
        assert log(arena)[column].astype(float).tolist() == pytest.approx(before[column].tolist(), nan_ok=True)


@pytest.mark.parametrize("reason", ["missed", "called_off"])
def test_a_game_that_was_wrongly_skipped_ahead_of_its_day_can_be_decided(arena, reason):
    ran_settle(arena, "2025-05-04T15:00Z")
    skip_a_later_game(arena, reason, "2025-05-04T15:00Z")
    ran_settle(arena, "2025-04-04T15:00Z")
    assert len(failed(at(arena, 3))) == 1
    assert correct_log(arena).endswith("withdrew 1 skips.") and failed(arena) == []
    [(skip,)] = arena.conn.execute("SELECT skip FROM withdrawn_skips")
    rows = play_morning(arena, 19).set_index(["agent", "game_id"])
    assert (skip["reason"], rows.reason["home", skip["game_id"]]) == (reason, "pick")


def test_no_decision_that_an_agent_made_can_be_withdrawn(arena):
    with pytest.raises(psycopg.errors.CheckViolation):
        withdraw_skips(arena.conn, "SELECT * FROM decisions WHERE reason = 'no_edge'", arena.now())


@pytest.mark.starts_from("league_url")
def test_games_that_an_empty_reply_cancelled_are_asked_about_again(arena):
    with PlayedDay(arena) as day:
        day.tick("02T15:00")
        arena.conn.execute(
            "UPDATE games SET status = 'cancelled', status_seen_at = '2025-04-02T16:00Z' WHERE game_date = '2025-04-02'"
        )
        ran_settle(arena, "2025-04-02T16:00Z", "Schedule for 2025-03-30 to 2025-04-03: no games, 6 no longer listed")
        settle(day.at("02T16:00"))
        assert failed(arena) == ["Games logged as called off were called off"]
        correct_log(day.at("03T10:00"))
        assert failed(arena) == [] and set(day.log().query("decision == 'pick'").outcome) == {"won", "lost"}
