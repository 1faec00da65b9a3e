"""Finding an agent's most similar bets: in pgvector for a stored run, and in memory while a backtest plays.

Both searches are exact and give the same bets in the same order. They take the agent's settled bets with a close, in
the same market and window and on the same side, nearest first; of two equally near, the later one comes first.
Bets that recall itself trimmed or stopped still count, or it could never change its mind.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import psycopg
from numpy.typing import NDArray

from agents.definition import Agent
from agents.engine.columns import SIDE_NAMES
from memory.bets import KEY_SQL, NOT_LIVE_AT_AN_OPEN, Bets
from memory.recall.verdict import MOST_SIMILAR, Recollection, Tally, recollect, similar_count

SIMILAR_BETS = f"""
    WITH own AS MATERIALIZED (
        SELECT {KEY_SQL} AS key, clv, side, decided_at, situation
        FROM ledger JOIN situations USING (run, game_id, decision_window)
        WHERE run = %(run)s AND agent = %(agent)s AND sized_cents > 0 AND NOT is_control AND NOT back_calculated
          AND market = %(market)s AND decision_window = %(window)s AND settled_at <= %(moment)s
          AND clv IS NOT NULL AND {NOT_LIVE_AT_AN_OPEN})
    SELECT position, ARRAY(
               SELECT ARRAY[key, clv::text] FROM own WHERE side = asked.side
               ORDER BY situation <-> asked.situation, decided_at DESC, key COLLATE "C" DESC LIMIT %(most)s),
           (SELECT count(*) FROM own WHERE side = asked.side), everything.*
    FROM unnest(%(positions)s::int[], %(sides)s::text[], %(situations)s::text[]::vector[])
             asked (position, side, situation),
         (SELECT count(*), sum(clv), sum(clv * clv) FROM own) everything"""


class Recalled(NamedTuple):
    """For one prospective bet: the keys of the similar bets, and what the agent makes of them."""

    games: Sequence[str] | NDArray[Any]
    verdict: Recollection | None


def recall_stored(
    conn: psycopg.Connection[Any], run: str, agent: Agent, moment: datetime, asked: Bets
) -> Iterator[tuple[int, Recalled]]:
    """For each of the asked bets, by its position: recall from what the run had settled by the moment."""
    for is_late in set(asked["late"].tolist()):
        positions = np.flatnonzero(asked["late"] == is_late)
        question = {
            "run": run,
            "agent": agent.name,
            "market": agent.market,
            "window": "late" if is_late else "morning",
            "positions": positions.tolist(),
            "sides": [SIDE_NAMES[side] for side in asked["side"][positions]],
            "situations": [str(situation) for situation in asked["situation"][positions].tolist()],
            "moment": moment,
            "most": MOST_SIMILAR,
        }
        # Never prepared: a plan made when the run was short would be kept as it grew.
        for position, found, alike, *everything in conn.execute(SIMILAR_BETS, question, prepare=False).fetchall():
            if similar := found[: similar_count(alike)]:
                verdict = recollect(len(similar), sum(float(clv) for _, clv in similar), Tally(*everything))
                yield position, Recalled([key for key, _ in similar], verdict)


def recall_in_memory(settled: Bets, asked: Bets) -> Iterator[tuple[int, Recalled]]:
    """The same, from settled decisions that are held in memory."""
    for is_late in set(asked["late"].tolist()):
        own = settled.where(settled["is_bet"] & (settled["late"] == is_late))
        everything = Tally(len(own), float(own["clv"].sum()), float(own["clv"] @ own["clv"]))
        for side in set(asked["side"].tolist()):
            alike = own.where(own["side"] == side)
            positions = np.flatnonzero((asked["side"] == side) & (asked["late"] == is_late))
            count = similar_count(len(alike))
            if not count or not len(positions):
                continue
            rows = alike.rows[nearest(alike["situation"], asked["situation"][positions], count)]
            totals = settled.table["clv"][rows].sum(axis=1).tolist()
            for position, games, total in zip(positions.tolist(), settled.table["key"][rows], totals, strict=True):
                yield position, Recalled(games, recollect(count, total, everything))


def nearest(known: NDArray[np.float32], asked: NDArray[np.float32], count: int) -> NDArray[np.intp]:
    """For each asked vector, the positions of the nearest known ones.

    >>> nearest(np.array([[0.0], [5], [2], [4]]), np.array([[3.0]]), 3).tolist()
    [[3, 2, 1]]
    """
    # The squared distance less the asked vector's own square, with the position folded in to break ties.
    distances = (np.einsum("ij,ij->i", known, known) - 2 * asked @ known.T).astype(np.int64)
    keys = distances * len(known) + np.arange(len(known) - 1, -1, -1)
    return len(known) - 1 - np.sort(np.partition(keys, count - 1)[:, :count]) % len(known)
