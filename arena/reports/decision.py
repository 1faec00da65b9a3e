"""All that stands behind one decision."""

from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, NamedTuple

import pandas as pd

from agents.definition import Agent
from agents.engine.rails import OFFER_RAILS, STAKE_RAILS
from agents.engine.reasons import REASONS
from agents.explain.drivers import Driver
from agents.explain.filters import name_in_words
from agents.explain.why import measure_of, uses_its_model
from arena.db.connection import Connection
from arena.facts.doubleheaders import DOUBLEHEADER_GAME
from arena.forecasts.reasons import drivers_of, rules_of
from arena.reports.lesson_log import memories_used
from arena.reports.news.judgements import judgements
from arena.reports.slate import games_as_known
from memory.frames import read_frame
from models.markets.declared import MARKETS

# These two can refuse where there is no price to look at.
RAILS_WITHOUT_PRICE = ("paused", "game_started")
LESSONS = """
    SELECT lesson, sentence, used.stage, acted FROM lesson_use_log used JOIN lesson_log USING (run, lesson)
    WHERE run = %s AND used.agent = %s AND game_id = %s AND coalesce(subject, '') = %s ORDER BY lesson
"""


class RailCheck(NamedTuple):
    rail: str
    meaning: str
    result: Literal["passed", "refused", "not reached"]


@dataclass(frozen=True)
class DecisionDetail:
    decision: Any  # a row of decision_log
    rules: Agent  # as they were when it decided
    others: pd.DataFrame  # the game's other rows
    game: Any  # a row of `games_as_known` at the decision's moment
    score: tuple[str, int | None, int | None]  # today's status, visitors' runs, home runs
    counted: float | None  # what its market is graded on, where that is not the final score
    trained_through: date | None
    drivers: list[Driver]  # the largest first; none where no model played a part
    prices: pd.DataFrame  # rows of price_log for its market, subject and side, up to first pitch
    judgement: dict[str, Any] | None  # the one in force when it was decided
    rails: list[RailCheck]
    lessons: pd.DataFrame  # lesson, sentence, stage, acted: those that changed it, or would have
    memories: pd.DataFrame  # the decisions that it recalled, where they trimmed or stopped the bet


def read_decision(
    conn: Connection, run: str, game_id: str, agent: str, subject: str = "", bet: str = ""
) -> DecisionDetail | None:
    """`bet` numbers a person's several bets on one thing. With no subject, the agent's largest bet on the game."""
    if "\0" in run + game_id + agent + subject:
        return None
    query = f"""SELECT *, {DOUBLEHEADER_GAME} FROM decision_log d WHERE run = %s AND game_id = %s
               ORDER BY is_control, stake DESC, agent, subject"""
    everyone = read_frame(conn, query, [run, game_id])
    its = everyone[(everyone.agent == agent) & ((everyone.subject == subject) | (not subject))]
    its = its[its.bet_number.astype(str) == (bet or "1")]
    decision: Any = next(its.itertuples(), None)
    if decision is None:
        return None
    subject = "" if pd.isna(decision.subject) else decision.subject
    [rules] = rules_of(conn, its.head(1))
    [game] = games_as_known(conn, run, [game_id], decision.decided_at, rules.forecaster).itertuples()
    [score] = conn.execute("SELECT status, away_runs, home_runs FROM games WHERE game_id = %s", [game_id])
    prices = read_frame(
        conn,
        """SELECT book, line, price, known_at FROM price_log
           WHERE game_id = %s AND market = %s AND coalesce(subject, '') = %s AND side = %s AND known_at <= %s
           ORDER BY known_at, book, line""",
        [game_id, decision.market, subject, None if pd.isna(decision.side) else decision.side, game.starts_at],
    )
    judged = [found for found in judgements(conn, game_id, run) if found["judged_at"] <= decision.decided_at]
    return DecisionDetail(
        decision,
        rules,
        everyone.drop(decision.Index),
        game,
        score,
        _counted(conn, decision, subject),
        *_forecast(conn, its.head(1), rules),
        prices,
        judged[-1] if judged else None,
        rail_checks(decision.reason, has_price=not pd.isna(decision.price)),
        read_frame(conn, LESSONS, [run, agent, game_id, subject]),
        memories_used(conn, run, agent, game_id, subject),
    )


def _counted(conn: Connection, decision: Any, subject: str) -> float | None:
    market = MARKETS[decision.market]
    if not market.label or decision.outcome not in ("won", "lost", "push"):
        return None
    query = f"SELECT ({market.score_sql})::float8 FROM games g, (SELECT %s::text AS subject) l WHERE game_id = %s"
    return conn.execute(query.encode(), [subject, decision.game_id]).fetchall()[0][0]


def _forecast(conn: Connection, row: pd.DataFrame, rules: Agent) -> tuple[date | None, list[Driver]]:
    decision: Any = next(row.itertuples())
    query = """SELECT trained_through, home_win_probability, contributions FROM forecast_log
               WHERE run = %s AND game_id = %s AND decision_window = %s AND forecaster = %s"""
    found = conn.execute(query, [decision.run, decision.game_id, decision.decision_window, rules.forecaster]).fetchone()
    trained_through, win, contributions = found or (None, None, [])
    [drivers] = drivers_of(conn, decision.run, row, [rules])
    if drivers or not uses_its_model(rules, decision) or measure_of(decision.market) != "win":
        return trained_through, drivers
    # Any other forecaster can only be quoted. Near its forecast, a push in log odds is this much chance.
    slope = (win or 0) * (1 - (win or 0)) * (1 if decision.side == "home" else -1)
    return trained_through, [Driver(name, name_in_words(name), slope * push, False) for name, push in contributions]


def rail_checks(reason: str, *, has_price: bool) -> list[RailCheck]:
    """The log keeps the first reason that held, so every rail before it passed, and those after it had no say."""
    order = list(REASONS)
    passed = order[: order.index(reason)] if reason in REASONS else []
    return [
        RailCheck(
            name,
            REASONS[name],
            "refused"
            if name == reason
            else "passed"
            if name in passed and (has_price or name in RAILS_WITHOUT_PRICE)
            else "not reached",
        )
        for name in [*OFFER_RAILS, *STAKE_RAILS]
    ]
