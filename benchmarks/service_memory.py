"""The service's memory, CPU and disk over rehearsed days, from first boot on an empty database. Linux only.

The service runs in a process of its own. It beats when it is told the time, and each day every page is opened.
"""

import argparse
import os
import socket
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect as open_socket

from arena.ingest.sources.health import closing_coverage, odds_credits
from benchmarks.harness import arena_on, database, environment
from dashboard.frame import SCREENS
from tests.shared import Replay

FIRST_BOOT = datetime(2025, 6, 2, 10, tzinfo=UTC)
STEP, STEPS_A_DAY, IDLE_BEATS = timedelta(minutes=15), 96, 20
KEY = {"ODDS_API_KEY": "rehearsal-key"}

SERVICE = """
import sys, threading
from datetime import datetime
from arena.process import tune_process

tune_process()  # as the command does

from arena.service.heartbeat import Heartbeat
from arena.service.serve import serve
from arena.settings import load_settings

settings = load_settings()
heartbeat = Heartbeat(settings, settings.database_url.get_secret_value(), lambda: settings.arena_now)

def beat_when_told():
    for line in sys.stdin:
        settings.arena_now = datetime.fromisoformat(line.strip())
        heartbeat.beat()
        print(flush=True)

threading.Thread(target=beat_when_told, daemon=True).start()
serve(settings, scheduler=False)
"""


class Service:
    def __init__(self, url: str, replay: Replay) -> None:
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        self.replay = replay
        settings = replay.environment | KEY | {"PORT": self.port, "ARENA_NOW": FIRST_BOOT.isoformat()}
        self.process = subprocess.Popen(
            [sys.executable, "-c", SERVICE],
            env=environment(url, **settings),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )

    def beat(self, moment: datetime) -> None:
        self.replay.set(now=moment)
        print(moment.isoformat(), file=self.process.stdin, flush=True)
        if not self.process.stdout.readline():
            sys.exit("The service died.")

    def open_pages(self) -> None:
        with open_socket(f"ws://127.0.0.1:{self.port}/_stcore/stream", max_size=None, open_timeout=120) as stream:
            for screen in SCREENS:
                stream.send(BackMsg(rerun_script={"page_name": screen.name}).SerializeToString())
                while ForwardMsg.FromString(stream.recv(600)).WhichOneof("type") != "script_finished":
                    pass

    def megabytes(self, field: str) -> float:
        return int(Path(f"/proc/{self.process.pid}/status").read_text().partition(f"{field}:")[2].split()[0]) / 1024

    def cpu_seconds(self) -> float:
        ticks = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def play(service: Service, url: str, days: int) -> None:
    began = time.perf_counter()
    service.beat(FIRST_BOOT)
    print(
        f"first boot: {time.perf_counter() - began:.0f} s ({service.cpu_seconds():.0f} s of CPU), "
        f"peak {service.megabytes('VmHWM'):.0f} MB",
        flush=True,
    )
    for day in range(days):
        cpu_before = service.cpu_seconds()
        for step in range(1, STEPS_A_DAY):
            now = FIRST_BOOT + timedelta(days=day) + step * STEP
            service.beat(now)
            if step == STEPS_A_DAY // 2:
                service.open_pages()
        with arena_on(url) as arena:
            [(size, replies, decisions, errors)] = arena.conn.execute(
                """SELECT pg_database_size(current_database()), (SELECT sum(length(body)) FROM replies),
                          (SELECT count(*) FROM decisions), (SELECT count(error) FROM jobs)"""
            )
        print(
            f"day {day + 1}: idle {service.megabytes('VmRSS'):.0f} MB, peak {service.megabytes('VmHWM'):.0f} MB, "
            f"{service.cpu_seconds() - cpu_before:.0f} s of CPU; database {size / 1e6:.1f} MB, of which replies "
            f"{replies / 1e6:.2f} MB; {decisions} decisions, {errors} job errors",
            flush=True,
        )
    cpu_before = service.cpu_seconds()
    for _ in range(IDLE_BEATS):
        service.beat(now)
    print(f"a beat with nothing due: {(service.cpu_seconds() - cpu_before) / IDLE_BEATS:.2f} s of CPU")
    with arena_on(url, ARENA_NOW=now.isoformat(), **KEY) as arena:
        print(f"{closing_coverage(arena).sentence} Credits used: {odds_credits(arena).used_this_month}.")


def main(days: int) -> None:
    with database() as url, Replay() as replay:
        service = Service(url, replay)
        try:
            play(service, url, days)
        finally:
            service.process.terminate()
            service.process.communicate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=5)
    main(parser.parse_args().days)
