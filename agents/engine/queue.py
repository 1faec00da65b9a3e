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

    counts: NDArray[np.int32]  # days by selections
    firsts: NDArray[np.int32]  # the entry at which each of those begins
    offer: NDArray[np.int32]
    edge: Floats
    kelly_share: Floats
    # Few bets have news against them, or a stake of their own. These are None where none has.
    news_multiplier: Floats | None
    named_cents: Floats | None

    def edges(self, day: int) -> Floats:
        """Places by selections. One with fewer bets than the day has places is padded with NaN."""
        places = np.arange(self.counts[day].max(initial=0), dtype=np.int32)[:, None]
        return self.edge.take((self.firsts[day] + places) * (places < self.counts[day]))


def line_up(board: Board, selections: Iterable[Candidates], least_edges: Sequence[float]) -> Queue:
    """The bets that nothing stands against and that somebody's threshold could admit. No selection is kept."""
    day_of, moment = board.day_of, board.column("moment")
    # Turns are sorted by day and moment, so counting the changes numbers the decision rounds in order.
    decision_round = day_of + np.cumsum(np.append(False, moment[1:] != moment[:-1]), dtype=complex)[: len(moment)]
    day_bounds = np.array([0, *(day.stop for day in board.days)])

    bounds = np.zeros((len(least_edges), len(day_bounds)), np.int32)
    parts: list[tuple[Any, ...]] = [(np.zeros(1, np.int32), [np.nan], [0.0])]
    news, named, size = {}, {}, 1
    for its_bounds, every, least_edge in zip(bounds, selections, least_edges, strict=True):
        sides = every.sides
        live = every.only(((sides.reason == PICK) & (sides.edge >= least_edge)).take(every.cell).nonzero()[0])
        its_bounds[:] = size + live.turn.searchsorted(day_bounds)
        # Complex numbers sort by their real part and then the other: like `lexsort`, but quick when nearly sorted.
        keys = decision_round[live.turn]
        keys.imag = -live.edge
        its = live.only(keys.argsort(kind="stable"))
        parts.append((its.offer, its.edge, full_kelly(its.probability, its.price)))
        if sides.news_multiplier is not None:
            news[size] = its.news_multiplier
        if sides.named_cents is not None:
            named[size] = sides.named_cents.take(its.cell)
        size += len(its.cell)

    columns = map(np.concatenate, zip(*parts, strict=True))
    counts, firsts = np.diff(bounds).T.copy(), bounds[:, :-1].T.copy()
    return Queue._make([counts, firsts, *columns, _rare(news, size, 1), _rare(named, size, np.nan)])


def _rare(parts: dict[int, Floats], size: int, usual: float) -> Floats | None:
    """From stretches of entries, by their first."""
    if not parts:
        return None
    whole = np.full(size, usual, float)
    for first, values in parts.items():
        whole[first : first + len(values)] = values
    return whole
