"""A few seeds of benchmarks/lessons.py."""

from tests.memory.lessons.blind_spots import try_league


def test_a_planted_blind_spot_is_found_promoted_and_passed_to_a_second_agent():
    outcome = try_league(0, cost=0.04, seasons=2)
    assert outcome.active and outcome.offered and outcome.passed


def test_with_none_planted_lessons_are_tried_and_none_is_promoted():
    outcomes = [try_league(seed, cost=0, seasons=2) for seed in range(2)]
    assert all(outcome.tried and not outcome.promoted_any for outcome in outcomes)
