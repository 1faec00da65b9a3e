"""What a rule gains against the close, beside touching as many of the same agent's bets at random.

Nearly every kind of bet loses the vig, so skipping anything looks wise when it is measured against zero. Bets skipped
at random have the mean CLV of all the agent's bets; a rule's gain is how far the bets that it skips fall below that.
For a rule that takes more bets, it is how far those rise above it. The random bets are drawn from the same seasons:
the vig changes between them, and would otherwise pass for a lesson about April.
"""

import math
from typing import NamedTuple

import numpy as np

from agents.engine.columns import Array
from agents.explain.figures import rate
from memory.bets import Bets
from memory.lessons.rule import Rule
from models.arrays import Mask
from models.stats import MIN_DAYS, error_by_day, standard_errors_allowed

LEAST_BETS = 30
# Lesson number n may use 10 / ((n + 9)(n + 10)) of the 5% chance of a false promotion. Those shares add up to one, so
# the 5% holds for a whole run, however many lessons it tries. The first ten lessons get half of it.
EARLY_LESSONS = 10


class Evidence(NamedTuple):
    """`gain` and its standard `error` are CLV per touched bet."""

    touched: int
    days: int
    touched_clv: float
    usual_clv: float
    gain: float
    error: float

    @property
    def standard_errors(self) -> float:
        return self.gain / self.error if self.error > 0 else 0.0

    def bounds(self, lesson: int) -> tuple[float, float]:
        """Bounds on the gain that hold however often they are looked at, and for all of a run's lessons at once."""
        if self.touched < LEAST_BETS or self.days < MIN_DAYS or not self.error:
            return -math.inf, math.inf
        tried = math.ceil((lesson + EARLY_LESSONS - 1) * (lesson + EARLY_LESSONS) / EARLY_LESSONS)
        radius = float(standard_errors_allowed(self.days, tried)) * self.error
        return self.gain - radius, self.gain + radius

    def in_words(self) -> str:
        said = f"{self.touched} bets made {rate(self.touched_clv)} against the close"
        return f"{said}, and as many at random {rate(self.usual_clv)}"


NO_EVIDENCE = Evidence(0, 0, math.nan, math.nan, 0.0, 0.0)


def touched_by(rule: Rule, settled: Bets) -> Mask:
    """A threshold's bets are on one side of it or the other, as the lesson is acted on or not; both count."""
    touched = rule.touches(settled)
    return touched if rule.action == "threshold" else touched & settled["is_bet"]


def weigh(rule: Rule, settled: Bets, latest: int | None = None) -> Evidence:
    """The evidence in an agent's bets and near misses; with `latest`, only in the stretch with that many touched."""
    return against_random(touched_by(rule, settled), settled, latest, rule.takes_more)


def against_random(touched: Mask, settled: Bets, latest: int | None = None, takes_more: bool = False) -> Evidence:
    """The same for any bets that were singled out before their closes were known."""
    pool = touched | settled["is_bet"]
    if latest and len(places := touched.nonzero()[0]) > latest:
        pool[: places[-latest]] = False
    rows = pool.nonzero()[0]
    touched, clv, day = touched[rows], settled["clv"][rows], settled["day"][rows]
    count = int(np.count_nonzero(touched))
    if not count:
        return NO_EVIDENCE
    season, day = settled["season"][rows], day - day.min()
    usual = seasons_mean(clv, season)
    lean: Array = touched - seasons_mean(touched, season)
    its_own, usual_clv, spread = float(clv @ touched) / count, float(usual @ touched) / count, float(lean @ lean)
    if not spread:
        return Evidence(count, 0, its_own, usual_clv, 0.0, 0.0)

    # CLV regressed on being touched.
    residual = clv - usual - (its_own - usual_clv) * count / spread * lean
    error = error_by_day(lean * residual, day, float(residual @ residual) / len(rows) * spread)
    days = int(np.count_nonzero(np.bincount(day[touched])))
    gain = (its_own - usual_clv) * (1 if takes_more else -1)
    return Evidence(count, days, its_own, usual_clv, gain, error / count)


def seasons_mean(values: Array, season: Array) -> Array:
    """For each bet, the mean of its season's values. The seasons are in order."""
    nth = season - season[0]
    return (np.bincount(nth, values) / np.maximum(np.bincount(nth), 1))[nth]
