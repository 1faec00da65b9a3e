"""Running a ticket's failed step again: on its own inputs, in a scratch database, with no network and no key."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from arena.context import Arena
from arena.db.backup import restore
from arena.db.connection import open_database
from arena.errors import ArenaError
from arena.reports.audit.whole import AUDITS
from arena.run.day import due, latecomers, outage, steps
from arena.settings import Settings
from arena.tasks.ticket_file import unpack_ticket

STILL_FAILS = 3  # the exit status of `arena reproduce`
JOBS: dict[str, Callable[..., object]] = {
    **{name.removesuffix("_job"): run for name, run in vars(steps).items() if name.endswith("_job")},
    "back_calculation": lambda arena: steps.back_calculation_job(arena, lambda: True),
    "latecomers": lambda arena: latecomers.latecomers_job(arena, due.slate_games(arena)),
    "prices": outage.prices_job,
}


def reproduce(path: Path, postgres_bin: Path | None = None) -> list[str]:
    """The tracebacks of what still fails, apart from the causes that had tickets of their own."""
    os.environ["HF_HUB_OFFLINE"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        ticket, replies = unpack_ticket(path, Path(folder))
        step, scratch = ticket.step, {"arena_home": folder, "arena_postgres_bin": postgres_bin, "arena_tasks": True}
        # Every field is given, so that none is read from this machine's environment.
        given: dict[str, Any] = vars(Settings.model_construct()) | ticket.settings | scratch | {"database_url": None}
        settings = Settings(_env_file=None, **given)  # type: ignore[call-arg]
        with open_database(settings) as (conn, url):
            restore(conn, path)
            arena = Arena(settings, conn, url, lambda: step.now, kept_replies=replies)
            if not (run := JOBS.get(step.job) if step.job else AUDITS.get(step.audit or "")):
                raise ArenaError(f"{path} is about a step that this arena does not have.")
            run(arena, **step.options)
            query = "SELECT traceback FROM tasks WHERE cause <> ALL(%s) ORDER BY task"
            return [traceback for (traceback,) in conn.execute(query, [ticket.beside])]
