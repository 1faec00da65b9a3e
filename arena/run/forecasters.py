"""Putting on a board, and in the log, the forecasters that some agents use in place of the house."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from agents.definition import Agent
from agents.engine.board import Board
from agents.engine.forecasts import forecasters_on, seen_by
from arena.context import Arena
from arena.db.connection import Connection
from arena.errors import ArenaError
from arena.forecasts.market_view import TURN_GAME, with_market_view
from arena.forecasts.walk_forward import NO_FORECAST, ask
from arena.run.my_columns import with_tables
from memory.frames import add_new_rows
from models.forecaster import HOUSE, OTHER_BOOKS, forecaster_named
from models.markets.offers import STARTERS, subjects
from models.markets.packed import Quotes

ASKED = ["game_id", "window", "moment", "game_date"]
MODEL_COLUMNS = ["model_probability", "push_probability", "edge_before_trust"]


def with_forecasters(
    arena: Arena,
    board: Board,
    agents: Sequence[Agent],
    quotes: Quotes,
    answers: Callable[[str], pd.DataFrame] | None = None,
    plays_on: bool = False,
    live: bool = True,
) -> Board:
    """`answers` gives a forecaster's for every turn. Without it, each is asked about the turns that it has not seen.

    With `plays_on`, one that fails has no forecast, so that it stops only its own agents. The board is the `live`
    run's unless it is said not to be. It also gets the columns of imported tables that the agents read.
    """
    board = with_tables(arena, board, agents, plays_on)
    for name in sorted({agent.forecaster for agent in agents} - {HOUSE}):
        try:
            said = (answers(name) if answers else _completed(arena, board, name, live))[list(NO_FORECAST)]
            # A board that an earlier release stored has no starters' ids, and no subjects.
            facts = list(dict.fromkeys([*ASKED, *TURN_GAME, "starter_changed_at", *STARTERS]))
            turns = board.turns.reindex(columns=facts).join(said)
            offers = board.offers.assign(subject=subjects(board.offers))
            # Learning trust takes the forecaster's answers for three more seasons, so it is done only where it is used.
            if name != OTHER_BOOKS and any((agent.forecaster, agent.trust) == (name, "learned") for agent in agents):
                said = said.join(with_market_view(arena, turns, quotes, name).filter(regex="^trust_"))
            offers = forecaster_named(name).priced(offers, turns, quotes)[MODEL_COLUMNS]
        except Exception as error:
            trouble = arena.settings.without_keys(f"The forecaster {name} failed: {error}")
            if not plays_on:
                raise ArenaError(trouble) from error
            arena.reporter.say(trouble)
            said = pd.DataFrame(NO_FORECAST, board.turns.index)
            offers = board.offers[MODEL_COLUMNS].assign(model_probability=np.nan, edge_before_trust=np.nan)
        board = Board(_beside(board.turns, said, name), _beside(board.offers, offers, name), board.features)
    return board


def log_other_forecasts(conn: Connection, run: str, board: Board) -> None:
    """Log each answer that is not logged yet. A turn without one has nothing to log."""
    for name in forecasters_on(board):
        turns = seen_by(board, name).turns.dropna(subset=["home_win_probability", "expected_total"], how="all")
        rows = turns[["game_id", *NO_FORECAST]].assign(decision_window=turns["window"], predicted_at=turns["moment"])
        add_new_rows(conn, "other_forecasts", rows.assign(run=run, forecaster=name))


def _completed(arena: Arena, board: Board, name: str, live: bool) -> pd.DataFrame:
    kept = seen_by(board, name).turns if name in forecasters_on(board) else pd.DataFrame(NO_FORECAST, [])
    kept = kept[list(NO_FORECAST)].dropna(subset="contributions")
    unseen = board.turns[ASKED].join(board.features).drop(kept.index)
    return pd.concat([kept, ask(arena, unseen, name, live)]).sort_index()


def _beside(frame: pd.DataFrame, its: pd.DataFrame, name: str) -> pd.DataFrame:
    return frame.assign(**{f"{column}:{name}": its[column] for column in its.columns})
