"""Which side an agent leans to in each game, and in which window. Money and advice play no part yet.

1. Price both sides by the agent's own probability.
2. Settle which turn decides each game: the morning's, unless there is no price or the agent waits.
   With the window `any`, it is the first at which steps 3 and 4 leave a bet that clears the threshold, or the last.
3. Take the side with the best edge, or the one that a control, a strategy or an outside agent names.
4. Give it the first reason that stands against it: an offer rail, a missing input or one of the agent's own rules.

The edge threshold comes later, with the stake. So agents that differ only in threshold, picks a day, sizing and caps
lean alike, and the work is done once for them all.
"""

from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.custom import Answer, Failure, Pick
from agents.definition import Agent
from agents.engine.anticipation import waits
from agents.engine.board import BOTH_SIDES, Board, Prices
from agents.engine.controls import backs_away
from agents.engine.forecasts import seen_by
from agents.engine.preferences import filter_fault, own_probability, preferences
from agents.engine.rails import EDGE_BLIND, OFFER_RAILS, Bet
from agents.engine.reasons import PICK, first_reason
from agents.strategies.answers import ask_strategy
from models.arrays import Floats, Mask
from models.forecaster import OTHER_BOOKS
from models.markets.declared import MARKETS
from models.markets.prices import expected_return

MAX_NOTE_LENGTH = 1000

Picks = Mapping[tuple[int, int], Answer]  # by agent and turn


class Candidates(NamedTuple):
    """An entry for each turn that the agent decides."""

    turn: NDArray[np.intp]
    side: NDArray[np.intp]
    offer: NDArray[np.int32]
    reason: NDArray[np.uint8]  # PICK where nothing stands against the bet so far
    price: Floats
    probability: Floats
    edge: Floats
    news_multiplier: Floats
    named_cents: Floats  # a stake that came with the pick, or NaN
    notes: dict[int, str]  # by turn
    answers: Mapping[int, Answer]  # by turn


class Taste(NamedTuple):
    """What an agent's own rules say, as arrays of sides by turns."""

    suits: Mask
    is_its_kind: Mask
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
    prices = board.prices(agent.market, agent.shopping)
    probability = own_probability(agent, board, prices.model_probability, prices.market_probability)
    edge = expected_return(probability, prices.push_probability, prices.price)
    kind: Hashable = "taste", agent.market, agent.shopping, agent.sides, agent.min_price, agent.max_price
    taste = _taste(agent, board, prices) if agent.filter else board.once(kind, lambda: _taste(agent, board, prices))
    is_second = backs_away(agent, board, prices) if agent.is_control else _best_side(agent, edge, taste)
    is_priced = (prices.offer[0] >= 0) | (prices.offer[1] >= 0)
    undecided = undecided & board.turns_of(agent)
    if agent.challenger:
        # The other books have a view only where enough of them have a price.
        can_play = ~np.isnan(prices.model_probability).all(axis=0) if agent.forecaster == OTHER_BOOKS else is_priced
        undecided &= np.isin(board.bets, board.bets[undecided & can_play])

    if agent.outside:
        is_ready = np.isin(np.arange(len(undecided)), list(picks or {}))
    else:
        is_ready = (is_priced | board.column("has_started").astype(bool)) & (agent.window != "late")
    if agent.window == "anticipate":
        bets_now = (is_second != BOTH_SIDES) & taste.suits & (edge >= agent.min_edge)
        bets_now &= np.fmax(edge, prices.edge_before_trust) <= agent.max_edge
        is_ready &= ~waits(agent, board, prices, bets_now) | board.column("has_started").astype(bool)
    turn = np.flatnonzero(undecided) if agent.window == "any" else _deciding_turns(agent, board, undecided, is_ready)

    answers = (picks or {}) if agent.outside or agent.strategy else {}
    if fault := filter_fault(agent, board):
        answers = dict.fromkeys(turn.tolist(), Failure(fault))
    elif agent.strategy and picks is None and not is_paused:
        answers = ask_strategy(agent, board, prices, probability, turn[is_priced[turn]].tolist())
    named = _read_answers(agent, turn, answers)
    side = np.where(named.side >= 0, named.side, is_second[turn]) if answers else is_second.take(turn).astype(np.intp)
    cell = side * len(undecided) + turn
    offer = prices.offer.take(cell)

    kind = (
        "bets",
        agent.market,
        agent.shopping,
        agent.is_control,
        agent.names_its_picks,
        agent.needs_starters,
        is_paused,
    )
    bet, standing = board.once(kind, lambda: _every_bet(agent, board, prices, is_paused))
    if answers and (is_named := ~np.isnan(named.probability)).any():
        probability, before_trust = probability.copy(), prices.edge_before_trust.copy()
        probability.put(cell[is_named & (offer >= 0)], named.probability[is_named & (offer >= 0)])
        before_trust.put(cell[is_named], np.nan)
        edge = expected_return(probability, prices.push_probability, prices.price)
        bet = bet._replace(edge_before_trust=before_trust)
    bet = bet._replace(edge=edge, max_edge=agent.max_edge)
    against = {
        name: np.broadcast_to(rail.refuses(bet), edge.shape).take(cell)
        for name, rail in OFFER_RAILS.items()
        if name not in EDGE_BLIND
    }
    against["agent_error"] = named.failed
    if agent.names_its_picks and not agent.is_control:
        # Where it named no bet, there is none for a rail to call too good.
        against["edge_too_large"] &= named.side >= 0
        against["no_pick"] = named.side < 0
    news = np.ones(len(turn)) if agent.is_control else prices.news_multiplier.take(cell)
    reason = np.maximum(np.maximum(standing, taste.reason).take(cell), first_reason(against))
    price, chance, edge = prices.price.take(cell), probability.take(cell), edge.take(cell)
    found: list[Any] = [turn, side, offer, reason, price, chance, edge, news, named.cents]
    if agent.window == "any":
        is_last = board.column("is_last") if "is_last" in board.turns else board.is_late
        decides = ((reason == PICK) & (edge >= agent.min_edge)) | bet.has_started[turn] | is_last[turn]
        taken = np.searchsorted(turn, _first_of_each_bet(board, turn[decides]))
        found = [values[taken] for values in found]
    return Candidates._make([*found, named.notes, answers])


def picks_of(picks: Picks | None, row: int) -> dict[int, Answer] | None:
    """One agent's, by turn."""
    return None if picks is None else {turn: pick for (whose, turn), pick in picks.items() if whose == row}


def _taste(agent: Agent, board: Board, prices: Prices) -> Taste:
    dislikes = preferences(agent, board, prices)
    reason = first_reason(dislikes)
    return Taste(reason == PICK, ~dislikes["wrong_side"], reason)


def _every_bet(agent: Agent, board: Board, prices: Prices, is_paused: bool) -> tuple[Bet, NDArray[np.uint8]]:
    """Both sides of every turn, as yet without an edge, and the first reason against each that needs none."""
    unknown: Any = None
    bet = Bet(
        price=prices.price,
        other_price=prices.other_price,
        known_at=prices.known_at,
        quoted_at=prices.quoted_at,
        is_contradicted=prices.is_contradicted,
        edge=unknown,
        edge_before_trust=prices.edge_before_trust,
        moment=board.column("moment"),
        starts_at=board.column("starts_at"),
        has_started=board.column("has_started").astype(bool),
        starter_changed_at=board.column("starter_changed_at"),
        last_game_missing=board.column("last_game_missing").astype(bool),
        max_edge=unknown,
        is_control=agent.is_control,
        is_paused=is_paused,
    )
    against = {name: rail.refuses(bet) for name, rail in OFFER_RAILS.items() if name in EDGE_BLIND} | {
        "no_price": prices.offer < 0,
        "no_forecast": np.isnan(prices.model_probability) & (not agent.names_its_picks),
        "starter_unannounced": ~board.column("starters_announced").astype(bool) & agent.needs_starters,
    }
    return bet, first_reason(against)


def _best_side(agent: Agent, edge: Floats, taste: Taste) -> Mask:
    """True for the second side. One that it could bet comes first, then one of its kind, then the larger edge."""
    could_bet = taste.suits & (edge >= min(agent.min_edge, 0))
    is_priced = ~np.isnan(edge)
    standing = could_bet.view(np.uint8) + (is_priced & taste.is_its_kind) + is_priced
    return (standing[1] > standing[0]) | ((standing[1] == standing[0]) & (edge[1] > edge[0]))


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


@lru_cache(maxsize=8)
def _nothing_named(count: int) -> Named:
    side, unknown, failed = (np.broadcast_to(value, count) for value in (-1, np.nan, False))
    return Named(side, unknown, unknown, failed.copy(), {})


def _read_answers(agent: Agent, turns: NDArray[np.intp], answers: Mapping[int, Answer]) -> Named:
    count, sides = len(turns), MARKETS[agent.market].sides
    if not answers:
        return _nothing_named(count)._replace(notes={})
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
