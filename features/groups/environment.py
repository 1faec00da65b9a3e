"""What both clubs share: the park, the weather, the run environment and the rules."""

import numpy as np
import pandas as pd

from features.clubs import CLUBS
from features.events import HITS, HOMERS, PLATE_APPEARANCES_A_GAME, RUNS, STRIKEOUTS, runs_a_game
from features.groups.weather import weather_features
from features.parks import park_values
from features.past import Asked, Past
from features.talent import Talent

SHARED = {
    "park_runs": "Runs a game for each club that the park has added; 0 for an unknown park",
    "park_event_runs": "Runs a game for each club that the park adds, judged by its strikeouts, walks, homers and hits",
    "park_homers": "Homers per ball hit that the park adds",
    "park_hits_in_play": "Hits per ball in play that the park adds",
    "park_strikeouts": "Strikeouts per plate appearance that the park adds",
    "park_elevation_m": "The park's height above the sea",
    "open_air": "1 in a park that has no roof, fixed or retractable",
    "roof_closed": "1 under a closed roof, 0 in the open, and 0.6 under a retractable roof that may be either",
    "temperature_c": "The temperature on the field; the norm for the park and date where there is no forecast",
    "temperature_above_usual_c": "Degrees warmer than this park's games have been",
    "wind_kph": "The wind's speed; 0 under a roof",
    "wind_out_kph": "The part of the wind that blows from the plate to centre field; negative blows in",
    "wind_out_above_usual_kph": "How much more the wind blows out than in this park's games so far",
    "wind_runs": "Runs that this wind adds to the total, by how much the wind has mattered in this park",
    "league_runs": "Runs a game for each club across the league, over about the last season",
    "league_recent_runs": "Runs a game for each club in about the last three weeks, above the league's usual",
    "league_homers": "The league's homers per ball hit",
    "league_strikeouts": "The league's strikeouts per plate appearance",
    "designated_hitter": "1 where pitchers do not bat: American League parks, and everywhere in 2020 and from 2022",
    "extra_innings_runner": "1 where extra innings start with a runner on second: regular seasons from 2020",
    "pitch_clock": "1 from 2023: the pitch clock, larger bases and no shift",
    "innings_scheduled": "Nine, or seven in the doubleheaders of 2020 and 2021",
    "night_game": "1 at night",
    "second_of_doubleheader": "1 in a doubleheader's second game",
    "same_division": "1 if the clubs share a division, as they are drawn today",
    "interleague": "1 if the clubs are from different leagues",
    "postseason": "1 in the postseason",
    "season_progress": "From 0 at the start of April to 1 at the end of September",
}


def league_of(clubs: pd.Series, season: int) -> np.ndarray:
    leagues = {name: club.league for name, club in CLUBS.items()} | ({"HOU": "NL"} if season < 2013 else {})
    return clubs.map(leagues).to_numpy(object)


def has_designated_hitter(games: pd.DataFrame, season: int) -> np.ndarray:
    return (league_of(games["home"], season) != "NL") | (season == 2020 or season >= 2022)


def has_extra_innings_runner(games: pd.DataFrame) -> np.ndarray:
    return (games["season"].ge(2020) & games["is_postseason"].eq(False)).to_numpy()


def condition_features(past: Past, asked: Asked, talent: Talent) -> dict[str, np.ndarray]:
    games, season = asked.games, past.season
    park, league = talent.park(asked.park, asked.when), talent.league(asked.when)
    # Per nine innings, so that seven-inning games do not pull the league down.
    runs = (past.runs[::2] + past.runs[1::2]) / 2 * 9 / past.games["scheduled_innings"].to_numpy()
    all_games = talent.by_date.read(np.zeros(len(games), int), asked.when)
    league_runs = all_games.mean(runs, 100, 4.45, 30)
    divisions = {name: f"{club.league} {club.division}" for name, club in CLUBS.items()}
    return weather_features(past, asked, talent, 2 * runs) | {
        "park_runs": park[:, RUNS] * PLATE_APPEARANCES_A_GAME,
        "park_event_runs": runs_a_game(park),
        "park_homers": park[:, HOMERS],
        "park_hits_in_play": park[:, HITS],
        "park_strikeouts": park[:, STRIKEOUTS],
        "park_elevation_m": park_values(games["park"], "elevation_m", 150),
        "league_runs": league_runs,
        "league_recent_runs": all_games.mean(runs, 15, league_runs, 100) - league_runs,
        "league_homers": league[:, HOMERS],
        "league_strikeouts": league[:, STRIKEOUTS],
        "designated_hitter": has_designated_hitter(games, season),
        "extra_innings_runner": has_extra_innings_runner(games),
        "pitch_clock": np.full(len(games), season >= 2023),
        "innings_scheduled": games["scheduled_innings"].to_numpy(),
        "night_game": games["is_night"].to_numpy(),
        "second_of_doubleheader": games["game_number"].to_numpy() > 1,
        "same_division": (games["home"].map(divisions) == games["away"].map(divisions)).to_numpy(),
        "interleague": league_of(games["home"], season) != league_of(games["away"], season),
        "postseason": games["is_postseason"].to_numpy(),
        "season_progress": np.clip((asked.when.day - 91) / 182, 0, 1),
    }
