"""The ridge regressions that carry most of the signal: one for the run margin, one for the total."""

from dataclasses import dataclass

import numpy as np

from features.catalogue import FEATURE_NAMES, SHARED_NAMES, SIDED_NAMES


@dataclass(frozen=True)
class Ridge:
    """A regression in which a sided feature has one weight for both clubs.

    Penalties are in games: a weight moves halfway from its prior to what the data say when there are that many.
    """

    away_sign: int  # -1 takes home minus away, +1 their sum
    terms: tuple[str, ...]
    priors: dict[str, float]  # the few weights known to matter; all others are pulled toward zero
    prior_games: float
    other_games: float

    def fit(self, inputs: np.ndarray, target: np.ndarray) -> tuple[np.ndarray, float]:
        """A weight for each of FEATURE_NAMES, and the intercept."""
        spread = self._spread()
        terms = inputs @ spread
        centre, scale = terms.mean(axis=0), terms.std(axis=0)
        scale[scale < 1e-9] = np.inf  # a constant teaches nothing
        standard = (terms - centre) / scale
        prior = np.array([self.priors.get(term, 0.0) for term in self.terms])
        penalty = [self.prior_games if term in self.priors else self.other_games for term in self.terms]
        surprise = target - terms @ prior
        step = np.linalg.solve(standard.T @ standard + np.diag(penalty), standard.T @ (surprise - surprise.mean()))
        weights = prior + step / scale
        return spread @ weights, float(target.mean() - centre @ weights)

    def _spread(self) -> np.ndarray:
        """The matrix that turns features into terms."""
        spread = np.zeros((len(FEATURE_NAMES), len(self.terms)))
        for column, term in enumerate(self.terms):
            parts = {f"home_{term}": 1, f"away_{term}": self.away_sign} if term in SIDED_NAMES else {term: 1}
            for name, sign in parts.items():
                spread[FEATURE_NAMES.index(name), column] = sign
        return spread


MARGIN = Ridge(
    away_sign=-1,
    # Projected runs would only repeat the staff and the lineup, and hide them in a forecast's contributions.
    terms=tuple(name for name in SIDED_NAMES if name != "projected_runs"),
    priors={"staff_runs": -0.8, "lineup_runs": 0.7, "rating": 0.25, "starter_innings": 0.05, "starter_strikeouts": 0.0},
    prior_games=1000,
    other_games=30_000,
)
TOTAL = Ridge(
    away_sign=1,
    terms=(*SIDED_NAMES, *SHARED_NAMES),
    priors={"projected_runs": 0.75},
    prior_games=15_000,
    other_games=12_000,
)
