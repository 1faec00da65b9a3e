"""Reading the feeds, each as often as it turns over: a player-news feed holds only its newest five or ten items."""

import hashlib
import time
from contextlib import suppress
from datetime import timedelta
from urllib.parse import urlsplit

from arena.context import Arena
from arena.errors import SourceError
from arena.ingest.sources import web
from arena.ingest.sources.replies import note_unreadable
from news.sources.feeds import (
    DEFAULT_FEEDS,
    FASTEST_POLL,
    MAX_FEED_BYTES,
    SLOWEST_POLL,
    FeedError,
    poll_interval,
    read_feed,
)
from news.sources.stories import Tally, store_articles

FEED_SECONDS = 8.0


def feed_addresses(arena: Arena) -> dict[str, str]:
    """Each feed's address under a name that leaves out its password and query, which may hold a key."""
    chosen = arena.settings.arena_feeds
    named: dict[str, str] = {}
    for address in dict.fromkeys(chosen.replace(",", " ").split() if chosen else DEFAULT_FEEDS):
        try:
            host = urlsplit(address).hostname if address.lower().startswith(("http://", "https://")) else None
        except ValueError:
            host = None
        name = f"Feed {host or 'in ARENA_FEEDS'}"
        named[f"{name} ({len(named) + 1})" if name in named else name] = address
    return named


def poll_feeds(arena: Arena) -> None:
    """Read the feeds that are due, and leave those that don't fit in FEED_SECONDS to the next call.

    It loads no embedding model. A feed that fails is named by the next `pull_news`.
    """
    waiting = "SELECT feed FROM feeds WHERE tried_at <= %(now)s AND %(now)s < tried_at + poll_every"
    not_due = {feed for (feed,) in arena.conn.execute(waiting, {"now": arena.now()})}
    deadline = time.monotonic() + FEED_SECONDS
    for name, address in feed_addresses(arena).items():
        if _digest(address.encode()) not in not_due and time.monotonic() < deadline:
            with suppress(SourceError):
                pull_feed(arena, name, address)


def pull_feed(arena: Arena, name: str, address: str) -> Tally:
    feed = _digest(address.encode())
    arena.conn.execute(
        """INSERT INTO feeds (feed, tried_at) VALUES (%s, %s)
           ON CONFLICT (feed) DO UPDATE SET tried_at = excluded.tried_at""",
        [feed, arena.now()],
    )
    try:
        return _read(arena, name, address, feed)
    except SourceError as error:
        asked = error.reply.headers.get("retry-after", "") if isinstance(error, web.Refused) else ""
        rest = timedelta(seconds=min(float(asked), 86_400) if asked.isdecimal() else 0)
        # Without its marks the feed is parsed again when it comes back, and that restores its pace.
        arena.conn.execute(
            """UPDATE feeds SET poll_every = greatest(least(2 * coalesce(poll_every, %s), %s), %s),
                                etag = NULL, last_modified = NULL, body_digest = NULL WHERE feed = %s""",
            [FASTEST_POLL, SLOWEST_POLL, rest, feed],
        )
        raise


def lost_items(arena: Arena) -> str:
    """A sentence to add to a summary for each feed that outran its polls in the last day."""
    gaps = arena.conn.execute(
        """SELECT source, count(*), max(opened_at), max(closed_at) FROM feed_gaps
           WHERE closed_at BETWEEN %(now)s - interval '1 day' AND %(now)s GROUP BY source ORDER BY source""",
        {"now": arena.now()},
    )
    return "".join(
        f" {source} probably lost items: it replaced all that it held between the reads of {opened:%b %d %H:%M} and "
        f"{closed:%b %d %H:%M} UTC ({count} such {'gap' if count == 1 else 'gaps'} in 24 hours)."
        for source, count, opened, closed in gaps
    )


def note_reading(arena: Arena, feed: str) -> None:
    arena.conn.execute(
        "INSERT INTO feeds (feed, read_at) VALUES (%s, %s) ON CONFLICT (feed) DO UPDATE SET read_at = excluded.read_at",
        [feed, arena.now()],
    )
    arena.conn.execute("INSERT INTO news_readings VALUES (%s) ON CONFLICT DO NOTHING", [arena.now()])


def _read(arena: Arena, name: str, address: str, feed: str) -> Tally:
    if not address.lower().startswith(("http://", "https://")):
        raise SourceError(name, "its address does not start with https:// or http://.")
    [(etag, last_modified, body_digest, read_at, held)] = arena.conn.execute(
        "SELECT etag, last_modified, body_digest, read_at, item_keys FROM feeds WHERE feed = %s", [feed]
    )
    conditions = {"If-None-Match": etag, "If-Modified-Since": last_modified}
    headers = {header: value for header, value in conditions.items() if value and value.isascii()}
    reply = web.get(arena, name, address, headers=headers, max_bytes=MAX_FEED_BYTES, keep=False, seconds=FEED_SECONDS)
    if reply.status == 404:
        raise SourceError(name, "answered 404 Not Found.")
    # Many feeds ignore a conditional request, and send the same bytes again.
    if reply.status == 304 or _digest(reply.body) == body_digest:
        note_reading(arena, feed)
        return Tally()
    now = arena.now()
    try:
        articles = read_feed(reply.body, name.removeprefix("Feed "), now)
    except FeedError as error:
        note_unreadable(arena, name, error)
        raise SourceError(name, str(error)) from None
    keys = [_digest(ascii(article.title).encode())[:12] for article in articles]
    marks = [reply.headers.get("etag"), reply.headers.get("last-modified"), _digest(reply.body), keys]
    # The articles and the marks that say they were read go together: a crash between them would lose the articles.
    with arena.conn.transaction():
        if held and keys and set(held).isdisjoint(keys):
            arena.conn.execute("INSERT INTO feed_gaps VALUES (%s, %s, %s)", [name, read_at, now])
        arena.conn.execute(
            """UPDATE feeds SET etag = %s, last_modified = %s, body_digest = %s, item_keys = %s, poll_every = %s
               WHERE feed = %s""",
            [*marks, poll_interval(articles, now), feed],
        )
        note_reading(arena, feed)
        return store_articles(arena.conn, articles)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
