"""The ensemble, on games whose true chances are known."""

import json
from datetime import date

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from scipy.stats import skellam

from features.catalogue import FEATURE_NAMES
from models.forecasters.house.calibration import calibrate
from models.forecasters.house.ensemble import Ensemble, train
from models.refits import MIN_TRAINING_GAMES, refit_date


def games(count, seed):
    """Runs are Poisson. Only lineups, staffs and the wind matter, and all other features are noise or constant."""
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(rng.normal(0, 0.3, (count, len(FEATURE_NAMES))), columns=FEATURE_NAMES)
    rows[["innings_scheduled", "pitch_clock"]] = [9.0, 0.0]
    rows["home_projected_runs"] = 4.6 + rows["home_lineup_runs"] + rows["away_staff_runs"] + rows["wind_runs"]
    rows["away_projected_runs"] = 4.4 + rows["away_lineup_runs"] + rows["home_staff_runs"] + rows["wind_runs"]
    home, away = rows["home_projected_runs"], rows["away_projected_runs"]
    return rows.astype(np.float32).assign(
        game_date=pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(count) // 15, "D"),
        scheduled_innings=9,
        home_runs=rng.poisson(home),
        away_runs=rng.poisson(away),
        true_chance=skellam.sf(0, home, away) + skellam.pmf(0, home, away) / 2,
        true_total=home + away,
    )


def in_both_windows(rows):
    return pd.concat([rows.assign(window=window) for window in ("morning", "late")], ignore_index=True)


@pytest.fixture(scope="module")
def ensemble():
    return train(in_both_windows(games(4000, seed=1)))


@pytest.fixture(scope="module")
def unseen():
    return games(500, seed=2)


def test_it_finds_the_true_chances_and_totals_among_the_noise(ensemble, unseen):
    forecast = ensemble.predict(unseen)
    assert unseen["true_chance"].std() > 0.07
    assert (forecast["home_win_probability"] - unseen["true_chance"]).std() < 0.03
    assert forecast["home_win_probability"].mean() == pytest.approx(unseen["true_chance"].mean(), abs=0.015)
    assert np.sqrt(((forecast["expected_total"] - unseen["true_total"]) ** 2).mean()) < 0.35


def test_the_fewest_games_that_it_takes_give_sober_forecasts(unseen):
    forecast = train(in_both_windows(games(MIN_TRAINING_GAMES, seed=3))).predict(unseen)
    assert (forecast["home_win_probability"] - unseen["true_chance"]).abs().mean() < 0.05
    assert (forecast["expected_total"] - unseen["true_total"]).abs().mean() < 0.5


def test_the_same_rows_in_any_order_give_the_same_bytes():
    examples = in_both_windows(games(600, seed=4))
    assert train(examples).to_bytes() == train(examples.sample(frac=1, random_state=0)).to_bytes()


def test_a_stored_fit_forecasts_one_game_exactly_as_it_did_among_many(ensemble, unseen):
    alone = Ensemble.from_bytes(ensemble.to_bytes()).predict(unseen.iloc[[7]])
    pd.testing.assert_frame_equal(alone, ensemble.predict(unseen).iloc[[7]], check_exact=True)
    assert ensemble.predict(unseen.iloc[:0]).dtypes.equals(alone.dtypes)


def test_it_sees_neither_a_price_nor_the_result(ensemble, unseen):
    assert ensemble.predict(unseen.assign(price=1.5, home_runs=20)).equals(ensemble.predict(unseen[FEATURE_NAMES]))
    assert not [name for name in FEATURE_NAMES if any(word in name for word in ("price", "odds", "market"))]


def test_the_largest_contribution_names_what_moved_the_forecast_and_by_how_much(ensemble, unseen):
    rows = pd.DataFrame([unseen[FEATURE_NAMES].mean()] * 2)
    rows.loc[1, "away_staff_runs"] += 1.5
    forecast = ensemble.predict(rows)
    pushes = json.loads(forecast["contributions"][1])
    assert len(pushes) == 5
    assert pushes[0] == ["away_staff_runs", pytest.approx(logit(forecast["home_win_probability"]).diff()[1], abs=0.04)]
    assert pushes[0][1] > 0.4


def test_seven_innings_bring_seven_ninths_of_the_runs(ensemble, unseen):
    seven, nine = (ensemble.predict(unseen.assign(innings_scheduled=n))["expected_total"] for n in (7, 9))
    assert (seven / nine).to_numpy() == pytest.approx(7 / 9)


def test_a_rule_that_no_training_game_had_moves_nothing(ensemble, unseen):
    assert ensemble.predict(unseen.assign(pitch_clock=1)).equals(ensemble.predict(unseen))


def test_calibration_follows_many_games_and_doubts_a_few():
    rng = np.random.default_rng(0)
    margins = rng.normal(0, 1, 100_000)
    won = rng.random(len(margins)) < 1 / (1 + np.exp(0.2 - 0.8 * margins))
    assert calibrate(margins, won) == pytest.approx((-0.2, 0.8), abs=0.03)
    assert calibrate(margins[:30], won[:30]) == pytest.approx((0.14, 0.45), abs=0.02)


@pytest.mark.parametrize(
    ("day", "refit"), [("03-28", "01-01"), ("06-30", "01-01"), ("07-01", "07-01"), ("11-02", "07-01")]
)
def test_refits_fall_on_fixed_dates(day, refit):
    assert refit_date(date.fromisoformat(f"2025-{day}")) == date.fromisoformat(f"2025-{refit}")
