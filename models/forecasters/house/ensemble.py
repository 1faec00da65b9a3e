"""Training the ensemble, and forecasting with it.

1. Training days are dealt into folds, and each member leaves one fold out.
2. A member forecasts the run margin with a ridge regression, then with shallow XGBoost trees that start from the
   regression's score. A margin says more about two clubs than who won. A twin does the same for the total.
3. The margins that members forecast for the days they left out are calibrated against who won.
4. A forecast is the members' mean.
"""

import base64
import json
import zlib
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
import xgboost
from scipy.special import expit

from features.catalogue import FEATURE_NAMES
from models.forecasters.house.calibration import calibrate
from models.forecasters.house.linear import MARGIN, TOTAL, Ridge

MEMBERS = 4
ROUNDS = 40
TREES = {
    "objective": "reg:squarederror",
    "max_depth": 3,
    "eta": 0.02,
    "min_child_weight": 200,
    "lambda": 500,
    "subsample": 0.7,
    "colsample_bytree": 0.4,
    "max_bin": 32,
    "nthread": 1,  # so that a fit is the same on any machine's cores
}
LARGEST_MARGIN = 10
CONTRIBUTIONS_KEPT = 5


@dataclass(frozen=True)
class Member:
    """A linear score, and the trees that correct it."""

    weights: np.ndarray
    intercept: float
    trees: xgboost.Booster

    @classmethod
    def fit(cls, ridge: Ridge, inputs: np.ndarray, target: np.ndarray, table: xgboost.DMatrix, seed: int) -> "Member":
        weights, intercept = ridge.fit(inputs, target)
        table.set_info(label=target, base_margin=inputs @ weights + intercept)
        return cls(weights, intercept, xgboost.train(TREES | {"seed": seed}, table, ROUNDS))

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        # Not a matrix product, whose last bits depend on how many rows there are.
        linear = (inputs * self.weights).sum(axis=1) + self.intercept
        return linear + self.trees.inplace_predict(inputs, base_margin=np.zeros(len(inputs)))


@dataclass(frozen=True)
class Ensemble:
    margins: list[Member]
    totals: list[Member]
    centre: np.ndarray  # the training games' mean inputs, from which contributions are measured
    home_edge: float
    slope: float

    def predict(self, features: pd.DataFrame) -> pd.DataFrame:
        """home_win_probability, expected_total (for the scheduled innings) and contributions, on the same index."""
        inputs = _inputs(features)
        if not len(inputs):
            columns = {"home_win_probability": float, "expected_total": float, "contributions": str}
            return pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in columns.items()}, features.index)
        margin = np.mean([member.predict(inputs) for member in self.margins], axis=0)
        total = np.mean([member.predict(inputs) for member in self.totals], axis=0)
        forecasts = {
            "home_win_probability": expit(self.home_edge + self.slope * margin),
            "expected_total": total * features["innings_scheduled"].to_numpy(float) / 9,
            "contributions": self._contributions(inputs),
        }
        return pd.DataFrame(forecasts, index=features.index)

    def _contributions(self, inputs: np.ndarray) -> list[str]:
        """For each game, the features that move the home club's log odds most from an average game's, as JSON."""
        table = xgboost.DMatrix(inputs, base_margin=np.zeros(len(inputs)), nthread=1)
        pushes = (inputs - self.centre) * sum(member.weights for member in self.margins)
        for member in self.margins:
            pushes += member.trees.predict(table, pred_contribs=True, approx_contribs=True)[:, :-1]
        pushes *= self.slope / len(self.margins)
        largest = np.argsort(-np.abs(pushes), axis=1, kind="stable")[:, :CONTRIBUTIONS_KEPT]
        sizes = np.take_along_axis(pushes, largest, axis=1).round(4)
        names = np.array(FEATURE_NAMES)[largest]
        return [json.dumps(list(zip(*game, strict=True))) for game in zip(names.tolist(), sizes.tolist(), strict=True)]

    def to_bytes(self) -> bytes:
        def plain(member: Member) -> list[object]:
            return [member.weights.tolist(), member.intercept, base64.b64encode(member.trees.save_raw("ubj")).decode()]

        stored = {"margins": list(map(plain, self.margins)), "totals": list(map(plain, self.totals))}
        scale = {"centre": self.centre.tolist(), "home_edge": self.home_edge, "slope": self.slope}
        return zlib.compress(json.dumps(stored | scale).encode())

    @classmethod
    @lru_cache(maxsize=4)  # a season's fits
    def from_bytes(cls, data: bytes) -> "Ensemble":
        stored = json.loads(zlib.decompress(data))

        def members(name: str) -> list[Member]:
            return [
                Member(
                    np.array(weights),
                    intercept,
                    xgboost.Booster({"nthread": 1}, model_file=bytearray(base64.b64decode(trees))),
                )
                for weights, intercept, trees in stored[name]
            ]

        return cls(
            members("margins"), members("totals"), np.array(stored["centre"]), stored["home_edge"], stored["slope"]
        )


def train(examples: pd.DataFrame) -> Ensemble:
    """Fit to both windows' rows of finished games, in any order: the same rows give the same ensemble.

    Besides FEATURE_NAMES a row has window, game_date, scheduled_innings, home_runs and away_runs.
    """
    examples = examples.sort_values(["game_date", "window", "home_projected_runs", "away_projected_runs", "home_runs"])
    inputs = _inputs(examples)
    home, away = examples["home_runs"].to_numpy(float), examples["away_runs"].to_numpy(float)
    margin = np.clip(home - away, -LARGEST_MARGIN, LARGEST_MARGIN)
    total = (home + away) * 9 / examples["scheduled_innings"].to_numpy(float)
    day = pd.factorize(examples["game_date"])[0]
    is_late = (examples["window"] == "late").to_numpy()

    # Finding the bins costs as much as growing the trees, and a sample finds them as well.
    bins = xgboost.QuantileDMatrix(inputs[:: len(inputs) // 3000 + 1], max_bin=TREES["max_bin"], nthread=1)
    margins, totals, held_out, home_won = [], [], [], []
    for member in range(MEMBERS):
        # A member sees each game once, in one window or the other, so that no game counts double.
        is_seen = is_late == (day + member) % 2
        is_left_out = day % (2 * MEMBERS) // 2 == member
        rows, checks = is_seen & ~is_left_out, is_seen & is_left_out
        table = xgboost.QuantileDMatrix(inputs[rows], max_bin=TREES["max_bin"], ref=bins, nthread=1)
        margins.append(Member.fit(MARGIN, inputs[rows], margin[rows], table, member))
        totals.append(Member.fit(TOTAL, inputs[rows], total[rows], table, member))
        if checks.any():
            held_out.append(margins[-1].predict(inputs[checks]))
            home_won.append((np.sign(margin[checks]) + 1) / 2)
    # The home club skips its last turn when it leads, so the mean margin understates its edge: centre it.
    home_edge, slope = calibrate(np.concatenate(held_out) - margin.mean(), np.concatenate(home_won))
    return Ensemble(margins, totals, inputs.mean(axis=0), home_edge - slope * float(margin.mean()), slope)


def _inputs(features: pd.DataFrame) -> np.ndarray:
    return np.ascontiguousarray(features[FEATURE_NAMES].to_numpy(np.float32), float)
