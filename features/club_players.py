"""Who is with a club on a given day.

The newest evidence holds: the active roster where one is known, and a box score from after it. With no roster, as in
history, a player stays with the club that he last played for.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from features.past import Asked, Lines, Past, latest_rows, numbered, seconds
from features.running_totals import RunningTotals, When

ROSTER_HOLDS_SECONDS = 14 * 86400  # clubs make a move every few days, so an older roster was simply never refreshed


@dataclass(frozen=True)
class ClubPlayers:
    """A row for each player who may appear for each asked side."""

    side: np.ndarray
    player: np.ndarray
    when: When
    games_missed: np.ndarray  # his club's games since he last played, if that hints that he is gone; else 0
    sides: int

    def total(self, values: np.ndarray) -> np.ndarray:
        """The players' values added up by side."""
        if values.ndim > 1:
            return np.column_stack([self.total(column) for column in values.T])
        return np.bincount(self.side, values, self.sides).astype(float)

    def mean(self, values: np.ndarray, weights: np.ndarray, stand_in: np.ndarray, stand_in_weight: float) -> np.ndarray:
        """The weighted mean by side of rows of values, with some weight on a stand-in for whoever is not known."""
        total = self.total(values * weights[:, None]) + stand_in * stand_in_weight
        return total / (self.total(weights) + stand_in_weight)[:, None]


def club_players(
    past: Past, asked: Asked, lines: Lines, running_totals: RunningTotals, most_missed: int
) -> ClubPlayers:
    """Those with such lines (batters' or pitchers') who are with each asked side at its moment."""
    rosters = past.facts.rosters
    roster = latest_rows(numbered(rosters["club"], past.clubs), rosters["known_at"], asked.club, asked.side_when)
    listed_at = np.append(seconds(rosters["known_at"]), 0)[roster]
    roster[asked.side_when.second - listed_at > ROSTER_HOLDS_SECONDS] = -1
    names = rosters["players"].reset_index(drop=True).iloc[np.unique(roster[roster >= 0])].str.split().explode()
    listed = pd.DataFrame({"roster": names.index.to_numpy(int), "player": numbered(names, past.players)})

    line_season = past.games["season"].to_numpy()[lines["side"] // 2]
    line_club = past.club[lines["side"]]
    lately = pd.DataFrame({"club": line_club, "player": lines["player"]})[line_season >= past.season - 1]
    sides = pd.DataFrame({"side": np.arange(len(asked.club)), "club": asked.club, "roster": roster})
    on_roster, has_played = listed.merge(sides), lately.drop_duplicates().merge(sides)
    keys = [(pairs["player"] * len(sides) + pairs["side"]).to_numpy() for pairs in (on_roster, has_played)]
    pairs = np.sort(np.concatenate(keys))
    pairs = pairs[np.diff(pairs, prepend=-len(sides) - 1) > 0]
    player, side = np.divmod(pairs, len(sides))
    is_listed = np.isin(pairs, keys[0])

    reading = running_totals.read(player, asked.side_when[side])
    game_count = pd.Series(past.club).groupby(past.club).cumcount().to_numpy()
    missed = asked.club_games.latest(game_count, 0)[side] - reading.latest(game_count[lines["side"]], 0)
    is_last_club = reading.latest(np.where(line_season >= past.season - 1, line_club, -1), -1) == asked.club[side]
    # A game on the roster's own day may have come before the move, so only the days after it overrule it.
    played_since = reading.latest(past.side_before.second[lines["side"]], 0) > listed_at[side]
    by_roster = (roster[side] >= 0) & ~played_since
    is_in = np.where(by_roster, is_listed & (reading.last > 0), is_last_club & (missed <= most_missed))
    missed = np.where(by_roster, 0, missed)
    return ClubPlayers(side[is_in], player[is_in], asked.side_when[side[is_in]], missed[is_in], len(sides))
