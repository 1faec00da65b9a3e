"""One seed of the planted-blind-spot experiment: what the real engine and lab make of a simulated league."""

from typing import NamedTuple

import numpy as np

from agents.conditions import all_hold
from agents.engine.season import play
from memory.adviser import BacktestAdviser
from memory.bets import Bets
from memory.lessons.review import LessonBook
from memory.lessons.segments import SIDED_SEGMENTS
from tests.arena.run.memory.league import LEARNERS, draw_league

HEADS = [
    segment.condition for segment in SIDED_SEGMENTS if segment.words in ("home", "road", "favourites", "underdogs")
]
TAILS = [segment.condition for segment in SIDED_SEGMENTS if segment.place == "tail"]
# A lesson is the planted one if, of the bets that either names, both name this share.
SAME_LESSON = 2 / 3


class Outcome(NamedTuple):
    tried: int
    promoted_any: bool  # out of shadow
    active: bool  # the planted lesson, for some agent
    offered: bool  # and it entered a second agent's shadow
    passed: bool  # and it left that shadow upward
    exact: bool  # the active lesson had the very clauses that were planted


def try_league(seed: int, cost: float, seasons: int = 3) -> Outcome:
    """The blind spot is a pair such as "road teams with a tired bullpen", about a tenth of bets; with no cost, none."""
    rng = np.random.default_rng([seed, 1])
    planted = (HEADS[rng.integers(len(HEADS))], TAILS[rng.integers(len(TAILS))])
    league, lesson_book = draw_league(seed, seasons, blind_spot=planted if cost else (), cost=cost), LessonBook()
    # Recall only trims stakes, which the lab does not read, so it is left out for speed.
    adviser = BacktestAdviser(LEARNERS, league.board, league.quotes, league.results, lesson_book, recalls=False)
    play(LEARNERS, league.board, league.results, adviser)

    def is_planted(number: int, bets: Bets = adviser.prospects[LEARNERS[0].name]) -> bool:
        rule = lesson_book.lessons[number].rule
        named, meant = rule.fits(bets), all_hold(planted, bets.__getitem__)
        return not rule.takes_more and (named & meant).sum() >= SAME_LESSON * (named | meant).sum()

    def reached(stage: str) -> list:
        return [lesson_book.lessons[c.lesson] for c in lesson_book.changes if c.stage == stage and is_planted(c.lesson)]

    return Outcome(
        tried=len(lesson_book.lessons),
        promoted_any=any(change.stage == "canary" for change in lesson_book.changes),
        active=bool(reached("active")),
        offered=any(lesson.learned_from for lesson in reached("shadow")),
        passed=any(lesson.learned_from for lesson in reached("canary")),
        exact=any(set(lesson.rule.condition) == set(planted) for lesson in reached("active")),
    )
