"""Forecasting, scoring and betting past seasons. A forecaster is a name, a function or an estimator."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any

import pandas as pd

from agents.definition import Agent
from arena.context import open_arena
from arena.facts.imported_forecasts import check_forecaster
from arena.forecasts.inputs import finished_games
from arena.notebook.cells import by_name, called
from arena.notebook.frames import Seasons, one_window, years
from arena.reports.forecasts import last_imported
from arena.research import scoring
from arena.research.tried import count_trials
from arena.roster.entrants import checked_agent, current_roster
from arena.run.backtest import load_board, replay
from models.forecaster import FORECASTS, HOUSE, is_imported


def forecasts(seasons: Seasons, forecaster: Any = HOUSE, window: str = "morning") -> pd.DataFrame:
    """A row for each finished game that it forecasts, walk-forward: game_id, home_win_probability, expected_total."""
    with open_arena() as arena, by_name(arena, forecaster) as name:
        check_forecaster(arena.conn, name)
        games = finished_games(arena, years(seasons))[["game_id", "season", "game_date", "home", "away"]]
        if is_imported(name):
            said = last_imported(arena.conn, name, games)[[*FORECASTS, "self_reported"]]
        else:
            said = scoring.walk_forward_forecasts(arena, sorted(games["season"].unique().tolist()), name)
            said = said.loc[said["window"] == one_window(window), [*FORECASTS, "trained_through"]]
    return games.join(said, on="game_id").dropna(subset=FORECASTS, how="all", ignore_index=True)


def evaluate(seasons: Seasons, forecaster: Any = HOUSE, window: str = "morning") -> scoring.Evaluation:
    """What `arena model eval` says. It prints as sentences, and its `table` holds the scores."""
    with open_arena() as arena, by_name(arena, forecaster) as name:
        games = scoring.forecast_games(arena, years(seasons), one_window(window), name)
        return scoring.evaluate(arena, games, called(forecaster))


def backtest(
    seasons: Seasons, agents: Sequence[Agent | Mapping[str, Any]] | None = None, at_open: bool = False
) -> pd.DataFrame:
    """Play past seasons without logging them: a row per agent and game, named as in `decision_log`, in dollars.

    The agents are by default the arena's roster. In one that is given as a dict, `forecaster` and `strategy` may be
    the things themselves. `at_open` is the command's `--at open`. Each agent counts as tried on those seasons.
    """
    with open_arena() as arena, ExitStack() as cells:

        def defined(fields: Mapping[str, Any]) -> Agent:
            own = [field for field in ("forecaster", "strategy") if fields.get(field) is not None]
            named = {field: cells.enter_context(by_name(arena, fields[field])) for field in own}
            return checked_agent({**fields, **named}, "agents")

        given = [agent if isinstance(agent, Agent) else defined(agent) for agent in agents or []]
        players = given or [agent for agent in current_roster(arena) if not agent.outside]
        history = load_board(arena, years(seasons), at_open, players)
        rows = replay(arena, history, players)
        count_trials(arena.conn, players, history.seasons)
    dollars = {"stake_before_news_cents": "stake_before_news", "stake_cents": "stake", "profit_cents": "profit"}
    dollars["closing_profit_cents"] = "profit_at_close"
    rows = rows.assign(**{name: rows[cents].astype(float) / 100 for cents, name in dollars.items()})
    rows["profit"] = rows["profit"].mask(rows["decision"] == "skip", 0.0)
    games = history.results[["game_id", "season", "game_date", "home", "away"]]
    return games.merge(rows.drop(columns=[*dollars, "turn", "sized_cents"]))
