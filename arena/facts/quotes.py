"""Storing prices, from whichever source."""

import pandas as pd

from arena.db.connection import Connection
from memory.frames import add_new_rows

QUOTE_COLUMNS = "game_id book market line first_price second_price known_at quoted_at stamp source".split()
FROM_FILES = ["import_number", "stood_until"]


def store_quotes(conn: Connection, quotes: pd.DataFrame) -> int:
    """Add the quotes that are new, and return how many were.

    A book's quote on a market at a moment is never changed, since a bet may have been made at it.
    """
    if quotes.empty:
        return 0
    # One order for every writer, so that two at once wait for each other and never deadlock.
    ordered = quotes.sort_values(["game_id", "market", "book", "known_at"], kind="stable")
    return add_new_rows(conn, "quotes", ordered[[*QUOTE_COLUMNS, *quotes.columns.intersection(FROM_FILES)]])
