import json
import os
import signal
import time
from datetime import timedelta

from pydantic import SecretStr

from arena.db.connection import connect, embedded_server, open_database
from arena.service.health import health_route
from arena.service.heartbeat import Heartbeat
from arena.settings import Settings


def test_only_a_cycle_in_which_nothing_failed_pings(arena, chat):
    arena.settings.arena_heartbeat_url = SecretStr(f"{chat.url}/ping")
    chat.answers["/ping"] = {}
    heartbeat = Heartbeat(arena.settings, arena.url, arena.now)
    heartbeat.beat()  # every source is down
    assert chat.asked("/ping") == []
    assert "The settle job had an error" in json.loads(chat.asked("/hook")[0].body)["message"]
    arena.settings.arena_now += timedelta(minutes=1)
    heartbeat.beat()  # nothing is due
    assert len(chat.asked("/ping")) == 1


def test_a_job_is_logged_before_the_next_one_begins(arena, caplog):
    def count_the_jobs(record):
        record.jobs_begun = len(arena.conn.execute("SELECT FROM jobs").fetchall())
        return True

    caplog.handler.addFilter(count_the_jobs)
    Heartbeat(arena.settings, arena.url, arena.now).beat()
    caplog.handler.removeFilter(count_the_jobs)
    assert [record.jobs_begun for record in caplog.records if record.message.startswith("history (")] == [1]


def test_a_lost_database_is_told_once_without_its_password(arena, chat, tmp_path):
    url = f"postgresql://arena:hunter2hunter2@/arena?host={tmp_path}"
    heartbeat = Heartbeat(arena.settings, url, arena.now)
    for _ in range(5):
        heartbeat.beat()
    [notice] = [json.loads(request.body) for request in chat.asked("/hook")]
    assert notice["title"] == "The arena has stopped playing"
    assert "Can't reach the database" in notice["message"]
    assert "hunter2" not in notice["message"]


def test_a_scheduler_that_is_not_running_turns_health_red_and_is_named(arena):
    heartbeat = Heartbeat(arena.settings, arena.url, arena.now)
    heartbeat.start()
    assert heartbeat.fault() is None
    assert heartbeat.stop(patience_seconds=120)
    health = health_route(arena.url, heartbeat).endpoint(None)
    assert (health.status_code, json.loads(health.body)["scheduler"]) == (503, "stalled")


def test_the_next_beat_brings_back_an_embedded_server_that_died(arena, tmp_path):
    settings = Settings(arena_home=tmp_path, arena_now=arena.now())
    with open_database(settings) as (_, url):
        pid_file = embedded_server(settings).data / "postmaster.pid"
        os.kill(int(pid_file.read_text().split()[0]), signal.SIGQUIT)
        while pid_file.exists():
            time.sleep(0.05)
        Heartbeat(settings, url, arena.now).beat()
        with connect(url) as conn:
            assert ("settle",) in conn.execute("SELECT job FROM job_log").fetchall()
