"""Putting on a board the columns of imported tables that its agents read. A snapshot stores them with the rest."""

from collections.abc import Sequence

from agents.definition import Agent
from agents.engine.board import Board
from arena.context import Arena
from arena.facts.my_tables import table_names
from arena.forecasts.my_columns import TURN, with_my_columns
from arena.roster.filters import check_columns, tables_named


def with_tables(arena: Arena, board: Board, agents: Sequence[Agent], plays_on: bool = False) -> Board:
    """A strategy is shown every table. With `plays_on`, a column that is gone stops only the agents that name it."""
    named = {table for agent in agents for table in tables_named(agent)}
    has_strategy = any(agent.strategy for agent in agents)
    if not named and not has_strategy:
        return board
    if not plays_on:
        check_columns(arena.conn, agents)
    return with_these_tables(arena, board, [name for name in table_names(arena.conn) if name in named or has_strategy])


def with_these_tables(arena: Arena, board: Board, tables: Sequence[str]) -> Board:
    features = with_my_columns(arena, board.turns[TURN].join(board.features), tables).drop(columns=TURN)
    return Board(board.turns, board.offers, features)
