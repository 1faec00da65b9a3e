"""What the arena has stored, as DataFrames. Those that show a view have its columns."""

from collections.abc import Collection, Iterable, Sequence

import pandas as pd

from arena.context import open_arena
from arena.db.connection import Connection
from arena.errors import ArenaError
from arena.forecasts.export import feature_table
from arena.forecasts.inputs import season_features
from arena.forecasts.my_columns import with_my_columns
from arena.reports.standings.runs import NOTHING_YET, Period, find_run
from arena.reports.standings.table import standings as read_standings
from arena.seasons import FIRST_SEASON, LAST_SEASON, parse_seasons
from memory.frames import read_frame
from models.markets.declared import MARKETS

Seasons = str | int | Iterable[int]
IN_SEASONS = "game_id IN (SELECT game_id FROM games WHERE season = ANY(%s::smallint[]))"


def games(seasons: Seasons | None = None) -> pd.DataFrame:
    """`game_log`: a row a game, with its result."""
    query = f"SELECT * FROM game_log WHERE {IN_SEASONS} ORDER BY game_date, starts_at, game_id"
    with open_arena() as arena:
        return read_frame(arena.conn, query, [years(seasons)])


def features(seasons: Seasons, window: str = "morning", tables: Sequence[str] = ()) -> pd.DataFrame:
    """A row for each finished game: game_id, the model's inputs and these tables' columns, as of that window."""
    with open_arena() as arena:
        table = feature_table(arena, years(seasons), one_window(window))
        if tables:
            turns = pd.concat(season_features(arena, year) for year in table["season"].unique().tolist())
            turns = turns.loc[turns["window"] == window, ["game_id", "window", "moment"]].reset_index(drop=True)
            mine = with_my_columns(arena, turns, [tables] if isinstance(tables, str) else tables)
            table = table.merge(mine.drop(columns=["window", "moment"]))
    return table.astype({"game_date": "datetime64[us]"})


def prices(seasons: Seasons | None = None, market: str | None = None) -> pd.DataFrame:
    """`price_log`: a row for each book's price on a side, oldest first."""
    markets = [_one_of("market", market, MARKETS)] if market else list(MARKETS)
    query = f"""SELECT * FROM price_log WHERE {IN_SEASONS} AND market = ANY(%s)
                ORDER BY known_at, game_id, market, book, subject, side"""
    with open_arena() as arena:
        return read_frame(arena.conn, query, [years(seasons), markets])


def log(run: str | None = None, seasons: Seasons | None = None) -> pd.DataFrame:
    """`decision_log`: every pick and skip of a run. That is `live` by default, or the latest while that is empty."""
    query = f"SELECT * FROM decision_log WHERE run = %s AND {IN_SEASONS} ORDER BY game_id, agent, subject"
    with open_arena() as arena:
        return read_frame(arena.conn, query, [_run(arena.conn, run), years(seasons)])


def standings(run: str | None = None, season: int | None = None) -> pd.DataFrame:
    """The view `standings` for a run, as `arena standings` ranks it."""
    with open_arena() as arena:
        period = Period(_run(arena.conn, run))
        period = period.in_season(season) if season else period
        return read_standings(arena.conn, period.run, period.first_day, period.last_day)


def years(seasons: Seasons | None) -> list[int]:
    """None is all of them."""
    if seasons is None:
        return list(range(FIRST_SEASON, LAST_SEASON + 1))
    is_several = isinstance(seasons, Iterable) and not isinstance(seasons, str)
    return parse_seasons(",".join(map(str, seasons)) if is_several else str(seasons))  # type: ignore[arg-type]


def one_window(window: str) -> str:
    return _one_of("window", window, ("morning", "late"))


def _one_of(what: str, value: str, choices: Collection[str]) -> str:
    if value not in choices:
        raise ArenaError(f"There is no {what} {value!r}. Choose from {', '.join(choices)}.")
    return value


def _run(conn: Connection, name: str | None) -> str:
    if found := find_run(conn, name):
        return found.name
    raise ArenaError(NOTHING_YET)
