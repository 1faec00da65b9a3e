"""Telling a miscopied quote, such as one with its sides swapped, from a book that merely disagrees.

1. Where three books or more quote a market, each is held against their median. All fail if most of them have their
   moneyline and run line the wrong way round for each other, as then the median is wrong too.
2. With fewer, each is held against its own book's other market and earlier price; two that pass, against each other.
3. The books are witnesses against an exchange, and an exchange is none against a book.

The limits lie just outside the spread of real books, which `python -m benchmarks contradictions` measures.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from models.markets.consensus import MARKET, with_opinions
from models.markets.declared import MARKETS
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
    books = said.groupby(MARKET)["level"]
    has_crowd = books.transform("size") >= 3
    is_odd = has_crowd & _apart(said, books.transform("median"), "from_median")
    markets = [said[name] for name in MARKET]
    fails_alone, is_swapped = _against_its_own(said, said[~is_odd], has_crowd, usual)
    is_odd |= (is_swapped.groupby(markets).transform("mean") > 0.5).where(has_crowd, fails_alone)

    left = said["level"].mask(has_crowd | is_odd).groupby(markets)
    other = (left.transform("sum") - said["level"]).where(left.transform("count") == 2)
    return (is_odd | _apart(said, other, "from_one_witness")).set_axis(quotes.index)


def _apart(said: pd.DataFrame, witness: pd.Series, which: str) -> pd.Series:
    limits = {name: getattr(market, which) for name, market in MARKETS.items()}
    gap, limit = (said["level"] - witness).abs(), said["market"].map(limits).astype(float)
    near = said[(gap > limit / 2) & (said["market"] != "run_line")]
    if near.empty:
        return gap > limit
    swapped = with_opinions(near.assign(first_price=near["second_price"], second_price=near["first_price"]))
    gap_if_swapped = (swapped["level"].set_axis(near.index) - witness).abs()
    return (gap > limit) | (NEARER_IF_SWAPPED * gap_if_swapped < gap)


def _is_reversed(chance: pd.Series, witness: pd.Series) -> pd.Series:
    return NEARER_IF_SWAPPED * (1 - chance - witness).abs() < (chance - witness).abs()


def _against_its_own(
    said: pd.DataFrame, witnesses: pd.DataFrame, has_crowd: pd.Series, usual: Usual | None
) -> tuple[pd.Series, pd.Series]:
    """Which quotes fail with no crowd to judge them, and which name the other favourite from their book's other market.

    Of a moneyline and a run line that disagree, the one that jumped is wrong; if that does not tell, both are.
    """
    series = [*MARKET, "book"]
    opposite = said["market"].map({"moneyline": "run_line", "run_line": "moneyline"}).astype(said["market"].dtype)
    told = witnesses[[*series, "win"]].assign(row=witnesses.index)
    twin = said[series].assign(market=opposite).merge(told, "left")
    gap, limit = (said["win"] - twin["win"]).abs(), MARKETS["moneyline"].from_one_witness
    is_moneyline, is_reversed = said["market"] == "moneyline", _is_reversed(said["win"], twin["win"])
    disagrees = (gap > limit) | ((gap > limit * 3 / 4) & is_moneyline & is_reversed)

    # A book's previous quotes can be hundreds, so they are read only where they can tell.
    in_doubt = said[opposite.notna() & (~has_crowd | said["occasion"].isin(said.loc[disagrees, "occasion"]))]
    before = (usual(in_doubt) if usual and len(in_doubt) else pd.Series(dtype=float)).reindex(said.index)
    move = (said["probability"] - before).abs()
    held_still = (move <= STEADY) & (twin["row"].map(move) > STEADY)
    too_far = np.where(twin["win"].notna(), LARGEST_REVERSAL, limit)
    turned_round = (move > too_far) & is_moneyline & _is_reversed(said["probability"], before)
    return (disagrees & ~held_still) | turned_round, disagrees & ~held_still & is_reversed
