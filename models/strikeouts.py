"""A starter's strikeouts: the batters that he should face, times the share of them that he should strike out.

Both come from the game's pre-game features, by regressions that `benchmarks.strikeouts` fitted on 2021-2024. The count
about that mean is Poisson: the doubt about how long he lasts makes up for what a fixed number of batters would lack.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from models.arrays import Floats

BATTERS = {
    "one": 14.648, "at_home": 0.337, "leash": 0.459, "innings": 1.36, "last_batters": 0.047, "short_rest": -1.993,
    "long_rest": -1.734, "reliever": -12.52, "reliever_squared": 5.133, "reliever_rest": 1.025,
    "reliever_last_batters": 0.371, "debut": -1.519, "tired_bullpen": 1.673, "season_progress": -1.033,
    "seven_innings": -2.325,
}  # fmt: skip
RATE = {"one": -0.016, "at_home": 0.068, "starter": 0.998, "lineup": 6.509, "park": 6.371}  # in log odds


def expected_strikeouts(features: pd.DataFrame, is_home: Any) -> Floats:
    """For the starter of one side of each game. NaN where none is announced."""
    batters, rate = (
        sum(weight * terms[name] for name, weight in weights.items())
        for terms, weights in zip(starter_terms(features, is_home), (BATTERS, RATE), strict=True)
    )
    is_unknown = np.where(is_home, features["home_starter_unknown"], features["away_starter_unknown"]) == 1
    return np.where(is_unknown, np.nan, np.maximum(batters, 3) * expit(rate))


def starter_terms(features: pd.DataFrame, is_home: Any) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """What BATTERS and RATE weigh."""

    def own(name: str, is_home: Any = is_home) -> Floats:
        return np.where(is_home, features[f"home_{name}"], features[f"away_{name}"]).astype(float)

    def other(name: str) -> Floats:
        return own(name, np.logical_not(is_home))

    def shared(name: str) -> Floats:
        return features[name].to_numpy(float)

    relief, rest, one = own("starter_relief_share"), own("starter_rest_days"), np.ones(len(features))
    both = {"one": one, "at_home": one * is_home}
    batters = {
        "leash": own("starter_leash"),
        "innings": own("starter_innings"),
        "last_batters": own("starter_last_batters"),
        "short_rest": one * (rest <= 4),
        "long_rest": one * (rest >= 10),
        "reliever": relief,
        "reliever_squared": relief**2,
        "reliever_rest": relief * rest,
        "reliever_last_batters": relief * own("starter_last_batters"),
        "debut": one * (own("starter_experience") < 0.02),
        "tired_bullpen": own("bullpen_tired_share"),
        "season_progress": shared("season_progress"),
        "seven_innings": one * (shared("innings_scheduled") < 9),
    }
    rate = {
        "starter": logit(np.clip(shared("league_strikeouts") + own("starter_strikeouts"), 0.05, 0.5)),
        "lineup": other("lineup_strikeouts"),
        "park": shared("park_strikeouts"),
    }
    return both | batters, both | rate
