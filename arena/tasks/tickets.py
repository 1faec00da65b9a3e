"""A crashed job, a reply that can't be read or a failed audit opens a ticket: one for each cause."""

import logging
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg
from pydantic import ValidationError

from arena.context import Arena
from arena.db.connection import Connection, connect
from arena.errors import ArenaError
from arena.kept_replies import KeptReplies
from arena.tasks.board import ARENA
from arena.tasks.ticket_file import Step, pack_ticket
from arena.trouble import machine_trouble

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ("agents", "arena", "dashboard", "features", "memory", "models", "news")
TEST = "A new test fails before the fix and passes after it, `arena reproduce` passes, and so does the whole suite."

log = logging.getLogger("arena.tickets")


@dataclass(frozen=True)
class Fault:
    """Anybody may read its `goal` and `stack`, so outside text and an error's own words go in `traceback` alone."""

    cause: str
    goal: str
    stack: str
    traceback: str


@contextmanager
def ticketing(arena: Arena, job: str, options: Mapping[str, Any]) -> Iterator[None]:
    """Watch a job. A second connection holds the database as it was before, in case a ticket needs those inputs."""
    if not arena.settings.arena_tasks or arena.settings.arena_demo:
        yield
        return
    step, outer = Step(job=job, options=dict(options), now=arena.now()), arena.kept_replies
    kept = arena.kept_replies = outer or KeptReplies()
    crash = None
    with _as_it_is_now(arena) as before:
        try:
            yield
        except Exception as error:
            if not isinstance(error, ArenaError | psycopg.OperationalError) and not machine_trouble(error):
                crash = _crash(job, error)
            raise
        finally:
            arena.kept_replies = outer
            faults = [_unreadable(source, error) for source, error in kept.unreadable]
            _open_tickets(arena, before, [*faults, crash] if crash else faults, step, kept)


def ticket_audit(arena: Arena, audit: str, options: dict[str, Any], failed: Mapping[str, str]) -> None:
    """`failed` has each failed check's examples."""
    if failed and arena.settings.arena_tasks and not arena.settings.arena_demo:
        faults = [
            Fault(f"audit: {check}", f"The audit's check fails: {check}.", "", f"{check}: {examples}")
            for check, examples in failed.items()
        ]
        with _as_it_is_now(arena) as before:
            step = Step(audit=audit, options=options, now=arena.now())
            _open_tickets(arena, before, faults, step, arena.kept_replies or KeptReplies())


@contextmanager
def _as_it_is_now(arena: Arena) -> Iterator[Connection]:
    conn = connect(arena.url)
    try:
        conn.execute("BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; SELECT 1")
        yield conn
    finally:
        conn.close()


def _open_tickets(arena: Arena, before: Connection, faults: Sequence[Fault], step: Step, kept: KeptReplies) -> None:
    """The job's own failure is what matters, so a failure here is only logged."""
    by_cause, clean = {fault.cause: fault for fault in faults}, arena.settings.without_keys
    seen_again = "UPDATE tasks SET times_seen = times_seen + 1 WHERE cause = %s AND outcome IS DISTINCT FROM 'fixed'"
    try:
        for cause, fault in by_cause.items():
            if arena.conn.execute(seen_again, [cause]).rowcount:
                continue
            told = clean(fault.traceback).replace("\0", "")
            inputs = None
            if not kept.is_playback:
                inputs = pack_ticket(arena, before, step, kept, cause, told, sorted(set(by_cause) - {cause}))
            arena.conn.execute(
                """INSERT INTO tasks (kind, goal, test, posted_by, posted_at, cause, stack, traceback, inputs)
                   VALUES ('ticket', %s, %s, %s, %s, %s, %s, %s, %b) ON CONFLICT DO NOTHING""",
                [fault.goal, TEST, ARENA, arena.now(), cause, fault.stack, told, inputs],
            )
    except (psycopg.Error, OSError) as error:
        log.warning("A ticket could not be opened (%s).", type(error).__name__)


def _crash(job: str, error: Exception) -> Fault:
    kind, frames = type(error).__name__, _own_frames(error)
    place = f"{frames[-1].filename}, in {frames[-1].name}"
    return _fault(f"{kind} in {place}", f"The {job} job crashed with {kind} in {place}.", error)


def _unreadable(source: str, error: Exception) -> Fault:
    """A key of the reply's own, such as a player's id, is no part of the cause."""
    what = ""
    if isinstance(error, ValidationError):
        fields = [part for part in error.errors()[0]["loc"] if isinstance(part, str) and part.isalpha()]
        what = f" as a {error.title}" + (f", at its field {fields[-1][:40]}" if fields else "")
    return _fault(f"{source}{what}", f"A reply from {source} can't be read{what}.", error)


def _fault(cause: str, goal: str, error: Exception) -> Fault:
    stack = "".join(traceback.format_list(_own_frames(error))) + type(error).__name__
    return Fault(cause, goal, stack, "".join(traceback.format_exception(error)).replace(f"{ROOT}/", ""))


def _own_frames(error: Exception) -> list[traceback.FrameSummary]:
    """The traceback's frames in the arena's code, with paths from its root."""
    return [
        traceback.FrameSummary(frame.filename.removeprefix(f"{ROOT}/"), frame.lineno, frame.name, line=frame.line)
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename.startswith(tuple(f"{ROOT}/{package}/" for package in PACKAGES))
    ]
