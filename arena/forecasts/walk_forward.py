"""Forecasts, each from the fit that was in force on its game's day."""

from datetime import date, datetime
from functools import cache, partial

import numpy as np
import pandas as pd

from arena.context import Arena
from arena.facts.imported_forecasts import check_forecaster, read_imported
from arena.facts.lookback import lookback, seasons_needed
from arena.facts.my_tables import tables_state
from arena.facts.reader import (
    quotes_states,
    read_facts,
    read_games,
    read_many_quotes,
    read_quotes,
    read_starters,
    read_starts,
)
from arena.forecasts.cache import cached, cached_by_game, digest, facts_digest, quotes_digest
from arena.forecasts.fits import fit_for, recipe_digest
from arena.forecasts.inputs import live_moments, season_features
from arena.forecasts.my_columns import with_my_columns
from features.build import build_features
from features.facts import Facts
from models.arrays import among
from models.forecaster import HOUSE, NO_ANSWER, Past, forecaster_named, is_imported
from models.markets.close import CLOSING_MINUTES, closing_quotes
from models.markets.exchanges import books_first
from models.markets.looks import look_moments
from models.markets.packed import Quotes, of_games
from models.markets.prices import devig
from models.refits import refit_date

NO_FORECAST = NO_ANSWER | {"fit_key": "", "trained_through": np.datetime64("NaT", "us")}


def forecast(arena: Arena, facts: Facts, asks: pd.DataFrame, name: str = HOUSE, live: bool = True) -> pd.DataFrame:
    """`asks` (game_id, window, moment and game_date, all of one season) with their features and forecasts."""
    rows = asks.join(build_features(facts, asks))
    return rows.join(ask(arena, rows, name, live))


def season_forecasts(arena: Arena, season: int, name: str = HOUSE) -> pd.DataFrame:
    """`season_features` with each row's forecast, which is NaN where too little history came before."""
    rows = season_features(arena, season)
    inputs = forecasts_digest(arena, season, name)
    said = cached(arena.conn, f"forecasts {season}{whose(name)}", inputs, lambda: ask(arena, rows, name, live=False))
    return rows.join(said)


def played_forecasts(arena: Arena, season: int, quotes: Quotes, name: str = HOUSE) -> pd.DataFrame:
    """`season_forecasts` as a backtest plays them: each turn at its look at these prices, with that moment's facts.

    The model is trained on the unmoved turns, so no import of prices changes a fit.
    """
    rows = season_forecasts(arena, season, name)
    moments = _played_moments(arena, season, rows, quotes)
    asks = rows[["game_id", "window", "moment", "game_date"]].assign(moment=moments)[moments != rows["moment"]]
    if asks.empty:
        return rows
    asked = digest(pd.util.hash_pandas_object(asks).tolist())
    moved = cached(
        arena.conn,
        f"features {season} at looks",
        digest(facts_digest(arena.conn, lookback(season), arena.now()), asked),
        lambda: asks.join(build_features(read_facts(arena.conn, lookback(season), arena.now()), asks)),
    )
    said = cached(
        arena.conn,
        f"forecasts {season}{whose(name)} at looks",
        digest(forecasts_digest(arena, season, name), asked),
        lambda: ask(arena, moved, name, live=False),
    )
    rows = pd.concat([rows.drop(asks.index), moved.join(said)])
    return rows.sort_values(
        ["game_date", "moment", "game_id", "window"], ascending=[True, True, True, False], ignore_index=True
    )


def _played_moments(arena: Arena, season: int, rows: pd.DataFrame, quotes: Quotes) -> pd.Series:
    """A turn that the live run played keeps its moment, and so does a morning that it passed over."""
    starts = read_starts(arena.conn, season)
    turns, live = rows[["game_id", "window", "moment"]].join(starts, "game_id"), live_moments(arena, season)
    is_morning = turns["window"] == "morning"
    was_live = among(turns["game_id"], live.loc[live["decision_window"] == "late", "game_id"])
    was_live |= is_morning & among(turns["game_id"], live["game_id"])
    quotes = of_games(quotes, starts.index)
    looks = cached(
        arena.conn, f"looks {season}", quotes_digest(quotes, turns), lambda: look_moments(turns, quotes).to_frame("at")
    )
    moments = looks["at"].mask(was_live, turns["moment"])
    morning = moments.where(is_morning).groupby(turns["game_id"]).transform("max")
    return moments.where(moments > morning, morning)


def forecasts_digest(arena: Arena, season: int, name: str) -> str:
    """Of all that a forecaster's answers for the season's finished games depend on."""
    check_forecaster(arena.conn, name)
    imported = is_imported(name) and read_imported(arena.conn, name, arena.now(), [season]).to_csv()
    declared = forecaster_named(name)
    house = declared.corrects_house and [forecasts_digest(arena, year, HOUSE) for year in _remembered(season)]
    prices = (declared.sees_prices or house) and quotes_states(arena.conn, lookback(season), arena.now())
    facts = facts_digest(arena.conn, seasons_needed(date(season, 1, 1)), arena.now())
    tables = tables_state(arena.conn, forecaster_named(name).tables)
    return digest(recipe_digest(name), facts, tables, prices, imported, house)


def priced_digest(arena: Arena, season: int, name: str) -> str:
    """`forecasts_digest`, with the prices of the same games."""
    return digest(quotes_states(arena.conn, [season], arena.now()), forecasts_digest(arena, season, name))


def whose(name: str) -> str:
    return "" if name == HOUSE else f" by {name}"


def past_for(arena: Arena, name: str, season: int, moment: datetime, live: bool = True) -> Past:
    def quotes(*game_ids: str) -> Quotes:
        declared = forecaster_named(name)
        if not declared.sees_prices:
            return read_quotes(arena.conn, moment)
        read = read_many_quotes if declared.takes_packed else read_quotes
        return read(arena.conn, moment, seasons=[] if game_ids else lookback(season), game_ids=game_ids)

    def imported() -> pd.DataFrame:
        check_forecaster(arena.conn, name)
        rows = read_imported(arena.conn, name, moment, [season])
        return rows[rows["in_time"]] if live else rows

    def closes() -> pd.DataFrame:
        years = _remembered(season) if forecaster_named(name).corrects_house else []
        known = [_closes(arena, year) for year in quotes_states(arena.conn, years, arena.now())]
        return pd.concat(known).loc[lambda rows: rows["result_known_at"] <= moment] if known else pd.DataFrame()

    def starters(*game_ids: str) -> pd.DataFrame:
        games, named = (read(arena.conn, moment, game_ids=game_ids) for read in (read_games, read_starters))
        return games[["game_id", "home", "away"]].merge(named.astype({"game_id": str}), "left")

    facts = cache(lambda: read_facts(arena.conn, lookback(season), moment))
    return Past(facts, cache(quotes), imported, cache(closes), starters)


def _remembered(season: int) -> list[int]:
    """The seasons whose closes a forecaster may read. Each has to be forecast by the house first."""
    return [season - 1, season]


def _closes(arena: Arena, season: int) -> pd.DataFrame:
    """A season of `Past.closes`. Only the running season's changes, once a day."""

    def make(game_ids: list[str]) -> pd.DataFrame:
        games = read_games(arena.conn, arena.now(), game_ids=game_ids)
        games = games[(games["result_known_at"] <= arena.now()) & (games["status"] == "final")]
        quotes = read_quotes(arena.conn, arena.now(), game_ids=game_ids, last=CLOSING_MINUTES)
        last = books_first(closing_quotes(quotes[quotes["market"] == "moneyline"], games), ["game_id"])
        close = last.assign(close=devig(last["first_price"], last["second_price"])).groupby("game_id")["close"].mean()
        house = season_forecasts(arena, season).query("window == 'late'").set_index("game_id")["home_win_probability"]
        rows = games[["game_id", "result_known_at", "home", "away", "home_pitcher", "away_pitcher"]]
        return rows.join(close, "game_id").join(house.rename("house"), "game_id").dropna(subset=["close", "house"])

    inputs = partial(priced_digest, season=season, name=HOUSE)
    return cached_by_game(arena, f"closes {season}", season, inputs, make, ["result_known_at", "game_id"])


def ask(arena: Arena, rows: pd.DataFrame, name: str, live: bool = True) -> pd.DataFrame:
    """NO_FORECAST's columns for some turns with their features, on the same index.

    A forecast that was imported after its game's first pitch is no answer for the `live` run.
    """
    rows = with_my_columns(arena, rows, forecaster_named(name).tables)
    parts = [pd.DataFrame(NO_FORECAST, index=rows.index[:0])]
    for _, period in rows.groupby([refit_date(day) for day in rows["game_date"].dt.date]) if len(rows) else ():
        day = period["game_date"].min().date()
        if fit := fit_for(arena, day, name):
            past = past_for(arena, name, day.year, arena.now(), live)
            declared = forecaster_named(name)
            turns = period.assign(**ask(arena, period, HOUSE)[list(NO_ANSWER)]) if declared.corrects_house else period
            said = declared.answer(fit.model, turns, past)
            parts.append(said.assign(fit_key=fit.key, trained_through=np.datetime64(fit.trained_through, "us")))
        else:
            parts.append(pd.DataFrame(NO_FORECAST, index=period.index))
    return pd.concat(parts).loc[rows.index]
