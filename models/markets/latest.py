"""Each book's newest quotes at a moment, found by search, so that a turn is not paired with every quote of its game."""

import numpy as np
import pandas as pd

from models.arrays import group_numbers, moments

SERIES = ["game_id", "market", "subject", "book"]


def latest_at(turns: pd.DataFrame, quotes: pd.DataFrame) -> pd.DataFrame:
    """`turns` merged on game_id with the quotes that were the newest of their SERIES at its `moment`.

    A book can hang several lines on a subject at once, and all of those are kept. Rows are in the order of the turns,
    and then of the quotes.
    """
    series = group_numbers(*(quotes[name] for name in SERIES if name in quotes))
    times, ranks = np.unique(np.append(moments(quotes["known_at"]), moments(turns["moment"])), return_inverse=True)
    known, asked = ranks[: len(quotes)], ranks[len(quotes) :]
    order = np.argsort(series * len(times) + known, kind="stable")
    keys = (series * len(times) + known)[order]

    firsts = order[np.diff(series[order], prepend=-1) > 0]
    [timed] = turns["moment"].notna().to_numpy().nonzero()
    hung = pd.DataFrame({"game_id": quotes["game_id"].array[firsts], "start": series[firsts] * len(times)})
    pairs = pd.DataFrame({"game_id": turns["game_id"].array[timed], "turn": timed}).merge(hung, on="game_id")
    turn, start = pairs["turn"].to_numpy(int), pairs["start"].to_numpy(int)
    ends = keys.searchsorted(start + asked[turn], "right")
    counts = np.where(ends > keys.searchsorted(start), ends - keys.searchsorted(keys[ends - 1]), 0)
    turn, quote = turn.repeat(counts), order[np.arange(counts.sum()) + (ends - counts.cumsum()).repeat(counts)]

    in_order = np.lexsort((quote, turn))
    sides = turns.take(turn[in_order]), quotes.drop(columns="game_id").take(quote[in_order])
    return pd.concat([side.reset_index(drop=True) for side in sides], axis="columns")
