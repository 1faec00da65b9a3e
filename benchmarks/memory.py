"""Whether memory helps on timed prices, what it costs a backtest, and how long recall takes with ten backtests stored.

Memory learns only from bets with a later close. So it is timed on the what-if at the open, the one long run with them.
"""

import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from agents.roster import agent_toml, load_roster
from arena.context import Arena
from benchmarks.harness import arena_on, backtested, measure, show
from benchmarks.market import timed_prices
from memory.bets import Bets
from memory.lessons.review import learns
from memory.recall.similar import recall_stored
from memory.recall.situations import SCALES, UNITS_A_STEP

RUNS, QUESTIONS = 10, 30
WHAT_IF = ("backtest", "--seasons", "2012-2019", "--at", "open")
TABLES = ("situations", "recalls", "lessons", "lesson_changes", "lesson_marks")


def main() -> None:
    with timed_prices() as (url, now):
        for season in (2026, 2021):
            show(url, "lab", "ablation", "--seasons", season, ARENA_NOW=now)
    with backtested() as url:
        time_backtests(url)
        with arena_on(url) as arena:
            time_recall(arena)


def time_backtests(url: str) -> None:
    """With the forecasts already worked out, which is when memory's share is largest."""
    forgetful = [agent.model_copy(update={"memory": False}) for agent in load_roster(None) if not agent.is_control]
    with tempfile.TemporaryDirectory() as folder:
        roster = Path(folder, "agents.toml")
        roster.write_text("\n".join(map(agent_toml, forgetful)), "utf-8")
        without = measure(url, *WHAT_IF, "--agents", roster)
    with_memory = measure(url, *WHAT_IF)
    print(f"Backtest with memory off: {without}\nBacktest with memory on: {with_memory}")
    print(
        f"Memory multiplies its time by {with_memory.seconds / without.seconds:.2f}, "
        f"and its CPU by {with_memory.cpu_seconds / without.cpu_seconds:.2f}",
        flush=True,
    )


def time_recall(arena: Arena) -> None:
    """One bet's recall at the end of the last season, when the agent has the most to search."""
    conn = arena.conn
    conn.execute(f"VACUUM FULL {', '.join(TABLES)}")
    [(size,)] = conn.execute("SELECT sum(pg_total_relation_size(name)) FROM unnest(%s::text[]) name", [list(TABLES)])
    print(f"Memory's tables for one backtest: {size / 10**6:.0f} MB")
    for table in ("runs", "situations", "decisions"):
        conn.execute(f"CREATE TEMP TABLE copied AS SELECT * FROM {table} WHERE run = 'backtest'")
        conn.execute("ALTER TABLE copied DROP run")
        conn.execute(f"INSERT INTO {table} SELECT 'copy ' || n, copied.* FROM generate_series(2, %s) n, copied", [RUNS])
        conn.execute("DROP TABLE copied")
        conn.execute(f"VACUUM ANALYZE {table}")
    [(decisions,)] = conn.execute("SELECT count(*) FROM decisions")
    print(f"Recall with {RUNS} backtests stored ({decisions:,} decisions):")
    situations = np.rint(np.random.default_rng(0).normal(0, UNITS_A_STEP, (QUESTIONS, len(SCALES))))
    for agent in filter(learns, load_roster(None)):
        side = np.arange(QUESTIONS) % 2 + 2 * (agent.market == "total")
        asked = Bets({"side": side, "late": np.zeros(QUESTIONS, bool), "situation": situations})
        milliseconds = []
        for question in range(QUESTIONS):
            began = time.perf_counter()
            [_] = recall_stored(
                conn, "copy 2", agent, datetime(2020, 1, 1, tzinfo=UTC), asked.where(slice(question, question + 1))
            )
            milliseconds.append(1000 * (time.perf_counter() - began))
        query = "SELECT count(clv) FROM decisions WHERE run = 'copy 2' AND agent = %s AND sized_cents > 0"
        [(bets,)] = conn.execute(query, [agent.name])
        fastest, median, slowest = np.percentile(milliseconds, [0, 50, 100])
        print(f"  {agent.name}, {bets:,} bets: median {median:.0f} ms ({fastest:.0f} to {slowest:.0f})", flush=True)


if __name__ == "__main__":
    main()
