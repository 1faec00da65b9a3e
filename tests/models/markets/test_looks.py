import pandas as pd
import pytest

from models.markets.looks import look_moments


def moments(*clocks):
    return pd.Series([f"2025-06-01T{clock}Z" for clock in clocks], dtype="str").astype("datetime64[us, UTC]")


@pytest.mark.parametrize(
    ("looks", "morning", "late"),
    [
        ({}, "15:00", "22:45"),
        ({"22:45": "late"}, "15:00", "22:45"),
        ({"15:00": "morning", "16:55": "fetched", "22:45": "late"}, "15:00", "22:45"),
        ({"16:55": "fetched", "22:45": "late"}, "16:55", "22:45"),
        ({"14:55": "fetched", "16:55": "fetched", "18:55": "fetched"}, "16:55", "22:45"),
        (dict.fromkeys(["15:00", "21:50", "22:05", "22:20", "22:50"], "fetched"), "15:00", "22:05"),
        (dict.fromkeys(["16:55:01", "16:55:09", "17:00:00"], "fetched"), "16:55:09", "22:45"),
        # Prices that the turn would still be offered are not set against facts that came after them.
        ({"14:00": "fetched"}, "14:00", "22:45"),
        ({"21:00": "fetched"}, "21:00", "21:00"),
        ({"12:00": "fetched", "23:00": "fetched"}, "15:00", "22:45"),
    ],
)
def test_a_game_at_23_00_is_decided_at_the_first_look_of_each_window(looks, morning, late):
    turns = pd.DataFrame({"game_id": "g", "window": ["morning", "late"], "moment": moments("15:00", "22:45")})
    turns["starts_at"] = moments("23:00", "23:00")
    quotes = pd.DataFrame(
        {"game_id": "g", "known_at": moments(*looks), "stamp": pd.Series(looks.values(), dtype="str")}
    )
    assert look_moments(turns, quotes).tolist() == moments(morning, late).tolist()


@pytest.mark.parametrize(("until", "late"), [("22:59", "22:00"), ("19:00", "22:45")])
def test_a_price_that_stands_when_a_window_opens_is_seen_at_once(until, late):
    turns = pd.DataFrame({"game_id": "g", "window": ["morning", "late"], "moment": moments("15:00", "22:45")})
    turns["starts_at"] = moments("23:00", "23:00")
    quotes = pd.DataFrame({"game_id": "g", "known_at": moments("09:00", "16:00"), "stamp": "fetched"})
    quotes["stood_until"] = moments("15:59", until)
    assert look_moments(turns, quotes).tolist() == moments("15:00", late).tolist()
