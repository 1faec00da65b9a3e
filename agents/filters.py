"""An agent's filter on the model's inputs: comparisons joined by `and`, such as `own_elo > opp_elo and is_night = 1`.

`own_x` is the backed club's `home_x` or `away_x`, and `opp_x` its opponent's. A filter is data; nothing evaluates it.
"""

import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.spelling import likeliest
from features.catalogue import FEATURE_NAMES

COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
NAME, NUMBER = r"[A-Za-z_]\w*", r"[-+]?(?:\d+\.?\d*|\.\d+)"
CONDITION = re.compile(rf"({NAME})\s*({'|'.join(COMPARISONS)})\s*(?:({NAME})|({NUMBER}))")
RELATIVE = ("own_", "opp_")


class Condition(NamedTuple):
    feature: str
    comparison: str
    against: str | float

    @property
    def features(self) -> list[str]:
        return [term for term in (self.feature, self.against) if isinstance(term, str)]


@lru_cache(maxsize=1024)
def parse_filter(text: str) -> tuple[Condition, ...]:
    conditions = []
    for part in re.split(r"(?i)\sand\s", text) if text.strip() else []:
        found = CONDITION.fullmatch(part.strip())
        if not found:
            raise ValueError(f"can't read {part.strip()!r}. Write comparisons like `feature > 0.5`, joined by `and`")
        conditions.append(Condition(found[1], found[2], found[3] or float(found[4])))
    return tuple(conditions)


@lru_cache(maxsize=1024)
def check_filter(text: str) -> None:
    """A new filter names today's features. A stored one is read against the board that it is played on."""
    sided = [name.removeprefix("home_") for name in FEATURE_NAMES if name.startswith("home_")]
    names = [*FEATURE_NAMES, *(who + name for who in RELATIVE for name in sided if f"away_{name}" in FEATURE_NAMES)]
    for name in (name for condition in parse_filter(text) for name in condition.features):
        if name not in names:
            meant = likeliest(name, names)
            raise ValueError(f"there is no feature {name!r}. Did you mean {meant!r}? See `arena features --list`")


def features_read(text: str) -> set[str]:
    """The columns that a filter needs."""
    names = [name for condition in parse_filter(text) for name in condition.features]
    return {column for name in names for column in _for_each_side(name)}


def passes(text: str, feature: Callable[[str], NDArray[np.float32]]) -> Any:
    """Whether each turn passes when the home side is backed, and when the away side is: [2, turns], or True."""

    def values(term: str | float) -> Any:
        # Features are single precision, where 0.1 would otherwise not equal 0.1.
        return np.stack([*map(feature, _for_each_side(term))]) if isinstance(term, str) else np.float32(term)

    passed = np.True_
    for condition in parse_filter(text):
        passed = passed & COMPARISONS[condition.comparison](values(condition.feature), values(condition.against))
    return passed


def _for_each_side(name: str) -> tuple[str, str]:
    if not name.startswith(RELATIVE):
        return name, name
    who, _, rest = name.partition("_")
    return (f"home_{rest}", f"away_{rest}") if who == "own" else (f"away_{rest}", f"home_{rest}")
