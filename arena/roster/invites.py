"""The league's members and their tokens. A token is 256 random bits, so a plain hash of it is safe to keep."""

import hashlib
import secrets

import pandas as pd

from agents.definition import Agent
from arena.context import Arena
from arena.db.connection import Connection
from arena.errors import ArenaError
from arena.roster.entrants import checked_agent, current_roster, enter
from memory.frames import read_frame

IS_RETIRED = "EXISTS (SELECT FROM entrants e WHERE e.agent = invites.agent AND is_retired)"


def invite(arena: Arena, name: str, market: str | None = None) -> tuple[Agent, str]:
    """An outside agent, entered now unless it plays already, and its token, which can't be shown again."""
    token = f"arena_{secrets.token_urlsafe(32)}"
    with arena.conn.transaction():
        arena.conn.execute("LOCK invites IN EXCLUSIVE MODE")
        agent = _outside_agent(arena, name, market)
        if arena.conn.execute("SELECT FROM invites WHERE agent = %s AND revoked_at IS NULL", [agent.name]).rowcount:
            raise ArenaError(
                f"{agent.name} has a token. For a new one, first run `arena invite {agent.name} --revoke`."
            )
        arena.conn.execute(
            "INSERT INTO invites (agent, token_hash, invited_at) VALUES (%s, %s, %s)",
            [agent.name, _hashed(token), arena.now()],
        )
    return agent, token


def _outside_agent(arena: Arena, name: str, market: str | None) -> Agent:
    agent = next((agent for agent in current_roster(arena) if agent.name.casefold() == name.casefold()), None)
    if agent and not agent.outside:
        raise ArenaError(f"{agent.name} makes its own picks, so it can't have a token. Choose another name.")
    if agent and market and market != agent.market:
        raise ArenaError(f"{agent.name}'s usual market is {agent.market}. Change that with `arena agents edit`.")
    if not agent:
        fields = {"name": name, "outside": True, "needs_starters": False, "trust": 0.0}
        agent = checked_agent(fields | {"market": market or "moneyline"}, "invite")
        if arena.conn.execute("SELECT FROM decisions WHERE run = 'live' AND agent = %s LIMIT 1", [name]).rowcount:
            raise ArenaError(f"{name} is a retired agent with a record. Choose another name.")
        enter(arena, agent)
    return agent


def revoke(arena: Arena, name: str) -> str:
    """Gives the agent's name as it is spelt. Its record and its open bets stand."""
    revoked = arena.conn.execute(
        "UPDATE invites SET revoked_at = %s WHERE lower(agent) = lower(%s) AND revoked_at IS NULL RETURNING agent",
        [arena.now(), name],
    ).fetchone()
    if not revoked:
        raise ArenaError(f"{name} has no token to revoke. `arena invite --list` names those who have.")
    return str(revoked[0])


def holder(conn: Connection, token: str) -> str | None:
    """The agent whose token this is; None if it is unknown or revoked, or the agent was retired."""
    query = f"SELECT agent FROM invites WHERE token_hash = %s AND revoked_at IS NULL AND NOT {IS_RETIRED}"
    return next((agent for (agent,) in conn.execute(query, [_hashed(token)])), None)


def invites(conn: Connection) -> pd.DataFrame:
    return read_frame(
        conn,
        f"""SELECT agent, CASE WHEN revoked_at IS NOT NULL THEN 'revoked' WHEN {IS_RETIRED} THEN 'agent retired'
                               ELSE 'valid' END AS status, invited_at, revoked_at
            FROM invites ORDER BY invite""",
    )


def _hashed(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()
