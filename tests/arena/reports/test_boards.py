from datetime import UTC, datetime

from arena.reports.boards import board_state
from tests.arena.reports.standings.logged import add_decision, add_game, insert


def state(conn, run, hour=15):
    return board_state(conn, run, datetime(2025, 6, 1, hour, 30, tzinfo=UTC))


def test_a_backtests_board_is_read_again_only_when_the_run_is_replaced(conn):
    add_decision(conn, "2019-06-01", run="backtest")
    first = state(conn, "backtest")
    add_decision(conn, "2025-06-01")
    assert state(conn, "backtest", hour=23) == first
    conn.execute("DELETE FROM runs WHERE run = 'backtest'")
    add_decision(conn, "2019-06-01", run="backtest")
    assert state(conn, "backtest") != first


def test_the_live_board_is_read_again_after_a_decision_round_a_first_pitch_and_a_corrected_score(conn):
    decision_round = {"game_date": "2025-06-01", "decided_at": "2025-06-01 15:00Z", "is_outside": False, "inputs": b""}
    game_ids, states = [add_game(conn, "2025-06-01")], []
    for window in ("morning", "late"):
        insert(conn, "decision_rounds", **decision_round, decision_window=window, game_ids=game_ids)
        states.append(state(conn, "live"))
    assert state(conn, "live", hour=16) == states[-1]
    states.append(state(conn, "live", hour=23))
    conn.execute("UPDATE games SET home_runs = 2")
    assert len({*states, state(conn, "live", hour=23)}) == 4
