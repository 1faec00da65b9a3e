"""Telling a miscopied quote, such as one with its sides swapped, from a book that merely disagrees.

1. Where three books or more quote a market, each is held against their median.
2. With fewer, each is held against its own book's other market and earlier price; two that pass, against each other.

The limits lie just outside the spread of real books, which `python -m benchmarks contradictions` measures.
"""

import numpy as np
import pandas as pd

from models.markets.consensus import MARKET, with_opinions
from models.markets.prices import devig

BOOK = ["occasion", "book"]
# In the home club's chance of winning, or for a total in runs.
FROM_MEDIAN = {"moneyline": 0.045, "run_line": 0.055, "total": 0.8}
FROM_ONE_WITNESS = {"moneyline": 0.06, "run_line": 0.075, "total": 1.0}
# Half the limit is enough for a moneyline that would be this much nearer with its sides swapped.
NEARER_IF_SWAPPED = 3
STEADY = 0.03
# A move that the run line bears out is taken for real, unless it is this large and just reverses the earlier price.
LARGEST_REVERSAL = 0.12


def contradicted(quotes: pd.DataFrame, earlier: pd.DataFrame) -> pd.Series:
    """For each of the `quotes`, which are as in `consensus`. `earlier` has the same books' previous ones."""
    said = with_opinions(quotes)
    said["level"] = said["total"].where(said["market"] == "total", said["win"])
    books = said.groupby(MARKET)["level"]
    has_crowd = books.transform("size") >= 3
    is_odd = has_crowd & _apart(said, books.transform("median"), FROM_MEDIAN)
    is_odd |= ~has_crowd & _against_its_own(said, said[~is_odd], earlier)

    left = said["level"].mask(has_crowd | is_odd).groupby([said[name] for name in MARKET])
    other = (left.transform("sum") - said["level"]).where(left.transform("count") == 2)
    return (is_odd | _apart(said, other, FROM_ONE_WITNESS)).set_axis(quotes.index)


def _apart(said: pd.DataFrame, witness: pd.Series, limits: dict[str, float]) -> pd.Series:
    gap, limit = (said["level"] - witness).abs(), said["market"].map(limits).astype(float)
    return (gap > limit) | ((gap > limit / 2) & _is_reversed(said, said["level"], witness))


def _is_reversed(said: pd.DataFrame, chance: pd.Series, witness: pd.Series) -> pd.Series:
    return (said["market"] == "moneyline") & (
        NEARER_IF_SWAPPED * (1 - chance - witness).abs() < (chance - witness).abs()
    )


def _against_its_own(said: pd.DataFrame, witnesses: pd.DataFrame, earlier: pd.DataFrame) -> pd.Series:
    """Of a moneyline and a run line that disagree, the one that jumped is wrong; if that does not tell, both are."""
    series = [*BOOK, "market"]
    usual = earlier.assign(before=devig(earlier["first_price"], earlier["second_price"])).groupby(series)["before"]
    before = said[series].merge(usual.median().reset_index(), "left")["before"].astype(float)
    move = (said["probability"] - before).abs()

    opposite = said["market"].map({"moneyline": "run_line", "run_line": "moneyline"}).astype(said["market"].dtype)
    told = witnesses[[*series, "win"]].assign(move=move[witnesses.index])
    twin = said[BOOK].assign(market=opposite).merge(told, "left")
    gap, limit = (said["win"] - twin["win"]).abs(), FROM_ONE_WITNESS["moneyline"]
    disagrees = (gap > limit) | ((gap > limit * 3 / 4) & _is_reversed(said, said["win"], twin["win"]))
    held_still = (move <= STEADY) & (twin["move"] > STEADY)
    too_far = np.where(twin["win"].notna(), LARGEST_REVERSAL, limit)
    return (disagrees & ~held_still) | ((move > too_far) & _is_reversed(said, said["probability"], before))
