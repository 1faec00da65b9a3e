"""Trying one agent on a run's games, quickly and without logging its bets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
import pandas as pd

from agents.definition import Agent
from agents.engine.board import Board
from agents.engine.reasons import REASON_NAMES
from agents.engine.season import play
from arena.context import Arena
from arena.db.connection import Connection
from arena.facts.my_tables import table_names
from arena.facts.reader import read_games, read_many_quotes, read_starters
from arena.research.tried import count_trials
from arena.roster.entrants import current_roster
from arena.roster.filters import check_columns
from arena.run.boards import run_board
from arena.run.forecasters import with_forecasters
from arena.run.my_columns import with_these_tables
from arena.run.own_turns import playing, with_own_turns
from arena.run.settlement import against_the_close
from arena.settings import Settings
from memory.adviser import BacktestAdviser
from memory.bets import Bets
from memory.lessons.review import LessonBook, learns
from memory.lessons.store import read_lessons
from memory.log import LIVE
from models.forecaster import HOUSE
from models.markets.packed import Quotes


@dataclass(frozen=True)
class PlayedGames:
    """A run's games, with their results and prices."""

    board: Board
    results: pd.DataFrame
    quotes: Quotes
    starters: pd.DataFrame
    settings: Settings


@dataclass(frozen=True)
class Trial:
    picks: int
    profit: float
    roi: float
    roi_high: float  # the high end of its plain 95% interval
    roi_at_close: float
    clv: float
    skips: dict[str, int]
    curve: pd.DataFrame  # step, game_date, dollars: the profit so far after each day with games


def load_played_games(arena: Arena, run: str) -> PlayedGames | None:
    board = run_board(arena, run)
    if board is None:
        return None
    seasons = board.turns["season"].unique().tolist()
    quotes = read_many_quotes(arena.conn, arena.now(), seasons=seasons)
    board = with_forecasters(
        arena, board, playing(current_roster(arena), quotes), quotes, plays_on=True, live=run == LIVE
    )
    board = with_these_tables(arena, board, table_names(arena.conn))
    results, starters = (read(arena.conn, arena.now(), seasons=seasons) for read in (read_games, read_starters))
    return PlayedGames(board, results, quotes, starters, arena.settings)


def with_its_trust(arena: Arena, run: str, games: PlayedGames, agent: Agent) -> PlayedGames:
    """A run holds the trust that the house has earned. Another forecaster's is learned when an agent asks for it."""
    if agent.trust != "learned" or agent.forecaster == HOUSE:
        return games
    board = with_forecasters(arena, games.board, [agent], games.quotes, plays_on=True, live=run == LIVE)
    return replace(games, board=board)


class _LessonsAsTheyStood(LessonBook):
    """A run's lessons at each moment of it. It learns nothing, as most lessons come of the whole roster's play."""

    def __init__(self, conn: Connection, run: str) -> None:
        super().__init__()
        self._conn, self._run = conn, run
        query = "SELECT DISTINCT changed_at FROM lesson_changes WHERE run = %s"
        self._coming = [moment for (moment,) in conn.execute(query, [run])]

    def review(self, agents: Sequence[Agent], settled: Mapping[str, Bets], now: datetime) -> None:
        if any(moment <= now for moment in self._coming):
            self._coming = [moment for moment in self._coming if moment > now]
            self.lessons = read_lessons(self._conn, self._run, now)


def try_agent(conn: Connection, played_games: PlayedGames, agent: Agent, like: tuple[str, str] | None = None) -> Trial:
    """What a backtest of the agent would log. It counts as tried on those seasons.

    With memory on, it uses its own recall, and the lessons of the agent that it is `like`: a run and a name.
    """
    check_columns(conn, [agent])
    agent = agent.model_copy(update={"name": like[1]}) if like else agent
    board = with_own_turns(
        played_games.board, [agent], played_games.quotes, played_games.starters, played_games.settings
    )
    count_trials(conn, [agent], board.turns["season"].unique())
    adviser = None
    if learns(agent):
        lessons = _LessonsAsTheyStood(conn, like[0]) if like else None
        adviser = BacktestAdviser([agent], board, played_games.quotes, played_games.results, lessons)
    decisions = play([agent], board, played_games.results, adviser)
    turns = np.flatnonzero(decisions.picked[0])
    bets = board.offer_bets(decisions.offer[0, turns]).reset_index(drop=True)
    bets = bets.assign(stake_cents=decisions.stake_cents[0, turns], game_date=board.column("game_date")[turns])
    bets["decided_at"] = board.turns["moment"].array[turns]
    graded = against_the_close(bets, played_games.results, played_games.quotes)
    bets = bets.join(graded.drop(columns="outcome").astype(float).where(graded["outcome"] != "void"))
    days = pd.Index(np.unique(board.column("game_date")), name="game_date")
    so_far = bets.groupby("game_date")["profit_cents"].sum().reindex(days, fill_value=0).cumsum() / 100
    skipped = pd.Series(decisions.reason[0, decisions.decided[0] & ~decisions.picked[0]]).value_counts()
    roi = _return_on_stakes(bets, "profit_cents")
    return Trial(
        picks=len(bets),
        profit=bets["profit_cents"].sum() / 100,
        roi=roi,
        roi_high=roi + _margin(conn, bets),
        roi_at_close=_return_on_stakes(bets, "closing_profit_cents"),
        clv=bets["clv"].mean(),
        skips={REASON_NAMES[code]: count for code, count in skipped.items()},
        curve=so_far.rename("dollars").reset_index().reset_index(names="step"),
    )


def _margin(conn: Connection, bets: pd.DataFrame) -> float:
    """Half the return's plain 95% interval, by the standings' own formula."""
    days = bets.dropna(subset="profit_cents").groupby("game_date")[["profit_cents", "stake_cents"]].sum()
    x, n = days.to_numpy(float).T
    sums = [float(value) for value in (len(days), x.sum(), n.sum(), x @ x, x @ n, n @ n)]
    return float(conn.execute("SELECT coalesce(margin_of(%s), 'NaN')", [sums]).fetchall()[0][0])


def _return_on_stakes(bets: pd.DataFrame, profit: str) -> float:
    staked = bets.loc[bets[profit].notna(), "stake_cents"].sum()
    return bets[profit].sum() / staked if staked else float("nan")
