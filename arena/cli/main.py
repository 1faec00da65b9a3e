"""The `arena` command's way in and out: a failure or an interruption becomes one line."""

import gc
import logging
import signal
import sys

from arena.errors import ArenaError
from arena.process import tune_process


def main() -> None:
    tune_process()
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
