"""Which agents of a backtest need not be played again: those that would be handed the same, and have the same rules."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agents.definition import Agent
from arena.db.connection import Connection
from arena.forecasts.cache import digest
from memory.lessons.review import learns

TURN = np.dtype("<i4")
EARLIER = """SELECT agent, rules, turns FROM played_agents p WHERE run = %s AND conditions = %s
             AND NOT EXISTS (SELECT FROM corrections WHERE run = p.run)"""


@dataclass(frozen=True)
class Played:
    rules: str | None
    turns: NDArray[np.int32]


def rules_digests(agents: Sequence[Agent], versions: dict[str, int]) -> dict[str, str | None]:
    """Agents that learn pass lessons to each other, so they change together. A strategy's code may read anything."""

    def of(group: Sequence[Agent]) -> str | None:
        if any(agent.strategy for agent in group):
            return None
        return digest([(agent.model_dump_json(), versions[agent.name]) for agent in group])

    learners = of([agent for agent in agents if learns(agent)])
    return {agent.name: learners if learns(agent) else of([agent]) for agent in agents}


def played_before(conn: Connection, run: str, conditions: str) -> dict[str, Played]:
    """The stored run's agents, if it was played under these conditions."""
    rows = conn.execute(EARLIER, [run, conditions], binary=True)
    return {agent: Played(rules, np.frombuffer(turns, TURN)) for agent, rules, turns in rows}


def unchanged(before: dict[str, Played], agents: Sequence[Agent], rules: dict[str, str | None]) -> dict[str, Played]:
    same = {agent: it for agent, it in before.items() if it.rules and it.rules == rules.get(agent)}
    learners = {agent.name for agent in agents if learns(agent)}
    return same if learners <= same.keys() else {agent: it for agent, it in same.items() if agent not in learners}


def drop_agents(conn: Connection, run: str, agents: Sequence[str], keeps_lessons: bool) -> None:
    for table in ("decisions", "played_agents"):
        conn.execute(f"DELETE FROM {table} WHERE run = %s AND agent = ANY(%s)", [run, agents], prepare=False)
    for table in ["bet_embeddings"] + ["recalls", "recall_marks", "lessons", "lesson_marks"] * (not keeps_lessons):
        conn.execute(f"DELETE FROM {table} WHERE run = %s", [run])


def note_played(
    conn: Connection, run: str, conditions: str, rules: dict[str, str | None], rows: pd.DataFrame
) -> dict[str, Played]:
    """An agent with a decision that stays open is played again, so that each backtest says what it waits for."""
    played = {}
    for agent, its_rules in rules.items():
        its = rows.loc[rows["agent"] == agent, ["turn", "settled_at"]]
        it = played[agent] = Played(its_rules if its["settled_at"].notna().all() else None, its["turn"].to_numpy(TURN))
        row = [run, agent, conditions, it.rules, it.turns.tobytes()]
        conn.execute("INSERT INTO played_agents VALUES (%s, %s, %s, %s, %b)", row)
    return played


def turns_decided(played: dict[str, Played]) -> NDArray[np.intp]:
    return np.flatnonzero(np.bincount(np.concatenate([np.empty(0, np.intp), *(it.turns for it in played.values())])))
