"""Memory for a backtest: the live run's lab and recall rule, fed from arrays and not from the log.

Every prospective bet's closing line value is worked out beforehand, in one pass. The lab and recall are only ever
handed `settled(agent, moment)`, the rows whose results were known by then.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

import numpy as np
import pandas as pd

from agents.definition import Agent
from agents.engine.advice import Advice
from agents.engine.board import Board
from agents.engine.columns import board_traits
from agents.engine.decisions import Decisions
from agents.engine.reasons import CODES
from memory.advice import advise
from memory.bets import Bets, prospects, seconds
from memory.lessons.review import LessonBook, learns
from memory.lessons.rule import Lesson
from memory.recall.similar import recall_in_memory
from models.arrays import moments
from models.markets.close import closes
from models.markets.packed import Quotes


class BacktestAdviser:
    """For `season.play`. With no lesson book there are no lessons; `advice` holds all that it has advised."""

    def __init__(
        self,
        agents: Sequence[Agent],
        board: Board,
        quotes: Quotes,
        results: pd.DataFrame,
        lesson_book: LessonBook | None,
        recalls: bool = True,
    ) -> None:
        self.agents, self.board, self.lesson_book, self.recalls = agents, board, lesson_book, recalls
        self.advice = Advice.neutral(len(agents), len(board.turns))
        self.learners = {row: agent for row, agent in enumerate(agents) if learns(agent)}
        self.prospects: dict[str, Bets] = {}
        self._moments = seconds(board.column("moment"))
        if not self.learners:
            return
        traits = board_traits(board)
        tables = {agent.name: prospects(agent, board, traits) for agent in self.learners.values()}
        offers = np.unique(np.concatenate([table["offer"] for table in tables.values()]))
        clv = closes(board.offer_bets(offers), quotes, results, with_prices=False)["clv"].to_numpy(float)
        known_at = seconds(moments(results.set_index("game_id")["result_known_at"].reindex(board.column("game_id"))))
        for name, table in tables.items():
            table["clv"] = clv[offers.searchsorted(table["offer"])]
            table["remembered_at"] = np.where(np.isnan(table["clv"]), np.nan, known_at[table["turn"]])
            self.prospects[name] = Bets(table)

    def settled(self, agent: Agent, moment: datetime) -> Bets:
        its = self.prospects[agent.name].table
        return Bets(
            its, np.flatnonzero((its["remembered_at"] <= moment.timestamp()) & (its["is_bet"] | its["is_short"]))
        )

    def advise(self, turns: slice) -> Advice | None:
        if not self.learners:
            return None
        now = datetime.fromtimestamp(self._moments[turns.start], UTC)
        settled = {agent.name: self.settled(agent, now) for agent in self.learners.values()}
        if self.lesson_book:
            self.lesson_book.review(list(self.learners.values()), settled, now)
        for row, agent in self.learners.items():
            if len(today := self._on(agent, turns)):
                lessons = self.lesson_book.open_lessons(agent) if self.lesson_book else []
                recall = partial(recall_in_memory, settled[agent.name]) if self.recalls else None
                marked = advise(self.advice, row, today, lessons, recall, partial(settled.__getitem__, agent.name))
                today.table["is_marked"][today.rows[marked]] = True
        return self.advice.part(turns)

    def observe(self, turns: slice, decisions: Decisions) -> None:
        for row, agent in self.learners.items():
            today = self._on(agent, turns)
            places = today["turn"] - turns.start
            today.table["is_bet"][today.rows] = decisions.sized_cents[row, places] > 0
            today.table["is_short"][today.rows] = decisions.reason[row, places] == CODES["no_edge"]

    def stints(self) -> Iterator[tuple[Lesson, Bets]]:
        """Each lesson in each of its stages, with its agent's bets and near misses of that time."""
        if not self.lesson_book:
            return
        ended: dict[int, datetime] = {}
        for change in reversed(self.lesson_book.changes):
            lesson = replace(self.lesson_book.lessons[change.lesson], stage=change.stage)
            decided = self.prospects[lesson.agent].since(change.changed_at).in_reach()
            if change.stage != "retired":
                yield lesson, decided.before(ended[lesson.number]) if lesson.number in ended else decided
            ended[lesson.number] = change.changed_at

    def _on(self, agent: Agent, turns: slice) -> Bets:
        its = self.prospects[agent.name]
        return its.where(slice(*its["turn"].searchsorted([turns.start, turns.stop])))
