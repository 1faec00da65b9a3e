"""The record of what each import stored, and taking one back."""

from collections.abc import Callable
from typing import Any, NamedTuple

from psycopg.rows import dict_row

from arena.context import Arena
from arena.db.connection import Connection
from arena.errors import ArenaError
from arena.facts.arrays import text_array
from arena.ingest.files.report import Report, counted


class Kind(NamedTuple):
    """One kind of import. Its statements are given the import's row of `imports`."""

    # Each stored thing's key and a digest of it, to tell what an import added and changed. Where there are many, the
    # reader compares those that its file could touch. Prices have no keys: they carry their import's number.
    stored: str | None
    refusals: dict[str, str]  # a reason, and the query that lists the games that it holds for
    undo: list[str]


LISTED = ["number", "imported_at", "file", "holds", "added", "replaced", "undone_at"]
ADDED = "game_id = ANY(%(added_keys)s)"
TRACKED_BET = "concat_ws(' ', agent, game_id, bet_number)"
# Each forecast draws on all the history that was stored when it was made.
FORECAST_SINCE = {
    "live decisions have been made with it since": """
        SELECT game_id FROM decisions WHERE run = 'live' AND decision_round > %(last_decision_round)s"""
}


def _lines(table: str, digest_left: str, stand_ins: str) -> Kind:
    return Kind(
        None,
        FORECAST_SINCE,
        [
            f"DELETE FROM {table} WHERE {ADDED}",
            f"DELETE FROM {stand_ins} WHERE {ADDED} AND stamp <> 'fetched'",
            f"UPDATE games SET box_digest = nullif({digest_left}, ':') WHERE {ADDED}",
        ],
    )


GAMES = Kind(
    None,
    FORECAST_SINCE
    | {
        "a run has decided its games": f"SELECT game_id FROM decisions WHERE {ADDED}",
        "its games have prices or box scores, whose imports must be undone first": f"""
            SELECT game_id FROM games g
            WHERE {ADDED} AND (box_digest IS NOT NULL OR EXISTS (SELECT FROM quotes q WHERE q.game_id = g.game_id))""",
        "MLB has listed its games since": f"SELECT game_id FROM games WHERE {ADDED} AND mlb_pk IS NOT NULL",
    },
    [f"DELETE FROM {table} WHERE {ADDED}" for table in ("weather", "starters", "lineups", "line_scores", "games")],
)
KINDS = {
    "prices": Kind(
        None,
        {
            "live decisions were made or given their close with its prices in view": """
                SELECT game_id FROM decisions d
                WHERE run = 'live' AND game_id IN (SELECT game_id FROM quotes WHERE import_number = %(import_number)s)
                  AND (decision_round > %(last_decision_round)s OR back_calculated
                       OR closing_probability IS NOT NULL AND coalesce(settled_at >= %(imported_at)s, true))
                  AND EXISTS (SELECT FROM quotes q WHERE (q.game_id, q.market) = (d.game_id, d.market)
                              AND import_number = %(import_number)s
                              AND (known_at <= decided_at OR closing_probability IS NOT NULL))"""
        },
        ["DELETE FROM quotes WHERE import_number = %(import_number)s"],
    ),
    "bets": Kind(
        f"SELECT {TRACKED_BET}, 0 FROM decisions WHERE run = 'tracked'",
        {},
        [f"DELETE FROM decisions WHERE run = 'tracked' AND {TRACKED_BET} = ANY(%(added_keys)s)"],
    ),
    "games": GAMES,
    "pitching lines": _lines("pitching_lines", "':' || split_part(box_digest, ':', 2)", "starters"),
    "batting lines": _lines("batting_lines", "split_part(box_digest, ':', 1) || ':'", "lineups"),
    "line scores": Kind(
        "SELECT game_id, hash_record(s) FROM line_scores s",
        {
            "a run has settled inning bets by it": f"""
                SELECT game_id FROM ledger WHERE {ADDED} AND starts_with(market, 'first_') AND outcome IS NOT NULL"""
        },
        [f"DELETE FROM line_scores WHERE {ADDED}"],
    ),
    "players": Kind(
        "SELECT player, hash_record(p) FROM players p",
        FORECAST_SINCE,
        ["DELETE FROM players WHERE player = ANY(%(added_keys)s)"],
    ),
    "articles": Kind(
        "SELECT article::text, 0 FROM articles",
        FORECAST_SINCE,
        ["DELETE FROM articles WHERE article::text = ANY(%(added_keys)s)"],
    ),
}


def recorded(arena: Arena, holds: str, read: Callable[[int], Report]) -> Report:
    """Read one file under its import's number. It is recorded if it changes anything. Hold `lock_stores`."""
    conn, stored = arena.conn, KINDS[holds].stored
    # The row comes first, since an odds file may fetch the games that it lacks, which is an import of its own.
    [(number,)] = conn.execute(
        """INSERT INTO imports (import_number, imported_at, last_decision_round, file, holds)
           SELECT (SELECT coalesce(max(import_number), 0) + 1 FROM imports), %s,
                  coalesce(max(decision_round), 0), '', %s
           FROM decision_rounds RETURNING import_number""",
        [arena.now(), holds],
    )
    before = dict(conn.execute(stored).fetchall()) if stored else {}
    report = read(number)
    if report.changed:
        if stored:
            report.compare(before, dict(conn.execute(stored).fetchall()))
        added = report.changed if holds == "prices" else len(report.added_keys)
        conn.execute(
            "UPDATE imports SET (file, added, replaced, added_keys) = (%s, %s, %s, %s) WHERE import_number = %s",
            [report.file, added, report.replaced, text_array(report.added_keys), number],
        )
    else:
        conn.execute("DELETE FROM imports WHERE import_number = %s", [number])
    report.added_keys, report.replaced = [], 0
    return report


def list_imports(conn: Connection) -> list[dict[str, Any]]:
    query = f"SELECT {', '.join(LISTED)} FROM (SELECT import_number AS number, * FROM imports) i ORDER BY number"
    return conn.cursor(row_factory=dict_row).execute(query).fetchall()


def undo_import(arena: Arena, number: int) -> dict[str, Any]:
    """Remove what the import added, all of it or none, and give its row of the list."""
    conn = arena.conn
    with conn.transaction():
        lock_stores(conn)
        # No live decision is logged between the check and the removal.
        conn.execute("LOCK decisions IN SHARE MODE")
        query = "SELECT * FROM imports WHERE import_number = %s::numeric"
        it = conn.cursor(row_factory=dict_row).execute(query, [number]).fetchone()
        if it is None:
            raise ArenaError(f"There is no import {number}. `arena imports list` shows their numbers.")
        named, kind = f"Import {number} ({it['file']})", KINDS[it["holds"]]
        if it["undone_at"]:
            raise ArenaError(f"{named} has been undone already.")
        for reason, query in kind.refusals.items():
            if games := sorted({game_id for (game_id,) in conn.execute(query, it)}):
                raise ArenaError(f"{named} can't be undone: {reason} ({counted(len(games), 'game')}, from {games[0]}).")
        if it["replaced"]:
            raise ArenaError(
                f"{named} can't be undone: it changed what was stored before ({it['replaced']:,} in all), and the old "
                "values are not kept. Import the right file over it."
            )
        for statement in kind.undo:
            conn.execute(statement, it)
        conn.execute(
            "UPDATE imports SET undone_at = %s, added_keys = '{}' WHERE import_number = %s", [arena.now(), number]
        )
    return next(row for row in list_imports(conn) if row["number"] == number)


def lock_stores(conn: Connection) -> None:
    """The stores' own locks, in the order that the live sources take them, so that neither deadlocks the other."""
    for store in ("games", "players", "box scores"):
        conn.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [store])
