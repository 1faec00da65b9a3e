"""Storing pitching and batting lines, from whichever source."""

import hashlib
from itertools import pairwise

import numpy as np
import pandas as pd

from arena.db.connection import Connection
from arena.facts.arrays import text_array
from features.facts import BATTING_COUNTS, PITCHING_COUNTS
from memory.frames import copy_frame

KINDS = [("pitching_lines", ["sequence", *PITCHING_COUNTS]), ("batting_lines", ["slot", "sequence", *BATTING_COUNTS])]

# In history the actual starter stands in for the probable one, and the actual lineup for the posted one.
# A side whose announcements were fetched has the real thing, and gets no stand-in.
# Each looks its lines up game by game: tables that are being filled have no statistics by which to plan a join.
STAND_IN_STARTERS = """
INSERT INTO starters (game_id, is_home, player, known_at, stamp)
SELECT game_id, is_home, player, morning_at, 'morning' FROM games g, LATERAL (
    SELECT is_home, player, sequence FROM pitching_lines WHERE game_id = g.game_id OFFSET 0) p
WHERE game_id = ANY(%(games)s) AND sequence = 1
  AND (game_id, is_home) NOT IN (SELECT game_id, is_home FROM starters WHERE game_id = ANY(%(games)s))
ON CONFLICT DO NOTHING"""
STAND_IN_LINEUPS = """
INSERT INTO lineups (game_id, is_home, players, known_at, stamp)
SELECT game_id, is_home, players, late_at, 'late' FROM games g, LATERAL (
    SELECT is_home, string_agg(player, ' ' ORDER BY slot) AS players FROM batting_lines
    WHERE game_id = g.game_id AND sequence = 1 GROUP BY is_home HAVING count(*) = 9) b
WHERE game_id = ANY(%(games)s)
  AND (game_id, is_home) NOT IN (SELECT game_id, is_home FROM lineups WHERE game_id = ANY(%(games)s))
ON CONFLICT DO NOTHING"""
STAND_INS = {
    "pitching_lines": ["DELETE FROM starters WHERE game_id = ANY(%(games)s) AND stamp = 'morning'", STAND_IN_STARTERS],
    "batting_lines": ["DELETE FROM lineups WHERE game_id = ANY(%(games)s) AND stamp = 'late'", STAND_IN_LINEUPS],
}
# The digest is the pitching lines' and the batting lines', with a colon between.
STORED_DIGESTS = """
SELECT game_id, split_part(digest, ':', 1), split_part(digest, ':', 2)
FROM games, coalesce(box_digest, '') digest WHERE game_id = ANY(%s)"""
UPDATE_GAMES = """
UPDATE games g SET (box_digest, innings, is_shortened) = (digest, coalesce(n, innings), coalesce(short, is_shortened))
FROM unnest(%(games)s::text[], %(digests)s::text[], %(innings)b::smallint[], %(shortened)b::boolean[])
     new (game_id, digest, n, short)
WHERE g.game_id = new.game_id AND g.game_id = ANY(%(games)s)
  AND (box_digest IS DISTINCT FROM digest OR n IS NOT NULL AND (innings, is_shortened) IS DISTINCT FROM (n, short))"""


class BoxScoreWriter:
    """Stores lines as they come, and updates each game's own row once, however many files tell of it.

    Use it within one transaction, and `finish` before anything else reads the games' digests or lengths.
    """

    def __init__(self, conn: Connection) -> None:
        self.conn = conn
        self._digests: dict[str, list[str]] = {}
        self._lengths: dict[str, tuple[int, bool]] = {}

    def add(self, pitching: pd.DataFrame, batting: pd.DataFrame) -> dict[str, bool]:
        """As `store_box_scores`."""
        changed: dict[str, bool] = {}
        for kind, lines in enumerate((pitching, batting)):
            if len(lines):
                changed |= {game: had or changed.get(game, False) for game, had in self._replace(kind, lines).items()}
        return changed

    def note_lengths(self, lengths: pd.DataFrame) -> None:
        """`innings` and `is_shortened` by game, where only its lines tell them."""
        self._lengths |= {game: (int(innings), short) for game, innings, short in lengths.itertuples()}

    def finish(self) -> None:
        if self._digests:
            innings, shortened = zip(*(self._lengths.get(game, (None, None)) for game in self._digests), strict=True)
            new = {"games": text_array(self._digests), "digests": text_array(map(":".join, self._digests.values()))}
            self.conn.execute(UPDATE_GAMES, new | {"innings": [*innings], "shortened": [*shortened]}, prepare=False)
        self._digests, self._lengths = {}, {}

    def _replace(self, kind: int, lines: pd.DataFrame) -> dict[str, bool]:
        table, numbers = KINDS[kind]
        types = {"game_id": "str", "player": "str", "is_home": "bool"} | dict.fromkeys(numbers, "int16")
        lines = pd.DataFrame({name: lines[name].astype(dtype) for name, dtype in types.items()}, copy=False)
        arriving, changed = _digests(lines), {}
        self.conn.execute("SELECT pg_advisory_xact_lock(hashtext('box scores'))")
        for game, *stored in self.conn.execute(STORED_DIGESTS, [text_array(arriving)], prepare=False).fetchall():
            digests = self._digests.setdefault(game, stored)
            if digests[kind] != arriving[game]:
                changed[game], digests[kind] = bool(digests[kind]), arriving[game]
        games = {"games": text_array(changed)}
        self.conn.execute(f"DELETE FROM {table} WHERE game_id = ANY(%(games)s)", games, prepare=False)
        copy_frame(self.conn, table, lines if len(changed) == len(arriving) else lines[lines["game_id"].isin(changed)])
        for statement in STAND_INS[table]:
            self.conn.execute(statement, games, prepare=False)
        return changed


def store_box_scores(conn: Connection, pitching: pd.DataFrame, batting: pd.DataFrame) -> dict[str, bool]:
    """Store the lines of games that are in `games`. Gives each game that changed, and whether it lost stored lines.

    The frames have their tables' columns. A game's lines replace its stored ones where they differ. A game that
    is in only one of the frames keeps its lines of the other kind, so the two kinds may arrive apart.
    """
    writer = BoxScoreWriter(conn)
    with conn.transaction():
        changed = writer.add(pitching, batting)
        writer.finish()
    return changed


def _digests(lines: pd.DataFrame) -> dict[str, str]:
    """A digest of each game's lines, whatever their order."""
    hashed = pd.util.hash_pandas_object(lines.drop(columns="game_id"), index=False).to_numpy()
    codes, games = lines["game_id"].factorize()
    in_order, ends = hashed[codes.argsort(kind="stable")].tolist(), np.bincount(codes).cumsum().tolist()
    return {
        game: hashlib.blake2b(repr(sorted(in_order[start:end])).encode(), digest_size=8).hexdigest()
        for game, (start, end) in zip(games.tolist(), pairwise([0, *ends]), strict=True)
    }
