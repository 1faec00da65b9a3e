"""Games whose state, score, line score or box score has changed. Triggers note them, whoever wrote the change."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from arena.db.connection import Connection


@contextmanager
def changed_games(conn: Connection, step: Literal["settle", "mark_missed"]) -> Iterator[list[str]]:
    """Those that the step has not dealt with. They count as dealt with once the block ends without an error."""
    noted = dict(conn.execute("SELECT change, game_id FROM changed_games WHERE step = %s", [step]).fetchall())
    yield sorted(set(noted.values()))
    if noted:
        conn.execute("DELETE FROM changed_games WHERE change = ANY(%s)", [list(noted)])


def look_again(conn: Connection, step: Literal["settle", "mark_missed"], game_ids: list[str]) -> None:
    """Hand these games to the step's next run as well."""
    conn.execute("INSERT INTO changed_games (step, game_id) SELECT %s, unnest(%s::text[])", [step, game_ids])
