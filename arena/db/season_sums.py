"""Storing the log's sums by season. It only saves time: a season without current sums is read from the log."""

from typing import Any

import psycopg

KINDS = ("tallies", "records", "splits", "picks")
NUMBERED_TOGETHER = "picks"  # a season's games and bets are numbered across all its agents
# It gives the seasons in which only some agents' decisions have changed.
FORGET_CHANGED = """
    WITH changed AS (DELETE FROM changed_seasons RETURNING *), forgotten AS (
        DELETE FROM summed_seasons s WHERE views <> (SELECT views_digest()) OR run NOT IN (SELECT run FROM runs)
            OR (run, season) IN (SELECT run, season FROM changed WHERE agent IS NULL)
            OR season IN (SELECT season FROM changed WHERE run IS NULL)
        RETURNING run, season)
    SELECT run, season, array_agg(DISTINCT agent) FROM changed JOIN summed_seasons USING (run, season)
    WHERE (run, season) NOT IN (SELECT * FROM forgotten) GROUP BY run, season"""
# The running season's live sums would be out of date within the hour.
UNSUMMED = """
    SELECT run, year::smallint, NULL
    FROM runs, (SELECT min(season) AS first, max(season) AS last FROM games) loaded,
         generate_series(first::int, last) year
    WHERE (run, year) NOT IN (SELECT run, season FROM summed_seasons)
        AND (year < last OR run NOT IN ('live', 'exchange'))"""
WHOLE_SEASON = "%(run)s::text, %(season)s::smallint, '-infinity', 'infinity'"
SUMMED = f"""
    INSERT INTO summed_seasons
    SELECT %(run)s, %(season)s, views_digest(), min(game_date), max(game_date), max(starts_at) FROM games
    WHERE season = %(season)s AND game_id IN (SELECT game_id FROM ledger_of({WHOLE_SEASON}))
    ON CONFLICT (run, season) DO UPDATE
        SET (first_day, last_day, last_start) = (excluded.first_day, excluded.last_day, excluded.last_start)
    RETURNING first_day"""


def sum_seasons(conn: psycopg.Connection[Any]) -> None:
    """Sum each season of each run that has changed since it was last summed. Never call it as a visitor."""
    with conn.transaction():
        conn.execute("SELECT pg_advisory_xact_lock(hashtext('season sums'))")
        for run, season, agents in conn.execute(FORGET_CHANGED).fetchall() + conn.execute(UNSUMMED).fetchall():
            chosen = {"run": run, "season": season, "agents": agents}
            [(has_decisions,)] = conn.execute(SUMMED, chosen, prepare=False)
            for kind in KINDS if has_decisions or agents else ():
                whose = "agent = ANY(%(agents)s)" if agents and kind != NUMBERED_TOGETHER else "true"
                stale = f"DELETE FROM season_{kind} WHERE (run, season) = (%(run)s, %(season)s) AND {whose}"
                fresh = f"INSERT INTO season_{kind} SELECT * FROM {kind}_in_log({WHOLE_SEASON}) WHERE {whose}"
                for statement in (stale, fresh):
                    conn.execute(statement, chosen, prepare=False)
