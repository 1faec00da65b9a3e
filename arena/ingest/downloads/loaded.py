"""What history the database holds already. The facts themselves say, so imported files count as fetched ones do."""

from collections.abc import Iterable
from dataclasses import dataclass

from arena.db.connection import Connection
from arena.ingest.files.odds.schedule import EARLIEST_END
from features.facts import CALLED_OFF

# The shortest season, 2020's, had 898 games. A few box scores may be lacking at any source, for good.
FEWEST_GAMES, ENOUGH = 800, 0.98


@dataclass(frozen=True)
class Loaded:
    whole: set[int]  # seasons with their games and box scores to the end, from either source
    from_retrosheet: set[int]  # those of them that are Retrosheet's


def read_loaded(conn: Connection) -> Loaded:
    month, day = EARLIEST_END
    rows = conn.execute(
        """SELECT season, avg((retrosheet_id IS NOT NULL)::int) >= %(enough)s
           FROM games, LATERAL (SELECT coalesce(box_digest LIKE '_%%:_%%', false) AS has_both_kinds) box
           WHERE NOT is_postseason AND status <> ALL(%(called_off)s)
           GROUP BY season
           HAVING count(*) >= %(fewest)s AND avg(has_both_kinds::int) >= %(enough)s
              AND max(game_date) >= make_date(season, %(month)s, %(day)s)""",
        {"enough": ENOUGH, "fewest": FEWEST_GAMES, "month": month, "day": day, "called_off": list(CALLED_OFF)},
    ).fetchall()
    return Loaded({season for season, _ in rows}, {season for season, is_theirs in rows if is_theirs})


def without_box_scores(conn: Connection, seasons: Iterable[int]) -> list[int]:
    """Those of the seasons in which most finished games have only a score, as from a game log or a schedule."""
    query = """SELECT season FROM games WHERE season = ANY(%s::smallint[]) AND status = 'final'
               GROUP BY season HAVING count(box_digest) < count(*) / 2.0 ORDER BY season"""
    return [season for (season,) in conn.execute(query, [list(seasons)])]


def has_archive_prices(conn: Connection, season: int) -> bool:
    [(share,)] = conn.execute(
        """SELECT avg((EXISTS (SELECT FROM quotes q WHERE q.game_id = g.game_id AND stamp = 'morning'))::int)
           FROM games g WHERE season = %s AND status = 'final' AND NOT is_postseason""",
        [season],
    )
    return share is not None and share >= ENOUGH


def lacks_register(conn: Connection) -> bool:
    """Whether the latest starters want a birthday, which comes with the register's join of the two sources' ids."""
    [(share,)] = conn.execute(
        """WITH latest AS (SELECT player FROM starters WHERE player IS NOT NULL ORDER BY game_id DESC LIMIT 5000),
                known AS (SELECT unnest(ARRAY[player, retrosheet_id]) AS player FROM players WHERE born IS NOT NULL)
           SELECT avg((player IN (SELECT player FROM known WHERE player IS NOT NULL))::int) FROM latest"""
    )
    return share is not None and share < ENOUGH
