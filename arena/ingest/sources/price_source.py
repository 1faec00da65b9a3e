"""What a price source declares. Each has a file of its own, and a place in `prices.PRICE_SOURCES`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from arena.context import Arena
from arena.ingest.sources.events import Event
from arena.settings import Settings
from models.markets.declared import MARKETS
from models.markets.prices import book_key


def markets_offered(source: str) -> dict[str, str]:
    """The markets that give a key for this source, by that key."""
    return {market.keys[source]: name for name, market in MARKETS.items() if source in market.keys}


@dataclass(frozen=True)
class PriceSource:
    name: str  # as stored with its quotes, and as named in the `keys` of each market that it offers
    fetch: Callable[..., list[Event]]  # (arena, purpose, *, keep): today's events, with prices net of any fee
    address_setting: str
    real_host: str = ""  # where that setting has no default: this is asked only while no other service has a stand-in
    key_setting: str = ""  # where it needs a key, it is not asked without one
    credits_a_call: int = 0
    # Given the purpose of a fetch and the first pitches still to come today.
    is_worth_a_call: Callable[[Arena, str, Sequence[datetime]], bool] = lambda arena, purpose, starts: True
    is_exchange: bool = False  # its prices are no book's, so it is always asked, and stands in for no other source

    def address(self, settings: Settings) -> str:
        otherwise = "" if settings.moved_services() else self.real_host
        return (getattr(settings, self.address_setting.lower()) or otherwise).rstrip("/")

    def why_unused(self, settings: Settings) -> str | None:
        if self.key_setting and not getattr(settings, self.key_setting.lower()):
            return f"{self.key_setting} is unset"
        if self.real_host and not self.address(settings):
            return f"{settings.moved_services()[0]} is set, and {self.address_setting} is not"
        if self.is_exchange and settings.books and book_key(self.name) not in map(book_key, settings.books):
            return "ARENA_BOOKS does not name it"
        return None

    def is_set_up(self, settings: Settings) -> bool:
        return not self.why_unused(settings)
