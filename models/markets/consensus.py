"""What several books' quotes say together.

An occasion is one look at one game, such as a turn or a close. Frames here are rows of `quotes` with the occasion's
number and the game's `scheduled_innings`, at most one for each MARKET and book. No subject is an empty text.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from models.arrays import Floats, group_numbers
from models.distribution import FITTED, USUAL_HOME_WIN, USUAL_RUNS_AN_INNING
from models.markets.declared import MARKETS, of_each, per_market
from models.markets.exchanges import books_first, is_beside_a_book
from models.markets.prices import devig, is_possible

MARKET = ["occasion", "market", "subject"]
FORECASTS = sorted({market.forecast for market in MARKETS.values()})
# What `Market.implied` is shown of a quote, beside `probability`, `win` and `total`.
IMPLIED_FROM = ["market", "subject", "line", "scheduled_innings", "has_runner", "is_home"]


def market_numbers(quotes: pd.DataFrame, *and_by: str) -> NDArray[np.intp]:
    """A number for each MARKET, in order of appearance. To group by it is much quicker than by the texts."""
    return group_numbers(*(quotes[name] for name in (*MARKET, *and_by)))


def is_sane(quotes: pd.DataFrame) -> pd.Series:
    """Whether a book could have hung this line at these prices. Archives hold totals such as 98."""
    prices = (quotes[name].to_numpy(float) for name in ("first_price", "second_price"))
    return pd.Series(has_sane_line(quotes) & is_possible(*prices), quotes.index)


def has_sane_line(quotes: pd.DataFrame) -> Any:
    least, most = of_each(quotes["market"], lambda market: market.lines or (np.nan, np.nan)).reshape(-1, 2).T
    line = quotes["line"].to_numpy(float)
    return np.isnan(least) | ((least <= line) & (line <= most))


def with_opinions(quotes: pd.DataFrame) -> pd.DataFrame:
    """Add the first side's de-vigged `probability`, and the forecast (`win`, `total`) that would give it.

    The forecast is what lets a quote be read at another line. `level` is the part of it that the quote speaks of;
    the total is otherwise that of the occasion's totals.
    """
    said = quotes.reset_index(drop=True)
    markets, probability = said["market"].array, devig(said["first_price"], said["second_price"])
    asked = {name: said[name] for name in IMPLIED_FROM if name in said}
    asked = pd.DataFrame(asked | {"probability": probability, "win": USUAL_HOME_WIN})
    is_total, level = np.asarray(markets == "total"), np.full(len(said), np.nan)
    total = USUAL_RUNS_AN_INNING * said["scheduled_innings"].to_numpy(float)
    if is_total.any():
        level[is_total] = MARKETS["total"].implied(asked[is_total])
        counted = pd.Series(np.where(is_beside_a_book(said, ["occasion", "market"]), np.nan, level))
        usual = counted.groupby(group_numbers(said["occasion"])).transform("median").to_numpy()
        total = np.select([~np.isnan(level), ~np.isnan(usual)], [level, usual], total)
    level[~is_total] = per_market(asked.assign(total=total)[~is_total], lambda it, its: it.implied(its))[0]
    forecasts = {"win": USUAL_HOME_WIN, "total": total}
    for name, market in MARKETS.items():
        others = forecasts.get(market.forecast, said.get(market.forecast, np.nan))
        forecasts[market.forecast] = np.where(markets == name, level, others)
    return said.assign(level=level, probability=probability, **forecasts)


def priced(rows: pd.DataFrame) -> Floats:
    """Each row's `Market.chances`."""
    return per_market(rows, lambda it, its: it.chances(its, FITTED), 2)


def consensus(opinions: pd.DataFrame, asked: pd.DataFrame) -> pd.DataFrame:
    """On the index of `asked` (MARKET and line): the books' mean `probability` and `push` at that line."""
    asks = market_numbers(asked, "line")
    distinct = asked.take(np.unique(asks, return_index=True)[1])  # most books hang the same line
    said = books_first(opinions, MARKET)[[*MARKET, "line", "probability", *FORECASTS, "scheduled_innings"]]
    pairs = distinct[MARKET].assign(ask=np.arange(len(distinct)), asked_line=distinct["line"]).merge(said, on=MARKET)
    converted, push = priced(pairs.assign(line=pairs["asked_line"]))
    line, asked_line, as_hung = (pairs[name].to_numpy(float) for name in ("line", "asked_line", "probability"))
    probability = np.where(line == asked_line, as_hung, converted)
    means = pd.DataFrame({"probability": probability, "push": push}).groupby(pairs["ask"].to_numpy()).mean()
    return means.reindex(asks).set_axis(asked.index)


def home_chances(quotes: pd.DataFrame) -> pd.Series:
    """By game_id, the mean of each book's latest de-vigged moneyline."""
    latest = quotes[quotes["market"] == "moneyline"].sort_values("known_at", kind="stable")
    latest = books_first(latest, ["game_id"]).drop_duplicates(["game_id", "book"], keep="last")
    return devig(latest["first_price"], latest["second_price"]).groupby(latest["game_id"]).mean()


def median_books(opinions: pd.DataFrame) -> pd.DataFrame:
    """For each occasion and market, the quote in the middle of the books' opinions; of two, the lower."""
    ranked = books_first(opinions, MARKET).sort_values(["level", "book"])
    markets = market_numbers(ranked)
    return ranked[ranked["level"].groupby(markets).cumcount() == (np.bincount(markets)[markets] - 1) // 2]
