"""The simulated bookmakers: they know the truth but for an error that shrinks through the day, and keep a vig."""

import numpy as np
import pandas as pd

from models.arrays import Floats
from models.markets.prices import from_american
from models.runs import chances

VIGS = {"simbook": 0.045, "mockbet": 0.04, "fauxodds": 0.05}
# The standard deviation of what the market learns between its last two looks and between its first two, and of what it
# never learns: in win probability, and in runs.
ERRORS = {"close": (0.010, 0.2), "late": (0.002, 0.03), "morning": (0.012, 0.2)}
BOOK_ERROR = (0.004, 0.06)


def make_quotes(random: np.random.Generator, games: pd.DataFrame) -> pd.DataFrame:
    """Three books' quotes on three markets, in the morning, in the late window and at the close."""
    truth = games[["true_home_win", "true_total"]].to_numpy()
    moments = {
        "close": games["starts_at"] - pd.Timedelta(minutes=5),
        "late": games["late_at"],
        "morning": games["morning_at"],
    }
    error, quotes = np.zeros_like(truth), []
    for look, spread in ERRORS.items():
        error = error + random.normal(0, spread, truth.shape)
        known = games[["morning_home_win", "morning_total"]].to_numpy() if look == "morning" else truth
        for book, vig in VIGS.items():
            win, total = (known + error + random.normal(0, BOOK_ERROR, truth.shape)).T
            # A total is hung at the middle score, which lies below the mean.
            hung = np.round(2 * (total - 0.45)) / 2
            lines = {"moneyline": np.nan, "run_line": np.where(win > 0.5, -1.5, 1.5), "total": hung}
            for market, line in lines.items():
                first = chances(win.clip(0.15, 0.85), total, 9, market, line)[0]
                prices = {"first_price": _posted(first * (1 + vig)), "second_price": _posted((1 - first) * (1 + vig))}
                when = {"known_at": moments[look], "quoted_at": moments[look]}
                quotes.append(games[["game_id"]].assign(book=book, market=market, line=line, **prices, **when))
    return pd.concat(quotes, ignore_index=True).assign(stamp="fetched", source="simulated")


def _posted(implied: Floats) -> Floats:
    """The decimal price of the nearest whole American one."""
    odds = implied / (1 - implied)
    return from_american(np.round(np.where(odds > 1, -100 * odds, 100 / odds)))
