"""Where the day and the backtest meet memory."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial

import numpy as np
import pandas as pd

from agents.advice import Advice
from agents.board import Board
from agents.columns import board_traits
from agents.definition import Agent
from agents.selection import Picks, picks_of
from arena.context import Arena
from arena.db.connection import Connection
from arena.errors import ArenaError
from arena.lab.adviser import BacktestAdviser
from arena.lab.counsel import counsel, mark_rows, recall_rows
from arena.lab.live import review_live, save_notebook
from arena.lab.notebook import Notebook, learns
from arena.lab.search import embed_live
from arena.lab.strategist import consult_strategist
from memory.bets import Bets, prospects, read_bets
from memory.frames import add_new_rows, copy_frame
from memory.lessons import read_lessons
from memory.log import LIVE
from memory.recall import recall_stored
from memory.situations import situation_rows


def live_advice(arena: Arena, agents: Sequence[Agent], board: Board, picks: Picks | None = None) -> Advice:
    """Lessons and recall for a sitting, from what was promoted and settled by its moment. It writes nothing."""
    advice, moment = Advice.neutral(len(agents), len(board.turns)), _moment_of(board)
    notebook, traits = Notebook(read_lessons(arena.conn, LIVE, moment)), board_traits(board)
    for row, agent in enumerate(agents):
        lessons = notebook.open_lessons(agent)
        if lessons or learns(agent):
            recall = partial(recall_stored, arena.conn, LIVE, agent, moment) if learns(agent) else None
            settled = partial(read_bets, arena.conn, LIVE, agent, moment)
            counsel(advice, row, Bets(prospects(agent, board, traits, picks_of(picks, row))), lessons, recall, settled)
    return advice


def record_live(
    arena: Arena, agents: Sequence[Agent], board: Board, advice: Advice, rows: pd.DataFrame, picks: Picks | None = None
) -> None:
    """Store what makes these new decisions memories, and what memory did to them. Call it in their transaction."""
    # The first sitting to decide a game in a window fixes its situation, so that an earlier recall stays as it was.
    add_new_rows(arena.conn, "situations", situation_rows(LIVE, board, rows["turn"].unique()))
    _record_recall(arena.conn, LIVE, agents, advice, rows)
    notebook = Notebook(read_lessons(arena.conn, LIVE, _moment_of(board)))
    for row, agent in enumerate(agents):
        if lessons := notebook.open_lessons(agent):
            table = prospects(agent, board, board_traits(board), picks_of(picks, row))
            its_rows = rows[rows["agent"] == agent.name]
            table["is_bet"] = np.isin(table["turn"], its_rows.loc[its_rows["sized_cents"] > 0, "turn"])
            table["is_short"] = np.isin(table["turn"], its_rows.loc[its_rows["reason"] == "no_edge", "turn"])
            if len(touched := mark_rows((lesson, Bets(table).in_reach()) for lesson in lessons)):
                copy_frame(arena.conn, "lesson_marks", touched.assign(run=LIVE))


def record_backtest(conn: Connection, run: str, board: Board, adviser: BacktestAdviser, rows: pd.DataFrame) -> None:
    """Store a backtest's situations, recalls and lessons. Call it in the run's transaction."""
    copy_frame(conn, "situations", situation_rows(run, board, rows["turn"].unique()))
    _record_recall(conn, run, adviser.agents, adviser.advice, rows)
    if adviser.notebook and adviser.notebook.lessons:
        end = datetime.max.replace(tzinfo=UTC)
        settled = {agent.name: adviser.settled(agent, end) for agent in adviser.learners.values()}
        save_notebook(conn, run, adviser.notebook, settled)
        copy_frame(conn, "lesson_marks", mark_rows(adviser.stints()).assign(run=run))
    conn.execute("ANALYZE situations")


def run_lab(arena: Arena) -> str:
    """The live lab's day, after settling. Safe to repeat; a step that fails is named once the others are done."""
    said, failures = [], []
    for step in (review_live, embed_live, consult_strategist):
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
        copy_frame(conn, "recall_marks", marked[["run", "game_id", "agent"]])
        if advice.memories:
            copy_frame(conn, "recalls", marked.dropna())


def _moment_of(board: Board) -> datetime:
    return board.turns["moment"].min().to_pydatetime()
