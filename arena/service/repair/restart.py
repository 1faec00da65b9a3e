"""Taking up a merged fix. The old process tries the new code in its own place first, so that it can still go back."""

import logging
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import httpx2

from arena.context import Arena
from arena.db.connection import Connection, connect
from arena.errors import ArenaError
from arena.service.access import in_url
from arena.service.health import HAS_TICKED
from arena.service.repair.worktree import git
from arena.tasks.tickets import ROOT

TRIAL_SECONDS = 900
STOP_SECONDS = 30
MERGES = "SELECT task, merged_from, merged_to FROM tasks WHERE merged_at IS NOT NULL ORDER BY merged_at"
LAST_TICKET = "SELECT max(task) FROM tasks WHERE kind = 'ticket'"

log = logging.getLogger("arena.service")


class Restart:
    def __init__(self, arena: Arena, checkout: Path = ROOT) -> None:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(arena.settings.arena_host, arena.settings.arena_host)
        self.command = [sys.executable, *sys.orig_argv[1:]]
        self._url, self._address, self._checkout = arena.url, f"http://{in_url(host)}:{arena.settings.port}", checkout
        self._running = arena.conn.execute(MERGES).fetchall()
        self._merges: list[tuple[int, str, str]] = []

    @property
    def is_due(self) -> bool:
        return bool(self._merges)

    def notice(self, arena: Arena) -> bool:
        """Whether a fix has been merged since this process began."""
        self._merges = [merge for merge in arena.conn.execute(MERGES) if merge not in self._running]
        return self.is_due

    def try_new_code(self, is_stopping: Callable[[], bool]) -> None:
        """Serve with it for one tick. It is healthy if `/healthz` is then green, and it has opened no ticket."""
        log.info("A fix was merged. Trying the new code.")
        tasks = [task for task, _, _ in self._merges]
        with connect(self._url) as conn:
            last_ticket = conn.execute(LAST_TICKET).fetchall()
            is_healthy = self._comes_up(is_stopping) and conn.execute(LAST_TICKET).fetchall() == last_ticket
            if is_healthy:
                conn.execute("UPDATE tasks SET inputs = NULL WHERE task = ANY(%s)", [tasks])
                log.info("The new code is healthy. Restarting on it.")
            elif not is_stopping():
                self._go_back(conn, tasks)

    def _comes_up(self, is_stopping: Callable[[], bool]) -> bool:
        deadline = time.monotonic() + TRIAL_SECONDS
        with subprocess.Popen(self.command) as trial:
            try:
                while trial.poll() is None and time.monotonic() < deadline and not is_stopping():
                    time.sleep(0.2)
                    try:
                        reply = httpx2.get(f"{self._address}/healthz", timeout=10, trust_env=False)
                    except httpx2.HTTPError:
                        continue
                    if ticked := reply.headers.get(HAS_TICKED):
                        return reply.is_success and ticked == "well"
                return False
            finally:
                trial.terminate()
                try:
                    trial.wait(STOP_SECONDS)
                except subprocess.TimeoutExpired:
                    trial.kill()

    def _go_back(self, conn: Connection, tasks: list[int]) -> None:
        note = "The arena did not come up healthy with its fix, so the merge was undone."
        try:
            if git(self._checkout, "rev-parse", "HEAD") != self._merges[-1][2]:
                raise ArenaError("The checkout has moved on since.")
            git(self._checkout, "reset", "--quiet", "--keep", self._merges[0][1])
        except ArenaError as error:
            note = "The arena did not come up healthy with its fix, and the merge could not be undone."
            log.error("%s", error)
        log.warning("%s", note)
        with conn.transaction():
            # The trial may have met the same cause, and opened a second ticket for it.
            causes = "SELECT cause FROM tasks WHERE task = ANY(%s)"
            conn.execute(f"DELETE FROM tasks WHERE outcome IS NULL AND cause IN ({causes})", [tasks])
            reopen = "UPDATE tasks SET outcome = NULL, closed_at = NULL, merged_at = NULL, note = %s"
            conn.execute(f"{reopen} WHERE task = ANY(%s)", [note, tasks])
