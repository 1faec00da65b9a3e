"""What a forecaster declares. Each is the `FORECASTER` of a file in `models/forecasters` that has its name."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pkgutil import iter_modules
from typing import NamedTuple

import numpy as np
import pandas as pd

from features.facts import Facts
from models import forecasters
from models.arrays import Floats
from models.markets.offers import with_model
from models.markets.prices import expected_return

HOUSE = "house"
OTHER_BOOKS = "market"  # its probability is the market's already, so an agent takes it whole, whatever its trust
STRIKEOUTS = ["home_strikeouts", "away_strikeouts"]  # that each starter is expected to make
# What a forecaster may say of a turn, and what stands where it does not.
NO_ANSWER = dict.fromkeys(["home_win_probability", "expected_total", *STRIKEOUTS], np.nan) | {"contributions": "[]"}


class Past(NamedTuple):
    """The turns' season and those just before, read when called. It may run past a turn's `moment`: the forecaster
    must then use only what was known by that moment, which `arena audit lookahead` checks."""

    facts: Callable[[], Facts]
    quotes: Callable[..., pd.DataFrame]  # empty unless it `sees_prices`; given some game ids, theirs alone


@dataclass(frozen=True)
class Forecaster:
    """`fit` is called at each refit date, with earlier games' turns, scheduled_innings, home_runs and away_runs.

    `predict` gets what `fit` gave (or no bytes), some turns of one season, and the past. A turn has game_id, window,
    moment, game_date and every feature. It returns a row for each, with any of NO_ANSWER's columns.

    Offers are priced from that answer, and without a total only moneylines are. A forecaster with a view of each offer
    gives `price`, which gets the offers, their turns and the quotes, and returns each offer's probability.
    """

    name: str
    version: int  # raise it when its answers change though neither its code nor the facts have
    predict: Callable[[bytes, pd.DataFrame, Past], pd.DataFrame]
    fit: Callable[[pd.DataFrame], bytes] | None = None
    price: Callable[[pd.DataFrame, pd.DataFrame, pd.DataFrame], Floats] | None = None
    sees_prices: bool = False

    def answer(self, fitted: bytes, turns: pd.DataFrame, past: Past) -> pd.DataFrame:
        """All of NO_ANSWER's columns, on the turns' index."""
        said = self.predict(fitted, turns, past).set_axis(turns.index)
        said = pd.DataFrame({name: said.get(name, blank) for name, blank in NO_ANSWER.items()}, turns.index)
        win = said["home_win_probability"]
        if ((win <= 0) | (win >= 1) | (said["expected_total"] <= 0)).any():
            raise ValueError(f"{self.name} must give probabilities between 0 and 1, and totals above 0")
        return said

    def priced(self, offers: pd.DataFrame, turns: pd.DataFrame, quotes: pd.DataFrame) -> pd.DataFrame:
        """The offers with its probabilities and edges. The turns hold its answers."""
        offers = with_model(offers, turns)
        if self.price is None:
            return offers
        own = self.price(offers, turns, quotes)
        edge = expected_return(own, offers["push_probability"], offers["price"])
        return offers.assign(model_probability=own, edge_before_trust=edge)


def module_of(name: str) -> str:
    """It imports nothing, so checking a name is quick."""
    names = sorted(module.name for module in iter_modules(forecasters.__path__))
    if name not in names:
        raise ValueError(f"there is no forecaster {name!r}. Choose from {', '.join(names)}")
    return f"{forecasters.__name__}.{name}"


def forecaster_named(name: str) -> Forecaster:
    found = getattr(import_module(module_of(name)), "FORECASTER", None)
    if not isinstance(found, Forecaster) or found.name != name:
        raise ValueError(f"{module_of(name)} must set FORECASTER to a Forecaster with the name {name!r}")
    return found
