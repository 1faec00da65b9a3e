"""The arena from a notebook or a script. Settings come from the environment or `.env`, as for the command.

Public names: `games`, `features`, `prices`, `log`, `standings`, `forecasts`, `evaluate`, `backtest`, `Agent`, `Pick`.
"""

from agents.custom import Pick
from agents.definition import Agent
from arena.notebook.frames import features, games, log, prices, standings
from arena.notebook.play import backtest, evaluate, forecasts

__all__ = ["Agent", "Pick", "backtest", "evaluate", "features", "forecasts", "games", "log", "prices", "standings"]
