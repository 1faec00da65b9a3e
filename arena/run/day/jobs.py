"""Each run of a job is recorded with its progress, its duration and whatever failed."""

import logging
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import ParamSpec, TypeVar

import psycopg

from arena.context import Arena, Reporter
from arena.db.connection import connect
from arena.db.locks import alone, is_held
from arena.errors import ArenaError
from arena.tasks.tickets import ticketing
from arena.trouble import machine_trouble
from models.own.process import loaded_afresh

P = ParamSpec("P")
T = TypeVar("T")

PLAYING = "playing the day"
PROGRESS_SECONDS = 1.0
JOB_WORDS = {
    "history": "loading past seasons",
    "settle": "reading the schedule and scores",
    "stats": "reading box scores",
    "lab": "reviewing lessons",
    "refit": "training the model",
    "news": "reading the news",
    "morning": "making the morning picks",
    "latecomers": "making new agents' first picks",
    "late": "making the late picks",
    "close": "reading closing prices",
    "back_calculation": "working out new agents' earlier days",
}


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


@dataclass
class _Progress(Reporter):
    """Writes how far a job has come into its row, for other processes to show."""

    told: Reporter
    url: str
    job_run: int
    is_tracking: bool = False

    def say(self, sentence: str) -> None:
        self.told.say(sentence)

    def track(self, items: Sequence[T], description: str) -> Iterable[T]:
        tracked = self.told.track(items, description)
        return tracked if self.is_tracking or len(items) < 2 else self._recorded(tracked, len(items), description)

    def _recorded(self, items: Iterable[T], count: int, description: str) -> Iterator[T]:
        update, written_at = "UPDATE jobs SET progress = %s WHERE job_run = %s", float("-inf")
        # The job's own connection may be in a transaction, which nobody else could see into.
        with connect(self.url) as conn:
            self.is_tracking = True
            try:
                for number, item in enumerate(items, 1):
                    if time.monotonic() - written_at >= PROGRESS_SECONDS:
                        conn.execute(update, [f"{description}: {number:,} of {count:,}", self.job_run])
                        written_at = time.monotonic()
                    yield item
            finally:
                self.is_tracking = False
            conn.execute(update, [None, self.job_run])


@contextmanager
def job(arena: Arena, name: str, **options: bool) -> Iterator[Job]:
    """Record a run. A failure ends this job alone, unless it is the database that has gone.

    `options` are those of the job's own function, with which a ticket runs it again.
    """
    run = Job(name, arena.now())
    began = time.monotonic()
    insert = "INSERT INTO jobs (job, started_at) VALUES (%s, %s) RETURNING job_run"
    [(number,)] = arena.conn.execute(insert, [name, run.started_at])
    reporter = arena.reporter
    arena.reporter = _Progress(reporter, arena.url, number)
    try:
        with ticketing(arena, name, options), loaded_afresh(live=True):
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
    finally:
        arena.reporter = reporter
    run.seconds = time.monotonic() - began
    run.errors = [arena.settings.without_keys(error) for error in run.errors]
    arena.conn.execute(
        "UPDATE jobs SET seconds = %s, summary = %s, error = %s, errors = %s, has_failed = %s WHERE job_run = %s",
        [run.seconds, run.summary, run.error, run.errors, run.has_failed, number],
    )


def last_run(arena: Arena, name: str, *, clean: bool = False) -> datetime | None:
    """When the job last began a run that it finished; with `clean`, one in which nothing failed."""
    [(moment,)] = arena.conn.execute(
        """SELECT max(started_at) FROM jobs
           WHERE job = %s AND started_at <= %s AND seconds IS NOT NULL AND (error IS NULL OR NOT %s)""",
        [name, arena.now(), clean],
    )
    return moment


def running_job(arena: Arena) -> tuple[str, str | None] | None:
    """The name and progress of the job that is running. One whose process died has let go of the day, and is not."""
    query = "SELECT job, progress FROM jobs WHERE job_run = (SELECT max(job_run) FROM jobs) AND seconds IS NULL"
    running = arena.conn.execute(query).fetchone()
    return running if running and is_held(arena, PLAYING) else None


def latest_finished(arena: Arena) -> int | None:
    """A number that changes whenever a job ends."""
    [(number,)] = arena.conn.execute("SELECT max(job_run) FROM jobs WHERE seconds IS NOT NULL")
    return number


@contextmanager
def the_day(arena: Arena) -> Iterator[None]:
    """One process at a time works on the live run."""
    with alone(arena, PLAYING), loaded_afresh(live=True):
        yield
