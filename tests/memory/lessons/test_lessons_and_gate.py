"""Rules, recall's shrinkage, the evidence, the gate and sharing, on bets written out by hand."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from pydantic import ValidationError

from agents.engine.columns import COLUMNS, FEATURES
from features.catalogue import FEATURE_NAMES
from memory.bets import Bets
from memory.lessons.evidence import weigh
from memory.lessons.gate import recall_has_passed, rule_on
from memory.lessons.miner import mine
from memory.lessons.review import LessonBook
from memory.lessons.rule import Rule, apply_lessons, draw_lots
from memory.recall.verdict import Tally, recollect, similar_count
from tests.arena.run.memory.league import ROAD, draw_league, learner

START = datetime(2021, 4, 1, 15, tzinfo=UTC)
SKIP_ROAD = Rule(condition=[ROAD], action="skip")
MORE_ROAD = Rule(condition=[ROAD], action="threshold", amount=-0.02)
BOLD = learner("bold")


def bets(clv, at_home=None, shortfall=-0.01, a_day=4, season=51, **columns):
    """Settled bets from START on: road and home in turn, unless told otherwise."""
    count = len(clv)
    day, shortfall = np.arange(count) // a_day, np.broadcast_to(shortfall, count)
    at_home = np.arange(count) % 2 if at_home is None else np.array(at_home)
    table = {name: np.full(count, np.nan) for name in COLUMNS} | {
        **{"clv": np.array(clv, float), "at_home": at_home, "side": 1 - at_home, "shortfall": shortfall},
        **{"is_bet": shortfall <= 0, "day": day, "season": np.broadcast_to(season, count)},
        **{"decided_at": START.timestamp() + day * 86400.0, "lot": draw_lots(map(str, range(count)))},
    }
    return Bets(table | columns)


def noisy(road, home, count=400, seed=0):
    return np.resize([road, home], count) + np.random.default_rng(seed).normal(0, 0.05, count)


def lesson(rule=SKIP_ROAD, **changes):
    return replace(LessonBook().propose(BOLD, rule, "miner", START, ""), **changes)


@pytest.mark.parametrize(
    "change",
    [
        {"condition": []},
        {"condition": ["clv < 0"]},
        {"condition": ["price ; DROP TABLE runs 0"]},
        {"action": "double"},
        {"action": "trim", "amount": -0.5},
        {"action": "threshold", "amount": -0.021},
        {"action": "threshold", "amount": float("nan")},
        {"stake_cap": 1},
    ],
)
def test_a_rule_is_known_columns_and_a_bounded_action_and_nothing_else(change):
    with pytest.raises(ValidationError):
        Rule.model_validate(SKIP_ROAD.model_dump() | change)


def test_every_feature_that_memory_reads_is_one_of_the_models():
    assert set(FEATURES.values()) <= set(FEATURE_NAMES)


def test_lessons_do_not_pile_up_and_a_threshold_touches_only_the_bets_that_it_decides():
    on_offer = bets([0] * 4, at_home=[0, 0, 0, 1], shortfall=np.array([-0.01, 0.015, 0.025, 0.015]))
    trims = [Rule(condition=[ROAD], action="trim", amount=amount) for amount in (0.5, 0.25)]
    effects = apply_lessons([lesson(rule, stage="active") for rule in [*trims, MORE_ROAD]], on_offer)
    assert {at: (effect.multiplier, effect.edge_shift) for at, effect in effects.items()} == {
        0: (0.5, 0),
        1: (0.5, -0.02),
        2: (0.5, 0),
    }


def test_three_losses_are_not_a_lesson_but_fifty_bad_bets_are():
    everything = Tally(1000, -20.0, 2.9)  # a mean of -2% and a spread of 5%
    assert recollect(3, 3 * -0.15, everything) is None
    assert recollect(50, 50 * -0.03, everything) is None
    assert recollect(50, 50 * -0.04, everything).multiplier == 0.75
    assert recollect(50, 50 * -0.05, everything) == (
        0,
        "Recall: its 50 most similar bets made −5.0% against the close, its 950 others −1.8%.",
    )
    assert [similar_count(bets) for bets in (2, 30, 5000)] == [0, 10, 50]


def test_recall_does_not_flinch_at_bets_that_lose_no_more_than_the_rest():
    assert recollect(50, 50 * -0.08, Tally(1000, -80.0, 8.9)) is None


@pytest.mark.parametrize(
    ("clv", "passes"),
    [
        (noisy(-0.06, -0.01), True),
        (noisy(-0.03, -0.03), False),  # it marks losers, but so would chance
        (noisy(0.02, 0.07), False),  # they are its weaker bets, and still beat the close
        (noisy(-0.2, -0.01, count=40), False),  # too few
        (np.append(noisy(-0.1, -0.01, count=1000), noisy(-0.01, -0.02)), False),  # it stopped working
        ([], False),
    ],
)
def test_recall_acts_only_while_the_bets_that_it_marked_do_worse_than_random_ones(clv, passes):
    assert recall_has_passed(bets(clv, is_marked=np.arange(len(clv)) % 2 == 0)) is passes


def test_where_there_is_nothing_to_find_recall_marks_some_bets_and_changes_none():
    adviser, _ = draw_league(3, seasons=1).play()
    assert len(adviser.advice.marked) > 20
    assert (adviser.advice.recall_multiplier == 1).all() and not adviser.advice.recall_notes


def test_the_gain_is_what_skipping_as_many_at_random_would_have_missed():
    evidence = weigh(SKIP_ROAD, bets([-0.08, 0.0, -0.04, -0.02, 0.01, 0.01], at_home=[0, 1, 0, 1, 1, 1]))
    assert evidence[:1] + evidence[2:5] == pytest.approx((2, -0.06, -0.02, 0.04))


def test_skipping_bets_that_only_lose_the_vig_is_never_promoted():
    vig = bets(noisy(-0.045, -0.045, 2000))
    rulings = {rule_on(lesson(), vig.where(slice(count))) for count in range(4, 2000, 4)}
    assert {ruling.stage for ruling in rulings - {None}} == {"retired"}
    assert weigh(SKIP_ROAD, bets([-0.04, -0.05] * 100, at_home=[0] * 200)).gain == pytest.approx(0)


def test_a_season_with_more_vig_is_not_taken_for_a_lesson_about_its_months():
    season = np.repeat([51, 52], 400)
    late = bets(noisy(0, 0, 800) - 0.04 * (season == 51), season=season, month=np.where(season == 51, 9, 5))
    assert weigh(Rule(condition=["month >= 9"], action="skip"), late).gain == pytest.approx(0)


def test_bets_that_move_together_on_a_day_count_as_fewer():
    shocks = np.random.default_rng(1).normal(0, 0.05, 100)
    together = np.column_stack([shocks, -shocks] * 4).ravel()
    apart = np.random.default_rng(2).permutation(together)
    errors = [weigh(SKIP_ROAD, bets(clv, a_day=8)).error for clv in (together, apart)]
    assert errors[0] == pytest.approx(shocks.std() / 10) and errors[0] > 2 * errors[1]


def test_the_same_evidence_promotes_the_first_lesson_tried_but_not_the_thousandth():
    record = bets(noisy(-0.028, -0.01))
    assert 4 < weigh(SKIP_ROAD, record).standard_errors < 5.5
    assert rule_on(lesson(), record).stage == "canary"
    assert rule_on(lesson(number=1000), record) is None


def test_the_games_that_suggested_a_lesson_are_no_evidence_for_it():
    record, afterwards = bets(noisy(-0.1, 0)), START + timedelta(days=100)
    assert rule_on(lesson(proposed_at=afterwards, stage_since=afterwards), record) is None


def test_a_canary_needs_fresh_evidence():
    canary = lesson(stage="canary", stage_since=START + timedelta(days=100))
    assert rule_on(canary, bets([*noisy(-0.1, 0), *noisy(-0.04, 0, 160)])).stage == "active"
    assert rule_on(canary, bets([*noisy(-0.1, 0), *noisy(0, -0.01, 160)])).stage == "retired"


def test_an_active_lesson_retires_itself_when_it_stops_working_unless_it_was_forced():
    worked, stopped = noisy(-0.1, 0, 2000), noisy(0, -0.01)
    assert rule_on(lesson(stage="active"), bets([*stopped, *worked])) is None
    assert rule_on(lesson(stage="active"), bets([*worked, *stopped])).why.startswith(
        "It stopped working: its latest 200"
    )
    assert rule_on(lesson(stage="active", is_forced=True), bets([*worked, *stopped])) is None


def test_missed_bets_are_taken_only_if_they_beat_both_the_agents_bets_and_the_close():
    def ruling(missed, made):
        found = rule_on(lesson(MORE_ROAD), bets(noisy(missed, made), shortfall=np.resize([0.01, -0.01], 400)))
        return found and found.stage

    assert [ruling(0.03, -0.02), ruling(-0.02, -0.08), ruling(0.03, 0.05)] == ["canary", None, "retired"]


def test_bets_that_beat_the_close_are_not_dropped_for_being_the_agents_weaker_ones():
    assert rule_on(lesson(), bets(noisy(0.02, 0.08))) is None
    assert rule_on(lesson(), bets(noisy(-0.02, 0.04))).stage == "canary"


def test_the_miner_proposes_a_lower_threshold_for_near_misses_that_beat_the_close():
    record = bets(
        [*noisy(0.04, -0.04), *noisy(-0.02, -0.02)],
        shortfall=np.repeat([0.01, -0.01], 400),
        night=np.arange(800) // 2 % 2,
    )
    assert [rule for rule, _ in mine(record, "moneyline", [], [])] == [MORE_ROAD]
    assert not list(mine(record, "moneyline", [], [lesson(MORE_ROAD)]))


def test_what_is_about_the_game_travels_once_to_agents_who_could_use_it_and_style_does_not():
    agents = [
        BOLD,
        learner("spread", market="run_line"),
        learner("totals", market="total"),
        learner("off", memory=False),
    ]
    settled = {agent.name: bets(noisy(0, 0, 8)) for agent in agents}
    agents.append(learner("homer", sides="home"))
    settled["homer"], lesson_book = bets([0] * 8, at_home=[1] * 8), LessonBook()
    for rule in (SKIP_ROAD, Rule(condition=[ROAD, "edge < 0.03"], action="skip")):
        lesson_book.move(lesson_book.propose(BOLD, rule, "miner", START, ""), "active", "gate", START, "")
    lesson_book.review(agents, settled, START)
    [offered] = list(lesson_book.lessons.values())[2:]
    assert (offered.agent, offered.rule, offered.stage, offered.learned_from) == ("spread", SKIP_ROAD, "shadow", 1)

    lesson_book.move(offered, "retired", "gate", START + timedelta(days=1), "")
    lesson_book.review(agents, settled, START + timedelta(days=2))
    assert len(lesson_book.lessons) == 3
