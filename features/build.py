"""Pre-game inputs for some games of one season, each from only what was known at its moment."""

import numpy as np
import pandas as pd

from features.catalogue import FEATURE_NAMES
from features.facts import Facts
from features.groups.bullpen import bullpen_features
from features.groups.environment import condition_features, has_designated_hitter
from features.groups.form import form_features
from features.groups.lineup import lineup_features
from features.groups.matchup import matchup_features
from features.groups.starter import announced_starters, starter_features
from features.groups.travel import travel_features
from features.past import Asked, Past
from features.talent import talent_of

LOOKBACK_SEASONS = 3
# What is left of a difference of equals depends on the processor, and a tree would split on it.
ROUNDING_ERROR = 1e-9


def build_features(facts: Facts, asks: pd.DataFrame) -> pd.DataFrame:
    """A row of FEATURE_NAMES for each ask, a `game_id` and a `moment`, on the asks' index.

    The facts may run past the moments: `facts.as_of(moment)` gives the same row. Seasons more than LOOKBACK_SEASONS
    before the asked one are ignored. An ask whose `window` is "morning" never sees what was observed at its park.
    """
    if asks.empty:
        return pd.DataFrame(index=asks.index, columns=FEATURE_NAMES, dtype=np.float32)
    games = _asked_games(facts, asks)
    season = int(games["season"].iloc[0])
    past = Past(facts, season, season - LOOKBACK_SEASONS)
    asked = Asked(past, games, asks["moment"], asks.reindex(columns=["window"])["window"].eq("morning").to_numpy())
    talent = talent_of(past)
    starter = announced_starters(past, asked)

    shared = condition_features(past, asked, talent)
    sided = form_features(past, asked, talent)
    sided |= starter_features(past, asked, talent, starter)
    sided |= bullpen_features(past, asked, talent, starter)
    sided |= lineup_features(past, asked, talent, starter, has_designated_hitter(games, season))
    sided |= travel_features(past, asked)
    sided |= matchup_features(sided, shared)

    columns = dict(shared)
    for name, values in sided.items():
        columns[f"away_{name}"], columns[f"home_{name}"] = values[::2], values[1::2]
    table = np.array([columns[name] for name in FEATURE_NAMES], np.float32).T
    table[np.abs(table) < ROUNDING_ERROR] = 0
    return pd.DataFrame(table, index=asks.index, columns=FEATURE_NAMES)


def _asked_games(facts: Facts, asks: pd.DataFrame) -> pd.DataFrame:
    rows = pd.Index(facts.games["game_id"]).get_indexer(asks["game_id"])
    if (rows < 0).any():
        raise ValueError(f"The facts hold no game {asks['game_id'].iloc[rows.argmin()]}.")
    games = facts.games.iloc[rows].reset_index(drop=True)
    if games["season"].nunique() > 1:
        raise ValueError("Features are built for one season at a time.")
    return games
