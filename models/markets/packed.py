"""Quotes that are too many for one frame: a season of eleven books every 15 minutes has 16 million.

They are held compressed, some whole days' games to a part. No game's prices bear on another's, so whatever reads
quotes can take a part at a time, and gives the same answer as on one frame.
"""

import io
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import pandas as pd

from models.arrays import among

KIND = ["game_id", "market", "subject", "book", "stamp"]


class Part(NamedTuple):
    parquet: bytes
    listed: pd.DataFrame

    @classmethod
    def of(cls, quotes: pd.DataFrame) -> "Part":
        return cls(quotes.to_parquet(compression="zstd"), quotes.drop_duplicates(KIND))


@dataclass(frozen=True, eq=False)
class PackedQuotes:
    parts: Sequence[Part]  # at least one
    markets: Collection[str] | None = None  # the only ones to be read

    def equals(self, other: object) -> bool:
        return isinstance(other, PackedQuotes) and other.parts is self.parts and other.markets == self.markets

    def unpacked(self, part: Part) -> pd.DataFrame:
        only = None if self.markets is None else [("market", "in", list(self.markets))]
        return pd.read_parquet(io.BytesIO(part.parquet), filters=only, use_threads=False)


Quotes: TypeAlias = pd.DataFrame | PackedQuotes


def listed(quotes: Quotes) -> pd.DataFrame:
    """Enough of them to tell who quotes what: at least the first of each KIND."""
    if not isinstance(quotes, PackedQuotes):
        return quotes
    firsts = pd.concat([part.listed for part in quotes.parts], ignore_index=True)
    return firsts if quotes.markets is None else of_markets(firsts, quotes.markets)


def whole(quotes: Quotes) -> pd.DataFrame:
    """One frame, oldest first, whatever memory it takes."""
    if not isinstance(quotes, PackedQuotes):
        return quotes
    order = ["known_at", "game_id", "market", "book", "subject"]
    return pd.concat(map(quotes.unpacked, quotes.parts)).sort_values(order, ignore_index=True)


def of_markets(quotes: Quotes, markets: Collection[str]) -> Quotes:
    if not isinstance(quotes, PackedQuotes):
        return quotes[quotes["market"].isin(markets)]
    return PackedQuotes(quotes.parts, [name for name in markets if quotes.markets is None or name in quotes.markets])


def of_games(quotes: Quotes, game_ids: Collection[str]) -> Quotes:
    """Packed ones may still hold other games of the same days."""
    if not isinstance(quotes, PackedQuotes):
        return quotes[among(quotes["game_id"], game_ids)].reset_index(drop=True)
    wanted = set(game_ids)
    parts = [part for part in quotes.parts if wanted.intersection(part.listed["game_id"].unique())]
    return PackedQuotes(parts, quotes.markets) if parts else quotes.parts[0].listed.iloc[:0]


def by_part(rows: pd.DataFrame, quotes: Quotes) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Every row once, beside a frame that has all its game's quotes. There is always one pair."""
    if not isinstance(quotes, PackedQuotes):
        yield rows, quotes
        return
    part_of = {game: number for number, part in enumerate(quotes.parts) for game in part.listed["game_id"].unique()}
    numbers = rows["game_id"].map(part_of).fillna(0).to_numpy(int)
    for number in sorted(set(numbers)) or [0]:
        yield rows[numbers == number], quotes.unpacked(quotes.parts[number])


def joined(work: Callable[[pd.DataFrame, pd.DataFrame], Any], rows: pd.DataFrame, quotes: Quotes) -> Any:
    """What `work` makes of each part, end to end."""
    return pd.concat([work(*pair) for pair in by_part(rows, quotes)])
