"""Sending a message to the addresses in ARENA_NOTIFY, through apprise."""

import hashlib
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from arena.errors import ArenaError
from arena.plain_text import printable
from arena.settings import Settings

# Under Discord's limit, the shortest of the usual ones.
MOST_CHARACTERS = 1900


@dataclass(frozen=True)
class Notifier:
    name: str  # the service's, never the address, which holds its token
    mark: str  # a digest of the address
    _apprise: Any

    def send(self, title: str, body: str) -> bool:
        body = body if len(body) <= MOST_CHARACTERS else f"{body[:MOST_CHARACTERS]}…"
        return bool(self._apprise.notify(title=inert(title), body=inert(body), body_format="text"))


def notifiers(settings: Settings) -> list[Notifier]:
    return _read_addresses(settings.arena_notify.get_secret_value()) if settings.arena_notify else []


def inert(text: str) -> str:
    """Chat services read @everyone, <!channel> and [links](…) even in plain text; a zero-width space ends that."""
    return re.sub(r"[@<\]]", "\\g<0>\u200b", printable(text))


@cache
def _read_addresses(addresses: str) -> list[Notifier]:
    import apprise  # it loads over a hundred plugins, which most arenas never need

    found = apprise.Apprise()
    if not found.add(addresses) or not len(found):
        raise ArenaError("ARENA_NOTIFY holds an address that apprise can't read. One looks like tgram://TOKEN/CHAT_ID.")
    return [
        Notifier(str(each.service_name), hashlib.sha256(each.url().encode()).hexdigest()[:12], apprise.Apprise(each))
        for each in found
    ]
