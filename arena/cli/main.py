"""The `arena` command's way in and out: a failure or an interruption becomes one line."""

import gc
import logging
import os
import signal
import sys

from arena.errors import ArenaError


def main() -> None:
    # Our matrices are small. On a busy machine BLAS threads wait on each other, and triple a backtest's time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's own allocator reserves a gigabyte at once, which counts against a cap on memory.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # At the usual 700, the collector goes over the libraries' million objects again and again.
    gc.set_threshold(50_000)
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) != signal.SIG_IGN:  # as `nohup` leaves a hang-up
            signal.signal(stop, _leave)
    try:
        _run()
    except KeyboardInterrupt:  # while the commands were loading; after that, Typer turns it into an exit
        sys.exit(128 + signal.SIGINT)
    finally:
        gc.freeze()  # or it would go over them all again, several times, on the way out


def _run() -> None:
    from arena.cli.app import app
    from arena.cli.terminal import say

    try:
        app()
    except SystemExit as leaving:
        if leaving.code == 128 + signal.SIGINT:
            say("Interrupted. Nothing is half written; the command can be run again.")
        raise
    except ArenaError as error:
        say(" ".join(str(error).splitlines()))
        sys.exit(1)
    except Exception as error:
        from arena.trouble import machine_trouble

        if not (trouble := machine_trouble(error)):
            raise
        say(trouble)
        sys.exit(1)


def _leave(number: int, _: object) -> None:
    """Leaving by an exception closes transactions and stops the embedded server; being killed would not."""
    logging.getLogger("psycopg").setLevel(logging.ERROR)  # it warns of each query that is cut short
    raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)
