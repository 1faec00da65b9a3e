"""The house rules: what a bet came to. docs/house-rules.md publishes them."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agents.engine.sizing import ROUNDING
from features.facts import CALLED_OFF
from models.arrays import Floats, moments
from models.markets.declared import is_first_side, other_line, per_market

OUTCOMES = (None, "won", "lost", "push", "void")
OPEN, WON, LOST, PUSH, VOID = range(5)

# A suspended game's bets stand if it ends by the local day after the one on which it began.
FINISH_WITHIN = np.timedelta64(1, "D")


def unit_returns(outcome: NDArray[np.int_], price: Floats) -> Floats:
    """The profit of one unit staked; 0 while open."""
    return np.where(outcome == WON, price - 1, 0) - (outcome == LOST)


def profit_cents(stake_cents: Floats, unit_return: Floats) -> Floats:
    """To the nearest cent; half a cent goes to the bettor."""
    return np.floor(stake_cents * unit_return + (0.5 + ROUNDING))


def bet_outcomes(bets: pd.DataFrame, results: pd.DataFrame) -> NDArray[np.int_]:
    """A bet whose game is not among the results is open."""
    games = results.set_index("game_id").reindex(bets.game_id).reset_index()
    bets = bets.reindex(columns=["market", "subject", "side", "line"]).reset_index(drop=True)
    bets["line"] = bets["line"].astype(float)
    is_first = is_first_side(bets.side)
    rows = games.assign(
        **{name: games[name].astype(float) for name in ("home_runs", "away_runs", "innings")},
        **bets.assign(line=bets.line.where(is_first, other_line(bets))),
        is_shortened=games.is_shortened.isin([True]),
    )
    first_ahead_by, is_void = per_market(rows, lambda it, its: (it.ahead_by(its), it.is_void(its)), 2)
    ahead_by = np.select([is_first, bets.side.isin(["away", "under"])], [first_ahead_by, -first_ahead_by], np.nan)
    is_void = (is_void == 1) | (moments(games.ended_on) - moments(games.game_date) > FINISH_WITHIN)
    is_called_off, is_final = games.status.isin(CALLED_OFF), games.status.isin(["final"])
    return np.select(
        [bets.side.isna(), is_called_off, ~is_final, is_void, ahead_by > 0, ahead_by < 0, ahead_by == 0],
        [OPEN, VOID, OPEN, VOID, WON, LOST, PUSH],
        OPEN,
    )


def grade_bets(bets: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """The outcome and profit_cents of each bet, on the bets' index. Both are null while it is open, or with no side."""
    outcome = bet_outcomes(bets, results)
    profit = profit_cents(_numbers(bets.stake_cents), unit_returns(outcome, _numbers(bets.price)))
    graded = {"outcome": np.array(OUTCOMES)[outcome], "profit_cents": np.where(outcome == OPEN, np.nan, profit)}
    return pd.DataFrame(graded, bets.index).astype({"profit_cents": "Int64"})


def _numbers(column: "pd.Series[Any]") -> Floats:
    return column.astype(float).to_numpy()
