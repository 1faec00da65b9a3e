"""The order in which bets are taken: by day, then moment of decision, then edge, largest first."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.engine.board import Board
from agents.engine.reasons import PICK
from agents.engine.selection import Candidates
from agents.engine.sizing import full_kelly
from models.arrays import Floats


class Queue(NamedTuple):
    """An entry for each bet, by selection and then in order. Entry 0 is no bet, and has an edge of NaN."""

    counts: NDArray[np.intp]  # days by selections
    firsts: NDArray[np.intp]  # the entry at which each of those begins
    turn: NDArray[np.int32]
    side: NDArray[np.int8]
    offer: NDArray[np.int32]
    edge: Floats
    kelly_share: Floats
    # Few bets have news against them, or a stake of their own. These are None where none has.
    news_multiplier: Floats | None
    named_cents: Floats | None

    def entries(self, day: int) -> NDArray[np.intp]:
        """Places by selections. One with fewer bets than the day has places is padded with entry 0."""
        places = np.arange(self.counts[day].max(initial=0))[:, None]
        return (self.firsts[day] + places) * (places < self.counts[day])


def line_up(board: Board, selections: Iterable[Candidates], least_edges: Sequence[float]) -> Queue:
    """The bets that nothing stands against and that somebody's threshold could admit. No selection is kept."""
    day_of, moment = board.day_of, board.column("moment")
    # Turns are sorted by day and moment, so counting the changes numbers the decision rounds in order.
    decision_round = day_of + np.cumsum(np.append(False, moment[1:] != moment[:-1]), dtype=float)[: len(moment)]

    counts = np.zeros((len(least_edges), len(board.days)), np.intp)
    parts: list[tuple[Any, ...]] = [(*np.zeros((3, 1), np.int8), [np.nan], [0.0])]
    news, named, size = {}, {}, 1
    for count, its, least_edge in zip(counts, selections, least_edges, strict=True):
        [live] = ((its.reason == PICK) & (its.edge >= least_edge)).nonzero()
        turns = its.turn.take(live)
        count[:] = np.bincount(day_of.take(turns), minlength=len(count))
        # Complex numbers sort by their real part and then the other: like `lexsort`, but quick when nearly sorted.
        keys = np.empty(len(live), complex)
        keys.real, keys.imag = decision_round.take(turns), -its.edge.take(live)
        order = live.take(keys.argsort(kind="stable"))
        turn, side = its.turn.take(order).astype(np.int32), its.side.take(order).astype(np.int8)
        kelly_share = full_kelly(its.probability.take(order), its.price.take(order))
        parts.append((turn, side, its.offer.take(order), its.edge.take(order), kelly_share))
        if np.count_nonzero(its.news_multiplier != 1):
            news[size] = its.news_multiplier.take(order)
        if its.answers:
            named[size] = its.named_cents.take(order)
        size += len(order)

    firsts = 1 + counts.cumsum().reshape(counts.shape) - counts
    columns = map(np.concatenate, zip(*parts, strict=True))
    return Queue._make([counts.T.copy(), firsts.T.copy(), *columns, _rare(news, size, 1), _rare(named, size, np.nan)])


def _rare(parts: dict[int, Floats], size: int, usual: float) -> Floats | None:
    """From stretches of entries, by their first."""
    if not parts:
        return None
    whole = np.full(size, usual, float)
    for first, values in parts.items():
        whole[first : first + len(values)] = values
    return whole
