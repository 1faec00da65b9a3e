"""The old way: two clubs' Elo ratings and home field. It knows no starter, lineup or price, and gives no total."""

import pandas as pd
from scipy.special import expit

from models.forecaster import Forecaster, Past

HOME_FIELD, A_RUN = 0.14, 0.45  # in log odds, as they have long been


def predict(fitted: bytes, turns: pd.DataFrame, past: Past) -> pd.DataFrame:
    """The ratings are the feature `rating`. Until one of the clubs has a game behind it there is no forecast."""
    home, away = (turns[f"{side}_rating"].astype(float) for side in ("home", "away"))
    chance = pd.Series(expit(HOME_FIELD + A_RUN * (home - away)))
    return pd.DataFrame({"home_win_probability": chance.where((home != 0) | (away != 0))})


FORECASTER = Forecaster(name="elo", version=1, predict=predict)
