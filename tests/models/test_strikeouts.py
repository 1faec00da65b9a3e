import numpy as np
import pandas as pd
import pytest

from features.catalogue import FEATURE_NAMES
from models.runs import chances
from models.strikeouts import expected_strikeouts

STARTER = {"innings": 5.3, "last_batters": 22, "rest_days": 6, "experience": 0.7}
USUAL = {f"home_starter_{name}": value for name, value in STARTER.items()}
USUAL |= {"league_strikeouts": 0.225, "innings_scheduled": 9, "season_progress": 0.5, "home_bullpen_tired_share": 0.1}


def home_starter(**changes):
    return expected_strikeouts(pd.DataFrame([dict.fromkeys(FEATURE_NAMES, 0.0) | USUAL | changes]), True)[0]


def test_a_starter_is_measured_against_the_other_clubs_lineup():
    assert home_starter() == pytest.approx(22.6 * 0.235, abs=0.2)
    assert home_starter(away_lineup_strikeouts=0.03) == pytest.approx(22.6 * 0.27, abs=0.2)
    assert home_starter(home_lineup_strikeouts=0.03, away_starter_strikeouts=0.1) == home_starter()


def test_an_opener_gets_few_and_an_unannounced_starter_no_forecast():
    opener = {"relief_share": 1, "innings": 2.3, "leash": -12, "last_batters": 4, "rest_days": 2}
    assert 0.5 < home_starter(**{f"home_starter_{name}": value for name, value in opener.items()}) < 2
    assert np.isnan(home_starter(home_starter_unknown=1))


def test_a_line_is_priced_from_the_expected_strikeouts_and_not_without_them():
    over, _ = chances(0.5, 9, 9, "strikeouts", 0.5, expected_strikeouts=[2, np.nan])
    assert over == pytest.approx([1 - np.exp(-2), np.nan], nan_ok=True)
