import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from arena.db.connection import connect
from arena.db.embedded import EmbeddedPostgres
from arena.errors import ArenaError


def is_up(home):
    return (home / "postgres/postmaster.pid").exists()


def arena_command(home, *arguments):
    command = [sys.executable, "-m", "arena", *arguments]
    return subprocess.run(command, env=os.environ | {"ARENA_HOME": str(home)}, capture_output=True, text=True)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    parent = tmp_path_factory.mktemp("private")
    parent.chmod(0o700)
    yield parent / "a home with spaces, and Díaz"
    EmbeddedPostgres(parent / "a home with spaces, and Díaz").release()


def test_the_last_one_out_stops_the_server_and_the_data_stays(home):
    with EmbeddedPostgres(home).running() as url:
        with EmbeddedPostgres(home).running(), connect(url) as conn:
            conn.execute("CREATE TABLE kept AS SELECT 7 AS n")
        assert is_up(home)
    assert not is_up(home)
    with EmbeddedPostgres(home).running() as url, connect(url) as conn:
        assert conn.execute("SELECT n FROM kept").fetchall() == [(7,)]


def test_a_signal_while_the_server_is_being_stopped_does_not_leave_it_up(home):
    class Interrupted(EmbeddedPostgres):
        def _stop(self):
            signal.raise_signal(signal.SIGTERM)
            super()._stop()

    before = signal.signal(signal.SIGTERM, lambda *_: pytest.fail("the stop was cut short"))
    try:
        with Interrupted(home).running():
            pass
    finally:
        signal.signal(signal.SIGTERM, before)
    assert not is_up(home)


def test_the_server_is_private_and_opens_up_no_parent_folder(home):
    with EmbeddedPostgres(home).running() as url, connect(url) as conn:
        assert conn.execute("SHOW listen_addresses").fetchall() == [("",)]
        assert Path(conn.info.host).stat().st_mode & 0o777 == 0o700
    assert home.parent.stat().st_mode & 0o777 == 0o700


def test_db_url_keeps_the_server_up_until_db_stop(home):
    url = arena_command(home, "db", "url").stdout.strip()
    with connect(url) as conn:
        assert conn.execute("SELECT count(*) FROM game_log").fetchall() == [(0,)]
    assert arena_command(home, "db", "stop").returncode == 0
    assert not is_up(home)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_command_leaves_no_server_and_no_traceback(home, stop):
    with EmbeddedPostgres(home).running() as url, connect(url) as conn:
        conn.execute("SELECT pg_advisory_lock(hashtext('playing the day'))")
        process = subprocess.Popen(
            [sys.executable, "-m", "arena", "settle"],
            env=os.environ | {"ARENA_HOME": str(home)},
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        assert "waiting" in process.stderr.readline()
        process.send_signal(stop)
        said = process.communicate()[1]
        assert "Traceback" not in said and ("Interrupted" in said) == (stop == signal.SIGINT)
    assert process.returncode == 128 + stop
    assert not is_up(home)


def test_a_home_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ArenaError, match="Set ARENA_HOME"), EmbeddedPostgres(tmp_path / "file/home").running():
        pass


def test_a_pid_file_left_by_a_power_cut_is_not_believed_when_another_program_has_that_number(home):
    with EmbeddedPostgres(home).running() as url, connect(url) as conn:
        locks = [home / "postgres/postmaster.pid", Path(conn.info.host) / ".s.PGSQL.5432.lock"]
        left = {lock: lock.read_text().partition("\n")[2] for lock in locks}
    owner = (home / "postgres").stat().st_uid
    with subprocess.Popen(["sleep", "300"], user=owner) as bystander:
        try:
            locks[1].parent.mkdir(mode=0o700, exist_ok=True)
            for lock, rest in left.items():
                lock.write_text(f"{bystander.pid}\n{rest}")
                os.chown(lock, owner, -1)
            with EmbeddedPostgres(home).running() as url, connect(url) as conn:
                assert conn.execute("SELECT 1").fetchall() == [(1,)]
            assert bystander.poll() is None
        finally:
            bystander.kill()


def test_a_server_whose_socket_folder_is_removed_is_brought_back_and_no_setting_is_blamed(home):
    with EmbeddedPostgres(home).running() as url:
        with connect(url) as conn:
            conn.execute("CREATE TABLE outlasts AS SELECT 7 AS n")
            shutil.rmtree(conn.info.host)
        with pytest.raises(ArenaError, match="Can't reach the embedded database") as refusal:
            connect(url)
        assert "DATABASE_URL" not in str(refusal.value)
        EmbeddedPostgres(home).restart()
        with connect(url) as conn:
            EmbeddedPostgres(home).restart()  # a sound server keeps its connections
            assert conn.execute("SELECT n FROM outlasts").fetchall() == [(7,)]
    assert not is_up(home)
