"""What an agent believes, and which bets it will look at. Arrays end in [sides, turns]."""

from typing import Any

import numpy as np

from agents.conditions import holds, names_in
from agents.definition import Agent
from agents.engine.board import BOTH_SIDES, Board, Prices
from agents.engine.columns import COLUMNS, board_values, for_each_side
from agents.engine.schedule import SCHEDULE_COLUMNS
from features.mine import is_mine
from models.arrays import Floats, Mask
from models.forecaster import OTHER_BOOKS
from models.markets.declared import MARKETS
from models.markets.prices import expected_return


def own_probability(agent: Agent, board: Board, model: Floats, market: Floats) -> Floats:
    """The market's probability, moved toward the model's by the agent's trust. A control has only the market's."""
    return trusting(agent, board, model_gap(agent, board, model, market), market)


def model_gap(agent: Agent, board: Board, model: Floats, market: Floats, turns: Any = slice(None)) -> Floats:
    """How far the model is above the market. It is the same for every trust that is a number."""
    # A board that was stored without the offset is decided again as it was then.
    offset = f"trust_offset_{agent.market}"
    if agent.trust == "learned" and agent.forecaster != OTHER_BOOKS and offset in board.turns:
        model = model - np.where(BOTH_SIDES, 1, -1) * np.nan_to_num(board.column(offset)[turns].astype(float))
    return np.where(np.isnan(model), 0, model - market)


def trusting(agent: Agent, board: Board, gap: Floats, market: Floats, turns: Any = slice(None)) -> Floats:
    if agent.is_control:
        return market
    trust: Any = agent.trust
    if agent.forecaster == OTHER_BOOKS:
        trust = 1.0  # the market's mean holds the very book that is being bet
    elif trust == "learned":
        trust = board.column(f"trust_{agent.market}")[turns]
    return market + trust * gap


def is_favourite(market: str, prices: Prices) -> Mask:
    """On the run line, the club that gives runs; otherwise the likelier side. A dead heat has none."""
    return prices.line < 0 if MARKETS[market].favourite_gives_runs else prices.market_probability > 0.5


def is_underdog(market: str, prices: Prices) -> Mask:
    return prices.line > 0 if MARKETS[market].favourite_gives_runs else prices.market_probability < 0.5


def filter_fault(agent: Agent, board: Board) -> str | None:
    """Why a stored filter can't be played on this board, as after a feature was renamed."""
    for name in names_in(agent.filter):
        if name not in COLUMNS | SCHEDULE_COLUMNS and not {*for_each_side(name)} <= {*board.features}:
            if is_mine(name):
                return f"Its filter names {name}, which no imported table has. See `arena tables list`."
            return f"Its filter names {name}, which is no longer a feature. Change it with `arena agents edit`."
    return None


def _passes_filter(agent: Agent, board: Board, prices: Prices) -> Any:
    if not agent.filter or filter_fault(agent, board):
        return np.bool_(not agent.filter)
    probability = own_probability(agent, board, prices.model_probability, prices.market_probability)
    edge = expected_return(probability, prices.push_probability, prices.price)
    return holds(agent.filter, board_values(board, agent.market, prices, edge))


def preferences(agent: Agent, board: Board, prices: Prices) -> dict[str, Mask]:
    """Where each of the agent's own rules turns a side down, by reason."""
    backs: Any
    match agent.sides:
        case "favourites":
            backs = is_favourite(agent.market, prices)
        case "underdogs":
            backs = is_underdog(agent.market, prices)
        case "home" | "over":
            backs = BOTH_SIDES
        case "away" | "under":
            backs = ~BOTH_SIDES
        case "any":
            backs = np.True_
    nowhere = np.zeros(prices.price.shape, bool)
    return {
        "wrong_side": nowhere | ~backs,
        "price_range": (prices.price < agent.min_price) | (prices.price > agent.max_price),
        "filtered": nowhere | ~_passes_filter(agent, board, prices),
    }
