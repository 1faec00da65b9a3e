"""A board as one forecaster sees it. The plain columns are the house's, and another's are named `column:NAME`."""

import pandas as pd

from agents.engine.board import Board
from models.forecaster import HOUSE


def forecasters_on(board: Board) -> list[str]:
    """Those beside the house."""
    return sorted({column.partition(":")[2] for column in board.turns.columns} - {""})


def seen_by(board: Board, name: str) -> Board:
    """The same turns and offers, with that forecaster's answers, prices and learned trust in the house's place."""
    if name == HOUSE:
        return board

    def its(frame: pd.DataFrame) -> pd.DataFrame:
        parts = (str(column).partition(":") for column in frame.columns)
        return frame.assign(**{plain: frame[f"{plain}:{name}"] for plain, _, whose in parts if whose == name})

    if ("forecaster", name) not in board._cache:
        if name not in forecasters_on(board):
            raise ValueError(f"the board was made without the forecaster {name!r}")
        board._cache["forecaster", name] = Board(its(board.turns), its(board.offers), board.features)
    return board._cache["forecaster", name]
