"""The one engine: a live decision round, a backtest's day and a sweep's day all come through `place`.

1. `selection.select`: each agent's side in each game, or the reason that it has none.
2. `queue.line_up`: the day's remaining bets, by moment and then edge.
3. `place`: down the queue, for all agents at once: threshold, picks a day, sizing, then the stake rails.
4. Last, lessons, recall and news trim or stop what was placed.

It returns numbers and reason codes. `records` writes the rationales afterwards.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.definition import Agent
from agents.engine import sizing
from agents.engine.advice import MAX_EDGE_SHIFT, Advice
from agents.engine.attenuation import attenuate
from agents.engine.bankroll import Bankrolls
from agents.engine.board import Board
from agents.engine.decisions import Decisions
from agents.engine.queue import Queue, line_up
from agents.engine.rails import STAKE_RAILS, Stake, refusals
from agents.engine.reasons import CODES, PICK, add_reasons, first_reason
from agents.engine.selection import Candidates, Picks, picks_of, select
from models.arrays import Floats, Mask


class Entries(NamedTuple):
    """One day's bets that a threshold could admit, by place in the queue and then by agent."""

    agent: NDArray[np.intp]
    entry: NDArray[np.intp]  # in the queue
    offer: NDArray[np.intp]
    places: list[slice]  # an agent has at most one bet in each


class Plan(NamedTuple):
    """Agents seated at a board."""

    staking: sizing.Staking
    selection_of: NDArray[np.intp]  # for each agent, its selection in the queue
    queue: Queue
    # For each of the board's offers:
    turn: NDArray[np.intp]
    side: NDArray[np.intp]
    size_cents: Floats  # a book's has no limit

    def entries(self, day: int, is_advised: bool) -> Entries:
        edges = self.queue.edges(day).take(self.selection_of, axis=1)
        cell, count = np.flatnonzero(edges >= _least_edge(self.staking, is_advised)), len(self.selection_of)
        place = cell // count
        agent = cell - place * count
        entry = self.queue.firsts[day][self.selection_of][agent] + place
        bounds = pairwise(place.searchsorted(np.arange(len(edges) + 1)).tolist())
        return Entries(agent, entry, self.queue.offer[entry].astype(np.intp), [slice(*pair) for pair in bounds])


class Placed(NamedTuple):
    """One day's entries after staking."""

    reason: NDArray[np.uint8]
    asked_cents: Floats
    sized_cents: Floats
    stake_before_news_cents: Floats
    stake_cents: Floats


def decide(
    agents: Sequence[Agent],
    board: Board,
    bankrolls: Bankrolls,
    undecided: Mask,
    advice: Advice | None = None,
    picks: Picks | None = None,
) -> Decisions:
    """One decision round, on one day's board. `undecided` is [agents, turns]; `picks` are as `select` takes them."""
    if len(board.days) > 1:
        raise ValueError("a decision round's board holds one day; `season.play` plays more")
    selections = []
    for row, agent in enumerate(agents):
        its_picks = picks_of(picks, row)
        selections.append(
            select(agent, board, np.asarray(undecided[row], bool), bool(bankrolls.paused[row]), its_picks)
        )
    plan = prepare(sizing.staking_of(agents), board, selections, np.arange(len(agents)), is_advised=advice is not None)
    decisions = note_candidates(board, selections, plan.selection_of)
    for day in range(len(board.days)):
        entries = plan.entries(day, is_advised=advice is not None)
        note_placed(decisions, plan, entries, place(plan, entries, bankrolls, advice))
    return decisions


def prepare(
    staking: sizing.Staking,
    board: Board,
    selections: Iterable[Candidates],
    selection_of: NDArray[np.intp],
    is_advised: bool,
) -> Plan:
    least_edges = np.full(selection_of.max(initial=-1) + 1, np.inf)
    np.minimum.at(least_edges, selection_of, _least_edge(staking, is_advised))
    queue, offers = line_up(board, selections, least_edges.tolist()), board.offers
    turn, side = offers.turn.to_numpy(np.intp), 1 - offers.is_first.to_numpy(np.intp)
    size_cents = offers.reindex(columns=["size_cents"])["size_cents"].astype(float).fillna(np.inf).to_numpy()
    return Plan(staking, selection_of, queue, turn, side, size_cents)


def _least_edge(staking: sizing.Staking, is_advised: bool) -> Floats:
    """As low as each agent's threshold can go."""
    return staking.min_edge - MAX_EDGE_SHIFT if is_advised else staking.min_edge


def place(
    plan: Plan, entries: Entries, bankrolls: Bankrolls, advice: Advice | None = None, first_turn: int = 0
) -> Placed:
    """Stake one day's entries. The advice begins at the board's `first_turn`; the bankrolls stay as they were."""
    staking, queue, (agent, entry, offer, places) = plan.staking, plan.queue, entries

    def advised(values: Floats, neutral: float) -> Floats:
        given = values[agent, plan.turn[offer] - first_turn, plan.side[offer]]
        return np.where(staking.is_control[agent] | np.isnan(given), neutral, given)

    stake_cap = sizing.whole_cents(staking.stake_cap * bankrolls.bankroll_cents)
    daily_cap = sizing.whole_cents(staking.daily_cap * bankrolls.bankroll_cents)
    asked = sizing.asked_cents(staking, bankrolls, queue.kelly_share[entry], agent)
    sized = np.minimum(asked, sizing.most_on_one_bet(staking, stake_cap)[agent])
    on_offer = plan.size_cents[offer]
    if np.count_nonzero(on_offer < sized):
        sized = np.where(staking.fits_stake_cap[agent], sizing.fit(sized, on_offer), sized)
    day_limit = sizing.most_in_one_day(staking, daily_cap)[agent]
    if queue.named_cents is not None:
        named = queue.named_cents[entry]
        asked, sized = np.where(np.isnan(named), asked, named), np.where(np.isnan(named), sized, named)
        day_limit = np.where(np.isnan(named), day_limit, np.inf)
    # Fitting a stake to the day's cap never takes it under the least, so this is known beforehand.
    reason = first_reason({"stake_too_small": sized < sizing.MIN_STAKE_CENTS})
    if advice:
        shift = np.clip(advised(advice.edge_shift, 0), -MAX_EDGE_SHIFT, MAX_EDGE_SHIFT)
        add_reasons(reason, {"no_edge": queue.edge[entry] < staking.min_edge[agent] + shift})

    staked, free = bankrolls.staked_cents.astype(float), bankrolls.bankroll_cents - bankrolls.open_cents
    picks_left = np.maximum(staking.picks_per_day - bankrolls.picks, 0).astype(np.uint8)
    for at in places:
        who, why = agent[at], reason[at]
        so_far, left = staked[who], picks_left[who]
        cents = sizing.fit(sized[at], day_limit[at] - so_far)
        stake = Stake(cents, so_far + cents, stake_cap[who], daily_cap[who], free[who], on_offer[at])
        add_reasons(why, refusals(STAKE_RAILS, stake) | {"pick_limit": np.logical_not(left)})
        is_taken = why == PICK
        staked[who] = so_far + np.multiply(cents, is_taken, out=sized[at])
        picks_left[who] = left - is_taken.view(np.uint8)

    before_news = after_news = sized
    if advice:
        memory = {"lesson": advised(advice.lesson_multiplier, 1), "recall": advised(advice.recall_multiplier, 1)}
        before_news, reason = attenuate(sized, reason, memory)
        after_news = before_news
    if queue.news_multiplier is not None and ((news := queue.news_multiplier[entry]) < 1).any():
        after_news, reason = attenuate(before_news, reason, {"news_veto": news})
    return Placed(reason, asked, sized, before_news, after_news)


def note_candidates(board: Board, selections: Sequence[Candidates], selection_of: NDArray[np.intp]) -> Decisions:
    """Every decision as a skip. A bet with nothing against it that never joins a queue was short of edge."""
    decisions = Decisions.blank(len(selection_of), len(board.turns))
    for row, column in enumerate(selection_of.tolist()):
        candidates = selections[column]
        cells = row, candidates.turn
        decisions.reason[cells] = np.where(candidates.reason == PICK, CODES["no_edge"], candidates.reason)
        decisions.side[cells] = np.where(candidates.offer < 0, -1, candidates.side)
        decisions.offer[cells] = candidates.offer
        decisions.probability[cells] = candidates.probability
        decisions.edge[cells] = candidates.edge
        decisions.notes.update({(row, turn): note for turn, note in candidates.notes.items()})
    return decisions


def note_placed(decisions: Decisions, plan: Plan, entries: Entries, placed: Placed) -> None:
    has_edge = placed.reason != CODES["no_edge"]
    cells = entries.agent[has_edge], plan.turn[entries.offer[has_edge]]
    for name, values in placed._asdict().items():
        getattr(decisions, name)[cells] = values[has_edge]
