"""The one engine: a live sitting, a backtest's day and a sweep's day all come through `place`.

1. `selection.lean`: each agent's side in each game, or the reason that it has none.
2. `queue.line_up`: the day's remaining bets, by moment and then edge.
3. `place`: down the queue, for all agents at once: threshold, picks a day, sizing, then the stake rails.
4. Last, lessons, recall and news trim or stop what was placed.

It returns numbers and reason codes. `records` writes the rationales afterwards.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents import sizing
from agents.advice import MAX_EDGE_SHIFT, Advice
from agents.attenuation import attenuate
from agents.board import Board
from agents.decisions import Decisions
from agents.definition import Agent
from agents.purse import Purse
from agents.queue import Queue, line_up
from agents.rails import STAKE_RAILS, Stake, refusals
from agents.reasons import CODES, PICK, first_reason
from agents.selection import Leanings, Picks, lean, picks_of
from models.arrays import Floats, Mask


class Table(NamedTuple):
    """Agents seated at a board."""

    habits: sizing.Habits
    leaning_of: NDArray[np.intp]  # for each agent, its column in the queues
    queues: list[Queue]  # by day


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
    purse: Purse,
    undecided: Mask,
    advice: Advice | None = None,
    picks: Picks | None = None,
) -> Decisions:
    """One sitting, on one day's board. `undecided` is [agents, turns]; `picks` are as `selection.lean` takes them."""
    if len(board.days) > 1:
        raise ValueError("a sitting's board holds one day; `season.play` plays more")
    leanings = []
    for row, agent in enumerate(agents):
        its_picks = picks_of(picks, row)
        leanings.append(lean(agent, board, np.asarray(undecided[row], bool), bool(purse.paused[row]), its_picks))
    table = seat(sizing.habits_of(agents), board, leanings, np.arange(len(agents)), is_advised=advice is not None)
    decisions = note_leanings(board, leanings, table.leaning_of)
    for queue in table.queues:
        note_placed(decisions, table, queue, place(table, queue, purse, advice))
    return decisions


def seat(
    habits: sizing.Habits, board: Board, leanings: Sequence[Leanings], leaning_of: NDArray[np.intp], is_advised: bool
) -> Table:
    least_edges = np.full(len(leanings), np.inf)
    np.minimum.at(least_edges, leaning_of, habits.min_edge - MAX_EDGE_SHIFT * is_advised)
    return Table(habits, leaning_of, line_up(board, leanings, least_edges.tolist()))


def place(table: Table, queue: Queue, purse: Purse, advice: Advice | None = None, first_turn: int = 0) -> Placed:
    """Stake one day's queue. The advice begins at the board's `first_turn`; the purse is left as it was."""
    habits = table.habits

    def by_agent(values: NDArray[Any]) -> NDArray[Any]:
        return values.take(table.leaning_of, axis=1)

    def advised(values: Floats, neutral: float) -> Floats:
        turn = np.maximum(by_agent(queue.turn) - first_turn, 0)
        given = values[np.arange(len(table.leaning_of)), turn, by_agent(queue.side)]
        return np.where(habits.is_control | np.isnan(given), neutral, given)

    threshold = habits.min_edge
    if advice:
        threshold = threshold + np.clip(advised(advice.edge_shift, 0), -MAX_EDGE_SHIFT, MAX_EDGE_SHIFT)
    reason = first_reason({"no_edge": ~(by_agent(queue.edge) >= threshold)})

    stake_cap = sizing.whole_cents(habits.stake_cap * purse.bankroll_cents)
    daily_cap = sizing.whole_cents(habits.daily_cap * purse.bankroll_cents)
    asked = sizing.asked_cents(habits, purse, by_agent(queue.kelly_share))
    sized = np.minimum(asked, sizing.most_on_one_bet(habits, stake_cap))
    day_limits = np.broadcast_to(sizing.most_in_one_day(habits, daily_cap), sized.shape)
    if not np.isnan(queue.named_cents).all():
        named = by_agent(queue.named_cents)
        asked, sized = np.where(np.isnan(named), asked, named), np.where(np.isnan(named), sized, named)
        day_limits = np.where(np.isnan(named), day_limits, np.inf)

    staked, picks, free = purse.staked_cents.astype(float), purse.picks.copy(), purse.bankroll_cents - purse.open_cents
    for cents, why, day_limit in zip(sized, reason, day_limits, strict=True):
        cents[:] = sizing.fit_day(cents, day_limit - staked)
        against = refusals(STAKE_RAILS, Stake(cents, staked + cents, stake_cap, daily_cap, free))
        against |= {"pick_limit": picks >= habits.picks_per_day, "stake_too_small": cents < sizing.MIN_STAKE_CENTS}
        np.maximum(why, first_reason(against), out=why)
        is_taken = why == PICK
        cents *= is_taken
        staked += cents
        picks += is_taken

    before_news = stake = sized
    if advice:
        memory = {"lesson": advised(advice.lesson_multiplier, 1), "recall": advised(advice.recall_multiplier, 1)}
        before_news, reason = attenuate(sized, reason, memory)
        stake = before_news
    if (queue.news_multiplier < 1).any():
        stake, reason = attenuate(before_news, reason, {"news_veto": by_agent(queue.news_multiplier)})
    return Placed(reason, asked, sized, before_news, stake)


def note_leanings(board: Board, leanings: Sequence[Leanings], leaning_of: NDArray[np.intp]) -> Decisions:
    """Every decision as a skip. A bet with nothing against it that never joins a queue was short of edge."""
    decisions = Decisions.blank(len(leaning_of), len(board.turns))
    for row, column in enumerate(leaning_of.tolist()):
        leaning = leanings[column]
        cells = row, leaning.turn
        decisions.reason[cells] = np.where(leaning.reason == PICK, CODES["no_edge"], leaning.reason)
        decisions.side[cells] = np.where(leaning.offer < 0, -1, leaning.side)
        decisions.offer[cells] = leaning.offer
        decisions.probability[cells] = leaning.probability
        decisions.edge[cells] = leaning.edge
        decisions.notes.update({(row, turn): note for turn, note in leaning.notes.items()})
    return decisions


def note_placed(decisions: Decisions, table: Table, queue: Queue, placed: Placed) -> None:
    places, rows = np.nonzero(placed.reason != CODES["no_edge"])
    turns = queue.turn[places, table.leaning_of[rows]]
    for name, values in placed._asdict().items():
        getattr(decisions, name)[rows, turns] = values[places, rows]
