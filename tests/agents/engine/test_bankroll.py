from datetime import UTC, date, datetime

import numpy as np
import pandas as pd

from agents.engine.bankroll import Bankrolls

COLUMNS = ["agent", "game_date", "sized_cents", "stake_cents", "profit_cents", "result_known_at"]


def bet(agent, day, sized, stake, profit, known_on):
    known_at = pd.Timestamp(f"2025-06-{known_on:02}T10:00Z") if known_on else pd.NaT
    return agent, pd.Timestamp(2025, 6, day), sized, stake, profit, known_at


def bankrolls_on_the_fifth(*bets, hour=15):
    opened_at = datetime(2025, 6, 5, hour, tzinfo=UTC)
    bankrolls = Bankrolls.from_log(
        ["ann", "bob"], pd.DataFrame(bets, columns=COLUMNS), date(2025, 6, 5), opened_at, [False, True]
    )
    return {name: values.tolist() for name, values in vars(bankrolls).items()}


def test_a_season_starts_with_a_thousand_dollars():
    assert bankrolls_on_the_fifth() == {
        "bankroll_cents": [100_000, 100_000],
        "open_cents": [0, 0],
        "staked_cents": [0, 0],
        "picks": [0, 0],
        "losing_streak": [0, 0],
        "paused": [False, True],
    }


def test_the_bankrolls_are_derived_from_the_log():
    bankrolls = bankrolls_on_the_fifth(
        bet("bob", 1, 1000, 1000, 900, 2),
        bet("bob", 2, 1000, 800, -800, 3),
        bet("bob", 2, 1, 1, None, None),  # suspended
        bet("bob", 3, 500, 500, 0, None),  # postponed
        bet("bob", 4, 1000, 1000, -1000, 5),
        bet("bob", 4, 300, 300, 250, 5),
        bet("bob", 4, 700, 700, 600, 6),  # finished this afternoon: settled, but not yet counted
        bet("bob", 5, 1200, 0, 0, None),  # vetoed
        bet("bob", 5, 1, 1, 350, 6),
        bet("bob", 5, 0, 0, 0, 6),
        bet("ann", 3, 1000, 1000, -1000, 4),
        bet("ann", 4, 1000, 1000, 1, 5),
        bet("retired", 4, 1000, 1000, 5000, 5),
    )
    assert bankrolls["bankroll_cents"] == [99_001, 99_350]
    assert bankrolls["open_cents"] == [0, 701]
    assert (bankrolls["staked_cents"], bankrolls["picks"]) == ([0, 1201], [0, 2])
    assert bankrolls["losing_streak"] == [0, 2]


def test_a_game_in_tokyo_is_staked_before_last_nights_results_count():
    bets = bet("ann", 4, 1000, 1000, 900, 5), bet("bob", 4, 500, 500, 0, None)
    assert bankrolls_on_the_fifth(*bets, hour=9)["open_cents"] == [1000, 500]
    assert bankrolls_on_the_fifth(*bets, hour=10)["open_cents"] == [0, 0]


def test_bankrolls_survive_being_stored():
    bankrolls = Bankrolls.fresh(2)
    bankrolls.bankroll_cents[1], bankrolls.paused[0] = 123_456, True
    np.testing.assert_equal(vars(Bankrolls.from_bytes(bankrolls.to_bytes())), vars(bankrolls))
