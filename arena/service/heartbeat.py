"""The scheduler's side of the service: a tick each minute, and a watch that notices when ticks stop."""

import ctypes
import gc
import logging
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Literal, TypeVar

import psycopg
import pyarrow
from apscheduler.schedulers.background import BackgroundScheduler

from arena.context import Arena, Reporter
from arena.db.connection import connect, embedded_server
from arena.db.migrate import migrate
from arena.errors import ArenaError, SourceError
from arena.facts.reader import forget_facts
from arena.ingest.sources import web
from arena.ingest.sources.replies import note_failure
from arena.plain_text import printable
from arena.run.day.alerts import overdue_jobs
from arena.run.day.jobs import Job, the_day
from arena.run.day.notices import deliver, trouble
from arena.run.day.notifier import notifiers
from arena.run.day.tick import tick
from arena.settings import Settings
from news.embedder import unload_embedders

T = TypeVar("T")

BEAT_SECONDS = 60
WATCH_SECONDS = 300
# Longer than the first download of history, which is the longest tick.
STUCK_SECONDS = 2 * 3600
# A restart of Postgres costs a beat or two and is not worth a message.
MISSED_BEATS_TO_ALERT = 3

log = logging.getLogger("arena.service")


class Heartbeat:
    """Each beat has a connection of its own, so the one after a restart of Postgres simply works."""

    def __init__(self, settings: Settings, url: str, now: Callable[[], datetime]) -> None:
        self._settings, self._url, self._now = settings, url, now
        self._scheduler = BackgroundScheduler(
            timezone=UTC, job_defaults={"coalesce": True, "misfire_grace_time": None, "max_instances": 1}
        )
        self._beating = threading.Lock()
        self._last_beat = time.monotonic()
        self._missed_beats = 0
        self._is_stopping = False
        self.has_ticked: Literal["well", "badly"] | None = None
        # It says whether this process's code has been replaced, and then no tick may run.
        self.is_outdated: Callable[[Arena], bool] = lambda _: False

    def start(self) -> None:
        # It warns at every beat that falls inside a long tick, which is meant.
        logging.getLogger("apscheduler").setLevel(logging.ERROR)
        self._scheduler.add_job(self.beat, "interval", seconds=BEAT_SECONDS, next_run_time=datetime.now(UTC))
        self._scheduler.add_job(self.watch, "interval", seconds=WATCH_SECONDS)
        self._scheduler.start()

    def stop(self, patience_seconds: float) -> bool:
        """Start no further beat. False if one is still going when patience runs out."""
        self._is_stopping = True
        if self._scheduler.running:
            self._scheduler.shutdown(wait=False)
        return self._beating.acquire(timeout=patience_seconds)

    def fault(self) -> str | None:
        """Why the scheduler is not doing its work, or None while it is."""
        quiet_seconds = time.monotonic() - self._last_beat
        if not self._scheduler.running or quiet_seconds > (STUCK_SECONDS if self._beating.locked() else WATCH_SECONDS):
            return "stalled"
        return "failing" if self._missed_beats >= MISSED_BEATS_TO_ALERT else None

    def beat(self) -> None:
        if not self._beating.acquire(blocking=False):
            return
        try:
            self._last_beat = time.monotonic()
            self._tick()
            self._missed_beats, self.has_ticked = 0, "well"
        except Exception as error:
            self.has_ticked = "badly"
            if not self._is_stopping:  # the embedded server is stopped under a job that outlasts our patience
                self._missed(error)
        finally:
            self._last_beat = time.monotonic()
            self._beating.release()

    def watch(self) -> None:
        """Ticks send their own alerts; this speaks up for a tick that is stuck."""
        try:
            with self._arena() as arena:
                deliver(arena, trouble(arena))
        except (ArenaError, psycopg.OperationalError):
            return  # the beats report a lost database

    def _tick(self) -> None:
        if not self._settings.database_url:
            embedded_server(self._settings).restart()
        with self._arena() as arena:
            migrate(arena.conn)  # refuses a schema that an overlapping, newer deploy has moved on
            with the_day(arena):
                if self.is_outdated(arena):
                    return
                jobs = tick(arena, _log_job)
            if not any(job.error for job in jobs):
                _ping(arena)
        if jobs:
            _give_back_memory()

    @contextmanager
    def _arena(self) -> Iterator[Arena]:
        with connect(self._url) as conn:
            yield Arena(self._settings, conn, self._url, self._now, _LoggedProgress())

    def _missed(self, error: Exception) -> None:
        is_known = isinstance(error, ArenaError | psycopg.OperationalError)
        cause = self._settings.without_keys(f"{'' if is_known else f'{type(error).__name__}: '}{error}".split("\n")[0])
        log.error("A tick failed: %s", cause if is_known else self._settings.without_keys(traceback.format_exc()))
        self._missed_beats += 1
        # This one notice can't go through the database, which may be what is gone.
        if self._missed_beats == MISSED_BEATS_TO_ALERT:
            for notifier in notifiers(self._settings):
                notifier.send("The arena has stopped playing", f"{cause}\nIt tries again every minute.")


class _LoggedProgress(Reporter):
    """A first download takes minutes, and a silent log looks like a hung service."""

    def track(self, items: Sequence[T], description: str) -> Iterable[T]:
        if items:
            log.info("%s: %d to do.", description, len(items))
        return items


def _log_job(job: Job) -> None:
    level = logging.WARNING if job.error else logging.INFO
    log.log(level, "%s (%.1f s): %s", job.name, job.seconds, printable(job.error or job.summary))


def _ping(arena: Arena) -> None:
    address = arena.settings.arena_heartbeat_url
    if not address or overdue_jobs(arena):
        return
    try:
        if web.get(arena, "Heartbeat", address.get_secret_value(), keep=False, seconds=10, is_live=False).status == 404:
            raise note_failure(arena, SourceError("Heartbeat", "answered 404. Check ARENA_HEARTBEAT_URL."))
    except SourceError as error:
        log.warning("%s", error)


def _give_back_memory() -> None:
    """Hosts bill by resident memory, and the allocators would keep a slate's peak all day."""
    unload_embedders()
    forget_facts()
    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # glibc's
        trim(0)
