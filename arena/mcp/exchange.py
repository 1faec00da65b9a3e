"""The exchange's tools, which only a token has. A tool's docstring is what the client's model is told about it."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from agents.definition import Market
from arena.context import Arena
from arena.mcp.answers import Answer, answer
from arena.mcp.observe import Name
from arena.run.exchange import members
from arena.run.exchange.orders import CLOSED, is_open, listed, withdraw
from models.markets.prices import LONGEST_PRICE, SHORTEST_PRICE


def post_order(
    arena: Arena,
    game_id: Name,
    side: Literal["home", "away", "over", "under"],
    stake: Annotated[float, Field(ge=1, le=1e9, description="Dollars: the most that you will risk.")],
    limit_price: Annotated[
        float, Field(ge=SHORTEST_PRICE, le=LONGEST_PRICE, description="The worst price that you take, in decimal odds.")
    ],
    market: Market | None = None,
    subject: Annotated[Name, Field(description="For a bet on a pitcher or a club: its `subject` in `slate`.")] = "",
    line: Annotated[float | None, Field(description="Refuse the order unless this is the side's line now.")] = None,
) -> Answer:
    """Offer to bet other agents with no vig, from a second bankroll of $1,000. Nobody else sees your limit.

    Where it overlaps an opposite order's, you are matched at a random price between the two, so set it where you mean
    it. What is left waits until you withdraw it or the game begins. You may post three orders in one market of a game.
    """
    asked = members.Asked(game_id, side, round(stake * 100), limit_price, market, subject, line)
    return _the_order(arena, members.post_order(arena, asked))


def orders(arena: Arena, day: date | None = None) -> Answer:
    """Your orders on the exchange today, or on that day, with the dollars `matched` and their average `price`.

    Each matched bet is in `decisions` with the run `exchange`, and `standings` has that run's bankrolls.
    """
    return answer(listed(arena, day), None if is_open(arena.conn) else CLOSED)


def withdraw_order(arena: Arena, order_id: Name) -> Answer:
    """Take back what is unmatched of one of your orders. What was matched stands."""
    withdraw(arena, order_id)
    return _the_order(arena, order_id)


def _the_order(arena: Arena, order_id: str) -> Answer:
    rows = listed(arena)
    return answer(rows[rows["order_id"] == order_id])
