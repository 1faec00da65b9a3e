"""A decision round: the agents decide some of one day's games, in one window, from the facts that are stored.

1. Forecast the games and judge their news. That can take a while, and is harmless to repeat.
2. Ask each other forecaster and each Python strategy, once. That can take a while too.
3. Read the clock again. After a while, or if a game began meanwhile, lay the board anew as of that moment.
4. In one transaction, decide whatever is still undecided and log it with its forecasts and inputs.
"""

from collections.abc import Container, Sequence
from dataclasses import asdict, replace
from datetime import date, datetime, timedelta
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from agents.custom import Answer
from agents.definition import Agent
from agents.engine.bankroll import Bankrolls
from agents.engine.board import Board
from agents.engine.selection import Picks, select
from arena.context import Arena
from arena.facts.lookback import lookback
from arena.facts.reader import read_facts, read_games, read_quotes, read_starters
from arena.forecasts.beliefs import log_live_beliefs
from arena.forecasts.walk_forward import ask, forecast
from arena.ingest.rehearsal import check_clock, mark_database
from arena.roster.entrants import current_roster
from arena.roster.pauses import paused
from arena.run.day.due import LAST_CALL
from arena.run.day.jobs import the_day
from arena.run.exchange.house import post_house_orders
from arena.run.forecasters import ASKED, log_other_forecasts, with_forecasters
from arena.run.memory.steps import live_advice, record_live
from arena.run.news.signals import latest_signals, live_signals
from arena.run.own_turns import playing, with_own_turns
from arena.run.snapshot import Snapshot
from arena.run.turns import make_board, make_turns
from features.catalogue import FEATURE_NAMES
from memory.frames import read_frame
from memory.log import LIVE, add_decisions, add_predictions, agent_versions

A_WHILE = timedelta(seconds=5)
Named = dict[tuple[int, tuple[str, str | None]], Answer]  # by agent, and by game and subject


def decide_round(
    arena: Arena,
    game_ids: Sequence[str],
    window: str,
    *,
    only: Sequence[Agent] = (),
    looks_follow: bool = False,
) -> pd.DataFrame:
    """Let the roster decide, and return the rows that were logged.

    With `only`, those agents decide, the roster's turn is not used up, and the news is not judged anew.
    Where `looks_follow`, the window `any` stays open until the last call.
    """
    with the_day(arena):
        check_clock(arena)
        agents = [agent for agent in only or current_roster(arena) if not agent.outside]
        asked_at = arena.now()
        agents = playing(agents, read_quotes(arena.conn, asked_at, game_ids=game_ids))
        starters = read_starters(arena.conn, asked_at, game_ids=game_ids)
        games = read_games(arena.conn, asked_at, game_ids=game_ids).sort_values("game_id", ignore_index=True)
        games["moment"] = pd.Series(asked_at, games.index, "datetime64[us, UTC]")
        day = games["game_date"].iloc[0].date()
        facts = read_facts(arena.conn, lookback(day.year), asked_at)
        forecasts = forecast(arena, facts, games[["game_id", "moment", "game_date"]].assign(window=window))
        turns = make_turns(arena, forecasts)
        if only:
            signals = latest_signals(arena, turns)
        else:
            signals = live_signals(arena, turns.join(forecasts[list(FEATURE_NAMES)]), facts)
        answers = cache(lambda name: ask(arena, forecasts[[*ASKED, *FEATURE_NAMES]], name))

        def board_at(moment: datetime) -> Board:
            turns["moment"] = pd.Series(moment, turns.index, "datetime64[us, UTC]")
            turns["has_started"] = (turns["moment"] >= turns["starts_at"]) | (games["status"] != "scheduled")
            quotes = read_quotes(arena.conn, moment, game_ids=game_ids)
            board = make_board(arena, turns, forecasts, signals, quotes)
            board = with_forecasters(arena, board, agents, quotes, answers, plays_on=True)
            board = with_own_turns(board, agents, quotes, starters, arena.settings, live=True)
            if looks_follow and "is_last" in board.turns:
                is_last = board.turns["is_last"] & (board.turns["starts_at"] - LAST_CALL <= moment)
                board = Board(board.turns.assign(is_last=is_last), board.offers, board.features)
            return board

        order = turns["game_id"].tolist()
        held = paused(arena, [agent.name for agent in agents])
        now = arena.now()
        board = board_at(now)
        named = _ask_strategies(arena, agents, board, held)
        if (later := arena.now()) > now + A_WHILE or (~turns["has_started"] & (turns["starts_at"] <= later)).any():
            now, board = later, board_at(later)
        undecided = _undecided(arena, agents, board)
        picks: Picks = {
            (row, turn): named[row, bet]
            for turn, bet in enumerate(_bets(board))
            for row, agent in enumerate(agents)
            if (row, bet) in named and board.turns_of(agent)[turn]
        }
        bankrolls = live_bankrolls(arena, agents, day, now, held)
        snapshot = Snapshot(agents, board, bankrolls, undecided, live_advice(arena, agents, board, picks), picks)
        rows = snapshot.decide()
        rows["rationale"] = [arena.settings.without_keys(text) for text in rows["rationale"]]
        with arena.conn.transaction():
            if not only:
                _log_forecasts(arena, forecasts, window)
                log_other_forecasts(arena.conn, LIVE, board.of_games())
                log_live_beliefs(arena, board.of_games().turns)
            [(decision_round,)] = arena.conn.execute(
                """INSERT INTO decision_rounds
                       (game_date, decision_window, decided_at, game_ids, is_outside, is_for_some, inputs)
                   VALUES (%s, %s, %s, %s, false, %s, %b) RETURNING decision_round""",
                [day, window, now, order, bool(only), snapshot.to_bytes()],
            )
            if len(rows):
                mark_database(arena)
                add_decisions(
                    arena.conn, LIVE, rows.assign(decision_round=decision_round), agent_versions(arena.conn, agents)
                )
                record_live(arena, agents, board, snapshot.advice, rows, picks)
        if not only:
            post_house_orders(arena, agents, board)
    return rows


def _ask_strategies(arena: Arena, agents: Sequence[Agent], board: Board, held: Container[str]) -> Named:
    """Their answers are stored with the decision round, so any key is taken out of them."""
    picks: Named = {}
    undecided, bets = _undecided(arena, agents, board), _bets(board)
    for row, agent in enumerate(agents):
        if agent.strategy and agent.name not in held:
            for turn, answer in select(agent, board, undecided[row]).answers.items():
                texts = {name: text for name, text in asdict(answer).items() if isinstance(text, str)}
                scrubbed: dict[str, Any] = {name: arena.settings.without_keys(text) for name, text in texts.items()}
                picks[row, bets[turn]] = replace(answer, **scrubbed)
    return picks


def _bets(board: Board) -> list[tuple[str, str | None]]:
    """Each turn's game and subject."""
    return [
        (game_id, subject or None) for game_id, subject in zip(board.column("game_id"), board.subjects, strict=True)
    ]


def _undecided(arena: Arena, agents: Sequence[Agent], board: Board) -> np.ndarray:
    query = "SELECT agent, game_id, subject FROM decisions WHERE run = 'live' AND game_id = ANY(%s)"
    decided, bets = set(arena.conn.execute(query, [board.column("game_id").tolist()])), _bets(board)
    return np.array([[(agent.name, *bet) not in decided for bet in bets] for agent in agents], bool)


def live_bankrolls(arena: Arena, agents: Sequence[Agent], day: date, now: datetime, held: Container[str]) -> Bankrolls:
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
           FROM ledger l JOIN decisions d USING (run, game_id, agent, bet_number) JOIN games g USING (game_id)
           WHERE run = 'live' AND l.season = %(season)s AND l.sized_cents > 0 AND NOT l.back_calculated
               AND l.subject IS NOT DISTINCT FROM d.subject""",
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
                                AND s.is_roster_turn)""",
            chosen,
        )
    kept = arena.conn.execute(
        """SELECT game_id FROM predictions
           WHERE run = 'live' AND decision_window = %(window)s AND game_id = ANY(%(game_ids)s)""",
        chosen,
    )
    add_predictions(arena.conn, LIVE, forecasts[~forecasts["game_id"].isin([game_id for (game_id,) in kept])])
