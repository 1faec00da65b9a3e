"""An exchange's quotes beside the books'. They are the ones that have a size.

Its pair of prices is a bid and an ask, which one small order can move. So where a book quotes the same market, the
exchange is a place to shop, and no part of the mean, the median or the close. Where none does, it is the market.
"""

import pandas as pd

SIZES = ["first_size_cents", "second_size_cents"]
# A shopper leaves a book for an exchange only where this much is on offer: twice a new bankroll's usual cap on a bet.
WORTH_SHOPPING_CENTS = 10_000


def is_exchange(quotes: pd.DataFrame) -> pd.Series:
    return quotes[SIZES[0]].notna() if SIZES[0] in quotes else pd.Series(False, quotes.index)


def is_beside_a_book(quotes: pd.DataFrame, by: list[str]) -> pd.Series:
    """Which quotes are an exchange's, in a group that has a book's too."""
    its = is_exchange(quotes)
    return its & ~its.groupby([quotes[name] for name in by], dropna=False).transform("all") if its.any() else its


def books_first(quotes: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Each group's books, or its exchanges if it has no book."""
    is_left_out = is_beside_a_book(quotes, by)
    return quotes[~is_left_out] if is_left_out.any() else quotes


def waits_for_a_book(quotes: pd.DataFrame, by: list[str]) -> pd.Series:
    """An exchange opens before the books do. Alone, and thin or with a starter unnamed, it must not use up a morning.

    The quotes have their turn's `window`, and may have its `starters_announced`.
    """
    is_early = quotes[SIZES].min(axis=1) < WORTH_SHOPPING_CENTS
    if "starters_announced" in quotes:
        is_early |= quotes["starters_announced"].eq(False)
    return is_early & (quotes["window"] == "morning") & is_exchange(quotes) & ~is_beside_a_book(quotes, by)
