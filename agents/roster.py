"""Rosters: TOML files with an `[[agent]]` table for each agent. A wrong one gets the file, the field and a way out."""

import sys
import tomllib
from collections.abc import Mapping
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import tomli_w
from pydantic import ValidationError

from agents.definition import SIZING_FIELDS, Agent, Contradiction
from agents.engine.controls import CONTROLS
from agents.spelling import likeliest
from agents.strategies.code import code_digest
from agents.strategies.process import why_missing

MAX_FILE_BYTES = 1_000_000
MAX_AGENTS = 100

FIELDS = [name for name in Agent.model_fields if name != "control"]
SHARES = ("trust", "min_edge", "max_edge", "share", "kelly", "stake_cap", "daily_cap")


class RosterError(ValueError):
    """One line that names the file, the agent, the field and what to write instead."""


class ContradictoryAgent(RosterError):
    """Each field is right, but together they could never bet."""


def load_roster(path: Path | str | None = None, *, find_code: bool = True) -> list[Agent]:
    """The agents of a file, or the built-in twelve and the challengers, followed by the three controls."""
    where = str(path or "the built-in roster")
    document = read_toml(Path(path)) if path else tomllib.loads((files("agents") / "roster.toml").read_text("utf-8"))
    tables = document.get("agent")
    if stray := [key for key in document if key != "agent"]:
        raise RosterError(f"{where}: {stray[0]!r} is not in an agent's table. Start each agent with a line [[agent]].")
    if not tables or not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise RosterError(f"{where}: there are no agents. Start each with a line [[agent]], in double brackets.")
    if len(tables) > MAX_AGENTS:
        raise RosterError(f"{where}: a roster holds at most {MAX_AGENTS} agents. `arena sweep` tries more.")
    agents: dict[str, Agent] = {}
    for number, table in enumerate(tables, 1):
        agent = parse_agent(table, f"{where}, agent {table.get('name', number)!r:.50}", find_code=find_code)
        if agents.setdefault(agent.name.lower(), agent) is not agent:
            raise RosterError(f"{where}: name: two agents are called {agent.name!r}. Rename one.")
    return [*agents.values(), *CONTROLS]


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) <= MAX_FILE_BYTES:
            # Text that is pasted from a web page has no-break spaces, which nobody can see.
            return tomllib.loads(data.decode("utf-8-sig").replace("\xa0", " "))
    except OSError as error:
        raise RosterError(f"Can't read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise RosterError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise RosterError(
            f'{path} is not TOML: {error}. Text goes in "straight quotes", and numbers are written like 0.02.'
        ) from None
    raise RosterError(f"{path} is over the limit of {MAX_FILE_BYTES // 1_000_000} MB.")


def parse_agent(table: Mapping[str, Any], where: str, *, find_code: bool = True) -> Agent:
    """One agent, with every check that a person's input needs. `where` opens each message."""
    agent = check_fields(table, where)
    if agent.is_control or agent.name.lower() in [control.name for control in CONTROLS]:
        raise RosterError(f"{where}: name: random, favourite and home are the controls, which always play. Rename it.")
    if "sizing" not in table:
        for sizing, names in SIZING_FIELDS.items():
            if ignored := [name for name in names if name in table and name not in SIZING_FIELDS[agent.sizing]]:
                raise RosterError(f'{where}: {ignored[0]}: a flat stake does not use it. Add sizing = "{sizing}".')
    if agent.names_its_picks and agent.min_edge != Agent.model_fields["min_edge"].default:
        raise RosterError(f"{where}: min_edge: an agent that names its own picks has no threshold. Take it out.")
    # Code that is there but fails to import is let through: it loses its own turns, and stops nobody else.
    if (
        find_code
        and agent.strategy
        and (missing := _why_missing(agent.strategy, code_digest(agent.strategy), *sys.path))
    ):
        raise RosterError(f"{where}: strategy: {missing}")
    return agent


def check_fields(table: Mapping[str, Any], where: str) -> Agent:
    try:
        return Agent.model_validate(dict(table))
    except ValidationError as error:
        # A misspelt `name` is also a missing one; the misspelling is the thing to say.
        first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        cause = first.get("ctx", {}).get("error")
        if isinstance(cause, Contradiction):
            raise ContradictoryAgent(f"{where}: {cause}.") from None
        field = str(first["loc"][0]) if first["loc"] else "agent"
        raise RosterError(f"{where}: {_explain(field, first)}") from None


def agent_toml(agent: Agent) -> str:
    """The agent as a roster file, without the fields that are at their defaults."""
    table = agent.model_dump(exclude_defaults=True)
    used = SIZING_FIELDS[agent.sizing]
    unused = {name for names in SIZING_FIELDS.values() for name in names if name not in used}
    return "[[agent]]\n" + tomli_w.dumps({name: value for name, value in table.items() if name not in unused})


@lru_cache(maxsize=MAX_AGENTS)
def _why_missing(strategy: str, *_code_and_path: str) -> str | None:
    """A sweep checks each of its agents, and this starts a process."""
    return why_missing(strategy)


def _explain(field: str, problem: Mapping[str, Any]) -> str:
    kind, value = problem["type"], problem["input"]
    if kind == "extra_forbidden":
        return f"there is no field {field!r:.60}. Did you mean {likeliest(field, FIELDS)!r}?"
    if kind == "missing":
        return 'name: it is missing. Add a line such as name = "my_agent".'
    if kind == "value_error":
        return f"{field}: {problem['ctx']['error']}."
    if isinstance(value, list):
        return f"{field}: it takes one value here, not a list."
    annotation = Agent.model_fields[field].annotation if field in Agent.model_fields else None
    if get_origin(annotation) is Literal:
        choices = get_args(annotation)
        return f"{field}: {value!r:.60} is not one of {', '.join(choices)}. Did you mean {likeliest(value, choices)!r}?"
    if kind == "string_pattern_mismatch":
        takes = {"name": "up to 40 letters, digits, _ or -", "strategy": "module:function, or an entry point's name"}
        return f"{field}: {value!r:.60} won't do. Write {takes.get(field, 'one line of text')}."
    hint = ""
    if field in SHARES:
        hint = " It is a fraction: 5% is 0.05." + " Or write 'learned'." * (field == "trust")
    elif field in ("min_price", "max_price"):
        hint = " Prices are decimal: -200 is 1.5, and +150 is 2.5."
    return f"{field}: {value!r:.60} {problem['msg'].replace('Input should', 'should', 1)}.{hint}"
