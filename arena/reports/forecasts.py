"""A run's morning forecasts against what happened, and against the closing moneyline."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from arena.db.connection import Connection
from arena.facts.reader import read_quotes
from arena.reports.standings.runs import Period
from memory.frames import read_frame
from models.markets.close import CLOSING_MINUTES, closing_quotes
from models.markets.consensus import home_chances

MOST_POINTS = 300
GAMES_A_BIN, MOST_BINS = 100, 10
LONGEST_WINDOW = 1000

# A game that had no morning forecast is scored by its late one.
GAMES = """
    SELECT DISTINCT ON (game_date, game_id) game_id, season, game_date, starts_at, scheduled_innings,
           home_win_probability AS model, (home_runs > away_runs)::int AS home_won
    FROM predictions JOIN games USING (game_id)
    WHERE run = %(run)s AND game_date BETWEEN %(first_day)s AND %(last_day)s AND status = 'final'
      AND home_runs <> away_runs
    ORDER BY game_date, game_id, predicted_at
"""


@dataclass(frozen=True)
class Scorecard:
    """Where some games have a close, only those are scored, so that model and market sit the same exam."""

    forecast_games: int
    scored_games: int
    losses: dict[str, float]  # log loss of model, market (NaN with no close) and constant
    gap_margin: float  # half the 95% interval of the model's loss less the market's
    calibration: pd.DataFrame  # who, forecast, happened, low, high, games
    window: int
    rolling: pd.DataFrame  # step, game_date, model, market: mean log loss over the last `window` games
    seasons: pd.DataFrame  # season, games, model, market


def scorecard(conn: Connection, period: Period) -> Scorecard | None:
    """None until a forecast game is final."""
    games = read_frame(conn, GAMES, vars(period))
    if games.empty:
        return None
    quotes = read_quotes(conn, games.starts_at.max(), game_ids=games.game_id, last=CLOSING_MINUTES)
    close = home_chances(closing_quotes(quotes, games))
    games["market"] = close.reindex(games.game_id).to_numpy()
    scored = games.dropna(subset="market").reset_index(drop=True) if len(close) else games
    chances = scored[["model", "market"]].assign(constant=scored.home_won.mean())
    losses = -np.log(chances.where(scored.home_won == 1, 1 - chances, axis=0))
    window = min(LONGEST_WINDOW, max(len(scored) // 4, 1))
    rolling = losses[["model", "market"]].rolling(window).mean().assign(game_date=scored.game_date).iloc[window - 1 :]
    by_season = losses.groupby(scored.season)
    return Scorecard(
        forecast_games=len(games),
        scored_games=len(scored),
        losses=losses.mean().to_dict(),
        gap_margin=1.96 * (losses.model - losses.market).sem(),
        calibration=pd.concat(_calibration(scored, who) for who in ["model", "market"][: 1 + bool(len(close))]),
        window=window,
        rolling=rolling.iloc[:: -(-len(rolling) // MOST_POINTS)].reset_index(names="step"),
        seasons=by_season[["model", "market"]].mean().assign(games=by_season.size()).reset_index(),
    )


def _calibration(games: pd.DataFrame, who: str) -> pd.DataFrame:
    """Bins of equal numbers of games, each with the 95% range of what would happen if its forecasts were right."""
    count = int(np.clip(len(games) // GAMES_A_BIN, 1, MOST_BINS))
    place = (games[who].rank(method="first") - 1) * count // len(games)
    bins = games.groupby(place).agg(forecast=(who, "mean"), happened=("home_won", "mean"), games=("home_won", "size"))
    margin = 1.96 * np.sqrt(bins.forecast * (1 - bins.forecast) / bins.games)
    return bins.assign(who=who, low=bins.forecast - margin, high=bins.forecast + margin).reset_index(drop=True)
