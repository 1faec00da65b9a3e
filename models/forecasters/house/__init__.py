"""The shared model: a calibrated ensemble that gives a win probability and an expected total, and sees no price.

Public names: `FORECASTER`, `ensemble.train`, `ensemble.Ensemble`.
"""

from models.forecaster import HOUSE, Forecaster
from models.forecasters.house.ensemble import Ensemble, train

FORECASTER = Forecaster(
    name=HOUSE,
    version=1,
    fit=lambda examples: train(examples).to_bytes(),
    predict=lambda fitted, turns, past: Ensemble.from_bytes(fitted).predict(turns),
)
