"""Showing a board's games to a Python strategy. It is asked about each once, however often the board is played."""

from collections.abc import Hashable, Iterator
from weakref import WeakKeyDictionary

import numpy as np

from agents.custom import Answer, Game, Offer
from agents.definition import Agent
from agents.engine.board import Board, Prices
from agents.strategies.code import code_digest
from agents.strategies.process import ask
from models.arrays import Floats
from models.markets.declared import MARKETS
from models.markets.prices import expected_return

FACTS = ["game_id", "home", "away", "window", "home_win_probability", "expected_total"]
STARTERS = ["home_starter", "away_starter", "home_starter_id", "away_starter_id"]

_answered: WeakKeyDictionary[Board, dict[Hashable, dict[int, Answer | None]]] = WeakKeyDictionary()


def ask_strategy(
    agent: Agent, board: Board, prices: Prices, probability: Floats, turns: list[int]
) -> dict[int, Answer]:
    """Its picks and failures on these turns, which it sees in order of time."""
    assert agent.strategy
    # The code, and every field that shapes what it is shown.
    key = agent.strategy, code_digest(agent.strategy), agent.market, agent.shopping, agent.trust
    known = _answered.setdefault(board, {}).setdefault(key, {})
    new = [turn for turn in turns if turn not in known]
    known.update(zip(new, ask(agent.strategy, _games(agent.market, board, prices, probability, new)), strict=True))
    return {turn: answer for turn in turns if (answer := known[turn])}


def _games(market: str, board: Board, prices: Prices, probability: Floats, turns: list[int]) -> Iterator[Game]:
    edge = expected_return(probability, prices.push_probability, prices.price)
    numbers = np.stack([prices.price, prices.model_probability, prices.market_probability, probability, edge], -1)
    names, inputs = list(board.features), board.features.to_numpy()
    rows = board.turns.filter([*FACTS, *STARTERS, "moment", "starts_at", "subject"]).iloc[turns].to_dict("records")
    for turn, row in zip(turns, rows, strict=True):
        offers = {
            side: Offer(
                side, float(prices.line[i, turn]) if MARKETS[market].lines else None, *numbers[i, turn].tolist()
            )
            for i, side in enumerate(MARKETS[market].sides)
            if prices.offer[i, turn] >= 0
        }
        yield Game(
            **{name: row[name] for name in FACTS},
            **{name: row[name].to_pydatetime() for name in ("moment", "starts_at")},
            **{name: row[name] for name in STARTERS if isinstance(row.get(name), str)},
            features=dict(zip(names, inputs[turn].tolist(), strict=True)),
            offers=offers,
            subject=row.get("subject") or None,
        )
