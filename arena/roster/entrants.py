"""Who plays: the roster file's agents, with what was entered, edited and retired in the database."""

from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from psycopg.types.json import Jsonb

from agents.definition import SIZING_FIELDS, Agent
from agents.roster import RosterError, load_roster, parse_agent
from arena.context import Arena
from arena.errors import ArenaError, refusing


def read_roster(path: Path | None, *, find_code: bool = True) -> list[Agent]:
    """A file's agents, or the built-in ones, with the controls."""
    with refusing(RosterError):
        return load_roster(path, find_code=find_code)


def checked_agent(fields: Mapping[str, Any], where: str) -> Agent:
    with refusing(RosterError):
        return parse_agent(fields, where)


def changed_agent(agent: Agent, changes: Mapping[str, Any]) -> Agent:
    """The agent with some fields changed. What only its old sizing rule read is dropped with that rule."""
    used = SIZING_FIELDS.get(str(changes.get("sizing", agent.sizing)), ())
    unused = {name for names in SIZING_FIELDS.values() for name in names if name not in used}
    if changes.get("name", agent.name) != agent.name:
        unused.add("challenger")  # a copy is the user's own agent
    fields = agent.model_dump(mode="json", exclude_defaults=True, exclude=unused)
    return checked_agent(fields | dict(changes), str(changes.get("name", agent.name)))


def current_roster(arena: Arena, *, find_code: bool = False) -> list[Agent]:
    """Without `find_code`, a strategy whose code has gone loses its own turns and stops nobody else."""
    roster = {agent.name: agent for agent in read_roster(arena.settings.arena_agents, find_code=find_code)}
    for name, definition, is_retired in arena.conn.execute(
        "SELECT agent, definition, is_retired FROM entrants ORDER BY agent"
    ):
        if is_retired:
            roster.pop(name, None)
        else:
            roster[name] = Agent.as_stored(definition)
    return sorted(roster.values(), key=lambda agent: agent.is_control)


def find_agent(arena: Arena, name: str) -> Agent:
    """The playing agent of that name or nickname, in any letter case."""
    roster = current_roster(arena)
    known = {agent.nickname.casefold(): agent for agent in roster} | {agent.name.casefold(): agent for agent in roster}
    if agent := known.get(name.strip().casefold()):
        return agent
    near = get_close_matches(name.casefold(), known, n=1)
    advice = f"Did you mean {known[near[0]].name}?" if near else "`arena agents list` names them."
    raise ArenaError(f"No agent called {name!r} is playing. {advice}")


def enter(arena: Arena, agent: Agent) -> None:
    """Add a new agent to the live run."""
    with arena.conn.transaction():
        arena.conn.execute("LOCK entrants IN EXCLUSIVE MODE")
        if any(agent.name.casefold() == other.name.casefold() for other in current_roster(arena)):
            raise ArenaError(f"{agent.name} is playing already. Choose another name, or use `arena agents edit`.")
        _store(arena, agent)
        arena.conn.execute("UPDATE entrants SET entered_at = %s WHERE agent = %s", [arena.now(), agent.name])


def edit(arena: Arena, name: str, changes: Mapping[str, Any]) -> Agent:
    """Change an agent's rules from its next decision on. Its past keeps the version that made it."""
    agent = _not_a_control(find_agent(arena, name))
    edited = changed_agent(agent, changes)
    if edited.name != agent.name:
        raise ArenaError(f"An agent keeps its name. Use `arena agents add {edited.name} --like {agent.name}`.")
    _store(arena, edited)
    return edited


def retire(arena: Arena, name: str) -> Agent:
    """Take an agent out of the live run. Its record stays, and its open bets are settled."""
    agent = _not_a_control(find_agent(arena, name))
    _store(arena, agent, is_retired=True)
    return agent


def _not_a_control(agent: Agent) -> Agent:
    if agent.is_control:
        raise ArenaError(f"{agent.name} is a control. The controls always play, unchanged, as the measure of luck.")
    return agent


def _store(arena: Arena, agent: Agent, *, is_retired: bool = False) -> None:
    """An agent with no row yet is the roster file's, and counts as entered since the first decision round."""
    arena.conn.execute(
        """INSERT INTO entrants VALUES (%s, %s, %s, least((SELECT min(decided_at) FROM decision_rounds), %s))
           ON CONFLICT (agent) DO UPDATE SET definition = excluded.definition, is_retired = excluded.is_retired""",
        [agent.name, Jsonb(agent.model_dump(mode="json")), is_retired, arena.now()],
    )
