"""A season's features: a row for each finished game and window, as they stood at that window's moment."""

from collections.abc import Sequence
from datetime import datetime

import pandas as pd

from arena.context import Arena
from arena.errors import ArenaError
from arena.facts.lookback import lookback
from arena.facts.reader import read_facts, read_games
from arena.forecasts.cache import cached_by_game, facts_digest
from arena.seasons import name_seasons
from features.build import build_features
from features.facts import CALLED_OFF, OVER_AFTER, Facts
from memory.frames import read_frame
from models.arrays import among

TURN_ORDER = ["game_date", "moment", "game_id"]


def finished_games(arena: Arena, seasons: Sequence[int]) -> pd.DataFrame:
    """The seasons' games whose results are known. There must be some."""
    games = read_games(arena.conn, arena.now(), seasons=seasons)
    games = games[games["result_known_at"] <= arena.now()]
    if games.empty:
        named = name_seasons(seasons)
        raise ArenaError(
            f"No finished game of {named} is loaded. Run `arena fetch --seasons {named}` or `arena import`."
        )
    return games


def season_features(arena: Arena, season: int) -> pd.DataFrame:
    """game_id, window, moment, game_date and every feature."""

    def build(game_ids: list[str]) -> pd.DataFrame:
        facts = read_facts(arena.conn, lookback(season), arena.now())
        asks = _past_turns(arena, facts, season, arena.now())
        asks = asks[among(asks["game_id"], game_ids)]
        return asks.join(build_features(facts, asks))

    def inputs(then: Arena) -> str:
        return facts_digest(then.conn, lookback(season), then.now())

    return cached_by_game(arena, f"features {season}", season, inputs, build, TURN_ORDER)


def live_moments(arena: Arena, season: int) -> pd.DataFrame:
    """game_id, decision_window and predicted_at for each turn that the live run played before first pitch."""
    return read_frame(
        arena.conn,
        """SELECT game_id, decision_window, predicted_at FROM predictions JOIN games USING (game_id)
           WHERE run = 'live' AND season = %s AND predicted_at < starts_at""",
        [season],
    )


def _past_turns(arena: Arena, facts: Facts, season: int, now: datetime) -> pd.DataFrame:
    """A game that the live run played is replayed at the moments at which it did, so it finds the same facts."""
    games = facts.games[facts.games["season"] == season].set_index("game_id")
    day_is_over = games["game_date"].dt.tz_localize("UTC") + OVER_AFTER <= now
    games = games[(games["status"] == "final") | (games["status"].isin(CALLED_OFF) & day_is_over)]
    live = live_moments(arena, season).set_index("game_id")

    def moments(window: str) -> pd.Series:
        played = live.loc[live["decision_window"] == window, "predicted_at"]
        return played.reindex(games.index).fillna(games[f"{window}_at"])

    morning, late = moments("morning"), moments("late")
    windows = {"morning": morning, "late": late.where(late > morning, morning)}
    turns = [
        pd.DataFrame({"window": window, "moment": moment, "game_date": games["game_date"]}).reset_index()
        for window, moment in windows.items()
    ]
    return pd.concat(turns, ignore_index=True)
