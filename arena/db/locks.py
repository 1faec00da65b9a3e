"""Work that only one process may do at a time."""

from collections.abc import Iterator
from contextlib import contextmanager

from psycopg.pq import TransactionStatus

from arena.context import Arena


@contextmanager
def alone(arena: Arena, doing: str) -> Iterator[None]:
    """A second process waits here, and then finds the work done. It may be entered again, and a kill releases it."""
    conn = arena.conn
    if conn.execute("SELECT pg_try_advisory_lock(hashtext(%s))", [doing]).fetchall() == [(False,)]:
        arena.reporter.say(f"Another process is {doing}; waiting for it.")
        conn.execute("SELECT pg_advisory_lock(hashtext(%s))", [doing])
    try:
        yield
    finally:
        if conn.info.transaction_status in (TransactionStatus.IDLE, TransactionStatus.INTRANS):
            conn.execute("SELECT pg_advisory_unlock(hashtext(%s))", [doing])


def is_held(arena: Arena, doing: str) -> bool:
    """Whether any process is inside `alone` for this work."""
    query = """SELECT FROM pg_locks JOIN pg_database d ON d.oid = database
               WHERE locktype = 'advisory' AND granted AND datname = current_database()
                   AND objid::bigint = hashtext(%s) & 4294967295"""
    return bool(arena.conn.execute(query, [doing]).fetchall())
