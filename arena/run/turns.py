"""Turns: a game in a window, with all that an agent may know of it. Live days and backtests build them alike."""

from datetime import datetime
from functools import cache

import numpy as np
import pandas as pd

from agents.engine.board import Board
from arena.context import DAY_STARTS, Arena
from arena.facts.reader import read_games, read_starters
from arena.forecasts.cache import cached, digest, quotes_digest
from arena.forecasts.market_view import TURN_FORECAST, TURN_GAME, learned_digest, with_market_view
from arena.run.day.jobs import last_run
from features.catalogue import FEATURE_NAMES
from features.facts import CALLED_OFF
from models.markets.offers import offers
from models.markets.packed import Quotes

NEWS_COLUMNS = ["news_action", "news_hurts", "news_multiplier", "news_reason"]
NEVER = pd.Timestamp("2262-01-01", tz="UTC")
NOT_KNOWN = np.iinfo(np.int64).min  # NaT as a whole number, which any moment beats


def make_turns(arena: Arena, forecasts: pd.DataFrame) -> pd.DataFrame:
    """A turn for each forecast, which must be in order of day, moment and game, and on the same index."""
    seasons = forecasts["game_date"].dt.year.unique().tolist()
    games = read_games(arena.conn, arena.now(), seasons=seasons)
    turns = forecasts[[*TURN_FORECAST, "contributions"]].merge(games[TURN_GAME], how="left")
    starters = read_starters(arena.conn, arena.now(), game_ids=turns["game_id"].unique().tolist())
    home, away = (starter_at(starters, turns["game_id"], turns["moment"], is_home) for is_home in (True, False))
    changed_at = pd.concat([home["changed_at"], away["changed_at"]], axis="columns").max(axis="columns")
    return turns.assign(
        home_starter=home["name"],
        away_starter=away["name"],
        home_starter_id=home["player"],
        away_starter_id=away["player"],
        has_started=turns["moment"] >= turns["starts_at"],
        starters_announced=home["player"].notna() & away["player"].notna(),
        starter_changed_at=changed_at.astype("datetime64[us, UTC]"),
        last_game_missing=lacks_a_last_result(arena, games, turns["game_id"], turns["moment"]),
    )


def make_board(
    arena: Arena, turns: pd.DataFrame, forecasts: pd.DataFrame, signals: pd.DataFrame, quotes: Quotes
) -> Board:
    turns = with_market_view(arena, turns.join(signals[NEWS_COLUMNS]), quotes)
    offered = offers(turns, quotes, arena.settings.arena_book, arena.settings.books)
    return Board.build(turns, offered, forecasts[list(FEATURE_NAMES)])


def stored_board(
    arena: Arena, turns: pd.DataFrame, forecasts: pd.DataFrame, signals: pd.DataFrame, quotes: Quotes
) -> Board:
    """`make_board` for past seasons. The latest one is kept, as they are played again and again with other agents."""
    priced_at = arena.settings.arena_book, sorted(arena.settings.books)
    inputs = digest(quotes_digest(quotes, turns, signals[NEWS_COLUMNS]), learned_digest(arena, turns), priced_at)
    made = cache(lambda: make_board(arena, turns, forecasts, signals, quotes))
    viewed = cached(arena.conn, "past turns", inputs, lambda: made().turns)
    offered = cached(arena.conn, "past offers", inputs, lambda: made().offers)
    return Board.build(viewed, offered, forecasts[list(FEATURE_NAMES)])


def starter_at(
    starters: pd.DataFrame, game_ids: pd.Series, moments: pd.Series | datetime, is_home: bool
) -> pd.DataFrame:
    """Who was announced at each moment, and when he last replaced somebody else. On the index of `game_ids`."""
    side = starters[starters["is_home"] == is_home]
    before = side.groupby("game_id")["player"].shift()
    changed_at = side["known_at"].where(before.notna() & (before != side["player"]))
    side = side.assign(changed_at=changed_at.groupby(side["game_id"]).ffill())
    asked = pd.DataFrame({"game_id": game_ids, "moment": moments})
    asked = asked.astype({"game_id": "str", "moment": "datetime64[us, UTC]"}).sort_values("moment")
    found = pd.merge_asof(asked, side, left_on="moment", right_on="known_at", by="game_id")
    return found.reindex(columns=["player", "name", "changed_at"]).set_axis(asked.index).loc[game_ids.index]


def lacks_a_last_result(
    arena: Arena, games: pd.DataFrame, game_ids: pd.Series, moments: pd.Series | datetime
) -> pd.Series:
    """Whether, at its moment, the model lacks a game of either club's previous playing day. On `game_ids`' index.

    A result that has been fetched is lacking until it counts as known. A game that was suspended, or that the
    schedule still showed in progress after its day had ended, is held up, not lacking.
    """
    read_at = last_run(arena, "settle", clean=True)
    read_on = pd.Timestamp((read_at - DAY_STARTS).date()) if read_at else pd.Timestamp.min
    played = games[~games["status"].isin(CALLED_OFF)]
    if played.empty:
        return pd.Series(False, game_ids.index)
    is_missing = (played["status"] == "scheduled") | ((played["status"] == "live") & (played["game_date"] >= read_on))
    known_at = played["result_known_at"].where(played["ended_on"] == played["game_date"]).mask(is_missing, NEVER)
    # Each club's playing days in order, with when the day's last result was known.
    clubs = np.concatenate([played["home"].to_numpy(str), played["away"].to_numpy(str)])
    club_seasons = pd.factorize(clubs)[0] * 10_000 + np.tile(played["season"].to_numpy(int), 2)
    dates = np.tile(played["game_date"].to_numpy("datetime64[D]").view(np.int64), 2)
    days, day_of = np.unique(np.column_stack([club_seasons, dates]), axis=0, return_inverse=True)
    day_known_at = np.full(len(days), NOT_KNOWN)
    np.maximum.at(day_known_at, day_of, np.tile(known_at.to_numpy("datetime64[us]").view(np.int64), 2))
    before = np.append(NOT_KNOWN, np.where(days[1:, 0] == days[:-1, 0], day_known_at[:-1], NOT_KNOWN))
    ready_at = before[day_of].reshape(2, -1).max(axis=0).view("datetime64[us]")
    return (
        pd.Series(ready_at, played["game_id"]).dt.tz_localize("UTC").reindex(game_ids).set_axis(game_ids.index)
        > moments
    )
