"""What memory tells the agents, as data: lessons and recall."""

import io
import json
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from agents.engine.decisions import Decisions
from models.arrays import Floats

MAX_EDGE_SHIFT = 0.02


@dataclass
class Advice:
    """Arrays of agents by turns by sides (home or over, then away or under). Controls are deaf to it.

    `edge_shift` is added to the agent's `min_edge` for the bet that it leans to, so a negative one takes bets that it
    would have skipped. The engine holds it within MAX_EDGE_SHIFT, and the multipliers within 0 and 1.
    The notes are sentences for rationales, and `memories` the games recalled, keyed by (agent, turn, side).
    `marked` has the bets that recall would trim or skip, whether or not it has earned the right to.
    """

    edge_shift: Floats
    lesson_multiplier: Floats
    recall_multiplier: Floats
    lesson_notes: dict[tuple[int, int, int], str] = field(default_factory=dict)
    recall_notes: dict[tuple[int, int, int], str] = field(default_factory=dict)
    memories: dict[tuple[int, int, int], tuple[str, ...]] = field(default_factory=dict)
    marked: set[tuple[int, int, int]] = field(default_factory=set)

    @classmethod
    def neutral(cls, agents: int, turns: int) -> "Advice":
        """Advice that changes nothing, to be filled in."""
        shape = (agents, turns, 2)
        return cls(np.zeros(shape), np.ones(shape), np.ones(shape))

    def part(self, turns: slice) -> "Advice":
        """A view of some turns' arrays, without notes: writing to it writes here."""
        return Advice(self.edge_shift[:, turns], self.lesson_multiplier[:, turns], self.recall_multiplier[:, turns])

    def to_bytes(self) -> bytes:
        kinds = (self.lesson_notes, self.recall_notes, self.memories)
        notes = [[[*map(int, key), note] for key, note in kind.items()] for kind in kinds]
        out = io.BytesIO()
        arrays = np.stack([self.edge_shift, self.lesson_multiplier, self.recall_multiplier])
        np.savez_compressed(out, arrays=arrays, notes=json.dumps(notes))
        return out.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Advice":
        with np.load(io.BytesIO(data)) as stored:
            shift, lesson, recall = stored["arrays"]
            lessons, recalls, memories = (
                {(agent, turn, side): note for agent, turn, side, note in kind}
                for kind in json.loads(stored["notes"].item())
            )
        return cls(shift, lesson, recall, lessons, recalls, {key: tuple(games) for key, games in memories.items()})


class Adviser(Protocol):
    """Memory, as a backtest meets it: asked before each day, told after it. `turns` is the day's rows of the board."""

    def advise(self, turns: slice) -> Advice | None:
        """Advice for these turns alone, from what was settled before them."""

    def observe(self, turns: slice, decisions: Decisions) -> None:
        """What was decided on these turns. Their results are not known yet."""
