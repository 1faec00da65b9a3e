"""Pausing agents. A paused agent still decides every game: the `paused` rail makes each a skip."""

from collections.abc import Sequence

from arena.context import Arena
from arena.roster.entrants import current_roster, find_agent, retired_agents


def pause(arena: Arena, name: str | None = None) -> None:
    """Pause one agent, or with no name all of them, including any that join later."""
    agent = name and find_agent(arena, name).name
    arena.conn.execute(
        """INSERT INTO pauses (agent, paused_at) SELECT %(agent)s::text, %(now)s
           WHERE NOT EXISTS (SELECT FROM pauses WHERE agent IS NOT DISTINCT FROM %(agent)s AND resumed_at IS NULL)""",
        {"agent": agent, "now": arena.now()},
    )


def resume(arena: Arena, name: str | None = None) -> None:
    """Resume one agent, leaving the others as they are, or with no name all of them."""
    agent = name and find_agent(arena, name).name
    with arena.conn.transaction():
        others = paused(arena) - {agent} if agent else set()
        arena.conn.execute(
            """UPDATE pauses SET resumed_at = %(now)s
               WHERE resumed_at IS NULL AND (%(agent)s::text IS NULL OR agent IS NULL OR agent = %(agent)s)""",
            {"agent": agent, "now": arena.now()},
        )
        for other in sorted(others):
            pause(arena, other)


def paused(arena: Arena, names: Sequence[str] | None = None) -> set[str]:
    """Those of the names, by default the roster's, that are paused now."""
    among = {agent.name for agent in current_roster(arena)} if names is None else set(names)
    held = {agent for (agent,) in arena.conn.execute("SELECT agent FROM pauses WHERE resumed_at IS NULL")}
    return among if None in held else among & held


def states(arena: Arena) -> dict[str, str]:
    """`paused` or `retired`, for each agent of the live run that is making no bets."""
    return dict.fromkeys(paused(arena), "paused") | {agent.name: "retired" for agent in retired_agents(arena)}


def markets_played(arena: Arena) -> set[str]:
    """The markets of the agents that are not paused, and of open bets, which still need their close."""
    roster = current_roster(arena)
    resting = paused(arena, [agent.name for agent in roster])
    open_bets = arena.conn.execute(
        "SELECT DISTINCT market FROM decisions WHERE run = 'live' AND settled_at IS NULL AND sized_cents > 0"
    )
    return {agent.market for agent in roster if agent.name not in resting} | {market for (market,) in open_bets}
