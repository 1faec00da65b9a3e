"""A club as a whole: its rating, its form and its defence."""

import numpy as np

from features.events import EXTRA_BASES, HITS, PLATE_APPEARANCES_A_GAME, RUNS, runs_a_game
from features.past import Asked, Past, across, both
from features.talent import Talent

SIDED = {
    "rating": "Runs a game by which the club would beat an average one: an Elo rating on run margin",
    "run_margin": "Run margin a game over about the last season",
    "recent_run_margin": "Run margin a game over about the last two weeks",
    "win_rate": "The share of games won over about the last season",
    "season_win_rate": "The share of games won this season, counting from ten won and ten lost",
    "streak": "Games won in a row this season, or minus those lost, up to 10",
    "out_of_the_race": "How far under .500 the club is, counted more as the season runs out",
    "runs_scored": "Runs scored a game, above average, parks allowed for",
    "runs_allowed": "Runs allowed a game, above average, parks allowed for",
    "batting_runs": "Runs a game that the club's batting events have been worth, above average, whoever batted",
    "pitching_runs": "Runs a game that the events the club allowed have cost, above average, whoever pitched",
    "defence_hits_in_play": "Hits allowed per ball in play, above average",
    "defence_extra_bases": "Doubles and triples allowed per ball in play, above average",
    "defence_unearned_runs": "Unearned runs allowed a game",
    "defence_double_plays": "Double plays turned a game",
    "defence_free_bases": "Steals and wild pitches allowed a game, less runners caught",
}

SEASON_HALF_LIFE = 110
ELO_STEP = 0.009  # the share of a surprise in the margin that moves each club's rating
ELO_HOME_RUNS = 0.15
ELO_KEPT_OVER_WINTER = 0.7
LARGEST_MARGIN = 8  # beyond it a rout says no more about the clubs


def form_features(past: Past, asked: Asked, talent: Talent) -> dict[str, np.ndarray]:
    club = asked.club_games
    margin = np.clip(past.runs - across(past.runs), -LARGEST_MARGIN, LARGEST_MARGIN)
    won = (np.sign(margin) + 1) / 2
    season = both(past.games["season"].to_numpy(int))
    winters = past.season - club.latest(season, past.season)
    rating, streak = _ratings_and_streaks(past.club, margin, season)
    wins, played = club.faded(np.column_stack([won, np.ones(len(won))]) * (season == past.season)[:, None], np.inf).T
    season_win_rate = (wins + 10) / (played + 20)

    allowed = talent.allowed.rates(club)
    scored = talent.scored.rates(club)
    pitching, batting = past.pitching, past.batting
    has_box = past.side_totals(pitching, pitching["batters_faced"]) > 0

    def a_game(by_side: np.ndarray, usual: float) -> np.ndarray:
        return club.mean(np.where(has_box, by_side, np.nan), SEASON_HALF_LIFE, usual, 60)

    stolen = across(past.side_totals(batting, batting["steals"] - batting["caught_stealing"]))
    return {
        "rating": club.latest(rating, 0.0) * ELO_KEPT_OVER_WINTER**winters,
        "run_margin": club.mean(margin, SEASON_HALF_LIFE, 0, 50),
        "recent_run_margin": club.mean(margin, 10, 0, 10),
        "win_rate": club.mean(won, SEASON_HALF_LIFE, 0.5, 50),
        "season_win_rate": season_win_rate,
        "streak": np.clip(club.latest(streak, 0.0), -10, 10) * (winters == 0),
        "out_of_the_race": np.maximum(0.5 - season_win_rate, 0) * (played / 162) ** 2,
        "runs_scored": scored[:, RUNS] * PLATE_APPEARANCES_A_GAME,
        "runs_allowed": allowed[:, RUNS] * PLATE_APPEARANCES_A_GAME,
        "batting_runs": runs_a_game(scored),
        "pitching_runs": runs_a_game(allowed),
        "defence_hits_in_play": allowed[:, HITS],
        "defence_extra_bases": allowed[:, EXTRA_BASES],
        "defence_unearned_runs": a_game(past.side_totals(pitching, pitching["runs"] - pitching["earned_runs"]), 0.34),
        "defence_double_plays": a_game(across(past.side_totals(batting, batting["double_plays"])), 0.73),
        "defence_free_bases": a_game(stolen + past.side_totals(pitching, pitching["wild_pitches"]), 0.72),
    }


def _ratings_and_streaks(clubs: np.ndarray, margins: np.ndarray, seasons: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each side's rating and streak after its game, taking games in the order in which they became known."""
    state: dict[int, tuple[float, int, int]] = {}
    after = []

    def entering(club: int, season: int) -> tuple[float, int]:
        rating, streak, last_season = state.get(club, (0.0, 0, season))
        return (rating, streak) if last_season == season else (rating * ELO_KEPT_OVER_WINTER, 0)

    games = zip(clubs[::2].tolist(), clubs[1::2].tolist(), margins[1::2].tolist(), seasons[::2].tolist(), strict=True)
    for away, home, margin, season in games:
        visitor, host = entering(away, season), entering(home, season)
        step = ELO_STEP * (margin - (host[0] - visitor[0] + ELO_HOME_RUNS))
        for club, (rating, streak), sign in ((away, visitor, -1), (home, host, 1)):
            streak = max(streak, 0) + 1 if sign * margin > 0 else min(streak, 0) - 1 if margin else 0
            state[club] = (rating + sign * step, streak, season)
            after.append(state[club][:2])
    rating_after, streak_after = np.array(after, float).reshape(-1, 2).T
    return rating_after, streak_after
