"""Counting what was tried. The best of many tries looks good by luck, so a backtest's verdict allows for them all."""

from collections.abc import Iterable

from pydantic import BaseModel

from arena.db.connection import Connection


def count_trials(conn: Connection, definitions: Iterable[BaseModel], seasons: Iterable[int]) -> None:
    """Note that these were played on the seasons. A definition is an agent, or anything else that says how to bet.

    The same rules count once, under whatever name and however often they are played.
    """
    conn.execute(
        """INSERT INTO trials SELECT rules_digest(definition), %s::smallint[]
           FROM unnest(%b::text[]::jsonb[]) definition ORDER BY 1 ON CONFLICT DO NOTHING""",
        [sorted(set(map(int, seasons))), [definition.model_dump_json() for definition in definitions]],
    )
