"""Regrets: the kinds of bet that an agent skips although they beat the close."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pandas as pd

from agents.definition import Agent
from agents.engine.advice import MAX_EDGE_SHIFT
from agents.engine.rails import OFFER_RAILS
from arena.context import Arena
from memory.bets import Bets, read_bets
from memory.lessons.evidence import LEAST_BETS
from memory.lessons.miner import COST_OF_A_CLAUSE, Standout, standouts
from memory.lessons.segments import describe, segments_of
from models.stats import error_by_day, standard_errors_at_one_look

COLUMNS = ["agent", "kind", "reason", "edge", "skips", "clv", "low", "high", "its_bets_clv", "is_clear"]
# A skip's edge beside the agent's threshold. A lesson can lower the threshold far enough for those just short.
EDGES = ("enough", "just short", "far short")
REGRETS_AN_AGENT = 3


def regrets(arena: Arena, run: str, agents: Sequence[Agent]) -> pd.DataFrame:
    """Each agent's surest regrets: at most one kind for each reason for skipping and each band of EDGES.

    The bounds allow for every kind that was searched. One `is_clear` if even its lower bound beats the close.
    """
    rows = []
    for agent in agents:
        settled = read_bets(arena.conn, run, agent, arena.now())
        made = settled["clv"][settled["reason"] == "pick"]
        groups = list(_skips(settled))
        segments = sum(math.comb(len(segments_of(agent.market)), size) for size in range(4))
        allowed = standard_errors_at_one_look(len(agents) * max(len(groups), 1) * segments)
        best = [(_best_kind(skips, agent.market), reason, edge) for reason, edge, skips in groups]
        for found, reason, edge in sorted(best, key=lambda each: -each[0].score)[:REGRETS_AN_AGENT]:
            clv, margin = float(found.bets["clv"].mean()), allowed * _standard_error(found.bets)
            if clv > 0:
                figures = len(found.bets), clv, clv - margin, clv + margin, made.mean() if len(made) else math.nan
                kind = describe(found.condition) if found.condition else "bets of any kind"
                rows.append((agent.name, kind, reason, edge, *figures, clv > margin))
    return pd.DataFrame(rows, columns=COLUMNS)


def _skips(settled: Bets) -> Iterator[tuple[str, str, Bets]]:
    """A price that a rail refused was not really on offer, and is no regret."""
    band = np.searchsorted([0, MAX_EDGE_SHIFT], settled["shortfall"])
    for reason in sorted(set(settled["reason"]) - {"pick", *OFFER_RAILS}):
        for place, edge in enumerate(EDGES):
            skips = settled.where((settled["reason"] == reason) & (band == place))
            if len(skips) >= LEAST_BETS and skips["clv"].std() > 0:
                yield reason, edge, skips


def _best_kind(skips: Bets, market: str) -> Standout:
    """All of them, unless one kind among them stands out more."""
    score = skips["clv"].mean() / skips["clv"].std() * math.sqrt(len(skips)) + COST_OF_A_CLAUSE
    return max([Standout((), skips, score), *islice(standouts(skips, market, above=0.0), 1)], key=lambda one: one.score)


def _standard_error(bets: Bets) -> float:
    """Of the mean CLV, with each day as one observation unless that would make it smaller."""
    residual = bets["clv"] - bets["clv"].mean()
    return error_by_day(residual, bets["day"], residual @ residual) / len(bets)
