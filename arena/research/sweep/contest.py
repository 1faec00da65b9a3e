"""A sweep: play every combination, choose on the earlier days, and report on the later ones."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from agents.definition import Agent
from agents.engine.board import Board
from arena.context import Reporter
from arena.errors import ArenaError
from arena.research.sweep.batches import play_batches
from arena.research.sweep.grid import Grid
from arena.research.sweep.overfitting import block_starts, overfit_probability
from arena.seasons import name_seasons


@dataclass(frozen=True)
class Split:
    """Where choosing ends and reporting begins."""

    day: int  # a position among the board's days
    first_date: pd.Timestamp
    earlier: str
    later: str


@dataclass(frozen=True)
class Sweep:
    rows: pd.DataFrame  # one a combination, by its profit on the earlier days, best first
    winner: Agent | None  # None where no combination bet on the earlier days
    split: Split
    overfit_probability: float | None


def sweep(
    grid: Grid,
    board: Board,
    results: pd.DataFrame,
    report_from: int | None = None,
    reporter: Reporter | None = None,
    jobs: int = -1,
) -> Sweep:
    split, blocks = split_days(board, report_from), block_starts(len(board.days))
    cuts = np.union1d(blocks, [split.day])
    totals = play_batches(grid.agents, board, results, cuts, reporter or Reporter(), jobs)
    overfit = overfit_probability(np.add.reduceat(totals.profit_cents, np.searchsorted(cuts, blocks)))

    columns: dict[str, Any] = {field: [getattr(agent, field) for agent in grid.agents] for field in grid.varied}
    for prefix, stretches in {"": cuts >= 0, "earlier_": cuts < split.day, "later_": cuts >= split.day}.items():
        picks, staked, profit = (values[stretches].sum(axis=0) for values in totals)
        roi = profit / np.where(staked > 0, staked, np.nan)
        figures = {"picks": picks, "staked": staked / 100, "profit": profit / 100, "roi": roi}
        columns |= {prefix + name: values for name, values in figures.items()}
    rows = pd.DataFrame(columns)
    # Never betting beats losing, but it is not a strategy to choose.
    rows = rows.iloc[np.lexsort((-rows.earlier_profit, rows.earlier_picks == 0))]
    winner = grid.agents[rows.index[0]] if rows.earlier_picks.any() else None
    rows = rows.reset_index(drop=True)
    rows.insert(0, "rank", rows.index + 1)
    rows["later_rank"] = rows.later_profit.rank(method="min", ascending=False).astype(int)
    rows["overfit_probability"] = np.where(rows.index == 0, np.nan if overfit is None else overfit, np.nan)
    return Sweep(rows, winner, split, overfit)


def split_days(board: Board, report_from: int | None) -> Split:
    """By default the later half of the seasons is held back; of a single season, the later half of its days."""
    first_turns = [day.start for day in board.days]
    dates, season_of = board.turns.game_date.iloc[first_turns], board.column("season")[first_turns]
    seasons = np.unique(season_of).tolist()
    if report_from is None and len(seasons) == 1:
        day = len(dates) // 2
        if not day:
            raise ArenaError("A sweep needs more than one day of games. Give it more seasons.")
        halves = (f"{seasons[0]} {word} {dates.iloc[day]:%d %B}" for word in ("before", "from"))
        return Split(day, dates.iloc[day], *halves)
    first = seasons[(len(seasons) + 1) // 2] if report_from is None else report_from
    earlier, later = [year for year in seasons if year < first], [year for year in seasons if year >= first]
    if not earlier or not later:
        raise ArenaError(
            f"--report-from {first} leaves nothing to {'report' if earlier else 'choose'} on in "
            f"{name_seasons(seasons)}. Name one of those seasons, but not the first."
        )
    day = int(np.searchsorted(season_of, first))
    return Split(day, dates.iloc[day], name_seasons(earlier), name_seasons(later))
