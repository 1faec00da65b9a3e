"""Why a decision went as it did: every reason code, with its meaning."""

from collections.abc import Mapping
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from agents.engine.rails import OFFER_RAILS, STAKE_RAILS
from models.arrays import Mask

# Where several hold, the first is logged.
REASONS: dict[str, str] = {
    "missed": "The arena was not running when this game was to be decided.",
    "called_off": "The game was postponed or cancelled before the agent decided.",
    **{name: rail.meaning for name, rail in OFFER_RAILS.items()},
    "no_price": "No book had a price in the agent's market.",
    "no_forecast": "The model had no forecast for the game.",
    "agent_error": "The agent's own code failed.",
    "no_pick": "A custom or outside agent left the game alone.",
    "starter_unannounced": "A starter was not announced, and the agent waits for both.",
    "wrong_side": "It is not the kind of side that the agent backs.",
    "price_range": "The price is outside the agent's range.",
    "filtered": "The game fails the agent's filter.",
    "no_edge": "The edge is under the agent's threshold.",
    "pick_limit": "The agent has made all its picks for the day.",
    "stake_too_small": "The stake came to less than a dollar.",
    **{name: rail.meaning for name, rail in STAKE_RAILS.items()},
    "lesson": "An active lesson says to skip bets like this one.",
    "recall": "The agent's similar bets did clearly worse against the close than its others.",
    "news_veto": "The news vetoed the bet.",
    "pick": "The agent made the bet.",
}

# Codes rise with precedence, so the reason to log is the largest that holds, and a pick is 0.
REASON_NAMES = tuple(reversed(REASONS))
CODES = {name: np.uint8(code) for code, name in enumerate(REASON_NAMES)}
PICK = CODES["pick"]
UNDECIDED = np.uint8(255)


def first_reason(holds: Mapping[str, Mask]) -> NDArray[np.uint8]:
    """For each entry, the code of the first reason that holds; PICK where none does."""
    return reduce(np.maximum, [mask.view(np.uint8) * CODES[name] for name, mask in holds.items()])


def add_reasons(reason: NDArray[np.uint8], holds: Mapping[str, Mask]) -> None:
    """In place, each entry becomes the first of its own reason and those that hold for it."""
    for name, mask in holds.items():
        if np.count_nonzero(mask):  # most hold nowhere
            np.maximum(reason, mask.view(np.uint8) * CODES[name], out=reason)
