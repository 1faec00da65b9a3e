"""Reading lessons and recalls back, for the terminal and the Memory page."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from agents.definition import Agent
from arena.context import Arena
from arena.db.connection import Connection
from arena.errors import ArenaError
from arena.reports.standings.runs import find_run
from arena.roster.entrants import called, current_roster, find_agent
from memory.frames import read_frame
from memory.lessons.review import heeds
from memory.lessons.store import read_lessons
from memory.log import LIVE

STAGES = {
    "active": "Acted on in every game.",
    "canary": "Acted on in half of the games.",
    "shadow": "Recorded, and not acted on.",
    "unheeded": "Its agent has retired, or no longer follows it.",
    "retired": "It failed its trial, stopped working, or was retired by the owner.",
}
NO_LESSONS = (
    "No lessons yet. A lesson is a kind of bet that an agent learns to avoid. The arena looks for them once a week, "
    "and needs some dozens of an agent's finished bets that have a closing price. "
    "You can propose one: `arena lab propose 'skip road underdogs with a tired bullpen'`"
)


def chosen_run(conn: Connection, name: str | None) -> str:
    """The named run; with none, `live`, or the latest backtest while `live` has no decision and no lesson."""
    if name is None and conn.execute("SELECT FROM lessons WHERE run = %s LIMIT 1", [LIVE]).rowcount:
        return LIVE
    found = find_run(conn, name)
    return found.name if found else name or LIVE


def agents_of(arena: Arena, run: str) -> list[Agent]:
    """The agents that have played in the run, each as its latest version there; for `live`, the roster too."""
    played = arena.conn.execute(
        """SELECT definition FROM agent_versions
           JOIN (SELECT DISTINCT ON (agent) agent, agent_version AS version FROM decisions WHERE run = %s
                 ORDER BY agent, decided_at DESC) latest USING (agent, version)
           ORDER BY agent""",
        [run],
    )
    agents = [*(Agent.as_stored(row) for (row,) in played), *(current_roster(arena) if run == LIVE else [])]
    return list({agent.name: agent for agent in agents}.values())


def agent_of(arena: Arena, run: str, name: str) -> Agent:
    """An agent of the run, by name or nickname."""
    if agent := called(name, agents_of(arena, run)):
        return agent
    raise ArenaError(f"{find_agent(arena, name).name} did not play in the run {run!r}. Choose another with --run.")


def lessons(arena: Arena, run: str) -> pd.DataFrame:
    """The view `lesson_log` less its rules, by state and then latest first.

    `state` is its stage, unless its agent no longer heeds it. `changed` counts the bets that it has acted on.
    """
    query = """SELECT *, (SELECT count(*) FROM lesson_marks m WHERE (m.run, m.lesson) = (l.run, l.lesson) AND acted)
                   AS changed FROM lesson_log l WHERE run = %s ORDER BY lesson DESC"""
    rows = read_frame(arena.conn, query, [run]).drop(columns="rule")
    rows["state"] = rows["stage"].mask(rows["lesson"].isin(_unheeded(arena) if run == LIVE else []), "unheeded")
    return rows.sort_values("state", key=lambda states: states.map(list(STAGES).index), kind="stable")


def _unheeded(arena: Arena) -> list[int]:
    roster = current_roster(arena)
    return [
        number
        for number, lesson in read_lessons(arena.conn, LIVE, arena.now()).items()
        if lesson.stage != "retired" and not any(heeds(agent, lesson) for agent in roster)
    ]


def lesson_history(conn: Connection, run: str, lesson: int) -> pd.DataFrame:
    query = """SELECT changed_at, stage, changed_by, why FROM lesson_changes WHERE run = %s AND lesson = %s
               ORDER BY change"""
    return read_frame(conn, query, [run, lesson])


def latest_recalls(conn: Connection, run: str, limit: int = 25) -> pd.DataFrame:
    """The latest bets that agents trimmed or skipped on their own recall."""
    query = """SELECT game_id, agent, side, price, multiplier, cardinality(memories) AS memories, clv, rationale,
                      d.subject
               FROM (SELECT * FROM recalls WHERE run = %s ORDER BY game_id DESC, agent, subject LIMIT %s) latest
               JOIN decisions d USING (run, game_id, agent) WHERE coalesce(d.subject, '') = latest.subject
               ORDER BY game_id DESC, agent, d.subject"""
    return read_frame(conn, query, [run, limit])


def memories_used(conn: Connection, run: str, agent: str, game_id: str, subject: str = "") -> pd.DataFrame:
    """The decisions that the agent recalled for this one, nearest first."""
    query = """SELECT d.game_id, d.side, d.price, d.outcome, d.clv, d.agent, d.subject, d.subject_name
               FROM recalls r CROSS JOIN unnest(r.memories) WITH ORDINALITY used (key, place)
               JOIN ledger d ON (d.run, d.game_id, d.agent) = (r.run, split_part(key, '/', 1), r.agent)
                   AND coalesce(d.subject, '') = split_part(key, '/', 2)
               WHERE (r.run, r.agent, r.game_id, r.subject) = (%s, %s, %s, %s) ORDER BY place"""
    return read_frame(conn, query, [run, agent, game_id, subject])


def origin(lesson: Mapping[str, Any]) -> str:
    """Who proposed a row of `lessons`, in a few words."""
    if lesson["proposer"] == "sharing":
        return f"{lesson['teacher']}'s lesson {lesson['learned_from']:.0f}"
    return f"the {lesson['proposer']}"
