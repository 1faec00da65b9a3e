"""The last prices before first pitch, and what they made of a bet."""

import numpy as np
import pandas as pd

from models.arrays import INSTANT, among, group_numbers, moments
from models.markets.consensus import MARKET, consensus, is_sane, median_books, with_opinions
from models.markets.declared import MARKETS, is_first_side, of_each, other_line
from models.markets.offers import by_side, contradicted_among, each_books_last, quote_columns, seen_at, subjects
from models.markets.packed import Quotes, by_part, joined
from models.markets.prices import expected_return

CLOSING_MINUTES = MARKETS["moneyline"].close_within
LONGEST_CLOSE = max(market.close_within for market in MARKETS.values())


def closing_quotes(quotes: Quotes, games: pd.DataFrame) -> pd.DataFrame:
    """The `last_quotes` that nothing contradicts."""
    last = last_quotes(quotes, games)
    return last[~last["is_contradicted"]]


def last_quotes(quotes: Quotes, games: pd.DataFrame) -> pd.DataFrame:
    """Each book's last sane quote that it stood by in the minutes before first pitch, and if it `is_contradicted`."""
    games = games[["game_id", "starts_at", "scheduled_innings"]]
    games = games.assign(occasion=np.arange(len(games)), moment=games["starts_at"] - INSTANT)
    return joined(_last_quotes, games, quotes).reset_index(drop=True)


def _last_quotes(games: pd.DataFrame, quotes: pd.DataFrame) -> pd.DataFrame:
    quotes = quote_columns(quotes).assign(quote=np.arange(len(quotes)))
    codes, game_ids = quotes["game_id"].factorize()
    starts_at = games.groupby("game_id")["starts_at"].min().reindex(game_ids).array.take(codes)
    known = quotes[quotes["stood_until"].fillna(quotes["known_at"]) >= starts_at - LONGEST_CLOSE].merge(games)
    known = known[known["known_at"] < known["starts_at"]]
    seen = seen_at(known.assign(last_at=known["stood_until"].clip(upper=known["moment"])), "last_at")
    seen["quoted_at"] = seen["quoted_at"].clip(upper=seen["known_at"])
    seen = each_books_last(seen[(seen["quoted_at"] >= _close_opens_at(seen)) & is_sane(seen)])
    seen = seen.assign(is_contradicted=contradicted_among(seen, quotes))
    return seen.drop(columns=["occasion", "moment", "quote", "last_at"])


def closes(bets: pd.DataFrame, quotes: Quotes, games: pd.DataFrame, with_prices: bool = True) -> pd.DataFrame:
    """On the bets' index: closing_probability, clv, and `with_prices` closing_line and closing_price, for its side.

    The first two are at the bet's own line, and null without a closing quote that is later than the price bet on.
    The other two are those of the bet's book, or else of the median book; the bet's own where it was the close.
    """
    columns = ["closing_probability", "clv", *["closing_line", "closing_price"] * with_prices]
    found = np.full((len(bets), len(columns)), np.nan)
    is_placed = (bets["side"].notna() & bets["price_known_at"].notna()).to_numpy()
    if not is_placed.any():
        return pd.DataFrame(found, bets.index, columns)
    placed = bets.loc[is_placed, ["game_id", "market", "side", "line", "price", "book", "price_known_at"]]
    placed = placed.reset_index(drop=True).assign(
        line=placed["line"].astype(float).array,
        price=placed["price"].astype(float).array,
        subject=subjects(bets).array[is_placed],
        occasion=group_numbers(placed["game_id"], placed["price_known_at"]),
        is_first=is_first_side(placed["side"]).array,
    )
    if len(later := _later_closes(placed, quotes, games)):
        later, is_first = with_opinions(later), placed["is_first"]
        close = consensus(later, placed.assign(line=other_line(placed).mask(is_first, placed["line"])))
        probability = close["probability"].where(is_first, 1 - close["probability"])
        clv = expected_return(probability, close["push"], placed["price"])
        found[is_placed, :2] = np.column_stack([probability, clv])
    if with_prices:
        found[is_placed, 2:] = _closing_prices(placed, later, games)
    return pd.DataFrame(found, bets.index, columns)


def _later_closes(placed: pd.DataFrame, quotes: Quotes, games: pd.DataFrame) -> pd.DataFrame:
    """For each occasion, the closing quotes since its price, in the bets' markets and the total that they lean on."""
    occasions = placed[["occasion", "game_id", "price_known_at"]].drop_duplicates("occasion")

    def since(occasions: pd.DataFrame, quotes: pd.DataFrame) -> pd.DataFrame:
        newest = quotes.get("stood_until", quotes["known_at"]).fillna(quotes["known_at"])
        newest = newest.groupby(quotes["game_id"], sort=False).max().reindex(occasions["game_id"])
        occasions = occasions[moments(newest) > moments(occasions["price_known_at"])]
        if occasions.empty:  # as when an archive is played at its close
            return occasions
        last = closing_quotes(quotes, games[among(games["game_id"], occasions["game_id"])])
        later = occasions.merge(last[last["market"].isin([*placed["market"].unique(), "total"])], on="game_id")
        return each_books_last(later[later["quoted_at"] > later["price_known_at"]])

    found = [later for pair in by_part(occasions, quotes) if len(later := since(*pair))]
    return pd.concat(found) if found else pd.DataFrame()


def _closing_prices(placed: pd.DataFrame, later: pd.DataFrame, games: pd.DataFrame) -> pd.DataFrame:
    timed = placed[["game_id", "market"]].merge(games[["game_id", "starts_at"]], "left", on="game_id")
    was_the_close = placed["price_known_at"].between(_close_opens_at(timed), timed["starts_at"], inclusive="left")
    own = placed[["line", "price"]].where(was_the_close, axis=0)
    if later.empty:
        return own
    asked, key = placed[[*MARKET, "book", "is_first"]], [*MARKET, "is_first"]
    at_book = asked.merge(by_side(later), "left", on=[*key, "book"])[["line", "price"]]
    at_median = asked.merge(by_side(median_books(later)), "left", on=key)[["line", "price"]]
    return at_book.fillna(at_median).fillna(own)


def _close_opens_at(rows: pd.DataFrame) -> pd.Series:
    return rows["starts_at"] - of_each(rows["market"], lambda it: np.timedelta64(it.close_within)).astype("m8[us]")
