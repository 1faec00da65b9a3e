"""`arena agents`: see, add, edit, retire and pause the agents of the live run."""

import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from arena.cli.terminal import AsCsv, AsJson, opened_arena, print_table, say
from arena.errors import ArenaError
from arena.plain_text import printable

commands = typer.Typer()
agents = typer.Typer(help="The agents of the live run.\n\nExample: arena agents list", no_args_is_help=True)
commands.add_typer(agents, name="agents")

Name = Annotated[str, typer.Argument(help="The agent's name or nickname.")]
Anyone = Annotated[str | None, typer.Argument(help="One agent; leave it out for all.")]
Fields = Annotated[list[str] | None, typer.Argument(metavar="[FIELD=VALUE]...", help="Fields of a roster file.")]


@agents.command("list")
def list_agents(as_json: AsJson = False, as_csv: AsCsv = False) -> None:
    """Who is playing. `--json` and `--csv` have every field.

    Example: arena agents list
    """
    from arena.roster.entrants import current_roster
    from arena.roster.pauses import paused

    with opened_arena() as arena:
        held = paused(arena)
        rows = [
            {"agent": a.name, "is_control": a.is_control, "paused": a.name in held} | a.model_dump(exclude={"name"})
            for a in current_roster(arena)
        ]
    shown = {
        "Agent": lambda row: row["agent"] + " (challenger)" * row["challenger"] + " (paused)" * row["paused"],
        "Nickname": lambda row: row["nickname"],
        "Market": lambda row: row["market"],
        "Window": lambda row: row["window"],
        "Style": lambda row: row["style"],
    }
    print_table(rows, as_json, as_csv, shown=shown)


@agents.command()
def show(name: Name, as_toml: Annotated[bool, typer.Option("--toml", help="As a roster file.")] = False) -> None:
    """An agent's rules, in words or as a file to edit.

    Example: arena agents show big_jake --toml > mine.toml
    """
    from agents.explain.describe import rules_in_words
    from agents.roster import agent_toml
    from arena.roster.entrants import find_agent

    with opened_arena() as arena:
        agent = find_agent(arena, name)
    title = f"{agent.nickname} ({agent.name})" if agent.nickname else agent.name
    rules = [f"{title}. {agent.style}".strip(), *(f"- {rule}" for rule in rules_in_words(agent))]
    print(printable(agent_toml(agent) if as_toml else "\n".join(rules)))


@agents.command()
def add(
    name: Annotated[str, typer.Argument(help="The new agent's name, or a .toml roster file of new agents.")],
    fields: Fields = None,
    like: Annotated[str | None, typer.Option(metavar="AGENT", help="Start from this agent's rules.")] = None,
) -> None:
    """Enter an agent. It lives in the database, and its earlier days are back-calculated and marked.

    On a long log that is left to the scheduler or `arena settle`, and the agent plays meanwhile.

    Example: arena agents add dog_days --like steady_eddie sides=underdogs min_edge=0.03
    """
    from arena.roster.entrants import changed_agent, checked_agent, find_agent, read_roster
    from arena.run.joiners import join

    is_file = name.lower().endswith(".toml")
    if is_file and (fields or like):
        raise ArenaError("A roster file stands alone. Put the fields in it, or give a name instead.")
    with opened_arena() as arena:
        if is_file:
            joining = [agent for agent in read_roster(Path(name)) if not agent.is_control]
        elif like:
            unnamed = {"name": name, "nickname": "", "style": ""}
            joining = [changed_agent(find_agent(arena, like), unnamed | _read_fields(fields))]
        else:
            joining = [checked_agent({"name": name} | _read_fields(fields), name)]
        say(join(arena, joining))


@agents.command()
def edit(name: Name, fields: Fields = None) -> None:
    """Change an agent's rules or caps. That makes a new version, and leaves its past alone.

    Example: arena agents edit big_jake kelly=0.25 daily_cap=0.1
    """
    from arena.roster import entrants
    from memory.log import agent_versions

    if not fields:
        raise ArenaError(f"Say what to change, such as `arena agents edit {name} min_edge=0.03`.")
    with opened_arena() as arena:
        agent = entrants.edit(arena, name, _read_fields(fields))
        say(f"{agent.name} plays version {agent_versions(arena.conn, [agent])[agent.name]} from its next decision.")


@agents.command()
def retire(name: Name) -> None:
    """Take an agent out of the live run. Its record stays.

    Example: arena agents retire big_jake
    """
    from arena.roster import entrants

    with opened_arena() as arena:
        say(f"{entrants.retire(arena, name).name} is retired. Its open bets will still be settled.")


@agents.command()
def reinstate(name: Name) -> None:
    """Bring a retired agent back, with its record and its bankroll.

    Example: arena agents reinstate big_jake
    """
    from arena.roster.entrants import find_retired
    from arena.run.joiners import join

    with opened_arena() as arena:
        say(join(arena, [find_retired(arena, name)]))


@agents.command()
def pause(name: Anyone = None) -> None:
    """Stop one agent, or all, from betting. Each game is then logged as a skip.

    Example: arena agents pause big_jake
    """
    from arena.roster import pauses

    with opened_arena() as arena:
        pauses.pause(arena, name)
        say(f"Paused: {', '.join(sorted(pauses.paused(arena)))}.")


@agents.command()
def resume(name: Anyone = None) -> None:
    """Let one agent, or all, bet again.

    Example: arena agents resume
    """
    from arena.roster import pauses

    with opened_arena() as arena:
        pauses.resume(arena, name)
        say(f"Paused: {', '.join(sorted(pauses.paused(arena))) or 'nobody'}.")


def _read_fields(pairs: list[str] | None) -> dict[str, Any]:
    """A value is read as in a roster file, but text needs no quotes."""
    from agents.definition import Agent

    fields = {}
    for pair in pairs or []:
        field, equals, text = (part.strip() for part in pair.partition("="))
        if not equals:
            raise ArenaError(f"Can't read {pair!r}. Write FIELD=VALUE, such as min_edge=0.03.")
        fields[field] = text
        if field not in Agent.model_fields or Agent.model_fields[field].annotation is not str:
            with suppress(tomllib.TOMLDecodeError):
                fields[field] = tomllib.loads(f"value = {text.lower()}")["value"]
    return fields
