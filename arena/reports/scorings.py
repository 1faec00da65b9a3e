"""How many different forecasts, or sets of tables, were scored on some seasons. `research.tried` notes each."""

from collections.abc import Iterable
from typing import Literal

from arena.db.connection import Connection


def scored_on(conn: Connection, kind: Literal["forecasts", "tables"], seasons: Iterable[int]) -> int:
    query = "SELECT count(DISTINCT rules) FROM trials WHERE kind = %s AND seasons && %s::smallint[]"
    [(count,)] = conn.execute(query, [kind, sorted(set(map(int, seasons)))])
    return max(int(count), 1)
