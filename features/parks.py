"""Every park that has held a major-league game since 2008, by Retrosheet's id."""

import math
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal

import numpy as np
import pandas as pd

KPH_PER_MPH = 1.609344


@dataclass(frozen=True)
class Park:
    name: str
    mlb_ids: tuple[int, ...]  # the Stats API's venue ids; a park without one is found by its name
    latitude: float
    longitude: float
    elevation_m: int
    zone: str
    roof: Literal["open", "retractable", "dome"] = "open"
    bearing: int | None = None  # from the plate to centre field, in degrees clockwise from north


EASTERN, CENTRAL, PACIFIC = "America/New_York", "America/Chicago", "America/Los_Angeles"

# A bearing is the `azimuthAngle` of MLB's `/venues?hydrate=location`, to the nearest degree.
PARKS = {
    "ANA01": Park("Angel Stadium", (1,), 33.800, -117.883, 47, PACIFIC, bearing=44),
    "ARL02": Park("Globe Life Park", (13,), 32.751, -97.083, 167, CENTRAL),
    "ARL03": Park("Globe Life Field", (5325,), 32.747, -97.084, 167, CENTRAL, "retractable", bearing=30),
    "ATL02": Park("Turner Field", (16,), 33.735, -84.389, 286, EASTERN),
    "ATL03": Park("Truist Park", (4705,), 33.891, -84.468, 299, EASTERN, bearing=145),
    "BAL12": Park("Oriole Park at Camden Yards", (2,), 39.284, -76.622, 11, EASTERN, bearing=31),
    "BIR01": Park("Rickwood Field", (), 33.503, -86.856, 187, CENTRAL),
    "BOS07": Park("Fenway Park", (3,), 42.347, -71.097, 5, EASTERN, bearing=45),
    "BST01": Park("Bristol Motor Speedway", (), 36.516, -82.257, 450, EASTERN),
    "BUF05": Park("Sahlen Field", (2756,), 42.881, -78.874, 192, EASTERN),
    "CHI11": Park("Wrigley Field", (17,), 41.948, -87.655, 183, CENTRAL, bearing=37),
    "CHI12": Park("Rate Field", (4,), 41.830, -87.634, 181, CENTRAL, bearing=127),
    "CIN09": Park("Great American Ball Park", (2602,), 39.097, -84.506, 149, EASTERN, bearing=122),
    "CLE08": Park("Progressive Field", (5,), 41.496, -81.685, 205, EASTERN, bearing=0),
    "DEN02": Park("Coors Field", (19,), 39.756, -104.994, 1584, "America/Denver", bearing=4),
    "DET05": Park("Comerica Park", (2394,), 42.339, -83.049, 183, "America/Detroit", bearing=150),
    "DUN01": Park("TD Ballpark", (2536,), 28.004, -82.787, 9, EASTERN, bearing=138),
    "DYE01": Park("Field of Dreams", (), 42.499, -91.059, 290, CENTRAL),
    "FTB01": Park("Fort Bragg Field", (), 35.163, -79.001, 99, EASTERN),
    "HOU03": Park("Daikin Park", (2392,), 29.757, -95.355, 6, CENTRAL, "retractable", bearing=343),
    "KAN06": Park("Kauffman Stadium", (7,), 39.052, -94.480, 270, CENTRAL, bearing=46),
    # Retrosheet has yet to give this park an id; LAS02 is the next in its scheme.
    "LAS02": Park("Las Vegas Ballpark", (), 36.152, -115.330, 915, PACIFIC),
    "LBV01": Park("Champion Stadium", (), 28.337, -81.556, 30, EASTERN),
    "LON01": Park("London Stadium", (), 51.539, -0.017, 10, "Europe/London"),
    "LOS03": Park("Dodger Stadium", (22,), 34.074, -118.240, 153, PACIFIC, bearing=26),
    "MEX02": Park("Estadio Alfredo Harp Helú", (), 19.404, -99.085, 2240, "America/Mexico_City"),
    "MIA01": Park("Sun Life Stadium", (20,), 25.958, -80.239, 2, EASTERN),
    "MIA02": Park("loanDepot park", (4169,), 25.778, -80.220, 2, EASTERN, "retractable", bearing=128),
    "MIL06": Park("American Family Field", (32,), 43.028, -87.971, 183, CENTRAL, "retractable", bearing=129),
    "MIN03": Park("Hubert H. Humphrey Metrodome", (), 44.974, -93.258, 260, CENTRAL, "dome"),
    "MIN04": Park("Target Field", (3312,), 44.982, -93.278, 256, CENTRAL, bearing=129),
    "MNT01": Park("Estadio de Béisbol Monterrey", (), 25.718, -100.315, 531, "America/Monterrey"),
    "NYC16": Park("Yankee Stadium I", (), 40.827, -73.928, 5, EASTERN),
    "NYC17": Park("Shea Stadium", (), 40.756, -73.848, 4, EASTERN),
    "NYC20": Park("Citi Field", (3289,), 40.757, -73.846, 4, EASTERN, bearing=13),
    "NYC21": Park("Yankee Stadium", (3313,), 40.830, -73.926, 3, EASTERN, bearing=75),
    "OAK01": Park("Oakland Coliseum", (10,), 37.752, -122.200, 0, PACIFIC, bearing=55),
    "OMA01": Park("TD Ameritrade Park", (), 41.267, -95.932, 301, CENTRAL),
    "PHI13": Park("Citizens Bank Park", (2681,), 39.906, -75.166, 6, EASTERN, bearing=9),
    "PHO01": Park("Chase Field", (15,), 33.445, -112.067, 323, "America/Phoenix", "retractable", bearing=0),
    "PIT08": Park("PNC Park", (31,), 40.447, -80.006, 221, EASTERN, bearing=116),
    "SAC01": Park("Sutter Health Park", (2529,), 38.580, -121.514, 7, PACIFIC, bearing=46),
    "SAN02": Park("Petco Park", (2680,), 32.708, -117.157, 4, PACIFIC, bearing=0),
    "SEA03": Park("T-Mobile Park", (680,), 47.591, -122.332, 5, PACIFIC, "retractable", bearing=49),
    "SEO01": Park("Gocheok Sky Dome", (), 37.498, 126.867, 38, "Asia/Seoul", "dome"),
    "SFO03": Park("Oracle Park", (2395,), 37.778, -122.389, 2, PACIFIC, bearing=85),
    "SJU01": Park("Hiram Bithorn Stadium", (), 18.417, -66.073, 3, "America/Puerto_Rico"),
    "STL10": Park("Busch Stadium", (2889,), 38.623, -90.193, 134, CENTRAL, bearing=62),
    "STP01": Park("Tropicana Field", (12,), 27.768, -82.653, 12, EASTERN, "dome", bearing=359),
    "SYD01": Park("Sydney Cricket Ground", (), -33.892, 151.225, 58, "Australia/Sydney"),
    "TAM02": Park("George M. Steinbrenner Field", (2523,), 27.980, -82.507, 10, EASTERN, bearing=60),
    "TOK01": Park("Tokyo Dome", (2397,), 35.706, 139.752, 17, "Asia/Tokyo", "dome"),
    "TOR02": Park("Rogers Centre", (14,), 43.641, -79.389, 82, "America/Toronto", "retractable", bearing=345),
    "WAS11": Park("Nationals Park", (3309,), 38.873, -77.007, 7, EASTERN, bearing=28),
    "WIL02": Park("Journey Bank Ballpark", (), 41.242, -77.047, 158, EASTERN),
}

OTHER_NAMES = {
    "BB&T Ballpark": "WIL02",
    "Bowman Field": "WIL02",
    "Muncy Bank Ballpark": "WIL02",
    "Estadio Hiram Bithorn": "SJU01",
}

HOME_PARKS = {
    "ATH": "SAC01", "ATL": "ATL03", "AZ": "PHO01", "BAL": "BAL12", "BOS": "BOS07", "CHC": "CHI11",
    "CIN": "CIN09", "CLE": "CLE08", "COL": "DEN02", "CWS": "CHI12", "DET": "DET05", "HOU": "HOU03",
    "KC": "KAN06", "LAA": "ANA01", "LAD": "LOS03", "MIA": "MIA02", "MIL": "MIL06", "MIN": "MIN04",
    "NYM": "NYC20", "NYY": "NYC21", "PHI": "PHI13", "PIT": "PIT08", "SD": "SAN02", "SEA": "SEA03",
    "SF": "SFO03", "STL": "STL10", "TB": "STP01", "TEX": "ARL03", "TOR": "TOR02", "WSH": "WAS11",
}  # fmt: skip

# Club, first season, last season, park.
FORMER_HOMES = (
    ("ATH", 1968, 2024, "OAK01"),
    ("ATL", 1997, 2016, "ATL02"),
    ("MIA", 1993, 2011, "MIA01"),
    ("MIN", 1982, 2009, "MIN03"),
    ("NYM", 1964, 2008, "NYC17"),
    ("NYY", 1976, 2008, "NYC16"),
    ("TB", 2025, 2025, "TAM02"),
    ("TEX", 1994, 2019, "ARL02"),
    ("TOR", 2020, 2020, "BUF05"),
)

# The share of the wind that blows out to centre field, by Retrosheet's word. The corners lie 45 degrees off that line.
CORNER = math.sqrt(0.5)
WIND_OUT = {
    "tocf": 1.0, "tolf": CORNER, "torf": CORNER, "ltor": 0.0, "rtol": 0.0,
    "fromcf": -1.0, "fromlf": -CORNER, "fromrf": -CORNER,
}  # fmt: skip


def find_park(mlb_id: int | None, name: str = "") -> str | None:
    """The park that MLB means. The id comes first, as sponsors rename parks; the name may carry a sponsor too."""
    for key, park in PARKS.items():
        if mlb_id in park.mlb_ids:
            return key
    words = _words(name)
    return next((key for known, key in _NAMES if known in words), None)


def home_park(club: str, season: int) -> str:
    """Where the club played most of its home games in that season."""
    former = (park for owner, first, last, park in FORMER_HOMES if owner == club and first <= season <= last)
    return next(former, HOME_PARKS[club])


def park_values(parks: pd.Series, field: str, default: float) -> np.ndarray:
    return of_each_park(parks, attrgetter(field), default)


def of_each_park(parks: pd.Series, read: Callable[[Park], float | None], default: float) -> np.ndarray:
    """The default is for a park that is not known, or of which that is not."""
    codes, keys = parks.factorize(use_na_sentinel=False)
    values = np.array([read(PARKS[key]) if key in PARKS else None for key in keys], float)
    return np.where(np.isnan(values), default, values)[codes]


def wind_out_kph(wind_kph: float, direction: str) -> float:
    """The part of a wind that blows out to centre field, from a word such as `tolf`; NaN for any other word."""
    return 0.0 if wind_kph == 0 else wind_kph * WIND_OUT.get(direction, math.nan)


def compass_wind_out_kph(park: Park, wind_kph: float, from_degrees: float) -> float:
    """The same from a forecast, which says where the wind comes from; NaN where the park's bearing is not known."""
    return math.nan if park.bearing is None else -wind_kph * math.cos(math.radians(from_degrees - park.bearing))


def _words(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return f" {' '.join(re.findall('[a-z0-9]+', plain))} "


# Longest first, so that "Yankee Stadium I" is not taken for its successor.
_NAMES = sorted(
    [(_words(park.name), key) for key, park in PARKS.items()] + [(_words(n), key) for n, key in OTHER_NAMES.items()],
    key=lambda pair: -len(pair[0]),
)
