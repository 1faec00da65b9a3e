"""Telling a miscopied quote, such as one with its sides swapped, from a book that merely disagrees.

1. Where three books or more quote a market, each is held against their median. All fail if most of them have their
   moneyline and run line the wrong way round for each other, as then the median is wrong too.
2. With fewer, each is held against its own book's other market and earlier price; two that pass, against each other.
3. The books are witnesses against an exchange, and an exchange is none against a book.

The limits lie just outside the spread of real books, which `python -m benchmarks contradictions` measures.
"""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from models.arrays import Floats, Mask, group_numbers
from models.markets.consensus import market_numbers, with_opinions
from models.markets.declared import MARKETS, of_each
from models.markets.exchanges import is_exchange

# Half the limit is enough for a quote that would be this much nearer with its sides swapped.
NEARER_IF_SWAPPED = 3
STEADY = 0.03
# A move that the run line bears out is taken for real, unless it is this large and just reverses the earlier price.
LARGEST_REVERSAL = 0.12

# For some quotes, on their index: the median of the first side's chance in the same book's previous ones.
Usual = Callable[[pd.DataFrame], pd.Series]


def contradicted(quotes: pd.DataFrame, usual: Usual | None = None) -> pd.Series:
    """For each of the `quotes`, which are as in `consensus`."""
    if quotes.empty:
        return pd.Series(False, quotes.index)
    is_odd, is_book = _among(quotes, usual), ~is_exchange(quotes).to_numpy()
    if is_book.any() and not is_book.all():
        is_odd[is_book] = _among(quotes[is_book], usual).to_numpy()
    return is_odd


def _among(quotes: pd.DataFrame, usual: Usual | None) -> pd.Series:
    said = with_opinions(quotes)
    markets, level = market_numbers(said), said["level"].to_numpy()

    def in_its_market(values: Any) -> np.ndarray:
        return np.bincount(markets, values)[markets]

    books = in_its_market(None)
    has_crowd = books >= 3
    is_odd = has_crowd & _apart(said, pd.Series(level).groupby(markets).transform("median").to_numpy(), "from_median")
    fails_alone, is_swapped = _against_its_own(said, ~is_odd, has_crowd, usual)
    is_odd |= np.where(has_crowd, in_its_market(is_swapped) > books / 2, fails_alone)

    is_left = ~(has_crowd | is_odd | np.isnan(level))
    other = np.where(in_its_market(is_left) == 2, in_its_market(np.where(is_left, level, 0)) - level, np.nan)
    return pd.Series(is_odd | _apart(said, other, "from_one_witness"), quotes.index)


def _apart(said: pd.DataFrame, witness: Floats, which: str) -> Mask:
    gap, limit = np.abs(said["level"].to_numpy() - witness), of_each(said["market"], attrgetter(which))
    is_apart, is_near = gap > limit, (gap > limit / 2) & ~_is_in(said, "run_line")
    if is_near.any():
        near = said[is_near]
        swapped = with_opinions(near.assign(first_price=near["second_price"], second_price=near["first_price"]))
        is_apart[is_near] |= NEARER_IF_SWAPPED * np.abs(swapped["level"].to_numpy() - witness[is_near]) < gap[is_near]
    return is_apart


def _is_in(said: pd.DataFrame, market: str) -> Mask:
    return np.asarray(said["market"].array == market, bool)


def _is_reversed(chance: Floats, witness: Floats) -> Mask:
    return NEARER_IF_SWAPPED * np.abs(1 - chance - witness) < np.abs(chance - witness)


def _against_its_own(said: pd.DataFrame, is_witness: Mask, has_crowd: Mask, usual: Usual | None) -> tuple[Mask, Mask]:
    """Which quotes fail with no crowd to judge them, and which name the other favourite from their book's other market.

    Of a moneyline and a run line that disagree, the one that jumped is wrong; if that does not tell, both are.
    """
    occasions = group_numbers(said["occasion"])
    books = group_numbers(occasions, said["subject"], said["book"])
    is_moneyline, is_run_line = _is_in(said, "moneyline"), _is_in(said, "run_line")

    def of_its_twin(values: Floats) -> Floats:
        told = np.full((2, len(said)), np.nan)
        for of_books, is_its in zip(told, (is_moneyline & is_witness, is_run_line & is_witness), strict=True):
            of_books[books[is_its]] = values[is_its]
        return np.select([is_run_line, is_moneyline], list(told[:, books]), np.nan)

    win, probability = said["win"].to_numpy(float), said["probability"].to_numpy(float)
    twins_win, limit = of_its_twin(win), MARKETS["moneyline"].from_one_witness
    gap, is_reversed = np.abs(win - twins_win), _is_reversed(win, twins_win)
    disagrees = (gap > limit) | ((gap > limit * 3 / 4) & is_moneyline & is_reversed)

    # A book's previous quotes can be hundreds, so they are read only where they can tell.
    is_in_doubt = (is_moneyline | is_run_line) & (~has_crowd | np.isin(occasions, occasions[disagrees]))
    before = np.full(len(said), np.nan)
    if usual and is_in_doubt.any():
        before = usual(said[is_in_doubt]).reindex(said.index).to_numpy(float)
    move = np.abs(probability - before)
    held_still = (move <= STEADY) & (of_its_twin(move) > STEADY)
    too_far = np.where(np.isnan(twins_win), limit, LARGEST_REVERSAL)
    turned_round = (move > too_far) & is_moneyline & _is_reversed(probability, before)
    return (disagrees & ~held_still) | turned_round, disagrees & ~held_still & is_reversed
