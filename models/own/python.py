"""A forecaster from the user's Python, named `module:name`: a function, a scikit-learn estimator or a Forecaster."""

import pkgutil
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd

from models.forecaster import FORECASTS, NO_ANSWER, Forecaster, Past, short_of_certain

NOT_INPUTS = ["game_id", "window", "moment", "game_date", "scheduled_innings", "home_runs", "away_runs"]


def from_python(name: str) -> Forecaster:
    """Its attribute `tables`, if it has one, names the imported tables whose columns it takes beside the features."""
    try:
        own = pkgutil.resolve_name(name)
    except (Exception, SystemExit) as error:
        hint = " Install it, or put its folder on PYTHONPATH." * isinstance(error, ModuleNotFoundError)
        raise ValueError(f"can't load the forecaster {name}: {type(error).__name__}: {error}.{hint}") from error
    if isinstance(own, Forecaster):
        return replace(own, name=name)
    named = getattr(own, "tables", ())
    tables = (named,) if isinstance(named, str) else tuple(named)
    own = own() if isinstance(own, type) else own
    if hasattr(own, "fit") and (hasattr(own, "predict_proba") or hasattr(own, "predict")):
        # A fit can only be read by the version of the library that made it.
        library = getattr(pkgutil.resolve_name(type(own).__module__.partition(".")[0]), "__version__", "")
        return Forecaster(name, str(library), _estimate, partial(_fit, own), tables=tables)
    if callable(own):
        return Forecaster(name, 1, partial(_call, own), tables=tables)
    raise ValueError(f"{name} must be a function, an estimator with fit and predict, or a Forecaster")


def _call(function: Callable[[pd.DataFrame], Any], fitted: bytes, turns: pd.DataFrame, past: Past) -> pd.DataFrame:
    """It is shown one turn of a day at a time, since a later day's features hold this day's results."""
    games = turns.reset_index(drop=True)
    games = games.join(past.facts().games.set_index("game_id")[["season", "home", "away"]], on="game_id")
    days = [its for _, its in games.groupby(["game_date", "window"])]
    return short_of_certain(pd.concat(_as_answers(function(its.copy()), its) for its in days).sort_index())


def _as_answers(said: Any, games: pd.DataFrame) -> pd.DataFrame:
    if not isinstance(said, pd.DataFrame | dict):
        said = {"home_win_probability": said}
    answers = pd.DataFrame(index=games.index)
    for column in NO_ANSWER.keys() & set(said):
        values = said[column]
        if np.shape(values) not in ((), (len(games),)):
            raise ValueError(f"it must return one value a game, and gave {np.shape(values)} for {len(games)} games")
        if isinstance(values, pd.Series) and set(values.index) == set(games.index):
            values = values[games.index]  # it may have sorted them
        answers[column] = np.asarray(values, object if column == "contributions" else float)
    if answers.columns.empty:
        raise ValueError(f"it must return probabilities, or the columns {' or '.join(FORECASTS)}")
    return answers


def _fit(estimator: Any, examples: pd.DataFrame) -> bytes:
    """A classifier learns who won, and a regressor both clubs' runs in nine innings."""
    # A game counts once, in one window or the other, or the estimator's own cross-validation would meet it twice.
    games = examples[(examples["window"] == "late") == examples["game_date"].dt.day % 2]
    games = games.sort_values(["game_date", "game_id"])
    if hasattr(estimator, "predict_proba"):
        games = games[games["home_runs"] != games["away_runs"]]
        target = (games["home_runs"] > games["away_runs"]).astype(int)
    elif hasattr(estimator, "decision_function"):
        raise ValueError("it is a classifier without probabilities. Wrap it in CalibratedClassifierCV")
    else:
        target = (games["home_runs"] + games["away_runs"]) * 9 / games["scheduled_innings"]
    means = games.drop(columns=NOT_INPUTS).astype(float).mean().fillna(0)
    estimator = deepcopy(estimator)
    if hasattr(estimator, "get_params"):  # so that the same games give the same fit, which the audit relies on
        unseeded = [
            key for key, seed in estimator.get_params().items() if key.endswith("random_state") and seed is None
        ]
        estimator.set_params(**dict.fromkeys(unseeded, 0))
    estimator.fit(_inputs(games, means), target)
    return cloudpickle.dumps((estimator, means.to_dict()))


def _estimate(fitted: bytes, turns: pd.DataFrame, past: Past) -> pd.DataFrame:
    estimator, means = cloudpickle.loads(fitted)
    inputs = _inputs(turns, pd.Series(means))
    if hasattr(estimator, "predict_proba"):
        wins = np.asarray(estimator.predict_proba(inputs), float)[:, 1]
        return short_of_certain(pd.DataFrame({"home_win_probability": wins}))
    totals = np.ravel(estimator.predict(inputs)) * turns["innings_scheduled"].to_numpy(float) / 9
    return pd.DataFrame({"expected_total": totals})


def _inputs(games: pd.DataFrame, means: pd.Series) -> pd.DataFrame:
    """What is missing stands at the training games' mean."""
    return games[means.index].astype(float).fillna(means)
