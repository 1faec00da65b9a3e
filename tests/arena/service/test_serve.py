import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

import httpx2
import pytest
from psycopg.conninfo import make_conninfo
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect as open_socket

from arena.db.connection import connect
from arena.errors import ArenaError
from arena.service.access import check_fit_to_serve
from arena.service.doctor import run_checks
from arena.settings import Settings
from tests.arena.ingest.sources.service import Service


def eventually(condition):
    for _ in range(1200):
        with suppress(httpx2.TransportError):
            if condition():
                return
        time.sleep(0.1)
    pytest.fail("it never happened")


@contextmanager
def serving(*launcher, **settings):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    environment = os.environ | {"PORT": str(port)} | {name: str(value) for name, value in settings.items()}
    command = [*launcher, sys.executable, "-m", "arena", "serve"]
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    try:
        url = f"http://127.0.0.1:{port}"
        eventually(lambda: process.poll() is not None or httpx2.get(f"{url}/healthz", timeout=60).status_code == 200)
        assert process.poll() is None, process.stderr.read().decode()
        yield process, url
    finally:
        process.terminate()
        process.communicate()


def test_the_dashboard_is_up_while_history_downloads_and_repeated_signals_leave_no_server_behind(tmp_path):
    done = threading.Event()
    with Service() as slow:
        slow.answers["csvs.zip"] = lambda _: done.wait() and None
        with serving(ARENA_HOME=tmp_path, ARENA_RETROSHEET_URL=slow.url) as (process, url):
            eventually(lambda: slow.requests)
            assert httpx2.get(url).status_code == 200
            assert httpx2.get(f"{url}/healthz").json() == {"ok": True, "database": "ok", "scheduler": "ok"}
            process.send_signal(signal.SIGTERM)
            while process.poll() is None:
                process.send_signal(signal.SIGINT)
                time.sleep(0.002)
            said = process.stderr.read().decode()
            assert process.wait() == 0
        done.set()
    assert "Seasons from Retrosheet: " in said and "Traceback" not in said
    assert not (tmp_path / "postgres/postmaster.pid").exists()


def test_the_service_guards_its_door_follows_its_database_outlives_its_terminal_and_stops_on_ctrl_c(database_url):
    with serving("nohup", DATABASE_URL=database_url) as (process, url):
        process.send_signal(signal.SIGHUP)
        assert httpx2.get(url).headers["X-Frame-Options"] == "SAMEORIGIN"
        assert httpx2.get(url, headers={"Host": "arena.invalid"}).status_code == 400
        stream = f"{url.replace('http', 'ws')}/_stcore/stream"
        with open_socket(stream, origin=url) as ours:
            ours.send(BackMsg(rerun_script={"page_name": "sql"}).SerializeToString())
            while not (message := ForwardMsg.FromString(ours.recv(120))).HasField("new_session"):
                pass
            assert not message.new_session.config.gather_usage_stats
        with pytest.raises(InvalidStatus, match="403"), open_socket(stream, origin="http://arena.invalid"):
            pass

        name = database_url.partition("dbname=")[2].split()[0]
        with connect(make_conninfo(database_url, dbname="postgres")) as admin:
            for is_allowed, status in ((False, 503), (True, 200)):
                admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS {is_allowed}")
                eventually(lambda status=status: httpx2.get(f"{url}/healthz").status_code == status)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read().decode()
        assert process.wait() == 0


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.7", "arena.invalid"])
def test_any_address_but_loopback_needs_a_password_even_when_public(host):
    with pytest.raises(ArenaError, match="Set ARENA_PASSWORD"):
        check_fit_to_serve(Settings(arena_host=host, arena_public=True))
    check_fit_to_serve(Settings(arena_host=host, arena_password="correct horse"))


def test_an_embedded_database_is_refused_on_a_disk_that_will_vanish(monkeypatch):
    monkeypatch.setenv("RAILWAY_ENVIRONMENT_NAME", "production")
    with pytest.raises(ArenaError, match="set DATABASE_URL"):
        check_fit_to_serve(Settings())


def test_a_port_in_use_is_named_in_one_line(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = cli("serve", PORT=taken.getsockname()[1])
    assert run.returncode == 1
    assert run.stderr.endswith("(Address already in use). Set another PORT or ARENA_HOST.\n")
    assert run.stderr.count("\n") == 1


def test_the_doctor_names_each_fault_with_its_mend_and_no_key(cli, replay):
    replay.set(fail={"odds": 401})
    key = "0123456789abcdef"
    settings = replay.environment | {"ARENA_NOW": "2025-06-01T15:00Z", "ODDS_API_KEY": key, "ARENA_PASWORD": "typo"}
    run = cli("doctor", "--json", **settings)
    findings = {row["check"]: row for row in json.loads(run.stdout)}
    assert (run.returncode, run.stderr.splitlines()[-1].partition(".")[0]) == (1, "Not well: The Odds API")
    assert findings["MLB Stats API"]["found"].startswith("15 games today")
    assert "credits are spent" in findings["The Odds API"]["found"]
    assert "ARENA_PASSWORD" in findings["Settings"]["mend"]
    assert "arena fetch" in findings["History"]["mend"]
    assert all(row["mend"] for row in findings.values() if row["state"] != "ok")
    assert key not in run.stdout + run.stderr


def test_the_doctor_reports_a_database_that_it_cannot_reach(tmp_path):
    last = run_checks(Settings(database_url=f"postgresql://arena@/arena?host={tmp_path}"))[-1]
    assert (last.check, last.state, last.mend) == ("Database", "fail", "Check that it is up, and DATABASE_URL.")
