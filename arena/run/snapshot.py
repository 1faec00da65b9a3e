"""All that the engine is handed at a live decision round. It is stored, so that an audit can decide the same again."""

import io
import json
import zipfile
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agents.custom import as_data, from_data
from agents.definition import Agent
from agents.engine.advice import Advice
from agents.engine.bankroll import Bankrolls
from agents.engine.board import Board
from agents.engine.placing import decide
from agents.engine.selection import Picks
from agents.explain.records import decision_rows

BANKROLLS = "purse"  # its name in the stored format


@dataclass(frozen=True)
class Snapshot:
    agents: list[Agent]
    board: Board
    bankrolls: Bankrolls
    undecided: NDArray[np.bool_]
    advice: Advice
    picks: Picks | None  # None in inputs that were stored without their strategies' answers, which are asked again

    def decide(self) -> pd.DataFrame:
        """The log's rows for whatever gets decided."""
        decisions = decide(self.agents, self.board, self.bankrolls, self.undecided, self.advice, self.picks)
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
            archive.writestr(BANKROLLS, self.bankrolls.to_bytes())
            archive.writestr("advice", self.advice.to_bytes())
            archive.writestr("rest.json", json.dumps(rest))
        return packed.getvalue()

    @classmethod
    def from_bytes(cls, packed: bytes) -> "Snapshot":
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            rest = json.loads(archive.read("rest.json"))
            picks = {(agent, turn): pick for agent, turn, data in rest["picks"] if (pick := from_data(data))}
            return cls(
                agents=[Agent.as_stored(agent) for agent in rest["agents"]],
                board=Board.from_bytes(archive.read("board")),
                bankrolls=Bankrolls.from_bytes(archive.read(BANKROLLS)),
                undecided=np.array(rest["undecided"], dtype=bool),
                advice=Advice.from_bytes(archive.read("advice")),
                picks=picks if picks or rest.get("has_answers") else None,
            )
