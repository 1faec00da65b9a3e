import errno
import shutil
import subprocess
import sys
from types import SimpleNamespace

import psycopg
import pytest

from arena.run.day.jobs import job
from arena.trouble import machine_trouble

WITHOUT_LIBOMP = """
import ctypes

load = ctypes.cdll.LoadLibrary

def load_all_but_xgboost(path):
    if "xgboost" in path:
        raise OSError("Library not loaded: @rpath/libomp.dylib")
    return load(path)

ctypes.cdll.LoadLibrary = load_all_but_xgboost
import arena.__main__
"""


def test_without_libomp_a_command_gives_the_cure_in_one_line():
    done = subprocess.run([sys.executable, "-c", WITHOUT_LIBOMP, "doctor"], capture_output=True, text=True)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1 and line.endswith("brew install libomp")


def test_a_full_disk_is_named_when_postgres_reports_it(conn, monkeypatch):
    with pytest.raises(psycopg.OperationalError) as failure:
        conn.execute("DO $$ BEGIN RAISE disk_full; END $$")
    assert machine_trouble(failure.value).startswith("The disk that holds ")
    monkeypatch.setenv("DATABASE_URL", "postgresql://127.0.0.1:9/arena")
    assert machine_trouble(failure.value).startswith("The database's disk is full.")


@pytest.mark.parametrize(
    ("free", "told"), [(4096, "The disk that holds"), (10**10, "Lost the database (server closed")]
)
def test_an_embedded_server_that_vanishes_is_put_down_to_the_disk_only_if_that_is_full(monkeypatch, free, told):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free))
    assert machine_trouble(psycopg.OperationalError("server closed the connection")).startswith(told)


def test_a_file_that_does_not_fit_is_a_full_disk_and_other_errors_are_not():
    assert machine_trouble(OSError(errno.ENOSPC, "No space left on device")).startswith("The disk is full.")
    assert machine_trouble(OSError(errno.EIO, "Input/output error")) is None


def test_a_job_that_the_machine_fails_gives_the_cure_and_no_traceback(arena, caplog):
    with job(arena, "refit") as run:
        raise MemoryError
    assert run.has_failed and run.error.startswith("The arena ran out of memory.")
    assert "Traceback" not in caplog.text
