"""How good the league, each park, club, batter and pitcher was at any moment.

Each level is measured against what the levels before it expected, as they stood on the morning of each past game:

1. the league;
2. a park, against the league and against what its home club's games bring on the road;
3. a batter, against the league, the park and the staff that he faced;
4. a pitcher, against the league, the park, the batters whom he faced, his defence and his role.

A rate is a faded count over faded chances, shrunk by adding so many chances at a prior rate.
"""

from copy import copy
from dataclasses import dataclass

import numpy as np

from features.events import HITS, USUAL_RATES, Tally, batting_tally, pitching_tally
from features.past import Past, across, both
from features.running_totals import Reading, RunningTotals, When


@dataclass(frozen=True)
class Shrinkage:
    """How fast one level's rates fade and how hard they are shrunk, with a number for each event."""

    half_lives: tuple[float, ...]  # in playing days
    prior_chances: tuple[float, ...]
    prior_rates: tuple[float, ...] = (0.0,) * 6


class Record:
    """A tally kept in a running total."""

    def __init__(self, shrinkage: Shrinkage, running_totals: RunningTotals, tally: Tally) -> None:
        self.shrinkage, self.running_totals, self.tally = shrinkage, running_totals, tally
        self._half_lives = np.array(shrinkage.half_lives, float)
        self._counts = running_totals.running_sums(tally.counts, self._half_lives)
        self._chances = running_totals.running_sums(tally.chances, self._half_lives)

    def rates(self, reading: Reading) -> np.ndarray:
        return self.rates_and_weights(reading)[0]

    def rates_and_weights(self, reading: Reading) -> tuple[np.ndarray, np.ndarray]:
        """The shrunk rates, and the weight that the owner's own record has in each, from 0 to 1."""
        counts, chances = reading.sums(self._counts, self._half_lives), reading.sums(self._chances, self._half_lives)
        whole = chances + self.shrinkage.prior_chances
        return (counts + np.multiply(self.shrinkage.prior_rates, self.shrinkage.prior_chances)) / whole, chances / whole


LEAGUE = Shrinkage((45,) * 6, (2000,) * 6, tuple(USUAL_RATES))
PARK = Shrinkage((600,) * 6, (4000, 8000, 3000, 5000, 4000, 6000))
ROAD = Shrinkage((600,) * 6, (500,) * 6)
CLUB = Shrinkage((110,) * 6, (600, 1000, 2000, 2500, 3500, 2000))
# A player of whom nothing is known is worse than the league, as newcomers are.
BATTER = Shrinkage((150, 200, 280, 700, 700, 1), (40, 100, 90, 450, 800, 1), (0.03, -0.013, -0.007, -0.002, -0.002, 0))
PITCHER = Shrinkage(
    (130, 180, 400, 350, 300, 200), (80, 140, 600, 1500, 1400, 600), (-0.03, 0.014, 0.004, 0.003, 0.002, 0.01)
)

# A record lags a player who is still rising or already declining: what each year past USUAL_AGE adds to his rates.
USUAL_AGE = 28
BATTER_AGEING = np.array([0.0002, -0.0004, -0.0004, -0.0011, -0.0008, 0.0])
PITCHER_AGEING = np.array([-0.0012, 0.0002, 0.0005, -0.0004, 0.0002, 0.0006])

PITCHER_AT_BAT = np.array([0.19, -0.055, -0.034, -0.075, -0.04, 0.0])
# What the same arm gains by pitching in relief, split about the league's mean.
AS_STARTER = np.array([-0.009, 0.0, 0.001, 0.002, 0.001, 0.004])
IN_RELIEF = -1.7 * AS_STARTER


class Talent:
    """Rates by event. All but the league's are differences from the league."""

    def __init__(self, past: Past) -> None:
        self.past = past
        pitching, batting = past.pitching, past.batting
        thrown = pitching_tally(pitching)
        allowed = Tally(past.side_totals(pitching, thrown.counts), past.side_totals(pitching, thrown.chances))
        games = Tally(allowed.counts[::2] + allowed.counts[1::2], allowed.chances[::2] + allowed.chances[1::2])
        self.by_date = RunningTotals(np.zeros(len(past.games), int), past.known)
        self._league = Record(LEAGUE, self.by_date, games)
        league = self.league(past.before)

        games = games.above(league)
        by_visitor = RunningTotals(past.club[::2], past.known)
        road = Record(ROAD, by_visitor, games).rates(by_visitor.read(past.club[1::2], past.before))
        in_park = past.park >= 0
        self.by_park = RunningTotals(past.park[in_park], past.known[in_park])
        self._parks = Record(PARK, self.by_park, games.above(road)[in_park])
        setting = both(league + self.park(past.park, past.before))

        allowed = allowed.above(setting)
        self.allowed = Record(CLUB, past.by_club, allowed)
        self.scored = Record(CLUB, past.by_club, allowed[across(np.arange(len(past.club)))])
        staff = self.allowed.rates(past.by_club.read(past.club, past.side_before))

        self.batters = batters = batting.only(~past.is_pitcher_at_bat)
        batted = batting_tally(batters).above((setting + across(staff))[batters["side"]])
        self.batting = Record(BATTER, past.by_player(batters), batted)

        each = self.batting.rates(
            self.batting.running_totals.read(batters["player"], past.side_before[batters["side"]])
        )
        pa, all_pa = batters["plate_appearances"][:, None], batting["plate_appearances"][:, None]
        above_pitchers = past.side_totals(batters, (each - PITCHER_AT_BAT) * pa)
        lineup = PITCHER_AT_BAT + above_pitchers / np.maximum(past.side_totals(batting, all_pa), 1)
        defence = staff * (np.arange(6) == HITS)
        role = np.where(pitching["sequence"][:, None] == 1, AS_STARTER, IN_RELIEF)
        pitched = thrown.above((setting + across(lineup) + defence)[pitching["side"]] + role)
        self.pitching = Record(PITCHER, past.by_player(pitching), pitched)

    def league(self, when: When) -> np.ndarray:
        return self._league.rates(self.by_date.read(np.zeros(len(when.day), int), when))

    def park(self, parks: np.ndarray, when: When) -> np.ndarray:
        return self._parks.rates(self.by_park.read(parks, when))

    def batter(self, players: np.ndarray, when: When) -> tuple[Reading, np.ndarray]:
        """Each batter's running totals, and the rates to expect of him."""
        return self._projected(self.batting, BATTER_AGEING, players, when)

    def pitcher(self, players: np.ndarray, when: When) -> tuple[Reading, np.ndarray]:
        """Each pitcher's running totals, and the rates to expect of him in no particular role."""
        return self._projected(self.pitching, PITCHER_AGEING, players, when)

    def _projected(
        self, record: Record, ageing: np.ndarray, players: np.ndarray, when: When
    ) -> tuple[Reading, np.ndarray]:
        reading = record.running_totals.read(players, when)
        rates, weights = record.rates_and_weights(reading)
        return reading, rates + np.nan_to_num(self.past.age(players) - USUAL_AGE)[:, None] * weights * ageing


_last: list[Talent] = []


def talent_of(past: Past) -> Talent:
    """The last one worked out serves again if the games and box scores that it was worked out from are equal."""

    def inputs(of: Past) -> list[np.ndarray]:
        dates = [of.known.second, of.known.day, of.before.second]
        return [*dates, of.park, of.club, *of.pitching.values(), *of.batting.values()]

    kept = [it for it in _last[:] if all(map(np.array_equal, inputs(it.past), inputs(past)))]
    _last.clear()
    talent = copy(kept[0]) if kept else Talent(past)
    talent.past = past
    _last[:] = [talent]
    return talent


def forget_talent() -> None:
    _last.clear()
