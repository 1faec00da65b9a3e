"""Storing pitching and batting lines, from whichever source."""

import hashlib

import pandas as pd

from arena.db.connection import Connection
from features.facts import BATTING_COUNTS, PITCHING_COUNTS
from memory.frames import copy_frame, read_frame

PITCHING_PLACE = ["is_home", "sequence"]
BATTING_PLACE = ["is_home", "slot", "sequence"]

# In history the actual starter stands in for the probable one, and the actual lineup for the posted one.
# A side whose announcements were fetched has the real thing, and gets no stand-in.
STAND_IN_STARTERS = """
INSERT INTO starters (game_id, is_home, player, known_at, stamp)
SELECT game_id, p.is_home, p.player, g.morning_at, 'morning'
FROM pitching_lines p JOIN games g USING (game_id)
WHERE game_id = ANY(%s) AND p.sequence = 1
  AND NOT EXISTS (SELECT FROM starters s WHERE s.game_id = p.game_id AND s.is_home = p.is_home)
ON CONFLICT DO NOTHING"""
STAND_IN_LINEUPS = """
INSERT INTO lineups (game_id, is_home, players, known_at, stamp)
SELECT game_id, b.is_home, string_agg(b.player, ' ' ORDER BY b.slot), g.late_at, 'late'
FROM batting_lines b JOIN games g USING (game_id)
WHERE game_id = ANY(%s) AND b.sequence = 1
  AND NOT EXISTS (SELECT FROM lineups l WHERE l.game_id = b.game_id AND l.is_home = b.is_home)
GROUP BY game_id, b.is_home, g.late_at HAVING count(*) = 9
ON CONFLICT DO NOTHING"""


def store_box_scores(conn: Connection, pitching: pd.DataFrame, batting: pd.DataFrame) -> int:
    """Store the lines of games that are in `games`, and return how many games changed.

    The frames have their tables' columns. A game's lines replace its stored ones where they differ. A game that
    is in only one of the frames keeps its lines of the other kind, so the two kinds may arrive apart.
    """
    kinds = [
        ("pitching_lines", pitching, PITCHING_PLACE, PITCHING_COUNTS),
        ("batting_lines", batting, BATTING_PLACE, BATTING_COUNTS),
    ]
    game_ids = sorted({game_id for _, lines, *_ in kinds if len(lines) for game_id in lines["game_id"].unique()})
    if not game_ids:
        return 0
    with conn.transaction():
        conn.execute("SELECT pg_advisory_xact_lock(hashtext('box scores'))")
        # The digest is the pitching lines' and the batting lines', with a colon between.
        stored = read_frame(
            conn,
            """SELECT game_id, split_part(coalesce(box_digest, ''), ':', 1) AS pitching_lines,
                      split_part(coalesce(box_digest, ''), ':', 2) AS batting_lines
               FROM games WHERE game_id = ANY(%s)""",
            [game_ids],
        ).set_index("game_id")
        digests = stored.copy()
        for table, lines, place, counts in kinds:
            if len(lines):
                typed = _typed(lines, place, counts)
                digests[table] = _digests(typed).reindex(stored.index).fillna(stored[table])
                replaced = stored.index[digests[table] != stored[table]].tolist()
                conn.execute(f"DELETE FROM {table} WHERE game_id = ANY(%s)", [replaced])
                copy_frame(conn, table, typed[typed["game_id"].isin(replaced)])
        digests = digests[(digests != stored).any(axis=1)]
        changed = digests.index.tolist()
        conn.execute(
            """UPDATE games g SET box_digest = new.digest
               FROM unnest(%s::text[], %s::text[]) new (game_id, digest) WHERE g.game_id = new.game_id""",
            [changed, [":".join(halves) for halves in digests.itertuples(index=False)]],
        )
        conn.execute("DELETE FROM starters WHERE game_id = ANY(%s) AND stamp = 'morning'", [changed])
        conn.execute("DELETE FROM lineups WHERE game_id = ANY(%s) AND stamp = 'late'", [changed])
        conn.execute(STAND_IN_STARTERS, [changed], prepare=False)
        conn.execute(STAND_IN_LINEUPS, [changed], prepare=False)
    return len(changed)


def _typed(lines: pd.DataFrame, place: list[str], counts: list[str]) -> pd.DataFrame:
    types = dict.fromkeys([*place, *counts], "int16") | {"game_id": "str", "player": "str", "is_home": "bool"}
    return lines[["game_id", "player", *place, *counts]].astype(types)


def _digests(lines: pd.DataFrame) -> pd.Series:
    """A digest of each game's lines, whatever their order."""
    hashed = pd.util.hash_pandas_object(lines.drop(columns="game_id"), index=False).to_numpy()
    rows_by_game = lines.groupby("game_id").indices
    return pd.Series(
        {
            game_id: hashlib.blake2b(repr(sorted(hashed[rows].tolist())).encode(), digest_size=8).hexdigest()
            for game_id, rows in rows_by_game.items()
        },
        dtype="str",
    )
