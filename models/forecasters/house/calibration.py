"""From a forecast run margin to the log odds of a win."""

import numpy as np

from models.stats import fit_logistic

# The home club's edge and the log odds that a run of margin is worth, as they have long been, and how far to doubt
# them. A season of games measures the slope only to about a fifth, so a small sample must not be taken at its word.
USUAL = np.array([0.14, 0.45])
DOUBT = np.array([0.04, 0.05])


def calibrate(margins: np.ndarray, home_won: np.ndarray) -> tuple[float, float]:
    """Platt scaling with a prior: the intercept and slope for margins forecast out of sample. A tie is half a win."""
    fitted, _ = fit_logistic(margins, home_won, USUAL, DOUBT)
    return float(fitted[0]), float(fitted[1])
