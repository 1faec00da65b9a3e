"""Frames that are slow to work out, kept in the database under a digest of all that they depend on."""

import hashlib
import io
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime

import pandas as pd

from arena.context import Arena
from arena.db.connection import Connection
from arena.facts.kept import stored_frame
from arena.facts.reader import facts_state, games_over
from arena.forecasts.code_digest import code_digest
from models.markets.packed import PackedQuotes, Quotes


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def frames_digest(*frames: pd.DataFrame) -> str:
    """Of their columns, index and values, in order."""
    hashes = (hashlib.sha256(pd.util.hash_pandas_object(frame).to_numpy()).hexdigest() for frame in frames)
    return digest([list(frame.columns) for frame in frames], list(hashes))


def quotes_digest(quotes: Quotes, *frames: pd.DataFrame) -> str:
    """Of the quotes and these frames."""
    if not isinstance(quotes, PackedQuotes):
        return frames_digest(quotes, *frames)
    parts = [hashlib.sha256(part.parquet).hexdigest() for part in quotes.parts]
    return digest(parts, quotes.markets, frames_digest(*frames))


def facts_digest(conn: Connection, seasons: Iterable[int], moment: datetime) -> str:
    return digest(facts_state(conn, seasons, moment))


def cached(conn: Connection, name: str, inputs_digest: str, make: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    """The frame kept under this name, made again if its inputs have changed, or any code that `make` can reach."""
    return stored_frame(conn, name, digest(inputs_digest, code_digest(make.__module__)), make)


def cached_by_game(
    arena: Arena,
    name: str,
    season: int,
    inputs_digest: Callable[[Arena], str],
    make: Callable[[list[str]], pd.DataFrame],
    order: list[str],
) -> pd.DataFrame:
    """`cached`, for rows of the season's games that are over. A game's rows may depend on nothing known after that.

    So while the inputs are unchanged as of the moment at which the frame was stored, only later games are made.
    """
    conn, now = arena.conn, arena.now()

    def inputs_at(moment: datetime) -> str:
        return digest(inputs_digest(replace(arena, now=lambda: moment)), code_digest(make.__module__))

    def still_right() -> tuple[pd.DataFrame, datetime | None]:
        for inputs, stored in conn.execute("SELECT inputs, frame FROM cache WHERE name = %s", [name], binary=True):
            frame = pd.read_parquet(io.BytesIO(stored), use_threads=False)
            as_of = frame.attrs.pop("as_of", None)
            if as_of and len(frame) and (then := datetime.fromisoformat(as_of)) <= now and inputs == inputs_at(then):
                return frame, then
        return pd.DataFrame(), None

    def extended() -> pd.DataFrame:
        frame, then = still_right()
        game_ids = games_over(conn, season, then, now)
        if then is None:
            frame = make(game_ids)
        elif game_ids and len(later := make(game_ids)):
            frame = pd.concat([frame, later])
        frame = frame.sort_values(order, ignore_index=True)
        frame.attrs["as_of"] = now.isoformat()
        return frame

    frame = stored_frame(conn, name, inputs_at(now), extended)
    frame.attrs.clear()  # pandas would copy them at every step
    return frame
