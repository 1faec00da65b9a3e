"""What a forecast adds, on made-up seasons whose truth is known."""

import numpy as np
import pytest
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from models.contribution import contribution


def seasons(seed, games=9700, signal=0.0):
    """The truth lies `signal` above or below the close. The house is the close with an error."""
    draw = np.random.default_rng(seed)
    close = draw.normal(0.535, 0.085, games).clip(0.2, 0.8)
    truth = close + draw.choice([-signal, signal], games)
    rivals = {"market": close, "house": close + draw.normal(0, 0.03, games)}
    return (draw.random(games) < truth) * 1.0, truth, rivals, np.arange(games) // 13


def test_the_close_plus_noise_adds_nothing():
    verdicts = []
    for seed in range(20):
        won, close, rivals, day = seasons(seed, 2430)
        noisy = close + np.random.default_rng(100 + seed).normal(0, 0.02, len(won))
        verdicts.append(contribution(won, noisy, rivals, day).verdict)
    assert verdicts.count("adds nothing") >= 19 and set(verdicts) <= {"adds", "adds nothing"}


def test_a_planted_signal_of_two_points_is_found_in_four_seasons():
    found = [contribution(*seasons(seed, signal=0.02)) for seed in range(10)]
    assert [each.verdict for each in found].count("adds") >= 9
    assert "too good to be true" not in [each.verdict for each in found]
    assert np.mean([each.weight for each in found]) == pytest.approx(1, abs=0.2)
    # Knowing it from the first day would gain 0.02² / (2 × 0.25) a game, and learning it costs some of that.
    assert 0.0004 < np.mean([each.gain for each in found]) < 0.0009


@pytest.mark.parametrize("games", [60, 2430])
@pytest.mark.parametrize(
    "built",
    [lambda won, close: won, lambda won, close: close + 0.02 * (2 * won - 1), lambda won, close: 0.6 - 0.2 * won],
    ids=["the result", "the close, nudged toward it", "turned round"],
)
def test_a_forecast_built_from_the_result_is_too_good_to_be_true(built, games):
    won, close, rivals, day = seasons(0, games)
    assert contribution(won, built(won, close), rivals, day).verdict == "too good to be true"


def test_the_weights_are_a_plain_regressions_and_the_order_of_rows_does_not_matter():
    won, truth, rivals, day = seasons(1, signal=0.04)
    found = contribution(won, truth, rivals, day)
    plain = LogisticRegression(C=1e9, tol=1e-9).fit(logit(np.column_stack([*rivals.values(), truth])), won).coef_[0]
    assert [*(weight for weight, _ in found.rivals.values()), found.weight] == pytest.approx(plain, abs=0.03)
    backwards = contribution(won[::-1], truth[::-1], {name: its[::-1] for name, its in rivals.items()}, day[::-1])
    assert backwards.gain == pytest.approx(found.gain)


def test_a_blend_never_learns_from_the_day_that_it_forecasts():
    won, _, rivals, day = seasons(0, 500)
    assert contribution(won, won, rivals, 0 * day).gain == 0


def test_a_copy_of_a_rival_adds_nothing_and_gaps_are_left_out():
    won, close, rivals, day = seasons(2, 1000)
    for copy in rivals.values():
        assert contribution(won, copy, rivals, day).verdict == "adds nothing"
    few = contribution(won, np.where(day < 10, close, np.nan), rivals, day)
    assert (few.games, few.verdict) == (130, "too few games")
