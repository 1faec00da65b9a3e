"""The miner: it searches an agent's settled decisions for the kind of bet that stands out most. It needs no key.

Among so many segments one always stands out, so what it finds is only a proposal. The gate judges it on later games.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.conditions import all_hold, holds
from agents.engine.advice import MAX_EDGE_SHIFT
from agents.explain.figures import rate
from memory.bets import Bets
from memory.lessons.evidence import LEAST_BETS, seasons_mean
from memory.lessons.rule import Lesson, Rule
from memory.lessons.segments import segments_of
from models.arrays import Mask

LATEST_BETS = 2000
LEAST_SHARE = 0.04
# In standard errors. Each clause after the first costs some, as it multiplies the segments to choose from.
WORTH_A_TRIAL, COST_OF_A_CLAUSE = 2.8, 0.5
# A segment that is worse than the agent's other bets by less than this is trimmed by half, not skipped.
GAP_TO_SKIP = 0.01
# Two rules say the same thing when this share of the bets that either touches is touched by both.
SAME_RULE = 0.7
MOST_ROUNDS = 3


class Standout(NamedTuple):
    condition: tuple[str, ...]
    bets: Bets
    score: float


def standouts(bets: Bets, market: str, above: float | None = None) -> Iterator[Standout]:
    """The kind of one to three clauses that is most surely worse than the other bets; then the same among the rest.

    With `above`, the segments that are most surely better than that CLV.
    """
    clauses = [segment.condition for segment in segments_of(market)]
    if len(bets) < 2 * LEAST_BETS:
        return
    fits = np.array([holds(part, bets.__getitem__) for part in clauses], np.float32)
    while len(bets) >= 2 * LEAST_BETS and (spread := bets["clv"].std()) > 0:
        clv = bets["clv"]
        scores = (seasons_mean(clv, bets["season"]) - clv if above is None else clv - above) / spread
        chosen, score = _best_combination(fits, scores.astype(np.float32), is_relative=above is None)
        if not math.isfinite(score):
            return
        met = fits[chosen].min(axis=0) > 0
        yield Standout(tuple(clauses[place] for place in chosen), bets.where(met), score)
        bets, fits = bets.where(~met), fits[:, ~met]


def _best_combination(
    fits: NDArray[np.float32], scores: NDArray[np.float32], is_relative: bool
) -> tuple[list[int], float]:
    """Every segment and every pair in two matrix products; then the best pair with each third segment."""
    everything, scored = len(scores), fits * scores

    def standard_errors(totals: NDArray[np.float32], counts: NDArray[np.float32]) -> NDArray[np.float32]:
        enough = (counts >= max(LEAST_BETS, LEAST_SHARE * everything)) & (counts <= everything - LEAST_BETS)
        variance = counts * (1 - counts / everything) if is_relative else counts
        return np.where(enough, totals / np.sqrt(np.maximum(variance, 1)), -np.inf)

    pairs = standard_errors(scored @ fits.T, fits @ fits.T) - COST_OF_A_CLAUSE * (1 - np.eye(len(fits)))
    first, second = map(int, np.unravel_index(pairs.argmax(), pairs.shape))
    both = fits[first] * fits[second]
    triples = standard_errors(scored @ both, fits @ both) - 2 * COST_OF_A_CLAUSE
    if triples.max() > pairs[first, second]:
        return sorted({first, second, int(triples.argmax())}), float(triples.max())
    return sorted({first, second}), float(pairs[first, second])


def mine(settled: Bets, market: str, acting: Sequence[Lesson], tried: Sequence[Lesson]) -> Iterator[tuple[Rule, str]]:
    """At most one rule that drops bets and one that adds some, each with what was seen.

    Bets that the agent's `acting` lessons already change are left out, and so is a rule that repeats a `tried` one.
    """
    fresh = np.ones(len(settled), bool)
    for lesson in acting:
        fresh &= ~lesson.rule.touches(settled)
    near = ~settled["is_bet"] & (settled["shortfall"] > 0) & (settled["shortfall"] <= MAX_EDGE_SHIFT)
    made, missed = (settled.where(np.flatnonzero(some & fresh)[-LATEST_BETS:]) for some in (settled["is_bet"], near))
    if not len(made):
        return
    usual = float(made["clv"].mean())

    if worst := _first_new(made, market, None, [lesson.rule for lesson in tried if not lesson.rule.takes_more]):
        clv = float(worst.bets["clv"].mean())
        if clv < 0:
            action = {"action": "skip"} if usual - clv >= GAP_TO_SKIP else {"action": "trim", "amount": 0.5}
            yield Rule.model_validate({"condition": worst.condition, **action}), _seen(worst, "bets", usual)
    if best := _first_new(missed, market, max(usual, 0), [lesson.rule for lesson in tried if lesson.rule.takes_more]):
        rule = Rule(condition=best.condition, action="threshold", amount=-MAX_EDGE_SHIFT)
        yield rule, _seen(best, "near misses", usual)


def _first_new(bets: Bets, market: str, above: float | None, tried: Sequence[Rule]) -> Standout | None:
    for found in islice(standouts(bets, market, above), MOST_ROUNDS):
        if found.score < WORTH_A_TRIAL:
            break
        met = all_hold(found.condition, bets.__getitem__)
        if not any(_overlap(met, rule.fits(bets)) >= SAME_RULE for rule in tried):
            return found
    return None


def _overlap(one: Mask, other: Mask) -> float:
    return float(np.count_nonzero(one & other) / np.count_nonzero(one | other))


def _seen(found: Standout, what: str, usual: float) -> str:
    made = f"{len(found.bets)} such {what} had made {rate(found.bets['clv'].mean())} against the close"
    return f"{made}, and all the agent's bets {rate(usual)}."
