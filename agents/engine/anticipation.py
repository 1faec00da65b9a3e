"""Bet now, or wait for the late price?

The belief says that the home side's closing probability is normal, with a mean and a spread. At each of a few likely
closes, the agent's probability is what it would be against that market, and the late price is that market with
today's vig.

1. Betting now is worth the mean return of today's price over those closes, or nothing if there is no bet now.
2. Waiting is worth the mean return of the bet that the agent would make at each close, or nothing where it would pass.
3. It waits where waiting is worth more, and only while the belief has scored better than a coin.
"""

from statistics import NormalDist

import numpy as np

from agents.definition import Agent
from agents.engine.board import Board, Prices
from agents.engine.preferences import own_probability, preferences
from models.arrays import Mask
from models.markets.prices import expected_return, vig

# Equally likely moves, in spreads: the middles of 21 slices of the normal curve.
MOVES = np.array([NormalDist().inv_cdf((step + 0.5) / 21) for step in range(21)])[:, None, None]


def waits(agent: Agent, board: Board, prices: Prices, bets_now: Mask) -> Mask:
    """For each turn. `bets_now` is [sides, turns]: the bet that the agent would make at once, if any."""
    home = np.clip(board.column("close_mean") + MOVES * board.column("close_spread"), 0.01, 0.99)
    close = np.concatenate([home, 1 - home], axis=1)
    late_price = 1 / (close * (1 + vig(prices.price, prices.other_price)))
    probability = own_probability(agent, board, prices.model_probability, close)

    now = expected_return(probability, prices.push_probability, prices.price).mean(axis=0)
    late = expected_return(probability, prices.push_probability, late_price)
    taken = (late >= agent.min_edge) & (late <= agent.max_edge)
    for dislikes in preferences(agent, board, prices._replace(price=late_price, market_probability=close)).values():
        taken &= ~dislikes
    best_late = np.where(taken.any(axis=1), np.where(taken, late, -np.inf).max(axis=1), 0)
    worth_more = best_late.mean(axis=0) > np.where(bets_now, now, 0).sum(axis=0)
    return worth_more & board.column("belief_has_skill").astype(bool) & np.isfinite(home[0, 0])
