"""The shared model: a calibrated ensemble that gives a win probability and an expected total, and sees no price.

Public names: `FORECASTER`, `ensemble.train`, `ensemble.Ensemble`.
"""

import pandas as pd

from models.forecaster import HOUSE, Forecaster, Past
from models.strikeouts import expected_strikeouts


# XGBoost takes up to a second to load, and a backtest whose forecasts are stored never calls these two.
def fit(examples: pd.DataFrame) -> bytes:
    from models.forecasters.house.ensemble import train

    return train(examples).to_bytes()


def predict(fitted: bytes, turns: pd.DataFrame, past: Past) -> pd.DataFrame:
    from models.forecasters.house.ensemble import Ensemble

    home, away = (expected_strikeouts(turns, is_home) for is_home in (True, False))
    return Ensemble.from_bytes(fitted).predict(turns).assign(home_strikeouts=home, away_strikeouts=away)


FORECASTER = Forecaster(name=HOUSE, version=1, fit=fit, predict=predict)
