"""The probability of backtest overfitting, by combinatorially symmetric cross-validation.

Cut the days into blocks. For every way of taking half the blocks, find the agent that made most on that half, and see
where it ranks on the other. The answer is how often it ranks in the lower half: near 0 where picking a winner finds
something that lasts, and near a half where it finds luck.
"""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

BLOCKS = 12


def block_starts(days: int) -> NDArray[np.intp]:
    """The first days of an even number of blocks of about equal length."""
    count = max(min(BLOCKS, days - days % 2), 1)
    return np.arange(count) * days // count


def overfit_probability(profit: NDArray[np.int64]) -> float | None:
    """`profit` is blocks by agents. None where there is no choice to make."""
    blocks = len(profit)
    # Agents with the same record are one trial, however many ways the grid spells them.
    distinct = np.unique(profit, axis=1)
    if blocks < 2 or distinct.shape[1] < 2:
        return None
    total, fell = distinct.sum(axis=0), []
    for half in combinations(range(blocks), blocks // 2):
        chosen_on = distinct[list(half)].sum(axis=0)
        held_out = total - chosen_on
        winners = held_out[chosen_on.argmax()]
        # Exactly at the median counts as half a fall.
        fell.append((1 + np.sign((held_out > winners).sum() - (held_out < winners).sum())) / 2)
    return float(np.mean(fell))
