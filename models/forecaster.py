"""What a forecaster declares, and how one is found by its name.

A built-in one is the `FORECASTER` of the file in `models/forecasters` that has its name. `module:name` is the user's
Python, and any other name is that of forecasts which the user imported.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import NamedTuple

import numpy as np
import pandas as pd

from features.facts import Facts
from models import forecasters
from models.arrays import Floats
from models.markets.declared import MARKETS
from models.markets.offers import with_model
from models.markets.packed import Quotes, whole
from models.markets.prices import expected_return

HOUSE = "house"
OTHER_BOOKS = "market"  # its probability is the market's already, so an agent takes it whole, whatever its trust
STRIKEOUTS = ["home_strikeouts", "away_strikeouts"]  # that each starter is expected to make
FORECASTS = ["home_win_probability", "expected_total"]
# What a forecaster may say of a turn, and what stands where it does not.
NO_ANSWER = dict.fromkeys([*FORECASTS, *STRIKEOUTS], np.nan) | {"contributions": "[]"}
LEAST_DOUBT = 0.001
PLAIN_NAME, PYTHON_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}"), re.compile(r"\w[\w.]{0,150}:\w{1,50}")


class Past(NamedTuple):
    """The turns' season and those just before, read when called. It may run past a turn's `moment`: the forecaster
    must then use only what was known by that moment, which `arena audit lookahead` checks."""

    facts: Callable[[], Facts]
    quotes: Callable[..., Quotes]  # empty unless it `sees_prices`; given some game ids, theirs alone
    imported: Callable[[], pd.DataFrame] = pd.DataFrame  # the rows that were imported under its name
    # For one that `corrects_house`, the finished games that have a moneyline close, in the order of their results:
    # game_id, result_known_at, home, away, home_pitcher, away_pitcher, and the home club's chance by the `close` and
    # by the `house` at the late moment.
    closes: Callable[[], pd.DataFrame] = pd.DataFrame
    # Far quicker than `facts`. Given game ids: game_id, home and away, with each announcement of a starter
    # (is_home, player, known_at), oldest first.
    starters: Callable[..., pd.DataFrame] = pd.DataFrame


@dataclass(frozen=True)
class Forecaster:
    """`fit` is called at each refit date, with earlier games' turns, scheduled_innings, home_runs and away_runs.

    `predict` gets what `fit` gave (or no bytes), some turns of one season, and the past. A turn has game_id, window,
    moment, game_date and every feature. It returns a row for each, with any of NO_ANSWER's columns.

    Offers are priced from that answer. Without a total only moneylines are, and with nothing else only both clubs'
    runs. A forecaster with a view of each offer gives `price`, which gets the offers, their turns and the quotes, and
    returns each offer's probability.
    """

    name: str
    version: int | str  # raise it when its answers change though neither its code nor the facts have
    predict: Callable[[bytes, pd.DataFrame, Past], pd.DataFrame]
    fit: Callable[[pd.DataFrame], bytes] | None = None
    price: Callable[[pd.DataFrame, pd.DataFrame, Quotes], Floats] | None = None
    sees_prices: bool = False
    corrects_house: bool = False  # its turns also hold the house's answer, and its past has `closes`
    tables: tuple[str, ...] = ()  # imported tables whose columns its turns also hold
    takes_packed: bool = False  # many quotes then come packed, perhaps with other games', and not as one frame

    def answer(self, fitted: bytes, turns: pd.DataFrame, past: Past) -> pd.DataFrame:
        """All of NO_ANSWER's columns, on the turns' index."""
        said = self.predict(fitted, turns, past).set_axis(turns.index)
        said = pd.DataFrame({name: said.get(name, blank) for name, blank in NO_ANSWER.items()}, turns.index)
        win = said["home_win_probability"]
        if ((win <= 0) | (win >= 1) | (said["expected_total"] <= 0)).any():
            raise ValueError(f"{self.name} must give probabilities between 0 and 1, and totals above 0")
        return said

    def priced(self, offers: pd.DataFrame, turns: pd.DataFrame, quotes: Quotes) -> pd.DataFrame:
        """The offers with its probabilities and edges. The turns hold its answers."""
        offers = with_model(offers, turns)
        said = turns.reindex(columns=FORECASTS)
        if (said["home_win_probability"].isna() & said["expected_total"].notna()).any():
            # Once the mean total is given, who wins has next to no bearing on it.
            as_even = with_model(offers, turns.fillna({"home_win_probability": 0.5}))
            totals = [name for name, market in MARKETS.items() if market.is_over_under and not market.subject]
            offers = offers.mask(offers["market"].isin(totals), as_even, axis="index")
        if self.price is None:
            return offers
        own = self.price(offers, turns, quotes if self.takes_packed else whole(quotes))
        edge = expected_return(own, offers["push_probability"], offers["price"])
        return offers.assign(model_probability=own, edge_before_trust=edge)


def short_of_certain(said: pd.DataFrame) -> pd.DataFrame:
    """People and decision trees do say 0 and 1, at which no bet can be priced."""
    return said.replace({"home_win_probability": {0.0: LEAST_DOUBT, 1.0: 1 - LEAST_DOUBT}})


def built_in_names() -> list[str]:
    return sorted(name for it in forecasters.__path__ for name in _modules_in(it, Path(it).stat().st_mtime_ns))


@cache
def _modules_in(folder: str, changed_at: int) -> list[str]:
    """Listed again once the folder has changed, so that a running process finds a new file."""
    return [module.name for module in iter_modules([folder])]


def is_python(name: str) -> bool:
    return ":" in name


def is_imported(name: str) -> bool:
    return not is_python(name) and name not in built_in_names()


def module_of(name: str) -> str:
    """The module of ours that answers for it. It imports nothing, so checking how a name is written is quick."""
    if not (PLAIN_NAME.fullmatch(name) or PYTHON_NAME.fullmatch(name)):
        raise ValueError(f"{name!r:.60} is no forecaster's name. Write a name such as house, or module:name for Python")
    if is_python(name):
        return "models.own.process"
    return "models.own.imported" if is_imported(name) else f"{forecasters.__name__}.{name}"


def forecaster_named(name: str) -> Forecaster:
    if is_python(name):
        return import_module(module_of(name)).in_its_process(name)
    if is_imported(name):
        return import_module(module_of(name)).from_imports(name)
    found = getattr(import_module(module_of(name)), "FORECASTER", None)
    if not isinstance(found, Forecaster) or found.name != name:
        raise ValueError(f"{module_of(name)} must set FORECASTER to a Forecaster with the name {name!r}")
    return found
