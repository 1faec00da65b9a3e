"""The names that a condition can use, with the values that they usually take."""

import re

import numpy as np
import pandas as pd

from agents.engine.board import Board
from agents.engine.columns import COLUMNS, board_values
from agents.engine.schedule import SCHEDULE_COLUMNS
from features.catalogue import FEATURES
from features.mine import table_of


def usual_ranges(board: Board) -> pd.DataFrame:
    """name, meaning, and the low, middle and high values: a tenth of the moneyline bets lie beyond each end.

    What is known of each club is listed once, as `own_`.
    """
    meanings = COLUMNS | SCHEDULE_COLUMNS
    meanings |= {
        feature.name.replace("home_", "own_", 1): feature.meaning.removesuffix(" (home club)") for feature in FEATURES
    }
    meanings |= {
        re.sub("^home_", "own_", name): f"From your table {table}"
        for name in board.features
        if (table := table_of(name))
    }
    prices = board.prices("moneyline", False)
    values = board_values(board, "moneyline", prices, np.full(prices.price.shape, np.nan))
    rows = [
        (name, meaning, *pd.Series(np.ravel(values(name)), dtype=float).quantile([0.1, 0.5, 0.9], "nearest"))
        for name, meaning in meanings.items()
        if not name.startswith(("opp_", "home_", "away_", "own_club"))
    ]
    rows.append(("own_club", "The club, as in own_club = 'NYY'", np.nan, np.nan, np.nan))
    return pd.DataFrame(rows, columns=["name", "meaning", "low", "middle", "high"])
