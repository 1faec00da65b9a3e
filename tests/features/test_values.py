"""Features against values worked out by hand, and what stands in where little is known."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from features.build import build_features
from features.catalogue import FEATURE_NAMES, FEATURES
from features.running_totals import RunningTotals, When
from tests.features.small_league import RELIEVER, STARTER, League, at, days, nine, pen

TODAY = "2024-05-01"


@pytest.fixture
def league():
    league = League()
    league.lines = {"ace": STARTER | {"strikeouts": 14, "hits": 2, "runs": 0, "earned_runs": 0, "outs": 22}}
    for number, day in enumerate(days("2024-04-01", 30)):
        league.play(day, starters={"NYY": "ace"} if number % 5 == 0 else None)
    return league


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 40), st.integers(0, 9)), max_size=20), st.integers(0, 40))
def test_a_running_totals_gives_the_faded_sum_of_an_owners_known_entries(entries, today):
    owners, day, amounts = np.array(entries, int).reshape(-1, 3).T
    reading = RunningTotals(owners, When(day + 1, day)).read(
        np.arange(-1, 4), When(np.full(5, today), np.full(5, today))
    )
    by_hand = [
        sum(a * 0.5 ** ((today - d) / 7) for o, d, a in entries if o == who and d < today) for who in range(-1, 4)
    ]
    assert reading.faded(amounts, 7) == pytest.approx(by_hand)


def test_there_are_over_ninety_features_each_with_its_own_name_and_meaning():
    assert len(set(FEATURE_NAMES)) == len({feature.meaning for feature in FEATURES}) == len(FEATURES) >= 90


def test_with_no_history_at_all_both_clubs_are_alike_and_score_a_usual_number_of_runs():
    league = League()
    row = league.features(league.schedule(TODAY, park=None))
    assert row.filter(like="home_").tolist() == row.filter(like="away_").tolist()
    assert 4 < row["home_projected_runs"] < 5
    assert row[["park_runs", "park_homers", "roof_closed", "wind_runs"]].tolist() == [0, 0, 0, 0]
    assert 12 < row["temperature_c"] < 22


def test_a_rating_moves_by_its_share_of_the_surprise_and_fades_over_the_winter():
    league = League()
    league.play("2023-09-01", score=(1, 6))
    row = league.features(league.schedule("2023-09-02"))
    assert row[["home_rating", "away_rating"]].tolist() == pytest.approx([0.04365, -0.04365])  # 0.009 × (5 − 0.15)
    assert row[["home_streak", "away_streak", "home_season_win_rate"]].tolist() == pytest.approx([1, -1, 11 / 21])
    assert league.features(league.schedule("2024-04-01"))["home_rating"] == pytest.approx(0.7 * 0.04365)


def test_a_starters_record_counts_for_more_the_longer_it_is(league):
    league.lines["one start"] = league.lines["ace"]
    league.play("2024-04-26", "TB", "TOR", starters={"TB": "one start"})
    row = league.features(league.schedule(TODAY, starters={"NYY": "ace", "BOS": "one start"}))
    assert 0 < row["away_starter_strikeouts"] < row["home_starter_strikeouts"] < 14 / 24 - 0.25
    assert row["home_starter_runs"] < row["away_starter_runs"]
    assert row["away_projected_runs"] < row["home_projected_runs"]
    assert row[["home_starter_rest_days", "home_starter_last_batters"]].tolist() == [5, 24]


def test_a_rookie_is_worse_than_the_league_and_has_his_own_age_if_it_is_known(league):
    league.add("players", player="rookie", name="A rookie", born=pd.Timestamp("2002-07-01"))
    row = league.features(league.schedule(TODAY, starters={"NYY": "rookie", "BOS": "nameless"}))
    assert 0.3 < row["home_starter_runs"] == row["away_starter_runs"] < 1.2
    assert row[["home_starter_age", "away_starter_age"]].tolist() == pytest.approx([22, 24.5], abs=0.01)
    assert row[["home_starter_experience", "home_starter_unknown"]].tolist() == [0, 0]
    assert 4.5 < row["home_starter_innings"] < 6


def test_the_clubs_rotation_stands_in_for_a_starter_who_is_withdrawn(league):
    game = league.schedule(TODAY, starters={"NYY": "ace"})
    league.add("starters", game_id=game, is_home=True, player=None, known_at=at(TODAY, 18))
    announced, withdrawn = league.features(game), league.features(game, "late")
    assert (announced["home_starter_unknown"], withdrawn["home_starter_unknown"]) == (0, 1)
    assert announced["home_starter_runs"] < withdrawn["home_starter_runs"] < withdrawn["away_starter_runs"]


def test_an_opener_is_expected_to_leave_most_of_the_game_to_the_bullpen(league):
    row = league.features(league.schedule(TODAY, starters={"NYY": "NYY-pen1"}))
    assert row["home_starter_relief_share"] > 0.99
    assert row["home_starter_innings"] < 2.5 < 5.5 < row["away_starter_innings"]


def test_a_closer_is_tired_after_three_days_running_and_fresh_after_two_days_off(league):
    league.lines = {f"{club}-closer": RELIEVER | {"saves": 1} for club in ("NYY", "BOS")}
    for number, day in enumerate(days(TODAY, 3)):
        league.play(day, relievers={"NYY": ["NYY-closer"], "BOS": pen("BOS") if number else ["BOS-closer"]})
    row = league.features(league.schedule("2024-05-04"))
    assert row["home_bullpen_closer_tired"] > 0.8
    assert row["away_bullpen_closer_tired"] == 0
    assert row["away_bullpen_recent_batters"] > row["home_bullpen_recent_batters"]


def test_a_park_is_credited_with_what_its_club_does_not_do_on_the_road():
    league = League()
    for number, day in enumerate(days("2024-04-01", 60)):
        league.lines = {f"{c}-start{n}": STARTER | {"homers": 4, "runs": 8} for c in ("SD", "COL") for n in range(5)}
        if number % 2:
            league.lines = {}
        league.play(day, *(("COL", "SD") if number % 2 else ("SD", "COL")))
    denver, san_diego = (
        league.features(league.schedule("2024-06-01", *pair)) for pair in (("SD", "COL"), ("COL", "SD"))
    )
    assert denver["park_runs"] > 0.3 > -0.3 > san_diego["park_runs"]
    assert denver["park_homers"] > 0 > san_diego["park_homers"]
    assert denver["park_elevation_m"] == pytest.approx(1600, abs=30)


def test_a_flight_from_los_angeles_to_new_york_is_measured():
    league = League()
    league.play("2024-04-30", "NYY", "LAD")
    league.play("2024-04-28", "BOS", "NYM")
    row = league.features(league.schedule(TODAY, is_night=False))
    assert row["home_travel_km"] == pytest.approx(3940, abs=30)
    assert row[["home_hours_east", "home_days_off", "home_day_after_night"]].tolist() == [3, 0, 1]
    assert row["away_travel_km"] < 15
    assert row[["away_hours_east", "away_days_off", "away_day_after_night"]].tolist() == [0, 2, 0]


@pytest.mark.parametrize(
    ("home", "roof_closed", "expected"),
    [
        ("CHC", None, [0, 32, 30, 20]),
        ("TB", None, [1, 22, 0, 0]),
        ("HOU", None, [0.6, 26, 12, 8]),
        ("HOU", 1, [1, 22, 0, 0]),
        ("HOU", 0, [0, 32, 30, 20]),
    ],
)
def test_a_roof_keeps_the_weather_off_the_field(home, roof_closed, expected):
    league = League()
    game = league.schedule(TODAY, home=home)
    sky = {"temperature_c": 32, "wind_kph": 30, "wind_out_kph": 20, "roof_closed": roof_closed}
    league.add("weather", game_id=game, known_at=at(TODAY, 15), **sky)
    row = league.features(game)
    assert row[["roof_closed", "temperature_c", "wind_kph", "wind_out_kph"]].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("day", "home", "rules"),
    [
        ("2012-05-01", "HOU", [0, 0, 0]),
        ("2013-05-01", "HOU", [1, 0, 0]),
        ("2020-08-01", "CHC", [1, 1, 0]),
        ("2021-05-01", "CHC", [0, 1, 0]),
        ("2023-05-01", "CHC", [1, 1, 1]),
    ],
)
def test_the_rules_are_those_of_the_season_and_the_park(day, home, rules):
    league = League()
    row = league.features(league.schedule(day, home=home))
    assert row[["designated_hitter", "extra_innings_runner", "pitch_clock"]].tolist() == rules


def test_a_lineup_in_which_the_pitcher_bats_is_worth_less():
    league = League()
    for day in days("2019-04-01", 10):
        league.play(day)
    game = league.schedule("2019-04-11", home="CHC", starters={"BOS": "BOS-start1"})
    posted = " ".join([*nine("BOS")[:8], "BOS-start1"])
    league.add("lineups", game_id=game, is_home=False, players=posted, known_at=at("2019-04-11", 19))
    with_dh, late = league.features(league.schedule("2019-04-11")), league.features(game, "late")
    assert 0.2 < with_dh["away_lineup_runs"] - late["away_lineup_runs"] < 0.5
    assert math.isclose(late["away_lineup_against_expected"], 0, abs_tol=0.01)


def test_a_missing_box_score_only_ages_the_player_inputs(league):
    game = league.schedule(TODAY, starters={"NYY": "ace"})
    whole, facts = league.features(game), league.facts()
    lost = "2024-04-26-BOS-NYY-1"
    lines = {
        name: getattr(facts, name).query("game_id != @lost", local_dict={"lost": lost})
        for name in ("pitching", "batting")
    }
    asks = pd.DataFrame({"game_id": [game], "moment": [at(TODAY, 15)]})
    row = build_features(replace(facts, **lines), asks).iloc[0]
    assert (row["home_rating"], row["home_starter_rest_days"]) == (whole["home_rating"], 10)
    assert 0.7 < row["home_starter_strikeouts"] / whole["home_starter_strikeouts"] < 1


def test_a_difference_of_equals_is_exactly_zero_so_that_every_processor_grows_the_same_trees(league):
    asked = [league.schedule(day) for day in days(TODAY, 10)]
    for game_id in league.facts().games["game_id"]:
        league.add("weather", game_id=game_id, known_at=at("2024-04-01", 0), roof_closed=1.0, temperature_c=22.0)
    sizes = np.abs([league.features(game_id).to_numpy(float) for game_id in asked])
    assert not ((sizes > 0) & (sizes < 1e-9)).any()
