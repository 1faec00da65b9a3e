"""What the market said at past turns, beside the model, the close and the result: what trust and belief learn from."""

import numpy as np
import pandas as pd

from models.arrays import Floats
from models.forecaster import Forecaster
from models.markets.close import closes
from models.markets.declared import MARKETS
from models.markets.exchanges import books_first
from models.markets.offers import offers, standing_quotes
from models.markets.packed import Quotes
from models.markets.prices import devig


def market_looks(turns: pd.DataFrame, quotes: Quotes) -> pd.DataFrame:
    """The turns with the books' mean `home_price_probability` (NaN without a good moneyline) and `price_known_at`.

    `is_open` marks an archive's opening prices. They are far less sharp than the prices of a game's own day, so
    nothing learned from one kind is used on the other. `is_close` marks an archive's closing ones.
    """
    standing = standing_quotes(turns, quotes)
    standing = books_first(standing[standing["is_good"] & (standing["market"] == "moneyline")], ["occasion"])
    said = (
        standing.assign(
            probability=devig(standing["first_price"], standing["second_price"]),
            is_open=standing["stamp"] == "morning",
            is_close=standing["stamp"] == "late",
        )
        .groupby("occasion")
        .agg({"probability": "mean", "known_at": "max", "is_open": "max", "is_close": "max"})
        .reindex(np.arange(len(turns)))
        .set_axis(turns.index)
    )
    return turns.assign(
        home_price_probability=said["probability"],
        price_known_at=said["known_at"],
        is_open=said["is_open"].eq(True),
        is_close=said["is_close"].eq(True),
    )


def home_closes(looks: pd.DataFrame, quotes: Quotes) -> pd.Series:
    """The home side's closing probability, where there is a close later than the look's price."""
    bets = looks[["game_id", "price_known_at"]].assign(market="moneyline", side="home", line=np.nan, price=2.0, book="")
    return closes(bets, quotes, looks.drop_duplicates("game_id"), with_prices=False)["closing_probability"]


def price_record(turns: pd.DataFrame, quotes: Quotes, forecaster: Forecaster | None = None) -> pd.DataFrame:
    """`market_looks` for turns that also hold their games' results, with `home_close` and three columns a market.

    `market_M` and `model_M` are the first side's probabilities, and `won_M` is 1 or 0; all are NaN for a push.
    """
    record = market_looks(turns.reset_index(drop=True), quotes)
    record["home_close"] = home_closes(record, quotes)
    standing = standing_quotes(record, quotes)
    good = standing.loc[standing["is_good"], ["occasion", "market", "subject"]].drop_duplicates()
    offered = offers(record, quotes, book="").query("is_first and not shopping")
    if forecaster and forecaster.price:
        offered = forecaster.priced(offered, record, quotes)
    offered = offered.merge(good.rename(columns={"occasion": "turn"}))
    offered = offered.drop_duplicates(["turn", "market"]).set_index("turn")  # a game counts once
    for market, declared in MARKETS.items():
        rows = offered[offered["market"] == market].reindex(record.index)
        hung = record.assign(line=rows["line"], subject=rows["subject"])
        ahead = declared.ahead_by(hung) if rows["market"].notna().any() else hung["line"]
        counts = (ahead.abs() > 0) & ~record["is_shortened"] & rows["model_probability"].notna()
        record[f"market_{market}"] = rows["market_probability"].where(counts)
        record[f"model_{market}"] = rows["model_probability"].where(counts)
        record[f"won_{market}"] = (ahead > 0).astype(float).where(counts)
    return record


def known_sums(values: Floats, known_at: pd.Series, moments: pd.Series) -> Floats:
    """For each moment, the sum of the rows of `values` that were known by then. A NaN counts for nothing."""
    known, asked = (times.to_numpy("datetime64[us]") for times in (known_at, moments))
    order = np.argsort(known, kind="stable")
    sums = np.concatenate([np.zeros((1, *values.shape[1:])), np.nancumsum(values[order], axis=0)])
    return sums[np.searchsorted(known[order], asked, side="right")]
