"""Lessons and recall, turned into the engine's advice. Live days and backtests both come through here."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd

from agents.engine.advice import Advice
from memory.bets import Bets
from memory.lessons.evidence import touched_by
from memory.lessons.gate import recall_has_passed
from memory.lessons.rule import Lesson, apply_lessons
from memory.recall.similar import Recalled
from models.markets.offers import subjects

Recall = Callable[[Bets], Iterable[tuple[int, Recalled]]]


def advise(
    advice: Advice,
    row: int,
    prospects: Bets,
    lessons: Sequence[Lesson],
    recall: Recall | None,
    settled: Callable[[], Bets],
) -> list[int]:
    """Fill in the advice for the agent in this row, on the bets that it leans to. Returns those that recall marked."""
    cells = [
        (row, turn, side % 2) for turn, side in zip(prospects["turn"].tolist(), prospects["side"].tolist(), strict=True)
    ]
    would_bet = prospects["shortfall"] <= 0
    for position, effect in apply_lessons(lessons, prospects).items():
        if would_bet[position] or effect.edge_shift:
            cell = cells[position]
            advice.edge_shift[cell], advice.lesson_multiplier[cell] = effect.edge_shift, effect.multiplier
            advice.lesson_notes[cell] = effect.note
            would_bet[position] = effect.multiplier > 0 and effect.edge_shift <= 0
    asked = np.flatnonzero(would_bet)
    if not recall or not len(asked):
        return []
    marked = {int(asked[position]): found for position, found in recall(prospects.where(asked)) if found.verdict}
    advice.marked.update(cells[position] for position in marked)
    if marked and recall_has_passed(settled()):
        for position, (games, verdict) in marked.items():
            assert verdict
            advice.recall_multiplier[cells[position]], advice.recall_notes[cells[position]] = verdict
            advice.memories[cells[position]] = tuple(games)
    return list(marked)


def mark_rows(stints: Iterable[tuple[Lesson, Bets]]) -> pd.DataFrame:
    """Rows of `lesson_marks`: the bets and near misses that each lesson changed in that stage, or would have."""
    marks = []
    for lesson, decided in stints:
        touched = decided.where(touched_by(lesson.rule, decided))
        games = zip(touched["game_id"], touched["subject"], lesson.acts_on(touched), strict=True)
        marks += [(game_id, subject, lesson.number, lesson.stage, acted) for game_id, subject, acted in games]
    return pd.DataFrame(marks, columns=["game_id", "subject", "lesson", "stage", "acted"])


def recall_rows(advice: Advice, names: Sequence[str], rows: pd.DataFrame) -> pd.DataFrame:
    """The logged bets that recall marked: rows of `recall_marks` and, where they have `memories`, of `recalls`."""
    games = {cell: "{" + ",".join(games) + "}" for cell, games in advice.memories.items()}
    recalled = pd.DataFrame(
        [(names[cell[0]], cell[1], advice.recall_multiplier[cell], games.get(cell)) for cell in sorted(advice.marked)],
        columns=["agent", "turn", "multiplier", "memories"],
    ).astype({"agent": "str", "turn": int})
    bets = rows.assign(subject=subjects(rows)).loc[rows["sized_cents"] > 0, ["agent", "turn", "game_id", "subject"]]
    return bets.merge(recalled).drop(columns="turn")
