"""The terms of a match: two stakes in whole cents. The winner takes both, so they are the price too.

A side's share of the pot is one over its price. A limit is then the largest share that it will put in, and two limits
overlap when their shares add up to more than one.

Any rule that computes the price from the two limits can be run backwards by somebody who knows one of them. So the
share is drawn at random from the overlap, and tells each side only that the other's limit lies somewhere beyond it.
"""

import math
from random import Random

from agents.engine.sizing import MIN_STAKE_CENTS

# Whole cents can round a draw out of the overlap, or onto its midpoint. It is then drawn again.
DRAWS = 30
# The part of the overlap, on each side of its middle, that is left out.
MIDDLE = 0.01


def stakes(limits: tuple[float, float], most_cents: tuple[float, float], dice: Random) -> tuple[int, int] | None:
    """Each side's stake, as large as can be, at a price better than both limits. None if there is no such price.

    >>> stakes((2.1, 2.0), (1000, 1000), Random(0)) is None
    True
    >>> stakes((1.8, 2.0), (1000, 5000), Random(0))
    (1000, 828)
    """
    low, high = 1 - 1 / limits[1], 1 / limits[0]
    if low >= high or min(most_cents) < MIN_STAKE_CENTS:
        return None
    for _ in range(DRAWS):
        drawn = dice.uniform(low, high)
        pot = min(most_cents[0] / drawn, most_cents[1] / (1 - drawn))
        ours, theirs = (math.floor(pot * share + 1e-6) for share in (drawn, 1 - drawn))
        place = (ours / (ours + theirs) - low) / (high - low)
        if min(ours, theirs) >= MIN_STAKE_CENTS and MIDDLE < abs(place - 0.5) < 0.5 - 1e-6:
            return ours, theirs
    return None
