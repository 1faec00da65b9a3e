"""Two yardsticks for the sweep, on closing moneylines. `games` holds arrays of games by sides, in order of day."""

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray]


def day_by_day(games: Arrays, agents: Arrays) -> NDArray:
    """The engine that one would write first: compounding Kelly, a price limit, an edge limit and two caps."""
    profit, bankroll, season = np.zeros(len(agents["trust"])), 0.0, None
    for day in np.split(np.arange(len(games["day"])), np.flatnonzero(np.diff(games["day"])) + 1):
        if games["season"][day[0]] != season:
            season, bankroll = games["season"][day[0]], np.full(len(profit), 100_000.0)
        market, model, prices, won = (games[name][day].T[:, :, None] for name in ("market", "model", "price", "won"))
        edges = (market + agents["trust"] * (model - market)) * prices - 1
        is_away = edges[1] > edges[0]
        edge, price = np.maximum(*edges), np.where(is_away, prices[1], prices[0])
        bets = (edge >= agents["min_edge"]) & (edge <= 0.25) & (price <= agents["max_price"])
        stake = np.floor(np.minimum(agents["kelly"] * edge / (price - 1), 0.05) * bankroll) * bets
        stake *= stake.cumsum(axis=0) <= 0.2 * bankroll
        made = np.rint(stake * (np.where(is_away, won[1], won[0]) * price - 1)).sum(axis=0)
        bankroll, profit = bankroll + made, profit + made
    return profit


def flat_pass(games: Arrays, agents: Arrays) -> NDArray:
    """The limit: one unit on every edge over the threshold, with no bankroll, order or rail."""
    is_away = (games["model"][:, 1] > games["market"][:, 1]).astype(int)
    market, model, price, won = (
        games[name][np.arange(len(is_away)), is_away].astype(np.float32) for name in ("market", "model", "price", "won")
    )
    fair, gain, made = market * price - 1, (model - market) * price, won * price - 1
    trust, min_edge = (agents[name].astype(np.float32)[:, None] for name in ("trust", "min_edge"))
    return np.concatenate(
        [(fair + trust[i : i + 4] * gain >= min_edge[i : i + 4]) @ made for i in range(0, len(trust), 4)]
    )
