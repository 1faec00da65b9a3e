"""The belief about where the home side's moneyline probability will close: a normal curve, with a mean and a spread.

1. The move from here to the close is a linear function of a few PREDICTORS, plus noise.
2. The weights are a Bayesian regression on every earlier game whose result was known at the moment.
3. The spread is the size of that regression's own earlier errors, each made before its game was learned from.
4. The chance that the line moves toward the home side follows, and is scored against a coin in the same way.

Each new quote moves the starting point, and leaves less time for the price to move. Archives' opens and prices of the
game's own day are learned apart.
"""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from models.arrays import Floats
from models.markets.price_record import known_sums

# Each predictor's meaning, and the mean and spread of its weight before any game has been seen.
PREDICTORS = {
    "home": ("Money comes in on home clubs, or against them.", 0.0, 0.002),
    "favourite": ("The price less one half: favourites shorten, or drift.", 0.0, 0.02),
    "model": ("The model less the price: the market comes round to what the model saw.", 0.1, 0.1),
    "recent_gap": ("How far the clubs' recent closes lay from the model: what only the market knows.", 0.0, 0.1),
}
GAP_HALF_LIFE = 4  # playing days
# The usual move from an archive's open, and from a price of the game's own day with USUAL_HOURS to go.
PRIOR_SPREADS, PRIOR_GAMES, USUAL_HOURS = {True: 0.028, False: 0.01}, 30, 8
COIN, FEWEST_SCORED = 0.25, 100
BELIEF_COLUMNS = ["close_mean", "close_spread", "toward_home", "belief_has_skill"]


def believe(record: pd.DataFrame, looks: pd.DataFrame) -> pd.DataFrame:
    """BELIEF_COLUMNS on the index of `looks`, from a `price_record`. Without a price the numbers are NaN."""
    parts = []
    for is_open in set(looks["is_open"].tolist()) or {False}:
        past = record[(record["is_open"] == is_open) & record["home_close"].notna()]
        parts.append(_believe(past, looks[looks["is_open"] == is_open], PRIOR_SPREADS[is_open]))
    return pd.concat(parts).loc[looks.index]


def brier(toward_home: pd.Series, price: pd.Series, close: pd.Series) -> pd.Series:
    """The score of "the line will move toward the home side". NaN where it did not move: nobody was right."""
    return ((toward_home - (close > price)) ** 2).where((close - price).abs() > 1e-9)


def _believe(past: pd.DataFrame, looks: pd.DataFrame, prior_spread: float) -> pd.DataFrame:
    # The past's own beliefs are worked out along with those asked for, since their errors give the spread and score.
    rows = pd.concat([past, looks], ignore_index=True)
    was = slice(len(past))

    def known(values: Floats) -> Floats:
        return known_sums(values, past["result_known_at"], rows["moment"])

    price, predictors, scale = rows["home_price_probability"], _predictors(rows, past), _scale(rows)
    moved = ((rows["home_close"] - price) / scale).to_numpy()[was]
    prior_mean, prior_precision = np.array(
        [(mean, (prior_spread / spread) ** 2) for _, mean, spread in PREDICTORS.values()]
    ).T
    weights = np.linalg.solve(
        np.diag(prior_precision) + known(predictors[was, :, None] * predictors[was, None, :]),
        (prior_precision * prior_mean + known(predictors[was] * moved[:, None]))[..., None],
    )
    move = (predictors * weights[..., 0]).sum(axis=1)
    squared_errors, games = known(np.column_stack([(moved - move[was]) ** 2, np.ones(len(past))])).T
    spread = np.sqrt((PRIOR_GAMES * prior_spread**2 + squared_errors) / (PRIOR_GAMES + games))
    toward_home = pd.Series(ndtr(move / spread))

    gain = (COIN - brier(toward_home, price, rows["home_close"])).to_numpy()[was]
    gained, squared_gains, scored = known(np.column_stack([gain, gain**2, np.isfinite(gain)])).T
    belief = {
        "close_mean": price + move * scale,
        "close_spread": (spread * scale).where(price.notna()),
        "toward_home": toward_home,
        # Two standard errors, so that a lucky start is not taken for skill.
        "belief_has_skill": (scored >= FEWEST_SCORED) & (gained > 2 * np.sqrt(squared_gains)),
    }
    return pd.DataFrame(belief).iloc[len(past) :].set_axis(looks.index)


def _predictors(rows: pd.DataFrame, past: pd.DataFrame) -> Floats:
    price = rows["home_price_probability"]
    predictors = {
        "home": 1.0,
        "favourite": price - 0.5,
        "model": (rows["home_win_probability"] - price).fillna(0),
        "recent_gap": _recent_gaps(rows, past).where(rows["home_win_probability"].notna(), 0),
    }
    return pd.DataFrame(predictors)[list(PREDICTORS)].to_numpy(float)


def _recent_gaps(rows: pd.DataFrame, past: pd.DataFrame) -> pd.Series:
    """By how much the close has lately rated the home club above the model, less the same for the visitors."""
    above = past["home_close"] - past["home_win_probability"]
    sides = pd.concat([past.assign(club=past["home"], above=above), past.assign(club=past["away"], above=-above)])
    days = sides.dropna(subset="above").groupby(["club", "result_known_at"])["above"].mean()
    if days.empty:
        return pd.Series(0.0, rows.index)
    recent = days.groupby("club").transform(lambda club: club.ewm(halflife=GAP_HALF_LIFE).mean())
    recent = recent.reset_index().rename(columns={"result_known_at": "moment"}).sort_values("moment")
    asked = rows[["moment", "home", "away"]].sort_values("moment")
    home, away = (
        pd.merge_asof(asked, recent, on="moment", left_by=side, right_by="club")["above"].fillna(0)
        for side in ("home", "away")
    )
    return (home - away).set_axis(asked.index).sort_index()


def _scale(rows: pd.DataFrame) -> pd.Series:
    """A price wanders like a random walk, by the root of the time left. When an archive's open was hung is unknown."""
    hours = (rows["starts_at"] - rows["price_known_at"]) / pd.Timedelta(hours=1)
    return np.sqrt(hours.clip(lower=0.25) / USUAL_HOURS).mask(rows["is_open"], 1.0)
