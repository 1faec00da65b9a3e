"""The markets. Each file here is one, under the file's name: its `MARKET`.

Public names: `MARKETS`, `GAME_LINES`, `per_market`, `of_each`, `is_over_under`, `is_first_side`, `other_line`.
"""

from collections.abc import Callable
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from models.arrays import Floats, Mask
from models.markets.market import Market


class Markets(dict[str, Market]):
    def __missing__(self, name: str) -> Market:
        raise ValueError(f"there is no market {name!r}; there are {', '.join(self)}")


MARKETS = Markets({it.name: import_module(f"{__name__}.{it.name}").MARKET for it in iter_modules(__path__)})
# Books hang these together, and a game's two turns are at their prices.
GAME_LINES = ("moneyline", "run_line", "total")


def per_market(rows: pd.DataFrame, answer: Callable[[Market, pd.DataFrame], Any], numbers: int = 1) -> Floats:
    """[numbers, rows]: what each row's own market answers."""
    found = np.full((numbers, len(rows)), np.nan)
    codes, names = rows["market"].array.factorize(use_na_sentinel=False)
    for code, name in enumerate(names):
        its = codes == code
        found[:, its] = answer(MARKETS[name], rows[its] if len(names) > 1 else rows)
    return found


def of_each(markets: pd.Series, read: Callable[[Market], Any]) -> NDArray[Any]:
    """For each name, what its market declares."""
    codes, names = markets.array.factorize(use_na_sentinel=False)
    return np.array([read(MARKETS[name]) for name in names])[codes]


def is_over_under(markets: Any) -> Mask:
    codes, names = pd.Series(markets).array.factorize(use_na_sentinel=False)
    return np.array([name in MARKETS and MARKETS[name].is_over_under for name in names], bool)[codes]


def is_first_side(sides: pd.Series) -> pd.Series:
    return sides.isin([market.sides[0] for market in MARKETS.values()])


def other_line(rows: pd.DataFrame) -> pd.Series:
    """The line as the opposite side sees it."""
    return rows["line"].where(is_over_under(rows["market"]), 0 - rows["line"])
