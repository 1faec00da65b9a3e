"""The house rules: what a bet came to. docs/house-rules.md publishes them."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agents.engine.sizing import ROUNDING
from features.facts import CALLED_OFF
from models.arrays import Floats, Mask, moments

OUTCOMES = (None, "won", "lost", "push", "void")
OPEN, WON, LOST, PUSH, VOID = range(5)

OFFICIAL_INNINGS = 5
# A suspended game's bets stand if it ends by the local day after the one on which it began.
FINISH_WITHIN = np.timedelta64(1, "D")


class Results(NamedTuple):
    """The game of each bet."""

    is_final: Mask
    is_called_off: Mask
    home_runs: Floats
    away_runs: Floats
    innings: Floats
    is_shortened: Mask
    took: NDArray[np.timedelta64]  # from its date to the day on which it ended


def outcomes(market: NDArray[Any], side: NDArray[Any], line: Floats, game: Results) -> NDArray[np.int_]:
    is_total, is_moneyline = market == "total", market == "moneyline"
    over_by = game.home_runs + game.away_runs - line
    home_by = game.home_runs - game.away_runs
    handicap = np.where(is_moneyline, 0, line)
    ahead_by = np.select(
        [side == "home", side == "away", side == "over", side == "under"],
        [handicap + home_by, handicap - home_by, over_by, -over_by],
        np.nan,
    )
    # A total that has gone over can't come back, so it stands however early the game was called.
    stands_short = np.where(is_moneyline, ~(game.innings < OFFICIAL_INNINGS), is_total & (over_by > 0))
    is_void = (game.took > FINISH_WITHIN) | (game.is_shortened & ~stands_short)
    return np.select(
        [pd.isna(side), game.is_called_off, ~game.is_final, is_void, ahead_by > 0, ahead_by < 0, ahead_by == 0],
        [OPEN, VOID, OPEN, VOID, WON, LOST, PUSH],
        OPEN,
    )


def unit_returns(outcome: NDArray[np.int_], price: Floats) -> Floats:
    """The profit of one unit staked; 0 while open."""
    return np.where(outcome == WON, price - 1, 0) - (outcome == LOST)


def profit_cents(stake_cents: Floats, unit_return: Floats) -> Floats:
    """To the nearest cent; half a cent goes to the bettor."""
    return np.floor(stake_cents * unit_return + (0.5 + ROUNDING))


def bet_outcomes(bets: pd.DataFrame, results: pd.DataFrame) -> NDArray[np.int_]:
    """A bet whose game is not among the results is open."""
    games = results.set_index("game_id").reindex(bets.game_id)
    game = Results(
        is_final=games.status.isin(["final"]).to_numpy(),
        is_called_off=games.status.isin(CALLED_OFF).to_numpy(),
        home_runs=_numbers(games.home_runs),
        away_runs=_numbers(games.away_runs),
        innings=_numbers(games.innings),
        is_shortened=games.is_shortened.isin([True]).to_numpy(),
        took=moments(games.ended_on) - moments(games.game_date),
    )
    return outcomes(bets.market.to_numpy(), bets.side.to_numpy(), _numbers(bets.line), game)


def grade_bets(bets: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """The outcome and profit_cents of each bet, on the bets' index. Both are null while it is open, or with no side."""
    outcome = bet_outcomes(bets, results)
    profit = profit_cents(_numbers(bets.stake_cents), unit_returns(outcome, _numbers(bets.price)))
    graded = {"outcome": np.array(OUTCOMES)[outcome], "profit_cents": np.where(outcome == OPEN, np.nan, profit)}
    return pd.DataFrame(graded, bets.index).astype({"profit_cents": "Int64"})


def _numbers(column: "pd.Series[Any]") -> Floats:
    return column.astype(float).to_numpy()
