"""What a sweep's winner is worth, in words."""

import numpy as np
import pandas as pd

from agents.explain.figures import gain
from arena.reports.standings.table import FOR_CLV, WHAT_IF
from arena.research.sweep.contest import Sweep


def verdict(swept: Sweep, backtest: pd.DataFrame, is_what_if: bool = False) -> list[str]:
    """`backtest` is the winner's ordinary one: its settled decisions, with game_date."""
    best, split = swept.rows.iloc[0], swept.split
    picks = backtest[backtest.stake_cents > 0]
    later = picks[picks.game_date >= split.first_date].dropna(subset="profit_cents")
    sentences = [
        *[WHAT_IF] * is_what_if,
        f"Chosen on {split.earlier}: {gain(best.earlier_profit, 2)} on {best.earlier_picks:,} picks "
        f"({best.earlier_roi:+.1%}), the best of {len(swept.rows):,}. That figure is flattered by the choosing.",
    ]
    if len(later):
        stake, profit = later.stake_cents.to_numpy(float), later.profit_cents.to_numpy(float)
        # A few bets that all won do not scatter, so the error is at least that of fair bets at these prices.
        scatter = max(((profit - best.later_roi * stake) ** 2).sum(), stake**2 @ (later.price.to_numpy(float) - 1))
        error = np.sqrt(scatter) / stake.sum()
        sentences.append(
            f"Reported on {split.later}: {gain(best.later_profit, 2)} on {best.later_picks:,} picks "
            f"({best.later_roi:+.1%}, standard error {error:.1%}), ranking {best.later_rank:,}."
        )
        if not is_what_if and best.later_roi < 2 * error:
            sentences[-1] += " That is no evidence of an edge."
    else:
        sentences.append(f"It has no settled bet in {split.later}.")
    if len(closed := later.dropna(subset=["clv", "closing_profit_cents"])):
        at_close = closed.closing_profit_cents.sum() / closed.stake_cents.sum()
        sentences.append(
            f"At closing prices, those later bets that have a close returned {at_close:+.1%}, and their mean CLV is "
            f"{closed.clv.mean():+.1%}."
        )
    elif len(later):
        sentences.append(f"None of those bets has a later closing price, so there is no CLV. {FOR_CLV}")
    if swept.overfit_probability is not None:
        sentences.append(
            f"Probability of overfitting: {swept.overfit_probability:.0%}. So often does the winner of half the days "
            "fall below the median on the other half; pure luck gives about 50%."
        )
    logged = gain(picks.profit_cents.sum() / 100, 2)
    return [*sentences, f"In all: {gain(best.profit, 2)} in the sweep, and {logged} in its ordinary backtest."]
