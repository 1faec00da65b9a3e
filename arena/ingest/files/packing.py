"""Files as people keep them: plain, gzipped or zipped, within stated limits."""

import gzip
import io
import os
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from arena.errors import ArenaError, reading

MB = 1_000_000
MAX_FILE_BYTES = 100 * MB  # any one file, as it is stored or as it unpacks
MAX_ZIP_BYTES = 1000 * MB  # everything in a zip, read or not: Retrosheet's hold large files that we pass over
MAX_ZIP_FILES = 1000
MAX_WRAPPINGS = 3


@dataclass(frozen=True)
class File:
    """Bytes that are read only when asked for, so that a large stranger in a zip costs nothing."""

    name: str
    opener: Callable[[], IO[bytes] | Any]

    @classmethod
    def at(cls, path: Path) -> "File":
        return cls(os.fsencode(path).decode(errors="replace"), partial(path.open, "rb"))

    @classmethod
    def of(cls, name: str, data: bytes) -> "File":
        return cls(name, partial(io.BytesIO, data))

    def head(self, size: int) -> bytes:
        with reading(self.name), self.opener() as stream:
            return stream.read(size)

    def read(self) -> bytes:
        data = self.head(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise too_large(self.name, f"{MAX_FILE_BYTES // MB} MB a file, packed or unpacked")
        return data


def too_large(name: str, limit: str) -> ArenaError:
    return ArenaError(f"{name} is past the limit of {limit}. Split it, by season for instance.")


def is_clutter(path: PurePosixPath | Path) -> bool:
    """What systems and spreadsheets leave beside people's files."""
    return any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)


def unpack(file: File, wrappings: int = 0) -> Iterator[File]:
    """The file itself, or what it wraps. Its content decides, never its name. A workbook stays whole."""
    magic = file.head(4)
    if not magic.startswith((b"\x1f\x8b", b"PK\x03\x04", b"PK\x05\x06")):
        yield file
        return
    if wrappings > MAX_WRAPPINGS:
        raise ArenaError(f"{file.name} is packed more than {MAX_WRAPPINGS} deep. Unpack it first.")
    if magic.startswith(b"\x1f\x8b"):
        yield from unpack(File(file.name, lambda: gzip.open(io.BytesIO(file.read()))), wrappings + 1)  # noqa: SIM115
        return
    with reading(file.name):
        archive = zipfile.ZipFile(io.BytesIO(file.read()))
    members = archive.infolist()
    if "xl/workbook.xml" in archive.namelist():
        if sum(member.file_size for member in members) > MAX_FILE_BYTES:
            raise too_large(file.name, f"{MAX_FILE_BYTES // MB} MB a file, packed or unpacked")
        yield file
        return
    if len(members) > MAX_ZIP_FILES or sum(member.file_size for member in members) > MAX_ZIP_BYTES:
        raise too_large(file.name, f"{MAX_ZIP_FILES:,} files and {MAX_ZIP_BYTES // MB:,} MB unpacked in one zip")
    for member in sorted(members, key=lambda member: member.filename):
        if not member.filename.endswith("/") and not is_clutter(PurePosixPath(member.filename)):
            inner = File(f"{file.name}/{member.filename}", partial(archive.open, member))
            yield from unpack(inner, wrappings + 1)
