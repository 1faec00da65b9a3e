"""Facts written game by game, in which everybody is average unless a test says otherwise."""

from collections import defaultdict

import numpy as np
import pandas as pd

from features.build import build_features
from features.facts import BATTING_COUNTS, PITCHING_COUNTS, Facts
from features.parks import home_park

BATTER = {"plate_appearances": 4, "at_bats": 4, "hits": 1, "strikeouts": 1}
SLUGGER = BATTER | {"hits": 2, "homers": 1}
STARTER = {"outs": 18, "batters_faced": 24, "hits": 6, "runs": 3, "earned_runs": 3, "strikeouts": 6}
RELIEVER = {"outs": 3, "batters_faced": 4, "hits": 1, "strikeouts": 1}
UNHITTABLE = RELIEVER | {"batters_faced": 3, "hits": 0, "strikeouts": 3}

MOMENT, DAY = "datetime64[us, UTC]", "datetime64[us]"
LINE = {"game_id": "str", "is_home": bool, "sequence": "int16", "player": "str"}
COLUMNS = {
    "games": {"game_id": "str", "season": "int16", "game_date": DAY, "game_number": "int16", "starts_at": MOMENT}
    | {"morning_at": MOMENT, "late_at": MOMENT, "home": "str", "away": "str", "park": "str", "is_night": bool}
    | {"is_postseason": bool, "scheduled_innings": "int16", "status": "str", "home_runs": float, "away_runs": float}
    | {"innings": float, "ended_on": DAY, "result_known_at": MOMENT},
    "pitching": LINE | dict.fromkeys(PITCHING_COUNTS, "int16"),
    "batting": LINE | dict.fromkeys(["slot", *BATTING_COUNTS], "int16"),
    "starters": {"game_id": "str", "is_home": bool, "player": "str", "known_at": MOMENT},
    "lineups": {"game_id": "str", "is_home": bool, "players": "str", "known_at": MOMENT},
    "weather": {"game_id": "str", "known_at": MOMENT}
    | dict.fromkeys(["temperature_c", "wind_kph", "wind_out_kph", "rain_chance", "roof_closed"], float),
    "rosters": {"club": "str", "players": "str", "known_at": MOMENT},
    "players": {"player": "str", "name": "str", "born": DAY},
}


def at(day, hours):
    return pd.Timestamp(day, tz="UTC") + pd.Timedelta(hours=hours)


def days(first, count):
    return pd.date_range(first, periods=count).strftime("%F").tolist()


def nine(club):
    return [f"{club}-bat{slot}" for slot in range(1, 10)]


def pen(club):
    return [f"{club}-pen{number}" for number in range(1, 7)]


def everyone(club):
    return [*nine(club), *pen(club), *(f"{club}-start{number}" for number in range(5))]


class League:
    def __init__(self):
        self.rows = defaultdict(list)
        self.lines = {}  # by player: what he does in every game, in place of the average

    def schedule(self, day, away="BOS", home="NYY", number=1, starters=None, **columns):
        """A game still to be played. Its starters are known in the morning: by default, the next of five in turn."""
        date, game_id = pd.Timestamp(day), f"{day}-{away}-{home}-{number}"
        self.rows["games"].append(
            {"game_id": game_id, "season": date.year, "game_date": date, "game_number": number, "home": home}
            | {"away": away, "starts_at": at(day, 20 + number), "morning_at": at(day, 15), "status": "scheduled"}
            | {"late_at": at(day, 19.75 + number), "park": home_park(home, date.year), "is_night": True}
            | {"is_postseason": False, "scheduled_innings": 9}
            | columns
        )
        for club in (away, home):
            starter = (starters or {}).get(club, f"{club}-start{(date.day_of_year + 2 * number) % 5}")
            self.add("starters", game_id=game_id, is_home=club == home, player=starter, known_at=at(day, 15))
        return game_id

    def play(self, day, away="BOS", home="NYY", score=(3, 4), ended_on=None, lineups=None, relievers=None, **columns):
        """A finished game. Half of each bullpen works on even days, and the other half on odd ones."""
        ended = {"ended_on": pd.Timestamp(ended_on or day), "result_known_at": at(ended_on or day, 34)}
        result = {"status": "final", "away_runs": score[0], "home_runs": score[1], "innings": 9} | ended
        game_id = self.schedule(day, away, home, **result, **columns)
        for club, announced in zip((away, home), self.rows["starters"][-2:], strict=True):
            side = {"game_id": game_id, "is_home": club == home}
            arms = (relievers or {}).get(club, pen(club)[pd.Timestamp(day).day_of_year % 2 :: 2])
            for sequence, player in enumerate([announced["player"], *arms], 1):
                line = dict.fromkeys(PITCHING_COUNTS, 0) | self.lines.get(
                    player, STARTER if sequence == 1 else RELIEVER
                )
                self.add("pitching", **side, sequence=sequence, player=player, **line)
            batters = (lineups or {}).get(club, nine(club))
            self.add("lineups", **side, players=" ".join(batters), known_at=self.rows["games"][-1]["late_at"])
            for slot, player in enumerate(batters, 1):
                line = dict.fromkeys(BATTING_COUNTS, 0) | self.lines.get(player, BATTER)
                self.add("batting", **side, slot=slot, sequence=1, player=player, **line)
        return game_id

    def add(self, table, **row):
        self.rows[table].append(row)

    def roster(self, club, players, day):
        self.add("rosters", club=club, players=" ".join(players), known_at=at(day, 14))

    def facts(self):
        tables = {name: pd.DataFrame(self.rows[name], columns=list(kinds)) for name, kinds in COLUMNS.items()}
        typed = {name: table.astype(COLUMNS[name]) for name, table in tables.items()}
        return Facts(**typed, line_scores=pd.DataFrame(columns=["game_id"]))

    def features(self, game_id, window="morning"):
        facts = self.facts()
        asks = facts.games[facts.games["game_id"] == game_id].rename(columns={f"{window}_at": "moment"})
        row = build_features(facts, asks[["game_id", "moment"]]).iloc[0].astype(float)
        assert np.isfinite(row).all()
        return row
