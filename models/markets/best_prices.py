"""Every book's price on some games at one moment, and the best of them for each bet."""

import numpy as np
import pandas as pd

from models.markets.consensus import MARKET, consensus, is_sane, with_opinions
from models.markets.contradictions import contradicted
from models.markets.declared import MARKETS, other_line
from models.markets.exchanges import WORTH_SHOPPING_CENTS, is_beside_a_book
from models.markets.fair import fair_chances, limit_price
from models.markets.offers import by_side, each_books_last, judged_quotes, quote_columns, seen_at
from models.markets.prices import expected_return

# A smaller edge is within what the ways of taking off the vig disagree by.
WORTH_TAKING = 0.01
SIDE = [*MARKET, "is_first"]
# Best first. Only a current price has an edge.
STATUSES = ["current", "stale", "suspect"]


def book_prices(turns: pd.DataFrame, quotes: pd.DataFrame) -> pd.DataFrame:
    """A row for each book's latest price on each side, with its `status`, its fair price and how it has moved.

    `turns` has a row a game, whose position is the `occasion`, and `quotes` has nothing later than their moment.
    """
    judged = judged_quotes(turns, quotes)
    looks = turns[["game_id", "moment", "scheduled_innings"]].assign(occasion=np.arange(len(turns)))
    known = looks.merge(quote_columns(quotes)).sort_values("known_at", kind="stable")
    latest = each_books_last(known)
    latest = seen_at(latest[~(latest["stood_until"] < latest["moment"])], "moment")
    latest = latest.merge(judged[[*MARKET, "book", "is_good", "is_contradicted"]], "left")
    is_suspect = latest["is_contradicted"].eq(True) | ~is_sane(latest)
    latest["status"] = np.select([is_suspect, latest["is_good"].eq(True)], ["suspect", "current"], "stale")
    first = known[is_sane(known)].drop_duplicates([*MARKET, "book"])

    opening = by_side(first)[[*SIDE, "book", "line", "price"]]
    rows = by_side(latest).merge(opening.rename(columns={"line": "opening_line", "price": "opening_price"}), "left")
    fair = fair_chances(judged, rows)
    chance = fair["probability"].where(rows["status"] == "current")
    return rows.assign(
        side=[MARKETS[market].sides[not it] for market, it in zip(rows["market"], rows["is_first"], strict=True)],
        fair_probability=chance,
        edge=expected_return(chance, fair["push"], rows["price"]),
        limit_price=limit_price(chance, fair["push"], WORTH_TAKING),
        move=_move(rows, first, latest[~is_suspect]),
    )


def best_prices(prices: pd.DataFrame) -> pd.DataFrame:
    """Of `book_prices`, the highest for each side and line, among those of the best status that the side has.

    An exchange with little on offer gives way to the books, as it does for a line shopper.
    """
    is_thin = is_beside_a_book(prices, SIDE) & (prices["size_cents"] < WORTH_SHOPPING_CENTS)
    rank = prices["status"].map(STATUSES.index) + is_thin / 2
    best = prices[rank == rank.groupby([prices[name] for name in SIDE]).transform("min")]
    return best.sort_values(["price", "book"], ascending=[False, True]).drop_duplicates([*SIDE, "line"])


def _move(rows: pd.DataFrame, first: pd.DataFrame, latest: pd.DataFrame) -> pd.Series:
    """The rise in the side's chance at its line, from the first prices of the books that were seen twice."""
    books = [*MARKET, "book"]
    twice = first[~contradicted(first)].merge(latest[[*books, "known_at"]], on=books, suffixes=("", "_now"))
    twice = twice[twice["known_at"] < twice["known_at_now"]]
    asked = rows.assign(line=rows["line"].where(rows["is_first"], other_line(rows)))
    then, now = (consensus(with_opinions(said), asked)["probability"] for said in (twice, latest.merge(twice[books])))
    return (now - then).where(rows["is_first"], then - now)
