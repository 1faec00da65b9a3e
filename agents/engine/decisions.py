"""What the engine hands back: numbers and reason codes, for agents by turns."""

from dataclasses import dataclass, field, fields

import numpy as np
from numpy.typing import NDArray

from agents.engine.reasons import UNDECIDED
from models.arrays import Floats, Mask


@dataclass
class Decisions:
    """Each array is [agents, turns]. A skip describes the bet that the agent came closest to making."""

    reason: NDArray[np.uint8]  # a position in reasons.REASON_NAMES, or UNDECIDED
    side: NDArray[np.int8]  # 0 home or over, 1 away or under, -1 with no price
    offer: NDArray[np.int32]  # a row of the board's offers, -1 with no price
    probability: Floats  # the agent's own, pushes aside
    edge: Floats
    asked_cents: NDArray[np.int64]  # what its sizing rule came to before any cap; 0 where it never got that far
    sized_cents: NDArray[np.int64]  # what passed the rails, and counts against the day's cap
    stake_before_news_cents: NDArray[np.int64]  # after lessons and recall
    stake_cents: NDArray[np.int64]
    notes: dict[tuple[int, int], str] = field(default_factory=dict)  # a custom or outside agent's own words

    @classmethod
    def blank(cls, agents: int, turns: int) -> "Decisions":
        shape = (agents, turns)
        return cls(
            reason=np.full(shape, UNDECIDED, np.uint8),
            side=np.full(shape, -1, np.int8),
            offer=np.full(shape, -1, np.int32),
            probability=np.full(shape, np.nan),
            edge=np.full(shape, np.nan),
            asked_cents=np.zeros(shape, np.int64),
            sized_cents=np.zeros(shape, np.int64),
            stake_before_news_cents=np.zeros(shape, np.int64),
            stake_cents=np.zeros(shape, np.int64),
        )

    @property
    def decided(self) -> Mask:
        return self.reason != UNDECIDED

    @property
    def picked(self) -> Mask:
        return self.stake_cents > 0

    def part(self, turns: slice) -> "Decisions":
        """A view of some turns' arrays, without notes."""
        return Decisions(**{f.name: getattr(self, f.name)[:, turns] for f in fields(self) if f.name != "notes"})
