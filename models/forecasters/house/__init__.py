"""The shared model: a calibrated ensemble that gives a win probability and an expected total, and sees no price.

Public names: `FORECASTER`, `ensemble.train`, `ensemble.Ensemble`.
"""

from models.forecaster import HOUSE, Forecaster
from models.forecasters.house.ensemble import Ensemble, train
from models.strikeouts import expected_strikeouts

FORECASTER = Forecaster(
    name=HOUSE,
    version=1,
    fit=lambda examples: train(examples).to_bytes(),
    predict=lambda fitted, turns, past: (
        Ensemble.from_bytes(fitted)
        .predict(turns)
        .assign(home_strikeouts=expected_strikeouts(turns, True), away_strikeouts=expected_strikeouts(turns, False))
    ),
)
