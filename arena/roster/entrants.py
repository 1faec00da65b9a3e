"""Who plays: the roster file's agents, with what was entered, edited and retired in the database."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from psycopg.types.json import Jsonb

from agents.definition import SIZING_FIELDS, Agent
from agents.roster import RosterError, load_roster, parse_agent
from arena.context import Arena
from arena.errors import ArenaError, refusing
from arena.facts.imported_forecasts import check_forecaster
from arena.roster.filters import check_columns

LABELS = {"nickname", "style"}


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
        unused |= {"challenger", "nickname"}  # a copy is the user's own agent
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


def retired_agents(arena: Arena) -> list[Agent]:
    """Those that were retired, and those with a live record that have left the roster file, each as it last was."""
    stored = arena.conn.execute(
        """SELECT DISTINCT ON (agent) definition FROM (
               SELECT agent, definition, NULL::int AS version FROM entrants WHERE is_retired
               UNION ALL SELECT agent, definition, version FROM agent_versions
               WHERE (agent, version) IN (SELECT agent, agent_version FROM decisions WHERE run = 'live')) known
           WHERE agent <> ALL(%s::text[]) ORDER BY agent, version DESC NULLS FIRST""",
        [[agent.name for agent in current_roster(arena)]],
    )
    return [Agent.as_stored(definition) for (definition,) in stored]


def find_agent(arena: Arena, name: str) -> Agent:
    """The playing agent of that name or nickname, in any letter case."""
    roster = current_roster(arena)
    if agent := called(name, roster):
        return agent
    if gone := called(name, retired_agents(arena)):
        raise ArenaError(f"{gone.name} is retired. `arena agents reinstate {gone.name}` brings it back.")
    known = {text.casefold(): agent for agent in roster for text in (agent.nickname, agent.name)}
    near = get_close_matches(name.casefold(), known, n=1)
    advice = f"Did you mean {known[near[0]].name}?" if near else "`arena agents list` names them."
    raise ArenaError(f"No agent called {name!r} is playing. {advice}")


def find_retired(arena: Arena, name: str) -> Agent:
    retired = retired_agents(arena)
    if agent := called(name, retired):
        return agent
    names = ", ".join(agent.name for agent in retired) or "nobody"
    raise ArenaError(f"No retired agent is called {name!r}. Retired: {names}.")


def called(name: str, agents: Sequence[Agent]) -> Agent | None:
    """A name outranks a nickname. A roster file may give two agents one nickname, which then names neither."""
    found = [agent for agent in agents if agent.name.casefold() == name.strip().casefold()]
    found = found or [agent for agent in agents if agent.nickname and _as_said(agent.nickname) == _as_said(name)]
    if len(found) > 1:
        raise ArenaError(f"{name!r} could be {' or '.join(agent.name for agent in found)}. Give one of those names.")
    return found[0] if found else None


def enter(arena: Arena, agent: Agent) -> None:
    """Add a new agent to the live run. A retired one comes back only with the rules that made its record."""
    check_forecaster(arena.conn, agent.forecaster)
    with arena.conn.transaction():
        arena.conn.execute("LOCK entrants IN EXCLUSIVE MODE")
        if any(agent.name.casefold() == other.name.casefold() for other in current_roster(arena)):
            raise ArenaError(f"{agent.name} is playing already. Choose another name, or edit that agent.")
        gone = next((old for old in retired_agents(arena) if old.name.casefold() == agent.name.casefold()), None)
        if gone and gone.model_dump(exclude=LABELS) != agent.model_dump(exclude=LABELS):
            raise ArenaError(
                f"{gone.name} is retired, and that name keeps its record. Choose another name, or bring it back "
                f"with `arena agents reinstate {gone.name}` and then edit it."
            )
        _check_unique(arena, agent, [agent.name, agent.nickname] if not gone else {agent.nickname} - {gone.nickname})
        _store(arena, agent)
        arena.conn.execute("UPDATE entrants SET entered_at = %s WHERE agent = %s", [arena.now(), agent.name])
        resume = "UPDATE pauses SET resumed_at = %s WHERE agent = %s AND resumed_at IS NULL"
        arena.conn.execute(resume, [arena.now(), agent.name])
    if gone:
        arena.reporter.say(f"{agent.name} was retired. It comes back with its record and its bankroll.")


def edit(arena: Arena, name: str, changes: Mapping[str, Any]) -> Agent:
    """Change an agent's rules from its next decision on. Its past keeps the version that made it."""
    agent = _not_a_control(find_agent(arena, name))
    edited = changed_agent(agent, changes)
    if edited.name != agent.name:
        raise ArenaError(f"An agent keeps its name. Use `arena agents add {edited.name} --like {agent.name}`.")
    check_forecaster(arena.conn, edited.forecaster)
    _check_unique(arena, edited, {edited.nickname} - {agent.nickname})
    _store(arena, edited)
    return edited


def retire(arena: Arena, name: str) -> Agent:
    """Take an agent out of the live run. Its record stays, and its open bets are settled."""
    agent = _not_a_control(find_agent(arena, name))
    _store(arena, agent, is_retired=True)
    return agent


def _check_unique(arena: Arena, agent: Agent, new_names: Iterable[str]) -> None:
    """No agent may go by another's name or nickname. A retired agent's stay in the standings, so they count."""
    others = [other for other in (*current_roster(arena), *retired_agents(arena)) if other.name != agent.name]
    taken = {_as_said(text): other for other in others for text in (other.nickname, other.name) if text}
    for text in new_names:
        if other := taken.get(_as_said(text)):
            raise ArenaError(f"{other.name} goes by {text!r} already. Choose another name or nickname.")


def _as_said(name: str) -> str:
    """Big Jake, big_jake and BIG-JAKE are one name to a reader."""
    return re.sub(r"[\s_.-]+", " ", name.casefold()).strip()


def _not_a_control(agent: Agent) -> Agent:
    if agent.is_control:
        raise ArenaError(f"{agent.name} is a control. The controls always play, unchanged, as the measure of luck.")
    return agent


def _store(arena: Arena, agent: Agent, *, is_retired: bool = False) -> None:
    """An agent with no row yet is the roster file's, and counts as entered since the first decision round."""
    if not is_retired:
        check_columns(arena.conn, [agent])
    arena.conn.execute(
        """INSERT INTO entrants VALUES (%s, %s, %s, least((SELECT min(decided_at) FROM decision_rounds), %s))
           ON CONFLICT (agent) DO UPDATE SET definition = excluded.definition, is_retired = excluded.is_retired""",
        [agent.name, Jsonb(agent.model_dump(mode="json")), is_retired, arena.now()],
    )
