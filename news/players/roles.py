"""Each player's club and role at a moment, from box scores and rosters.

His role comes from his own recent lines, whichever club and season they were in, so a regular stays one through a
trade. One whose club has come through a winter without him has no club until something gives him one.
"""

from bisect import bisect_right
from datetime import datetime, timedelta

import pandas as pd

from features.facts import Facts
from news.players.rosters import WINTER, Player, Role

# Long enough to keep a player who lost a whole season to an injury.
REMEMBERED = timedelta(days=640)
RECENT_STARTS, RECENT_OUTINGS, ENOUGH_GAMES = 50, 40, 10
# The share of a hitter's starts that follow a start in his club's game before. A first catcher's is about 0.55.
REGULAR_SHARE = 0.5
# The share of a reliever's outings that begin after the sixth inning of a win by three runs or fewer.
LATE_SHARE = 0.3


class Roles:
    """Every appearance in the facts, laid out once, so that the players of any moment are quick to list."""

    def __init__(self, facts: Facts) -> None:
        self._names = dict(zip(facts.players["player"].tolist(), facts.players["name"].tolist(), strict=True))
        self._rosters = facts.rosters.sort_values("known_at")
        sides = _sides(facts.games)
        batting = facts.batting[["game_id", "is_home", "player", "sequence"]].merge(sides).sort_values("order")
        starts = batting[batting["sequence"] == 1]
        gap = starts.groupby("player")["club_game"].diff()
        self._batting, self._starts = batting, starts.assign(is_daily=gap == 1)
        pitching = facts.pitching[["game_id", "is_home", "player", "sequence", "outs", "saves"]].merge(sides)
        pitching = pitching.sort_values(["order", "sequence"])
        outs_before = pitching.groupby(["game_id", "is_home"])["outs"].cumsum() - pitching["outs"]
        self._pitching = pitching.assign(
            is_start=(pitching["sequence"] == 1) | (pitching["outs"] >= 12),
            is_late=((outs_before >= 18) & pitching["margin"].between(1, 3)) | (pitching["saves"] > 0),
        )
        self._changes = sorted({*sides["known_at"].unique(), *self._rosters["known_at"].unique()})
        self._listed: tuple[tuple[int, datetime], list[Player]] | None = None

    def players_at(self, moment: datetime) -> list[Player]:
        def known(lines: pd.DataFrame) -> pd.DataFrame:
            return lines[(lines["known_at"] <= moment) & (lines["known_at"] > forgotten)]

        forgotten = (moment - REMEMBERED).replace(day=1, hour=0, minute=0, second=0, microsecond=0)
        state = (bisect_right(self._changes, moment), forgotten)
        if self._listed and self._listed[0] == state:
            return self._listed[1]
        batting, pitching, rosters = known(self._batting), known(self._pitching), known(self._rosters)
        roles = _roles(batting, known(self._starts), pitching)
        rosters = rosters.drop_duplicates("club", keep="last")
        listed = rosters.assign(player=rosters["players"].str.split()).explode("player")
        columns = ["player", "club", "known_at"]
        places = pd.concat([lines[columns].drop_duplicates("player", keep="last") for lines in (batting, pitching)])
        places = pd.concat([places, listed[columns]]).sort_values("known_at", kind="stable")
        seen_at = _seen_whole_at(batting, rosters)
        places = places.assign(has_left=places["known_at"] + WINTER < seen_at.reindex(places["club"]).array)
        latest = places.drop_duplicates("player", keep="last")
        players = [
            Player(self._names[player], None if has_left else club, roles.get(player), known_at, player)
            for player, club, known_at, has_left in latest.itertuples(index=False)
            if player in self._names
        ]
        self._listed = state, players
        return players


def _sides(games: pd.DataFrame) -> pd.DataFrame:
    """A row for each club in each finished game, numbered through the club's season."""
    games = games[games["result_known_at"].notna()].sort_values(["game_date", "game_number", "game_id"])
    lead = games["home_runs"] - games["away_runs"]
    both = pd.DataFrame({"game_id": games["game_id"], "known_at": games["result_known_at"], "order": range(len(games))})
    home, away = both.assign(is_home=True, club=games["home"]), both.assign(is_home=False, club=games["away"])
    sides = pd.concat([home.assign(margin=lead), away.assign(margin=-lead)], ignore_index=True)
    sides = sides.sort_values(["known_at", "order"])
    return sides.assign(club_game=sides.groupby("club").cumcount())


def _seen_whole_at(batting: pd.DataFrame, rosters: pd.DataFrame) -> pd.Series:
    """For each club, a moment since which all its players have shown up: on a roster, or in enough box scores."""
    games = batting.drop_duplicates(["game_id", "club"]).groupby("club").nth(-ENOUGH_GAMES)
    seen = pd.concat([frame[["club", "known_at"]] for frame in (games, rosters)])
    return pd.to_datetime(seen["known_at"], utc=True).groupby(seen["club"]).max()


def _roles(batting: pd.DataFrame, starts: pd.DataFrame, pitching: pd.DataFrame) -> dict[str, Role]:
    daily = starts.groupby("player").tail(RECENT_STARTS).groupby("player")["is_daily"].agg(["mean", "size"])
    outings = pitching.groupby("player").tail(RECENT_OUTINGS).groupby("player")
    lately = pitching.groupby("player").tail(ENOUGH_GAMES).groupby("player")["is_start"].mean()
    games = batting["player"].value_counts()
    roles = dict.fromkeys(games.index[games >= 2 * ENOUGH_GAMES], Role.FRINGE)
    pitchers = pd.DataFrame({"starts": lately, "late": outings["is_late"].mean(), "outings": outings.size()})
    for player, start_share, late_share, count in pitchers.itertuples():
        if start_share >= 0.5:
            roles[player] = Role.STARTER
        elif count >= ENOUGH_GAMES:
            roles[player] = Role.LATE_RELIEVER if late_share >= LATE_SHARE else Role.FRINGE
        else:
            roles.setdefault(player, Role.PITCHER)
    for player, share, count in daily.itertuples():
        if count >= ENOUGH_GAMES and share >= REGULAR_SHARE:
            roles[player] = Role.REGULAR
    return roles
