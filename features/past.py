"""Finished games and their box scores as arrays, and the questions that are put to them.

A game has two sides. In every array of sides the visitor is at `2 * game` and the home club at `2 * game + 1`.
"""

from functools import cached_property

import numpy as np
import pandas as pd

from features.facts import BATTING_COUNTS, PITCHING_COUNTS, RESULTS_ARRIVE, Facts
from features.running_totals import Reading, RunningTotals, When

# A year counts as this many playing days: the season's 187, and a winter that ages form as much as a hundred do.
DAYS_A_YEAR = 287


def seconds(moments: pd.Series) -> np.ndarray:
    """Since 1900, so that no season's are negative."""
    return ((moments - pd.Timestamp("1900-01-01", tz="UTC")) // pd.Timedelta(seconds=1)).to_numpy(np.int64)


def playing_days(games: pd.DataFrame, season: int) -> np.ndarray:
    """Days since the season's New Year, with the winters before it cut short."""
    return (games["game_date"].dt.day_of_year + (games["season"] - season) * DAYS_A_YEAR).to_numpy(int)


def both(values: np.ndarray) -> np.ndarray:
    """A value for each game, as one for each of its sides."""
    return np.repeat(values, 2, axis=0)


def across(values: np.ndarray) -> np.ndarray:
    """For each side, the value of the other side in its game."""
    return values[np.arange(len(values)) ^ 1]


def numbered(names: pd.Series | np.ndarray, known: pd.Index) -> np.ndarray:
    """Positions in `known`, or -1. Each distinct name is looked up once."""
    codes, distinct = pd.factorize(names)
    return np.append(known.get_indexer(distinct), -1)[codes]


class Lines(dict[str, np.ndarray]):
    """Box score lines, each with its side, its player's number, and its counts."""

    def only(self, rows: np.ndarray) -> "Lines":
        return Lines({name: values[rows] for name, values in self.items()})


class Past:
    """The finished games that a season's features may draw on. Each is read only from when it became known."""

    def __init__(self, facts: Facts, season: int, first_season: int) -> None:
        games = facts.games
        # Earlier postseasons are left out because only some sources carry them.
        counts = games["season"].between(first_season, season) & (~games["is_postseason"] | (games["season"] == season))
        games = games[counts & games["result_known_at"].notna() & (games["status"] == "final")]
        self.facts, self.season = facts, season
        self.games = games = games.sort_values(["result_known_at", "game_id"], ignore_index=True)
        self.game_ids = pd.Index(games["game_id"])

        # Numbers follow the names' order, so that sums over players are added up alike whoever else is in the facts.
        self.clubs = pd.Index(pd.concat([facts.games["home"], facts.games["away"]]).unique()).sort_values()
        self.parks = pd.Index(facts.games["park"].dropna().unique()).sort_values()
        ids = pd.concat([facts.pitching["player"], facts.batting["player"], facts.starters["player"]])
        self.players = pd.Index(ids.unique()).dropna().sort_values()

        day = playing_days(games, season)
        self.known = When(seconds(games["result_known_at"]), day)
        self.before = When(seconds(games["game_date"].dt.tz_localize("UTC") + RESULTS_ARRIVE), day)
        self.park = numbered(games["park"], self.parks)
        self.club = numbered(games[["away", "home"]].to_numpy().ravel(), self.clubs)
        self.runs = games[["away_runs", "home_runs"]].to_numpy(float).ravel()
        self.side_known = When(both(self.known.second), both(day))
        self.side_before = When(both(self.before.second), both(day))
        self.by_club = RunningTotals(self.club, self.side_known)
        self.pitching = self._lines(facts.pitching, ["sequence"], PITCHING_COUNTS)
        self.batting = self._lines(facts.batting, ["slot", "sequence"], BATTING_COUNTS)

    def by_player(self, lines: Lines) -> RunningTotals:
        return RunningTotals(lines["player"], self.side_known[lines["side"]])

    def side_totals(self, lines: Lines, values: np.ndarray) -> np.ndarray:
        """The lines' values added up by side; zero for a side that has no box score."""
        if values.ndim > 1:
            return np.column_stack([self.side_totals(lines, column) for column in values.T])
        return np.bincount(lines["side"], values, len(self.club)).astype(float)

    @cached_property
    def is_pitcher_at_bat(self) -> np.ndarray:
        """For each batting line, whether a pitcher took it. A two-way player who leads the order counts as a batter."""
        pitched = self.pitching["side"] * len(self.players) + self.pitching["player"]
        batted = pd.Index(self.batting["side"] * len(self.players) + self.batting["player"])
        return batted.isin(pitched) & ((self.batting["slot"] >= 7) | (self.batting["sequence"] > 1))

    def age(self, players: np.ndarray) -> np.ndarray:
        """In years, at the middle of the asked season; NaN where the player or his birthday is not known."""
        return self.season + 0.5 - self._born[players]

    @cached_property
    def _born(self) -> np.ndarray:
        born = self.facts.players.set_index("player")["born"].reindex(self.players)
        return np.append((born.dt.year + born.dt.day_of_year / 365).to_numpy(float), np.nan)

    def _lines(self, table: pd.DataFrame, order: list[str], counts: list[str]) -> Lines:
        game = numbered(table["game_id"], self.game_ids)
        columns = {
            "side": 2 * game + table["is_home"].to_numpy(bool),
            "player": numbered(table["player"], self.players),
        }
        rows = np.lexsort([*(table[name].to_numpy(np.int16) for name in reversed(order)), columns["side"]])
        rows = rows[game[rows] >= 0]
        numbers = {name: table[name].to_numpy()[rows].astype(float) for name in order + counts}
        return Lines({name: values[rows] for name, values in columns.items()} | numbers)


class Asked:
    """The games whose features are wanted, each at its moment, laid out in sides as the past is."""

    def __init__(self, past: Past, games: pd.DataFrame, moments: pd.Series, is_morning: np.ndarray) -> None:
        self.games = games
        self.when = When(seconds(moments), playing_days(games, past.season))
        self.side_when = When(both(self.when.second), both(self.when.day))
        # What history observed at the park is for the late window alone, however late a morning is played.
        cutoff = np.where(is_morning, np.minimum(self.when.second, seconds(games["late_at"]) - 1), self.when.second)
        self.observed_by = When(cutoff, self.when.day)
        self.date = both(games["game_date"].to_numpy("datetime64[us]"))
        self.park = numbered(games["park"], past.parks)
        self.club = numbered(games[["away", "home"]].to_numpy().ravel(), past.clubs)
        self.club_games: Reading = past.by_club.read(self.club, self.side_when)

    def announced(self, table: pd.DataFrame) -> np.ndarray:
        """For each side, the row of a table of starters or lineups that held at its moment, or -1."""
        ids = pd.Index(self.games["game_id"].unique())
        game = numbered(table["game_id"], ids)
        sides = 2 * both(numbered(self.games["game_id"], ids)) + np.arange(len(self.club)) % 2
        owners = np.where(game >= 0, 2 * game + table["is_home"].to_numpy(bool), -1)
        return self.held(table, owners, sides, both(np.arange(len(self.games))))

    def held(self, table: pd.DataFrame, owners: np.ndarray, asking: np.ndarray, game: np.ndarray) -> np.ndarray:
        """`latest_rows` for askers who each belong to one of the asked games."""
        row = latest_rows(owners, table["known_at"], asking, self.when[game])
        if "is_observed" not in table:
            return row
        is_observed = np.append(table["is_observed"].to_numpy(bool), False)[row]
        return np.where(is_observed, latest_rows(owners, table["known_at"], asking, self.observed_by[game]), row)


def latest_rows(owners: np.ndarray, known_at: pd.Series, asking: np.ndarray, when: When) -> np.ndarray:
    """For each asker, the position of his latest row known by then, or -1. Rows with a negative owner are nobody's."""
    rows = np.flatnonzero(owners >= 0)
    running_totals = RunningTotals(owners[rows], When(seconds(known_at)[rows], np.zeros(len(rows), int)))
    return running_totals.read(asking, when).latest(rows, -1)
