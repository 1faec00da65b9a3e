"""The shared model's walk-forward forecasts, set beside results, the market and anybody else's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from arena.context import Arena
from arena.errors import ArenaError
from arena.facts.reader import read_quotes
from arena.forecasts.inputs import finished_games
from arena.forecasts.market_view import TURN_FORECAST
from arena.forecasts.walk_forward import season_forecasts
from arena.seasons import name_seasons
from features.groups.environment import has_extra_innings_runner
from models.evaluation import MODEL, Score, reliability, score_probabilities, score_runs, shared_games
from models.markets.close import closing_quotes
from models.markets.consensus import home_chances, median_books, with_opinions
from models.markets.offers import standing_quotes
from models.refits import MIN_TRAINING_GAMES
from models.runs import chances

HOME_WINS = "home wins"


@dataclass(frozen=True)
class Evaluation:
    scores: list[Score]
    bands: pd.DataFrame  # the model's reliability table for each question that is a probability
    summary: str


def evaluate(arena: Arena, seasons: Sequence[int], window: str, peer: pd.Series | None = None) -> Evaluation:
    """Score one window's forecasts. `peer` holds somebody else's home win probabilities by game_id, under its name."""
    games = _forecast_games(arena, seasons, window)
    quotes = read_quotes(arena.conn, arena.now(), seasons=seasons, with_opens=True)
    close = closing_quotes(quotes, games.reset_index()).sort_values("known_at", kind="stable")
    close = close.drop_duplicates(["game_id", "market", "book"], keep="last")
    mornings = games.reset_index().assign(window="morning", moment=lambda turns: turns["morning_moment"])
    opening = standing_quotes(mornings, quotes[quotes["market"] == "moneyline"]).query("is_good")

    winners = pd.DataFrame(
        {MODEL: games["home_win_probability"], "open": home_chances(opening), "close": home_chances(close)}, games.index
    )
    if peer is not None:
        if not peer.index.isin(games.index).any():
            raise ArenaError(f"{peer.name} forecasts no game that is being scored. Choose seasons that it covers.")
        winners[f"file {peer.name}"] = peer
    margin = games["home_runs"] - games["away_runs"]
    questions = {HOME_WINS: (_above(margin, 0), winners)}
    scored = shared_games(*questions[HOME_WINS])[0].index
    if len(scored) < (margin != 0).sum():
        questions[f"{HOME_WINS}, priced or not"] = (_above(margin, 0), winners[[MODEL]])

    # A game that was called early voids its total and run line.
    full = games[~games["is_shortened"]]
    total, margin = full["home_runs"] + full["away_runs"], margin[full.index]
    lines = median_books(with_opinions(close[close["market"] != "moneyline"].assign(occasion=close["game_id"])))
    totals, run_lines = (
        lines[lines["market"] == market].set_index("game_id").reindex(full.index) for market in ("total", "run_line")
    )

    def priced(market: str, line: pd.Series | float, **others: pd.Series) -> pd.DataFrame:
        win, total, innings = (full[name] for name in ("home_win_probability", "expected_total", "scheduled_innings"))
        first, _ = chances(win, total, innings, market, line, has_runner=has_extra_innings_runner(full))
        return pd.DataFrame({MODEL: first, **others}, full.index)

    questions |= {
        "over 8.5": (_above(total, 8.5), priced("total", 8.5)),
        "over the closing total": (
            _above(total, totals["line"]),
            priced("total", totals["line"], close=totals["probability"]),
        ),
        "home covers −1.5": (_above(margin, 1.5), priced("run_line", -1.5)),
        "home covers +1.5": (_above(margin, -1.5), priced("run_line", 1.5)),
        "home covers the closing run line": (
            _above(margin, -run_lines["line"]),
            priced("run_line", run_lines["line"], close=run_lines["probability"]),
        ),
    }
    # A total's line is near the median, which is below the mean. Its prices imply a mean, which is the fair rival.
    runs = pd.DataFrame(
        {MODEL: full["expected_total"], "closing line": totals["line"], "close's mean": totals["total"]}
    )
    scores = [score for name, question in questions.items() for score in score_probabilities(name, *question)]
    bands = [
        reliability(outcomes, forecasts[MODEL]).assign(question=name)
        for name, (outcomes, forecasts) in questions.items()
        if not name.startswith(f"{HOME_WINS},")
    ]
    if scored.empty:
        raise ArenaError("No game has both a winner and a forecast from everybody. Choose other seasons.")
    summary = (
        f"{len(scored):,} of {len(games):,} finished games have a winner and everybody's forecast of it "
        f"({name_seasons(games.loc[scored, 'season'].unique().tolist())}, {window} window)."
    )
    return Evaluation([*scores, *score_runs("total runs", total, runs)], pd.concat(bands, ignore_index=True), summary)


def _forecast_games(arena: Arena, seasons: Sequence[int], window: str) -> pd.DataFrame:
    """Finished games with their forecasts, by game_id."""
    games = finished_games(arena, seasons).set_index("game_id")
    played = sorted(games["season"].unique().tolist())
    forecasts = pd.concat(
        season_forecasts(arena, season)[TURN_FORECAST] for season in arena.reporter.track(played, "Forecasting")
    ).set_index("game_id")
    games["morning_moment"] = forecasts.loc[forecasts["window"] == "morning", "moment"]
    games = games.join(forecasts[forecasts["window"] == window]).dropna(subset="home_win_probability")
    if games.empty:
        raise ArenaError(
            f"The model has no forecast in {name_seasons(played)}: it needs {MIN_TRAINING_GAMES} earlier games to "
            f"learn from. Run `arena fetch --seasons {played[0] - 3}-{played[0] - 1}`."
        )
    return games


def _above(runs: pd.Series, hurdle: pd.Series | float) -> pd.Series:
    """1 or 0; NaN for a push, or where there is no hurdle."""
    return ((np.sign(runs - hurdle) + 1) / 2).where(runs != hurdle)
