"""Forecasts that the user imported under a name. Each is known from the moment at which it was read."""

from collections.abc import Iterable
from datetime import datetime

import pandas as pd

from arena.db.connection import Connection
from arena.errors import ArenaError
from memory.frames import read_frame
from models.forecaster import built_in_names, forecaster_named, is_imported, is_python


def read_imported(conn: Connection, name: str, moment: datetime, seasons: Iterable[int]) -> pd.DataFrame:
    """game_id, read_at, in_time, home_win_probability and expected_total, oldest first."""
    query = """SELECT game_id, read_at, in_time, home_win_probability, expected_total
               FROM imported_forecasts JOIN games USING (game_id)
               WHERE forecaster = %s AND read_at <= %s AND season = ANY(%s::smallint[]) ORDER BY read_at, game_id"""
    return read_frame(conn, query, [name, moment, [int(season) for season in seasons]])


def imported_names(conn: Connection) -> list[str]:
    return [name for (name,) in conn.execute("SELECT DISTINCT forecaster FROM imported_forecasts ORDER BY 1")]


def imported_seasons(conn: Connection, name: str) -> list[int]:
    query = "SELECT DISTINCT season FROM imported_forecasts JOIN games USING (game_id) WHERE forecaster = %s ORDER BY 1"
    return [season for (season,) in conn.execute(query, [name])]


def check_forecaster(conn: Connection, name: str) -> None:
    """Refuse a name that is neither built in, imported, nor Python that loads."""
    if is_python(name):
        try:
            forecaster_named(name)
        except ValueError as error:
            raise ArenaError(f"{str(error)[0].upper()}{str(error)[1:].rstrip('.')}.") from error
    elif is_imported(name) and name not in imported_names(conn):
        raise ArenaError(
            f"There is no forecaster {name!r}. Choose from {', '.join([*built_in_names(), *imported_names(conn)])}, "
            "write module:name for one in Python, or run `arena forecasts import FILE --as NAME`."
        )
