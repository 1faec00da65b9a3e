"""When to ask again for something that a service did not have: at longer and longer intervals."""

from collections.abc import Iterable
from datetime import timedelta

from arena.context import Arena

FIRST_WAIT = timedelta(minutes=30)
LONGEST_WAIT = timedelta(days=3)


def waiting(arena: Arena, subjects: Iterable[str], fresh_for: timedelta = timedelta(0)) -> set[str]:
    """The subjects not to ask for yet: those lately missed, and those found within `fresh_for`."""
    rows = arena.conn.execute(
        "SELECT subject, asked_at, misses FROM lookups WHERE subject = ANY(%s::text[])", [list(subjects)]
    )
    now = arena.now()
    return {
        subject
        for subject, asked_at, misses in rows
        if asked_at
        <= now
        < asked_at + (min(FIRST_WAIT * 4 ** min(misses - 1, 5), LONGEST_WAIT) if misses else fresh_for)
    }


def note_lookup(arena: Arena, subject: str, *, found: bool) -> None:
    arena.conn.execute(
        """INSERT INTO lookups AS l (subject, asked_at, misses) VALUES (%s, %s, %s)
           ON CONFLICT (subject) DO UPDATE
           SET asked_at = excluded.asked_at, misses = excluded.misses * (l.misses + 1)""",
        [subject, arena.now(), 0 if found else 1],
    )
