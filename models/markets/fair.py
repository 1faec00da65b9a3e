"""The fair price of a bet: what the other books make of it, never the book that is being bet.

The vig comes off by the power method, and books count equally. `python -m benchmarks fair_price` compares other ways.
For a subject it comes off in proportion, as it does from a close: on strikeouts, log loss can't tell the two apart.
"""

from typing import Any

import numpy as np
import pandas as pd

from models.arrays import Floats
from models.markets.consensus import FORECASTS, MARKET, priced, with_opinions
from models.markets.declared import other_line
from models.markets.exchanges import is_exchange
from models.markets.prices import devig

FEWEST_BOOKS = 3


def power_devig(first: Any, second: Any) -> Floats:
    """The first side's probability, once both implied ones are raised to the power at which they add up to one.

    That takes more of the vig off the longer price, which is where books put it.

    >>> power_devig([1.91, 1.4], [1.91, 3.0]).round(4).tolist()
    [0.5, 0.6951]
    """
    logs = -np.log(np.array([first, second], float))
    power = np.ones(logs.shape[1:])
    for _ in range(6):  # Newton's method, which has converged by then for any possible prices
        chances = np.exp(power * logs)
        power -= (chances.sum(axis=0) - 1) / (chances * logs).sum(axis=0)
    return np.exp(power * logs[0])


def witnesses(judged: pd.DataFrame) -> pd.DataFrame:
    """Those of `judged_quotes` that have a say in a fair price: the good ones, of books."""
    return judged[judged["is_good"] & ~is_exchange(judged)]


def fair_chances(judged: pd.DataFrame, bets: pd.DataFrame) -> pd.DataFrame:
    """On the index of `bets` (MARKET, book, is_first and the side's line): `probability`, `push` and `books`.

    The books that hang the bet's own line decide where there are enough of them. Otherwise every book's quote is read
    at that line, but never for a subject: one pitcher's or club's distribution is known too roughly to show an edge
    of 1%. The probability is the side's, and NaN with too few `books`.
    """
    good = witnesses(judged)
    prices = good["first_price"], good["second_price"]
    first = np.where(good["subject"] == "", power_devig(*prices), devig(*prices))
    said = with_opinions(good.assign(first_price=1 / first, second_price=1 / (1 - first)))
    line = bets["line"].where(bets["is_first"], other_line(bets))
    asked = bets[MARKET].assign(bet=np.arange(len(bets)), own_book=bets["book"], asked_line=line)
    pairs = asked.merge(said[[*MARKET, "book", "line", "probability", *FORECASTS, "scheduled_innings"]], on=MARKET)
    pairs = pairs[pairs["book"] != pairs["own_book"]]

    is_same = (pairs["line"] == pairs["asked_line"]) | pairs["line"].isna()
    converts = pairs["subject"] == ""
    pairs = pairs[is_same | (converts & (is_same.groupby(pairs["bet"]).transform("sum") < FEWEST_BOOKS))]
    converted, push = priced(pairs.assign(line=pairs["asked_line"]))
    pairs = pairs.assign(probability=pairs["probability"].where(is_same, converted), push=push)

    others = pairs.groupby("bet").agg(
        probability=("probability", "mean"), push=("push", "mean"), books=("probability", "count")
    )
    others = others.reindex(np.arange(len(bets))).set_axis(bets.index).fillna({"push": 0, "books": 0})
    chance = others["probability"].where(others["books"] >= FEWEST_BOOKS)
    return others.assign(probability=chance.where(bets["is_first"], 1 - chance)).astype({"books": int})


def limit_price(probability: Any, push: Any, edge: Any) -> Floats:
    """The worst price that still has this edge, rounded up to a whole American price.

    >>> limit_price(np.array([0.5, 0.6]), 0, 0.01).round(4).tolist()  # +102 and -146
    [2.02, 1.6849]
    """
    to_win = np.maximum((1 + edge / (1 - push)) / probability - 1, 0.01)
    return 1 + np.where(
        to_win >= 1, np.ceil(np.round(100 * to_win, 6)) / 100, 100 / np.floor(np.round(100 / to_win, 6))
    )
