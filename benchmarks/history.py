"""Fetching and backing up the real history, how quickly a file past a limit is refused, and many books' quotes."""

import gzip
import tempfile
import time
from pathlib import Path

from arena.db.backup import backup, restore
from arena.db.connection import connect
from arena.errors import ArenaError
from arena.ingest.files.importer import import_paths
from arena.ingest.files.odds.reader import OddsOptions
from benchmarks.harness import arena_on, backtested, database, measure, measure_with_postgres
from tests.shared import Replay

HEADER = b"Date,Away,Home,Away ML,Home ML\n"
ROW = b"2019-04-05,STL,CHC,150,-160\n"
# Each price wanders by up to 1% about the archive's close.
EVERY_LOOK = """
    INSERT INTO quotes (game_id, book, market, line, first_price, second_price, known_at, quoted_at, stamp, source)
    SELECT game_id, 'book' || number, market, line, round((first_price * lean)::numeric, 2),
           round((second_price / lean)::numeric, 2), moment, moment, 'fetched', 'simulated'
    FROM (SELECT * FROM games WHERE season = 2019 AND NOT is_postseason ORDER BY game_id DESC LIMIT %s) g
         JOIN quotes USING (game_id), generate_series(1, 11) number, generate_series(0, 199) look,
         LATERAL (SELECT starts_at - interval '5 minutes' - look * interval '15 minutes' AS moment,
                         1 + hashtext(concat(game_id, market, number, look / 8)) / 2.0 ^ 31 / 100 AS lean) its
    WHERE stamp = 'late' ORDER BY game_id, market, 2, moment"""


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


def every_look(games: int) -> None:
    """The last games of 2019 at eleven books, every 15 minutes for 50 hours: 6,600 quotes a game."""
    with backtested() as url:
        with connect(url) as conn:
            size = "SELECT pg_total_relation_size('quotes')"
            [(before,)] = conn.execute(size)
            quotes = conn.execute(EVERY_LOOK, [games]).rowcount
            conn.execute("ANALYZE quotes")
            [(after,)] = conn.execute(size)
        print(f"{games} games at every look: {quotes:,} quotes, {(after - before) / 1e6:.0f} MB on disk")
        print("  a backtest of 2019:", measure_with_postgres(url, "backtest", "--seasons", "2019", "--name", "looks"))


def main() -> None:
    with backtested() as url, tempfile.TemporaryDirectory() as folder:
        refusals(url, Path(folder))
        backups(url, Path(folder) / "backup.zip")
    fetches()
    for games in (0, 30, 90):
        every_look(games)


if __name__ == "__main__":
    main()
