"""Each run of a job is recorded with its duration and whatever failed."""

import logging
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import ParamSpec

import psycopg

from arena.context import Arena
from arena.db.locks import alone
from arena.errors import ArenaError
from arena.trouble import machine_trouble

P = ParamSpec("P")


@dataclass
class Job:
    """`errors` has all that went wrong. `has_failed` says that the job's own work is undone, not just the poorer."""

    name: str
    started_at: datetime
    seconds: float = 0.0
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    has_failed: bool = False

    def attempt(self, step: Callable[P, str | None], *args: P.args, **kwargs: P.kwargs) -> bool:
        """Take a step that the job can go on without, keeping what it says or why it failed."""
        try:
            note = step(*args, **kwargs)
        except ArenaError as error:
            if str(error) not in self.errors:
                self.errors.append(str(error))
            return False
        if note:
            self.notes.append(note)
        return True

    def need(self, step: Callable[P, str | None], *args: P.args, **kwargs: P.kwargs) -> None:
        """Take a step without which the job has failed, though its other steps are still worth taking."""
        if not self.attempt(step, *args, **kwargs):
            self.has_failed = True

    @property
    def summary(self) -> str:
        return "; ".join(note.rstrip(".") for note in self.notes)

    @property
    def error(self) -> str | None:
        return " ".join(self.errors) or None


@contextmanager
def job(arena: Arena, name: str) -> Iterator[Job]:
    """Record a run. A failure ends this job alone, unless it is the database that has gone."""
    run = Job(name, arena.now())
    began = time.monotonic()
    insert = "INSERT INTO jobs (job, started_at) VALUES (%s, %s) RETURNING job_run"
    [(number,)] = arena.conn.execute(insert, [name, run.started_at])
    try:
        yield run
    except psycopg.OperationalError:
        raise
    except ArenaError as error:
        run.has_failed = True
        run.errors.append(str(error))
    except Exception as error:
        run.has_failed = True
        if not (cure := machine_trouble(error)):
            logging.getLogger(__name__).error(arena.settings.without_keys(traceback.format_exc()))
        run.errors.append(cure or f"{type(error).__name__}: {' '.join(str(error).split())[:300]}")
    run.seconds = time.monotonic() - began
    run.errors = [arena.settings.without_keys(error) for error in run.errors]
    arena.conn.execute(
        "UPDATE jobs SET seconds = %s, summary = %s, error = %s WHERE job_run = %s",
        [run.seconds, run.summary, run.error, number],
    )


def last_run(arena: Arena, name: str, *, clean: bool = False) -> datetime | None:
    """When the job last began a run that it finished; with `clean`, one in which nothing failed."""
    [(moment,)] = arena.conn.execute(
        """SELECT max(started_at) FROM jobs
           WHERE job = %s AND started_at <= %s AND seconds IS NOT NULL AND (error IS NULL OR NOT %s)""",
        [name, arena.now(), clean],
    )
    return moment


def the_day(arena: Arena) -> AbstractContextManager[None]:
    """One process at a time works on the live run."""
    return alone(arena, "playing the day")
