"""Every agent that has played in any run, and its versions."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import date, datetime

from psycopg.rows import class_row

from agents.definition import Agent
from arena.db.connection import Connection


@dataclass(frozen=True)
class Entrant:
    name: str
    nickname: str
    style: str
    is_control: bool
    place: int  # from 0, in the order of first playing; controls are counted apart


@dataclass(frozen=True)
class Version:
    version: int
    created_at: datetime
    agent: Agent
    first_day: date | None  # in the run that was asked about; None if it never played there
    last_day: date | None


def entrants(conn: Connection) -> dict[str, Entrant]:
    query = """
        SELECT agent AS name, coalesce(nullif(definition ->> 'nickname', ''), agent) AS nickname,
               coalesce(definition ->> 'style', '') AS style, is_control,
               row_number() OVER (PARTITION BY is_control ORDER BY joined_at, agent) - 1 AS place
        FROM (SELECT DISTINCT ON (agent) *, min(created_at) OVER (PARTITION BY agent) AS joined_at
              FROM agent_versions ORDER BY agent, version DESC) latest
    """
    found = conn.cursor(row_factory=class_row(Entrant)).execute(query).fetchall()
    # A roster file, or two backtests, may give one nickname to two agents.
    uses = Counter(entrant.nickname for entrant in found)
    return {
        one.name: one if uses[one.nickname] == 1 else replace(one, nickname=f"{one.nickname} ({one.name})")
        for one in found
    }


def versions(conn: Connection, run: str, agent: str) -> list[Version]:
    """Newest first."""
    query = """
        SELECT version, created_at, definition, first_day, last_day
        FROM agent_versions LEFT JOIN (
            SELECT agent_version AS version, min(first_day) AS first_day, max(last_day) AS last_day
            FROM tallies_between(%(run)s, '-infinity', 'infinity') WHERE agent = %(agent)s GROUP BY agent_version
        ) played USING (version)
        WHERE agent = %(agent)s ORDER BY version DESC
    """
    return [
        Version(version, created_at, Agent.as_stored(definition), first, last)
        for version, created_at, definition, first, last in conn.execute(query, {"run": run, "agent": agent})
    ]
