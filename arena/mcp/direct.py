"""Tools that do what the arena's owner might. A tool's docstring is what the client's model is told about it."""

from typing import Annotated, Any

from pydantic import Field

from agents.definition import Agent
from agents.engine.controls import CONTROLS
from arena.context import Arena
from arena.errors import ArenaError
from arena.mcp.answers import Answer
from arena.mcp.observe import Name, standings
from arena.research.tried import count_backtest
from arena.roster import pauses
from arena.roster.entrants import checked_agent, current_roster
from arena.run.backtest import run_backtest
from arena.run.memory.owner import propose, read_proposal
from arena.seasons import parse_seasons
from models.forecaster import is_python

# `strategy` imports and runs code, which a client must not be able to ask for.
OWNERS_FIELDS = ("strategy", "outside", "control")
FIELDS = " ".join(
    f"{name}: {field.description}" for name, field in Agent.model_fields.items() if name not in OWNERS_FIELDS
)
Definitions = Annotated[list[dict[str, Any]], Field(min_length=1, max_length=20, description=FIELDS)]


def backtest(arena: Arena, seasons: Name, name: Name = "mcp", agents: Definitions | None = None) -> Answer:
    """Replay past seasons (2019, 2012-2019 or 2019,2021) into the run of that name, replacing it; give its standings.

    The roster plays, or else the agents given, beside the controls. Eight seasons can take minutes the first time.
    """
    players = [*map(_defined, agents), *CONTROLS] if agents else current_roster(arena)
    if len({player.name.casefold() for player in players}) < len(players):
        raise ArenaError("Two agents, or an agent and a control, share a name. Give each its own.")
    done = run_backtest(arena, parse_seasons(seasons), name, players)
    count_backtest(arena.conn, name, players)
    result = standings(arena, name)
    return Answer(rows=result.rows, notes=[done, *result.notes])


def _defined(fields: dict[str, Any]) -> Agent:
    if refused := [name for name in OWNERS_FIELDS if name in fields]:
        raise ArenaError(f"`{refused[0]}` can't be set over MCP. Leave it out.")
    if is_python(str(fields.get("forecaster"))):
        raise ArenaError("A `forecaster` in Python can't be set over MCP. Name a built-in or an imported one.")
    return checked_agent(fields, "agents")


def propose_lesson(arena: Arena, sentence: str, agent: Name | None = None) -> Answer:
    """Propose a rule in plain words, such as "halve the stake on home dogs", for one agent or each that learns.

    It starts in shadow and changes no bet until later games have borne it out. The rows say how it was understood.
    """
    lessons = propose(arena, read_proposal(arena, sentence, agent))
    shown = ("number", "agent", "sentence", "stage")
    return Answer(rows=[{name: getattr(lesson, name) for name in shown} for lesson in lessons])


def pause(arena: Arena, agent: Name | None = None) -> Answer:
    """Pause one agent, or with no name all of them. A paused agent skips every game; its open bets stand."""
    pauses.pause(arena, agent)
    return _who_is_paused(arena)


def resume(arena: Arena, agent: Name | None = None) -> Answer:
    """Let one paused agent bet again, or with no name all of them."""
    pauses.resume(arena, agent)
    return _who_is_paused(arena)


def _who_is_paused(arena: Arena) -> Answer:
    return Answer(notes=[f"Paused: {', '.join(sorted(pauses.paused(arena))) or 'nobody'}."])
