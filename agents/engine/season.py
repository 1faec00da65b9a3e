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
from agents.engine.placing import Entries, Placed, Plan, note_candidates, note_placed, place, prepare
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
    for turns, (entries, placed, _, _) in zip(board.days, _days(plan, board, payouts, adviser), strict=True):
        note_placed(decisions, plan, entries, placed)
        if adviser:
            adviser.observe(turns, decisions.part(turns))
    return decisions


def tally(agents: Sequence[Agent], seasons: Iterable[tuple[Board, Payouts]]) -> Iterator[Totals]:
    """The same play, keeping only the totals of each day's bets. Boards come one at a time, to bound the memory."""
    staking, (leaders, selection_of) = staking_of(agents), alike(agents)
    for board, payouts in seasons:
        plan = prepare(staking, board, _select_all(leaders, board), selection_of, is_advised=False)
        for entries, placed, staked, profit in _days(plan, board, payouts, None):
            yield Totals(np.bincount(entries.agent, placed.stake_cents > 0, len(agents)), staked, profit)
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
) -> Iterator[tuple[Entries, Placed, Floats, Floats]]:
    """Each day's bets, and what each agent staked and made on them."""
    season_starts, count = {season.start for season in board.seasons}, len(plan.selection_of)
    # On nearly every day all the results count together; a suspended game's comes later.
    moments_of: dict[int, list[np.datetime64]] = defaultdict(list)
    by_day = pd.DataFrame({"day": board.day_of[plan.turn], "at": payouts.counts_at})
    for offer, day in by_day.drop_duplicates()["day"].items():
        moments_of[day].append(payouts.counts_at[offer])
    for day, turns in enumerate(board.days):
        if turns.start in season_starts:
            bankrolls = Bankrolls.fresh(count)
            waiting: dict[np.datetime64, Floats] = {}  # stakes and profits, by when they count
        opens_at = opening(board.column("game_date")[turns.start], board.column("moment")[turns.start])
        for moment in sorted(moment for moment in waiting if moment <= opens_at):
            collect(bankrolls, *waiting.pop(moment))

        advice = adviser.advise(turns) if adviser else None
        entries = plan.entries(day, is_advised=advice is not None)
        placed = place(plan, entries, bankrolls, advice, turns.start)
        amounts = placed.stake_cents, profit_cents(placed.stake_cents, payouts.unit_return[entries.offer])
        totals = np.array([np.bincount(entries.agent, cents, count) for cents in amounts], float)
        bankrolls.open_cents += totals[0]

        for moment in moments_of[day]:
            due = totals
            if len(moments_of[day]) > 1:
                is_due = payouts.counts_at[entries.offer] == moment
                due = np.array([np.bincount(entries.agent, cents * is_due, count) for cents in amounts], float)
            waiting[moment] = waiting[moment] + due if moment in waiting else due
        yield entries, placed, totals[0], totals[1]
