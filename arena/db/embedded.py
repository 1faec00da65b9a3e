"""The embedded Postgres: a private server on a Unix socket, up while any process uses it.

Every user of the server holds a shared lock on `users.lock`. Whoever leaves and can then take that lock
alone is the last one out, and stops the server. Arrivals and departures go one at a time, under `turn.lock`.
"""

import fcntl
import hashlib
import os
import pwd
import shutil
import signal
import stat
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

from arena.db.binaries import postgres_bin
from arena.errors import ArenaError

OWNER = "arena"
# A socket's path is limited to about 100 bytes, so it can't live under the home.
SOCKETS_PREFIX = "/tmp/arena-"
SERVER_SETTINGS = """
listen_addresses = ''
timezone = 'UTC'
max_wal_size = 128MB
min_wal_size = 32MB
wal_level = minimal
max_wal_senders = 0
work_mem = 32MB
jit = off
"""


class EmbeddedPostgres:
    def __init__(self, home: Path, bin_folder: Path | None = None) -> None:
        self.home = home
        self.data = home / "postgres"
        self._bin = bin_folder
        self._kept = home / "keep-running"
        # Postgres refuses to run as root.
        self._account = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
        self._sockets = Path(SOCKETS_PREFIX + hashlib.sha256(os.fsencode(home)).hexdigest()[:16])

    @property
    def url(self) -> str:
        return f"postgresql://{OWNER}@/{OWNER}?host={quote(str(self._sockets))}"

    @contextmanager
    def running(self) -> Iterator[str]:
        """Start the server unless it is up, and give its address."""
        try:
            self.home.mkdir(parents=True, exist_ok=True)
            users = (self.home / "users.lock").open("w")
        except OSError as error:
            raise ArenaError(f"Can't write to {self.home} ({error.strerror}). Set ARENA_HOME.") from error
        with users:
            try:
                with self._exclusively():
                    fcntl.flock(users, fcntl.LOCK_SH)
                    self._start()
                yield self.url
            finally:
                with self._exclusively(), _undisturbed():
                    if _alone(users) and not self._kept.exists():
                        self._stop()
                    fcntl.flock(users, fcntl.LOCK_UN)

    def keep_running(self) -> None:
        """Leave the server up after the last process, for psql or a notebook."""
        self._kept.touch()

    def release(self) -> bool:
        """Undo `keep_running` and stop the server. False if another process still uses it, and will stop it."""
        if not self.data.exists():
            return True
        with (self.home / "users.lock").open("w") as users, self._exclusively():
            self._kept.unlink(missing_ok=True)
            if alone := _alone(users):
                self._stop()
            fcntl.flock(users, fcntl.LOCK_UN)
            return alone

    def restart(self) -> None:
        """Bring back a server that died or lost its socket under a long-lived process; a sound one is left alone."""
        with self._exclusively():
            self._start()

    @contextmanager
    def _exclusively(self) -> Iterator[None]:
        with (self.home / "turn.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _start(self) -> None:
        if not self.data.exists():
            self._create()
        # A process that was killed may have left the server half way up or half way down.
        deadline = time.monotonic() + 120
        while self._is_up() and time.monotonic() < deadline:
            if self._pid_file()[-1] != "ready":
                time.sleep(0.1)
            elif self._has_lost_its_socket():
                self._stop()
            else:
                return
        self._private_folder(self._sockets)
        log = self.data / "server.log"
        if log.exists() and log.stat().st_size > 1_000_000:
            log.unlink()
        started = self._run("pg_ctl", "start", "-t", "120", "-l", log.name, "-o", f"-k {self._sockets}")
        if started.returncode:
            raise ArenaError(f"The embedded Postgres did not start; {log} says why.")

    def _create(self) -> None:
        """Build the cluster beside its place and move it in, so that an interrupted start leaves no half of one."""
        draft = self.home / "postgres.new"
        shutil.rmtree(draft, ignore_errors=True)
        self._private_folder(draft)
        made = self._run("initdb", "-U", OWNER, "-A", "trust", "-E", "UTF8", "--no-locale", folder=draft)
        if not made.returncode:
            made = self._run("postgres", "--single", "postgres", folder=draft, text=f"CREATE DATABASE {OWNER}")
        if made.returncode:
            raise ArenaError(f"Could not create a database under {self.home}: {' '.join(made.stderr.split())}")
        with (draft / "postgresql.conf").open("a") as conf:
            conf.write(SERVER_SETTINGS)
        draft.rename(self.data)

    def _stop(self) -> None:
        if self.data.exists() and self._is_up():
            self._run("pg_ctl", "stop", "-m", "fast", "-t", "120")
        if self._sockets.exists() and not any(self._sockets.iterdir()):
            self._sockets.rmdir()

    def _is_up(self) -> bool:
        """Lock files that outlived their server are removed: after a reboot its number may be another program's."""
        if self._run("pg_ctl", "status").returncode:
            return False
        if _is_postgres(self._pid_file()[0]):
            return True
        for lock in (self.data / "postmaster.pid", *self._sockets.glob(".s.PGSQL.*.lock")):
            lock.unlink(missing_ok=True)
        return False

    def _has_lost_its_socket(self) -> bool:
        """As when /tmp is cleared. Postgres makes its socket only as it starts."""
        return str(self._sockets) in self._pid_file() and not any(self._sockets.glob(".s.PGSQL.*[0-9]"))

    def _pid_file(self) -> list[str]:
        """The words of the server's pid file. The first is its number, the last starting, ready or stopping."""
        try:
            return (self.data / "postmaster.pid").read_text().split() or ["0"]
        except FileNotFoundError:
            return ["0"]

    def _private_folder(self, folder: Path) -> None:
        """A folder that only the server's account can enter: that is all that guards the socket."""
        owner = self._account.pw_uid if self._account else os.geteuid()
        folder.mkdir(mode=0o700, exist_ok=True)
        found = folder.lstat()
        if not stat.S_ISDIR(found.st_mode) or found.st_uid not in (owner, os.geteuid()) or found.st_mode & 0o077:
            raise ArenaError(f"{folder} is not private to this user. Remove it, or set another ARENA_HOME.")
        if self._account:
            os.chown(folder, self._account.pw_uid, self._account.pw_gid)

    def _run(
        self, program: str, *arguments: str, folder: Path | None = None, text: str = ""
    ) -> subprocess.CompletedProcess[str]:
        folder = folder or self.data
        account: dict[str, Any] = {}
        data = str(folder)
        if self._account:
            account = {"user": self._account.pw_uid, "group": self._account.pw_gid, "extra_groups": []}
            # The server is put in its folder before it gives up root, and finds the folder through its own
            # working directory. So it needs no right to enter the parents, and none of them is opened up.
            data = "/proc/self/cwd" if sys.platform == "linux" else data
        executable = (self._bin or postgres_bin()) / program
        try:
            return subprocess.run(
                [executable, *arguments],
                cwd=folder,
                env={"PGDATA": data, "PATH": os.defpath, "LC_ALL": "C"},
                input=text,
                capture_output=True,
                text=True,
                start_new_session=True,  # Ctrl-C is ours to handle, not the server's
                **account,
            )
        except OSError as error:
            raise ArenaError(f"Can't run {executable} ({error.strerror}). Check ARENA_POSTGRES_BIN.") from error


@contextmanager
def _undisturbed() -> Iterator[None]:
    """A second Ctrl-C must not leave the server running. Only the main thread is ever interrupted."""
    is_main = threading.current_thread() is threading.main_thread()
    stops = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP] if is_main else []
    before = {stop: signal.signal(stop, signal.SIG_IGN) for stop in stops}
    try:
        yield
    finally:
        for stop, handler in before.items():
            signal.signal(stop, handler)


def _is_postgres(pid: str) -> bool:
    if sys.platform != "linux":
        return "postgres" in subprocess.run(["ps", "-o", "comm=", "-p", pid], capture_output=True, text=True).stdout
    try:
        name, state = Path(f"/proc/{pid}/stat").read_bytes().split()[1:3]
    except (FileNotFoundError, ProcessLookupError):
        return False
    return name == b"(postgres)" and state != b"Z"  # in a container, nobody may reap a killed server


def _alone(users: IO[str]) -> bool:
    try:
        fcntl.flock(users, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
