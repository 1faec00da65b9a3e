"""What the signals were worth: the money that their trims saved, and where the line went after them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from arena.context import Arena
from arena.facts.reader import read_games, read_many_quotes
from models.markets.close import closes
from models.markets.offers import offers
from models.markets.packed import listed, of_markets

DRAWS = 2000
FEWEST_SIDES = 30


@dataclass(frozen=True)
class Saving:
    """In dollars. `random_low` to `random_high` holds 95% of the random trims."""

    saved: float
    random: float
    random_low: float
    random_high: float
    sides: int  # how many were cut: agents who back one side win and lose together

    @property
    def verdict(self) -> str:
        if self.sides < FEWEST_SIDES:
            return f"too few trims to tell from luck ({self.sides} of the {FEWEST_SIDES} needed)"
        if self.random_low <= self.saved <= self.random_high:
            return "no different from random"
        return "better than random" if self.saved > self.random_high else "worse than random"


def saving(bets: pd.DataFrame, gain: str) -> Saving | None:
    """What the trims saved, where a dollar on a bet gains its `gain`; None if no such bet was trimmed.

    Most bets lose, so any trim saves something. The yardstick takes the same dollars off sides of games drawn at
    random, a side at a time: agents who back one side win and lose together.
    """
    bets = bets[bets[gain].notna()]
    bets = bets.assign(gained=bets["asked"] * bets[gain], saved=-bets["cut"] * bets[gain])
    sides = bets.groupby(["game_id", "market", "subject", "side"])[["asked", "gained", "cut", "saved"]].sum()
    cuts = sides["cut"][sides["cut"] > 0].to_numpy()
    if not len(cuts):
        return None
    per_dollar, weights = (
        (sides["gained"] / sides["asked"]).to_numpy(),
        (sides["asked"] / sides["asked"].sum()).to_numpy(),
    )
    draws = -np.random.default_rng(0).choice(per_dollar, (DRAWS, len(cuts)), p=weights) @ cuts
    low, high = np.quantile(draws, [0.025, 0.975])
    at_random = float(-cuts.sum() * (per_dollar @ weights))
    return Saving(float(sides["saved"].sum()), at_random, float(low), float(high), len(cuts))


def with_aftermath(arena: Arena, signals: pd.DataFrame) -> pd.DataFrame:
    """The signals that hurt one side, with what followed for that club.

    `line_move` is its closing chance less its chance when the news was judged, and `result` is 1 or 0 less the same.
    """
    hurt = signals[signals["hurts"].isin(["home", "away"])]
    game_ids = hurt["game_id"].unique().tolist()
    games = read_games(arena.conn, arena.now(), game_ids=game_ids)
    quotes = read_many_quotes(arena.conn, arena.now(), game_ids=game_ids)
    hurt = hurt.merge(games[["game_id", "starts_at", "scheduled_innings", "home_runs", "away_runs"]])
    if hurt.empty or listed(quotes).empty:
        return hurt.assign(line_move=np.nan, result=np.nan)
    turns = hurt.assign(
        window=hurt["decision_window"], moment=hurt["judged_at"], home_win_probability=np.nan, expected_total=np.nan
    )
    offered = offers(turns, of_markets(quotes, ["moneyline"]), arena.settings.arena_book)
    is_hurt_side = offered["is_first"].to_numpy() == (hurt["hurts"] == "home").to_numpy()[offered["turn"]]
    offered = offered[is_hurt_side & ~offered["shopping"]].set_index("turn")
    bets = offered.assign(game_id=hurt["game_id"], side=hurt["hurts"], price_known_at=offered["known_at"])
    home_won = np.sign(hurt["home_runs"] - hurt["away_runs"]) / 2 + 0.5
    return hurt.assign(
        line_move=closes(bets, quotes, games, with_prices=False)["closing_probability"] - offered["market_probability"],
        result=home_won.where(hurt["hurts"] == "home", 1 - home_won) - offered["market_probability"],
    )


def mean_and_interval(values: pd.Series) -> tuple[float, float, float]:
    """The mean with Student's 95% interval, which takes two values."""
    margin = stdtrit(len(values) - 1, 0.975) * values.sem() if len(values) > 1 else np.nan
    return values.mean(), values.mean() - margin, values.mean() + margin
