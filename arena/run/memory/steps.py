"""Where the day and the backtest meet memory."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agents.definition import Agent
from agents.engine.advice import Advice
from agents.engine.board import Board
from agents.engine.columns import board_traits
from agents.engine.selection import Picks, picks_of
from arena.context import Arena
from arena.db.connection import Connection
from arena.errors import ArenaError
from arena.run.memory.live import review_live, save_lesson_book
from arena.run.memory.questions import post_lab_questions
from arena.run.memory.search import embed_live
from arena.run.memory.strategist import consult_strategist
from memory.advice import advise, mark_rows, recall_rows
from memory.adviser import BacktestAdviser
from memory.bets import Bets, prospects, read_bets
from memory.frames import add_new_rows, copy_frame
from memory.lessons.review import LessonBook, learns
from memory.lessons.store import read_lessons
from memory.log import LIVE
from memory.recall.similar import recall_stored
from memory.recall.situations import situation_rows


def live_advice(arena: Arena, agents: Sequence[Agent], board: Board, picks: Picks | None = None) -> Advice:
    """Lessons and recall for a decision round, from what was promoted and settled by its moment. It writes nothing."""
    advice, moment = Advice.neutral(len(agents), len(board.turns)), _moment_of(board)
    lesson_book, traits = LessonBook(read_lessons(arena.conn, LIVE, moment)), board_traits(board)
    for row, agent in enumerate(agents):
        lessons = lesson_book.open_lessons(agent)
        if lessons or learns(agent):
            recall = partial(recall_stored, arena.conn, LIVE, agent, moment) if learns(agent) else None
            settled = partial(read_bets, arena.conn, LIVE, agent, moment)
            advise(advice, row, Bets(prospects(agent, board, traits, picks_of(picks, row))), lessons, recall, settled)
    return advice


def record_live(
    arena: Arena, agents: Sequence[Agent], board: Board, advice: Advice, rows: pd.DataFrame, picks: Picks | None = None
) -> None:
    """Store what makes these new decisions memories, and what memory did to them. Call it in their transaction."""
    # The first round to decide a game in a window fixes its situation, so that an earlier recall stays as it was.
    add_new_rows(arena.conn, "situations", situation_rows(LIVE, board, rows["turn"].unique()))
    _record_recall(arena.conn, LIVE, agents, advice, rows)
    lesson_book = LessonBook(read_lessons(arena.conn, LIVE, _moment_of(board)))
    for row, agent in enumerate(agents):
        if lessons := lesson_book.open_lessons(agent):
            table = prospects(agent, board, board_traits(board), picks_of(picks, row))
            its_rows = rows[rows["agent"] == agent.name]
            table["is_bet"] = np.isin(table["turn"], its_rows.loc[its_rows["sized_cents"] > 0, "turn"])
            table["is_short"] = np.isin(table["turn"], its_rows.loc[its_rows["reason"] == "no_edge", "turn"])
            if len(touched := mark_rows((lesson, Bets(table).in_reach()) for lesson in lessons)):
                add_new_rows(arena.conn, "lesson_marks", touched.assign(run=LIVE))


def record_situations(conn: Connection, run: str, board: Board, turns: NDArray[np.intp]) -> None:
    """Replace a backtest's situations with those of these turns."""
    conn.execute("DELETE FROM situations WHERE run = %s", [run])
    copy_frame(conn, "situations", situation_rows(run, board, turns))
    conn.execute("ANALYZE situations")


def record_backtest(conn: Connection, run: str, adviser: BacktestAdviser, rows: pd.DataFrame) -> None:
    """Store a backtest's recalls and lessons. Call it in the run's transaction."""
    _record_recall(conn, run, adviser.agents, adviser.advice, rows)
    if adviser.lesson_book and adviser.lesson_book.lessons:
        end = datetime.max.replace(tzinfo=UTC)
        settled = {agent.name: adviser.settled(agent, end) for agent in adviser.learners.values()}
        save_lesson_book(conn, run, adviser.lesson_book, settled)
        copy_frame(conn, "lesson_marks", mark_rows(adviser.stints()).assign(run=run))


def run_lab(arena: Arena) -> str:
    """The live lab's day, after settling. Safe to repeat; a step that fails is named once the others are done."""
    said, failures = [], []
    for step in (review_live, embed_live, consult_strategist, post_lab_questions):
        try:
            said.append(step(arena))
        except ArenaError as error:
            failures.append(str(error))
    if failures:
        raise ArenaError(" ".join(failures))
    return " ".join(filter(None, said))


def _record_recall(conn: Connection, run: str, agents: Sequence[Agent], advice: Advice, rows: pd.DataFrame) -> None:
    if advice.marked:
        marked = recall_rows(advice, [agent.name for agent in agents], rows).assign(run=run)
        copy_frame(conn, "recall_marks", marked[["run", "game_id", "agent", "subject"]])
        if advice.memories:
            copy_frame(conn, "recalls", marked.dropna())


def _moment_of(board: Board) -> datetime:
    return board.turns["moment"].min().to_pydatetime()
