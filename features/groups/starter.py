"""The starting pitcher."""

import numpy as np

from features.events import HITS, HOMERS, PLATE_APPEARANCES_A_GAME, RUNS, STRIKEOUTS, WALKS, runs_a_game
from features.past import Asked, Past, numbered
from features.talent import AS_STARTER, PITCHER, USUAL_AGE, Talent

SIDED = {
    "starter_runs": "Runs per nine innings that the starter's strikeouts, walks, homers and hits cost, above average",
    "starter_runs_allowed": "Runs per nine innings that the starter has actually allowed, above average",
    "starter_strikeouts": "The starter's strikeouts per batter, above average",
    "starter_walks": "The starter's walks and hit batters per batter, above average",
    "starter_homers": "The starter's homers per ball hit, above average",
    "starter_hits_in_play": "The starter's hits per ball in play, above what his defence allows",
    "starter_recent_strikeouts": "The starter's strikeouts per batter in about the last month, above his usual rate",
    "starter_recent_walks": "The starter's walks per batter in about the last month, above his usual rate",
    "starter_innings": "Innings that the starter is expected to pitch; few for an opener",
    "starter_leash": "Batters that the starter faces in a start, above the league's starters",
    "starter_rest_days": "Days since the starter last pitched, up to 10",
    "starter_back_from_layoff": "1 if the starter is back from over 17 days away, 15 or more games into the season",
    "starter_last_batters": "Batters that the starter faced when he last pitched",
    "starter_relief_share": "The share of the starter's recent outings that were in relief; near 1 for an opener",
    "starter_experience": "How much is known of the starter, from 0 for a debut to near 1 for a veteran",
    "starter_age": "The starter's age in years, at midseason",
    "starter_unknown": "1 if no starter is announced; the club's recent starters then stand in",
}

RECENT_HALF_LIFE, RECENT_PRIOR = 25, 200
DEPTH_HALF_LIFE, DEPTH_PRIOR = 70, 2.5
ROLE_HALF_LIFE = 15
OPENER_OUTS, OPENER_BATTERS = 7, 10
DEBUT_AGE = 24.5


def announced_starters(past: Past, asked: Asked) -> np.ndarray:
    """Each side's starter by number, or -1 where none was announced by then."""
    starters = past.facts.starters
    return np.append(numbered(starters["player"], past.players), -1)[asked.announced(starters)]


def starter_features(past: Past, asked: Asked, talent: Talent, starter: np.ndarray) -> dict[str, np.ndarray]:
    lines, when, is_unknown = past.pitching, asked.side_when, starter < 0
    his, rates = talent.pitcher(starter, when)
    is_start = lines["sequence"] == 1

    if is_unknown.any():
        rates[is_unknown] = _rotation_rates(past, asked, talent)[is_unknown]
    events = [STRIKEOUTS, WALKS]
    lately = his.faded(
        np.hstack([talent.pitching.tally.counts[:, events], talent.pitching.tally.chances[:, :1]]), RECENT_HALF_LIFE
    )
    recent = (lately[:, :2] - lately[:, 2:] * rates[:, events]) / (lately[:, 2:] + RECENT_PRIOR)
    rates += AS_STARTER

    relief_share = his.mean((~is_start).astype(float), ROLE_HALF_LIFE, 0, 0.01)
    league = talent.by_date.read(np.zeros(len(starter), int), when)

    def depth(count: str, usual: float, opener: float) -> tuple[np.ndarray, np.ndarray]:
        by_side = past.side_totals(lines, lines[count] * is_start)
        by_game = (by_side[::2] + by_side[1::2]) / 2
        norm = league.mean(np.where(by_game > 0, by_game, np.nan), 60, usual, 10)
        own = his.mean(np.where(is_start, lines[count], np.nan), DEPTH_HALF_LIFE, 0.92 * norm, DEPTH_PRIOR)
        return own + relief_share**2 * np.minimum(opener - own, 0), norm

    outs, _ = depth("outs", 16.5, OPENER_OUTS)
    batters, usual_batters = depth("batters_faced", 23.5, OPENER_BATTERS)

    faced = his.faded(lines["batters_faced"], 400)
    idle_days = when.day - his.highest(past.side_known.day[lines["side"]], np.nan)
    dates = past.games["game_date"].to_numpy("datetime64[D]").astype(float)[lines["side"] // 2]
    rest = asked.date.astype("datetime64[D]").astype(float) - his.highest(dates, np.nan)
    games_this_season = asked.club_games.faded(np.repeat(past.games["season"].to_numpy() == past.season, 2), np.inf)
    age = past.age(starter)
    return {
        "starter_runs": runs_a_game(rates),
        "starter_runs_allowed": rates[:, RUNS] * PLATE_APPEARANCES_A_GAME,
        "starter_strikeouts": rates[:, STRIKEOUTS],
        "starter_walks": rates[:, WALKS],
        "starter_homers": rates[:, HOMERS],
        "starter_hits_in_play": rates[:, HITS],
        "starter_recent_strikeouts": recent[:, 0],
        "starter_recent_walks": recent[:, 1],
        "starter_innings": outs / 3,
        "starter_leash": batters - usual_batters,
        "starter_rest_days": np.nan_to_num(np.minimum(rest, 10), nan=5),
        "starter_back_from_layoff": (idle_days > 17) & (games_this_season >= 15),
        "starter_last_batters": his.latest(lines["batters_faced"], 22),
        "starter_relief_share": relief_share,
        "starter_experience": np.where(is_unknown, 0.5, faced / (faced + 300)),
        "starter_age": np.where(np.isnan(age), np.where(is_unknown | (faced > 0), USUAL_AGE, DEBUT_AGE), age),
        "starter_unknown": is_unknown,
    }


def _rotation_rates(past: Past, asked: Asked, talent: Talent) -> np.ndarray:
    """The mean rates of those who started for each club lately, as they were rated on their days."""
    starts = past.pitching.only(past.pitching["sequence"] == 1)
    _, rates = talent.pitcher(starts["player"], past.side_before[starts["side"]])
    sums = asked.club_games.faded(past.side_totals(starts, np.column_stack([rates, starts["sequence"]])), 20)
    return (sums[:, :-1] + PITCHER.prior_rates) / (sums[:, -1:] + 1)
