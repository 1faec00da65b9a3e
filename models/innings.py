"""How a game's score comes about, inning by inning: exact probabilities, with no simulation.

1. A half inning is scoreless, or starts a rally that goes on run by run with a fixed chance.
2. The last inning is pitched by the best relievers, so both clubs score less in it and differ less.
3. The home club does not bat in the last inning when it leads, and stops when it takes the lead.
4. A tie goes to extra innings, one at a time, until somebody wins. Since 2020 each half of one starts with a runner on
   second, in the regular season. He scores in any rally, and sometimes without one.
5. The first five innings are the starters'. They take their share of the same two clubs' rates, and the first, in
   which the top of each order bats, takes the most.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from models.arrays import Floats

SCORES = 44  # a club's runs go from 0 to 43; the record since 1900 is 30
RUNS = np.arange(SCORES)
MARGINS = np.arange(1 - SCORES, SCORES)  # home less away
TOTALS = np.arange(2 * SCORES - 1)
# A walk-off wins by one run unless it is a home run. The shares are those of extra innings in 2010-2019.
WALK_OFF_MARGINS = {1: 0.897, 2: 0.064, 3: 0.024, 4: 0.015}


@dataclass(frozen=True)
class Early:
    """How an early inning differs from the usual one of its game."""

    share: float  # its rate as a share of the usual one, at half a run an inning
    growth: float  # the power of the game's rate by which it grows
    rally: float  # as in Shape


@dataclass(frozen=True)
class Shape:
    """Fitted by maximum likelihood: to `late_gap` by benchmarks/run_distribution.py, then by innings.py."""

    rally: float = 0.83  # the further runs in an inning with a run, at half a run an inning
    rally_growth: float = 0.446  # the power of the rate by which they grow
    last: float = 0.627  # the rate in the last inning, as a share of the usual one
    extra: float = 1.3  # the same in extra innings; this is the most that the fit allows
    late_gap: float = 0.837  # the share of the gap between the clubs that is left in both
    behind_runner: float = 1.066  # in place of `extra`, for the batters who follow a runner on second
    runner_scores: float = 0.431  # his chance of scoring in an inning with no rally
    early_gap: float = 1.198  # the multiple of the gap between the clubs that the starters' innings have
    first: Early = Early(1.017, 0.972, 0.765)
    second_to_fifth: Early = Early(0.98, 1.112, 0.858)


def club_rates(win: Floats, total: Floats, innings: int, has_runner: bool, shape: Shape) -> tuple[Floats, Floats]:
    """The home club's and the visitors' runs an inning that give each win probability and expected total."""
    rate, tilt = total / innings, logit(win) / 1.8  # the first guess is Pythagoras'
    for _ in range(9):
        margins, totals = final_scores(rate * expit(tilt), rate * expit(-tilt), innings, has_runner, shape, 2)
        tilt = tilt + (logit(win) - logit(margins[:, MARGINS > 0].sum(axis=1))) / (total**0.287)
        rate = rate * total / (totals @ TOTALS)
    return rate * expit(tilt), rate * expit(-tilt)


def final_scores(
    home_rate: Floats, away_rate: Floats, innings: int, has_runner: bool, shape: Shape, wanted: int = 4
) -> Floats:
    """For each pair of rates, the probabilities of MARGINS and of TOTALS: the game's, the home club's, the other's.

    Only so many of those four as are `wanted` are finished.
    """
    middle, gap = (home_rate + away_rate) / 2, shape.late_gap * (home_rate - away_rate) / 2
    late_rates = middle + gap, middle - gap
    home_last, away_last = (half_inning(shape.last * rate, shape) for rate in late_rates)
    home_extra, away_extra = (extra_half_inning(rate, has_runner, shape) for rate in late_rates)
    home, away = (_repeated(half_inning(rate, shape), innings - 1) for rate in (home_rate, away_rate))
    scores, ties = _last_half_inning(home, _added(away, away_last), home_last)

    nothing = np.broadcast_to(RUNS == 0, away.shape).astype(float)
    extra, extra_ties = _last_half_inning(nothing, away_extra, home_extra)
    scores[0] += ties[0].sum(axis=1, keepdims=True) * extra[0] / extra[0].sum(axis=1, keepdims=True)
    # Any number of level innings and then a deciding one: a geometric series, summed in the frequency domain.
    size = 4 * SCORES
    scores, ties, extra, extra_ties = scores[:wanted], ties[: wanted - 1], extra[1:wanted], extra_ties[: wanted - 1]
    series = np.fft.rfft(ties, size) * np.fft.rfft(extra, size) / (1 - np.fft.rfft(extra_ties, size))
    scores[1:] += np.fft.irfft(series, size)[..., : len(TOTALS)].clip(0)
    return scores / scores.sum(axis=-1, keepdims=True)


def early_scores(home_rate: Floats, away_rate: Floats, shape: Shape) -> Floats:
    """For each pair of rates, the probabilities of MARGINS and TOTALS after five innings, and of TOTALS after one."""
    tilt = shape.early_gap * np.log(home_rate / away_rate)

    def halves(early: Early) -> list[Floats]:
        rate = early.share * (home_rate + away_rate) ** early.growth
        return [half_inning(rate * expit(side * tilt), replace(shape, rally=early.rally)) for side in (1, -1)]

    first = halves(shape.first)
    home, away = (
        _added(one, _repeated(each, 4)) for one, each in zip(first, halves(shape.second_to_fifth), strict=True)
    )
    scores = np.array([_sums(home, away[:, ::-1]), _sums(home, away), _sums(*first)])
    return scores / scores.sum(axis=-1, keepdims=True)


def half_inning(rate: Floats, shape: Shape) -> Floats:
    """The probabilities of RUNS in one half inning whose mean is the rate."""
    rally_runs = np.maximum(1 + shape.rally * (2 * rate) ** shape.rally_growth, rate)[:, None]
    scores, goes_on = rate[:, None] / rally_runs, 1 - 1 / rally_runs
    return np.hstack([1 - scores, scores * (1 - goes_on) * goes_on ** RUNS[:-1]])


def extra_half_inning(rate: Floats, has_runner: bool, shape: Shape) -> Floats:
    if not has_runner:
        return half_inning(shape.extra * rate, shape)
    batters = half_inning(shape.behind_runner * rate, shape)
    return np.hstack([batters[:, :1] * [1 - shape.runner_scores, shape.runner_scores], batters[:, 1:-1]])


def _repeated(inning: Floats, count: int) -> Floats:
    """The probabilities of RUNS in several such innings."""
    size = 3 * SCORES
    return np.fft.irfft(np.fft.rfft(inning, size) ** count, size)[:, :SCORES].clip(0)


def _added(first: Floats, second: Floats) -> Floats:
    return _sums(first, second)[:, :SCORES]


def _sums(first: Floats, second: Floats) -> Floats:
    """From two sets of probabilities of RUNS, those of TOTALS."""
    size = 2 * SCORES
    return np.fft.irfft(np.fft.rfft(first, size) * np.fft.rfft(second, size), size)[:, :-1].clip(0)


def _last_half_inning(home: Floats, away: Floats, inning: Floats) -> tuple[Floats, Floats]:
    """From the runs so far: `final_scores` of the games that are now decided, and its three TOTALS of level ones."""
    batted = _added(home, inning)
    # The home club was not ahead of this many runs before the inning, and is after it.
    overtakes = (home.cumsum(axis=1) - batted.cumsum(axis=1)).clip(0)
    # Runs come first in the loop, so that each slice lies together in memory.
    home, away, batted, overtakes = (np.ascontiguousarray(it.T) for it in (home, away, batted, overtakes))
    margins, totals, homes, aways = decided = np.zeros((4, len(TOTALS), home.shape[1]))
    ties = np.zeros_like(decided[1:])
    ties[0, ::2] = ties[1:, :SCORES] = away * batted
    for runs in RUNS:
        ends = np.concatenate([batted[:runs], home[runs:]])
        ends[runs] = 0
        for margin, share in WALK_OFF_MARGINS.items():
            ends[runs + margin : runs + margin + 1] += share * overtakes[runs]
        ends *= away[runs]
        margins[SCORES - 1 - runs : 2 * SCORES - 1 - runs] += ends
        totals[runs : runs + SCORES] += ends
        homes[:SCORES] += ends
        aways[runs] = ends.sum(axis=0)
    return np.ascontiguousarray(decided.swapaxes(1, 2)), np.ascontiguousarray(ties.swapaxes(1, 2))
