"""The weather on the field: as observed or forecast by the asked moment, else the norm for the park and date."""

import numpy as np
import pandas as pd

from features.parks import of_each_park, park_values
from features.past import Asked, Past, latest_rows, numbered
from features.running_totals import Reading
from features.talent import Talent

ROOF_CLOSED = {"open": 0.0, "retractable": 0.6, "dome": 1.0}
INDOORS_C = 22.0
USUAL_WIND_KPH = 12.0
RUNS_PER_KPH_OUT, WIND_PRIOR = 0.018, 25_000  # the prior's weight is in squared km/h: about 200 breezy games
PARK_HALF_LIFE = 600
# A norm for the date is drawn from games within about a month of it, in any season.
MONTH_DAYS = 30
MONTHS = np.arange(75, 316, MONTH_DAYS)  # days of the year, from mid-March to mid-November
NORM_PRIOR_GAMES = 3


def weather_features(past: Past, asked: Asked, talent: Talent, totals: np.ndarray) -> dict[str, np.ndarray]:
    """`totals` are the past games' runs, from which each park's wind is valued."""
    in_park = past.park >= 0
    played, here = past.games[in_park], talent.by_park.read(asked.park, asked.when)
    table, asking = past.facts.weather, pd.Index(asked.games["game_id"].unique())
    last = latest_rows(
        numbered(table["game_id"], past.game_ids), table["known_at"], np.arange(len(in_park)), past.known
    )
    was_closed, *was_outside = _values(table, last[in_park])
    owners, askers = numbered(table["game_id"], asking), numbered(asked.games["game_id"], asking)
    roof, *outside = _values(table, asked.held(table, owners, askers, np.arange(len(askers))))

    def closed(games: pd.DataFrame, park: Reading, known: np.ndarray) -> np.ndarray:
        """Where the roof's state is not known, how often this park's has been closed at this time of year."""
        built = _roof_as_built(games)
        usual = built + _for_the_date(park, games, played, was_closed - _roof_as_built(played))
        return np.where(np.isnan(known), np.where(built == ROOF_CLOSED["retractable"], usual, built), known)

    then = talent.by_park.read(past.park[in_park], past.before[in_park])
    was_warm, blew, blew_out = _on_the_field(closed(played, then, was_closed), *was_outside)
    temperature, wind, wind_out = _on_the_field(closed(asked.games, here, roof), *outside)

    built = _roof_as_built(asked.games)
    norm = _climate(asked.games) + _for_the_date(here, asked.games, played, was_warm - _climate(played))
    temperature = np.where(np.isnan(temperature), norm, temperature)
    usual_out = here.mean(blew_out, PARK_HALF_LIFE, 0, 10)
    wind_out = np.where(np.isnan(wind_out), usual_out, wind_out)
    return {
        "open_air": built == 0,
        "roof_closed": np.where(np.isnan(roof), built, roof),
        "temperature_c": temperature,
        "temperature_above_usual_c": temperature - here.mean(was_warm, PARK_HALF_LIFE, INDOORS_C, 10),
        "wind_kph": np.where(np.isnan(wind), here.mean(blew, PARK_HALF_LIFE, USUAL_WIND_KPH * (1 - built), 10), wind),
        "wind_out_kph": wind_out,
        "wind_out_above_usual_kph": wind_out - usual_out,
        "wind_runs": _runs_per_kph(here, blew_out, totals[in_park]) * (wind_out - usual_out),
    }


def _values(table: pd.DataFrame, row: np.ndarray) -> list[np.ndarray]:
    """The roof, temperature, wind and outward wind in these rows; NaN for row -1."""
    return [
        np.append(table[name].to_numpy(float, na_value=np.nan), np.nan)[row]
        for name in ("roof_closed", "temperature_c", "wind_kph", "wind_out_kph")
    ]


def _on_the_field(closed: np.ndarray, *outside: np.ndarray) -> list[np.ndarray]:
    """The temperature, wind and outward wind under a roof that is closed with this chance."""
    return [
        np.where(closed == 1, inside, closed * inside + (1 - closed) * values)
        for values, inside in zip(outside, (INDOORS_C, 0, 0), strict=True)
    ]


def _for_the_date(park: Reading, games: pd.DataFrame, played: pd.DataFrame, values: np.ndarray) -> np.ndarray:
    """For each game, the mean value of its park's earlier games at that time of year, shrunk toward zero."""
    weights, wanted = _nearness(played) * ~np.isnan(values)[:, None], _nearness(games)
    total = (park.faded(weights * np.nan_to_num(values)[:, None], PARK_HALF_LIFE) * wanted).sum(axis=1)
    return total / ((park.faded(weights, PARK_HALF_LIFE) * wanted).sum(axis=1) + NORM_PRIOR_GAMES)


def _nearness(games: pd.DataFrame) -> np.ndarray:
    """Each game shared between the two of MONTHS that its date lies between."""
    day = games["game_date"].dt.day_of_year.to_numpy()[:, None]
    return np.maximum(0, 1 - np.abs(day - MONTHS) / MONTH_DAYS)


def _runs_per_kph(park: Reading, blew_out: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """The slope of a park's totals on its wind, by least squares, shrunk toward that of all parks."""
    x, y = np.nan_to_num(blew_out), totals
    terms = np.column_stack([x * y, x * x, x, y, np.ones(len(x))]) * ~np.isnan(blew_out)[:, None]
    sum_xy, sum_xx, sum_x, sum_y, count = park.faded(terms, PARK_HALF_LIFE).T
    count = np.maximum(count, 1e-9)
    return (sum_xy - sum_x * sum_y / count + RUNS_PER_KPH_OUT * WIND_PRIOR) / (sum_xx - sum_x**2 / count + WIND_PRIOR)


def _roof_as_built(games: pd.DataFrame) -> np.ndarray:
    return of_each_park(games["park"], lambda park: ROOF_CLOSED[park.roof], 0)


def _climate(games: pd.DataFrame) -> np.ndarray:
    """The field's temperature in a park with no past: it peaks in late July, and swings more to the north."""
    north = np.clip(park_values(games["park"], "latitude", 39), 25, 48) - 39
    summer = np.cos(2 * np.pi * (games["game_date"].dt.day_of_year.to_numpy() - 203) / 365)
    roof = _roof_as_built(games)
    return roof * INDOORS_C + (1 - roof) * (16.5 - 0.6 * north + (11 + 0.3 * north) * summer)
