"""Storing and reading the tables that people bring.

When a row became known is worked out at each reading, since a game may be loaded, moved or suspended after the import.
"""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

import pandas as pd

from agents.spelling import likeliest
from arena.db.connection import Connection
from arena.errors import ArenaError
from features.facts import OVER_AFTER, RESULTS_ARRIVE
from features.my_tables import DAY, KEY, KNOWN_AT, READ_AT, MyTable
from memory.frames import read_frame

NEVER = pd.Timestamp("2262-01-01", tz="UTC")
# A suspended game keeps the date on which it began, so that date's figures wait for its end.
SUSPENDED = """
    WITH held AS (SELECT game_id, game_date, home, away, result_known_at FROM games
                  WHERE status = 'suspended' OR ended_on > game_date)
    SELECT unnest(ARRAY[home, away]) AS key, game_date, result_known_at FROM held
    UNION SELECT coalesce(p.player, l.player), game_date, result_known_at
    FROM held JOIN (SELECT game_id, player FROM pitching_lines UNION ALL SELECT game_id, player FROM batting_lines) l
         USING (game_id) LEFT JOIN players p ON p.retrosheet_id = l.player"""


def table_names(conn: Connection) -> list[str]:
    return [name for (name,) in conn.execute("SELECT name FROM my_tables ORDER BY name")]


def tables_state(conn: Connection, names: Sequence[str]) -> object:
    """Changes whenever one of these tables does."""
    query = "SELECT name, known, roles, average, digest FROM my_tables WHERE name = ANY(%s) ORDER BY name"
    return conn.execute(query, [list(names)]).fetchall() if names else []


def stored_table(conn: Connection, name: str) -> MyTable:
    """As it was imported: KNOWN_AT holds only what the file stated."""
    query = "SELECT keyed_by, period, known, roles, average, rows FROM my_tables WHERE name = %s"
    if not (found := conn.execute(query, [name], binary=True).fetchone()):
        raise _missing(conn, name)
    keyed_by, period, known, roles, average, rows = found
    rows = pd.read_parquet(io.BytesIO(rows), use_threads=False)
    return MyTable(name, keyed_by, period, known, tuple(roles), average, rows)


def read_my_table(conn: Connection, name: str, moment: datetime) -> MyTable:
    """With each row's KNOWN_AT, and none that became known after the moment."""
    return with_known_at(conn, stored_table(conn, name)).as_of(moment)


def with_known_at(conn: Connection, table: MyTable) -> MyTable:
    rows = table.rows
    day = rows[DAY].dt.tz_localize("UTC")
    known_at = day + RESULTS_ARRIVE
    if table.keyed_by == "game":
        games = read_frame(conn, "SELECT game_id, morning_at, late_at FROM games").set_index("game_id")
        games = games.reindex(rows[KEY]).set_axis(rows.index)
        # A live late round comes sooner than history's, and may use whatever has been read by then.
        moments = [games["late_at"], rows[READ_AT]] if table.known == "late" else [games["morning_at"], known_at]
        known_at = pd.concat(moments, axis="columns").min(axis="columns")
    if table.known == "stated":
        known_at = rows[KNOWN_AT].clip(lower=known_at) if table.period == "date" else rows[KNOWN_AT]
    elif table.known == "after" and table.period == "season":
        known_at = day + pd.DateOffset(years=1)
    elif table.known == "after":
        held = read_frame(conn, SUSPENDED).fillna({"result_known_at": NEVER})
        ended = rows.join(held.groupby(["key", "game_date"])["result_known_at"].max(), on=[KEY, DAY])["result_known_at"]
        known_at = ended.where(ended > day + OVER_AFTER, day + OVER_AFTER)
    return replace(table, rows=rows.assign(**{KNOWN_AT: known_at}))


def store_table(conn: Connection, table: MyTable, file: str, now: datetime) -> None:
    rows = table.rows.to_parquet(index=False, compression="zstd")
    described = [table.name, table.keyed_by, table.period, table.known, list(table.roles), table.average]
    with conn.transaction():
        conn.execute("DELETE FROM my_tables WHERE name = %s", [table.name])
        conn.execute(
            "INSERT INTO my_tables VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %b)",
            [*described, file, now, hashlib.sha256(rows).hexdigest(), rows],
        )


def remove_table(conn: Connection, name: str) -> None:
    if not conn.execute("DELETE FROM my_tables WHERE name = %s", [name]).rowcount:
        raise _missing(conn, name)
    conn.execute("DELETE FROM cache WHERE starts_with(name, %s)", [f"table {name} "])


def _missing(conn: Connection, name: str) -> ArenaError:
    names = table_names(conn)
    advice = f"Did you mean {likeliest(name, names)!r}?" if names else "`arena tables import` adds one."
    return ArenaError(f"There is no imported table {name!r:.40}. {advice}")
