"""What every step is handed: the settings, the database, the clock, and somebody to report to."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from typing import TypeVar

from arena.db.connection import Connection, open_database
from arena.kept_replies import KeptReplies
from arena.settings import Settings, load_settings

T = TypeVar("T")

# A slate's day ends at 08:00 UTC: after the last West Coast first pitch, before the first one in Tokyo or Seoul.
DAY_STARTS = timedelta(hours=8)


class Reporter:
    """Hears how long work is going. This one is silent; the command line's draws progress bars."""

    def say(self, sentence: str) -> None:
        """Tell the user something that is not the command's result."""

    def track(self, items: Sequence[T], description: str) -> Iterable[T]:
        """Hand back the items, showing how many are done."""
        return items


@dataclass
class Arena:
    """An open arena. Its connection is in autocommit mode: group writes with `conn.transaction()`."""

    settings: Settings
    conn: Connection
    url: str = field(repr=False)
    now: Callable[[], datetime]
    reporter: Reporter = field(default_factory=Reporter)
    caller: str | None = None  # the agent whose token made this call; None for the owner, and for a page's visitor
    kept_replies: KeptReplies | None = field(default=None, repr=False)  # during a job, while the task board is on

    def today(self) -> date:
        """The date of the slate that is being played now."""
        return (self.now().astimezone(UTC) - DAY_STARTS).date()

    @property
    def is_rehearsal(self) -> bool:
        return self.settings.arena_now is not None


@contextmanager
def open_arena(settings: Settings | None = None, reporter: Reporter | None = None) -> Iterator[Arena]:
    """Open the arena that the settings name, starting and migrating its database where that is needed."""
    chosen = settings or load_settings()
    with open_database(chosen) as (conn, url):
        yield Arena(chosen, conn, url, lambda: chosen.arena_now or datetime.now(UTC), reporter or Reporter())
