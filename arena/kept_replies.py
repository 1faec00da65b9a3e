"""What the outside services said during one job, and which of it could not be read. A ticket is made of these."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field

MOST_BYTES = 100_000_000
# The others may hold a cookie.
HEADERS = ("content-type", "etag", "last-modified", "x-requests-last", "x-requests-remaining", "x-requests-used")


@dataclass(frozen=True)
class KeptReply:
    source: str
    asked: str  # a digest of the address, which may hold a key
    status: int
    headers: dict[str, str]
    body: bytes


@dataclass
class KeptReplies:
    """With `is_playback`, these answer in the services' place, each once."""

    replies: list[KeptReply] = field(default_factory=list)
    unreadable: list[tuple[str, Exception]] = field(default_factory=list)  # by source
    is_playback: bool = False

    def keep(self, source: str, address: str, status: int, headers: Mapping[str, str], body: bytes) -> None:
        if sum(len(reply.body) for reply in self.replies) < MOST_BYTES:
            wanted = {name: headers[name] for name in HEADERS if name in headers}
            self.replies.append(KeptReply(source, _digest(address), status, wanted, body))

    def play(self, source: str, address: str) -> KeptReply | None:
        """The next reply from that address, or the source's only one: a ticket holds no feed's full address."""
        its = [reply for reply in self.replies if reply.source == source]
        found = [reply for reply in its if reply.asked == _digest(address) or len(its) == 1]
        return self.replies.pop(self.replies.index(found[0])) if found else None


def _digest(address: str) -> str:
    return hashlib.sha256(address.encode()).hexdigest()
