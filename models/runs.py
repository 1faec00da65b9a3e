"""Any market's chances, from a forecast of the game."""

from typing import Any

import numpy as np
import pandas as pd

from models.arrays import Floats
from models.distribution import FITTED
from models.innings import Shape
from models.markets.declared import per_market


def chances(
    home_win_probability: Any,
    expected_total: Any,
    scheduled_innings: Any,
    market: Any,
    line: Any,
    shape: Shape = FITTED,
    *,
    has_runner: Any = False,
    is_home: Any = True,
    expected_strikeouts: Any = np.nan,
) -> tuple[Floats, Floats]:
    """The probability of the market's first side (home, over) with pushes aside, and that of a push.

    `line` is the home club's handicap or the total, and is ignored for a moneyline. The arguments broadcast.
    `has_runner` starts extra innings with a runner on second, and `is_home` says whose team total is meant.
    The strikeouts market is priced from `expected_strikeouts` alone.
    Where an input is NaN, so is the answer. An unknown market is a ValueError.
    """
    numbers = (np.asarray(each, float) for each in (home_win_probability, expected_total, scheduled_innings, line))
    given = np.broadcast_arrays(np.asarray(market), *numbers, has_runner, is_home, expected_strikeouts)
    names = "market", "win", "total", "scheduled_innings", "line", "has_runner", "is_home", "strikeouts"
    rows = pd.DataFrame(dict(zip(names, map(np.ravel, given), strict=True)))
    first, push = per_market(rows, lambda it, its: it.chances(its, shape), 2).reshape(2, *given[0].shape)
    return first, push
