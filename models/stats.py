"""A confidence sequence for the mean of a per-bet score, which may be looked at after every day.

A plain 95% interval is right for one look at one agent. This one is wider, and in exchange the chance that
it *ever* lies wholly above the true mean, for *any* of the agents tried, is at most `alpha`; likewise below.

1. Bets of one day share their news and their market, so a day is one observation: its sum and its count.
2. The standard error comes from how the days' sums scatter about what the mean predicts for them.
3. Lai's normal-mixture martingale for a mean of unknown variance says how many standard errors to allow
   after so many days. It is exact for equal, normal days; benchmarks/verdict.py measures it on others.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from models.arrays import Floats

ALPHA = 0.05
# With less than this, a score of many small gains and rare large losses too often looks like a sure thing.
MIN_DAYS, MIN_BETS = 15, 100
# The mixture's weight, in days. It makes the bound tightest after some weeks of play.
PRIOR_DAYS = 4.0


class Bounds(NamedTuple):
    """After each day: the mean so far (NaN before any bet), and its bounds (infinite while it is too early)."""

    mean: Floats
    low: Floats
    high: Floats


def standard_errors_allowed(days: ArrayLike, tried: int = 1, alpha: float = ALPHA) -> Floats:
    """What stands in for a plain interval's 1.96 after so many days with bets."""
    seen = np.maximum(np.asarray(days, dtype=float), 1)
    prior_share = PRIOR_DAYS / (seen + PRIOR_DAYS)
    # The mixture is two-sided, so each side gets half of its level.
    root = ((2 * alpha / tried) ** 2 * prior_share) ** (1 / seen)
    with np.errstate(divide="ignore"):
        return np.sqrt(seen * (1 - root) / np.maximum(root - prior_share, 0))


def confidence_sequence(
    sums: ArrayLike, counts: ArrayLike, tried: int = 1, alpha: float = ALPHA, least_variances: ArrayLike = 0.0
) -> Bounds:
    """Bounds on the mean score per bet after each day. Days run along the last axis; one with no bet adds nothing.

    `tried` is how many agents, versions or lessons had the same chance to look good. Where a day's variance is
    known beforehand, give it in `least_variances`: a winning streak on favourites has hardly any scatter of its own.

    >>> bounds = confidence_sequence([0.10, 0.02] * 20, [3, 3] * 20, tried=15)
    >>> bool(bounds.low[9] > 0), bool(bounds.low[-1] > 0)
    (False, True)
    """
    score, bets, least = np.broadcast_arrays(*(np.asarray(x, dtype=float) for x in (sums, counts, least_variances)))

    def so_far(daily: Floats) -> Floats:
        return np.cumsum(daily, axis=-1)

    days, all_bets = np.cumsum(bets > 0, axis=-1), so_far(bets)
    allowed = standard_errors_allowed(np.arange(bets.shape[-1] + 1), tried, alpha)[days]
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = so_far(score) / all_bets
        scatter = so_far(score**2) - 2 * mean * so_far(score * bets) + mean**2 * so_far(bets**2)
        radius = allowed * np.sqrt(np.maximum(scatter, so_far(least))) / all_bets
    known = np.isfinite(allowed) & (days >= MIN_DAYS) & (all_bets >= MIN_BETS)
    return Bounds(mean, np.where(known, mean - radius, -np.inf), np.where(known, mean + radius, np.inf))
