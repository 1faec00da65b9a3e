"""Frames that are slow to work out, kept in the database under a digest of all that they depend on."""

import hashlib
from collections.abc import Callable, Iterable
from datetime import datetime

import pandas as pd

from arena.db.connection import Connection
from arena.facts.kept import stored_frame
from arena.facts.reader import facts_state
from arena.forecasts.code_digest import code_digest


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def frames_digest(*frames: pd.DataFrame) -> str:
    """Of their columns, index and values, in order."""
    hashes = (hashlib.sha256(pd.util.hash_pandas_object(frame).to_numpy()).hexdigest() for frame in frames)
    return digest([list(frame.columns) for frame in frames], list(hashes))


def facts_digest(conn: Connection, seasons: Iterable[int], moment: datetime) -> str:
    return digest(facts_state(conn, seasons, moment))


def cached(conn: Connection, name: str, inputs_digest: str, make: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    """The frame kept under this name, made again if its inputs have changed, or any code that `make` can reach."""
    return stored_frame(conn, name, digest(inputs_digest, code_digest(make.__module__)), make)
