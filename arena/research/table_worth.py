"""Do imported tables improve the house model? Its forecasts are corrected by their columns, walk-forward."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import logit

from arena.context import Arena
from arena.errors import ArenaError
from arena.facts.my_tables import read_my_table, table_names
from arena.forecasts.inputs import finished_games
from arena.forecasts.my_columns import with_my_columns
from arena.forecasts.walk_forward import season_forecasts
from arena.reports.scorings import scored_on
from arena.research.tried import count_scoring
from arena.seasons import name_seasons
from features.mine import is_mine
from models.added_inputs import FEWEST_GAMES, corrections
from models.arrays import Floats
from models.stats import error_by_day, standard_errors_at_one_look

LOG_ODDS_A_RUN = 0.4  # of expected margin, as a margin scatters by about four runs
LARGEST_MARGIN = 10
# For each question: its measure, and a gain that would take it far past the closing line.
MEASURES = {"winner": ("log loss", 0.005), "total": ("RMSE", 0.1)}


@dataclass(frozen=True)
class Worth:
    """`gain` is the house's figure less that with the tables, and `low` to `high` its 95% interval."""

    question: str
    measure: str
    games: int
    house: float
    with_tables: float
    gain: float
    low: float
    high: float
    verdict: str  # improves, no clear gain, worse, or too good to be true


def tables_worth(
    arena: Arena, names: Sequence[str], seasons: Sequence[int] | None, window: str
) -> tuple[list[Worth], list[str]]:
    """The figures, and what they come to in words. Without seasons, it takes all that every table reaches."""
    tables = [read_my_table(arena.conn, name, arena.now()) for name in names]
    loaded = [season for (season,) in arena.conn.execute("SELECT DISTINCT season FROM games WHERE status = 'final'")]
    reached = sorted({*(seasons or loaded)}.intersection(*(table.seasons_served for table in tables)))
    if not reached:
        raise ArenaError(f"No season asked for, or loaded, has rows of {' and '.join(names)}. See `arena tables list`.")
    games = finished_games(arena, reached)
    played = arena.reporter.track(games["season"].unique().tolist(), "Forecasting")
    rows = pd.concat([season_forecasts(arena, season) for season in played], ignore_index=True)
    rows = with_my_columns(arena, rows[(rows["window"] == window) & rows["home_win_probability"].notna()], names)
    mine = list(filter(is_mine, rows))
    results = games[["game_id", "season", "scheduled_innings", "home_runs", "away_runs", "result_known_at"]]
    rows = rows.dropna(subset=mine, how="all").merge(results).query("home_runs != away_runs")

    count_scoring(arena.conn, "tables", rows.set_index("game_id")[mine], rows["season"])
    tried = max(len(table_names(arena.conn)), scored_on(arena.conn, "tables", rows["season"]))
    worths = score_inputs(rows, rows[mine], tried)
    if not worths:
        raise ArenaError(
            f"Only {len(rows):,} games have both a house forecast and a value in the {window} window. The first "
            f"{FEWEST_GAMES} are for learning, and a later month is needed to judge on."
        )
    method = (
        f"Each month of {name_seasons(rows['season'].unique().tolist())} was forecast from the months before it, once "
        f"there were {FEWEST_GAMES} games to learn from."
    )
    method += f" The intervals allow for {tried} tries at these seasons." * (tried > 1)
    return worths, [method, *(_in_words(worth, " + ".join(names)) for worth in worths)]


def score_inputs(games: pd.DataFrame, inputs: pd.DataFrame, tried: int = 1) -> list[Worth]:
    """`games` have the house's forecasts and their results. It is empty if none has enough games before it."""
    home, away = (games[f"{side}_runs"].to_numpy(float) for side in ("home", "away"))
    odds, total = logit(games["home_win_probability"].to_numpy(float)), games["expected_total"].to_numpy(float)
    share = games["scheduled_innings"].to_numpy(float) / 9
    # A margin says more about two clubs than who won.
    by_margin = corrections(inputs, odds, (home - away).clip(-LARGEST_MARGIN, LARGEST_MARGIN), games, -1)
    by_total = corrections(inputs, total / share, (home + away) / share, games, 1) * share
    judged = ~np.isnan(by_margin)
    if not judged.any():
        return []
    day = pd.factorize(games["game_date"])[0][judged]
    sign = np.where(home > away, -1, 1)
    losses = [np.logaddexp(0, (sign * (odds + added))[judged]) for added in (0, LOG_ODDS_A_RUN * by_margin)]
    misses = [(total + added - home - away)[judged] ** 2 for added in (0, by_total)]
    rmse = [float(np.sqrt(its.mean())) for its in misses]
    return [
        _worth("winner", float(losses[0].mean()), losses[0] - losses[1], day, tried),
        # a − b is (a² − b²) / (a + b), which makes the gain a mean over games.
        _worth("total", rmse[0], (misses[0] - misses[1]) / sum(rmse), day, tried),
    ]


def _worth(question: str, house: float, gains: Floats, day: np.ndarray, tried: int) -> Worth:
    measure, too_good = MEASURES[question]
    gain, residuals = float(gains.mean()), gains - gains.mean()
    error = error_by_day(residuals, day, float(residuals @ residuals)) / len(gains)
    low, high = (gain + sign * standard_errors_at_one_look(tried) * error for sign in (-1, 1))
    verdict = "improves" if low > 0 else "worse" if high < 0 else "no clear gain"
    verdict = "too good to be true" if low > too_good else verdict
    return Worth(question, measure, len(gains), house, house - gain, gain, low, high, verdict)


def _in_words(worth: Worth, names: str) -> str:
    what = {"winner": "the house's forecast of the winner", "total": "its forecast of the total"}[worth.question]
    return {
        "improves": f"Adding {names} improves {what}.",
        "no clear gain": f"Adding {names} makes no difference to {what} that can be told from luck.",
        "worse": f"Adding {names} makes {what} worse.",
        "too good to be true": f"Adding {names} improves {what} by too much to be true. Check when its rows are known.",
    }[worth.verdict]
