import re

import pytest

from agents.engine.columns import COLUMNS
from agents.explain.filters import filter_in_words
from features.catalogue import FEATURE_NAMES


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("opp_starter_runs > own_starter_runs", "with the better starter"),
        ("own_starter > opp_starter and own_lineup > opp_lineup", "with the worse starter and with the better lineup"),
        ("own_bullpen_tired < opp_bullpen_tired", "with the fresher bullpen"),
        ("home and underdog and night != 1", "on the home club and on underdogs and in day games"),
        ("not (own_club = 'COL' or month >= 9)", "neither on the Rockies nor from September"),
        ("wind_out <= -16.1", "where the wind blowing in is at least 10 mph"),
        ("temperature_c < 10", "where the temperature is below 50 °F (10 °C)"),
        ("price <= 1.5", "where the price is no longer than −200"),
        (
            "own_streak - opp_streak > 2",
            "where its side's winning streak minus the opponent's winning streak is above 2",
        ),
        ("own_my_proj_starter_era < 3", "where its side's starter era in the table proj is below 3"),
    ],
)
def test_a_condition_is_told_in_words(condition, words):
    assert filter_in_words(condition) == words


def test_no_name_or_sign_shows_as_code():
    for name in [*COLUMNS, *FEATURE_NAMES]:
        assert not re.search("[_<>=*]", filter_in_words(f"not ({name} = 1 and -{name} * 2 <= price) or {name} > -1"))
