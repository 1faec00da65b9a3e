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
# Neither has a join: tables that are being filled have no statistics by which to plan one.
STAND_IN_STARTERS = """
INSERT INTO starters (game_id, is_home, player, known_at, stamp)
SELECT game_id, is_home, player, (SELECT morning_at FROM games WHERE game_id = p.game_id), 'morning'
FROM (SELECT * FROM pitching_lines WHERE game_id = ANY(%(games)s) OFFSET 0) p
WHERE sequence = 1 AND (game_id, is_home) NOT IN (SELECT game_id, is_home FROM starters WHERE game_id = ANY(%(games)s))
ON CONFLICT DO NOTHING"""
STAND_IN_LINEUPS = """
INSERT INTO lineups (game_id, is_home, players, known_at, stamp)
SELECT game_id, is_home, players, (SELECT late_at FROM games WHERE game_id = b.game_id), 'late'
FROM (SELECT game_id, is_home, string_agg(player, ' ' ORDER BY slot) AS players FROM batting_lines
      WHERE game_id = ANY(%(games)s) AND sequence = 1 GROUP BY game_id, is_home HAVING count(*) = 9 OFFSET 0) b
WHERE (game_id, is_home) NOT IN (SELECT game_id, is_home FROM lineups WHERE game_id = ANY(%(games)s))
ON CONFLICT DO NOTHING"""
STAND_INS = {
    "pitching_lines": ["DELETE FROM starters WHERE game_id = ANY(%(games)s) AND stamp = 'morning'", STAND_IN_STARTERS],
    "batting_lines": ["DELETE FROM lineups WHERE game_id = ANY(%(games)s) AND stamp = 'late'", STAND_IN_LINEUPS],
}
UPDATE_GAMES = """
UPDATE games g SET (box_digest, innings, is_shortened) = (digest, coalesce(n, innings), coalesce(short, is_shortened))
FROM unnest(%(game_id)s::text[], %(digest)s::text[], %(innings)s::smallint[], %(is_shortened)s::boolean[])
     new (game_id, digest, n, short)
WHERE g.game_id = new.game_id AND g.game_id = ANY(%(game_id)s)
  AND (box_digest IS DISTINCT FROM digest OR n IS NOT NULL AND (innings, is_shortened) IS DISTINCT FROM (n, short))"""


def store_box_scores(
    conn: Connection, pitching: pd.DataFrame, batting: pd.DataFrame, lengths: pd.DataFrame | None = None
) -> dict[str, bool]:
    """Store the lines of games that are in `games`. Gives each game that changed, and whether it lost stored lines.

    The frames have their tables' columns. A game's lines replace its stored ones where they differ. A game that
    is in only one of the frames keeps its lines of the other kind, so the two kinds may arrive apart.
    `lengths` has `innings` and `is_shortened` by game, where only the lines tell them.
    """
    kinds = [
        ("pitching_lines", pitching, PITCHING_PLACE, PITCHING_COUNTS),
        ("batting_lines", batting, BATTING_PLACE, BATTING_COUNTS),
    ]
    game_ids = sorted({game for _, lines, *_ in kinds if len(lines) for game in lines["game_id"].unique().tolist()})
    if not game_ids:
        return {}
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
                replaced = stored.index[digests[table] != stored[table]]
                games = {"games": replaced.tolist()}
                conn.execute(f"DELETE FROM {table} WHERE game_id = ANY(%(games)s)", games, prepare=False)
                copy_frame(conn, table, typed[replaced.get_indexer(typed["game_id"]) >= 0])
                for statement in STAND_INS[table]:
                    conn.execute(statement, games, prepare=False)
        new = pd.DataFrame(lengths, stored.index, ["innings", "is_shortened"]).convert_dtypes()
        new = new.assign(game_id=stored.index, digest=digests["pitching_lines"] + ":" + digests["batting_lines"])
        lists = {name: new[name].to_numpy(object, na_value=None).tolist() for name in new.columns}
        conn.execute(UPDATE_GAMES, lists, prepare=False)
    differs = digests != stored
    changed = (differs & (stored != "")).any(axis=1)[differs.any(axis=1)]
    return dict(zip(changed.index.tolist(), changed.tolist(), strict=True))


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
