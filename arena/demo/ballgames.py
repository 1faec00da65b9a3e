"""Simulated games, played a plate appearance at a time and all at once, and their box scores.

Arrays are [game, side, ...], and side 0 is the visitors.
"""

from dataclasses import dataclass
from itertools import count

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from arena.demo.players import Players
from features.facts import BATTING_COUNTS, PITCHING_COUNTS
from models.arrays import Floats

Ints = NDArray[np.int64]

# Each event's usual share of plate appearances, and how it grows with the log of the rate of scoring.
EVENTS = {
    "strikeout": (0.220, -0.35),
    "popup": (0.170, -0.1),
    "grounder": (0.140, -0.1),
    "fly": (0.140, -0.1),
    "walk": (0.080, 0.35),
    "hit_by_pitch": (0.010, 0.0),
    "single": (0.075, 0.2),
    "long_single": (0.080, 0.2),
    "double": (0.048, 0.35),
    "triple": (0.005, 0.2),
    "homer": (0.032, 0.9),
}
STRIKEOUT, POPUP = 0, 1
# The bases that the batter takes, and that those on base do.
HITS = {"single": (1, 1), "long_single": (1, 2), "double": (2, 2), "triple": (3, 3), "homer": (4, 4)}


@dataclass(frozen=True)
class Cards:
    """What each club brings to each game."""

    season: Ints  # [game], counted from the league's first
    club: Ints  # [game, side]
    lineup: Ints  # [game, side, slot], places on the roster
    pitchers: Ints  # [game, side, sequence]: the starter, and then one reliever an inning
    depth: Ints  # [game, side], the starter's innings
    setting: Floats  # [game, side], what the park, the weather and being at home add to the batters' talents


def play_games(random: np.random.Generator, players: Players, cards: Cards) -> pd.DataFrame:
    """A row for each plate appearance: game, side, inning, slot, batter, sequence, pitcher, event, outs, runs."""
    games = len(cards.club)
    usual, growth = np.array(list(EVENTS.values())).T
    after = np.array([[[_after(event, bases, outs) for outs in range(3)] for bases in range(8)] for event in EVENTS])
    score, batted = np.zeros((games, 2), int), np.zeros((games, 2), int)
    playing, plays = np.arange(games), []
    for inning in count(1):
        for side in (0, 1):
            game, bases, outs = playing, np.zeros(len(playing), int), np.zeros(len(playing), int)
            while True:
                has_won = (side == 1) & (inning >= 9) & (score[game, 1] > score[game, 0])
                goes_on = (outs < 3) & ~has_won
                game, bases, outs = game[goes_on], bases[goes_on], outs[goes_on]
                if not len(game):
                    break
                slot = batted[game, side] % 9
                sequence = (inning - cards.depth[game, 1 - side]).clip(0, cards.pitchers.shape[2] - 1)
                batter = cards.club[game, side], cards.lineup[game, side, slot]
                pitcher = cards.club[game, 1 - side], cards.pitchers[game, 1 - side, sequence]
                talent = players.talent[cards.season[game], *batter] + players.talent[cards.season[game], *pitcher]
                shares = usual * np.exp(np.outer(talent + cards.setting[game, side], growth))
                swapped = shares[:, STRIKEOUT] * np.tanh(players.whiff[batter] + players.whiff[pitcher]) / 2
                shares[:, STRIKEOUT] += swapped
                shares[:, POPUP] -= swapped
                bounds = shares.cumsum(axis=1)
                event = (bounds < random.random((len(game), 1)) * bounds[:, -1:]).sum(axis=1)
                bases, made, runs = after[event, bases, outs].T
                outs = outs + made
                score[game, side] += runs
                batted[game, side] += 1
                who = [np.ravel_multi_index(player, players.ids.shape) for player in (batter, pitcher)]
                plays.append(np.broadcast_arrays(game, side, inning, slot, who[0], sequence, who[1], event, made, runs))
        playing = playing[(inning < 9) | (score[playing, 0] == score[playing, 1])]
        if not len(playing):
            break
    columns = "game side inning slot batter sequence pitcher event outs runs".split()
    return pd.DataFrame(np.concatenate(plays, axis=1).T, columns=columns)


def _after(event: str, bases: int, outs: int) -> tuple[int, int, int]:
    """The bases (a bit each, first the lowest), the outs made and the runs scored."""
    made = 0
    if event in HITS:
        batter, runners = HITS[event]
        moved = bases << runners | 1 << (batter - 1)
    elif event in ("walk", "hit_by_pitch"):
        moved = bases | (bases + 1)
    elif event == "grounder" and bases & 1 and outs < 2:
        moved, made = bases & ~1, 2
    elif event in ("grounder", "fly") and outs < 2:
        moved, made = (bases & 6) << 1 | bases & 1, 1
    else:
        moved, made = bases, 1
    return moved & 7, made, (moved >> 3).bit_count()


def box_scores(plays: pd.DataFrame, players: Players, game_ids: pd.Series) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Pitching and batting lines, shaped as their tables. Nobody steals, errs or throws a wild pitch."""

    def was(*events: str) -> pd.Series:
        return plays["event"].isin([list(EVENTS).index(event) for event in events])

    sacrifice = was("fly") & (plays["runs"] > 0)
    counted = plays.assign(
        batters_faced=1,
        plate_appearances=1,
        at_bats=~was("walk", "hit_by_pitch") & ~sacrifice,
        hits=was(*HITS),
        doubles=was("double"),
        triples=was("triple"),
        homers=was("homer"),
        earned_runs=plays["runs"],
        walks=was("walk"),
        strikeouts=was("strikeout"),
        hit_batters=was("hit_by_pitch"),
        hit_by_pitch=was("hit_by_pitch"),
        sacrifice_flies=sacrifice,
        double_plays=plays["outs"] == 2,
    )

    def lines(who: str, place: str, counts: list[str], home_side: int) -> pd.DataFrame:
        keys = ["game", "side", place, who]
        summed = counted.groupby(keys)[[name for name in counts if name in counted]].sum()
        summed = summed.reindex(columns=counts, fill_value=0).reset_index()
        named = {
            "game_id": game_ids.to_numpy()[summed["game"]],
            "is_home": summed["side"] == home_side,
            place: summed[place] + 1,
            "player": players.ids.ravel()[summed[who]],
        }
        return pd.DataFrame(named).join(summed[counts])

    batting = lines("batter", "slot", BATTING_COUNTS, 1).assign(sequence=1)
    return lines("pitcher", "sequence", PITCHING_COUNTS, 0), batting
