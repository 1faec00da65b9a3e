"""The lineup, batter by batter: the posted one where it is known, else the expected one."""

import numpy as np

from features.club_players import ClubPlayers, club_players
from features.events import HITS, HOMERS, PLATE_APPEARANCES_A_GAME, STRIKEOUTS, USUAL_CHANCES, WALKS, runs_a_game
from features.past import Asked, Past, both, numbered
from features.talent import PITCHER_AT_BAT, USUAL_AGE, Talent

SIDED = {
    "lineup_runs": "Runs a game that the lineup's batters are worth, above average",
    "lineup_strikeouts": "The lineup's strikeouts per plate appearance, above average",
    "lineup_walks": "The lineup's walks and times hit per plate appearance, above average",
    "lineup_homers": "The lineup's homers per ball hit, above average",
    "lineup_hits_in_play": "The lineup's hits per ball in play, above average",
    "lineup_recent_runs": "Runs a game by which the lineup has beaten its usual rates in about the last month",
    "lineup_running": "Runs a game that the lineup's steals, times caught and double plays are worth",
    "lineup_speed": "The lineup's steal attempts and triples a game",
    "lineup_age": "The lineup's mean age in years",
    "lineup_experience": "How much is known of the lineup, from 0 for nine debuts to near 1 for nine veterans",
    "lineup_regulars": "How much of a game the lineup's batters usually play, from 0 to near 1",
    "lineup_against_expected": "Runs a game that the posted lineup gains on the expected one; 0 until it is posted",
}

SLOT_SHARES = (4.65 - 0.11 * np.arange(9)) / 37.89  # of a lineup's plate appearances
PITCHER_SHARE = 0.06  # he bats last and is pinch-hit for
LONG_HALF_LIFE = 330
FORM_HALF_LIFE, FORM_PRIOR = 25, 300
SHORT_USE_HALF_LIFE, LONG_USE_HALF_LIFE = 6, 50
# What is left of a player's chance to start after he has missed so many games in a row.
STILL_THERE = np.array([1.0, 0.95, 0.75, 0.55, 0.42, 0.25, 0.17, 0.13, 0.1, 0.1, 0.08])


def lineup_features(
    past: Past, asked: Asked, talent: Talent, starter: np.ndarray, has_dh: np.ndarray
) -> dict[str, np.ndarray]:
    roster = club_players(past, asked, talent.batters, talent.batting.running_totals, most_missed=25)
    posted, slot = _posted(past, asked, np.where(both(has_dh), -2, starter))
    # The last of these is nobody, whose values are a newcomer's.
    everyone = np.concatenate([roster.player, posted.player, [-1]])
    sides = np.concatenate([roster.side, posted.side, [0]])
    values = _batter_values(past, asked, talent, everyone, sides)
    newcomer = values[-1]

    shares = expected_shares(past, asked, talent, roster, np.where(both(has_dh), 9, 8))
    expected = roster.total(values[: len(shares)] * shares[:, None]) + (1 - roster.total(shares))[:, None] * newcomer
    weight = posted.total(SLOT_SHARES[slot])[:, None]
    actual = posted.total(values[len(shares) : -1] * SLOT_SHARES[slot, None]) / np.maximum(weight, 1e-9)
    lineup = np.where(weight > 0, actual, expected)

    pitcher = np.where(both(has_dh), 0, PITCHER_SHARE)[:, None]
    rates = lineup[:, :6] * (1 - pitcher) + PITCHER_AT_BAT * pitcher
    recent, running, speed, age, experience, regulars = lineup[:, 6:].T
    return {
        "lineup_runs": runs_a_game(rates),
        "lineup_strikeouts": rates[:, STRIKEOUTS],
        "lineup_walks": rates[:, WALKS],
        "lineup_homers": rates[:, HOMERS],
        "lineup_hits_in_play": rates[:, HITS],
        "lineup_recent_runs": recent,
        "lineup_running": running,
        "lineup_speed": speed,
        "lineup_age": age,
        "lineup_experience": experience,
        "lineup_regulars": regulars,
        "lineup_against_expected": runs_a_game(lineup[:, :6] - expected[:, :6]),
    }


def _posted(past: Past, asked: Asked, batting_pitcher: np.ndarray) -> tuple[ClubPlayers, np.ndarray]:
    """The batters of the lineups that were posted by then, without a pitcher who bats, and their slots from zero."""
    row = asked.announced(past.facts.lineups)
    sides = np.flatnonzero(row >= 0)
    names = [text.split()[:9] for text in past.facts.lineups["players"].iloc[row[sides]].tolist()]
    side = np.repeat(sides, [len(nine) for nine in names])
    slot = np.array([slot for nine in names for slot in range(len(nine))], int)
    player = numbered(np.array([name for nine in names for name in nine], object), past.players)
    bats = (player != batting_pitcher[side]) | (player < 0)
    side = side[bats]
    return ClubPlayers(side, player[bats], asked.side_when[side], np.zeros(len(side), int), len(row)), slot[bats]


def _batter_values(past: Past, asked: Asked, talent: Talent, players: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """A row for each batter: his rates, then recent form, running, speed, age, experience and regularity."""
    lines = talent.batters
    his, rates = talent.batter(players, asked.side_when[sides])
    pa = lines["plate_appearances"]
    batted = talent.batting.tally
    produced = runs_a_game(batted.counts / USUAL_CHANCES)
    recent_runs, recent_pa = his.faded(np.column_stack([produced, pa]), FORM_HALF_LIFE).T
    # Linear weights, with double plays counted against the league's usual share of plate appearances.
    running = 0.2 * lines["steals"] - 0.42 * lines["caught_stealing"] - 0.35 * (lines["double_plays"] - 0.019 * pa)
    dashes = lines["steals"] + lines["caught_stealing"] + lines["triples"]
    runs, speed, seen, games = his.faded(np.column_stack([running, dashes, pa, pa >= 0]), LONG_HALF_LIFE).T
    age = past.age(players)
    return np.column_stack(
        [
            rates,
            (recent_runs - recent_pa * runs_a_game(rates)) / (recent_pa + FORM_PRIOR),
            PLATE_APPEARANCES_A_GAME * runs / (seen + 400),
            PLATE_APPEARANCES_A_GAME * (speed + 0.025 * 100) / (seen + 100),
            np.where(np.isnan(age) | (games == 0), np.where(games > 0, USUAL_AGE, 25), age),
            seen / (seen + 300),
            seen / (games + 3) / 4.5,
        ]
    )


def expected_shares(past: Past, asked: Asked, talent: Talent, roster: ClubPlayers, slots: np.ndarray) -> np.ndarray:
    """Each player's expected share of his side's plate appearances. What is left of 1 goes to newcomers."""
    lines = talent.batters
    his = talent.batting.running_totals.read(roster.player, roster.when)
    started = (lines["sequence"] == 1).astype(float)
    club_games = asked.club_games.faded(np.ones(len(past.club)), SHORT_USE_HALF_LIFE)[roster.side]
    lately = np.minimum(his.faded(started, SHORT_USE_HALF_LIFE) / np.maximum(club_games, 1e-9), 1)
    # Starts per appearance are not lowered by an absence, so a regular who comes back is a regular at once.
    role = his.mean(started, LONG_USE_HALF_LIFE, 0.4, 2) ** 2
    chance = (0.55 * lately + 0.45 * role) * STILL_THERE[np.minimum(roster.games_missed, len(STILL_THERE) - 1)]
    for _ in range(3):  # scale the chances to fill the slots, though nobody is certain to start
        chance = np.minimum(chance * (slots / np.maximum(roster.total(chance), 1e-9))[roster.side], 0.97)
    slot_share = SLOT_SHARES[lines["slot"].astype(int) - 1]
    pa = chance * his.mean(np.where(started, slot_share, np.nan), 20, SLOT_SHARES[6], 0.5)
    empty = np.maximum(slots - roster.total(chance), 0) * SLOT_SHARES[7]
    return pa / (roster.total(pa) + empty)[roster.side]
