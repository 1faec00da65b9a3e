"""All that the engine is handed at a live sitting. It is stored, so that an audit can decide the same again."""

import io
import json
import zipfile
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agents.advice import Advice
from agents.board import Board
from agents.custom import as_data, from_data
from agents.definition import Agent
from agents.engine import decide
from agents.purse import Purse
from agents.records import decision_rows
from agents.selection import Picks


@dataclass(frozen=True)
class Papers:
    agents: list[Agent]
    board: Board
    purse: Purse
    undecided: NDArray[np.bool_]
    advice: Advice
    picks: Picks | None  # None in inputs that were stored without their strategies' answers, which are asked again

    def decide(self) -> pd.DataFrame:
        """The log's rows for whatever gets decided."""
        decisions = decide(self.agents, self.board, self.purse, self.undecided, self.advice, self.picks)
        return decision_rows(self.agents, self.board, decisions, self.advice)

    def to_bytes(self) -> bytes:
        rest = {
            "agents": [agent.model_dump(mode="json") for agent in self.agents],
            "undecided": self.undecided.tolist(),
            "picks": [[int(agent), int(turn), as_data(pick)] for (agent, turn), pick in (self.picks or {}).items()],
            "has_answers": self.picks is not None,
        }
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("board", self.board.to_bytes())
            archive.writestr("purse", self.purse.to_bytes())
            archive.writestr("advice", self.advice.to_bytes())
            archive.writestr("rest.json", json.dumps(rest))
        return packed.getvalue()

    @classmethod
    def from_bytes(cls, packed: bytes) -> "Papers":
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            rest = json.loads(archive.read("rest.json"))
            picks = {(agent, turn): pick for agent, turn, data in rest["picks"] if (pick := from_data(data))}
            return cls(
                agents=[Agent.as_stored(agent) for agent in rest["agents"]],
                board=Board.from_bytes(archive.read("board")),
                purse=Purse.from_bytes(archive.read("purse")),
                undecided=np.array(rest["undecided"], dtype=bool),
                advice=Advice.from_bytes(archive.read("advice")),
                picks=picks if picks or rest.get("has_answers") else None,
            )
