"""Storing the log's sums by season. It only saves time: a season without current sums is read from the log."""

from typing import Any

import psycopg

KINDS = ("tallies", "records", "splits", "picks")
FORGET_CHANGED = """
    WITH changed AS (DELETE FROM changed_seasons RETURNING *)
    DELETE FROM summed_seasons s WHERE views <> (SELECT views_digest()) OR run NOT IN (SELECT run FROM runs)
        OR (run, season) IN (SELECT run, season FROM changed)
        OR season IN (SELECT season FROM changed WHERE run IS NULL)"""
# The running season's live sums would be out of date within the hour.
UNSUMMED = """
    SELECT run, year::smallint
    FROM runs, (SELECT min(season) AS first, max(season) AS last FROM games) loaded,
         generate_series(first::int, last) year
    WHERE (run, year) NOT IN (SELECT run, season FROM summed_seasons)
        AND (year < last OR run NOT IN ('live', 'exchange'))"""
WHOLE_SEASON = "%(run)s::text, %(season)s::smallint, '-infinity', 'infinity'"
SUMMED = f"""
    INSERT INTO summed_seasons
    SELECT %(run)s, %(season)s, views_digest(), min(game_date), max(game_date), max(starts_at) FROM games
    WHERE season = %(season)s AND game_id IN (SELECT game_id FROM ledger_of({WHOLE_SEASON})) RETURNING first_day"""


def sum_seasons(conn: psycopg.Connection[Any]) -> None:
    """Sum each season of each run that has changed since it was last summed. Never call it as a visitor."""
    with conn.transaction():
        conn.execute("SELECT pg_advisory_xact_lock(hashtext('season sums'))")
        conn.execute(FORGET_CHANGED)
        for run, season in conn.execute(UNSUMMED).fetchall():
            chosen = {"run": run, "season": season}
            [(has_decisions,)] = conn.execute(SUMMED, chosen, prepare=False)
            for kind in KINDS if has_decisions else ():
                insert = f"INSERT INTO season_{kind} SELECT * FROM {kind}_in_log({WHOLE_SEASON})"
                conn.execute(insert, chosen, prepare=False)
