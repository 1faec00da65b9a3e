"""A game as it looked in a window: its traits, and the vector by which similar games are found.

The vector's scaling is fixed here, never estimated from games, so no later game can move an earlier one. Its
coordinates are small whole numbers: squared distances are then exact in 32-bit floats, and NumPy and pgvector rank
neighbours identically.
"""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from agents.engine.board import Board
from agents.engine.columns import FEATURES, Traits, board_traits

# Stored arrays are in this order, so a new trait goes at the end.
TRAITS = ("home_club", "away_club", "month", "market_home", "total_line", "model_home", "model_total", *FEATURES)
TRAITS += ("home_move", "total_move")
TRAITS_SQL = ", ".join(f"traits[{place}] AS {name}" for place, name in enumerate(TRAITS, 1))

# Each coordinate's centre, and the distance that counts as one step. The price and the model's quarrel with it have
# the shortest steps, and so the most weight. A change needs a migration of the stored vectors.
SCALES = {
    "market_home": (0.54, 0.06),
    "model_over_market": (0.0, 0.025),
    "model_total": (8.7, 0.9),
    "total_over_line": (0.45, 0.5),
    "home_starter": (0.45, 0.6),
    "away_starter": (0.45, 0.6),
    "home_bullpen_tired": (0.15, 0.2),
    "away_bullpen_tired": (0.15, 0.2),
    "home_lineup": (-0.1, 0.45),
    "away_lineup": (-0.1, 0.45),
    "form_gap": (0.0, 1.0),
    "temperature": (22.0, 9.0),
}
UNITS_A_STEP, MOST_STEPS = 16, 4


def situation_vectors(traits: Traits) -> NDArray[np.float32]:
    """A row for each game. What is not known sits at the centre; with no price, the model stands in for the market."""
    market = np.where(np.isnan(traits["market_home"]), traits["model_home"], traits["market_home"])
    measures = {
        **traits,
        "market_home": market,
        "model_over_market": traits["model_home"] - market,
        "total_over_line": traits["model_total"] - traits["total_line"],
        "form_gap": traits["home_form"] - traits["away_form"],
    }
    steps = np.column_stack([(measures[name] - centre) / step for name, (centre, step) in SCALES.items()])
    return np.rint(np.clip(np.nan_to_num(steps), -MOST_STEPS, MOST_STEPS) * UNITS_A_STEP).astype(np.float32)


def situation_rows(run: str, board: Board, turns: NDArray[np.intp]) -> pd.DataFrame:
    """Rows of the `situations` table for these turns. A game's own turn stands for its window, or else its first."""
    if "market" in board.turns:
        turns = turns[np.argsort(board.column("market")[turns] != "", kind="stable")]
    seen = pd.DataFrame({name: board.column(name)[turns] for name in ("game_id", "window")})
    turns = turns[~seen.duplicated().to_numpy()]
    traits = {name: values[turns] for name, values in board_traits(board).items()}
    return pd.DataFrame(
        {
            "run": run,
            "game_id": board.column("game_id")[turns],
            "decision_window": board.column("window")[turns],
            "situation": "[" + _listed(list(situation_vectors(traits).astype(int).T)) + "]",
            "traits": "{" + _listed([traits[name] for name in TRAITS]) + "}",
        }
    )


def _listed(columns: list[NDArray[Any]]) -> pd.Series:
    return pc.binary_join_element_wise(*(pc.cast(pa.array(c), pa.string()) for c in columns), ",").to_pandas()
