"""What was forecast for past games a day before first pitch, from Open-Meteo's Previous Runs API.

A backtest's mornings see these in place of the park's norm. One request covers a park's season.
"""

import time
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import groupby

import pandas as pd

from arena.context import Arena
from arena.errors import SourceError
from arena.facts.pregame import store_weather
from arena.ingest.sources import web
from arena.ingest.sources.lookups import note_lookup, waiting
from arena.ingest.sources.weather import VARIABLES, at_first_pitch, read_hours
from arena.settings import Settings
from features.parks import PARKS, Park

PREVIOUS_RUNS = "Open-Meteo's past forecasts"
PUBLIC_HOST = "https://previous-runs-api.open-meteo.com"
FIRST_SEASON = 2024
# The public host allows 600 calls a minute, and counts each two weeks of a request as one.
CALLS_A_MINUTE, ONE_CALL = 500, timedelta(days=14)
REQUEST_SECONDS = 60
# Each value as it was forecast 24 hours before its hour. The service keeps no chance of rain.
KEPT, DAY_BEFORE = [name for name in VARIABLES if name != "precipitation_probability"], "_previous_day1"

# A game that the live run played is left alone, so that a backtest of it sees what the live run saw.
WANTED = """
    SELECT season, park, game_id, starts_at, morning_at FROM games g
    WHERE season = ANY(%s::smallint[]) AND park = ANY(%s) AND status = 'final' AND starts_at < %s
        AND NOT EXISTS (SELECT FROM weather WHERE game_id = g.game_id AND stamp <> 'late')
        AND NOT EXISTS (SELECT FROM predictions WHERE game_id = g.game_id AND run = 'live')
    ORDER BY season, park, starts_at"""


def past_weather_host(settings: Settings) -> str | None:
    """None where the forecast service has a stand-in and this one has not: the real host would be a surprise."""
    is_real = settings.arena_weather_url.rstrip("/") == Settings.model_fields["arena_weather_url"].default
    return settings.arena_past_weather_url or (PUBLIC_HOST if is_real else None)


def fetch_past_weather(arena: Arena, seasons: Sequence[int]) -> list[str]:
    """Store the forecasts that the seasons' games lack, and say how it went. A failure is told, and never raised."""
    outdoors = [key for key, park in PARKS.items() if park.roof != "dome"]
    games = arena.conn.execute(WANTED, [[s for s in seasons if s >= FIRST_SEASON], outdoors, arena.now()]).fetchall()
    lately_lacked = waiting(arena, [f"forecast {game[2]}" for game in games])
    games = [game for game in games if f"forecast {game[2]}" not in lately_lacked]
    if not games:
        return []
    if not (host := past_weather_host(arena.settings)):
        return ["Past weather forecasts were not fetched: ARENA_WEATHER_URL is set, and ARENA_PAST_WEATHER_URL is not."]
    stints = [(park, [game[2:] for game in own]) for (_, park), own in groupby(games, lambda game: game[:2])]
    stored, trouble = 0, []
    try:
        for park, own in arena.reporter.track(stints, "Past weather forecasts"):
            stored += _fetch_park(arena, host, PARKS[park], own)
    except SourceError as error:
        trouble = [f"{error} Mornings without a forecast use the park's norm; `arena fetch` resumes."]
    return [f"Day-before weather forecasts for {stored:,} of {len(games):,} games.", *trouble]


def _fetch_park(arena: Arena, host: str, park: Park, games: list[tuple[str, datetime, datetime]]) -> int:
    first, last = games[0][1], games[-1][1] + timedelta(hours=1)
    params = {
        "latitude": park.latitude,
        "longitude": park.longitude,
        "hourly": ",".join(name + DAY_BEFORE for name in KEPT),
        "start_date": first.date().isoformat(),
        "end_date": last.date().isoformat(),
    }
    url = f"{host.rstrip('/')}/v1/forecast"
    reply = web.get(arena, PREVIOUS_RUNS, url, params, keep=False, seconds=REQUEST_SECONDS, is_live=False)
    hours = web.read(arena, reply, lambda body: read_hours(body, KEPT, DAY_BEFORE))
    rows = []
    with arena.conn.transaction():
        for game_id, start, morning in games:
            if forecast := at_first_pitch(park, hours, start):
                rows.append(forecast | {"game_id": game_id, "known_at": morning, "stamp": "day_before"})
            else:
                note_lookup(arena, f"forecast {game_id}", found=False)
        store_weather(arena.conn, pd.DataFrame(rows))
    if host.rstrip("/") == PUBLIC_HOST:
        time.sleep(max(1, (last - first) / ONE_CALL) * 60 / CALLS_A_MINUTE)
    return len(rows)
