import json

import pytest

from features.parks import HOME_PARKS, PARKS, find_park
from tests.features.small_league import League, at, days


def observe(league, day, home, **sky):
    league.add("weather", game_id=league.play(day, home=home), known_at=at(day, 20.75), **sky)


def test_with_no_forecast_the_morning_gets_the_norm_of_the_parks_earlier_games_at_that_time_of_year():
    league = League()
    for day in days("2023-07-01", 30):
        observe(league, day, "SF", temperature_c=16, wind_kph=25, wind_out_kph=20, roof_closed=0)
    for day in days("2023-04-01", 30):
        observe(league, day, "SF", temperature_c=5, wind_kph=25, wind_out_kph=20, roof_closed=0)
    observe(league, "2024-07-15", "SF", temperature_c=38, wind_kph=3, wind_out_kph=-3, roof_closed=0)
    morning, late = (league.features("2024-07-15-BOS-SF-1", window) for window in ("morning", "late"))
    assert 16 < morning["temperature_c"] < 18.5  # the latitude alone says 28
    assert 20 < morning["wind_kph"] < 25 and morning["wind_runs"] == 0
    assert late[["temperature_c", "wind_out_kph"]].tolist() == [38, -3]


def test_a_forecast_counts_for_little_under_a_roof_that_is_nearly_always_closed():
    league = League()
    for day in days("2023-07-01", 30):
        observe(league, day, "HOU", temperature_c=22, wind_kph=0, wind_out_kph=0, roof_closed=1)
    game = league.schedule("2024-07-15", home="HOU")
    league.add("weather", game_id=game, known_at=at("2024-07-15", 15), temperature_c=37)
    assert 22 < league.features(game)["temperature_c"] < 23.5


@pytest.mark.parametrize(("home", "open_air"), [("CHC", 1), ("SEA", 0), ("TB", 0)])
def test_a_park_is_open_air_or_not_whatever_history_saw_of_its_roof(home, open_air):
    league = League()
    observe(league, "2024-07-15", home, roof_closed=0)
    game = f"2024-07-15-BOS-{home}-1"
    assert [league.features(game, window)["open_air"] for window in ("morning", "late")] == [open_air] * 2


def test_every_clubs_park_has_a_bearing():
    assert [park for park in HOME_PARKS.values() if PARKS[park].bearing is None] == []


def test_the_bearings_are_mlbs(shared_data):
    venues = json.loads((shared_data / "services/mlb/venues_2024_location.json").read_text())["venues"]
    given = {find_park(venue["id"], venue["name"]): venue.get("location", {}).get("azimuthAngle") for venue in venues}
    assert {key: park.bearing for key, park in PARKS.items() if park.bearing is not None} == {
        key: round(angle) for key, angle in given.items() if key and angle is not None
    }
