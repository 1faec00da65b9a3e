"""Failures that a user can act on."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

# What the standard library raises on a damaged, truncated, encrypted or exotic archive.
DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


class ArenaError(Exception):
    """Its message is one line that names the cause and the way out; the command line prints it as it is."""


class SourceError(ArenaError):
    """An outside service failed. It stops only what depends on that service."""

    def __init__(self, source: str, cause: str) -> None:
        super().__init__(f"{source}: {cause}")
        self.source = source


@contextmanager
def refusing(kind: type[Exception]) -> Iterator[None]:
    """For a lower package's error whose message is already fit for the user. It also serves as a decorator."""
    try:
        yield
    except kind as error:
        raise ArenaError(str(error)) from None


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        if isinstance(error, OSError) and error.filename:
            raise ArenaError(f"Can't open {name}: {error.strerror}.") from None
        cause = "it needs a password" if "encrypted" in str(error) else "it is damaged or cut short"
        raise ArenaError(f"Can't unpack {name}: {cause}. Download or save it again.") from None
