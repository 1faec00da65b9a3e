"""The relievers: how good they are, and who is tired."""

import numpy as np

from features.club_players import club_players
from features.events import HOMERS, PLATE_APPEARANCES_A_GAME, RUNS, STRIKEOUTS, WALKS, runs_a_game
from features.past import Asked, Past, across
from features.talent import IN_RELIEF, PITCHER, Talent

SIDED = {
    "bullpen_runs": "Runs per nine innings that the relievers' strikeouts, walks, homers and hits cost, above average",
    "bullpen_runs_allowed": "Runs per nine innings that the relievers have actually allowed, above average",
    "bullpen_strikeouts": "The relievers' strikeouts per batter, above average",
    "bullpen_walks": "The relievers' walks and hit batters per batter, above average",
    "bullpen_homers": "The relievers' homers per ball hit, above average",
    "bullpen_late_runs": "Runs per nine innings that the relievers trusted with close games cost, above average",
    "bullpen_tired_share": "The share of the close-game work that falls to relievers who are tired today",
    "bullpen_tired_cost": "Runs per nine innings lost in close games by going without the tired relievers",
    "bullpen_closer_tired": "How tired those who get the saves are, from 0 to 1",
    "bullpen_recent_batters": "Batters that the relievers faced lately: yesterday's in full, halving every two days",
}

USE_HALF_LIFE = 35
ABSENCE_HALF_LIFE = 7  # in club games, after the few that any reliever may sit out
STAND_IN_BATTERS = 30


def bullpen_features(past: Past, asked: Asked, talent: Talent, starter: np.ndarray) -> dict[str, np.ndarray]:
    lines = past.pitching
    roster = club_players(past, asked, lines, talent.pitching.running_totals, most_missed=30)
    his, rates = talent.pitcher(roster.player, roster.when)
    rates += IN_RELIEF
    stand_in = PITCHER.prior_rates + IN_RELIEF

    relieved = lines["batters_faced"] * (lines["sequence"] > 1)
    # Box scores do not say how close a game was when a reliever came in, so the final score stands in.
    lead = (past.runs - across(past.runs))[lines["side"]]
    close = np.minimum(relieved, 5) * ((lead >= -1) & (lead <= 3)) + 4 * lines["saves"]
    # Today's starter will not relieve, and one who last pitched as a starter seldom does.
    is_there = np.exp2(-np.maximum(roster.games_missed - 4, 0) / ABSENCE_HALF_LIFE)
    is_there *= (roster.player != starter[roster.side]) * np.where(his.latest(lines["sequence"], 0) == 1, 0.2, 1)
    use, late, saves = his.faded(np.column_stack([relieved, close, lines["saves"]]), USE_HALF_LIFE).T * is_there
    late = late**1.5 / 5  # the most trusted arms get more than their share of the innings that matter

    # One inning yesterday leaves a reliever mostly ready; two days running, or a long outing, does not.
    strain = 2 * his.faded((relieved > 0) * (4 + relieved) / 8, 1)
    tired = np.clip(strain - 0.8, 0, 1)

    overall = roster.mean(rates, use, stand_in, STAND_IN_BATTERS)
    trusted = runs_a_game(roster.mean(rates, late, stand_in, STAND_IN_BATTERS))
    rested = runs_a_game(roster.mean(rates, late * (1 - tired), stand_in, STAND_IN_BATTERS))
    return {
        "bullpen_runs": runs_a_game(overall),
        "bullpen_runs_allowed": overall[:, RUNS] * PLATE_APPEARANCES_A_GAME,
        "bullpen_strikeouts": overall[:, STRIKEOUTS],
        "bullpen_walks": overall[:, WALKS],
        "bullpen_homers": overall[:, HOMERS],
        "bullpen_late_runs": trusted,
        "bullpen_tired_share": roster.total(late * tired) / (roster.total(late) + STAND_IN_BATTERS),
        "bullpen_tired_cost": rested - trusted,
        "bullpen_closer_tired": roster.total(saves * tired) / (roster.total(saves) + 0.5),
        "bullpen_recent_batters": np.sqrt(2) * asked.club_games.faded(past.side_totals(lines, relieved), 2),
    }
