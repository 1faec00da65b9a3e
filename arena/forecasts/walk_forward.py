"""Forecasts, each from the fit that was in force on its game's day."""

import numpy as np
import pandas as pd

from arena.context import Arena
from arena.facts.lookback import lookback, seasons_needed
from arena.facts.reader import read_facts, read_games
from arena.forecasts.cache import cached, digest, facts_digest
from arena.forecasts.fits import fit_for
from arena.forecasts.inputs import live_moments, season_features
from features.build import build_features
from features.catalogue import FEATURE_NAMES
from features.facts import Facts
from models.forecasters.house.refits import refit_date
from models.markets.looks import look_moments

NO_FORECAST = {
    "home_win_probability": np.nan,
    "expected_total": np.nan,
    "contributions": "[]",
    "fit_key": "",
    "trained_through": np.datetime64("NaT", "us"),
}


def forecast(arena: Arena, facts: Facts, asks: pd.DataFrame) -> pd.DataFrame:
    """`asks` (game_id, moment and game_date, all of one season) with their features and forecasts."""
    rows = asks.join(build_features(facts, asks))
    return rows.join(_predicted(arena, rows))


def season_forecasts(arena: Arena, season: int) -> pd.DataFrame:
    """`season_features` with each row's forecast, which is NaN where too little history came before."""
    rows = season_features(arena, season)
    inputs = _facts_behind(arena, season, rows)
    return rows.join(cached(arena.conn, f"forecasts {season}", inputs, lambda: _predicted(arena, rows)))


def played_forecasts(arena: Arena, season: int, quotes: pd.DataFrame) -> pd.DataFrame:
    """`season_forecasts` as a backtest plays them: each turn at its look at these prices, with that moment's facts.

    The model is trained on the unmoved turns, so no import of prices changes a fit.
    """
    rows = season_forecasts(arena, season)
    moments = _played_moments(arena, season, rows, quotes)
    asks = rows[["game_id", "window", "moment", "game_date"]].assign(moment=moments)[moments != rows["moment"]]
    if asks.empty:
        return rows
    moved = cached(
        arena.conn,
        f"forecasts {season} at looks",
        digest(_facts_behind(arena, season, rows), asks.to_csv()),
        lambda: forecast(arena, read_facts(arena.conn, lookback(season), arena.now()), asks),
    )
    rows = pd.concat([rows.drop(asks.index), moved])
    return rows.sort_values(
        ["game_date", "moment", "game_id", "window"], ascending=[True, True, True, False], ignore_index=True
    )


def _played_moments(arena: Arena, season: int, rows: pd.DataFrame, quotes: pd.DataFrame) -> pd.Series:
    """A turn that the live run played keeps its moment, and so does a morning that it passed over."""
    starts = read_games(arena.conn, arena.now(), seasons=[season]).set_index("game_id")["starts_at"]
    turns, live = rows[["game_id", "window", "moment"]].join(starts, "game_id"), live_moments(arena, season)
    is_morning = turns["window"] == "morning"
    was_live = turns["game_id"].isin(live.loc[live["decision_window"] == "late", "game_id"])
    was_live |= is_morning & turns["game_id"].isin(live["game_id"])
    moments = look_moments(turns, quotes).mask(was_live, turns["moment"])
    morning = moments.where(is_morning).groupby(turns["game_id"]).transform("max")
    return moments.where(moments > morning, morning)


def _facts_behind(arena: Arena, season: int, rows: pd.DataFrame) -> str:
    first_day = rows["game_date"].min().date() if len(rows) else pd.Timestamp(season, 12, 31).date()
    return facts_digest(arena.conn, seasons_needed(first_day), arena.now())


def _predicted(arena: Arena, rows: pd.DataFrame) -> pd.DataFrame:
    parts = [pd.DataFrame(NO_FORECAST, index=rows.index[:0])]
    for _, period in rows.groupby([refit_date(day) for day in rows["game_date"].dt.date]) if len(rows) else ():
        fit = fit_for(arena, period["game_date"].min().date())
        if fit is None:
            parts.append(pd.DataFrame(NO_FORECAST, index=period.index))
        else:
            predicted = fit.ensemble.predict(period[list(FEATURE_NAMES)]).set_axis(period.index)
            parts.append(predicted.assign(fit_key=fit.key, trained_through=np.datetime64(fit.trained_through, "us")))
    return pd.concat(parts).loc[rows.index]
