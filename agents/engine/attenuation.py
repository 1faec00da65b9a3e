"""Lessons, recall and news can shrink a stake or stop it, and nothing else.

They come after selection, sizing and caps, and the bankroll has already been charged the full stake, so what they free
is not used again: with them, the picks are a subset of the picks without, at no larger a stake.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from agents.engine.reasons import first_reason
from agents.engine.sizing import ROUNDING
from models.arrays import Floats


def trim(stake_cents: Floats, multiplier: Floats) -> Floats:
    """Rounded up, so that no trim is deeper than it says. Over 1, or not a number, a multiplier changes nothing."""
    return np.ceil(stake_cents * np.maximum(np.fmin(multiplier, 1), 0) - ROUNDING)


def attenuate(
    stake_cents: Floats, reason: NDArray[np.uint8], multipliers: Mapping[str, Floats]
) -> tuple[Floats, NDArray[np.uint8]]:
    """Apply each multiplier in turn. One that stops a bet gives the skip its name."""
    for name, multiplier in multipliers.items():
        left = trim(stake_cents, multiplier)
        reason = np.maximum(reason, first_reason({name: (stake_cents > 0) & (left == 0)}))
        stake_cents = left
    return stake_cents, reason
