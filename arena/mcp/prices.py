"""The tool that compares the books' prices."""

from arena.context import Arena
from arena.mcp.answers import Answer, answer
from arena.mcp.observe import Limit, Name
from arena.reports.prices import BOOK_COLUMNS, COLUMNS, exported, todays_prices


def prices(
    arena: Arena, market: Name | None = None, game_id: Name | None = None, every_book: bool = False, limit: Limit = 100
) -> Answer:
    """Today's bets, the largest edge first; with `every_book`, each book's price instead. Prices are decimal.

    `fair_probability` is from the other books, `limit_price` is the worst price that keeps an edge of 1%, and `move`
    is the rise in the side's probability since it was first priced. Only a price whose `status` is current has an edge.
    """
    found = todays_prices(arena, market)
    rows = exported(found.books, BOOK_COLUMNS) if every_book else exported(found.bets, [*COLUMNS, "status", "move"])
    if game_id and len(rows) and (rows := rows[rows["game_id"] == game_id]).empty:
        return Answer(notes=[f"{game_id} has no such prices, or is not one of today's games that are still to begin."])
    return answer(rows.head(limit), *found.notes, f"There are more than these {limit}." if len(rows) > limit else None)
