"""Storing runs by inning, from whichever source."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from arena.db.connection import Connection

# A few may be lacking at any source, for good.
ENOUGH = 0.98
STORE = """
WITH lines AS (
    SELECT game_id, club, runs::smallint[], (SELECT sum(each) FROM unnest(runs::smallint[]) each) AS total
    FROM unnest(%s::text[], %s::text[], %s::text[]) given (game_id, club, runs))
INSERT INTO line_scores AS old
SELECT DISTINCT ON (g.game_id) g.game_id, a.runs, h.runs
FROM games g JOIN lines a ON (a.game_id, a.club, a.total) = (g.game_id, g.away, g.away_runs)
             JOIN lines h ON (h.game_id, h.club, h.total) = (g.game_id, g.home, g.home_runs)
ON CONFLICT (game_id) DO UPDATE SET away_by_inning = excluded.away_by_inning, home_by_inning = excluded.home_by_inning
WHERE old IS DISTINCT FROM excluded"""


class ClubLine(NamedTuple):
    """By club, as sources may disagree about who was at home."""

    game_id: str
    club: str
    runs: Sequence[int]


def store_line_scores(conn: Connection, lines: Sequence[ClubLine]) -> int:
    """Store those of the games whose two lines add up to the stored final score, and return how many changed."""
    runs = ["{" + ",".join(map(str, line.runs)) + "}" for line in lines]
    given = [[line.game_id for line in lines], [line.club for line in lines], runs]
    return conn.execute(STORE, given, prepare=False).rowcount if lines else 0


def lacks_line_scores(conn: Connection, first_day: date, last_day: date) -> bool:
    """Whether the finished games of these days were stored without their innings."""
    query = """SELECT count(s.game_id) < %s * count(*) FROM games LEFT JOIN line_scores s USING (game_id)
               WHERE status = 'final' AND game_date BETWEEN %s AND %s"""
    return conn.execute(query, [ENOUGH, first_day, last_day]).fetchall() == [(True,)]
