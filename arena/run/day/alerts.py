"""Jobs that are failing or overdue, read from the database alone."""

from dataclasses import dataclass
from datetime import timedelta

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


def alerts(arena: Arena) -> list[Alert]:
    return [*overdue_jobs(arena), *failing_jobs(arena)]


def failing_jobs(arena: Arena) -> list[Alert]:
    """Each job whose latest finished run had an error."""
    latest = arena.conn.execute(
        """SELECT DISTINCT ON (job) job, started_at, error FROM jobs
           WHERE seconds IS NOT NULL AND started_at BETWEEN %s AND %s ORDER BY job, job_run DESC""",
        [arena.now() - FAILURES_COUNT_FOR, arena.now()],
    )
    return [
        Alert(f"failing {name} {at:%Y-%m-%d}", f"The {name} job had an error at {at:%H:%M} UTC. {error}")
        for name, at, error in latest
        if error
    ]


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
            found.append((name, f"The {name} slate is overdue for {count} games, since {moments.min():%H:%M} UTC."))
    return [Alert(f"overdue {name} {arena.today()}", sentence) for name, sentence in found]
