"""Keeping a file's forecasts under a name, each with whether it was read before its game's first pitch."""

from dataclasses import dataclass

import pandas as pd

from arena.context import Arena
from arena.db.connection import Connection
from arena.errors import ArenaError
from arena.facts.imported_forecasts import imported_names, read_imported
from arena.facts.reader import read_games
from arena.ingest.files.forecasts import ForecastFile
from arena.ingest.rehearsal import mark_database
from memory.frames import copy_frame, read_frame
from models.forecaster import FORECASTS, PLAIN_NAME, built_in_names

RIVALS = ("model", "open", "close", "constant")  # what the other rows of its scores are called

LISTED = """
    SELECT forecaster, count(*) AS games, count(*) FILTER (WHERE in_time) AS in_time,
           count(home_win_probability) AS win_probabilities, count(expected_total) AS totals,
           min(game_date)::text AS first_day, max(game_date)::text AS last_day
    FROM (SELECT DISTINCT ON (forecaster, game_id) * FROM imported_forecasts
          ORDER BY forecaster, game_id, read_at DESC) latest JOIN games USING (game_id)
    GROUP BY 1 ORDER BY 1"""


@dataclass(frozen=True)
class Stored:
    """Counts of games."""

    forecaster: str
    in_time: int
    self_reported: int
    unchanged: int
    too_late_to_change: int

    def __str__(self) -> str:
        parts = {
            "stored in time, before first pitch": self.in_time,
            "stored after first pitch, so they are marked self-reported and never play live": self.self_reported,
            "stored already": self.unchanged,
            "not changed, as the forecast that was in time stands once its game begins": self.too_late_to_change,
        }
        return f"{self.forecaster}: " + "; ".join(f"{count:,} {what}" for what, count in parts.items() if count) + "."


def store_forecasts(arena: Arena, name: str, file: ForecastFile) -> Stored:
    """A figure that the file does not give stays as it was, so totals may come in a file of their own."""
    _check_name(arena.conn, name)
    if file.forecasts.empty:
        raise ArenaError(f"{file.summary} Load the games with `arena fetch --seasons S`, and import it again.")
    with arena.conn.transaction():
        arena.conn.execute("LOCK imported_forecasts IN EXCLUSIVE MODE")
        now = arena.now()
        games = read_games(arena.conn, now, game_ids=file.forecasts.index).set_index("game_id")
        before = read_imported(arena.conn, name, now, games["season"].unique())
        before = before.drop_duplicates("game_id", keep="last").set_index("game_id").reindex(games.index)
        rows = file.forecasts.reindex(games.index).fillna(before[FORECASTS])
        is_same = rows.fillna(-1).eq(before[FORECASTS].fillna(-1)).all(axis="columns")
        in_time = (games["starts_at"] > now) & (games["status"] == "scheduled")
        stands = ~is_same & ~in_time & before["in_time"].eq(True)
        rows = rows.assign(forecaster=name, read_at=now, in_time=in_time, file=file.name)[~is_same & ~stands]
        if rows["in_time"].any():
            mark_database(arena)  # a moved clock must not pass a forecast off as made in time
        arena.conn.execute(
            """DELETE FROM imported_forecasts
               WHERE forecaster = %s AND game_id = ANY(%s) AND (NOT in_time OR read_at = %s)""",
            [name, rows.index.tolist(), now],
        )
        copy_frame(arena.conn, "imported_forecasts", rows.reset_index())
    return Stored(name, *(int(its.sum()) for its in (rows["in_time"], ~rows["in_time"], is_same, stands)))


def list_forecasts(conn: Connection) -> pd.DataFrame:
    return read_frame(conn, LISTED)


def delete_forecasts(conn: Connection, name: str) -> None:
    """All of them or none, so that nobody keeps only the good ones. What a run logged of them stays."""
    if not conn.execute("DELETE FROM imported_forecasts WHERE forecaster = %s", [name]).rowcount:
        raise ArenaError(f"No forecasts were imported as {name!r}. `arena forecasts list` names those that were.")


def _check_name(conn: Connection, name: str) -> None:
    if not PLAIN_NAME.fullmatch(name):
        raise ArenaError(f"Can't call a forecaster {name!r:.60}. Use up to 40 letters, digits, _ or -.")
    if name.casefold() in (*built_in_names(), *RIVALS):
        raise ArenaError(f"The arena uses the name {name!r} itself. Choose another, such as my_{name}.")
    if alike := [other for other in imported_names(conn) if other != name and other.casefold() == name.casefold()]:
        raise ArenaError(f"There is a forecaster {alike[0]} already. Write `--as {alike[0]}`, or choose another name.")
