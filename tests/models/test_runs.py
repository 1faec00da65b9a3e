import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.distribution import implied_total, implied_win
from models.innings import MARGINS, TOTALS, WALK_OFF_MARGINS, Shape, early_scores, final_scores
from models.runs import chances

wins, totals, lengths = st.floats(0.2, 0.8), st.floats(5, 14), st.sampled_from([7, 9])


def exactly(win, total, innings, market, outcome):
    return chances(win, total, innings, market, outcome if market == "total" else -outcome)[1]


@pytest.mark.parametrize("has_runner", [False, True])
def test_the_exact_probabilities_agree_with_games_played_out_one_inning_at_a_time(has_runner):
    random, shape, games = np.random.default_rng(1), Shape(), 200_000

    def half(rate, on_second=False):
        rally = 1 + shape.rally * (2 * rate) ** shape.rally_growth
        runs = (random.random(games) < rate / rally) * random.geometric(1 / rally, games)
        return runs + on_second * ((runs > 0) | (random.random(games) < shape.runner_scores))

    home, away = sum(half(0.6) for _ in range(8)), sum(half(0.4) for _ in range(8))
    playing, share, gap, on_second = np.full(games, True), shape.last, 0.1 * shape.late_gap, False
    while playing.any():
        away = away + playing * half(share * (0.5 - gap), on_second)
        bats = playing & (home <= away)
        home = home + bats * half(share * (0.5 + gap), on_second)
        margin = random.choice(list(WALK_OFF_MARGINS), games, p=list(WALK_OFF_MARGINS.values()))
        home = np.where(bats & (home > away), away + margin, home)
        playing, share, on_second = home == away, shape.behind_runner if has_runner else shape.extra, has_runner

    margins, *totals = final_scores(np.array([0.6]), np.array([0.4]), 9, has_runner, shape)[:, 0]
    assert margins == pytest.approx([(home - away == margin).mean() for margin in MARGINS], abs=0.003)
    for exact, runs in zip(totals, (home + away, home, away), strict=True):
        assert exact == pytest.approx([(runs == total).mean() for total in TOTALS], abs=0.003)


def test_five_innings_and_the_first_have_the_means_of_their_rates():
    shape = Shape()
    margin, total, first = early_scores(np.array([0.6]), np.array([0.4]), shape)[:, 0]
    runs, odds = shape.first.share + 4 * shape.second_to_fifth.share, 1.5**shape.early_gap
    assert (first @ TOTALS, total @ TOTALS) == pytest.approx((shape.first.share, runs))
    assert margin @ MARGINS == pytest.approx(runs * (odds - 1) / (odds + 1))


@given(wins, totals, st.booleans())
def test_the_two_team_totals_add_up_to_the_total(win, total, has_runner):
    sides = chances(win, total, 9, "team_total", TOTALS, has_runner=has_runner, is_home=[[True], [False]])[1]
    assert (sides @ TOTALS).sum() == pytest.approx(total, abs=1e-3)


def test_the_early_innings_of_a_usual_game_look_like_real_ones():
    first, push = chances(0.535, 8.9, 9, ["first_five", "first_five_total", "first_inning"], [np.nan, 4.5, 0.5])
    assert [*first, push[0]] == pytest.approx([0.535, 0.51, 0.50, 0.15], abs=0.012)


@given(wins, totals, lengths)
def test_the_distribution_has_the_win_probability_and_the_total_that_it_was_given(win, total, innings):
    assert chances(win, total, innings, "run_line", [-0.5, 0, 0.5])[0] == pytest.approx(win, abs=1e-4)
    assert exactly(win, total, innings, "total", TOTALS) @ TOTALS == pytest.approx(total, abs=1e-3)
    assert exactly(win, total, innings, "run_line", 0) == pytest.approx(0, abs=1e-12)


def test_a_usual_game_looks_like_those_of_2010_to_2019():
    margins = exactly(0.535, 8.8, 9, "run_line", np.array([-2, -1, 1, 2]))
    assert margins == pytest.approx([0.091, 0.116, 0.174, 0.093], abs=0.005)
    sums = exactly(0.535, 8.8, 9, "total", np.array([6, 7, 8, 9, 10]))
    assert sums == pytest.approx([0.074, 0.110, 0.078, 0.104, 0.066], abs=0.006)


@given(wins, totals, lengths)
def test_a_higher_total_or_a_bigger_handicap_is_harder_to_beat(win, total, innings):
    assert (np.diff(chances(win, total, innings, "total", np.arange(4, 15, 0.5))[0]) < 0).all()
    assert (np.diff(chances(win, total, innings, "run_line", -np.arange(0.5, 5, 0.5))[0]) < 0).all()


def test_a_whole_line_pushes_what_lies_between_its_two_half_lines():
    (above, whole, below), (no_push, push, _) = chances(0.55, 9, 9, "total", [9.5, 9, 8.5])
    assert (no_push, push, whole) == pytest.approx((0, below - above, above / (1 - push)))


def test_each_row_is_priced_in_its_own_market_and_length_of_game():
    first, push = chances(
        [0.6, 0.6, 0.6, np.nan], 8, [9, 9, 7, 9], ["moneyline", *["run_line"] * 3], [np.nan, -1, -1, -1]
    )
    assert (first[0], push[0]) == (0.6, 0)
    assert (first[1], push[1]) == pytest.approx(chances(0.6, 8, 9, "run_line", -1))
    assert (first[2], push[2]) == pytest.approx(chances(0.6, 8, 7, "run_line", -1))
    assert push[1] != pytest.approx(push[2], abs=1e-3)
    assert np.isnan([first[3], push[3]]).all()


def test_a_line_beyond_any_score_is_certain():
    assert chances(0.5, 9, 9, "total", [-3, 500])[0] == pytest.approx([1, 0])


@given(wins, totals, lengths)
def test_a_price_gives_back_the_forecast_that_it_was_made_from(win, total, innings):
    over, covers = chances(0.535, total, innings, "total", 8)[0], chances(win, total, innings, "run_line", 1.5)[0]
    rows = pd.DataFrame({"total": [total], "scheduled_innings": innings})
    assert implied_total(rows.assign(probability=over, line=8)) == pytest.approx(total, abs=1e-3)
    assert implied_win(rows.assign(probability=covers, line=1.5)) == pytest.approx(win, abs=1e-4)
