"""How far a game's prices have moved since they were first seen."""

import pandas as pd

from models.arrays import INSTANT
from models.markets.consensus import is_sane
from models.markets.latest import latest_at
from models.markets.packed import Quotes, joined, of_markets
from models.markets.prices import devig

MOVES = {"moneyline": "home_move", "total": "total_move"}


def price_moves(turns: pd.DataFrame, quotes: Quotes) -> pd.DataFrame:
    """On the turns' index: the rise in the home club's chance, and in the total's line, by each turn's moment.

    Each book's latest pre-game quote is set against its own first, and the median book is taken. With no book seen
    twice, the move is not known.
    """
    moves = joined(_moves, turns[["game_id", "moment", "starts_at"]], of_markets(quotes, list(MOVES)))
    return moves.reindex(index=turns.index, columns=list(MOVES)).set_axis(list(MOVES.values()), axis=1).astype(float)


def _moves(turns: pd.DataFrame, quotes: pd.DataFrame) -> pd.DataFrame:
    quotes = quotes[is_sane(quotes)].sort_values("known_at", kind="stable")
    level = quotes["line"].where(quotes["market"] == "total", devig(quotes["first_price"], quotes["second_price"]))
    books = ["game_id", "market", "book"]
    quotes = quotes[[*books, "known_at"]].assign(level=level.astype(float))
    later = quotes.assign(move=quotes["level"] - quotes.groupby(books)["level"].transform("first"))
    asked = turns.assign(turn=turns.index, moment=turns["moment"].clip(upper=turns["starts_at"] - INSTANT))
    seen = latest_at(asked, later[later.duplicated(books)]).drop_duplicates(["turn", *books], keep="last")
    return seen.groupby(["turn", "market"])["move"].median().unstack()
