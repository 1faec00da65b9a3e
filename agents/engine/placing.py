"""The one engine: a live decision round, a backtest's day and a sweep's day all come through `place`.

1. `selection.select`: each agent's side in each game, or the reason that it has none.
2. `queue.line_up`: the day's remaining bets, by moment and then edge.
3. `place`: down the queue, for all agents at once: threshold, picks a day, sizing, then the stake rails.
4. Last, lessons, recall and news trim or stop what was placed.

It returns numbers and reason codes. `records` writes the rationales afterwards.
"""

from collections.abc import Iterable, Sequence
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


class Plan(NamedTuple):
    """Agents seated at a board."""

    staking: sizing.Staking
    selection_of: NDArray[np.intp]  # for each agent, its selection in the queue
    queue: Queue
    size_cents: Floats | None  # for each of the board's offers; None where all are books'

    def entries(self, day: int) -> NDArray[np.intp]:
        """The day's entries in the queue, as places by agents."""
        return self.queue.entries(day).take(self.selection_of, axis=1)


class Placed(NamedTuple):
    """One day's queue after staking: arrays of places by agents."""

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
    for entries in map(plan.entries, range(len(board.days))):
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
    np.minimum.at(least_edges, selection_of, staking.min_edge - MAX_EDGE_SHIFT * is_advised)
    sizes = board.offers.reindex(columns=["size_cents"])["size_cents"].astype(float)
    size_cents = sizes.fillna(np.inf).to_numpy() if sizes.notna().any() else None
    return Plan(staking, selection_of, line_up(board, selections, least_edges.tolist()), size_cents)


def place(
    plan: Plan, entries: NDArray[np.intp], bankrolls: Bankrolls, advice: Advice | None = None, first_turn: int = 0
) -> Placed:
    """Stake one day's entries. The advice begins at the board's `first_turn`; the bankrolls stay as they were."""
    staking, queue = plan.staking, plan.queue

    def advised(values: Floats, neutral: float) -> Floats:
        turn = np.maximum(queue.turn.take(entries) - first_turn, 0)
        given = values[np.arange(len(plan.selection_of)), turn, queue.side.take(entries)]
        return np.where(staking.is_control | np.isnan(given), neutral, given)

    threshold = staking.min_edge
    if advice:
        threshold = threshold + np.clip(advised(advice.edge_shift, 0), -MAX_EDGE_SHIFT, MAX_EDGE_SHIFT)
    reason = first_reason({"no_edge": ~(queue.edge.take(entries) >= threshold)})

    stake_cap = sizing.whole_cents(staking.stake_cap * bankrolls.bankroll_cents)
    daily_cap = sizing.whole_cents(staking.daily_cap * bankrolls.bankroll_cents)
    asked = sizing.asked_cents(staking, bankrolls, queue.kelly_share.take(entries))
    sized = np.minimum(asked, sizing.most_on_one_bet(staking, stake_cap))
    on_offer = np.broadcast_to(np.inf, sized.shape)
    if plan.size_cents is not None:
        on_offer = plan.size_cents[queue.offer.take(entries)]
        sized = np.where(staking.fits_stake_cap, sizing.fit(sized, on_offer), sized)
    day_limits = np.broadcast_to(sizing.most_in_one_day(staking, daily_cap), sized.shape)
    if queue.named_cents is not None:
        named = queue.named_cents.take(entries)
        asked, sized = np.where(np.isnan(named), asked, named), np.where(np.isnan(named), sized, named)
        day_limits = np.where(np.isnan(named), day_limits, np.inf)

    staked, picks, free = (
        bankrolls.staked_cents.astype(float),
        bankrolls.picks.copy(),
        bankrolls.bankroll_cents - bankrolls.open_cents,
    )
    for cents, why, day_limit, size in zip(sized, reason, day_limits, on_offer, strict=True):
        cents[:] = sizing.fit(cents, day_limit - staked)
        against = refusals(STAKE_RAILS, Stake(cents, staked + cents, stake_cap, daily_cap, free, size))
        against |= {"pick_limit": picks >= staking.picks_per_day, "stake_too_small": cents < sizing.MIN_STAKE_CENTS}
        add_reasons(why, against)
        is_taken = why == PICK
        cents *= is_taken
        staked += cents
        picks += is_taken

    before_news = stake = sized
    if advice:
        memory = {"lesson": advised(advice.lesson_multiplier, 1), "recall": advised(advice.recall_multiplier, 1)}
        before_news, reason = attenuate(sized, reason, memory)
        stake = before_news
    if queue.news_multiplier is not None and ((news := queue.news_multiplier.take(entries)) < 1).any():
        stake, reason = attenuate(before_news, reason, {"news_veto": news})
    return Placed(reason, asked, sized, before_news, stake)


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


def note_placed(decisions: Decisions, plan: Plan, entries: NDArray[np.intp], placed: Placed) -> None:
    places, rows = np.nonzero(placed.reason != CODES["no_edge"])
    turns = plan.queue.turn[entries[places, rows]]
    for name, values in placed._asdict().items():
        getattr(decisions, name)[rows, turns] = values[places, rows]
