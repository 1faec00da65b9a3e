"""What a forecast adds to its rivals: a pure function of arrays, with a row a game.

1. A blend is a logistic regression of what happened on the forecasts' log odds. It starts out as the first rival.
2. The days are cut into stretches. Each is forecast by two blends fitted on the days before it: one of the rivals
   alone, and one that also has the forecast. The gain is the log loss that the second saves, per game.
3. The weights are those that the last blend would use next, so they rest on every game.
4. It adds something if its weight is clearly above zero and the blend did gain by it. The weight is the sharper test:
   with the same games, it lies about twice as many standard errors from zero as the gain does.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from models.arrays import Floats
from models.stats import error_by_day, standard_errors_at_one_look

STRETCHES = 50
SUREST = 0.01  # so that one wild forecast can't settle its weight
# The prior's spread, for the home side's edge and for a weight. The data outweigh it within a season.
EDGE_DOUBT, WEIGHT_DOUBT = 0.1, 1.0
FEWEST_GAMES, FEWEST_FOR_A_LEAK = 200, 20
# To gain this, a forecast must know five points of win chance in every game that the closing line does not.
TOO_GOOD = 0.005

Verdict = Literal["too good to be true", "too few games", "adds", "adds nothing"]


@dataclass(frozen=True)
class Contribution:
    """An error is one standard error; `allowed` of them make the 95% interval."""

    games: int
    weight: float
    weight_error: float
    rivals: dict[str, tuple[float, float]]  # each one's weight in the same blend, and its error
    gain: float
    gain_error: float
    allowed: float
    verdict: Verdict


def contribution(
    happened: ArrayLike, forecast: ArrayLike, rivals: Mapping[str, ArrayLike], day: ArrayLike, tried: int = 1
) -> Contribution:
    """`happened` is 1 or 0, and the others are its probabilities, with the best rival first. Rows come in any order.

    One with a NaN is left out. `tried` widens the intervals for so many forecasts having had the same chance.
    """
    table = np.column_stack([np.asarray(each, float) for each in (happened, *rivals.values(), forecast)])
    is_whole = ~np.isnan(table).any(axis=1)
    if not is_whole.any():
        raise ValueError("no game has an outcome and every forecast")
    won, odds = table[is_whole, 0], logit(table[is_whole, 1:].clip(SUREST, 1 - SUREST))
    days = np.unique(np.asarray(day)[is_whole], return_inverse=True)[1]
    first = odds[:, 0]
    # Each other forecast enters by how it differs from the first rival, so a copy of that one has a weight of zero.
    terms = np.column_stack([np.ones(len(won)), first, odds[:, 1:] - first[:, None]])

    stretch = days * STRETCHES // (days.max() + 1)
    with_it, without = (_walk_forward(its, first, won, stretch) for its in (terms, terms[:, :-1]))
    gain, gain_error = _mean(_loss(without, won) - _loss(with_it, won), days)
    lead, lead_error = _mean(_loss(first, won) - _loss(odds[:, -1], won), days)

    fitted, covariance = _fit(terms, first, won)
    to_weights = np.eye(len(fitted))[1:]
    to_weights[0, 2:] = -1
    weights = to_weights @ fitted + np.eye(len(to_weights))[0]
    errors = np.sqrt(np.diag(to_weights @ covariance @ to_weights.T))

    allowed = standard_errors_at_one_look(tried)
    verdict: Verdict = "adds" if weights[-1] > allowed * errors[-1] and gain > 0 else "adds nothing"
    if len(won) < FEWEST_GAMES:
        verdict = "too few games"
    if len(won) >= FEWEST_FOR_A_LEAK and max(gain - 3 * gain_error, lead - 3 * lead_error) > TOO_GOOD:
        verdict = "too good to be true"
    *theirs, own = zip(weights.tolist(), errors.tolist(), strict=True)
    return Contribution(len(won), *own, dict(zip(rivals, theirs, strict=True)), gain, gain_error, allowed, verdict)


def _walk_forward(terms: Floats, first: Floats, won: Floats, stretch: np.ndarray) -> Floats:
    """The blend's log odds for each game."""
    blended = first.copy()
    for number in np.unique(stretch)[1:]:
        before, now = stretch < number, stretch == number
        blended[now] += terms[now] @ _fit(terms[before], first[before], won[before])[0]
    return blended


def _fit(terms: Floats, first: Floats, won: Floats) -> tuple[Floats, Floats]:
    """What each term adds to the first rival's log odds, and the covariance of that, by Newton's method."""
    precision = np.r_[EDGE_DOUBT, np.full(terms.shape[1] - 1, WEIGHT_DOUBT)] ** -2
    fitted = np.zeros(terms.shape[1])
    for _ in range(50):
        chance = expit(first + terms @ fitted)
        covariance = np.linalg.inv((terms.T * chance * (1 - chance)) @ terms + np.diag(precision))
        step = covariance @ (terms.T @ (won - chance) - fitted * precision)
        fitted += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-7:
            break
    return fitted, covariance


def _loss(odds: Floats, won: Floats) -> Floats:
    return np.logaddexp(0, odds) - won * odds


def _mean(values: Floats, days: np.ndarray) -> tuple[float, float]:
    """With its standard error, for which a day is one observation."""
    residuals = values - values.mean()
    return float(values.mean()), error_by_day(residuals, days, float(residuals @ residuals)) / len(values)
