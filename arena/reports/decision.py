"""All that stands behind one decision."""

from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, NamedTuple

import pandas as pd

from agents.definition import Agent
from agents.engine.rails import OFFER_RAILS, STAKE_RAILS
from agents.engine.reasons import REASONS
from arena.db.connection import Connection
from arena.reports.lesson_log import memories_used
from arena.reports.news.judgements import judgements
from arena.reports.slate import games_as_known
from features.catalogue import FEATURES
from memory.frames import read_frame
from models.markets.declared import MARKETS

MEANINGS = {feature.name: feature.meaning for feature in FEATURES}
# These two can refuse where there is no price to look at.
RAILS_WITHOUT_PRICE = ("paused", "game_started")
LESSONS = """
    SELECT lesson, sentence, used.stage, acted FROM lesson_use_log used JOIN lesson_log USING (run, lesson)
    WHERE run = %s AND used.agent = %s AND game_id = %s AND coalesce(subject, '') = %s ORDER BY lesson
"""


class Contribution(NamedTuple):
    """One input's effect on the home club's log odds, and its size beside the largest one's."""

    feature: str
    meaning: str
    value: float | None
    log_odds: float
    share: float


class RailCheck(NamedTuple):
    rail: str
    meaning: str
    result: Literal["passed", "refused", "not reached"]


@dataclass(frozen=True)
class DecisionDetail:
    decision: Any  # a row of decision_log
    is_by_python: bool  # its agent runs the owner's own code
    takes_any_look: bool  # its agent's window is `any`
    forecaster: str
    others: pd.DataFrame  # the game's other rows
    game: Any  # a row of `games_as_known` at the decision's moment
    score: tuple[str, int | None, int | None]  # today's status, visitors' runs, home runs
    counted: float | None  # what its market is graded on, where that is not the final score
    trained_through: date | None
    contributions: list[Contribution]
    prices: pd.DataFrame  # rows of price_log for its market, subject and side, up to first pitch
    judgement: dict[str, Any] | None  # the one in force when it was decided
    rails: list[RailCheck]
    lessons: pd.DataFrame  # lesson, sentence, stage, acted: those that changed it, or would have
    memories: pd.DataFrame  # the decisions that it recalled, where they trimmed or stopped the bet


def read_decision(conn: Connection, run: str, game_id: str, agent: str, subject: str = "") -> DecisionDetail | None:
    """With no subject, the agent's largest bet on the game."""
    if "\0" in run + game_id + agent + subject:
        return None
    query = """SELECT * FROM decision_log WHERE run = %s AND game_id = %s
               ORDER BY is_control, stake DESC, agent, subject"""
    everyone = read_frame(conn, query, [run, game_id])
    its = everyone[(everyone.agent == agent) & ((everyone.subject == subject) | (not subject))]
    decision: Any = next(its.itertuples(), None)
    if decision is None:
        return None
    subject = "" if pd.isna(decision.subject) else decision.subject
    query = "SELECT definition FROM agent_versions WHERE agent = %s AND version = %s"
    stored = conn.execute(query, [agent, decision.agent_version]).fetchone()
    rules = Agent.as_stored(stored[0] if stored else {})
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
        rules.strategy is not None,
        rules.window == "any",
        rules.forecaster,
        everyone.drop(decision.Index),
        game,
        score,
        _counted(conn, decision, subject),
        *_forecast(conn, decision, rules.forecaster),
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


def _forecast(conn: Connection, decision: Any, forecaster: str) -> tuple[date | None, list[Contribution]]:
    found = conn.execute(
        """SELECT f.trained_through, f.contributions, feature_names, inputs
           FROM forecast_log f LEFT JOIN predictions USING (run, game_id, decision_window)
           LEFT JOIN fits USING (fit_key)
           WHERE run = %s AND game_id = %s AND decision_window = %s AND forecaster = %s""",
        [decision.run, decision.game_id, decision.decision_window, forecaster],
    ).fetchone()
    if not found:
        return None, []
    trained_through, contributions, names, inputs = found
    values = dict(zip(names or [], inputs or [], strict=False))
    largest = max((abs(part) for _, part in contributions), default=0) or 1
    return trained_through, [
        Contribution(name, MEANINGS.get(name, name), values.get(name), part, abs(part) / largest)
        for name, part in contributions
    ]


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
