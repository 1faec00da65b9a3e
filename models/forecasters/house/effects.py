"""What each part of a game did to its forecast: the forecast, less the one with an average part in its place."""

import numpy as np
import pandas as pd
from scipy.special import logit

from features.catalogue import FEATURE_NAMES, SHARED_NAMES, SIDED_NAMES
from features.groups import bullpen, form, lineup, starter, travel
from features.groups.matchup import matchup_features
from models.forecasters.house.ensemble import Ensemble
from models.strikeouts import expected_strikeouts

_TIREDNESS = [name for name in bullpen.SIDED if "tired" in name or "recent" in name]
_FIELDING = [name for name in form.SIDED if name.startswith("defence_")]
_HITTING, _FORM = ["runs_scored", "batting_runs"], ["recent_run_margin", "streak"]
_OF_A_CLUB = {
    "starter": [name for name in starter.SIDED if name != "starter_unknown"],
    "bullpen": [name for name in bullpen.SIDED if name not in _TIREDNESS],
    "tiredness": _TIREDNESS,
    "lineup": [*lineup.SIDED, *_HITTING],
    "fielding": _FIELDING,
    "form": _FORM,
    "club": [name for name in form.SIDED if name not in (*_FIELDING, *_HITTING, *_FORM)],
    "travel": list(travel.SIDED),
}
# The league's scoring, the rules and the calendar are left as they are, so "average" means average on that day.
PARTS = {
    **{
        f"{side}_{part}": [f"{side}_{name}" for name in names]
        for part, names in _OF_A_CLUB.items()
        for side in ("home", "away")
    },
    **{part: [name for name in SHARED_NAMES if name.startswith(part)] for part in ("park", "wind", "temperature")},
}


def effects(ensemble: Ensemble, features: pd.DataFrame) -> dict[str, np.ndarray]:
    """Arrays of games by PARTS: on the home club's `win` chance, the `total`, each club's runs and strikeouts."""
    is_averaged = np.array([np.isin(FEATURE_NAMES, names) for names in [[], *PARTS.values()]])
    inputs = np.where(is_averaged, ensemble.centre, features[FEATURE_NAMES].to_numpy(float)[:, None])
    games = _with_matchups(pd.DataFrame(inputs.reshape(-1, len(FEATURE_NAMES)), columns=FEATURE_NAMES))
    said = ensemble.predict(games)
    win, total = said["home_win_probability"].to_numpy(), said["expected_total"].to_numpy()
    margin = logit(win) / (ensemble.slope or np.inf)
    forecasts = {"win": win, "total": total, "home_runs": (total + margin) / 2, "away_runs": (total - margin) / 2}
    forecasts |= {f"{side}_strikeouts": expected_strikeouts(games, side == "home") for side in ("home", "away")}
    by_game = {name: values.reshape(len(features), len(is_averaged)) for name, values in forecasts.items()}
    return {name: values[:, :1] - values[:, 1:] for name, values in by_game.items()}


def _with_matchups(games: pd.DataFrame) -> pd.DataFrame:
    """The inputs that are made of others follow them."""
    sided = {name: games[[f"away_{name}", f"home_{name}"]].to_numpy().ravel() for name in SIDED_NAMES}
    for name, values in matchup_features(sided, {name: games[name].to_numpy() for name in SHARED_NAMES}).items():
        games[[f"away_{name}", f"home_{name}"]] = values.reshape(-1, 2)
    return games
