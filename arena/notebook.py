"""The arena from a notebook or a script."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from agents.definition import Agent
from arena.context import open_arena
from arena.research.tried import count_trials
from arena.roster.entrants import checked_agent, current_roster
from arena.run.backtest import load_board, replay
from arena.seasons import parse_seasons

__all__ = ["Agent", "backtest"]


def backtest(
    seasons: str | int, agents: Sequence[Agent | Mapping[str, Any]] | None = None, at_open: bool = False
) -> pd.DataFrame:
    """Play past seasons without logging them: a row per agent and game, named as in `decision_log`, in dollars.

    The agents are by default the arena's roster. Settings come from the environment or `.env`, as for the command.
    `at_open` is the command's `--at open`. Each agent counts as tried on those seasons.
    """
    given = [agent if isinstance(agent, Agent) else checked_agent(agent, "agents") for agent in agents or []]
    with open_arena() as arena:
        players = given or [agent for agent in current_roster(arena) if not agent.outside]
        history = load_board(arena, parse_seasons(str(seasons)), at_open, players)
        rows = replay(arena, history, players)
        count_trials(arena.conn, players, history.seasons)
    dollars = {"stake_before_news_cents": "stake_before_news", "stake_cents": "stake", "profit_cents": "profit"}
    dollars["closing_profit_cents"] = "profit_at_close"
    rows = rows.assign(**{name: rows[cents].astype(float) / 100 for cents, name in dollars.items()})
    rows["profit"] = rows["profit"].mask(rows["decision"] == "skip", 0.0)
    games = history.results[["game_id", "season", "game_date", "home", "away"]]
    return games.merge(rows.drop(columns=[*dollars, "turn", "sized_cents"]))
