"""Prices and what they imply. A price is decimal odds; every function takes a number, an array or a Series."""

import math
import re
from typing import Any

import numpy as np

# No game is this lopsided before its first pitch: -2000 and +1400. Beyond lie in-play prices and misread ones.
SHORTEST_PRICE, LONGEST_PRICE = 1.05, 15.0
# No book pays out more than it takes in (but for rounding), and none keeps more than this.
LEAST_VIG, MOST_VIG = -0.001, 0.15


def from_american(american: Any) -> Any:
    """+150 is 2.5 and -200 is 1.5. Between -100 and +100 there is no American price, so the answer is NaN."""
    readable = american * np.where(np.abs(american) >= 100, 1, np.nan)
    return 1 + (np.abs(readable) / 100) ** np.sign(readable)


def american_text(price: Any) -> Any:
    """As a bettor writes it: "+150", "−108". Evens is "+100", and what is no price is empty."""
    return np.frompyfunc(_american_text, 1, 1)(price)


def _american_text(price: float | None) -> str:
    if price is None or not math.isfinite(price) or price <= 1:
        return ""
    to_win_100 = round(100 / (price - 1))
    return f"−{to_win_100}" if to_win_100 > 100 else f"+{round(100 * (price - 1))}"


def vig(first: Any, second: Any) -> Any:
    """By how much the two sides' implied probabilities add up to more than one."""
    return 1 / first + 1 / second - 1


def devig(first: Any, second: Any) -> Any:
    """The first side's probability, pushes aside, with the vig taken off both sides in proportion."""
    return second / (first + second)


def is_possible(first: Any, second: Any) -> Any:
    """Whether a book could offer these two prices on a game that has not started. NaN is not possible."""
    in_range = (np.minimum(first, second) >= SHORTEST_PRICE) & (np.maximum(first, second) <= LONGEST_PRICE)
    with np.errstate(divide="ignore", invalid="ignore"):
        kept = vig(np.asarray(first), np.asarray(second))
    return in_range & (kept >= LEAST_VIG) & (kept <= MOST_VIG)


def expected_return(probability: Any, push: Any, price: Any) -> Any:
    """The mean profit of one unit staked. `probability` is the side's, given that the bet does not push."""
    return (1 - push) * (price * probability - 1)


def book_key(name: Any) -> Any:
    """A book's name as it is stored: "Draft Kings" and "DraftKings" are both draftkings."""
    return np.frompyfunc(lambda text: re.sub("[^a-z0-9]", "", text.lower()), 1, 1)(name)
