"""Game-time forecasts from Open-Meteo, for all of a slate's parks in one request."""

import math
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

import pandas as pd
from pydantic import BaseModel, FiniteFloat, NaiveDatetime, TypeAdapter

from arena.context import Arena
from arena.facts.pregame import store_weather
from arena.ingest.sources import web
from features.parks import PARKS, Park, compass_wind_out_kph

OPEN_METEO = "Open-Meteo"
GAME_HOURS = 3
FORECASTS_REACH = timedelta(days=14)
# As history records a game under a fixed roof.
INDOORS = {"temperature_c": 22.2, "wind_kph": 0.0, "wind_out_kph": 0.0, "rain_chance": 0.0, "roof_closed": True}
# In the service's default units: GMT, degrees Celsius, km/h and percent.
VARIABLES = ["temperature_2m", "wind_speed_10m", "wind_direction_10m", "precipitation_probability"]
TIMES, FIGURES = TypeAdapter(list[NaiveDatetime]), TypeAdapter(list[FiniteFloat | None])


class Place(BaseModel):
    hourly: dict[str, Any]


def sync_weather(arena: Arena, game_ids: Iterable[str]) -> str:
    """For those of the games that have not begun, in parks that we know."""
    now = arena.now()
    games = arena.conn.execute(
        """SELECT game_id, park, starts_at FROM games
           WHERE game_id = ANY(%s::text[]) AND park = ANY(%s) AND starts_at BETWEEN %s AND %s ORDER BY game_id""",
        [list(game_ids), list(PARKS), now, now + FORECASTS_REACH],
    ).fetchall()
    indoors = [INDOORS | {"game_id": game_id} for game_id, park, _ in games if PARKS[park].roof == "dome"]
    _store(arena, indoors)
    outdoors = [game for game in games if PARKS[game[1]].roof != "dome"]
    forecasts = fetch_forecasts(arena, [(PARKS[park], start) for _, park, start in outdoors]) if outdoors else []
    rows = [forecast | {"game_id": game[0]} for game, forecast in zip(outdoors, forecasts, strict=True) if forecast]
    _store(arena, rows)
    return f"Weather for {len(indoors) + len(rows)} games."


def fetch_forecasts(
    arena: Arena, games: Sequence[tuple[Park, datetime]], *, keep: bool = True
) -> list[dict[str, Any] | None]:
    """The `weather` columns for each park and first pitch, or None where the service has no figures."""
    parks = list(dict.fromkeys(park for park, _ in games))
    starts = [start.astimezone(UTC) for _, start in games]
    params = {
        "latitude": ",".join(str(park.latitude) for park in parks),
        "longitude": ",".join(str(park.longitude) for park in parks),
        "hourly": ",".join(VARIABLES),
        "start_date": min(starts).date().isoformat(),
        "end_date": (max(starts) + timedelta(hours=GAME_HOURS + 1)).date().isoformat(),
    }

    def read(reply: Any) -> dict[Park, pd.DataFrame]:
        places = reply if isinstance(reply, list) else [reply]  # one place comes bare
        return {park: read_hours(place, VARIABLES) for park, place in zip(parks, places, strict=True)}

    url = f"{arena.settings.arena_weather_url.rstrip('/')}/v1/forecast"
    hours = web.read(arena, web.get(arena, OPEN_METEO, url, params, keep=keep), read)
    return [at_first_pitch(park, hours[park], start) for (park, _), start in zip(games, starts, strict=True)]


def read_hours(place: Any, variables: Sequence[str], suffix: str = "") -> pd.DataFrame:
    """One place's figures by hour, from a reply that names each variable with this suffix."""
    hourly = Place.model_validate(place).hourly
    figures = {name: FIGURES.validate_python(hourly.get(name + suffix)) for name in variables}
    hours = pd.DataFrame(figures, index=TIMES.validate_python(hourly.get("time")), dtype=float)
    return hours[~hours.index.duplicated()]


def at_first_pitch(park: Park, hours: pd.DataFrame, start: datetime) -> dict[str, Any] | None:
    """The `weather` columns from a park's hourly figures, or None where they lack that hour."""
    during = hours.reindex(
        pd.date_range(pd.Timestamp(start).tz_localize(None).round("h"), periods=GAME_HOURS + 1, freq="h"),
        columns=VARIABLES,
    )
    first = during.iloc[0]
    if math.isnan(first["temperature_2m"]):
        return None
    return {
        "temperature_c": first["temperature_2m"],
        "wind_kph": first["wind_speed_10m"],
        "wind_out_kph": round(compass_wind_out_kph(park, first["wind_speed_10m"], first["wind_direction_10m"]), 1),
        # Each hour's figure is for the hour that ends then.
        "rain_chance": during["precipitation_probability"].iloc[1:].max() / 100,
        "roof_closed": False if park.roof == "open" else None,
    }


def _store(arena: Arena, rows: list[dict[str, Any]]) -> None:
    store_weather(arena.conn, pd.DataFrame(rows).assign(known_at=arena.now(), stamp="fetched"))
