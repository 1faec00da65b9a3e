"""Storing prices, from whichever source."""

import pandas as pd

from arena.db.connection import Connection
from memory.frames import add_new_rows
from models.markets.declared import per_market
from models.markets.exchanges import SIZES

QUOTE_COLUMNS = "game_id book market line first_price second_price known_at quoted_at stamp source".split()
OPTIONAL = ["subject", "import_number", "stood_until", *SIZES]


def store_quotes(conn: Connection, quotes: pd.DataFrame) -> int:
    """Add the quotes that are new, and return how many were.

    A book's quote on a market at a moment is never changed, since a bet may have been made at it.
    """
    if quotes.empty:
        return 0
    if not per_market(quotes, lambda it, its: its["line"].isna() == (it.lines is None)).all():
        raise ValueError("a quote has a line if, and only if, its market does")
    # One order for every writer, so that two at once wait for each other and never deadlock.
    ordered = quotes.sort_values([*quotes.filter(["game_id", "market", "book", "known_at", "subject"])], kind="stable")
    return add_new_rows(conn, "quotes", ordered[[*QUOTE_COLUMNS, *quotes.columns.intersection(OPTIONAL)]])
