"""What the schedule says of a game, for filters and systems. No model reads it, and memory does not keep it."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from features.clubs import CLUBS

SCHEDULE_COLUMNS = {
    "division": "1 in a game between two clubs of one division",
    "interleague": "1 in a game between the two leagues",
    "postseason": "1 in the postseason",
    "weekday": "The game's day of the week, from 1 for Monday to 7 for Sunday",
}
DIVISIONS = {name: f"{club.league} {club.division}" for name, club in CLUBS.items()}
ASTROS_MOVED_IN = 2013  # the one change of division since 1998


def schedule_columns(turns: pd.DataFrame) -> dict[str, NDArray[np.float32]]:
    home, away = (
        turns[side].map(DIVISIONS).mask((turns[side] == "HOU") & (turns["season"] < ASTROS_MOVED_IN), "NL Central")
        for side in ("home", "away")
    )
    columns = {
        "division": home == away,
        "interleague": home.str[:2] != away.str[:2],
        "postseason": turns["is_postseason"],
        "weekday": turns["game_date"].dt.day_of_week + 1,
    }
    return {name: values.to_numpy(np.float32) for name, values in columns.items()}
