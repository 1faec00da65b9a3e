"""Does memory help? The same seasons are played without it, and with each part of it.

Skipping bets at random leaves an agent's mean CLV per dollar where it was. So a part of memory is worth what it
adds to that mean. Each bet counts by the share of its stake that memory left, which keeps the luck of a compounding
bankroll out of it. Where an agent's bets have no CLV, their return stands in for it.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from agents.definition import Agent
from agents.engine.board import Board
from agents.engine.decisions import Decisions
from agents.engine.season import payouts_of, play
from memory.adviser import BacktestAdviser
from memory.lessons.review import LessonBook, takes_lessons
from models.arrays import Floats, among
from models.markets.close import closes
from models.markets.packed import Quotes
from models.stats import daily_influence, standard_errors_at_one_look


class Parts(NamedTuple):
    recall: bool = False
    lessons: bool = False
    sharing: bool = False


VARIANTS = {
    "none": Parts(),
    "recall": Parts(recall=True),
    "lessons": Parts(lessons=True),
    "lessons+sharing": Parts(lessons=True, sharing=True),
    "all": Parts(recall=True, lessons=True, sharing=True),
}
EVERYONE = "all agents"


class Daily(NamedTuple):
    """Arrays of agents by days."""

    totals: Floats
    weights: Floats

    def mean(self) -> Floats:
        return self.totals.sum(axis=1) / self.weights.sum(axis=1)


def ablation(
    agents: Sequence[Agent],
    board: Board,
    quotes: Quotes,
    results: pd.DataFrame,
    track: Callable[[Sequence[str]], Iterable[str]] = iter,
) -> pd.DataFrame:
    """A row for each agent and variant. Every agent is given memory, whatever its own setting.

    Gains are over the variant "none", with 95% intervals from the days' paired differences. `verdict` rests on the
    gain in CLV, or in return where `judged_on` says so, and allows for the number of rows that could have shown one.
    """
    agents = [agent.model_copy(update={"memory": True}) for agent in agents if takes_lessons(agent)]
    scores = {
        "clv": closes(board.offer_bets(), quotes, results, with_prices=False)["clv"].to_numpy(float),
        "roi": payouts_of(board, results).unit_return,
    }
    is_final = among(board.offer_bets()["game_id"], results.loc[results["status"] == "final", "game_id"]).to_numpy()
    without: dict[str, Daily] = {}
    tables = []
    for variant in track(list(VARIANTS)):
        parts = VARIANTS[variant]
        lesson_book = LessonBook(shares=parts.sharing) if parts.lessons else None
        adviser = BacktestAdviser(agents, board, quotes, results, lesson_book, parts.recall) if any(parts) else None
        decisions = play(agents, board, results, adviser)
        table: dict[str, Any] = {"agent": [*(agent.name for agent in agents), EVERYONE], "memory": variant}
        table |= _counts(agents, decisions, adviser)
        for name, score in scores.items():
            daily = _daily(board, decisions, np.where(is_final, score, np.nan))
            table |= _gain(name, daily, without.setdefault(name, daily))
        tables.append(pd.DataFrame(table))
    return _with_verdicts(pd.concat(tables).sort_index(kind="stable").reset_index(drop=True))


def _counts(agents: Sequence[Agent], decisions: Decisions, adviser: BacktestAdviser | None) -> dict[str, list[int]]:
    changed = decisions.stake_before_news_cents < decisions.sized_cents
    lessons = list(adviser.lesson_book.lessons.values()) if adviser and adviser.lesson_book else []
    promoted = set()
    if adviser and adviser.lesson_book:
        changed |= (adviser.advice.edge_shift != 0).any(axis=2)
        promoted = {change.lesson for change in adviser.lesson_book.changes if change.stage == "canary"}
    counts = {
        "picks": decisions.picked.sum(axis=1).tolist(),
        "changed": changed.sum(axis=1).tolist(),
        "lessons_tried": [sum(lesson.agent == agent.name for lesson in lessons) for agent in agents],
        "lessons_promoted": [sum(x.agent == agent.name and x.number in promoted for x in lessons) for agent in agents],
    }
    return {name: [*each, sum(each)] for name, each in counts.items()}


def _daily(board: Board, decisions: Decisions, score_of_offer: Floats) -> Daily:
    score = score_of_offer[decisions.offer]
    counted = decisions.picked & ~np.isnan(score)
    weight = np.where(counted, decisions.stake_before_news_cents / np.maximum(decisions.sized_cents, 1), 0)
    starts = [day.start for day in board.days]
    return Daily(*(np.add.reduceat(values, starts, axis=1) for values in (weight * np.nan_to_num(score), weight)))


def _gain(name: str, daily: Daily, without: Daily) -> dict[str, Floats]:
    """For each agent, and last for all of them.

    There each keeps the weight that it had without memory: else thinning out a weak agent's bets, even at random,
    would pass for a gain.
    """
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = without.weights.sum(axis=1) / without.weights.sum()
        influences = daily_influence(*daily) - daily_influence(*without)
        mean, gain, influence = (
            np.concatenate([values, [shares @ np.nan_to_num(values)]])
            for values in (daily.mean(), daily.mean() - without.mean(), influences)
        )
    margin = standard_errors_at_one_look() * np.linalg.norm(influence, axis=1)
    return {name: mean, f"{name}_gain": gain, f"{name}_gain_low": gain - margin, f"{name}_gain_high": gain + margin}


def _with_verdicts(table: pd.DataFrame) -> pd.DataFrame:
    has_clv = table["clv_gain"].notna()
    gains, highs = (table[f"clv_{name}"].where(has_clv, table[f"roi_{name}"]) for name in ("gain", "gain_high"))
    compared = int(((table["memory"] != "none") & gains.notna()).sum())
    wider = standard_errors_at_one_look(compared) / standard_errors_at_one_look()

    def verdict(memory: str, changed: int, gain: float, high: float) -> str:
        if memory == "none":
            return ""
        if math.isnan(gain):
            return "no settled bets"
        if abs(gain) <= wider * (high - gain):
            return "no measurable effect" if changed else "changed nothing"
        return "helps" if gain > 0 else "hurts"

    verdicts = list(map(verdict, table["memory"], table["changed"], gains, highs))
    return table.assign(verdict=verdicts, judged_on=np.where(has_clv, "clv", "returns"))
