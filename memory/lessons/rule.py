"""Lessons: numbered policies that trim, skip, or move a threshold a little.

A lesson is data. Its condition is in the language of `agents.conditions`, its action is one of three, and no rail
reads it.
"""

import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, Protocol, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from agents.conditions import Comparison, all_hold, as_comparison, names_in, parts_of
from agents.engine.advice import MAX_EDGE_SHIFT
from agents.engine.columns import COLUMNS, STYLE_COLUMNS, check_condition, short_names
from models.arrays import Mask

MAX_PARTS = 5
LEAST_TRIM, MOST_TRIM = 0.05, 0.9

Stage = Literal["shadow", "canary", "active", "retired"]
Proposer = Literal["miner", "strategist", "owner", "sharing"]


class UnclearRule(ValueError):
    """Words that can't be read as one rule. The message names them, and says what to write."""


class Columns(Protocol):
    """Bets as arrays by name: COLUMNS, `shortfall` (the threshold less the edge) and `lot` (see `draw_lots`)."""

    def __getitem__(self, name: str, /) -> NDArray[Any]: ...


class Rule(BaseModel):
    """`amount` is the share of the stake that a trim takes off, or what is added to the agent's threshold."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    condition: tuple[str, ...] = Field(min_length=1, max_length=MAX_PARTS)  # all must hold
    action: Literal["skip", "trim", "threshold"]
    amount: float = 0.0

    @field_validator("condition")
    @classmethod
    def _in_one_spelling(cls, conditions: tuple[str, ...]) -> tuple[str, ...]:
        for condition in conditions:
            check_condition(condition)
        parts = {part for condition in conditions for part in parts_of(short_names(condition))}
        return tuple(sorted(parts, key=lambda part: as_comparison(part) or ("~", part)))

    @model_validator(mode="after")
    def _is_bounded(self) -> Self:
        if self.action == "skip" and self.amount != 0:
            raise ValueError("a skip has no amount")
        if self.action == "trim" and not LEAST_TRIM <= self.amount <= MOST_TRIM:
            raise ValueError(f"a trim takes off {LEAST_TRIM:.0%} to {MOST_TRIM:.0%} of a stake")
        if self.action == "threshold" and not 0 < abs(self.amount) <= MAX_EDGE_SHIFT:
            raise ValueError(f"a threshold moves by more than 0 and at most {MAX_EDGE_SHIFT * 100:g} points")
        return self

    @classmethod
    def as_stored(cls, rule: Mapping[str, Any]) -> Self:
        """A rule that was checked when it was stored, and that today's checks have no say over."""
        # Release 0.2.0 stored each part as a record.
        condition = tuple(part if isinstance(part, str) else str(Comparison(**part)) for part in rule["condition"])
        return cls.model_construct(condition=condition, action=rule["action"], amount=rule["amount"])

    @property
    def names(self) -> list[str]:
        return [name for part in self.condition for name in names_in(part)]

    @property
    def lost_names(self) -> list[str]:
        """Those that were renamed after it was stored. It then fits no bet."""
        return [name for name in self.names if name not in COLUMNS]

    @property
    def takes_more(self) -> bool:
        return self.amount < 0

    @property
    def travels(self) -> bool:
        """Whether it is about the game, and so may hold for another agent."""
        return not any(name in STYLE_COLUMNS for name in self.names)

    @property
    def multiplier(self) -> float:
        return {"skip": 0.0, "trim": 1 - self.amount, "threshold": 1.0}[self.action]

    def fits(self, bets: Columns) -> Mask:
        return np.zeros(len(bets["side"]), bool) if self.lost_names else all_hold(self.condition, bets.__getitem__)

    def touches(self, bets: Columns) -> Mask:
        """The bets that it would change. A threshold changes only those whose edge lies between the old and the new."""
        holds = self.fits(bets)
        if self.action == "threshold":
            least, most = sorted((0.0, -self.amount))
            holds &= (bets["shortfall"] > least) & (bets["shortfall"] <= most)
        return holds


@dataclass(frozen=True)
class Lesson:
    """A rule for one agent, as it stands at some moment. Its number counts the lessons tried in its run."""

    number: int
    agent: str
    market: str
    rule: Rule
    sentence: str
    proposer: Proposer
    proposed_at: datetime
    stage: Stage
    stage_since: datetime
    is_forced: bool = False
    learned_from: int | None = None

    def acts_on(self, bets: Columns) -> Mask:
        """A shadow changes no bet, a canary those in its half of the games, an active lesson all that it touches."""
        touched = self.rule.touches(bets)
        if self.stage == "canary":
            return touched & (bets["lot"] >> self.number % 32 & 1 == 1)
        return touched & (self.stage == "active")


def draw_lots(game_ids: Iterable[str]) -> NDArray[np.int64]:
    """32 coin tosses for each game, the same in every run and process."""
    return np.array([zlib.crc32(game_id.encode()) for game_id in game_ids], np.int64)


@dataclass
class Effect:
    """What the lessons together do to one bet. The sternest holds: lessons do not pile up."""

    multiplier: float = 1.0
    edge_shift: float = 0.0
    note: str = ""


def apply_lessons(lessons: Iterable[Lesson], bets: Columns) -> dict[int, Effect]:
    """The effect on each bet that some lesson acts on, by its position."""
    effects: dict[int, Effect] = {}
    for lesson in lessons:
        if lesson.stage not in ("canary", "active"):
            continue
        for position in np.flatnonzero(lesson.acts_on(bets)).tolist():
            effect = effects.setdefault(position, Effect())
            effect.multiplier = min(effect.multiplier, lesson.rule.multiplier)
            if lesson.rule.action == "threshold":
                # A bet is on one side of the threshold, so any lesson that touches it moves it the same way.
                effect.edge_shift = lesson.rule.amount
            effect.note = f"{effect.note} Lesson {lesson.number}: {lesson.sentence}".lstrip()
    return effects
