"""How far to trust the model against the market, learned from the results that were known at each moment.

A model that knows less than the market is less sure than it, so it rates nearly every underdog above its price. That
part of (model - market) can be told from the price alone, and so is no opinion of the game. It is the offset: a
least-squares multiple of how far the home club's moneyline is from even.

An agent's probability is `market + trust * (model - market - offset)`. The learned trust is the weighted least-squares
slope of (result - market) on what the offset leaves. One season pins it down only to about 0.3 either way, so it starts
from a prior. The offset needs no luck to even out, and a few days of games settle it.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from models.arrays import Floats
from models.markets.declared import MARKETS
from models.markets.price_record import known_sums

PRIOR_TRUST, PRIOR_SPREAD = 0.3, 0.2
PRIOR_TILT = 0.05  # holds the offset at zero as firmly as about two games would


class Learned(NamedTuple):
    trust: Floats
    offset: Floats  # for the first side; zero in a market that has no underdog


def learned_trust(record: pd.DataFrame, looks: pd.DataFrame, market: str) -> Learned:
    """For each of `market_looks`, from the rows of a `price_record` at the same kind of price."""
    trust, slope = np.empty(len(looks)), np.empty(len(looks))
    its = np.array([record[f"{column}_{market}"].to_numpy(float) for column in ("market", "model", "won")])
    for is_open in set(looks["is_open"].tolist()):
        asked = looks["is_open"].to_numpy() == is_open
        [rows] = ((record["is_open"].to_numpy() == is_open) & ~np.isnan(its[-1])).nonzero()
        # A game's two windows share one result, which must not count twice.
        rows = rows[~record["game_id"].array[rows].duplicated()]
        price, model, won = its[:, rows]
        gap, tilt, surprise = model - price, _tilt(record, market)[rows], won - price
        terms = np.column_stack([gap * gap, gap * tilt, tilt * tilt, surprise * gap, surprise * tilt])
        sums = known_sums(terms / (price * (1 - price))[:, None], record["result_known_at"].take(rows), looks["moment"])
        gaps, gap_by_tilt, tilts, surprise_by_gap, surprise_by_tilt = sums[asked].T
        slope[asked] = usual = gap_by_tilt / (tilts + PRIOR_TILT)
        agreement = surprise_by_gap - usual * surprise_by_tilt
        information = gaps - 2 * usual * gap_by_tilt + usual**2 * tilts
        trust[asked] = (PRIOR_TRUST / PRIOR_SPREAD**2 + agreement) / (1 / PRIOR_SPREAD**2 + information)
    return Learned(trust.clip(0, 1), slope * _tilt(looks, market))


def _tilt(looks: pd.DataFrame, market: str) -> Floats:
    return np.nan_to_num(looks["home_price_probability"].to_numpy(float) - 0.5) * (not MARKETS[market].is_over_under)
