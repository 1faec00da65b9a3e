"""How far to trust the model against the market, learned from the results that were known at each moment.

An agent's probability is `market + trust * (model - market)`. The learned trust is the weighted least-squares slope of
(result - market) on (model - market). One season pins it down only to about 0.3 either way, so it starts from a prior.
"""

import numpy as np
import pandas as pd

from models.arrays import Floats
from models.markets.price_record import known_sums

PRIOR_TRUST, PRIOR_SPREAD = 0.3, 0.2


def learned_trust(record: pd.DataFrame, looks: pd.DataFrame, market: str) -> Floats:
    """For each look (moment, is_open), from the rows of a `price_record` at the same kind of price."""
    trust = np.empty(len(looks))
    for is_open in (True, False):
        asked = (looks["is_open"] == is_open).to_numpy()
        # A game's two windows share one result, which must not count twice.
        rows = record[record["is_open"] == is_open].dropna(subset=f"won_{market}").drop_duplicates("game_id")
        price, model, won = (rows[f"{column}_{market}"].to_numpy() for column in ("market", "model", "won"))
        terms = np.column_stack([won - price, model - price]) * ((model - price) / (price * (1 - price)))[:, None]
        agreement, information = known_sums(terms, rows["result_known_at"], looks["moment"][asked]).T
        trust[asked] = (PRIOR_TRUST / PRIOR_SPREAD**2 + agreement) / (1 / PRIOR_SPREAD**2 + information)
    return trust.clip(0, 1)
