"""From a forecast run margin to the log odds of a win."""

import numpy as np
from scipy.special import expit

# The home club's edge and the log odds that a run of margin is worth, as they have long been, and how far to doubt
# them. A season of games measures the slope only to about a fifth, so a small sample must not be taken at its word.
USUAL = np.array([0.14, 0.45])
DOUBT = np.array([0.04, 0.05])


def calibrate(margins: np.ndarray, home_won: np.ndarray) -> tuple[float, float]:
    """Platt scaling with a prior: the intercept and slope for margins forecast out of sample. A tie is half a win."""
    design = np.column_stack([np.ones(len(margins)), margins])
    fitted = USUAL.copy()
    for _ in range(8):  # Newton's method, which has converged long before
        chance = expit(design @ fitted)
        gradient = design.T @ (home_won - chance) - (fitted - USUAL) / DOUBT**2
        fitted += np.linalg.solve((design.T * chance * (1 - chance)) @ design + np.diag(DOUBT**-2), gradient)
    return float(fitted[0]), float(fitted[1])
