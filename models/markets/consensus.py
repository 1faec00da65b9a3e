"""What several books' quotes say together.

An occasion is one look at one game, such as a turn or a close. Frames here are rows of `quotes` with the occasion's
number and the game's `scheduled_innings`, at most one for each MARKET and book. No subject is an empty text.
"""

from typing import Any

import numpy as np
import pandas as pd

from models.arrays import Floats
from models.distribution import FITTED, USUAL_HOME_WIN, USUAL_RUNS_AN_INNING
from models.markets.declared import MARKETS, per_market
from models.markets.exchanges import books_first, is_beside_a_book
from models.markets.prices import devig, is_possible

MARKET = ["occasion", "market", "subject"]
FORECASTS = sorted({market.forecast for market in MARKETS.values()})


def is_sane(quotes: pd.DataFrame) -> pd.Series:
    """Whether a book could have hung this line at these prices. Archives hold totals such as 98."""
    return has_sane_line(quotes) & is_possible(quotes["first_price"], quotes["second_price"])


def has_sane_line(quotes: pd.DataFrame) -> Any:
    codes, names = quotes["market"].factorize(use_na_sentinel=False)
    least, most = np.array([MARKETS[name].lines or (np.nan, np.nan) for name in names]).reshape(-1, 2)[codes].T
    line = quotes["line"].to_numpy(float)
    return np.isnan(least) | ((least <= line) & (line <= most))


def with_opinions(quotes: pd.DataFrame) -> pd.DataFrame:
    """Add the first side's de-vigged `probability`, and the forecast (`win`, `total`) that would give it.

    The forecast is what lets a quote be read at another line. `level` is the part of it that the quote speaks of;
    the total is otherwise that of the occasion's totals.
    """
    said = quotes.reset_index(drop=True).assign(level=np.nan, win=USUAL_HOME_WIN)
    said["probability"] = devig(said["first_price"], said["second_price"])
    is_total = said["market"] == "total"
    said.loc[is_total, "level"] = MARKETS["total"].implied(said[is_total])
    counted = said["level"].mask(is_beside_a_book(said, ["occasion", "market"]))
    total = said["level"].fillna(counted.groupby(said["occasion"]).transform("median"))
    said["total"] = total.fillna(USUAL_RUNS_AN_INNING * said["scheduled_innings"])
    said.loc[~is_total, "level"] = per_market(said[~is_total], lambda it, its: it.implied(its))[0]
    for name, market in MARKETS.items():
        said[market.forecast] = said["level"].where(said["market"] == name, said.get(market.forecast, np.nan))
    return said


def priced(rows: pd.DataFrame) -> Floats:
    """Each row's `Market.chances`."""
    return per_market(rows, lambda it, its: it.chances(its, FITTED), 2)


def consensus(opinions: pd.DataFrame, asked: pd.DataFrame) -> pd.DataFrame:
    """On the index of `asked` (MARKET and line): the books' mean `probability` and `push` at that line."""
    asks = asked.groupby([*MARKET, "line"], sort=False, dropna=False).ngroup().to_numpy()
    distinct = asked.take(np.unique(asks, return_index=True)[1])  # most books hang the same line
    said = books_first(opinions, MARKET)[[*MARKET, "line", "probability", *FORECASTS, "scheduled_innings"]]
    pairs = distinct[MARKET].assign(ask=np.arange(len(distinct)), asked_line=distinct["line"]).merge(said, on=MARKET)
    converted, push = priced(pairs.assign(line=pairs["asked_line"]))
    pairs = pairs.assign(probability=pairs["probability"].where(pairs["line"] == pairs["asked_line"], converted))
    means = pairs.assign(push=push).groupby("ask")[["probability", "push"]].mean()
    return means.reindex(asks).set_axis(asked.index)


def home_chances(quotes: pd.DataFrame) -> pd.Series:
    """By game_id, the mean of each book's latest de-vigged moneyline."""
    latest = quotes[quotes["market"] == "moneyline"].sort_values("known_at", kind="stable")
    latest = books_first(latest, ["game_id"]).drop_duplicates(["game_id", "book"], keep="last")
    return devig(latest["first_price"], latest["second_price"]).groupby(latest["game_id"]).mean()


def median_books(opinions: pd.DataFrame) -> pd.DataFrame:
    """For each occasion and market, the quote in the middle of the books' opinions; of two, the lower."""
    ranked = books_first(opinions, MARKET).sort_values(["level", "book"])
    books = ranked.groupby(MARKET, sort=False)["level"]
    return ranked[books.cumcount() == (books.transform("size") - 1) // 2]
