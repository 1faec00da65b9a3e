"""The task board."""

from typing import Any

import pandas as pd

from arena.tasks.board import OFF, read_tasks
from dashboard.markup import Column, Markup, Tone, chip, faint, heading, joined, notice, small_print, table, tag
from dashboard.visit import Visit

TONES: dict[str, Tone] = {"found": "good", "fixed": "good", "in review": "warn", "approved": "warn"}
KINDS = {
    "question": (
        "Research questions",
        "An answer is a betting system, an agent or a file of forecasts. Once somebody else approves it, the arena"
        " scores it on seasons that were held back, and that alone closes the question as found or not found.",
    ),
    "ticket": ("Tickets", "The arena opens one for each cause of a crash, an unreadable reply or a failed audit."),
}


def show(visit: Visit) -> None:
    tasks = read_tasks(visit.arena).head(200)
    if not visit.arena.settings.arena_tasks:
        notice(OFF if visit.is_owner else "This arena's task board is off.")
    elif tasks.empty:
        notice('There is no task yet. The owner posts a question with `arena tasks post "QUESTION"`.')
    columns = [
        Column("Task", lambda row: row.task, "number"),
        Column("Goal", _goal, "prose"),
        Column("Taken by", lambda row: row.taker if pd.notna(row.taker) else ""),
        Column("Reviewed by", lambda row: row.reviewer if pd.notna(row.reviewer) else ""),
        Column("State", lambda row: chip(row.state, TONES.get(row.state, "plain"))),
    ]
    for kind, (title, meaning) in KINDS.items():
        if (tasks["kind"] == kind).any():
            heading(title, meaning)
            table(tasks[tasks["kind"] == kind], columns, css="stacked")
    if len(tasks):
        small_print("Anybody with a token from `arena invite` can take a task over MCP. Nobody reviews their own work.")


def _goal(row: Any) -> Markup:
    waits = f"It waits for task {' and '.join(map(str, row.needs))}." if row.state == "blocked" else None
    seen = f"Seen {row.times_seen:,} times." if row.times_seen > 1 else None
    test = row.test if row.kind == "question" else None
    remarks = [remark for remark in (row.note if pd.notna(row.note) else test, waits, seen) if remark]
    return joined([tag("div", row.goal), faint(" ".join(remarks))])
