"""The names that a condition can use, and their values for a bet.

A filter may use these and every feature. Memory keeps a game's traits and not all its features, so a lesson or a search
may use these alone. A feature that has a short name here goes by either name in both.
"""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agents.conditions import MAX_LENGTH, Values, as_comparison, names_in, parts_of
from agents.engine.board import Board, Prices
from agents.engine.schedule import SCHEDULE_COLUMNS, schedule_columns
from agents.spelling import likeliest
from features.catalogue import FEATURE_NAMES
from features.clubs import CLUBS
from features.mine import is_mine
from models.arrays import Floats
from models.markets.declared import MARKETS
from models.markets.market import Market
from models.markets.moves import MOVES

Array = NDArray[Any]
Traits = Mapping[str, NDArray[np.float32]]

SIDE_NAMES = ("home", "away", "over", "under")
HOME, AWAY, OVER, UNDER = range(4)

# What is known of each club. The backed club's is own_, and its opponent's opp_.
CLUB_COLUMNS = {
    "club": "MLB's id of the club",
    "rating": "its rating, in runs a game",
    "form": "its run margin a game of late",
    "streak": "games won in a row, or minus those lost",
    "starter": "its starter's runs per nine above average",
    "starter_rest": "its starter's days of rest",
    "bullpen": "its bullpen's runs per nine above average",
    "bullpen_tired": "the tired share of its bullpen",
    "lineup": "its lineup's runs a game above average",
    "travel": "the kilometres that it has just travelled",
}
GAME_COLUMNS = {
    **{f"own_{name}": f"Of the backed club, {meaning}" for name, meaning in CLUB_COLUMNS.items()},
    **{f"opp_{name}": f"Of its opponent, {meaning}" for name, meaning in CLUB_COLUMNS.items()},
    **{
        f"{who}_{name}": f"Of the {who} club, {said}" for who in ("home", "away") for name, said in CLUB_COLUMNS.items()
    },
    "at_home": "1 for a bet on the home club, 0 for one on the visitors",
    "over": "1 for an over, 0 for an under",
    "win_chance": "The market's chance that the backed club wins",
    "price": "The decimal price",
    "line": "The bet's own handicap or total",
    "total_line": "The market's total",
    "move": "How far the backed club's chance has risen since the game's first price",
    "total_move": "How far the total has risen since the game's first price, in runs",
    "starters": "The two starters' mean runs per nine above average",
    "bullpens_tired": "The mean tired share of the two bullpens",
    "lineups": "The two lineups' mean runs a game above average",
    "park": "The park's effect on runs",
    "temperature": "Degrees Celsius",
    "wind_out": "The wind toward centre field, in km/h",
    "night": "1 for a night game",
    "month": "The month, from 1 to 12",
}
# These mean something else to each agent, so a lesson that names one is never shared.
STYLE_COLUMNS = {"edge": "The agent's own edge", "late": "1 if the agent decided in the late window"}
COLUMNS = GAME_COLUMNS | STYLE_COLUMNS

# The features behind them, by short name.
CLUB_FEATURES = {
    "rating": "rating",
    "form": "recent_run_margin",
    "streak": "streak",
    "starter": "starter_runs",
    "starter_rest": "starter_rest_days",
    "bullpen": "bullpen_runs",
    "bullpen_tired": "bullpen_tired_share",
    "lineup": "lineup_runs",
    "travel": "travel_km",
}
FEATURES = {
    **{f"{side}_{name}": f"{side}_{feature}" for side in ("home", "away") for name, feature in CLUB_FEATURES.items()},
    "park": "park_runs",
    "temperature": "temperature_c",
    "wind_out": "wind_out_kph",
    "night": "night_game",
}


def check_condition(condition: str, market: str | None = None, *, with_features: bool = False) -> None:
    """Raise a ValueError unless a person's condition can be read, and its names are known in that market."""
    if len(condition) > MAX_LENGTH:
        raise ValueError(f"a condition has at most {MAX_LENGTH} characters")
    features = _feature_names()
    for name in names_in(condition):
        if name not in COLUMNS and name not in features and not is_mine(name):
            meant = likeliest(name, [*COLUMNS, *(features if with_features else [])])
            raise ValueError(f"there is no feature {name!r}. Did you mean {meant!r}? See `arena features --list`")
        if short_names(name) not in COLUMNS and not with_features:
            raise ValueError(f"memory does not keep {name!r}, so only an agent's filter can use it")
        if market and MARKETS[market].is_over_under and name.startswith(("own_", "opp_")):
            raise ValueError(f"a total backs no club, so write {name!r} with home_ or away_")
        if market and name in _not_in(MARKETS[market]):
            raise ValueError(f"a {market.replace('_', ' ')} bet has no {name!r}")
    for part in filter(None, map(as_comparison, parts_of(condition) if condition.strip() else [])):
        if part.column == "price" and not 1 <= part.value < 100:
            raise ValueError("a price is decimal here: -200 is 1.5, and +150 is 2.5")


def _not_in(market: Market) -> list[str]:
    return (["at_home", "win_chance", "move"] if market.is_over_under else ["over"]) + ["line"] * (not market.lines)


def short_names(condition: str) -> str:
    """With each feature that memory keeps under its name in COLUMNS.

    >>> short_names("opp_bullpen_tired_share > own_bullpen_tired and park_runs > 0")
    'opp_bullpen_tired > own_bullpen_tired and park > 0'
    """
    short = {feature: name for name, feature in FEATURES.items()}
    short |= {f"{who}_{feature}": f"{who}_{name}" for who in ("own", "opp") for name, feature in CLUB_FEATURES.items()}
    return re.sub(r"\w+", lambda word: short.get(word[0].lower(), word[0]), condition)


def features_read(condition: str) -> set[str] | None:
    """The features that it reads, or None if it needs a whole board."""
    read = {feature for name in names_in(condition) for feature in for_each_side(name)}
    return read if read <= set(FEATURE_NAMES) else None


def for_each_side(name: str) -> tuple[str, str]:
    """What a name stands for when the home club is backed, and when the visitors are."""
    who, _, rest = name.partition("_")
    sides = {"own": ("home", "away"), "opp": ("away", "home")}.get(who)
    return (f"{sides[0]}_{rest}", f"{sides[1]}_{rest}") if sides else (name, name)


@cache
def _feature_names() -> list[str]:
    sided = [name.removeprefix("home_") for name in FEATURE_NAMES if name.startswith("home_")]
    return [*FEATURE_NAMES, *SCHEDULE_COLUMNS, *(f"{who}_{name}" for who in ("own", "opp") for name in sided)]


def board_values(board: Board, market: str, prices: Prices, edge: Floats) -> Values:
    """Each name's values for the bets on a board, as arrays that broadcast to [sides, turns]."""

    @cache
    def columns() -> dict[str, Array]:
        sides = np.array([[SIDE_NAMES.index(side)] for side in MARKETS[market].sides])
        bets = {"price": prices.price, "line": prices.line, "edge": edge, "late": board.is_late}
        return game_columns(board_traits(board), sides) | bets

    def values(name: str) -> Array:
        if name in SCHEDULE_COLUMNS:
            return schedule_columns(board.turns)[name]
        features = for_each_side(name)
        return np.stack([*map(board.feature, features)]) if set(features) <= {*board.features} else columns()[name]

    return values


def game_traits(games: pd.DataFrame, market_home: Any, total_line: Any) -> dict[str, NDArray[np.float32]]:
    """From turns that hold their features. A feature that is not there is a trait that is not known."""
    club_ids = {name: club.mlb_id for name, club in CLUBS.items()}
    known = games.reindex(columns=[*FEATURES.values(), *MOVES.values()])
    traits = {
        "home_club": games["home"].map(club_ids),
        "away_club": games["away"].map(club_ids),
        "month": games["game_date"].dt.month,
        "market_home": market_home,
        "total_line": total_line,
        "model_home": games["home_win_probability"],
        "model_total": games["expected_total"],
        **{name: known[feature] for name, feature in FEATURES.items()},
        **{name: known[name] for name in MOVES.values()},
    }
    return {name: np.asarray(values, np.float32) for name, values in traits.items()}


def board_traits(board: Board) -> dict[str, NDArray[np.float32]]:
    """The traits of each turn, at the arena's own book."""
    turns = board.turns.filter(["home", "away", "game_date", "home_win_probability", "expected_total", *MOVES.values()])
    games = turns.join(board.features.filter(items=FEATURES.values()))
    moneyline, total = board.prices("moneyline", False), board.prices("total", False)
    # A turn of one market has no offers in the others, and keeps what the game's latest turn showed.
    seen = pd.DataFrame({"market_home": moneyline.market_probability[0], "total_line": total.line[0]})
    seen = seen.fillna(board.turns.filter(seen.columns))
    return game_traits(games, seen["market_home"], seen["total_line"])


def game_columns(traits: Traits, side: Array) -> dict[str, Array]:
    """Each game as seen from one side of it. A total backs no club, so it has no own_ or opp_ values."""
    is_home, is_away = side == HOME, side == AWAY

    def backed(if_home: Any, if_away: Any) -> Array:
        return np.where(is_home, if_home, np.where(is_away, if_away, np.nan)).astype(np.float32)

    def mean(name: str) -> Array:
        return (traits[f"home_{name}"] + traits[f"away_{name}"]) / 2

    return {
        "side": side,
        **{f"own_{name}": backed(traits[f"home_{name}"], traits[f"away_{name}"]) for name in CLUB_COLUMNS},
        **{f"opp_{name}": backed(traits[f"away_{name}"], traits[f"home_{name}"]) for name in CLUB_COLUMNS},
        "at_home": backed(1, 0),
        "over": np.where(side >= OVER, side == OVER, np.nan),
        "win_chance": backed(traits["market_home"], 1 - traits["market_home"]),
        "move": backed(traits["home_move"], -traits["home_move"]),
        "starters": mean("starter"),
        "bullpens_tired": mean("bullpen_tired"),
        "lineups": mean("lineup"),
        **{name: values for name, values in traits.items() if name in COLUMNS},
    }
