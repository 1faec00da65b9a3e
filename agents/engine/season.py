"""Seasons, a day at a time, through the engine that plays a live day."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agents.definition import Agent
from agents.engine.advice import Adviser
from agents.engine.bankroll import Bankrolls, collect, counted_from, opening
from agents.engine.board import Board
from agents.engine.decisions import Decisions
from agents.engine.grading import OPEN, bet_outcomes, profit_cents, unit_returns
from agents.engine.placing import Placed, Plan, note_candidates, note_placed, place, prepare
from agents.engine.selection import Candidates, alike, select
from agents.engine.sizing import staking_of
from models.arrays import Floats, Moments, moments

NEVER = np.datetime64("9999-12-31", "us")


class Payouts(NamedTuple):
    """For each of a board's offers: what a unit on it made, and when that reaches the bankroll."""

    unit_return: Floats
    counts_at: Moments


class Totals(NamedTuple):
    """Arrays that end in agents."""

    picks: NDArray[Any]
    staked_cents: NDArray[Any]
    profit_cents: NDArray[Any]


def play(agents: Sequence[Agent], board: Board, results: pd.DataFrame, adviser: Adviser | None = None) -> Decisions:
    """Every decision. Each season starts from a fresh bankroll, and a result counts from when it was known."""
    leaders, selection_of = alike(agents)
    selections = list(_select_all(leaders, board))
    plan = prepare(staking_of(agents), board, selections, selection_of, is_advised=adviser is not None)
    decisions = note_candidates(board, selections, selection_of)
    payouts = payouts_of(board, results, np.unique(decisions.offer[decisions.offer >= 0]))
    for day, (placed, _, _) in enumerate(_days(plan, board, payouts, adviser)):
        note_placed(decisions, plan, plan.entries(day), placed)
        if adviser:
            adviser.observe(board.days[day], decisions.part(board.days[day]))
    return decisions


def tally(agents: Sequence[Agent], seasons: Iterable[tuple[Board, Payouts]]) -> Iterator[Totals]:
    """The same play, keeping only the totals of each day's bets. Boards come one at a time, to bound the memory."""
    staking, (leaders, selection_of) = staking_of(agents), alike(agents)
    for board, payouts in seasons:
        plan = prepare(staking, board, _select_all(leaders, board), selection_of, is_advised=False)
        for placed, staked, profit in _days(plan, board, payouts, None):
            yield Totals((placed.stake_cents > 0).view(np.int8).sum(axis=0, dtype=np.int8), staked, profit)
        del plan


def payouts_of(board: Board, results: pd.DataFrame, rows: NDArray[np.integer] | slice = slice(None)) -> Payouts:
    """Only these rows of the offers are graded; the rest stay open."""
    bets = board.offer_bets(rows)
    outcome = bet_outcomes(bets, results)
    known_at = moments(results.set_index("game_id").result_known_at.reindex(bets.game_id))
    counts_at = counted_from(board.column("game_date")[board.offers.turn.to_numpy(int)[rows]], known_at)
    payouts = Payouts(np.zeros(len(board.offers)), np.full(len(board.offers), NEVER))
    payouts.unit_return[rows] = unit_returns(outcome, bets.price.to_numpy(float))
    payouts.counts_at[rows] = np.where(outcome == OPEN, NEVER, counts_at)
    return payouts


def _select_all(agents: Sequence[Agent], board: Board) -> Iterator[Candidates]:
    every_turn = np.ones(len(board.turns), bool)
    return (select(agent, board, every_turn) for agent in agents)


def _days(
    plan: Plan, board: Board, payouts: Payouts, adviser: Adviser | None
) -> Iterator[tuple[Placed, Floats, Floats]]:
    """Each day's bets, and what each agent staked and made on them."""
    season_starts = {season.start for season in board.seasons}
    # On nearly every day all the results count together; a suspended game's comes later.
    moments_of: dict[int, list[np.datetime64]] = defaultdict(list)
    by_day = pd.DataFrame({"day": board.day_of[board.offers.turn.to_numpy(int)], "at": payouts.counts_at})
    for offer, day in by_day.drop_duplicates()["day"].items():
        moments_of[day].append(payouts.counts_at[offer])
    for day, turns in enumerate(board.days):
        if turns.start in season_starts:
            bankrolls = Bankrolls.fresh(len(plan.selection_of))
            waiting: dict[np.datetime64, Floats] = {}  # stakes and profits, by when they count
        opens_at = opening(board.column("game_date")[turns.start], board.column("moment")[turns.start])
        for moment in sorted(moment for moment in waiting if moment <= opens_at):
            collect(bankrolls, *waiting.pop(moment))

        entries = plan.entries(day)
        placed = place(plan, entries, bankrolls, adviser.advise(turns) if adviser else None, turns.start)
        stakes, offers = placed.stake_cents, plan.queue.offer.take(entries)
        profits = profit_cents(stakes, payouts.unit_return.take(offers))
        staked, profit = stakes.sum(axis=0), profits.sum(axis=0)
        bankrolls.open_cents += staked

        for moment in moments_of[day]:
            if len(moments_of[day]) == 1:
                due = np.stack([staked, profit])
            else:
                due = (np.stack([stakes, profits]) * (payouts.counts_at.take(offers) == moment)).sum(axis=1)
            waiting[moment] = waiting.get(moment, 0) + due
        yield placed, staked, profit
