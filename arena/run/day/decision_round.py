"""A decision round: the agents decide some of one day's games, in one window, from the facts that are stored.

1. Forecast the games and judge their news. That can take a while, and is harmless to repeat.
2. Ask each other forecaster and each Python strategy, once. That can take a while too.
3. Read the clock again, so that a game that began meanwhile counts as started and its price as in play.
4. In one transaction, decide whatever is still undecided and log it with its forecasts and inputs.
"""

from collections.abc import Container, Mapping, Sequence
from dataclasses import asdict, replace
from datetime import date, datetime
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from agents.custom import Answer, Pick
from agents.definition import Agent
from agents.engine.bankroll import Bankrolls
from agents.engine.board import Board
from agents.engine.selection import Picks, select
from arena.context import Arena
from arena.facts.lookback import lookback
from arena.facts.reader import read_facts, read_games, read_quotes
from arena.forecasts.beliefs import log_live_beliefs
from arena.forecasts.walk_forward import ask, forecast
from arena.ingest.rehearsal import check_clock, mark_database
from arena.roster.entrants import current_roster
from arena.roster.pauses import paused
from arena.run.day.jobs import the_day
from arena.run.forecasters import ASKED, log_other_forecasts, with_forecasters
from arena.run.memory.steps import live_advice, record_live
from arena.run.news.signals import live_signals
from arena.run.snapshot import Snapshot
from arena.run.turns import make_board, make_turns
from features.catalogue import FEATURE_NAMES
from memory.frames import read_frame
from memory.log import LIVE, add_decisions, add_predictions, agent_versions
from models.forecaster import HOUSE


def decide_round(
    arena: Arena, game_ids: Sequence[str], window: str, outside: tuple[Agent, Mapping[str, Pick]] | None = None
) -> pd.DataFrame:
    """Let the roster decide, and return the rows that were logged.

    With `outside`, an agent and its picks by game, only that agent decides and the roster's turn is not used up.
    """
    with the_day(arena):
        check_clock(arena)
        agents = [outside[0]] if outside else [agent for agent in current_roster(arena) if not agent.outside]
        asked_at = arena.now()
        games = read_games(arena.conn, asked_at, game_ids=game_ids).sort_values("game_id", ignore_index=True)
        games["moment"] = pd.Series(asked_at, games.index, "datetime64[us, UTC]")
        day = games["game_date"].iloc[0].date()
        facts = read_facts(arena.conn, lookback(day.year), asked_at)
        forecasts = forecast(arena, facts, games[["game_id", "moment", "game_date"]].assign(window=window))
        turns = make_turns(arena, forecasts)
        signals = live_signals(arena, turns.join(forecasts[list(FEATURE_NAMES)]), facts)
        answers = cache(lambda name: ask(arena, forecasts[[*ASKED, *FEATURE_NAMES]], name))

        def board_at(moment: datetime) -> Board:
            turns["moment"] = pd.Series(moment, turns.index, "datetime64[us, UTC]")
            turns["has_started"] = (turns["moment"] >= turns["starts_at"]) | (games["status"] != "scheduled")
            quotes = read_quotes(arena.conn, moment, game_ids=game_ids)
            board = make_board(arena, turns, forecasts, signals, quotes)
            return with_forecasters(arena, board, agents, quotes, answers, plays_on=True)

        order = turns["game_id"].tolist()
        undecided = _undecided(arena, agents, order)
        held = paused(arena, [agent.name for agent in agents])
        picks: Picks = {(0, order.index(game_id)): pick for game_id, pick in outside[1].items()} if outside else {}
        if any(agent.strategy or agent.forecaster != HOUSE for agent in agents):
            picks = {**picks} | _ask_strategies(arena, agents, board_at(arena.now()), undecided, held)

        now = arena.now()
        board = board_at(now)
        bankrolls = _bankrolls(arena, agents, day, now, held)
        snapshot = Snapshot(agents, board, bankrolls, undecided, live_advice(arena, agents, board, picks), picks)
        rows = snapshot.decide()
        rows["rationale"] = [arena.settings.without_keys(text) for text in rows["rationale"]]
        with arena.conn.transaction():
            if not outside:
                _log_forecasts(arena, forecasts, window)
                log_other_forecasts(arena.conn, LIVE, board)
                log_live_beliefs(arena, board.turns)
            [(decision_round,)] = arena.conn.execute(
                """INSERT INTO decision_rounds (game_date, decision_window, decided_at, game_ids, is_outside, inputs)
                   VALUES (%s, %s, %s, %s, %s, %b) RETURNING decision_round""",
                [day, window, now, order, bool(outside), snapshot.to_bytes()],
            )
            if len(rows):
                mark_database(arena)
                add_decisions(
                    arena.conn, LIVE, rows.assign(decision_round=decision_round), agent_versions(arena.conn, agents)
                )
                record_live(arena, agents, board, snapshot.advice, rows, picks)
    return rows


def _ask_strategies(
    arena: Arena, agents: Sequence[Agent], board: Board, undecided: np.ndarray, held: Container[str]
) -> dict[tuple[int, int], Answer]:
    """Their answers are stored with the decision round, so any key is taken out of them."""
    picks = {}
    for row, agent in enumerate(agents):
        if agent.strategy and agent.name not in held:
            for turn, answer in select(agent, board, undecided[row]).answers.items():
                texts = {name: text for name, text in asdict(answer).items() if isinstance(text, str)}
                scrubbed: dict[str, Any] = {name: arena.settings.without_keys(text) for name, text in texts.items()}
                picks[row, turn] = replace(answer, **scrubbed)
    return picks


def _undecided(arena: Arena, agents: Sequence[Agent], game_ids: list[str]) -> np.ndarray:
    query = "SELECT agent, game_id FROM decisions WHERE run = 'live' AND game_id = ANY(%s)"
    decided = set(arena.conn.execute(query, [game_ids]))
    return np.array([[(agent.name, game_id) not in decided for game_id in game_ids] for agent in agents])


def _bankrolls(arena: Arena, agents: Sequence[Agent], day: date, now: datetime, held: Container[str]) -> Bankrolls:
    """From the season's real record as it stood at these agents' first decision round of the day, and no later."""
    names = [agent.name for agent in agents]
    [(opened_at,)] = arena.conn.execute(
        """SELECT least(min(decided_at), %s) FROM decisions JOIN games USING (game_id)
           WHERE run = 'live' AND game_date = %s AND decision_round IS NOT NULL AND agent = ANY(%s)""",
        [now, day, names],
    )
    bets = read_frame(
        arena.conn,
        """SELECT l.agent, l.game_date, l.sized_cents, l.stake_cents, g.result_known_at,
                  CASE WHEN l.settled_at > %(opened_at)s THEN NULL
                       WHEN l.corrected_at > %(opened_at)s THEN d.profit_cents
                       ELSE l.profit_cents END AS profit_cents
           FROM ledger l JOIN decisions d USING (run, game_id, agent) JOIN games g USING (game_id)
           WHERE run = 'live' AND l.season = %(season)s AND l.sized_cents > 0 AND NOT l.back_calculated""",
        {"opened_at": opened_at, "season": day.year},
    )
    return Bankrolls.from_log(names, bets, day, opened_at, [name in held for name in names])


def _log_forecasts(arena: Arena, forecasts: pd.DataFrame, window: str) -> None:
    """A forecast that a decision used stays. One that nobody could act on gives way to the newer."""
    chosen = {"window": window, "game_ids": forecasts["game_id"].tolist()}
    for table in ("predictions", "other_forecasts"):
        arena.conn.execute(
            f"""DELETE FROM {table} p
                WHERE run = 'live' AND decision_window = %(window)s AND game_id = ANY(%(game_ids)s)
                AND NOT EXISTS (SELECT FROM decisions d JOIN decision_rounds s USING (decision_round)
                                WHERE (d.run, d.game_id, d.decision_window) = (p.run, p.game_id, p.decision_window)
                                AND NOT s.is_outside)""",
            chosen,
        )
    kept = arena.conn.execute(
        """SELECT game_id FROM predictions
           WHERE run = 'live' AND decision_window = %(window)s AND game_id = ANY(%(game_ids)s)""",
        chosen,
    )
    add_predictions(arena.conn, LIVE, forecasts[~forecasts["game_id"].isin([game_id for (game_id,) in kept])])
