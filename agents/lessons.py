"""Lessons: numbered policies that trim, skip, or move a threshold a little.

A lesson is data. Its condition compares known columns with numbers, its action is one of three, and no rail reads it.
"""

import operator
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, Protocol, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from agents.advice import MAX_EDGE_SHIFT
from models.arrays import Mask

# What is known of each club. A lesson names the backed club's as own_, and its opponent's as opp_.
CLUB_COLUMNS = {
    "club": "MLB's id of the club",
    "rating": "its rating, in runs a game",
    "form": "its run margin a game of late",
    "streak": "games won in a row, or minus those lost",
    "starter": "its starter's runs per nine above average",
    "starter_rest": "its starter's days of rest",
    "bullpen": "its bullpen's runs per nine above average",
    "bullpen_tired": "the tired share of its bullpen",
    "lineup": "its lineup's runs a game above average",
    "travel": "the kilometres that it has just travelled",
}
GAME_COLUMNS = {
    **{f"own_{name}": f"Of the backed club, {meaning}" for name, meaning in CLUB_COLUMNS.items()},
    **{f"opp_{name}": f"Of its opponent, {meaning}" for name, meaning in CLUB_COLUMNS.items()},
    "at_home": "1 for a bet on the home club, 0 for one on the visitors",
    "over": "1 for an over, 0 for an under",
    "win_chance": "The market's chance that the backed club wins",
    "price": "The decimal price",
    "total_line": "The market's total",
    "starters": "The two starters' mean runs per nine above average",
    "bullpens_tired": "The mean tired share of the two bullpens",
    "lineups": "The two lineups' mean runs a game above average",
    "park": "The park's effect on runs",
    "temperature": "Degrees Celsius",
    "wind_out": "The wind toward centre field, in km/h",
    "night": "1 for a night game",
    "month": "The month, from 1 to 12",
}
# These mean something else to each agent, so a lesson that names one is never shared.
STYLE_COLUMNS = {"edge": "The agent's own edge", "late": "1 if the agent decided in the late window"}
COLUMNS = GAME_COLUMNS | STYLE_COLUMNS

COMPARISONS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt}
MAX_CLAUSES = 5
LEAST_TRIM, MOST_TRIM = 0.05, 0.9

Stage = Literal["shadow", "canary", "active", "retired"]
Proposer = Literal["miner", "strategist", "owner", "sharing"]


class Columns(Protocol):
    """Bets as arrays by name: COLUMNS, `shortfall` (the threshold less the edge) and `lot` (see `draw_lots`)."""

    def __getitem__(self, name: str, /) -> NDArray[Any]: ...


class Clause(BaseModel):
    """One comparison. A value that is not known, such as the backed club of a total, never passes."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    column: str
    comparison: Literal["<", "<=", "=", ">=", ">"]
    value: float = Field(allow_inf_nan=False)

    @field_validator("column")
    @classmethod
    def _is_known(cls, column: str) -> str:
        if column not in COLUMNS:
            raise ValueError("is not a column that a lesson may name")
        return column

    def holds(self, bets: Columns) -> Mask:
        if self.column not in COLUMNS:  # it was stored, and the column has been renamed since
            return np.zeros(len(bets["side"]), bool)
        return COMPARISONS[self.comparison](bets[self.column], self.value)


def clause(column: str, comparison: Any, value: float) -> Clause:
    return Clause(column=column, comparison=comparison, value=value)


def all_hold(clauses: Sequence[Clause], bets: Columns) -> Mask:
    holds = clauses[0].holds(bets)
    for other in clauses[1:]:
        holds &= other.holds(bets)
    return holds


class Rule(BaseModel):
    """`amount` is the share of the stake that a trim takes off, or what is added to the agent's threshold."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    condition: tuple[Clause, ...] = Field(min_length=1, max_length=MAX_CLAUSES)
    action: Literal["skip", "trim", "threshold"]
    amount: float = 0.0

    @field_validator("condition")
    @classmethod
    def _in_one_order(cls, clauses: tuple[Clause, ...]) -> tuple[Clause, ...]:
        return tuple(sorted(set(clauses), key=lambda c: (c.column, c.comparison, c.value)))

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
        condition = tuple(Clause.model_construct(**part) for part in rule["condition"])
        return cls.model_construct(condition=condition, action=rule["action"], amount=rule["amount"])

    @property
    def takes_more(self) -> bool:
        return self.amount < 0

    @property
    def travels(self) -> bool:
        """Whether it is about the game, and so may hold for another agent."""
        return not any(part.column in STYLE_COLUMNS for part in self.condition)

    @property
    def multiplier(self) -> float:
        return {"skip": 0.0, "trim": 1 - self.amount, "threshold": 1.0}[self.action]

    def touches(self, bets: Columns) -> Mask:
        """The bets that it would change. A threshold changes only those whose edge lies between the old and the new."""
        holds = all_hold(self.condition, bets)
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
