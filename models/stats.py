"""The statistics that several parts share: a logistic fit, errors that take a day as one observation, and a
confidence sequence for the mean of a per-bet score, which may be looked at after every day.

A plain 95% interval is right for one look at one agent. The sequence is wider, and in exchange the chance that
it *ever* lies wholly above the true mean, for *any* of the agents tried, is at most `alpha`; likewise below.

1. Bets of one day share their news and their market, so a day is one observation: its sum and its count.
2. The standard error comes from how the days' sums scatter about what the mean predicts for them.
3. Lai's normal-mixture martingale for a mean of unknown variance says how many standard errors to allow
   after so many days. It is exact for equal, normal days; benchmarks/verdict.py measures it on others.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, ndtri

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


def fit_logistic(
    x: Floats, happened: Floats, usual: Floats | float = 0, doubt: Floats | float = np.inf
) -> tuple[Floats, Floats]:
    """The intercept and slope, and their standard errors. `usual` and `doubt` are a normal prior's mean and spread."""
    design, precision = np.column_stack([np.ones(len(x)), x]), np.ones(2) / np.square(doubt)
    fitted = np.zeros(2) + usual
    for _ in range(25):  # Newton's method, which has converged long before
        chance = expit(design @ fitted)
        covariance = np.linalg.pinv((design.T * chance * (1 - chance)) @ design + np.diag(precision))
        fitted += covariance @ (design.T @ (happened - chance) - (fitted - usual) * precision)
    return fitted, np.sqrt(np.diag(covariance))


def error_by_day(residuals: Floats, day: np.ndarray, least_variance: float) -> float:
    """The standard error of a sum. Bets of one day share their news, so their residuals are added before squaring.

    A few days can happen to agree, so the variance that independent bets would have is given as a floor.

    >>> error_by_day(np.array([1.0, 2.0, -4.0]), np.array([7, 7, 9]), least_variance=21)
    5.0
    """
    daily = np.bincount(day - day.min(), residuals)
    return float(np.sqrt(max(float(daily @ daily), least_variance)))


def daily_influence(sums: Floats, counts: Floats) -> Floats:
    """What each day, along the last axis, adds to the mean's error. Their norm is its standard error."""
    count = counts.sum(axis=-1, keepdims=True)
    return (sums - sums.sum(axis=-1, keepdims=True) / count * counts) / count


def standard_errors_at_one_look(tried: int = 1) -> float:
    """A plain interval's 1.96, widened for the number of things that were tried."""
    return float(-ndtri(ALPHA / 2 / max(tried, 1)))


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
