"""Day-before forecasts, from a loopback server that answers in the Previous Runs API's shape."""

from datetime import UTC, datetime

import pandas as pd
import pytest

from arena.facts.games import store_games
from arena.facts.reader import read_facts
from arena.ingest.downloads import past_weather
from arena.ingest.downloads.history import fetch_history
from arena.ingest.downloads.past_weather import fetch_past_weather, past_weather_host
from arena.settings import Settings
from features.build import build_features
from tests.arena.ingest.sources.service import Service

GAMES = [
    ("2023-07-01T18:20Z", "CHC", "CHI11"),
    ("2024-04-01T18:20Z", "CHC", "CHI11"),
    ("2024-09-01T23:40Z", "CHC", "CHI11"),
    ("2024-05-01T20:10Z", "SEA", "SEA03"),
    ("2024-05-02T20:10Z", "TB", "STP01"),
]


def previous_runs(request, warmth=lambda hour: 10.0 + hour.hour):
    """The wind blows straight out of Wrigley Field."""
    hours = pd.date_range(request.query["start_date"], f"{request.query['end_date']}T23:00", freq="h")
    values = {
        "temperature_2m_previous_day1": [warmth(hour) for hour in hours],
        "wind_speed_10m_previous_day1": [20.0] * len(hours),
        "wind_direction_10m_previous_day1": [217] * len(hours),
    }
    asked = {name: values[name] for name in request.query["hourly"].split(",")}
    return {"timezone": "GMT", "hourly": {"time": hours.strftime("%Y-%m-%dT%H:%M").tolist()} | asked}


@pytest.fixture
def service(arena):
    games = pd.DataFrame(GAMES, columns=["starts_at", "home", "park"]).astype({"starts_at": "datetime64[us, UTC]"})
    day = games["starts_at"].dt.tz_localize(None).dt.floor("D")
    played = {"status": "final", "home_runs": 2, "away_runs": 1, "ended_on": day, "away": "CIN", "is_night": False}
    store_games(arena.conn, games.assign(season=day.dt.year, game_date=day, game_number=1, **played))
    arena.conn.execute(
        "INSERT INTO weather (game_id, temperature_c, known_at, stamp) SELECT game_id, 3, late_at, 'late' FROM games"
    )
    with Service() as running:
        arena.settings.arena_past_weather_url = running.url
        running.answers["/v1/forecast"] = previous_runs
        yield running


def test_one_request_gives_a_parks_season_and_the_morning_sees_it(arena, service):
    assert fetch_past_weather(arena, [2023, 2024]) == ["Day-before weather forecasts for 3 of 3 games."]
    spans = [(request.query["start_date"], request.query["end_date"]) for request in service.requests]
    assert spans == [("2024-04-01", "2024-09-02"), ("2024-05-01", "2024-05-01")]
    query = "SELECT temperature_c, wind_out_kph, rain_chance, roof_closed FROM weather WHERE stamp = 'day_before'"
    assert arena.conn.execute(f"{query} ORDER BY game_id").fetchall() == [
        (28, 20, None, False),
        (30, 19.6, None, None),
        (10, 20, None, False),
    ]
    facts = read_facts(arena.conn, [2024], arena.now())
    asks = facts.games[:1].melt("game_id", ["morning_at", "late_at"], value_name="moment")
    assert build_features(facts, asks)["temperature_c"].tolist() == [28, 3]
    assert (fetch_past_weather(arena, [2024]), len(service.requests)) == ([], 2)


@pytest.mark.parametrize("fault", [(400, {"error": True}, {}), (404, {}, {}), {"hourly": {"time": []}}, b"<html>"])
def test_a_failure_is_told_and_the_next_fetch_asks_only_for_what_is_missing(arena, service, fault):
    service.answers["/v1/forecast"] = lambda request: fault if service.requests[1:] else previous_runs(request)
    stored, trouble = fetch_past_weather(arena, [2024])
    assert "2 of 3" in stored and trouble.startswith("Open-Meteo's past forecasts: answered")
    service.answers["/v1/forecast"] = previous_runs
    assert fetch_past_weather(arena, [2024]) == ["Day-before weather forecasts for 1 of 1 games."]
    assert [request.query["latitude"] for request in service.requests] == ["41.948", "47.591", "47.591"]


def test_a_fetch_succeeds_without_them(arena, service, monkeypatch):
    for step in ("_fetch_games", "_fetch_register"):
        monkeypatch.setattr(f"arena.ingest.downloads.history.{step}", lambda *_: None)
    service.answers["/v1/forecast"] = (429, {}, {})
    assert fetch_history(arena, [2024]) == "2024: 4 finished games are loaded."
    assert len(service.requests) == 1


def test_hours_that_the_service_lacks_are_not_asked_for_again_at_once(arena, service):
    service.answers["/v1/forecast"] = lambda request: previous_runs(request, lambda hour: None)
    assert fetch_past_weather(arena, [2024]) == ["Day-before weather forecasts for 0 of 3 games."]
    assert fetch_past_weather(arena, [2024]) == []
    arena.settings.arena_now = datetime(2025, 6, 2, tzinfo=UTC)
    assert len(fetch_past_weather(arena, [2024])) == 1


def test_a_game_keeps_the_forecast_that_was_bet_on(arena, service):
    arena.conn.execute("UPDATE weather SET stamp = 'fetched'")
    assert (fetch_past_weather(arena, [2024]), service.requests) == ([], [])


def test_the_public_host_is_given_a_pause_for_each_two_weeks_asked_of_it(arena, service, monkeypatch):
    pauses = []
    monkeypatch.setattr(past_weather, "PUBLIC_HOST", service.url)
    monkeypatch.setattr(past_weather.time, "sleep", pauses.append)
    fetch_past_weather(arena, [2024])
    assert pauses == pytest.approx([11 * 0.12, 0.12], rel=0.01)


def test_a_stand_in_for_the_forecasts_keeps_the_real_host_of_past_ones_from_being_asked(monkeypatch):
    monkeypatch.delenv("ARENA_WEATHER_URL")
    assert past_weather_host(Settings()) == past_weather.PUBLIC_HOST
    assert past_weather_host(Settings(arena_weather_url="http://127.0.0.1:9")) is None
