"""What is kept to save reading it again: in a process until a table is written to, or stored under a digest."""

import io
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import pandas as pd

from arena.db.connection import Connection

T = TypeVar("T")

MOST_KEPT = 200
# A transaction's second write leaves no new mark, so a table that this one has written to counts as having none.
MARKS = """SELECT table_name, array_agg(mark ORDER BY mark) FROM write_marks
           WHERE current_setting('arena.wrote_' || table_name, true) IS DISTINCT FROM 'yes' GROUP BY table_name"""

_kept: dict[Hashable, tuple[object, Any]] = {}


class Kept:
    """The marks are read before any row, so rows are never older than the marks that they are kept under."""

    def __init__(self, conn: Connection) -> None:
        self._marks = dict(conn.execute(MARKS).fetchall())

    def get(self, name: Hashable, tables: Sequence[str], read: Callable[[], T], slot: Hashable = None) -> T:
        """What `read` gives from these tables. Of the names that share a `slot`, only the last is kept."""
        marks = [self._marks.get(table) for table in tables]
        if None in marks:
            return read()
        was, value = _kept.pop(slot or name, (None, None))
        if was != (name, marks):
            value = read()
        _kept[slot or name] = (name, marks), value
        for oldest in list(_kept)[:-MOST_KEPT]:
            _kept.pop(oldest, None)
        return value


def forget_kept() -> None:
    _kept.clear()


def stored_frame(conn: Connection, name: str, inputs_digest: str, make: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    """The frame that the database keeps under this name, made again if the digest is another."""
    query = "SELECT frame FROM cache WHERE name = %s AND inputs = %s"
    if kept := conn.execute(query, [name, inputs_digest], binary=True).fetchone():
        return pd.read_parquet(io.BytesIO(kept[0]), use_threads=False)
    frame = make()
    conn.execute(
        """INSERT INTO cache VALUES (%s, %s, %b)
           ON CONFLICT (name) DO UPDATE SET inputs = excluded.inputs, frame = excluded.frame""",
        [name, inputs_digest, frame.to_parquet()],
    )
    return frame
