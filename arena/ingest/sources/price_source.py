"""What a price source declares. Each has a file of its own, and a place in `prices.PRICE_SOURCES`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from arena.context import Arena
from arena.ingest.sources.events import Event
from arena.settings import Settings
from models.markets.declared import MARKETS


def markets_offered(source: str) -> dict[str, str]:
    """The markets that give a key for this source, by that key."""
    return {market.keys[source]: name for name, market in MARKETS.items() if source in market.keys}


@dataclass(frozen=True)
class PriceSource:
    name: str  # as stored with its quotes, and as named in the `keys` of each market that it offers
    fetch: Callable[..., list[Event]]  # (arena, purpose, *, keep): today's events
    address_setting: str
    key_setting: str = ""  # where it needs a key, it is not asked without one
    credits_a_call: int = 0
    # Given the purpose of a fetch and the first pitches still to come today.
    is_worth_a_call: Callable[[Arena, str, Sequence[datetime]], bool] = lambda arena, purpose, starts: True
    net_of_fees: Callable[[float], float] = lambda price: price  # decimal prices; the net one is stored
    is_exchange: bool = False  # its prices are no book's, so it is always asked, and stands in for no other source

    def address(self, settings: Settings) -> str:
        return getattr(settings, self.address_setting.lower()).rstrip("/")

    def is_set_up(self, settings: Settings) -> bool:
        return not self.key_setting or bool(getattr(settings, self.key_setting.lower()))
