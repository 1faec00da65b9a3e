"""Posting, taking and closing tasks. There is no manager: each move is made under a lock in the database."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import pandas as pd
from psycopg.rows import namedtuple_row

from arena.context import Arena
from arena.errors import ArenaError
from arena.plain_text import printable
from arena.seasons import name_seasons
from models.markets.declared import MARKETS

OWNER, LAB, ARENA = "(owner)", "(lab)", "(arena)"
TAKEN_FOR = timedelta(hours=24)
LONGEST_GOAL = 1000
OFF = "The task board is off. Set ARENA_TASKS=1 to turn it on."

TASKS = """
    SELECT t.task, t.kind, state, goal, test, needs, market, held_back, posted_by, posted_at, times_seen,
           CASE WHEN state NOT IN ('open', 'blocked') THEN taker END AS taker,
           CASE state WHEN 'taken' THEN taken_until END AS taken_until, a.reviewer,
           (SELECT count(*) FROM task_answers WHERE task = t.task) AS attempts, note
    FROM tasks t LEFT JOIN task_answers a ON a.task = t.task AND a.is_approved IS NOT false,
         LATERAL (SELECT CASE
             WHEN outcome IS NOT NULL THEN outcome
             WHEN a.answer IS NOT NULL THEN CASE WHEN a.is_approved THEN 'approved' ELSE 'in review' END
             WHEN EXISTS (SELECT FROM tasks WHERE task = ANY(t.needs) AND outcome IS NULL) THEN 'blocked'
             WHEN taken_until > %(now)s THEN 'taken' ELSE 'open' END AS state) s"""
PRICED_SEASONS = """
    SELECT DISTINCT season FROM games g
    WHERE status = 'final' AND game_date < %s AND EXISTS (SELECT FROM quotes WHERE (game_id, market) = (g.game_id, %s))
    ORDER BY 1"""
LIVE_SEASONS = """SELECT DISTINCT season FROM games WHERE game_id IN (
    SELECT game_id FROM predictions WHERE run = 'live' UNION SELECT game_id FROM decisions WHERE run = 'live')"""


def actor(arena: Arena) -> str:
    """Who is acting on the board. Every move asks, so none is made while the board is off."""
    if not arena.settings.arena_tasks:
        raise ArenaError(OFF)
    return arena.caller or OWNER


def read_tasks(arena: Arena, closed_too: bool = True) -> pd.DataFrame:
    """What anybody may know of each task, the open ones first."""
    query = f"{TASKS} WHERE outcome IS NULL OR %(closed)s ORDER BY outcome IS NOT NULL, t.task"
    found = arena.conn.execute(query, {"now": arena.now(), "closed": closed_too})
    tasks = pd.DataFrame(found.fetchall(), columns=[column.name for column in found.description or ()])
    return tasks.assign(held_back=tasks["held_back"].map(name_seasons, na_action="ignore"))


def read_task(arena: Arena, number: int, *, to_change: bool = False) -> Any:
    """A row of TASKS. With `to_change`, nobody else can change the task until the transaction ends."""
    if to_change:  # in a statement of its own, so that the next one sees what the lock's last holder did
        arena.conn.execute("SELECT FROM tasks WHERE task = %s FOR UPDATE", [number])
    cursor = arena.conn.cursor(row_factory=namedtuple_row)
    if task := cursor.execute(f"{TASKS} WHERE t.task = %(task)s", {"now": arena.now(), "task": number}).fetchone():
        return task
    raise ArenaError(f"There is no task {number}.")


def post_question(
    arena: Arena,
    goal: str,
    market: str = "moneyline",
    held_back: Sequence[int] = (),
    needs: Sequence[int] = (),
    lab_cause: str | None = None,
) -> int | None:
    """Its number, or None if the lab has asked it before. By default the last third of the seasons is held back."""
    poster, goal = actor(arena), " ".join(printable(goal).split())
    if not 0 < len(goal) <= LONGEST_GOAL:
        raise ArenaError(f"Write the question in 1 to {LONGEST_GOAL:,} characters.")
    if market not in MARKETS:
        raise ArenaError(f"There is no market {market!r}. Choose from {', '.join(MARKETS)}.")
    priced = [season for (season,) in arena.conn.execute(PRICED_SEASONS, [arena.today(), market])]
    if lab_cause:  # it found its question in the live run, so those games would only agree with it
        priced = sorted(set(priced) - {season for (season,) in arena.conn.execute(LIVE_SEASONS)})
    if not priced or set(held_back) - set(priced):
        have = f"{name_seasons(priced)} only" if priced else "no season"
        raise ArenaError(f"An answer is scored on seasons with {market} prices, and the arena has them for {have}.")
    held_back = sorted(held_back) or priced[-max(1, len(priced) // 3) :]
    for number in needs:
        read_task(arena, number)
    answer = "A system, an agent or a forecast file" if market == "moneyline" else "A system or an agent"
    test = (
        f"{answer} beats the {market.replace('_', ' ')} market in {name_seasons(held_back)}, allowing for luck and for"
        " every attempt. Those games are held back: work on other seasons."
    )
    posted = arena.conn.execute(
        """INSERT INTO tasks (kind, goal, test, needs, posted_by, posted_at, cause, market, held_back)
           SELECT 'question', %s, %s, %s::int[], %s, %s, cause, %s, %s::smallint[] FROM (SELECT %s::text AS cause) new
           WHERE NOT EXISTS (SELECT FROM tasks WHERE cause = new.cause) RETURNING task""",
        [goal, test, list(needs), LAB if lab_cause else poster, arena.now(), market, held_back, lab_cause],
    ).fetchone()
    return posted and posted[0]


def take(arena: Arena, number: int | None = None) -> Any:
    """That task, or the oldest that is open. Taking one's own again renews it. A token holds one task at a time."""
    me = actor(arena)
    with arena.conn.transaction():
        arena.conn.execute("SELECT pg_advisory_xact_lock(hashtext('taking a task'))")
        tasks = read_tasks(arena, closed_too=False)
        held = tasks.loc[(tasks["state"] == "taken") & (tasks["taker"] == me), "task"].tolist()
        if arena.caller and held and number not in held:
            raise ArenaError(f"You have task {held[0]}. Answer it or hand it back first.")
        if number is None and not (tasks["state"] == "open").any():
            raise ArenaError("No task is open just now.")
        number = int(tasks.loc[tasks["state"] == "open", "task"].iloc[0]) if number is None else number
        task = read_task(arena, number, to_change=True)
        if task.state != "open" and number not in held:
            raise ArenaError(f"Task {number} is not open: {standing(task)}.")
        update = "UPDATE tasks SET taker = %s, taken_until = %s WHERE task = %s"
        arena.conn.execute(update, [me, arena.now() + TAKEN_FOR, number])
    return read_task(arena, number)


def own_task(arena: Arena, number: int) -> Any:
    """The task, locked, if the actor has it."""
    me, task = actor(arena), read_task(arena, number, to_change=True)
    if (task.state, task.taker) != ("taken", me):
        raise ArenaError(f"Task {number} is not yours to work on: {standing(task)}.")
    return task


def hand_back(arena: Arena, number: int) -> None:
    with arena.conn.transaction():
        own_task(arena, number)
        arena.conn.execute("UPDATE tasks SET taken_until = NULL WHERE task = %s", [number])


def close(arena: Arena, number: int, outcome: str, note: str) -> None:
    """A ticket's inputs are dropped with it. A ticket that was `fixed` is opened anew if its cause comes back."""
    with arena.conn.transaction():
        if (task := read_task(arena, number, to_change=True)).state in ("found", "not found", "fixed", "dropped"):
            raise ArenaError(f"Task {number} is closed already, as {task.state}.")
        arena.conn.execute(
            "UPDATE tasks SET outcome = %s, closed_at = %s, note = %s, inputs = NULL WHERE task = %s",
            [outcome, arena.now(), note, number],
        )


def standing(task: Any) -> str:
    """Where a task stands, in words."""
    match task.state:
        case "open":
            return "nobody has taken it"
        case "blocked":
            return f"it waits for task {' and '.join(map(str, task.needs))}"
        case "taken":
            return f"{task.taker} has it until {task.taken_until:%d %b %H:%M} UTC"
        case "in review":
            return f"{task.taker}'s answer waits for somebody else to review it"
        case "approved":
            return f"{task.reviewer} approved {task.taker}'s fix, which waits for the owner"
    return f"it was closed as {task.state}"
