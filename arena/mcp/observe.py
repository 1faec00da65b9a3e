"""Tools that read. A tool's docstring is what the client's model is told about it."""

from datetime import date
from typing import Annotated, Literal

import pandas as pd
from pydantic import Field

from agents.explain.describe import rules_in_words
from arena.context import Arena
from arena.db.reader import run_query, view_columns
from arena.forecasts.reasons import reasons
from arena.mcp.answers import Answer, answer
from arena.reports.standings import table as board
from arena.reports.standings.runs import NOTHING_YET, find_run
from arena.reports.status import status as read_status
from arena.reports.status import what_is_next
from arena.roster.entrants import current_roster
from arena.roster.pauses import paused
from arena.run.memory import search
from memory.frames import read_frame
from memory.log import LIVE

MOST_ROWS = 500
Limit = Annotated[int, Field(ge=1, le=MOST_ROWS)]
Name = Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")]

DECISIONS = """
    SELECT agent, game_id, game_date, decision_window, decided_at, decision, reason, rationale, market, side, line,
           book, price, model_probability, market_probability, edge, news_action, stake, outcome, profit, clv,
           back_calculated, subject, subject_name, void_reason, is_challenger, agent_version
    FROM decision_log
    WHERE run = %(run)s AND coalesce(lower(agent) = lower(%(agent)s), true) AND coalesce(game_id = %(game_id)s, true)
        AND coalesce(game_date = %(day)s, true) AND coalesce(decision = %(decision)s, true)
    ORDER BY decided_at DESC, game_id, agent, subject LIMIT %(limit)s"""


def standings(arena: Arena, run: Name | None = None, order: Literal["profit", "clv", "bankroll"] = "profit") -> Answer:
    """The leaderboard of a run: `live` by default, or the latest backtest while that is empty.

    Profit is mostly luck. Read `verdict`, and `clv`, which with no skill is minus the vig and not zero.
    A what-if at an archive's opening prices (`on_archives`) has no verdict, and says nothing of what could be won.
    """
    table = board.standings(arena.conn, run, order=order)
    if table.empty:
        return Answer(notes=[NOTHING_YET])
    return answer(table, board.summary(table), board.price_note(table), *board.footnotes(table))


def status(arena: Arena) -> Answer:
    """What the arena is doing now, which sources are down, who is paused, and what comes next. No rows: all is well."""
    rows = [{"kind": line.kind, "sentence": line.sentence} for line in read_status(arena)]
    return Answer(rows=rows, notes=[what_is_next(arena)])


def agents(arena: Arena) -> Answer:
    """Who is playing in the live run, and by what rules."""
    held = paused(arena)
    rows = [
        agent.model_dump(include={"name", "nickname", "style", "market", "window", "outside"})
        | {"is_control": agent.is_control, "is_challenger": agent.challenger}
        | {"is_paused": agent.name in held, "rules": rules_in_words(agent)}
        for agent in current_roster(arena)
    ]
    return Answer(rows=rows)


def decisions(
    arena: Arena,
    run: Name = LIVE,
    agent: Name | None = None,
    game_id: Name | None = None,
    day: date | None = None,
    decision: Literal["pick", "skip"] | None = None,
    limit: Limit = 50,
) -> Answer:
    """Logged picks and skips with their rationales and outcomes, newest first. Each argument narrows them.

    `model_probability` is the agent's own view, after its trust in the model against the market. `why` says what
    drove a pick.
    """
    find_run(arena.conn, run)
    chosen = {"run": run, "agent": agent, "game_id": game_id, "day": day, "decision": decision, "limit": limit + 1}
    rows = read_frame(arena.conn, DECISIONS, chosen)
    more = f"There are more than these {limit}." if len(rows) > limit else None
    rows = rows.head(limit)
    return answer(rows.assign(why=reasons(arena.conn, run, rows)), more, board.what_if_note(arena.conn, run))


def recall(arena: Arena, words: Name, run: Name = LIVE, agent: Name | None = None, limit: Limit = 10) -> Answer:
    """Settled decisions like the ones that the words describe, such as "road underdogs with a tired bullpen"."""
    find_run(arena.conn, run)
    found = search.recall(arena, words, run, agent, limit=limit, by_meaning=arena.caller is None)
    return answer(found.memories, *found.notes, board.what_if_note(arena.conn, run))


def views(arena: Arena) -> Answer:
    """Every view and column that the `sql` tool can read, with its meaning."""
    return answer(pd.DataFrame(view_columns(arena.conn)).drop(columns="view_meaning"))


def sql(arena: Arena, query: str, limit: Limit = 100) -> Answer:
    """Run one read-only Postgres SELECT over the views, for ten seconds at most."""
    found = run_query(arena, query, max_rows=limit)
    table = pd.DataFrame.from_records(found.rows, columns=found.columns, coerce_float=True)
    return answer(table, f"The answer was cut after {len(table)} rows." if found.truncated else None)
