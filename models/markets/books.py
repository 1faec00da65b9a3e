"""Bookmakers as people name them, and which of them the user can reach."""

from collections.abc import Collection

import pandas as pd

from models.markets.prices import book_key

UNNAMED_BOOK = "archive"

# Each name, with any other under which a source or a file stores it.
_SPELLINGS = {
    "Bally Bet": "",
    "bet365": "",
    "BetMGM": "mgm",
    "BetOnline": "betonlineag",
    "BetRivers": "",
    "BetUS": "",
    "Betway": "",
    "Bovada": "",
    "Caesars": "williamhillus",
    "DraftKings": "",
    "ESPN BET": "",
    "Fanatics": "",
    "FanDuel": "",
    "Hard Rock Bet": "hardrock",
    "Kalshi": "",
    "LowVig": "lowvigag",
    "MyBookie": "mybookieag",
    "Pinnacle": "",
}
_NAMES = {book_key(spelling): name for name, other in _SPELLINGS.items() for spelling in (name, other) if spelling}


def book_name(book: str) -> str:
    """The same for every spelling of one book.

    >>> book_name("williamhill_us"), book_name("Draft Kings"), book_name("Corner Shop")
    ('Caesars', 'DraftKings', 'cornershop')
    """
    return _NAMES.get(book_key(book), book_key(book))


def is_reachable(books: pd.Series, named: Collection[str]) -> pd.Series:
    """With none named, every book is. So is a price that names no book, or an archive could not be played."""
    wanted = {*map(book_name, named), UNNAMED_BOOK}
    return books.isin([book for book in books.unique() if not named or book_name(book) in wanted])
