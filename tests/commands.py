"""The real command in a process of its own, forked from one that has already spent the seconds that imports take."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import stamina

PATIENCE_SECONDS = 600
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    [__name__, "arena.cli.app", "arena.run.day.tick", "arena.run.backtest", "arena.ingest.files.importer", "xgboost"]
)


def run_command(arguments, environment):
    """As `subprocess.run` would give it, with both outputs as text."""
    arguments = [str(argument) for argument in arguments]
    with tempfile.TemporaryDirectory() as folder:
        outputs = [Path(folder, "out"), Path(folder, "err")]
        process = PROCESSES.Process(target=_as_arena, args=(arguments, environment, outputs))
        process.start()
        process.join(PATIENCE_SECONDS)
        if process.is_alive():
            process.kill()
            raise subprocess.TimeoutExpired(arguments, PATIENCE_SECONDS)
        return subprocess.CompletedProcess(arguments, process.exitcode, *(path.read_text("utf-8") for path in outputs))


def _as_arena(arguments, environment, outputs):
    from arena.cli.main import main

    for number, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
    os.environ.clear()
    os.environ.update(environment)
    sys.path[:0] = [str(Path.cwd()), *filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))]
    stamina.set_testing(True, attempts=sys.maxsize, cap=True)  # a failed request is tried again at once
    sys.argv = ["arena", *arguments]
    main()
