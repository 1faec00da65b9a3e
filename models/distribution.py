"""One fixed distribution of baseball scores, from which every market on runs is priced at any line.

A forecast is two numbers: the home club's chance of winning and the expected total. They pick out one member of the
family in `models.innings`, so every market's price agrees with every other's. The family is worked out once on a
grid of the two numbers, and read off it by linear interpolation, which keeps both of them exact.

`rows` have `win`, `total`, `scheduled_innings` and `line`, and `has_runner` where extra innings start with one.
"""

from collections.abc import Callable
from enum import IntEnum
from functools import cache, reduce
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from models.arrays import Floats, group_numbers
from models.innings import MARGINS, TOTALS, Shape, club_rates, early_scores, final_scores

FITTED = Shape()
# A forecast beyond the grid is priced as at its edge.
WIN_GRID = np.linspace(0.05, 0.95, 19)
TOTAL_GRID = np.linspace(3, 19, 33)
# What stands in for the other number when one market's price is read alone.
USUAL_HOME_WIN, USUAL_RUNS_AN_INNING = 0.535, 0.98


class Score(IntEnum):
    """What a line is set against, in the order of `final_scores` and then `early_scores`."""

    MARGIN, TOTAL, HOME_RUNS, AWAY_RUNS, FIVE_MARGIN, FIVE_TOTAL, FIRST_INNING = range(7)


LEADS = [Score.MARGIN, Score.FIVE_MARGIN]  # the home club's, so that the line is its handicap


def line_chances(rows: pd.DataFrame, score: Any, shape: Shape = FITTED) -> tuple[Floats, Floats]:
    """The probability that the score goes over the line, or that the home club covers it; and that of a push."""
    given = _columns(rows)
    return _pricer(**given, score=score, shape=shape)(given["win"], given["total"])


def implied_total(rows: pd.DataFrame, score: Any = Score.TOTAL, shape: Shape = FITTED) -> Floats:
    """The expected total at which the over has the rows' `probability`, pushes aside."""
    return _implied("total", TOTAL_GRID, rows.assign(win=USUAL_HOME_WIN), score, shape)


def implied_win(rows: pd.DataFrame, score: Score = Score.MARGIN) -> Floats:
    """The home win probability at which the home club covers with the rows' `probability`, pushes aside."""
    return _implied("win", WIN_GRID, rows, score, FITTED)


def _implied(sought: str, grid: Floats, rows: pd.DataFrame, score: Any, shape: Shape) -> Floats:
    """By bisection, since the probability rises with either number."""
    wanted = rows["probability"].to_numpy(float)
    # A row with no probability starts from no guess.
    asked = _columns(rows) | {sought: grid.mean() + 0 * wanted, "score": np.broadcast_to(score, len(rows))}
    alike = group_numbers(*asked.values(), wanted)  # the same few prices are hung again and again
    firsts = np.unique(alike, return_index=True)[1]
    asked, wanted = {name: values[firsts] for name, values in asked.items()}, wanted[firsts]
    chances, step = _pricer(**asked, shape=shape), np.ptp(grid) / 4
    for _ in range(18):
        asked[sought] = asked[sought] + step * np.sign(wanted - chances(asked["win"], asked["total"])[0])
        step /= 2
    return asked[sought][alike]


def _columns(rows: pd.DataFrame) -> dict[str, Floats]:
    names = ["win", "total", "scheduled_innings", "has_runner", "line"]
    return {name: rows[name].to_numpy(float) if name in rows else np.full(len(rows), np.nan) for name in names}


def _pricer(
    win: Floats, total: Floats, scheduled_innings: Floats, has_runner: Floats, line: Floats, score: Any, shape: Shape
) -> Callable[[Floats, Floats], tuple[Floats, Floats]]:
    """`line_chances` as a function of the two numbers. Where these ones are unknown, so is the answer."""
    score, is_runner = np.broadcast_to(score, len(win)), has_runner == 1
    known = np.isfinite(win + total + scheduled_innings + line)
    # The first side wins when the outcome, counted from the start of its row of the table, is above the hurdle.
    hurdle = np.where(np.isin(score, LEADS), -line - MARGINS[0], line)
    kinds = []
    for length, runner in product(np.unique(scheduled_innings[known]), np.unique(is_runner[known])):
        [rows] = (known & (scheduled_innings == length) & (is_runner == runner)).nonzero()
        outcomes = np.clip([np.floor(hurdle[rows]) + 1, np.ceil(hurdle[rows])], 0, len(TOTALS)).astype(int)
        kinds.append((rows, score[rows], outcomes, _at_least(int(length), bool(runner), shape)))

    def chances(win: Floats, total: Floats) -> tuple[Floats, Floats]:
        first, push = np.full((2, len(win)), np.nan)
        for rows, scores, outcomes, at_least in kinds:
            corners = product(_neighbours(win[rows], WIN_GRID), _neighbours(total[rows], TOTAL_GRID))
            weighted = (a * b * at_least[scores, i, j, outcomes] for (i, a), (j, b) in corners)
            wins, wins_or_pushes = reduce(np.add, weighted)
            push[rows] = wins_or_pushes - wins
            first[rows] = wins / (1 - push[rows])
        return first, push

    return chances


def _neighbours(values: Floats, grid: Floats) -> list[tuple[Any, Floats]]:
    """The grid points on either side of each value, with their weights."""
    place = np.interp(values, grid, np.arange(len(grid)))
    below = np.minimum(place.astype(int), len(grid) - 2)
    return [(below, 1 - (place - below)), (below + 1, place - below)]


@cache
def _at_least(innings: int, has_runner: bool, shape: Shape) -> Floats:
    """[Score, WIN_GRID, TOTAL_GRID, k]: the probability of the k-th outcome or a higher one."""
    win, total = (axis.ravel() for axis in np.meshgrid(WIN_GRID, TOTAL_GRID, indexing="ij"))
    rates = club_rates(win, total, innings, has_runner, shape)
    scores = np.concatenate([final_scores(*rates, innings, has_runner, shape), early_scores(*rates, shape)])
    outcomes = np.pad(scores, [(0, 0), (0, 0), (0, 1)])
    return outcomes[..., ::-1].cumsum(axis=-1)[..., ::-1].reshape(len(Score), len(WIN_GRID), len(TOTAL_GRID), -1)
