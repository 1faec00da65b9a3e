"""The runs that have decisions, and the stretch of one that is being looked at."""

from dataclasses import dataclass, replace
from datetime import date

from psycopg.rows import class_row

from arena.db.connection import Connection
from arena.errors import ArenaError

NOTHING_YET = "No decisions yet. Run `arena slate` for today's games, `arena backtest` for past ones, or `arena demo`."


@dataclass(frozen=True)
class Period:
    """Some days of a run, both ends included."""

    run: str
    first_day: date = date.min
    last_day: date = date.max

    def in_season(self, season: int) -> "Period":
        return replace(
            self, first_day=max(self.first_day, date(season, 1, 1)), last_day=min(self.last_day, date(season, 12, 31))
        )


@dataclass(frozen=True)
class Run:
    name: str
    is_what_if: bool
    is_rehearsal: bool
    first_day: date
    last_day: date
    seasons: list[int]


def played_runs(conn: Connection) -> list[Run]:
    """The live run if it has begun, then the backtests, latest first, and last `tracked`, which has no forecasts."""
    # A game's id begins with its date, so the log's key gives a run's ends and seasons without a scan.
    query = """
        SELECT run AS name, on_archives AS is_what_if, coalesce(is_rehearsal, false) AS is_rehearsal,
               first.game_date AS first_day, last.game_date AS last_day,
               ARRAY(SELECT season FROM generate_series(first.season::int, last.season) season
                     WHERE (SELECT min(game_id) FROM decisions WHERE run = runs.run AND game_id >= season::text)
                           LIKE season || '%') AS seasons
        FROM runs
        JOIN games first ON first.game_id = (SELECT min(game_id) FROM decisions WHERE run = runs.run)
        JOIN games last ON last.game_id = (SELECT max(game_id) FROM decisions WHERE run = runs.run)
        ORDER BY run = 'live' DESC, run = 'tracked', created_at DESC
    """
    return conn.cursor(row_factory=class_row(Run)).execute(query).fetchall()


def find_run(conn: Connection, name: str | None = None) -> Run | None:
    """The run of that name; with none, `live`, or the latest run while that is empty. None if it has no decisions."""
    runs = played_runs(conn)
    found = next((run for run in runs if name in (None, run.name)), None)
    if not found and name and not conn.execute("SELECT 1 FROM runs WHERE run = %s", [name]).fetchone():
        known = f"Choose from: {', '.join(run.name for run in runs)}." if runs else NOTHING_YET
        raise ArenaError(f"There is no run named {name!r}. {known}")
    return found


def is_rehearsal(conn: Connection) -> bool:
    """Whether this database's live run was played on a moved clock, or by the demo."""
    return bool(conn.execute("SELECT 1 FROM runs WHERE is_rehearsal").fetchone())
