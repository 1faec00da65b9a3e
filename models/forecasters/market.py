"""The other books: each offer's probability is its fair price, from three books or more beside its own."""

from datetime import timedelta

import pandas as pd

from models.arrays import Floats
from models.forecaster import OTHER_BOOKS, Forecaster, Past
from models.markets.fair import FEWEST_BOOKS, fair_chances, power_devig, witnesses
from models.markets.offers import judged_quotes
from models.markets.packed import Quotes, of_markets


def predict(fitted: bytes, turns: pd.DataFrame, past: Past) -> pd.DataFrame:
    """The home club's chance by all the books, for the log and for scoring. No bet is priced from it."""
    looks = turns[["game_id", "window", "moment"]].reset_index(drop=True)
    quotes = of_markets(past.quotes(*looks["game_id"].unique()), ["moneyline"])
    # A turn comes before its first pitch, and a game's length has no part in reading a moneyline.
    judged = judged_quotes(looks.assign(starts_at=looks["moment"] + timedelta(hours=1), scheduled_innings=9), quotes)
    good = witnesses(judged)
    books = good.assign(home=power_devig(good["first_price"], good["second_price"])).groupby("occasion")["home"]
    return looks.assign(home_win_probability=books.mean()[books.size() >= FEWEST_BOOKS])


def price(offers: pd.DataFrame, turns: pd.DataFrame, quotes: Quotes) -> Floats:
    return fair_chances(judged_quotes(turns, quotes), offers.assign(occasion=offers["turn"]))["probability"].to_numpy()


FORECASTER = Forecaster(name=OTHER_BOOKS, version=1, predict=predict, price=price, sees_prices=True, takes_packed=True)
