"""The example sweep, and its speed once the forecasts are loaded, beside two plain NumPy engines and `sports-betting`.

A decision is one agent on one game. For `sports-betting`, install it in a virtual environment of its own and name
that environment's Python in SPORTS_BETTING_PYTHON.
"""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from agents.engine.board import Board
from arena.research.sweep.contest import sweep
from arena.research.sweep.grid import Grid, read_grid
from arena.run.backtest import load_board
from benchmarks.harness import arena_on, backtested, show
from benchmarks.peers import plain

GRID = Path(__file__).parents[1] / "docs/examples/sweep.toml"


def main() -> None:
    with backtested() as url, arena_on(url) as arena:
        show(url, "sweep", GRID, "--seasons", "2012-2019")
        history = load_board(arena, range(2012, 2020))
    compare(history.board, history.results)


def compare(board: Board, results: pd.DataFrame) -> None:
    grid, games = read_grid(GRID), closing_moneylines(board, results)
    count = board.turns.game_id.nunique()
    print(f"{len(grid.agents):,} agents by {count:,} games, on {os.cpu_count()} cores")
    decisions = len(grid.agents) * count

    rate = timed("The sweep, two processes, with their start", decisions, lambda: sweep(grid, board, results, jobs=2))
    timed("The sweep, one process", decisions, lambda: sweep(grid, board, results, jobs=1))
    # The worst case for sharing: every agent has its own trust, so its own selection.
    apart = [agent.model_copy(update={"trust": 0.2 + i / 2500}) for i, agent in enumerate(grid.agents[::5][:2000])]
    unshared = Grid(apart, grid.varied, [])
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
