"""How far a game's prices have moved since they were first seen."""

import pandas as pd

from models.markets.consensus import is_sane
from models.markets.prices import devig

MOVES = {"moneyline": "home_move", "total": "total_move"}


def price_moves(turns: pd.DataFrame, quotes: pd.DataFrame) -> pd.DataFrame:
    """On the turns' index: the rise in the home club's chance, and in the total's line, by each turn's moment.

    Each book's latest pre-game quote is set against its own first, and the median book is taken. With no book seen
    twice, the move is not known.
    """
    quotes = quotes[quotes["market"].isin(list(MOVES)) & is_sane(quotes)].sort_values("known_at", kind="stable")
    level = quotes["line"].where(quotes["market"] == "total", devig(quotes["first_price"], quotes["second_price"]))
    books = ["game_id", "market", "book"]
    quotes = quotes[[*books, "known_at"]].assign(level=level.astype(float))
    later = quotes.assign(move=quotes["level"] - quotes.groupby(books)["level"].transform("first"))
    seen = turns[["game_id", "moment", "starts_at"]].assign(turn=turns.index).merge(later[later.duplicated(books)])
    seen = seen[(seen["known_at"] <= seen["moment"]) & (seen["known_at"] < seen["starts_at"])]
    seen = seen.sort_values("known_at", kind="stable").drop_duplicates(["turn", *books], keep="last")
    moves = seen.groupby(["turn", "market"])["move"].median().unstack()
    return moves.reindex(index=turns.index, columns=list(MOVES)).set_axis(list(MOVES.values()), axis=1).astype(float)
