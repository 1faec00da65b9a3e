"""Each agent's money as a day opens, and what it has staked since."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from features.facts import OVER_AFTER, RESULTS_ARRIVE
from models.arrays import Floats, Mask, Moments, moments

STARTING_BANKROLL_CENTS = 100_000


@dataclass
class Bankrolls:
    """Arrays by agent. The engine holds whole cents in doubles, which are exact far past any bankroll."""

    bankroll_cents: NDArray[Any]  # at the day's opening
    open_cents: NDArray[Any]  # still at risk from earlier days
    staked_cents: NDArray[Any]  # today, before lessons, recall and news: money that they free is not used again
    picks: NDArray[Any]  # today, counted in the same way
    losing_streak: NDArray[Any]  # losing days in a row, at the day's opening
    paused: Mask

    @classmethod
    def fresh(cls, agents: int) -> "Bankrolls":
        """At a season's start."""
        return cls(
            bankroll_cents=np.full(agents, float(STARTING_BANKROLL_CENTS)),
            open_cents=np.zeros(agents),
            staked_cents=np.zeros(agents),
            picks=np.zeros(agents, np.int16),
            losing_streak=np.zeros(agents, np.int16),
            paused=np.zeros(agents, bool),
        )

    @classmethod
    def from_log(
        cls, names: Sequence[str], bets: pd.DataFrame, day: date, opened_at: datetime, paused: ArrayLike
    ) -> "Bankrolls":
        """The bankrolls that a backtest would hold on this day, from the season's logged bets.

        `bets` has agent, game_date, sized_cents, stake_cents, profit_cents (null while open) and the game's
        result_known_at. `opened_at` is the moment of the day's first decision.
        """

        def by_agent(rows: pd.DataFrame, amounts: "pd.Series[Any] | int") -> Floats:
            totals = pd.Series(amounts, rows.index, dtype=float).groupby(rows.agent).sum()
            return totals.reindex(names, fill_value=0).to_numpy(float)

        midnight = np.datetime64(day, "us")
        today = bets[(moments(bets.game_date) == midnight) & (bets.sized_cents > 0)]
        earlier = bets[(moments(bets.game_date) < midnight) & (bets.stake_cents > 0)]
        counts_at = counted_from(moments(earlier.game_date), moments(earlier.result_known_at))
        counted = earlier.profit_cents.notna().to_numpy() & (counts_at <= opening(midnight, moments([opened_at])[0]))

        bankrolls = cls.fresh(len(names))
        bankrolls.open_cents += by_agent(earlier, earlier.stake_cents)
        by_day = earlier[counted].groupby([counts_at[counted], "agent"])
        stakes, profits = (
            by_day[cents].sum().unstack(fill_value=0).reindex(columns=names, fill_value=0).to_numpy(float)
            for cents in ("stake_cents", "profit_cents")
        )
        for stake_cents, profit_cents in zip(stakes, profits, strict=True):
            collect(bankrolls, stake_cents, profit_cents)
        bankrolls.staked_cents, bankrolls.picks = (
            by_agent(today, today.sized_cents),
            by_agent(today, 1).astype(np.int16),
        )
        bankrolls.paused[:] = paused
        return bankrolls

    def to_bytes(self) -> bytes:
        out = io.BytesIO()
        np.savez_compressed(out, **vars(self))
        return out.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Bankrolls":
        with np.load(io.BytesIO(data)) as stored:
            return cls(**stored)


def opening(day: np.datetime64, first_moment: np.datetime64) -> np.datetime64:
    """When a day's bankroll is struck. A game in Asia can be decided before last night's results count."""
    return min(day + np.timedelta64(RESULTS_ARRIVE), first_moment)


def counted_from(game_date: Moments, result_known_at: Moments) -> Moments:
    """When a settled bet reaches the bankroll. A game that was called off has no result, and counts the next day."""
    return np.where(np.isnat(result_known_at), game_date + np.timedelta64(OVER_AFTER), result_known_at)


def collect(bankrolls: Bankrolls, stake_cents: Floats, profit_cents: Floats) -> None:
    """Take in the bets that were settled on one day. A day that breaks even leaves the streak as it was."""
    bankrolls.bankroll_cents += profit_cents
    bankrolls.open_cents -= stake_cents
    bankrolls.losing_streak = (bankrolls.losing_streak + (profit_cents < 0)) * (profit_cents <= 0)
