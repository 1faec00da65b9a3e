"""The example sweep, and its speed once the forecasts are loaded, beside two plain NumPy engines and `sports-betting`.

A decision is one agent on one game. For `sports-betting`, install it in a virtual environment of its own and name
that environment's Python in SPORTS_BETTING_PYTHON.
"""

import json
import os
import subprocess
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from itertools import cycle, islice, product
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from agents.definition import Agent
from agents.engine.board import Board
from arena.research.sweep.batches import _seasons, on_cluster, play_batch
from arena.research.sweep.contest import sweep
from arena.research.sweep.grid import Grid, read_grid
from arena.run.backtest import load_board
from benchmarks.harness import arena_on, backtested, measure_with_postgres, release, released
from benchmarks.peers import plain

GRID = Path(__file__).parents[1] / "docs/examples/sweep.toml"
ON_DASK, WORKER_MB = 60_000, 600


def main() -> None:
    beside_the_release()
    with backtested() as url, arena_on(url) as arena:
        history = load_board(arena, range(2012, 2020))
    compare(history.board, history.results)
    on_dask(history.board, history.results)


def beside_the_release() -> None:
    """Whole commands, in one process and in two. Their CPU includes Postgres's."""
    with tempfile.TemporaryDirectory() as folder:
        apart, alone = Path(folder) / "apart.toml", Path(folder) / "alone.toml"
        trusts = [0.2 + i / 2500 for i in range(2000)]
        apart.write_text(f'trust = {trusts}\nsizing = "kelly"\nmin_edge = 0.02')
        alone.write_text('trust = [0.2, 1.0]\nsizing = "kelly"\nmin_edge = 0.02')
        grids = {"the example": GRID, "2,000 trusts": apart, "2 trusts": alone}
        for label, stored, code in (("Release 0.2.0", released, release()), ("This code", backtested, {})):
            with stored() as url:
                # A kept database's forecasts are made again if the code has changed since.
                measure_with_postgres(url, "sweep", alone, "--seasons", "2012-2019", "--jobs", 1, **code)
                for (name, grid), jobs in product(grids.items(), (1, 2)):
                    run = measure_with_postgres(url, "sweep", grid, "--seasons", "2012-2019", "--jobs", jobs, **code)
                    print(f"{label}, {name}, --jobs {jobs}: {run}\n  {run.output.splitlines()[-2]}")


def on_dask(board: Board, results: pd.DataFrame) -> None:
    """Workers that may not hold what the sweep would take in one piece, and the size at which a second one pays."""
    from distributed import LocalCluster

    agents = unshared_agents(read_grid(GRID), ON_DASK)
    for workers in (1, 2):  # with one, joblib plays the batches in this process
        limits = {"n_workers": workers, "threads_per_worker": 1, "memory_limit": WORKER_MB * 2**20}
        with LocalCluster(host="127.0.0.1", dashboard_address=None, **limits) as cluster:
            with on_cluster(cluster.scheduler_address):
                sweep(Grid(agents[:200], ["trust"], []), board, results)  # the workers import the package
                for count in (200, 1000, 5000, *[ON_DASK] * (workers > 1)):
                    began = time.perf_counter()
                    swept = sweep(Grid(agents[:count], ["trust"], []), board, results)
                    print(f"{count:,} unshared agents, {workers} Dask workers: {time.perf_counter() - began:.1f} s")
            peak = max(_peak_mb(psutil.Process(nanny.pid)) for nanny in cluster.workers.values())
            print(f"  The largest worker peaked at {peak:.0f} MB of its {WORKER_MB}")
    tracemalloc.start()
    whole = play_batch(agents, _seasons(agents, board, results), np.array([0]))
    print(f"In one piece they take {tracemalloc.get_traced_memory()[1] / 2**20:.0f} MB, beside the program's own")
    tracemalloc.stop()
    by_trust = swept.rows.sort_values("trust", kind="stable")
    for column, cents in (("picks", 1), ("staked", 100), ("profit", 100)):
        expected = getattr(whole, column if cents == 1 else f"{column}_cents")[0]
        np.testing.assert_array_equal((by_trust[column] * cents).round(), expected)
    print("Every agent's picks, stakes and profit are the same.")


def unshared_agents(grid: Grid, count: int) -> list[Agent]:
    """The worst case for sharing: every agent has its own trust, so its own selection."""
    some = islice(cycle(grid.agents[::5]), count)
    return [agent.model_copy(update={"trust": 0.2 + 0.8 * i / count}) for i, agent in enumerate(some)]


def compare(board: Board, results: pd.DataFrame) -> None:
    grid, games = read_grid(GRID), closing_moneylines(board, results)
    count = board.turns.game_id.nunique()
    print(f"{len(grid.agents):,} agents by {count:,} games, on {os.cpu_count()} cores")
    decisions = len(grid.agents) * count

    rate = timed("The sweep, two processes, with their start", decisions, lambda: sweep(grid, board, results, jobs=2))
    timed("The sweep, one process", decisions, lambda: sweep(grid, board, results, jobs=1))
    unshared = Grid(unshared_agents(grid, 2000), grid.varied, [])
    timed("2,000 agents that share no selection, two processes", 2000 * count, lambda: sweep(unshared, board, results))
    peaks = [_peak_mb(worker) for worker in psutil.Process().children()]
    print(f"Peak memory: largest worker {max(peaks):.0f} MB; this process, with the history, {_peak_mb(None):.0f} MB")

    fields = ("trust", "min_edge", "max_price", "kelly")
    agents = {
        field: np.array([0.5 if (value := getattr(a, field)) == "learned" else value for a in grid.agents])
        for field in fields
    }
    decisions = len(grid.agents) * len(games["day"])
    timed("A plain day-by-day engine, one core", decisions, lambda: plain.day_by_day(games, agents))
    timed("A bare flat-stake pass, one core", decisions, lambda: plain.flat_pass(games, agents))

    if not (python := os.environ.get("SPORTS_BETTING_PYTHON")):
        print("sports-betting was not measured: set SPORTS_BETTING_PYTHON to a Python that has it.")
        return
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder) / "games.npz", **games)
        command = [python, Path(plain.__file__).with_name("sports_betting.py"), path]
        version, decisions, seconds, cpu = json.loads(
            subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
        )
    theirs = report(f"sports-betting {version}, five folds, one core", decisions, seconds, cpu)
    print(f"The sweep on two processes is {rate / theirs:.0f} times as fast as sports-betting.")


def closing_moneylines(board: Board, results: pd.DataFrame) -> plain.Arrays:
    prices = board.prices("moneyline", False)
    scores = results.set_index("game_id").reindex(board.column("game_id"))
    margin = (scores.home_runs - scores.away_runs).to_numpy(float)
    kept = board.is_late & np.isfinite(prices.model_probability[0] + prices.market_probability[0] + margin)
    sided = {"market": prices.market_probability, "model": prices.model_probability, "price": prices.price}
    sided["won"] = np.stack([margin > 0, margin < 0])
    return {name: values.T[kept] for name, values in sided.items()} | {
        "day": board.column("game_date")[kept],
        "season": board.column("season")[kept],
    }


def timed(name: str, decisions: int, work: Callable[[], object]) -> float:
    began, cpu = time.perf_counter(), _cpu_seconds()
    work()
    return report(name, decisions, time.perf_counter() - began, _cpu_seconds() - cpu)


def report(name: str, decisions: int, seconds: float, cpu_seconds: float) -> float:
    print(f"{name}: {seconds:.1f} s ({cpu_seconds:.1f} s of CPU), {decisions / seconds / 1e6:.2f} million a second")
    return decisions / seconds


def _cpu_seconds() -> float:
    return sum(sum(process.cpu_times()[:2]) for process in [psutil.Process(), *psutil.Process().children()])


def _peak_mb(process: psutil.Process | None) -> float:
    """The high-water mark on Linux; elsewhere, what it holds now."""
    process = process or psutil.Process()
    status = Path(f"/proc/{process.pid}/status")
    if not status.exists():
        return process.memory_info().rss / 2**20
    return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1024


if __name__ == "__main__":
    main()
