"""Frames that are slow to work out, kept in the database under a digest of all that they depend on."""

import hashlib
import io
from collections.abc import Callable, Iterable
from datetime import datetime

import pandas as pd

from arena.db.connection import Connection
from arena.forecasts.code_digest import code_digest

# Sums of hashes, so that no order matters. Only games that were over by the moment count, with what was known of them.
FACTS_DIGEST = """
    WITH past AS (
        SELECT game_id, game_date, game_number, starts_at, home, away, park, is_night, is_postseason,
               scheduled_innings, status, home_runs, away_runs, innings, ended_on, box_digest,
               morning_at, late_at, result_known_at
        FROM games WHERE season = ANY(%(seasons)s::smallint[])
            AND coalesce(result_known_at, (game_date + 1 + time '10:00') AT TIME ZONE 'UTC') <= %(moment)s
            AND status IN ('final', 'postponed', 'cancelled'))
    SELECT (SELECT sum(hash_record_extended(past, 0)) FROM past),
           (SELECT sum(hash_record_extended(s, 0)) FROM starters s JOIN past USING (game_id)),
           (SELECT sum(hash_record_extended(l, 0)) FROM lineups l JOIN past USING (game_id)),
           (SELECT sum(hash_record_extended(w, 0)) FROM weather w JOIN past USING (game_id)),
           (SELECT sum(hash_record_extended((game_id, decision_window, predicted_at), 0))
            FROM predictions JOIN past USING (game_id) WHERE run = 'live'),
           (SELECT sum(hash_record_extended(r, 0)) FROM rosters r
            WHERE known_at <= %(moment)s AND extract(year FROM known_at) = ANY(%(seasons)s::smallint[])),
           (SELECT sum(hash_record_extended((player, retrosheet_id, born), 0)) FROM players
            WHERE retrosheet_id IS NOT NULL OR born IS NOT NULL)"""


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def facts_digest(conn: Connection, seasons: Iterable[int], moment: datetime) -> str:
    """Changes whenever anything changes that was known of the seasons' finished games at the moment."""
    return digest(conn.execute(FACTS_DIGEST, {"seasons": list(seasons), "moment": moment}).fetchall())


def cached(conn: Connection, name: str, inputs_digest: str, make: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    """The frame kept under this name, made again if its inputs have changed, or any code that `make` can reach."""
    inputs_digest = digest(inputs_digest, code_digest(make.__module__))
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
