"""Agents written in Python: a function that sees one game and returns a Pick, or None to pass.

It names a side, and perhaps a stake. The price is the board's, and the bet meets the same rails and news as any other.
Every strategy's process imports this module, so it imports nothing heavy.
"""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from datetime import datetime
from importlib.metadata import entry_points
from typing import Any

from pydantic import ConfigDict, Field
from pydantic.dataclasses import dataclass as checked_dataclass

from agents.spelling import likeliest

ENTRY_POINTS = "mlb_arena.agents"


@dataclass(frozen=True)
class Offer:
    """One side of the agent's market. Probabilities are this side's, pushes aside."""

    side: str
    line: float | None
    price: float
    model_probability: float
    market_probability: float
    probability: float  # after the agent's `trust`
    edge: float


@dataclass(frozen=True)
class Game:
    """What was known of a game at the moment of decision."""

    game_id: str
    home: str
    away: str
    window: str
    moment: datetime
    starts_at: datetime
    home_win_probability: float
    expected_total: float
    features: Mapping[str, float]
    offers: Mapping[str, Offer]  # by side
    subject: str | None = None  # the pitcher's id or the club, in a market that is asked about each apart
    home_starter: str | None = None  # as announced by then
    away_starter: str | None = None
    home_starter_id: str | None = None  # MLB's, or Retrosheet's where MLB's is not known
    away_starter_id: str | None = None


@checked_dataclass(frozen=True, config=ConfigDict(allow_inf_nan=False))
class Pick:
    """Without a stake in dollars, the agent's sizing rule sets one. Without a probability, its `trust` does."""

    side: str
    rationale: str = ""
    stake: float | None = Field(default=None, gt=0, le=1e9)
    probability: float | None = Field(default=None, gt=0, lt=1)


@dataclass(frozen=True)
class Failure:
    """A turn that the agent's own code lost."""

    cause: str


Answer = Pick | Failure
Strategy = Callable[[Game], Pick | None]


class NoSuchStrategy(ValueError):
    """The name leads nowhere, as against code that is there and fails."""


def load_strategy(name: str) -> Strategy:
    """The function at `module:function`, or the one that an installed package offers under this name."""
    if ":" not in name:
        offered = entry_points(group=ENTRY_POINTS)
        if name not in offered.names:
            hint = f"Did you mean {likeliest(name, offered.names)!r}?" if offered else "Write module:function."
            raise NoSuchStrategy(f"no installed package offers {name!r} in {ENTRY_POINTS}. {hint}")
        return offered[name].load()
    module_name, _, function = name.partition(":")
    try:
        module = pkgutil.resolve_name(f"{module_name}:")
    except ModuleNotFoundError as error:
        if not f"{module_name}.".startswith(f"{error.name}."):
            raise
        raise NoSuchStrategy(f"there is no module {module_name!r}. Install it, or put it on PYTHONPATH.") from None
    if not callable(getattr(module, function, None)):
        meant = likeliest(function, dir(module))
        raise NoSuchStrategy(f"{module_name} has no function {function!r}. Did you mean {meant!r}?")
    return getattr(module, function)


def as_data(answer: Answer | None) -> dict[str, Any] | None:
    return asdict(answer) if answer else None


def from_data(data: Mapping[str, Any] | None) -> Answer | None:
    return (Failure if "cause" in data else Pick)(**data) if data else None
