"""Jobs that are failing or overdue, read from the database alone."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from arena.context import Arena
from arena.run.day import due
from arena.run.day.jobs import last_run

GRACE = timedelta(minutes=20)
# Settling runs daily all year, so it stands for the scheduler as a whole.
LONGEST_WITHOUT_SETTLING = timedelta(hours=26)
# A job that failed and has not been needed since, like the last close of a season, stops counting.
FAILURES_COUNT_FOR = timedelta(days=2)


@dataclass(frozen=True)
class Alert:
    key: str  # the same for as long as it is the same trouble, within a day
    sentence: str


@dataclass(frozen=True)
class Failure:
    job: str
    at: datetime
    errors: list[str]
    has_failed: bool


def alerts(arena: Arena) -> list[Alert]:
    return [*overdue_jobs(arena), *failing_jobs(arena)]


def failing_jobs(arena: Arena) -> list[Alert]:
    return [
        Alert(
            f"failing {failure.job} {failure.at:%Y-%m-%d}",
            f"The {failure.job} job had an error at {failure.at:%H:%M} UTC. {' '.join(failure.errors)}",
        )
        for failure in open_errors(arena)
    ]


def open_errors(arena: Arena) -> list[Failure]:
    """The errors of each job's latest finished run, less those whose sources have all answered since."""
    latest = arena.conn.execute(
        """SELECT DISTINCT ON (job) job, started_at, started_at + seconds * interval '1 second',
                  coalesce(errors, array_remove(ARRAY[error], NULL)), has_failed
           FROM jobs WHERE seconds IS NOT NULL AND started_at BETWEEN %s AND %s ORDER BY job, job_run DESC""",
        [arena.now() - FAILURES_COUNT_FOR, arena.now()],
    ).fetchall()
    answers = arena.conn.execute(
        "SELECT source, CASE WHEN error IS NULL THEN answered_at END FROM source_states"
    ).fetchall()

    def is_mended(error: str, ended_at: datetime) -> bool:
        named = [answered_at for source, answered_at in answers if f"{source}: " in error]
        return bool(named) and all(answered_at and answered_at > ended_at for answered_at in named)

    found = [
        Failure(name, at, [error for error in errors if not is_mended(error, ended_at)], has_failed)
        for name, at, ended_at, errors, has_failed in latest
    ]
    return [failure for failure in found if failure.errors]


def overdue_jobs(arena: Arena) -> list[Alert]:
    """Nothing is overdue in an arena that has never run a job, or in the demo, which has no scheduler."""
    now = arena.now()
    [(first_run,)] = arena.conn.execute("SELECT min(started_at) FROM jobs")
    if first_run is None or first_run > now - GRACE or arena.settings.arena_demo:
        return []
    found = []
    settled = last_run(arena, "settle", clean=True) or first_run
    if settled < now - LONGEST_WITHOUT_SETTLING:
        found.append(("settle", f"No results have been read since {settled:%Y-%m-%d %H:%M} UTC."))
    games = due.slate_games(arena)
    for name, moments in (("morning", due.morning_tries(arena, games)), ("late", due.late_tries(arena, games))):
        if count := (moments < now - GRACE).sum():
            found.append((name, f"The {name} picks on {count} games were due at {moments.min():%H:%M} UTC."))
    return [Alert(f"overdue {name} {arena.today()}", sentence) for name, sentence in found]
