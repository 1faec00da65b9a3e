"""The live run's lesson book, kept in the database and changed by one process at a time."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime

from arena.context import Arena
from arena.db.connection import Connection
from arena.errors import ArenaError
from arena.roster.entrants import current_roster
from memory.bets import Bets, read_bets
from memory.lessons.review import LessonBook, learns
from memory.lessons.store import add_changes, read_lessons, set_evidence
from memory.log import LIVE


@contextmanager
def live_lesson_book(arena: Arena) -> Iterator[tuple[LessonBook, datetime]]:
    """The lesson book and the present moment. Its changes are stored together on the way out, or not at all."""
    with arena.conn.transaction():
        arena.conn.execute("SELECT pg_advisory_xact_lock(hashtext('the lab'))")
        now = arena.now()
        [(latest,)] = arena.conn.execute("SELECT max(changed_at) FROM lesson_changes WHERE run = %s", [LIVE])
        if latest and latest > now:
            raise ArenaError(
                f"A lesson was last changed at {latest:%Y-%m-%d %H:%M} UTC, which is later than now. "
                "Check the clock and ARENA_NOW."
            )
        lesson_book = LessonBook(read_lessons(arena.conn, LIVE, now), mined_at=last_visit(arena.conn, "miner"))
        yield lesson_book, now
        save_lesson_book(arena.conn, LIVE, lesson_book, {})
        if lesson_book.mined_at:
            note_visit(arena.conn, "miner", lesson_book.mined_at)


def review_live(arena: Arena) -> str:
    """The gate, sharing and the miner, on the live log."""
    roster = current_roster(arena)
    with live_lesson_book(arena) as (lesson_book, now):
        agents = [agent for agent in roster if learns(agent) or lesson_book.open_lessons(agent)]
        if not lesson_book.reads_every_record(now):
            taught = {lesson.agent for lesson in lesson_book.lessons.values()}
            agents = [agent for agent in agents if agent.name in taught]
        settled = {agent.name: read_bets(arena.conn, LIVE, agent, now).in_reach() for agent in agents}
        lesson_book.review(agents, settled, now)
        moved = Counter(change.stage for change in lesson_book.changes)
        save_lesson_book(arena.conn, LIVE, lesson_book, settled)
    in_force = sum(lesson.stage == "active" for lesson in lesson_book.lessons.values())
    promoted = moved["canary"] + moved["active"]
    return f"Lessons: {moved['shadow']} proposed, {promoted} promoted, {moved['retired']} retired; {in_force} active."


def save_lesson_book(conn: Connection, run: str, lesson_book: LessonBook, settled: Mapping[str, Bets]) -> None:
    """Store the changes not stored yet, and the latest evidence on the lessons of the agents in `settled`."""
    add_changes(conn, run, lesson_book.lessons, lesson_book.changes[lesson_book.saved :])
    lesson_book.saved = len(lesson_book.changes)
    for number, evidence in lesson_book.evidence(settled).items():
        if evidence.touched:
            low, high = evidence.bounds(number)
            set_evidence(conn, run, number, {**evidence._asdict(), "low": low, "high": high})


def last_visit(conn: Connection, proposer: str) -> datetime | None:
    [(moment,)] = conn.execute("SELECT max(visited_at) FROM lab_visits WHERE proposer = %s", [proposer])
    return moment


def note_visit(conn: Connection, proposer: str, moment: datetime) -> None:
    conn.execute(
        "INSERT INTO lab_visits VALUES (%s, %s) ON CONFLICT (proposer) DO UPDATE SET visited_at = excluded.visited_at",
        [proposer, moment],
    )
