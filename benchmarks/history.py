"""Fetching and backing up the real history, and how quickly a file past a limit is refused."""

import gzip
import tempfile
import time
from pathlib import Path

from arena.db.backup import backup, restore
from arena.errors import ArenaError
from arena.ingest.files.importer import import_paths
from arena.ingest.files.odds.reader import OddsOptions
from benchmarks.harness import arena_on, backtested, database, measure
from tests.shared import Replay

HEADER = b"Date,Away,Home,Away ML,Home ML\n"
ROW = b"2019-04-05,STL,CHC,150,-160\n"


def refusals(url: str, folder: Path) -> None:
    files = {
        "600,000 rows": HEADER + ROW * 600_000,
        "a gzip of 2 GB": gzip.compress(HEADER) + gzip.compress(ROW * 360_000) * 200,
    }
    with arena_on(url) as arena:
        for name, content in files.items():
            (folder / "odds").write_bytes(content)
            began = time.perf_counter()
            try:
                import_paths(arena, [folder / "odds"], OddsOptions())
            except ArenaError as error:
                print(f"Refused {name} in {time.perf_counter() - began:.2f} s: {str(error).partition(' is ')[2]}")
            else:
                raise SystemExit(f"{name} was not refused")


def backups(url: str, file: Path) -> None:
    with database() as empty:
        for step, address in ((backup, url), (restore, empty)):
            with arena_on(address) as arena:
                began = time.perf_counter()
                print(f"{step(arena.conn, file)} {time.perf_counter() - began:.1f} s")


def fetches() -> None:
    seasons = "2008-2019,2021-2025"  # the replayed odds archive has no workbook for 2020
    with Replay() as replay, database() as url:
        replay.set(now="2026-01-15T15:00Z")
        for turn in ("First", "Second"):
            asked = len(replay.calls())
            run = measure(url, "fetch", "--seasons", seasons, ARENA_NOW="2026-01-15T15:00Z", **replay.environment)
            print(f"{turn} fetch of {seasons} over loopback: {run}; {len(replay.calls()) - asked} requests")


def main() -> None:
    with backtested() as url, tempfile.TemporaryDirectory() as folder:
        refusals(url, Path(folder))
        backups(url, Path(folder) / "backup.zip")
    fetches()


if __name__ == "__main__":
    main()
