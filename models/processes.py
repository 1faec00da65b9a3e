"""A process of its own for people's Python, so that a hang, a crash or an exit there is only an error here.

It can't read the arena's standard input, what it prints goes to standard error, and the terminal's Ctrl-C reaches only
the arena, which then ends it.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any

SECONDS_TO_LEAVE = 2


class Lost(Exception):
    """The process hung or died."""


class Process:
    """It runs the module as its main one, which finds the name and its end of the pipe with `name_and_pipe`."""

    def __init__(self, module: str, name: str) -> None:
        self.pipe, theirs = Pipe()
        with theirs:
            self.child = subprocess.Popen(
                [sys.executable, "-BPu", "-m", module, name, str(theirs.fileno())],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                stdin=subprocess.DEVNULL,
                stdout=2,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )

    def answer(self, seconds: float | None, question: Any = None) -> Any:
        try:
            if question is not None:
                self.pipe.send(question)
            if self.pipe.poll(seconds):
                return self.pipe.recv()
        except (EOFError, OSError):
            code = self.end(SECONDS_TO_LEAVE)
            raise Lost(f"crashed ({signal.strsignal(-code) if code < 0 else f'exit code {code}'})") from None
        self.end(0)
        raise Lost(f"took more than {seconds:g} seconds")

    def end(self, patience_seconds: float) -> int:
        """End it, and whatever it started. With a little patience it closes its own files first."""
        if not self.pipe.closed:
            self.pipe.close()
            try:
                with suppress(subprocess.TimeoutExpired):
                    self.child.wait(patience_seconds)
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(self.child.pid, signal.SIGKILL)
        return self.child.wait()


def name_and_pipe() -> tuple[str, Connection]:
    """Inside the process."""
    pipe = Connection(int(sys.argv[2]))
    os.set_inheritable(pipe.fileno(), False)
    os.register_at_fork(after_in_child=pipe.close)  # or a child's exit would be sent as the next answer
    return sys.argv[1], pipe
