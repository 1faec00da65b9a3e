"""The order in which bets are taken: by day, then moment of decision, then edge, largest first."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.engine.board import Board
from agents.engine.reasons import PICK
from agents.engine.selection import Candidates
from agents.engine.sizing import full_kelly
from models.arrays import Floats


class Queue(NamedTuple):
    """Arrays of places by selections. One with fewer bets than the day has places is padded with an edge of NaN."""

    turn: NDArray[np.int32]
    side: NDArray[np.int8]
    offer: NDArray[np.int32]
    edge: Floats
    kelly_share: Floats
    news_multiplier: Floats
    named_cents: Floats


def line_up(board: Board, selections: Sequence[Candidates], least_edges: Sequence[float]) -> list[Queue]:
    """A queue for each day, of the bets that nothing stands against and that somebody's threshold could admit."""
    day_of = np.repeat(np.arange(len(board.days)), [day.stop - day.start for day in board.days])
    moment = board.column("moment")
    # Turns are sorted by day and moment, so counting the changes numbers the decision rounds in order.
    decision_round = day_of + np.cumsum(np.append(False, moment[1:] != moment[:-1]))[: len(moment)]

    orders, counts = [], np.zeros((len(selections), len(board.days)), int)
    for count, candidates, least_edge in zip(counts, selections, least_edges, strict=True):
        live = np.flatnonzero((candidates.reason == PICK) & (candidates.edge >= least_edge))
        turns = candidates.turn.take(live)
        # Complex numbers sort by their real part and then the other: like `lexsort`, but quick when nearly sorted.
        keys = np.empty(len(live), complex)
        keys.real, keys.imag = decision_round.take(turns), -candidates.edge.take(live)
        orders.append(live.take(keys.argsort(kind="stable")))
        count[:] = np.bincount(day_of.take(turns), minlength=len(count))

    places = counts.max(axis=0, initial=0)
    first_place = places.cumsum() - places
    shape = (len(selections), places.sum())
    # Few bets have news against them, or a stake of their own.
    has_news = any((candidates.news_multiplier != 1).any() for candidates in selections)
    has_stakes = any(candidates.answers for candidates in selections)
    whole = Queue(
        turn=np.zeros(shape, np.int32),
        side=np.zeros(shape, np.int8),
        offer=np.zeros(shape, np.int32),
        edge=np.full(shape, np.nan),
        kelly_share=np.zeros(shape),
        news_multiplier=np.ones(shape) if has_news else np.broadcast_to(1.0, shape),
        named_cents=np.full(shape, np.nan) if has_stakes else np.broadcast_to(np.nan, shape),
    )
    copied = ["turn", "side", "offer", "edge"] + ["news_multiplier"] * has_news + ["named_cents"] * has_stakes
    for row, (candidates, order, count) in enumerate(zip(selections, orders, counts, strict=True)):
        place = np.arange(len(order)) + np.repeat(first_place - (count.cumsum() - count), count)
        for name in copied:
            array = getattr(whole, name)
            array[row][place] = getattr(candidates, name).take(order).astype(array.dtype, copy=False)
        whole.kelly_share[row][place] = full_kelly(candidates.probability.take(order), candidates.price.take(order))
    return [
        Queue._make(array[:, first : first + size].T for array in whole)
        for first, size in zip(first_place, places, strict=True)
    ]
