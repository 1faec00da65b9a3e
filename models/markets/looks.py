"""When a past game is decided: at a look at its prices, as a live day is, so that its facts are no newer than they."""

from datetime import timedelta
from typing import Any

import pandas as pd

from models.arrays import among
from models.markets.declared import GAME_LINES
from models.markets.exchanges import books_first
from models.markets.offers import STALE_AFTER
from models.markets.packed import Quotes, joined

LATE_WINDOW = timedelta(hours=1)
# A recorder takes some seconds to go round the books and markets.
ONE_LOOK = timedelta(minutes=1)


def look_moments(turns: pd.DataFrame, quotes: Quotes) -> pd.Series:
    """For each turn (game_id, window, moment, starts_at), the first look in its window, on the turns' index.

    The morning window opens at the turn's moment, and the late one an hour before first pitch. Both run until first
    pitch. With no look in its window, a turn goes back to an earlier one whose prices it would otherwise be offered.
    With none of those either, it stays where it is. A price that stood for a while can be seen at any moment of it.
    A game that has game lines goes by their looks alone, so that importing other prices moves no turn.
    """
    return joined(_look_moments, turns, quotes).loc[turns.index]


def _look_moments(turns: pd.DataFrame, quotes: pd.DataFrame) -> pd.Series:
    is_game_line = quotes.reindex(columns=["market"])["market"].isin(GAME_LINES)
    quotes = quotes[is_game_line | ~among(quotes["game_id"], quotes.loc[is_game_line, "game_id"])]
    quotes = books_first(quotes, [*quotes.filter(["game_id", "subject"])])
    looks = quotes[["game_id", "known_at", "stamp"]].drop_duplicates()
    looks = looks.merge(turns[["game_id", "starts_at"]].drop_duplicates())
    looks = looks[looks["known_at"] < looks["starts_at"]].sort_values("known_at")
    standing = quotes.reindex(columns=["game_id", "known_at", "stood_until"]).dropna()
    standing = standing.astype({"stood_until": "datetime64[us, UTC]"})
    moments = []
    # An archive's close is no morning price, and its open no late one.
    for window, other in (("morning", "late"), ("late", "morning")):
        asked, seen = turns[turns["window"] == window], looks[looks["stamp"] != other]
        opens_at = asked["moment"] if window == "morning" else asked["starts_at"] - LATE_WINDOW
        first = _nearest(seen, asked["game_id"], opens_at, direction="forward")
        first = _nearest(seen, asked["game_id"], first + ONE_LOOK)
        stood = standing.merge(asked[["game_id"]].assign(moment=opens_at))
        stood = stood[stood["moment"].between(stood["known_at"], stood["stood_until"])]
        first = first.mask(among(asked["game_id"], stood["game_id"]), opens_at)
        earlier = _nearest(seen, asked["game_id"], asked["moment"], tolerance=STALE_AFTER)
        moments.append(first.fillna(earlier).fillna(asked["moment"]))
    return pd.concat(moments)


def _nearest(looks: pd.DataFrame, game_ids: pd.Series, moments: pd.Series, **how: Any) -> pd.Series:
    asked = pd.DataFrame({"game_id": game_ids, "moment": moments}).dropna().sort_values("moment")
    found = pd.merge_asof(asked, looks, left_on="moment", right_on="known_at", by="game_id", **how)
    return found["known_at"].set_axis(asked.index).reindex(game_ids.index)
