"""A table that somebody brought, and the features that it gives each game, from only the rows known at the moment.

A row is about a game, a club or a player. A dated row holds until a newer one is known, and a season's row holds for
one season. A player's values reach a game as its starter's, or as its lineup's mean by plate appearances.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

import numpy as np
import pandas as pd

from features.build import LOOKBACK_SEASONS
from features.club_players import club_players
from features.facts import Facts
from features.groups.environment import has_designated_hitter
from features.groups.lineup import SLOT_SHARES, expected_shares
from features.past import Asked, Past, both
from features.talent import Talent

# No column's own name has a space. `day` is the row's date, or the first day of its season.
KEY, DAY, KNOWN_AT, READ_AT = NOT_VALUES = ["the key", "the day", "known at", "read at"]
LAPSES_AFTER = pd.Timedelta(days=250)  # a dated row lasts a winter, and not a second season
LEAST_OF_A_LINEUP = 0.5  # with less of its plate appearances known, a lineup has no value


@dataclass(frozen=True, eq=False)
class MyTable:
    name: str
    keyed_by: str  # game, club or player
    period: str  # game, date or season
    known: str  # before, late, after or stated
    roles: tuple[str, ...]
    average: int
    rows: pd.DataFrame  # NOT_VALUES, and its columns

    @property
    def columns(self) -> list[str]:
        return [name for name in self.rows if name not in NOT_VALUES]

    @property
    def seasons(self) -> list[int]:
        """Those that its rows are about."""
        return sorted(self.rows[DAY].dt.year.unique().tolist())

    @property
    def feature_names(self) -> list[str]:
        if self.keyed_by == "game":
            return [self._of_a_game(column) for column in self.columns]
        return [name for role in self.roles or [""] for side in ("away", "home") for name in self._sided(side, role)]

    def as_of(self, moment: datetime) -> "MyTable":
        return replace(self, rows=self.rows[self.rows[KNOWN_AT] <= moment])

    @cached_property
    def seasons_served(self) -> list[int]:
        later = (0, 1) if self.period == "date" else (int(self.known == "after"),)
        return sorted({season + years for season in self.seasons for years in later})

    def features(self, asks: pd.DataFrame, facts: Callable[[], Facts]) -> pd.DataFrame:
        """`feature_names` for some turns of one season, which have game_id, window, moment, season, home and away."""
        turns = asks.reset_index(drop=True)
        values: dict[str, np.ndarray] = {}
        if self.keyed_by == "game":
            found = self._latest(turns["game_id"].to_numpy(), turns)
            found[(turns["window"] == "morning") & (self.known == "late")] = np.nan
            values = dict(zip(self.feature_names, found.T, strict=True))
        for role, parts in self._parts(turns, facts).items():
            found = self._latest(parts["key"].to_numpy(), turns.iloc[parts["side"] // 2])
            means = _weighted_means(found, parts["side"].to_numpy(), parts["share"].to_numpy(), 2 * len(turns))
            for first, side in enumerate(("away", "home")):
                values |= zip(self._sided(side, role), means[first::2].T, strict=True)
        return pd.DataFrame(values, asks.index, self.feature_names, np.float32)

    def _of_a_game(self, column: str) -> str:
        side, _, rest = column.partition("_")
        is_sided = side in ("home", "away") and {f"home_{rest}", f"away_{rest}"} <= {*self.columns}
        return f"{side}_my_{self.name}_{rest}" if is_sided else f"my_{self.name}_{column}"

    def _sided(self, side: str, role: str) -> list[str]:
        columns = self.columns + [f"{column}_avg" for column in self.columns if self.average]
        return ["_".join(filter(None, [side, "my", self.name, role, column])) for column in columns]

    def _parts(self, turns: pd.DataFrame, facts: Callable[[], Facts]) -> dict[str, pd.DataFrame]:
        """For each role, whose rows make up each side, and their shares. The visitors' side is twice the turn."""
        if self.keyed_by == "player":
            return _players(turns, facts(), self.roles)
        return {"": _whole(turns[["away", "home"]].to_numpy().ravel())} if self.keyed_by == "club" else {}

    @cached_property
    def _in_order(self) -> tuple[pd.DataFrame, np.ndarray]:
        """The rows as they became known, and their values, with a last row of NaN."""
        rows = self.rows.sort_values([KNOWN_AT, DAY, KEY], ignore_index=True)
        if self.period == "date":  # a row that comes late does not displace a newer date's
            rows = rows[rows[DAY] >= rows.groupby(KEY)[DAY].cummax()].reset_index(drop=True)
        values = rows[self.columns].astype(float)
        if self.average:
            means = values.groupby(rows[KEY]).rolling(self.average, min_periods=1).mean()
            values = pd.concat([values, means.droplevel(0).sort_index()], axis="columns")
        return rows, np.vstack([values.to_numpy(np.float32), np.full(values.shape[1], np.nan, np.float32)])

    def _latest(self, keys: np.ndarray, turns: pd.DataFrame) -> np.ndarray:
        """For each key and its turn, the values of the row that held at the turn's moment."""
        rows, values = self._in_order
        by = [KEY, "season"] if self.period == "season" else [KEY]
        rows = rows[[KEY, DAY, KNOWN_AT]].assign(row=rows.index, season=rows[DAY].dt.year + (self.known == "after"))
        asks = turns[["moment", "season"]].reset_index(drop=True).assign(**{KEY: keys}).sort_values("moment")
        kinds, moment = {KEY: "str", "season": int}, "datetime64[us, UTC]"
        found = pd.merge_asof(
            asks.astype(kinds | {"moment": moment}),
            rows.astype(kinds | {KNOWN_AT: moment}),
            left_on="moment",
            right_on=KNOWN_AT,
            by=by,
        )
        has_lapsed = (found["moment"].dt.tz_localize(None) - found[DAY] > LAPSES_AFTER) & (self.period == "date")
        return values[found["row"].mask(has_lapsed).fillna(-1).set_axis(asks.index).sort_index().to_numpy(int)]


def _whole(keys: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"side": np.arange(len(keys)), "key": keys, "share": 1.0})


def _players(turns: pd.DataFrame, facts: Facts, roles: tuple[str, ...]) -> dict[str, pd.DataFrame]:
    """The announced starter, and the lineup that was posted by then, or else the one that the house expects."""
    games = facts.games.set_index("game_id").loc[turns["game_id"]].reset_index()
    season = int(games["season"].iloc[0])
    past = Past(facts, season, season - LOOKBACK_SEASONS)
    asked = Asked(past, games, turns["moment"], turns["window"].eq("morning").to_numpy())
    starter = np.append(facts.starters["player"].fillna("").to_numpy(object), "")[asked.announced(facts.starters)]
    if "lineup" not in roles:
        return {"starter": _whole(starter)}

    has_dh = both(has_designated_hitter(games, season))
    nines = np.append(facts.lineups["players"].to_numpy(object), "")[asked.announced(facts.lineups)]
    batters = [
        (side, player, share)
        for side, nine in enumerate(nines)
        for player, share in zip(nine.split(), SLOT_SHARES, strict=False)
        if has_dh[side] or player != starter[side]
    ]
    talent = Talent(past)
    roster = club_players(past, asked, talent.batters, talent.batting.running_totals, most_missed=25)
    shares = expected_shares(past, asked, talent, roster, np.where(has_dh, 9, 8))
    expected = pd.DataFrame({"side": roster.side, "key": past.players[roster.player], "share": shares})
    posted = pd.DataFrame(batters, columns=expected.columns).astype(expected.dtypes)
    parts = {"starter": _whole(starter), "lineup": pd.concat([posted, expected[nines[roster.side] == ""]])}
    return {role: parts[role] for role in roles}


def _weighted_means(values: np.ndarray, side: np.ndarray, share: np.ndarray, sides: int) -> np.ndarray:
    means = np.full((sides, values.shape[1]), np.nan)
    for number, column in enumerate(values.T):
        known = np.bincount(side, share * ~np.isnan(column), sides)
        total = np.bincount(side, share * np.nan_to_num(column), sides)
        np.divide(total, known, out=means[:, number], where=known >= LEAST_OF_A_LINEUP)
    return means
