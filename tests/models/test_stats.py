import numpy as np
import pytest

from benchmarks import verdict
from models.stats import confidence_sequence


def test_the_bound_lies_where_the_mixture_martingale_reaches_its_threshold():
    sums = np.random.default_rng(0).normal(0.1, 0.2, 40)
    low = confidence_sequence(sums, 5, tried=15).low[-1]
    about_the_bound = sums - 5 * low
    total, squares, weight = about_the_bound.sum(), (about_the_bound**2).sum(), 40 + 4
    martingale = np.sqrt(4 / weight) * (weight * squares / (weight * squares - total**2)) ** 20
    assert martingale == pytest.approx(15 / (2 * 0.05))


def test_nothing_is_said_before_fifteen_days_and_a_hundred_bets():
    many_bets = confidence_sequence(np.tile([1.0, 1.1], 10), 50).low
    few_bets = confidence_sequence(np.tile([1.0, 1.1], 30), 2).low
    assert np.flatnonzero(many_bets > 0)[0] == 14
    assert np.flatnonzero(few_bets > 0)[0] == 49


def test_a_day_without_bets_changes_nothing():
    sums = np.random.default_rng(0).normal(0, 0.2, 30)
    with_rests = np.column_stack([np.zeros(30), sums]).ravel()
    assert confidence_sequence(with_rests, np.tile([0, 5], 30)).high[-1] == confidence_sequence(sums, 5).high[-1]


def test_a_winning_streak_at_short_prices_is_no_proof():
    wins = np.full(20, 5 * 0.05)
    assert confidence_sequence(wins, 5, 15).low[-1] > 0
    assert confidence_sequence(wins, 5, 15, least_variances=5 * 0.05).low[-1] < 0


@pytest.mark.parametrize("noise", verdict.NOISES)
def test_daily_looks_crown_someone_without_skill_in_at_most_one_season_in_twenty(noise):
    assert verdict.false_crowns(verdict.NOISES[noise], leagues=1000) <= 0.05


def test_the_same_simulation_catches_a_plain_test_out():
    assert verdict.false_crowns_of_a_plain_test(leagues=100, tried=1) > 0.9


def test_agents_judged_on_returns_are_no_easier_to_crown():
    assert verdict.false_crowns_on_returns(price=1.3, leagues=300) <= 0.05


@pytest.mark.parametrize("bets_a_day", [1, 3, 10])
def test_a_two_percent_edge_is_found_within_300_bets_four_times_in_five(bets_a_day):
    assert verdict.edges_found(bets_a_day, agents=400) >= 0.8
