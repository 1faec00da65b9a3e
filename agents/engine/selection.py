"""Which side an agent leans to in each game, and in which window. Money and advice play no part yet.

1. Settle which turn decides each game: the morning's, unless there is no price or the agent waits.
   With the window `any`, it is the first at which steps 2 to 4 leave a bet that clears the threshold, or the last.
2. Price both sides by the agent's own probability.
3. Take the side with the best edge, or the one that a control, a strategy or an outside agent names.
4. Give it the first reason that stands against it: an offer rail, a missing input or one of the agent's own rules.

The edge threshold comes later, with the stake. So agents that differ only in threshold, picks a day, sizing and caps
lean alike, and the work is done once for them all.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.custom import Answer, Failure, Pick
from agents.definition import Agent
from agents.engine.anticipation import waits
from agents.engine.board import BOTH_SIDES, Board, Prices, T
from agents.engine.controls import backs_away
from agents.engine.forecasts import seen_by
from agents.engine.preferences import filter_fault, model_gap, own_probability, preferences, trusting
from agents.engine.rails import EDGE_BLIND, OFFER_RAILS, Bet
from agents.engine.reasons import PICK, add_reasons, first_reason
from agents.strategies.answers import ask_strategy
from models.arrays import Floats, Mask
from models.forecaster import OTHER_BOOKS
from models.markets.declared import MARKETS
from models.markets.prices import expected_return

MAX_NOTE_LENGTH = 1000

Picks = Mapping[tuple[int, int], Answer]  # by agent and turn


class Sides(NamedTuple):
    """Both sides of some turns as one agent sees them: arrays of sides by turns."""

    prices: Prices
    reason: NDArray[np.uint8]  # PICK where nothing stands against the bet so far
    probability: Floats
    edge: Floats
    # Few bets have news against them, or a stake that came with the pick. These are None where none has.
    news_multiplier: Floats | None
    named_cents: Floats | None


class Candidates(NamedTuple):
    """An entry for each turn that the agent decides. A sweep reads few of them, so values are looked up on demand."""

    turn: NDArray[np.intp]
    cell: NDArray[np.intp]  # where the side that it leans to is in `sides`, as a flat index
    sides: Sides
    notes: dict[int, str]  # by turn
    answers: Mapping[int, Answer]  # by turn

    def only(self, entries: NDArray[np.intp]) -> "Candidates":
        return Candidates(self.turn[entries], self.cell[entries], self.sides, self.notes, self.answers)

    @property
    def side(self) -> NDArray[np.intp]:
        return self.cell // self.sides.edge.shape[1]

    @property
    def offer(self) -> NDArray[np.int32]:
        return self.sides.prices.offer.take(self.cell)

    @property
    def price(self) -> Floats:
        return self.sides.prices.price.take(self.cell)

    @property
    def reason(self) -> NDArray[np.uint8]:
        return self.sides.reason.take(self.cell)

    @property
    def probability(self) -> Floats:
        return self.sides.probability.take(self.cell)

    @property
    def edge(self) -> Floats:
        return self.sides.edge.take(self.cell)

    @property
    def news_multiplier(self) -> Floats:
        news = self.sides.news_multiplier
        return np.ones(len(self.cell)) if news is None else news.take(self.cell)


class Turns(NamedTuple):
    """Some of a board's turns, with one market's prices in those alone."""

    turn: NDArray[np.intp]
    prices: Prices
    kept: dict[Hashable, Any]

    @classmethod
    def of(cls, prices: Prices, turn: NDArray[np.intp]) -> "Turns":
        return cls(turn, Prices._make(values.take(turn, axis=1) for values in prices), {})

    def once(self, key: Hashable, work_out: Callable[[], T]) -> T:
        if key not in self.kept:
            self.kept[key] = work_out()
        return self.kept[key]


class Taste(NamedTuple):
    """What an agent's own rules say, as arrays of sides by turns."""

    suits: Mask
    standing: NDArray[np.uint8]  # 2 for a side of its kind, and 1 for another
    reason: NDArray[np.uint8]


def alike(agents: Sequence[Agent]) -> tuple[list[Agent], NDArray[np.intp]]:
    """One agent from each group that selects alike, and for every agent the position of its own among them."""
    numbers: dict[Hashable, int] = {}
    selection_of = np.array([numbers.setdefault(_selection_key(agent), len(numbers)) for agent in agents], np.intp)
    return [agents[first] for first in np.unique(selection_of, return_index=True)[1]], selection_of


def _selection_key(agent: Agent) -> Hashable:
    """Every field that `select` reads."""
    threshold = agent.min_edge if agent.window in ("anticipate", "any") else min(agent.min_edge, 0)
    return (
        *(agent.market, agent.window, agent.shopping, agent.trust, agent.sides, agent.min_price, agent.max_price),
        *(agent.filter, agent.needs_starters, agent.max_edge, agent.strategy, agent.outside, agent.control, threshold),
        *(agent.forecaster, agent.challenger),
    )


def select(
    agent: Agent,
    board: Board,
    undecided: Mask,
    is_paused: bool = False,
    picks: Mapping[int, Answer] | None = None,
) -> Candidates:
    """`picks` are an outside agent's or a strategy's, by turn. With None, a strategy is asked for them."""
    board = seen_by(board, agent.forecaster)
    deciding = _deciding(agent, board, undecided, picks)
    turn, prices = deciding.turn, deciding.prices
    probability, edge, taste, is_second = _lean(agent, board, deciding)

    answers = (picks or {}) if agent.outside or agent.strategy else {}
    if fault := agent.filter and filter_fault(agent, board):
        answers = dict.fromkeys(turn.tolist(), Failure(fault))
    elif agent.strategy and picks is None and not is_paused:
        whole = board.prices(agent.market, agent.shopping)
        believed = own_probability(agent, board, whole.model_probability, whole.market_probability)
        answers = ask_strategy(agent, board, whole, believed, turn[(prices.offer >= 0).any(axis=0)].tolist())

    kind = "bets", agent.is_control, agent.names_its_picks, agent.needs_starters, is_paused
    bet, standing, news = deciding.once(kind, lambda: _every_bet(agent, board, deciding, is_paused))
    named, side, named_cents = None, is_second, None
    if answers or (agent.names_its_picks and not agent.is_control):
        named = _read_answers(agent, turn, answers)
        side, named_cents = np.where(named.side >= 0, named.side, is_second), np.stack([named.cents] * 2)
    cell = deciding.once("cells", lambda: np.arange(len(turn))) + side.astype(np.intp) * len(turn)

    if named and (is_named := ~np.isnan(named.probability)).any():
        is_priced = is_named & (prices.offer.take(cell) >= 0)
        probability, before_trust = probability.copy(), prices.edge_before_trust.copy()
        probability.put(cell[is_priced], named.probability[is_priced])
        before_trust.put(cell[is_named], np.nan)
        edge = expected_return(probability, prices.push_probability, prices.price)
        bet = bet._replace(edge_before_trust=before_trust)
    bet = bet._replace(edge=edge, max_edge=agent.max_edge)
    against = {name: rail.refuses(bet) for name, rail in OFFER_RAILS.items() if name not in EDGE_BLIND}
    if named:
        against["agent_error"] = named.failed
        if agent.names_its_picks and not agent.is_control:
            # Where it named no bet, there is none for a rail to call too good.
            against["edge_too_large"] &= named.side >= 0
            against["no_pick"] = named.side < 0
    add_reasons(reasons := np.maximum(standing, taste.reason), against)
    sides = Sides(prices, reasons, probability, edge, news, named_cents if answers else None)
    found = Candidates(turn, cell, sides, named.notes if named else {}, answers)
    if agent.window != "any":
        return found
    is_last = board.column("is_last") if "is_last" in board.turns else board.is_late
    decides = ((found.reason == PICK) & (found.edge >= agent.min_edge)) | bet.has_started | is_last[turn]
    return found.only(np.searchsorted(turn, _first_of_each_bet(board, turn[decides])))


def picks_of(picks: Picks | None, row: int) -> dict[int, Answer] | None:
    """One agent's, by turn."""
    return None if picks is None else {turn: pick for (whose, turn), pick in picks.items() if whose == row}


def _deciding(agent: Agent, board: Board, undecided: Mask, picks: Mapping[int, Answer] | None) -> Turns:
    """The turns that it decides, or with the window `any`, all that it may. Only waiting rests on its own view."""

    def work_out(is_waiting: Any = np.False_) -> Turns:
        prices, has_started = board.prices(agent.market, agent.shopping), board.column("has_started").astype(bool)
        is_priced, left = (prices.offer >= 0).any(axis=0), undecided & board.turns_of(agent)
        if agent.challenger:
            # The other books have a view only where enough of them have a price.
            has_view = ~np.isnan(prices.model_probability).all(axis=0) if agent.forecaster == OTHER_BOOKS else is_priced
            left &= np.isin(board.bets, board.bets[left & has_view])
        if agent.window == "any":
            return Turns.of(prices, np.flatnonzero(left))
        if agent.outside:
            is_ready = np.isin(np.arange(len(left)), list(picks or {}))
        else:
            is_ready = (is_priced | has_started) & (agent.window != "late")
        return Turns.of(prices, _deciding_turns(agent, board, left, is_ready & (~is_waiting | has_started)))

    if agent.window == "anticipate":
        every = Turns(np.arange(len(undecided)), board.prices(agent.market, agent.shopping), {})
        _, edge, taste, is_second = _lean(agent, board, every)
        bets_now = (is_second != BOTH_SIDES) & taste.suits & (edge >= agent.min_edge)
        bets_now &= np.fmax(edge, every.prices.edge_before_trust) <= agent.max_edge
        return work_out(waits(agent, board, every.prices, bets_now))
    kind = "deciding", agent.market, agent.shopping, agent.window, agent.challenger, undecided.tobytes()
    return work_out() if agent.outside else board.once(kind, work_out)


def _lean(agent: Agent, board: Board, turns: Turns) -> tuple[Floats, Floats, Taste, Mask]:
    """Both sides' probability, edge and fit, and for each turn whether it leans to the second."""
    prices = turns.prices
    model, market = prices.model_probability, prices.market_probability
    gap = turns.once(("gap", agent.trust == "learned"), lambda: model_gap(agent, board, model, market, turns.turn))
    probability = trusting(agent, board, gap, market, turns.turn)
    edge = expected_return(probability, prices.push_probability, prices.price)
    work_out = partial(_taste, agent, board, turns.turn)
    taste = (
        work_out() if agent.filter else turns.once(("taste", agent.sides, agent.min_price, agent.max_price), work_out)
    )
    if agent.is_control:
        return (
            probability,
            edge,
            taste,
            backs_away(agent, board, board.prices(agent.market, agent.shopping))[turns.turn],
        )
    return probability, edge, taste, _best_side(agent, edge, taste)


def _taste(agent: Agent, board: Board, turn: NDArray[np.intp]) -> Taste:
    dislikes = preferences(agent, board, board.prices(agent.market, agent.shopping))
    reason = first_reason(dislikes).take(turn, axis=1)
    return Taste(reason == PICK, 2 - dislikes["wrong_side"].take(turn, axis=1).view(np.uint8), reason)


def _every_bet(
    agent: Agent, board: Board, turns: Turns, is_paused: bool
) -> tuple[Bet, NDArray[np.uint8], Floats | None]:
    """Both sides of the turns, as yet without an edge, the first reason against each that needs none, and the news."""

    def column(name: str) -> NDArray[Any]:
        return board.column(name)[turns.turn]

    prices = turns.prices
    unknown: Any = None
    bet = Bet(
        price=prices.price,
        other_price=prices.other_price,
        known_at=prices.known_at,
        quoted_at=prices.quoted_at,
        is_contradicted=prices.is_contradicted,
        edge=unknown,
        edge_before_trust=prices.edge_before_trust,
        moment=column("moment"),
        starts_at=column("starts_at"),
        has_started=column("has_started").astype(bool),
        starter_changed_at=column("starter_changed_at"),
        last_game_missing=column("last_game_missing").astype(bool),
        max_edge=unknown,
        is_control=agent.is_control,
        is_paused=is_paused,
    )
    against = {name: rail.refuses(bet) for name, rail in OFFER_RAILS.items() if name in EDGE_BLIND} | {
        "no_price": prices.offer < 0,
        "no_forecast": np.isnan(prices.model_probability) & (not agent.names_its_picks),
        "starter_unannounced": ~column("starters_announced").astype(bool) & agent.needs_starters,
    }
    has_news = not agent.is_control and (prices.news_multiplier != 1).any()
    return bet, first_reason(against), prices.news_multiplier if has_news else None


def _best_side(agent: Agent, edge: Floats, taste: Taste) -> Mask:
    """True for the second side. One that it could bet comes first, then one of its kind, then the larger edge."""
    could_bet = taste.suits & (edge >= min(agent.min_edge, 0))
    standing = could_bet.view(np.uint8) + taste.standing * (~np.isnan(edge)).view(np.uint8)
    return standing[1] + (edge[1] > edge[0]).view(np.uint8) > standing[0]


def _deciding_turns(agent: Agent, board: Board, undecided: Mask, is_ready: Mask) -> NDArray[np.intp]:
    """A late turn decides whatever the morning left."""
    decides = undecided & (is_ready | board.is_late)
    if agent.has_own_turns:
        return _first_of_each_bet(board, np.flatnonzero(decides))
    mornings, lates = board.both_windows
    decides[lates] &= ~decides[mornings]
    return np.flatnonzero(decides)


def _first_of_each_bet(board: Board, turns: NDArray[np.intp]) -> NDArray[np.intp]:
    return np.sort(turns[np.unique(board.bets[turns], return_index=True)[1]])


class Named(NamedTuple):
    side: NDArray[np.intp]
    cents: Floats
    probability: Floats
    failed: Mask
    notes: dict[int, str]


def _read_answers(agent: Agent, turns: NDArray[np.intp], answers: Mapping[int, Answer]) -> Named:
    count, sides = len(turns), MARKETS[agent.market].sides
    named = Named(np.full(count, -1), np.full(count, np.nan), np.full(count, np.nan), np.zeros(count, bool), {})
    for entry, turn in enumerate(turns.tolist()):
        answer: Any = answers.get(turn)
        if isinstance(answer, Pick) and answer.side not in sides:
            answer = Failure(f"{answer.side!r} is not {sides[0]!r} or {sides[1]!r}")
        if isinstance(answer, Failure):
            named.failed[entry], named.notes[turn] = True, _one_line(answer.cause)
        elif answer:
            named.side[entry], named.notes[turn] = sides.index(answer.side), _one_line(answer.rationale)
            named.cents[entry] = round(answer.stake * 100) if answer.stake else np.nan
            named.probability[entry] = answer.probability or np.nan
    return named


def _one_line(text: str) -> str:
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text[:MAX_NOTE_LENGTH]).split())
