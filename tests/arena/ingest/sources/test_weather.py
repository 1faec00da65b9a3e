from datetime import UTC, datetime

import pytest

from arena.errors import SourceError
from arena.ingest.sources.schedule import sync_schedule
from arena.ingest.sources.weather import fetch_forecasts, sync_weather
from features.parks import PARKS
from tests.arena.ingest.sources.service import listing

START = "2025-06-01T23:40:00Z"


def forecast(request):
    """It is as many degrees as hours since 1 June began, and 10 km/h blow from 217°: straight out at Wrigley."""
    hours = range(48)
    hourly = {
        "time": [f"2025-06-{1 + hour // 24:02}T{hour % 24:02}:00" for hour in hours],
        "temperature_2m": list(hours),
        "wind_speed_10m": [10] * 48,
        "wind_direction_10m": [217] * 48,
        "precipitation_probability": [{24: 90, 26: 40, 28: 80}.get(hour) for hour in hours],
    }
    places = [{"hourly": hourly} for _ in request.query["latitude"].split(",")]
    return places if len(places) > 1 else places[0]


def slate(arena, service, **venues):
    service.list_games(*(listing(pk, START, home=club, venue={"id": pk}) for club, pk in venues.items()))
    sync_schedule(arena, arena.today(), arena.today())
    return [game_id for (game_id,) in arena.conn.execute("SELECT game_id FROM games")]


def test_each_park_gets_the_weather_of_first_pitch_as_its_roof_and_bearing_allow(arena, service):
    service.answers["/forecast"] = forecast
    assert sync_weather(arena, slate(arena, service, CHC=17, HOU=2392, TB=12, SEA=99999)) == "Weather for 3 games."
    columns = "temperature_c, wind_out_kph, rain_chance, roof_closed"
    assert arena.conn.execute(f"SELECT {columns} FROM weather ORDER BY game_id").fetchall() == [
        (24, 10, 0.4, False),
        (24, 5.9, 0.4, None),
        (22.2, 0, 0, True),
    ]
    [request] = service.asked("/forecast")
    assert (request.query["latitude"], request.query["end_date"]) == ("41.948,29.757", "2025-06-02")


def test_one_park_comes_as_an_object_and_an_hour_without_figures_gives_nothing(arena, service):
    service.answers["/forecast"] = forecast
    starts = [datetime(2025, 6, 1, 18, 20, tzinfo=UTC), datetime(2025, 6, 5, tzinfo=UTC)]
    found, lacking = fetch_forecasts(arena, [(PARKS["CHI11"], start) for start in starts])
    assert (found["temperature_c"], lacking) == (18, None)


def test_a_reply_for_fewer_parks_than_were_asked_for_is_refused(arena, service):
    service.answers["/forecast"] = lambda request: forecast(request)[:1]
    with pytest.raises(SourceError, match=r"^Open-Meteo: "):
        sync_weather(arena, slate(arena, service, CHC=17, BOS=3))
