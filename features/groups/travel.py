"""Rest, travel and time zones, from each club's finished games of the season."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from features.parks import of_each_park, park_values
from features.past import Asked, Past, both

SIDED = {
    "days_off": "Days without a game since the club's last one, up to 3",
    "recent_innings": "Innings that the club pitched lately: yesterday's in full, halving every five days",
    "travel_km": "The distance from the park of the club's last game",
    "hours_east": "Time zones crossed eastward since the club's last game; negative is westward",
    "day_after_night": "1 for a day game after a night game",
    "recent_road_share": "The share of about the last week's games that the club played away",
}

EARTH_RADIUS_KM = 6371


def travel_features(past: Past, asked: Asked) -> dict[str, np.ndarray]:
    club = asked.club_games
    # By the date played, not the date known: a suspended game is known after later ones.
    by_date = np.lexsort([past.games["game_number"], past.games["game_date"]])
    place = np.where(past.games["season"] == past.season, np.argsort(by_date), -1)
    last = np.append(by_date, -1)[club.highest(both(place), -1)]

    def at_last_game(values: np.ndarray) -> np.ndarray:
        return np.append(values.astype(float), np.nan)[last]

    days_since = asked.side_when.day - at_last_game(past.known.day)
    here, before = _places(asked.games, past.season), _places(past.games, past.season)
    latitude, longitude, hours = map(both, here)
    from_latitude, from_longitude, from_hours = map(at_last_game, before)
    haversine = np.sin((latitude - from_latitude) / 2) ** 2
    haversine += np.cos(latitude) * np.cos(from_latitude) * np.sin((longitude - from_longitude) / 2) ** 2
    was_night = at_last_game(past.games["is_night"].to_numpy()) == 1
    return {
        "days_off": np.nan_to_num(np.clip(days_since - 1, 0, 3), nan=3),
        "recent_innings": 2 ** (1 / 5) * club.faded(past.side_totals(past.pitching, past.pitching["outs"] / 3), 5),
        "travel_km": np.nan_to_num(2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(haversine))),
        "hours_east": np.nan_to_num((hours - from_hours + 12) % 24 - 12),
        "day_after_night": was_night & (days_since == 1) & ~both(asked.games["is_night"].to_numpy(bool)),
        "recent_road_share": club.mean(1.0 - np.arange(len(past.club)) % 2, 5, 0.5, 0.5),
    }


def _places(games: pd.DataFrame, season: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Latitude and longitude in radians, and the summer clock's hours from UTC; NaN for an unknown park."""
    summer = datetime(season, 7, 1, tzinfo=UTC)
    hours = of_each_park(games["park"], lambda park: int(f"{summer.astimezone(ZoneInfo(park.zone)):%z}") / 100, np.nan)
    latitude, longitude = (np.radians(park_values(games["park"], name, np.nan)) for name in ("latitude", "longitude"))
    return latitude, longitude, hours
