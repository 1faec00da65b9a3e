"""What the jobs and the news judge have been doing."""

from dataclasses import replace

import pandas as pd

from arena.db.connection import Connection
from arena.reports.standings.runs import Period, Run, played_runs
from memory.frames import read_frame
from memory.log import LIVE


def latest_of_each_job(conn: Connection) -> pd.DataFrame:
    query = "SELECT DISTINCT ON (job) * FROM jobs ORDER BY job, started_at DESC, job_run DESC"
    return read_frame(conn, f"SELECT * FROM ({query}) latest ORDER BY started_at DESC, job_run DESC")


def latest_failures(conn: Connection, limit: int = 10) -> pd.DataFrame:
    return read_frame(conn, "SELECT * FROM jobs WHERE error IS NOT NULL ORDER BY job_run DESC LIMIT %s", [limit])


def runs_with_news(conn: Connection) -> list[Run]:
    """The played runs. The live one reaches to its latest signal, as a game is judged before anybody decides it."""
    runs = {run.name: run for run in played_runs(conn)}
    query = "SELECT min(game_date), max(game_date) FROM signals JOIN games USING (game_id) WHERE run = 'live'"
    [(first, last)] = conn.execute(query)
    if first is None:
        return list(runs.values())
    live = runs.pop(LIVE, Run(LIVE, False, False, first, last, []))
    days = {"first_day": min(first, live.first_day), "last_day": max(last, live.last_day)}
    return [replace(live, **days, seasons=sorted({*live.seasons, first.year, last.year})), *runs.values()]


def latest_cuts(conn: Connection, period: Period, limit: int = 40) -> pd.DataFrame:
    """The latest rows of `decision_log` whose stake the news trimmed or vetoed."""
    query = """SELECT * FROM decision_log
               WHERE run = %(run)s AND game_date BETWEEN %(first_day)s AND %(last_day)s AND stake < stake_before_news
                   AND game_id IN (SELECT game_id FROM signals WHERE run = %(run)s AND action IN ('reduce', 'veto'))
               ORDER BY decided_at DESC, game_id, agent LIMIT %(limit)s"""
    return read_frame(conn, query, vars(period) | {"limit": limit})


def latest_signals(conn: Connection, period: Period, spoken_only: bool, limit: int = 40) -> pd.DataFrame:
    """Newest first. `agent` is one whose decision shows the judgement: for choice, one whose stake it cut."""
    query = """
        SELECT s.*, (SELECT agent FROM decisions d WHERE (d.run, d.game_id) = (s.run, s.game_id)
                     ORDER BY decided_at < judged_at, stake_cents - stake_before_news_cents, is_control, agent LIMIT 1)
        FROM (SELECT run, game_id, game_date, home, away, judged_at, judge, action, hurts, multiplier, reason
              FROM signals JOIN games USING (game_id)
              WHERE run = %(run)s AND game_date BETWEEN %(first_day)s AND %(last_day)s
                AND (action IN ('reduce', 'veto') OR NOT %(spoken_only)s)
              ORDER BY judged_at DESC, signal DESC LIMIT %(limit)s) s
    """
    return read_frame(conn, query, vars(period) | {"spoken_only": spoken_only, "limit": limit})
