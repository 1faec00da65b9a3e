"""The same ticks played calmly, and under 100 kills, twin processes and Postgres restarts. The logs must be equal."""

import itertools
import os
import random
import signal
import sys
import time
import traceback
from datetime import UTC, datetime, timedelta

import psycopg

from arena.db.connection import connect
from arena.db.embedded import EmbeddedPostgres
from arena.run.day.tick import tick
from benchmarks import harness
from benchmarks.rehearsal import fetched
from tests.shared import Replay

KILLS = 100
START = datetime(2025, 6, 1, 10, tzinfo=UTC)
# Over two days: the morning, a late window, a close, and settling.
MOMENTS = [START + timedelta(hours=hours) for hours in (5, 7, 7.5, 9.5, 24, 29, 36, 36.5, 48)]
LOGS = ("decision_log", "prediction_log", "signal_log", "price_log")


def start_tick(url: str, replay: Replay, moment: datetime) -> int:
    """In a forked process, so that a kill lands in the day's work and not in Python's imports."""
    if pid := os.fork():
        return pid
    try:
        with harness.arena_on(
            url, **replay.environment, ARENA_NOW=moment.isoformat(), ODDS_API_KEY="rehearsal-key"
        ) as arena:
            tick(arena)
    except BaseException as error:
        if not isinstance(error, psycopg.OperationalError):
            traceback.print_exc()
        os._exit(1)
    os._exit(0)


def logs(url: str) -> dict[str, set[str]]:
    with connect(url) as conn:
        rows = {view: [row for (row,) in conn.execute(f"SELECT v::text FROM {view} v")] for view in LOGS}
    assert all(len(found) == len(set(found)) for found in rows.values()), "a row is doubled"
    return {view: set(found) for view, found in rows.items()}


def calm() -> tuple[dict[str, set[str]], list[float]]:
    seconds = []
    with Replay() as replay, fetched(replay, START) as url:
        for moment in MOMENTS:
            replay.set(now=moment)
            began = time.perf_counter()
            os.waitpid(start_tick(url, replay, moment), 0)
            seconds.append(time.perf_counter() - began)
        return logs(url), seconds


def stormy(seconds: list[float]) -> tuple[dict[str, set[str]], int]:
    dice, kills = random.Random(0), 0
    with Replay() as replay, fetched(replay, START) as url:
        for number, (moment, calm_seconds) in enumerate(zip(MOMENTS, seconds, strict=True)):
            replay.set(now=moment)
            if number in (0, 5):
                pid = start_tick(url, replay, moment)
                time.sleep(calm_seconds * dice.uniform(0.3, 0.7))
                crash_postgres()
                os.waitpid(pid, 0)
            # Work that is done stays done, so later kills are drawn from ever more of what is left.
            share = -(-(KILLS - kills) // (len(MOMENTS) - number))
            for attempt in itertools.count(1):
                pid = start_tick(url, replay, moment)
                time.sleep(dice.uniform(0.02, max(0.03, calm_seconds * min(attempt / share, 1))))
                os.kill(pid, signal.SIGKILL)
                if os.waitpid(pid, 0)[1] == signal.SIGKILL:
                    kills += 1
                else:
                    calm_seconds /= 2
                if kills >= KILLS * (number + 1) / len(MOMENTS):
                    break
            twins = [start_tick(url, replay, moment) for _ in range(2)]
            assert [os.waitpid(pid, 0)[1] for pid in twins] == [0, 0]
        return logs(url), kills


def crash_postgres() -> None:
    """An immediate shutdown, as in a power cut, and then recovery."""
    server = EmbeddedPostgres(harness.HOME)
    postmaster = int((server.data / "postmaster.pid").read_text().split()[0])
    os.kill(postmaster, signal.SIGQUIT)
    while (server.data / "postmaster.pid").exists():
        time.sleep(0.05)
    server.restart()


def main() -> None:
    expected, seconds = calm()
    found, kills = stormy(seconds)
    print(f"{kills} kills, {len(MOMENTS)} ticks run by two processes at once, and 2 crashes of Postgres in mid-slate")
    for view in LOGS:
        lost, added = expected[view] - found[view], found[view] - expected[view]
        print(
            f"  {view}: {len(expected[view]):,} rows; {len(lost)} lost, {len(added)} added",
            *sorted(lost)[:1],
            *sorted(added)[:1],
            sep="\n" if lost or added else "",
        )
    if found != expected:
        sys.exit("The logs differ.")


if __name__ == "__main__":
    main()
