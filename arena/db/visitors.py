"""The database as a visitor or a token reads it: without other members' decisions on games that have not begun.

The hiding is done under every query, so that no page or tool has to remember it. A second schema holds a filtered view
in the name of each table that has an agent and a game, and all the arena's views made again on top of those. Putting
that schema first on the search path changes what every name means. It is made when first needed, so an arena that has
invited nobody has none, and the owner's queries never pay for the filter.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from psycopg import sql
from psycopg.pq import TransactionStatus

from arena.context import Arena
from arena.db.connection import Connection
from arena.db.view_files import view_files, visitors_schema

ABOUT_A_BET = """
    SELECT relname FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
    WHERE relkind = 'r' AND relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'games'::regclass)
        AND attname IN ('run', 'agent', 'game_id') GROUP BY relname HAVING count(*) = 3"""
# On the exchange every agent's side is hidden, as it is the opposite of a member's.
FILTERED = """
    CREATE VIEW {schema}.{table} AS SELECT * FROM {table}
    WHERE NOT (run IN ('live', 'exchange') AND agent <> current_setting('arena.caller')
               AND (run = 'exchange' OR agent IN (SELECT agent FROM invites))
               AND game_id IN (SELECT game_id FROM games
                               WHERE starts_at > current_setting('arena.now')::timestamptz))"""


@contextmanager
def as_visitor(arena: Arena) -> Iterator[None]:
    """For reading only. The arena's `caller`, if it has one, still sees its own."""
    conn = arena.conn
    [(has_league, path)] = conn.execute("SELECT EXISTS (SELECT FROM invites), current_setting('search_path')")
    if not has_league:
        yield
        return
    schema = visitors_schema(conn)
    filtered_first = f"{schema.as_string(conn)}, {path}"
    _set(conn, "arena.caller", arena.caller or "")
    _set(conn, "arena.now", arena.now().isoformat())
    if not _exists(conn, schema):
        _make(conn, schema, filtered_first)
    _set(conn, "search_path", filtered_first)
    try:
        yield
    finally:
        if conn.info.transaction_status in (TransactionStatus.IDLE, TransactionStatus.INTRANS):
            _set(conn, "search_path", path)


def _set(conn: Connection, name: str, value: str) -> None:
    conn.execute("SELECT set_config(%s, %s, false)", [name, value])


def _exists(conn: Connection, schema: sql.Identifier) -> bool:
    query = "SELECT FROM pg_namespace WHERE nspname = (parse_ident(%s))[1]"
    return bool(conn.execute(query, [schema.as_string(conn)]).rowcount)


def _make(conn: Connection, schema: sql.Identifier, filtered_first: str) -> None:
    with conn.transaction():
        conn.execute("SELECT pg_advisory_xact_lock(hashtext('migrations'))")
        if _exists(conn, schema):
            return
        conn.execute(sql.SQL("CREATE SCHEMA {}").format(schema))
        for (table,) in conn.execute(ABOUT_A_BET).fetchall():
            conn.execute(sql.SQL(FILTERED).format(schema=schema, table=sql.Identifier(table)))
        _set(conn, "search_path", filtered_first)
        for script in view_files().values():
            conn.execute(script.encode())
