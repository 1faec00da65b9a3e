"""The tables of facts. Each is declared once, as a field of `Facts`: reading, cutting off and cache keys follow."""

from dataclasses import dataclass, fields, replace
from datetime import datetime, timedelta
from typing import Annotated, NamedTuple, get_args

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

PITCHING_COUNTS = (
    "outs batters_faced hits doubles triples homers runs earned_runs walks intentional_walks strikeouts "
    "hit_batters wild_pitches saves"
).split()
BATTING_COUNTS = (
    "plate_appearances at_bats hits doubles triples homers walks intentional_walks hit_by_pitch strikeouts "
    "sacrifice_flies steals caught_stealing double_plays"
).split()
CALLED_OFF = ("postponed", "cancelled")
# A day's results count as known from this long after the next midnight, UTC, whatever their source.
RESULTS_ARRIVE = timedelta(hours=10)
# A game that was called off was still open for bets on its day. It counts as over when a result would have.
OVER_AFTER = timedelta(days=1) + RESULTS_ARRIVE
RESULT_COLUMNS = ["home_runs", "away_runs", "innings", "ended_on", "result_known_at"]


class Table(NamedTuple):
    """A row is known at its `known_at`, or in a table without that column, with its game's result.

    It belongs to its game's season, or without a `game_id`, to the year in which it became known.
    """

    stored_as: str
    columns: list[str]  # as they are selected, with the row's key first
    is_box_score: bool = False  # `games.box_digest` changes with its rows, so that they need not be read to tell


SIDE = ["game_id", "is_home"]
WEATHER = ["temperature_c", "wind_kph", "wind_out_kph", "rain_chance", "roof_closed::int::real AS roof_closed"]
BY_INNING = [f"array_to_string({side}_by_inning, ' ') AS {side}_by_inning" for side in ("away", "home")]
# History saw it at the park, so it is no forecast or announcement, and no morning knows it.
IS_OBSERVED = "stamp = 'late' AS is_observed"


@dataclass(frozen=True)
class Facts:
    """What features are built from. It holds no price.

    Days are naive midnights and moments are in UTC, both in microseconds. A `player` is a text id, the same in every
    table, and `players` are such ids with spaces between. A `sequence` of 1 started, and a starter who is null was
    withdrawn. Where a game has several rows of starters, lineups or weather, the latest known one holds.
    """

    games: pd.DataFrame  # the reader's GAME_COLUMNS, status, and RESULT_COLUMNS, which are null until it is final
    players: pd.DataFrame  # player, name, born
    pitching: Annotated[pd.DataFrame, Table("pitching_lines", [*SIDE, "sequence", "player", *PITCHING_COUNTS], True)]
    batting: Annotated[
        pd.DataFrame, Table("batting_lines", [*SIDE, "slot", "sequence", "player", *BATTING_COUNTS], True)
    ]
    line_scores: Annotated[pd.DataFrame, Table("line_scores", ["game_id", *BY_INNING])]
    starters: Annotated[pd.DataFrame, Table("starters", [*SIDE, "player", "known_at"])]
    lineups: Annotated[pd.DataFrame, Table("lineups", [*SIDE, "players", "known_at", IS_OBSERVED])]
    weather: Annotated[pd.DataFrame, Table("weather", ["game_id", *WEATHER, "known_at", IS_OBSERVED])]
    rosters: Annotated[pd.DataFrame, Table("rosters", ["club", "players", "known_at"])]

    @classmethod
    def tables(cls) -> dict[str, Table]:
        return {each.name: get_args(each.type)[1] for each in fields(cls) if each.name not in ("games", "players")}

    def as_of(self, moment: datetime, window: str = "late") -> "Facts":
        """Only what was known at the moment. A game whose result was not known yet reads as scheduled."""
        games = self.games.copy()
        known = games["result_known_at"] <= moment
        for column in RESULT_COLUMNS:
            games[column] = games[column].where(known)
        games.loc[~known & ~games["status"].isin(CALLED_OFF), "status"] = "scheduled"
        finished = pa.array(games.loc[known, "game_id"].to_numpy(object), pa.large_string())

        def is_finished(rows: pd.DataFrame) -> np.ndarray:
            """`isin` would turn each of the ids into a Python object."""
            return np.asarray(pc.is_in(pa.array(rows["game_id"].astype("str")), finished))

        def cut(rows: pd.DataFrame) -> pd.DataFrame:
            if window == "morning" and "is_observed" in rows:
                rows = rows.loc[~rows["is_observed"] | is_finished(rows)]
            return rows.loc[rows["known_at"] <= moment if "known_at" in rows else is_finished(rows)]

        return replace(self, games=games, **{name: cut(getattr(self, name)) for name in self.tables()})
