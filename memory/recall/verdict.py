"""What an agent makes of its own similar bets: it trims or skips when they did clearly worse than its others.

They are compared with the agent's other bets, never with zero: nearly every kind of bet loses the vig. The gap is
shrunk toward nothing as if PRIOR_BETS ordinary bets had been recalled too, so three losses are not a lesson.
A verdict only marks a bet until the marked bets have passed the gate: see `memory.lessons.gate`.
"""

import math
from typing import NamedTuple

from agents.engine.signals import MAX_TRIM
from agents.explain.figures import rate

MOST_SIMILAR = 50
PRIOR_BETS = 50
LEAST_OTHERS = 30
# How many of its own standard deviations the shrunk gap must lie below zero, and the least gap worth acting on.
TRIM_AT, SKIP_AT = 1.5, 2.25
LEAST_GAP = 0.005


class Tally(NamedTuple):
    """Some bets' closing line values: how many, their sum, and the sum of their squares."""

    bets: int
    total: float
    squares: float


class Recollection(NamedTuple):
    multiplier: float
    note: str


def similar_count(on_that_side: int) -> int:
    """How many bets to recall. The nearest of a short memory are not near, so at most a third of it is taken."""
    return min(MOST_SIMILAR, on_that_side // 3)


def recollect(similar_bets: int, similar_total: float, everything: Tally) -> Recollection | None:
    """The trim or skip that the similar bets call for, if any. `everything` includes them.

    >>> ordinary = Tally(500, -10.0, 1.45)  # a mean of -2% and a spread of 5%
    >>> recollect(3, -0.45, ordinary), recollect(50, -2.0, ordinary).multiplier
    (None, 0.75)
    """
    others = everything.bets - similar_bets
    if not similar_bets or others < LEAST_OTHERS:
        return None
    similar_mean, other_mean = similar_total / similar_bets, (everything.total - similar_total) / others
    gap = (other_mean - similar_mean) * similar_bets / (similar_bets + PRIOR_BETS)
    variance = max(everything.squares - everything.total**2 / everything.bets, 0) / (everything.bets - 1)
    doubt = math.sqrt(variance / (similar_bets + PRIOR_BETS) * everything.bets / others)
    if gap < max(LEAST_GAP, TRIM_AT * doubt):
        return None
    note = (
        f"Recall: its {similar_bets} most similar bets made {rate(similar_mean)} against the close, "
        f"its {others} others {rate(other_mean)}."
    )
    return Recollection(0.0 if gap >= SKIP_AT * doubt else 1 - MAX_TRIM, note)
