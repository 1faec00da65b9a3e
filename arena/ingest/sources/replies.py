"""The record of what each outside service said, and of whether it is answering."""

import gzip
import hashlib
from datetime import timedelta
from typing import TypeVar

import httpx2

from arena.context import Arena
from arena.errors import SourceError

E = TypeVar("E", bound=SourceError)

RETENTION = timedelta(days=45)


def keep_reply(arena: Arena, source: str, url: httpx2.URL, body: bytes) -> None:
    """Store a reply unless it repeats the last one from its address, and drop those that are past retention."""
    settings, now = arena.settings, arena.now()
    params = [(name, value) for name, value in url.params.multi_items() if value not in settings.secrets()]
    body = settings.without_keys(body.decode(errors="surrogateescape")).encode(errors="surrogateescape")
    reply = {
        "source": source,
        "address": str(url.copy_with(userinfo=b"", params=params)),
        "now": now,
        "digest": hashlib.sha256(body).digest(),
    }
    repeated = arena.conn.execute(
        """UPDATE replies SET used_at = %(now)s
           WHERE reply = (SELECT max(reply) FROM replies WHERE address = %(address)s) AND digest = %(digest)s""",
        reply,
    ).rowcount
    if not repeated:
        arena.conn.execute(
            """INSERT INTO replies (source, address, fetched_at, used_at, digest, body)
               VALUES (%(source)s, %(address)s, %(now)s, %(now)s, %(digest)s, %(body)s)""",
            reply | {"body": gzip.compress(body, 6)},
        )
        # A rehearsal set in the future must not empty the record.
        arena.conn.execute("DELETE FROM replies WHERE used_at < least(%s, now()) - %s", [now, RETENTION])


def note_answer(arena: Arena, source: str) -> None:
    arena.conn.execute(
        """INSERT INTO source_states (source, answered_at) VALUES (%s, %s)
           ON CONFLICT (source) DO UPDATE SET answered_at = excluded.answered_at, error = NULL""",
        [source, arena.now()],
    )


def note_unreadable(arena: Arena, source: str, error: Exception) -> None:
    """The job that is running will open a ticket for it, if the task board is on."""
    if arena.kept_replies:
        arena.kept_replies.unreadable.append((source, error))


def note_failure(arena: Arena, error: E) -> E:
    """Mark the error's source as failing, and hand the error back to be raised."""
    arena.conn.execute(
        """INSERT INTO source_states (source, failed_at, error) VALUES (%s, %s, %s)
           ON CONFLICT (source) DO UPDATE SET failed_at = excluded.failed_at, error = excluded.error""",
        [error.source, arena.now(), str(error)],
    )
    return error
