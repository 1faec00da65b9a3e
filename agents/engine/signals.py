"""What the news says about a game, and which bets that touches."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from models.arrays import Floats, Mask
from models.markets.declared import is_over_under

Action = Literal["silent", "reduce", "veto", "unavailable"]
Hurts = Literal["home", "away", "both"]

MAX_TRIM = 0.25


@dataclass(frozen=True)
class Signal:
    """A judgement of one game's news. The multiplier is 0 for a veto, 0.75 to 1 for a reduce, and otherwise 1."""

    action: Action = "silent"
    hurts: Hurts | None = None
    multiplier: float = 1.0
    reason: str = ""

    def __post_init__(self) -> None:
        check_signal(self)


def check_signal(signal: Signal) -> None:
    if signal.action not in get_args(Action):
        raise ValueError(f"{signal.action!r} is not a signal's action")
    if signal.action in ("reduce", "veto") and signal.hurts not in get_args(Hurts):
        raise ValueError(f"a {signal.action} must hurt home, away or both")
    least, most = {"reduce": (1 - MAX_TRIM, 1), "veto": (0, 0)}.get(signal.action, (1, 1))
    if not least <= signal.multiplier <= most:
        raise ValueError(f"{signal.multiplier} is not a multiplier for {signal.action}")


def touches(hurts: ArrayLike, market: ArrayLike, is_first: ArrayLike) -> Mask:
    """News touches a bet on a side that it hurts, and any over or under."""
    hurt = np.asarray(hurts, dtype=object)
    return is_over_under(market) | (hurt == "both") | np.where(is_first, hurt == "home", hurt == "away")


def news_multipliers(action: ArrayLike, multiplier: ArrayLike, touched: ArrayLike) -> Floats:
    """The share of each stake that the news leaves. A stored multiplier is not trusted to be in range."""
    action = np.asarray(action, dtype=object)
    trim = np.fmax(np.fmin(np.asarray(multiplier, dtype=float), 1), 1 - MAX_TRIM)
    return np.where(touched, np.select([action == "veto", action == "reduce"], [0, trim], 1), 1)
