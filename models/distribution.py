"""One fixed distribution of baseball scores, from which run lines and totals are priced at any line.

A forecast is two numbers: the home club's chance of winning and the expected total. They pick out one member of the
family in `models.innings`, so every market's price agrees with every other's. The family is worked out once on a
grid of the two numbers, and read off it by linear interpolation, which keeps both of them exact.
"""

from functools import cache
from typing import Any

import numpy as np
from scipy.special import logit

from models.arrays import Floats
from models.innings import MARGINS, TOTALS, Shape, final_scores

FITTED = Shape()
# A forecast beyond the grid is priced as at its edge.
WIN_GRID = np.linspace(0.05, 0.95, 19)
TOTAL_GRID = np.linspace(3, 19, 33)
# What stands in for the other number when one market's price is read alone.
USUAL_HOME_WIN, USUAL_RUNS_AN_INNING = 0.535, 0.98


def implied_total(over: Any, line: Any, scheduled_innings: Any, shape: Shape = FITTED) -> Floats:
    """The expected total at which the over has this probability, pushes aside."""
    return _solve(over, USUAL_HOME_WIN, np.nan, scheduled_innings, True, line, shape)


def implied_win(covers: Any, line: Any, expected_total: Any, scheduled_innings: Any) -> Floats:
    """The home win probability at which the home club covers its handicap with this probability, pushes aside."""
    return _solve(covers, np.nan, expected_total, scheduled_innings, False, line, FITTED)


def _solve(first: Any, win: Any, total: Any, innings: Any, is_total: bool, line: Any, shape: Shape) -> Floats:
    """By bisection, since either probability rises with the number sought."""
    grid = TOTAL_GRID if is_total else WIN_GRID
    guess, step = np.full(np.broadcast(first, win, total, innings, line).shape, grid.mean()), np.ptp(grid) / 4
    for _ in range(18):
        win, total = (win, guess) if is_total else (guess, total)
        found, _ = line_chances(win, total, innings, is_total, line, shape)
        guess = guess + step * np.sign(np.asarray(first, float) - found)
        step /= 2
    return guess


def line_chances(win: Any, total: Any, innings: Any, is_total: bool, line: Any, shape: Shape) -> tuple[Floats, Floats]:
    """The probability that the total goes over the line, or else that the home club covers it; and that of a push."""
    win, total, innings, line = np.broadcast_arrays(*(np.asarray(each, float) for each in (win, total, innings, line)))
    first, push = np.full(win.shape, np.nan), np.full(win.shape, np.nan)
    known = np.isfinite(win + total + innings + line)
    # The first side wins when the outcome, counted from the start of its row of the table, is above the hurdle.
    hurdle = np.asarray(line if is_total else -line - MARGINS[0])
    for length in np.unique(innings[known]):
        rows = known & (innings == length)
        at_least = _at_least(int(length), shape)
        corners = [
            (i, j, win_weight * total_weight)
            for i, win_weight in _neighbours(win[rows], WIN_GRID)
            for j, total_weight in _neighbours(total[rows], TOTAL_GRID)
        ]
        wins, wins_or_pushes = (
            sum(weight * at_least[int(is_total), i, j, outcome] for i, j, weight in corners)
            for outcome in np.clip([np.floor(hurdle[rows]) + 1, np.ceil(hurdle[rows])], 0, len(TOTALS)).astype(int)
        )
        push[rows] = wins_or_pushes - wins
        first[rows] = wins / (1 - push[rows])
    return first, push


def _neighbours(values: Floats, grid: Floats) -> list[tuple[Any, Floats]]:
    """The grid points on either side of each value, with their weights."""
    place = np.interp(values, grid, np.arange(len(grid)))
    below = np.minimum(place.astype(int), len(grid) - 2)
    return [(below, 1 - (place - below)), (below + 1, place - below)]


@cache
def _at_least(innings: int, shape: Shape) -> Floats:
    """[margin or total, WIN_GRID, TOTAL_GRID, k]: the probability of the k-th outcome or a higher one."""
    win, total = (axis.ravel() for axis in np.meshgrid(WIN_GRID, TOTAL_GRID, indexing="ij"))
    # Find the two clubs' rates that give each point's win probability and total. The first guess is Pythagoras'.
    rate, tilt = total / innings, logit(win) / 1.8
    for _ in range(10):
        home_share = 1 / (1 + np.exp(-tilt))
        margins, totals = final_scores(rate * home_share, rate * (1 - home_share), innings, shape)
        tilt = tilt + (logit(win) - logit(margins[:, MARGINS > 0].sum(axis=1))) / (total**0.287)
        rate = rate * total / (totals @ TOTALS)
    outcomes = np.pad([margins, totals], [(0, 0), (0, 0), (0, 1)])
    return outcomes[..., ::-1].cumsum(axis=-1)[..., ::-1].reshape(2, len(WIN_GRID), len(TOTAL_GRID), -1)
