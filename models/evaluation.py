"""Scores of forecasts against what happened, each beside the model's on the same games."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import logit

from models.stats import fit_logistic

MODEL = "model"
SUREST = 1e-6  # a forecast of 0 or 1 that failed would otherwise make a log loss infinite


@dataclass(frozen=True)
class Score:
    """One forecaster's answers to one question.

    A gap is the model's figure minus this forecaster's, and an error is a standard error. A gap's is taken game by
    game, so the luck that both shared cancels out.
    """

    question: str
    forecaster: str
    games: int
    log_loss: float | None = None
    log_loss_gap: float | None = None
    log_loss_gap_error: float | None = None
    brier: float | None = None
    brier_gap: float | None = None
    brier_gap_error: float | None = None
    accuracy: float | None = None
    accuracy_gap: float | None = None
    accuracy_gap_error: float | None = None
    slope: float | None = None  # 1 is calibrated, and less is too sure
    slope_error: float | None = None
    rmse: float | None = None
    rmse_gap: float | None = None
    rmse_gap_error: float | None = None
    bias: float | None = None  # the mean forecast minus the mean outcome
    bias_error: float | None = None


def shared_games(outcomes: pd.Series, forecasts: pd.DataFrame) -> tuple[pd.Series, pd.DataFrame]:
    """The games that have an outcome and every forecaster's forecast. One who forecast none of them is left out."""
    forecasts = forecasts[outcomes.notna() & forecasts[MODEL].notna()]
    forecasts = forecasts.loc[:, forecasts.notna().any() | (forecasts.columns == MODEL)].dropna()
    return outcomes.loc[forecasts.index].astype(float), forecasts


def score_probabilities(question: str, outcomes: pd.Series, forecasts: pd.DataFrame) -> list[Score]:
    """`forecasts` has a column for each forecaster, MODEL among them. An outcome is 1, 0, or NaN for a push.

    A constant joins them: the share of these very games that came true, which flatters it a little.
    """
    outcomes, forecasts = shared_games(outcomes, forecasts)
    if outcomes.empty:
        return []
    happened = outcomes.to_numpy()
    forecasts = forecasts.assign(constant=happened.mean()).clip(SUREST, 1 - SUREST)

    def measures(name: str) -> dict[str, np.ndarray]:
        chance = forecasts[name].to_numpy()
        return {
            "log_loss": -np.log(np.where(happened == 1, chance, 1 - chance)),
            "brier": (chance - happened) ** 2,
            "accuracy": (1 + np.sign(chance - 0.5) * (2 * happened - 1)) / 2,  # an even forecast is half right
        }

    scores, models = [], measures(MODEL)
    for name in forecasts:
        figures: dict[str, float | None] = {}
        for measure, values in measures(name).items():
            figures[measure] = float(values.mean())
            if name != MODEL:
                figures[f"{measure}_gap"], figures[f"{measure}_gap_error"] = _mean(models[measure] - values)
        figures["slope"], figures["slope_error"] = calibration_slope(forecasts[name].to_numpy(), happened)
        figures["bias"], figures["bias_error"] = _mean(forecasts[name].to_numpy() - happened)
        scores.append(Score(question, name, len(happened), **figures))
    return scores


def score_runs(question: str, runs: pd.Series, forecasts: pd.DataFrame) -> list[Score]:
    """As `score_probabilities`, for forecasts of a number of runs."""
    runs, forecasts = shared_games(runs, forecasts)
    if runs.empty:
        return []
    misses = forecasts.assign(constant=runs.mean()).sub(runs, axis="index")
    rmse = np.sqrt((misses**2).mean())
    scores = []
    for name in misses:
        figures: dict[str, float | None] = {"rmse": float(rmse[name])}
        figures["bias"], figures["bias_error"] = _mean(misses[name].to_numpy())
        if name != MODEL:
            # a − b is (a² − b²) / (a + b), which makes the gap a mean over games.
            by_game = (misses[MODEL] ** 2 - misses[name] ** 2) / (rmse[MODEL] + rmse[name])
            figures["rmse_gap"], figures["rmse_gap_error"] = _mean(by_game.to_numpy())
        scores.append(Score(question, name, len(runs), **figures))
    return scores


def calibration_slope(chances: np.ndarray, happened: np.ndarray) -> tuple[float | None, float | None]:
    """The slope, and its standard error, of a logistic regression of outcomes on the forecasts' log odds.

    There is none for a forecast that never varies, or where so few games are split perfectly that it has no bound.
    """
    odds = logit(chances)
    won, lost = odds[happened == 1], odds[happened == 0]
    if not len(won) or not len(lost) or won.min() >= lost.max() or won.max() <= lost.min():
        return None, None
    fitted, errors = fit_logistic(odds - odds.mean(), happened)
    return float(fitted[1]), float(errors[1])


def reliability(outcomes: pd.Series, chances: pd.Series, width: float = 0.05) -> pd.DataFrame:
    """For each band of forecasts: its start, its games, their mean forecast, the share that came true, its error."""
    games = pd.DataFrame({"happened": outcomes.astype(float), "forecast": chances}).dropna()
    starts = (np.floor(games["forecast"] / width + 1e-9) * width).clip(upper=1 - width)
    bands = games.groupby(starts.round(6).rename("band"))
    table = bands.agg(games=("forecast", "size"), forecast=("forecast", "mean"), happened=("happened", "mean"))
    return table.assign(error=np.sqrt(table["forecast"] * (1 - table["forecast"]) / table["games"])).reset_index()


def _mean(values: np.ndarray) -> tuple[float, float | None]:
    """With its standard error."""
    return float(values.mean()), float(values.std(ddof=1) / np.sqrt(len(values))) if len(values) > 1 else None
