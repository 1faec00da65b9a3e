"""Tables of facts, each with the moment at which it became known."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import pandas as pd

PITCHING_COUNTS = (
    "outs batters_faced hits doubles triples homers runs earned_runs walks intentional_walks strikeouts "
    "hit_batters wild_pitches saves"
).split()
BATTING_COUNTS = (
    "plate_appearances at_bats hits doubles triples homers walks intentional_walks hit_by_pitch strikeouts "
    "sacrifice_flies steals caught_stealing double_plays"
).split()
CALLED_OFF = ("postponed", "cancelled")
# A day's results count as known from this long after the next midnight, UTC, whatever their source.
RESULTS_ARRIVE = timedelta(hours=10)
# A game that was called off was still open for bets on its day. It counts as over when a result would have.
OVER_AFTER = timedelta(days=1) + RESULTS_ARRIVE
RESULT_COLUMNS = ["home_runs", "away_runs", "innings", "ended_on", "result_known_at"]


@dataclass(frozen=True)
class Facts:
    """What features are built from. It holds no price.

    Days are naive midnights and moments are in UTC, both in microseconds. A player is a text id, the same in
    every table. Where a game has several rows of starters, lineups or weather, the latest known one holds.

    games     game_id, season, game_date, game_number, starts_at, morning_at, late_at, home, away, park, is_night,
              is_postseason, scheduled_innings, status, and RESULT_COLUMNS, which are null until it is final
    pitching  game_id, is_home, sequence (1 started), player, PITCHING_COUNTS; known with the game's result
    batting   game_id, is_home, slot, sequence (1 started), player, BATTING_COUNTS; known with the game's result
    starters  game_id, is_home, player (null: withdrawn), known_at
    lineups   game_id, is_home, players (nine ids in order, with spaces between), known_at, is_observed
    weather   game_id, temperature_c, wind_kph, wind_out_kph, rain_chance, roof_closed (1, 0 or NaN), known_at,
              is_observed (history saw it at the park, so it is no forecast or announcement)
    rosters   club, players (the active ids, with spaces between), known_at
    players   player, name, born
    """

    games: pd.DataFrame
    pitching: pd.DataFrame
    batting: pd.DataFrame
    starters: pd.DataFrame
    lineups: pd.DataFrame
    weather: pd.DataFrame
    rosters: pd.DataFrame
    players: pd.DataFrame

    def as_of(self, moment: datetime) -> "Facts":
        """Only what was known at the moment. A game whose result was not known yet reads as scheduled."""
        games = self.games.copy()
        known = games["result_known_at"] <= moment
        for column in RESULT_COLUMNS:
            games[column] = games[column].where(known)
        games.loc[~known & ~games["status"].isin(CALLED_OFF), "status"] = "scheduled"
        finished = games.loc[known, "game_id"]
        return Facts(
            games=games,
            pitching=self.pitching[self.pitching["game_id"].isin(finished)],
            batting=self.batting[self.batting["game_id"].isin(finished)],
            starters=self.starters[self.starters["known_at"] <= moment],
            lineups=self.lineups[self.lineups["known_at"] <= moment],
            weather=self.weather[self.weather["known_at"] <= moment],
            rosters=self.rosters[self.rosters["known_at"] <= moment],
            players=self.players,
        )
