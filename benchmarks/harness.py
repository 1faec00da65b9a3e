"""What benchmarks share: throwaway arenas that reach no outside service, and timing of the real command."""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import psutil
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from arena.context import Arena, open_arena
from arena.db.connection import connect
from arena.db.embedded import EmbeddedPostgres
from arena.settings import Settings
from tests.shared import ROOT, SHARED, Replay, closed_environment

DATA = SHARED / "data"
HISTORY = [DATA / "retrosheet", DATA / "ids", DATA / "odds"]
OVER_IN_2026 = "2026-08-23T12:00:00+00:00"  # the recorded season ends on 21 August
RELEASE = "db4895a"  # 0.2.0
# Databases that are slow to fill are kept here, and copied for each benchmark. A run of them all starts afresh.
HOME = Path(os.environ.get("ARENA_BENCH_HOME", Path(tempfile.gettempdir()) / f"arena-bench-{os.getuid()}"))


@dataclass(frozen=True)
class Measured:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} s of CPU), peak {self.peak_mb:.0f} MB"


def environment(url: str, **settings: object) -> dict[str, str]:
    """For a command on that database: none of the developer's settings, and only loopback addresses."""
    inherited = {name: value for name, value in os.environ.items() if name.lower() not in Settings.model_fields}
    return inherited | closed_environment() | {"DATABASE_URL": url} | {k: str(v) for k, v in settings.items()}


def measure(url: str, *arguments: object, **settings: object) -> Measured:
    """Run `arena ARGUMENTS` to its end, which must be a good one. Keyword arguments are settings."""
    command = [sys.executable, "-m", "arena", *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        began = time.perf_counter()
        process = subprocess.Popen(command, env=environment(url, **settings), stdout=output, stderr=errors, cwd=HOME)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        output.seek(0)
        errors.seek(0)
        if status:
            sys.exit(f"arena {' '.join(map(str, arguments))} failed:\n{errors.read()}")
        peak_mb = usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)
        return Measured(seconds, usage.ru_utime + usage.ru_stime, peak_mb, output.read())


def measure_with_postgres(url: str, *arguments: object, **settings: object) -> Measured:
    """`measure`, with the CPU that the server spent meanwhile added. It needs Linux, and nobody else on the server."""
    before = postgres_cpu_seconds()
    run = measure(url, *arguments, **settings)
    return replace(run, cpu_seconds=run.cpu_seconds + postgres_cpu_seconds() - before)


def postgres_cpu_seconds() -> float:
    """Of the server's connections that have ended."""
    time.sleep(1)  # for the server to collect the last
    server = (EmbeddedPostgres(HOME).data / "postmaster.pid").read_text().split()[0]
    user, system = Path(f"/proc/{server}/stat").read_text().rpartition(")")[2].split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def all_cpu_seconds() -> float:
    """Of this process, the server, and all that either has started."""
    server = (EmbeddedPostgres(HOME).data / "postmaster.pid").read_text().split()[0]
    roots, seconds = [psutil.Process(), psutil.Process(int(server))], 0.0
    for process in {*roots, *(child for root in roots for child in root.children(recursive=True))}:
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])
    return seconds


def release(commit: str = RELEASE) -> dict[str, object]:
    """The setting with which `measure` runs that commit's code: `measure(url, "slate", **release())`."""
    folder = HOME / f"release-{commit}"
    if not folder.is_dir():
        packed = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True).stdout
        with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
            archive.extractall(folder, filter="data")
    return {"PYTHONPATH": folder}


def show(url: str, *arguments: object, **settings: object) -> Measured:
    """`measure`, with the command and its output printed."""
    run = measure(url, *arguments, **settings)
    print(f"$ arena {' '.join(getattr(part, 'name', str(part)) for part in arguments)}: {run}\n{run.output}")
    return run


@contextmanager
def database(like: str = "template0") -> Iterator[str]:
    """The address of a throwaway database: empty, or a copy of the one named."""
    if not DATA.is_dir():
        sys.exit(f"The benchmarks need the real data in {DATA}.")
    name = f"bench_{uuid.uuid4().hex}"
    with EmbeddedPostgres(HOME).running() as url:
        with connect(url) as admin:
            admin.execute(f"CREATE DATABASE {name} TEMPLATE {like} STRATEGY file_copy")
        try:
            yield make_conninfo(url, dbname=name)
        finally:
            with connect(url) as admin:
                admin.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")


def keep_as(url: str, name: str) -> None:
    """Save a copy of a database that nobody is connected to, for `database(like=name)`."""
    with connect(make_conninfo(url, dbname="postgres")) as admin:
        admin.execute(f"DROP DATABASE IF EXISTS {name}")
        admin.execute(f"CREATE DATABASE {name} TEMPLATE {conninfo_to_dict(url)['dbname']} STRATEGY file_copy")


def forget_kept() -> None:
    with EmbeddedPostgres(HOME).running() as url, connect(url) as admin:
        kept = "SELECT datname FROM pg_database WHERE NOT datistemplate AND datname NOT IN ('postgres', 'arena')"
        for (name,) in admin.execute(kept).fetchall():
            admin.execute(f"DROP DATABASE {name}")


def is_kept(name: str) -> bool:
    with EmbeddedPostgres(HOME).running() as url, connect(url) as admin:
        return bool(admin.execute("SELECT 1 FROM pg_database WHERE datname = %s", [name]).fetchall())


@contextmanager
def backtested() -> Iterator[str]:
    """A throwaway database with 2008-2025 imported and 2012-2019 played as the run `backtest`."""
    if not is_kept("backtested"):
        with database() as url:
            measure(url, "import", *HISTORY)
            measure(url, "backtest", "--seasons", "2012-2019")
            keep_as(url, "backtested")
    with database(like="backtested") as url:
        yield url


@contextmanager
def released() -> Iterator[str]:
    """The same as release 0.2.0 writes it."""
    if not is_kept("released"):
        with database() as url:
            measure(url, "import", *HISTORY, **release())
            measure(url, "backtest", "--seasons", "2012-2019", **release())
            keep_as(url, "released")
    with database(like="released") as url:
        yield url


@contextmanager
def through_2026() -> Iterator[str]:
    """A throwaway database with all history, its innings and its closes, and 2026 as of OVER_IN_2026."""
    if not is_kept("through_2026"):
        with database() as url, Replay() as replay:
            replay.set(now=OVER_IN_2026, full_2026=True)
            settings = replay.environment | {"ARENA_NOW": OVER_IN_2026}
            measure(url, "import", *HISTORY, DATA / "innings", *DATA.glob("odds-other/*.xlsx"), **settings)
            measure(url, "fetch", "--seasons", "2026", **settings)
            measure(url, "import", "--changes", DATA / "quotes/eleven-books-changes-2026.csv.gz", **settings)
            keep_as(url, "through_2026")
    with database(like="through_2026") as url:
        yield url


@contextmanager
def arena_on(url: str, **settings: object) -> Iterator[Arena]:
    """The database as an open arena in this process. Keyword arguments are settings."""
    chosen = {name.lower(): value for name, value in environment(url, **settings).items()}
    values = {
        name: chosen.get(name, field.get_default(call_default_factory=True))
        for name, field in Settings.model_fields.items()
    }
    with open_arena(Settings(**values)) as arena:
        yield arena
