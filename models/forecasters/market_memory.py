"""The house model, plus what earlier games' closes say that it misses about each club and starting pitcher.

1. A game's miss is its close less the house's late forecast, in log odds of a home win.
2. It is taken for the sum of five effects and some noise: home field, the two clubs and the two starters.
3. Day by day, as results become known, a Kalman filter shares each miss among its effects by how uncertain each is.
   Effects are kept independent, so a day costs a few array operations. Between days they fade toward zero.
4. A turn gets the effects as they stood at its moment. Its own game has no result then, so its prices play no part.
"""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from features.past import DAYS_A_YEAR
from models.arrays import Floats, moments
from models.forecaster import NO_ANSWER, Forecaster, Past

# Each effect's column and sign, then its spread in log odds and half-life in playing days, as tuned on 2012-19.
FIELD, CLUB, STARTER = (0.02, 200), (0.05, 90), (0.04, 225)
EFFECTS = {
    "field": (1, *FIELD),
    "home": (1, *CLUB),
    "away": (-1, *CLUB),
    "home_pitcher": (1, *STARTER),
    "away_pitcher": (-1, *STARTER),
}
SIGNS, SPREADS, HALF_LIVES = np.array(list(EFFECTS.values()), float).T
NOISE = 0.08


def predict(fitted: bytes, turns: pd.DataFrame, past: Past) -> pd.DataFrame:
    """With no earlier close it says what the house does, and so it does of runs and strikeouts."""
    said, closes = turns[list(NO_ANSWER)], past.closes()
    if closes.empty:
        return said
    missed = remembered(closes, _matchups(turns, past))
    return said.assign(home_win_probability=expit(logit(said["home_win_probability"]) + missed))


def remembered(closes: pd.DataFrame, asked: pd.DataFrame) -> Floats:
    """What the house is likely to miss by, for each asked moment, home, away, home_pitcher and away_pitcher."""
    names = pd.concat([closes, asked]).assign(field="field")[list(EFFECTS)].to_numpy(object)
    numbers, distinct = pd.factorize(names.ravel())
    numbers = numbers.reshape(names.shape)
    # The last effect is that of any starter who is not named, and stays at zero.
    usual, half_life = np.zeros(len(distinct) + 1), np.ones(len(distinct) + 1)
    usual[numbers], half_life[numbers], usual[-1] = SPREADS**2, HALF_LIVES, 0
    played, wanted = numbers[: len(closes)], numbers[len(closes) :]

    miss = (logit(closes["close"]) - logit(closes["house"])).to_numpy()
    known_at, first_rows = np.unique(moments(closes["result_known_at"]), return_index=True)
    known_days, asked_days = _playing_days(pd.Series(known_at)), _playing_days(asked["moment"])
    last_known = np.searchsorted(known_at, moments(asked["moment"]), side="right") - 1
    mean, variance, found = np.zeros(len(usual)), usual.copy(), np.zeros(len(asked))
    for step, rows in enumerate(np.split(np.arange(len(closes)), first_rows[1:])[: last_known.max() + 1]):
        kept = 0.5 ** ((known_days[step] - known_days[max(step - 1, 0)]) / half_life)
        mean, variance = mean * kept, usual + (variance - usual) * kept**2
        effects = played[rows]
        gain = variance[effects] / (variance[effects].sum(axis=1, keepdims=True) + NOISE**2)
        np.add.at(mean, effects, gain * SIGNS * (miss[rows] - mean[effects] @ SIGNS)[:, None])
        np.multiply.at(variance, effects, 1 - gain)
        now = last_known == step
        faded = 0.5 ** ((asked_days[now] - known_days[step])[:, None] / HALF_LIVES)
        found[now] = (mean[wanted[now]] * faded * SIGNS).sum(axis=1)
    return found


def _playing_days(times: pd.Series) -> Floats:
    return (times.dt.year * DAYS_A_YEAR + times.dt.day_of_year).to_numpy(float)


def _matchups(turns: pd.DataFrame, past: Past) -> pd.DataFrame:
    """Each turn's clubs, and the starters who were announced at its moment."""
    rows = turns[["game_id", "moment"]].assign(turn=np.arange(len(turns)))
    rows = rows.merge(past.starters(*turns["game_id"].unique())).set_index("turn")
    named, asked = rows[rows["known_at"] <= rows["moment"]], rows[~rows.index.duplicated()]
    for side, is_home in (("home", True), ("away", False)):
        its = named.loc[named["is_home"] == is_home, "player"]
        asked = asked.assign(**{f"{side}_pitcher": its[~its.index.duplicated(keep="last")].reindex(asked.index)})
    return asked


FORECASTER = Forecaster(name="market_memory", version=1, predict=predict, corrects_house=True)
