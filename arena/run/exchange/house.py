"""The arena's own agents on the exchange. At each of the roster's turns they post both sides of what they would bet.

Their probabilities and thresholds are public, so a limit of exactly the threshold would be too. Each order therefore
asks for a further edge that is drawn at random. Its stake does not depend on that draw.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from agents.definition import Agent
from agents.engine import sizing
from agents.engine.bankroll import Bankrolls
from agents.engine.board import Board
from agents.engine.forecasts import seen_by
from agents.engine.reasons import PICK
from arena.context import Arena
from arena.run.exchange.matching import Arrival, Matcher, arrival, at_the_book, dice
from arena.run.exchange.orders import hold_orders, is_open
from models.markets.declared import MARKETS

MOST_FURTHER_EDGE = 0.04
LEAST_EDGE = 0.005
UNUSED = """DELETE FROM exchange_orders WHERE invite IS NULL AND used_cents = 0
                AND (ended = 'replaced' OR lapses_at < %s - interval '2 days')"""


def post_house_orders(arena: Arena, agents: Sequence[Agent], board: Board) -> None:
    """They replace the agents' open orders on the board's games."""
    if not is_open(arena.conn):
        return
    with arena.conn.transaction():
        hold_orders(arena.conn)
        if not is_open(arena.conn):
            return
        matcher, games = Matcher(arena), set(board.column("game_id"))
        posting = [agent for agent in agents if not agent.names_its_picks and agent.name in matcher.agents]
        for order in matcher.orders:
            if order.invite is None and order.game_id in games:
                order.ended = "replaced"
        arrivals = [new for agent in posting for new in _orders_of(arena, agent, board, matcher)]
        dice.shuffle(arrivals)  # so that no agent is always first in line
        for new in arrivals:
            matcher.post(new)
        matcher.save()
        arena.conn.execute(UNUSED, [arena.now()])


def _orders_of(arena: Arena, agent: Agent, board: Board, matcher: Matcher) -> Iterator[Arrival]:
    row = matcher.row[agent.name]
    bankroll = Bankrolls(**{name: values[[row]] for name, values in vars(matcher.bankrolls).items()})
    turns = np.flatnonzero(board.is_late | (agent.window != "late")).tolist()
    forecast = seen_by(board, agent.forecaster).offers["model_probability"].to_numpy(float)
    least_edge = max(agent.min_edge, LEAST_EDGE)
    for side in MARKETS[agent.market].sides:
        found = at_the_book(agent, board, side, turns, bool(bankroll.paused[0]))
        is_sound = found.reason == PICK
        for offer, probability in zip(found.offer[is_sound], found.probability[is_sound], strict=True):
            if np.isnan(forecast[offer]):
                continue
            kelly_share = sizing.full_kelly(probability, (1 + least_edge) / probability)
            cents = max(int(sizing.asked_cents(sizing.staking_of([agent]), bankroll, kelly_share)[0]), 100)
            limit_price = float((1 + least_edge + dice.uniform(0, MOST_FURTHER_EDGE)) / probability)
            new = arrival(arena, agent, board, offer, side, cents, limit_price)
            new.order.stake_cents -= matcher.matched_cents(new.order)
            if new.order.stake_cents >= sizing.MIN_STAKE_CENTS:
                yield new
