"""Small tables of turns, quotes and bets around one game, whose first pitch is at 23:00 UTC."""

import numpy as np
import pandas as pd

START = pd.Timestamp("2025-06-01T23:00Z").as_unit("us")
GAMES = pd.DataFrame({"game_id": ["g"], "starts_at": [START], "scheduled_innings": [9]})


def at(clock):
    return pd.Timestamp(f"2025-06-01T{clock}Z").as_unit("us")


def quote(book, first, second, known="15:00", market="moneyline", line=np.nan, quoted=None, stamp="fetched"):
    return {
        "game_id": "g",
        "book": book,
        "market": market,
        "line": line,
        "first_price": first,
        "second_price": second,
        "known_at": at(known),
        "quoted_at": at(quoted or known),
        "stamp": stamp,
    }


def turn(clock="15:00", window="morning", **columns):
    forecast = {"home_win_probability": 0.6, "expected_total": 9.0}
    return GAMES.assign(window=window, moment=at(clock), **forecast | columns)
