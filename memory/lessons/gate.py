"""The gate: the only way up for a lesson, short of the owner's own word. It sees only games later than the proposal.

shadow  → canary   The gain's lower bound is above zero. This step holds false promotions to 5% of runs.
canary  → active   It also gains on fresh bets, decided since it became a canary.
either  → retired  It is too far behind to get there.
active  → retired  It gains nothing over its latest bets.
any     → retired  It names a column that is gone.

An agent's recall acts only while it passes both a shadow's test and an active lesson's.
"""

from typing import NamedTuple

from memory.bets import Bets
from memory.lessons.evidence import Evidence, against_random, weigh
from memory.lessons.rule import Lesson, Stage

# On trial, a lesson must be ahead after GRACE_BETS, and by one more standard error for each BETS_A_STEP after that.
GRACE_BETS, BETS_A_STEP = 60, 200
CANARY_BETS, CANARY_STANDARD_ERRORS = 50, 1.5
LEAST_LATEST_BETS, LATEST_BETS = 100, 200
# No bound is ever this narrow, so below it the bound need not be worked out.
HOPELESS_STANDARD_ERRORS = 2


class Ruling(NamedTuple):
    stage: Stage
    why: str


def rule_on(lesson: Lesson, settled: Bets) -> Ruling | None:
    """The lesson's next stage, or None if it stays where it is. What the owner forced stays until he retires it."""
    if lesson.stage == "retired":
        return None
    if gone := lesson.rule.lost_names:
        return Ruling("retired", f"It names {gone[0]}, which the arena no longer knows. Propose it again.")
    if lesson.is_forced:
        return None
    if lesson.stage == "active":
        lately = weigh(lesson.rule, settled.since(lesson.proposed_at), LATEST_BETS)
        if lately.touched >= LEAST_LATEST_BETS and not _helps(lately, lesson.rule.takes_more):
            return Ruling("retired", f"It stopped working: its latest {lately.in_words()}.")
        return None

    evidence = weigh(lesson.rule, settled.since(lesson.stage_since))
    if _helps(evidence, lesson.rule.takes_more) and _has_passed(lesson, evidence):
        stage: Stage = "canary" if lesson.stage == "shadow" else "active"
        return Ruling(stage, f"It passed as a {lesson.stage}: {evidence.in_words()}.")
    if evidence.touched >= GRACE_BETS and evidence.standard_errors <= (evidence.touched - GRACE_BETS) / BETS_A_STEP:
        return Ruling("retired", f"It fell behind as a {lesson.stage}: {evidence.in_words()}.")
    return None


def recall_has_passed(settled: Bets) -> bool:
    """Whether the bets that the agent's recall marked beforehand did clearly worse than as many of its own at random.

    It is held to the bound of a run's first lesson, whatever the number of lessons or of agents.
    """
    marked = settled["is_marked"] & settled["is_bet"]
    evidence = against_random(marked, settled)
    return _helps(evidence) and _is_clear(evidence, 1) and _helps(against_random(marked, settled, LATEST_BETS))


def _helps(evidence: Evidence, takes_more: bool = False) -> bool:
    """Beating random is not enough: bets that are added must also beat the close, and dropped ones lose to it."""
    return evidence.gain > 0 and (evidence.touched_clv > 0) == takes_more


def _has_passed(lesson: Lesson, evidence: Evidence) -> bool:
    if lesson.stage == "canary":
        return evidence.touched >= CANARY_BETS and evidence.standard_errors >= CANARY_STANDARD_ERRORS
    return _is_clear(evidence, lesson.number)


def _is_clear(evidence: Evidence, number: int) -> bool:
    return evidence.standard_errors > HOPELESS_STANDARD_ERRORS and evidence.bounds(number)[0] > 0
