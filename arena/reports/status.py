"""What is happening now: a job at work, a source that is down, a stopped scheduler, a pause.

Every page, `arena status` and MCP show these same lines. They come from the database alone.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from arena.context import Arena
from arena.ingest.sources.mlb import MLB
from arena.ingest.sources.prices import PRICE_SOURCES, every_source_is_failing
from arena.roster.entrants import current_roster
from arena.roster.pauses import paused
from arena.run.day.alerts import FAILURES_COUNT_FOR, open_errors, overdue_jobs
from arena.run.day.jobs import JOB_WORDS, running_job
from arena.run.day.tick import next_job

Clock = Callable[[datetime], str]

VITAL = [MLB, *(source.name for source in PRICE_SOURCES)]


@dataclass(frozen=True)
class Line:
    """`stopped` is work that is not being done, and `without` is work that went on with something missing."""

    kind: Literal["working", "stopped", "paused", "without"]
    sentence: str  # fit for a visitor
    cause: str = ""  # the owner's alone, as it may name a host or a file

    @property
    def in_full(self) -> str:
        return f"{self.sentence} {self.cause}".strip()


def in_utc(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def status(arena: Arena, clock: Clock = in_utc) -> list[Line]:
    """Empty while all is well and no job runs."""
    if arena.settings.arena_demo:
        return _pauses(arena)
    working, outages = at_work(arena), _outages(arena, clock)
    # A job that is overdue behind one that is running is only waiting its turn.
    overdue = [] if working else overdue_jobs(arena)
    lines = [*working, *outages]
    if overdue:
        sentence = " ".join(["The arena is behind with its work.", *(alert.sentence for alert in overdue)])
        lines.append(Line("stopped", sentence, "Is `arena serve` running?"))
    down = [source for source in VITAL if any(f"{source}: " in line.cause for line in outages)]
    for failure in open_errors(arena):
        if untold := [error for error in failure.errors if not _names(error, down)]:
            ended = "failed" if failure.has_failed else "went on with something missing"
            sentence = f"{JOB_WORDS.get(failure.job, failure.job).capitalize()} {ended} on {clock(failure.at)}."
            # Whether a vital source stops anything now is for its own line to say.
            is_stopped = failure.has_failed and not any(_names(error, VITAL) for error in failure.errors)
            lines.append(Line("stopped" if is_stopped else "without", sentence, " ".join(untold)))
    return lines + _pauses(arena)


def at_work(arena: Arena) -> list[Line]:
    """The job that some process is running now, if any."""
    if not (running := running_job(arena)):
        return []
    name, progress = running
    sentence = f"Now {JOB_WORDS.get(name, name)}{f' ({progress})' if progress else ''}."
    if not arena.conn.execute("SELECT FROM jobs WHERE job = 'settle' AND seconds IS NOT NULL LIMIT 1").fetchall():
        sentence += " The first start takes some minutes."
    return [Line("working", sentence)]


def what_is_next(arena: Arena, clock: Clock = in_utc) -> str:
    if arena.settings.arena_demo:
        return "The demo's clock stands still, so its last day's games are never played."
    name, moment = next_job(arena)
    return f"Next: {JOB_WORDS.get(name, name)}, {clock(moment) if moment > arena.now() else 'due now'}."


def _names(error: str, sources: list[str]) -> bool:
    return any(f"{source}: " in error for source in sources)


def _outages(arena: Arena, clock: Clock) -> list[Line]:
    """The sources without which no game is played. Any other shows in the errors of the job that asked it."""
    query = "SELECT source, error, failed_at FROM source_states WHERE error IS NOT NULL AND failed_at > %s"
    failing = {source: rest for source, *rest in arena.conn.execute(query, [arena.now() - FAILURES_COUNT_FOR])}

    def outage(sources: list[str], what: str, so: str) -> Line:
        tried = clock(max(failing[source][1] for source in sources))
        return Line("stopped", f"{what} (last tried {tried}). {so}", " ".join(failing[name][0] for name in sources))

    lines = []
    if MLB in failing:
        so = "Games and scores may be out of date, and open bets wait for their results. The arena keeps trying."
        lines.append(outage([MLB], "MLB's schedule and scores can't be read", so))
    books = [source.name for source in PRICE_SOURCES if source.name in failing and not source.is_exchange]
    ahead = "SELECT FROM games WHERE game_date = %s AND status = 'scheduled' AND starts_at > %s LIMIT 1"
    if books and every_source_is_failing(arena) and arena.conn.execute(ahead, [arena.today(), arena.now()]).rowcount:
        so = "Prices shown may be old, and no bet is made without a fresh one. The arena keeps trying."
        lines.append(outage(books, "No source of prices is answering", so))
    return lines


def _pauses(arena: Arena) -> list[Line]:
    if not arena.conn.execute("SELECT FROM pauses WHERE resumed_at IS NULL LIMIT 1").fetchall():
        return []
    roster = {agent.name: agent.nickname or agent.name for agent in current_roster(arena)}
    held = paused(arena, list(roster))
    if held == set(roster):
        sentence = "The arena is paused: no agent bets. Open bets are still settled."
    else:
        sentence = f"Paused, and making no bets: {', '.join(roster[name] for name in roster if name in held)}."
    return [Line("paused", sentence, "Resume on the System page, or with `arena agents resume`.")] * bool(held)
