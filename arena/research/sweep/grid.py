"""A grid: one agent's table, in which any value may be a list."""

import math
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from agents.definition import Agent
from agents.roster import ContradictoryAgent, RosterError, parse_agent, read_toml
from arena.errors import refusing

MAX_COMBINATIONS = 100_000


@dataclass(frozen=True)
class Grid:
    agents: list[Agent]
    varied: list[str]  # the fields that were lists
    remarks: list[str]  # where it is not played exactly as written


@refusing(RosterError)
def read_grid(path: Path) -> Grid:
    table = _one_table(path)
    choices = {field: value for field, value in table.items() if isinstance(value, list)}
    for field, values in choices.items():
        if not values:
            raise RosterError(f"{path}: {field}: the list is empty. Give it a value, or take it out.")
    if (count := math.prod(map(len, choices.values()))) > MAX_COMBINATIONS:
        raise RosterError(f"{path} has {count:,} combinations, and the limit is {MAX_COMBINATIONS:,}. Shorten a list.")
    if "memory" in choices:
        raise RosterError(f"{path}: memory: a sweep plays without it. `arena lab ablation` compares with and without.")

    agents, contradictions = [], []
    for chosen in product(*choices.values()):
        try:
            agents.append(parse_agent({"name": "winner"} | table | dict(zip(choices, chosen, strict=True)), str(path)))
        except ContradictoryAgent as error:
            contradictions.append(error)
    if not agents:
        raise contradictions[0]
    if any(agent.outside for agent in agents):
        raise RosterError(f"{path}: outside: such an agent has no picks in past seasons. Take it out.")

    remarks = []
    if contradictions:
        remarks.append(f"Left out {len(contradictions):,} that could never bet, such as {contradictions[0]}")
    if agents[0].memory:
        agents = [agent.model_copy(update={"memory": False}) for agent in agents]
        remarks.append("A sweep plays without recall and lessons, so memory is off in every combination.")
    return Grid(agents, list(choices), remarks)


def _one_table(path: Path) -> dict[str, object]:
    """The table may stand bare, or under the heading that it has in a roster."""
    table = read_toml(path)
    if list(table) == ["agent"]:
        under = table["agent"] if isinstance(table["agent"], list) else [table["agent"]]
        if len(under) != 1 or not isinstance(under[0], dict):
            raise RosterError(f"{path}: a grid is one agent's table, and this has {len(under)}. Keep one.")
        table = under[0]
    elif "agent" in table:
        stray = next(key for key in table if key != "agent")
        raise RosterError(f"{path}: {stray!r} is outside the agent's table. Move it under the heading.")
    if not table:
        raise RosterError(f"{path} has no fields. Write some, such as min_edge = [0.01, 0.02, 0.03].")
    return table
