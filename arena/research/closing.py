"""How well the close was foreseen, walk-forward, and what an agent gained by waiting for it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from agents.definition import Agent
from arena.context import Arena
from arena.errors import ArenaError
from arena.research.tried import count_trials
from arena.run.backtest import History, replay
from arena.seasons import name_seasons
from models.evaluation import reliability
from models.markets.belief import brier
from models.markets.price_record import home_closes


def scored_beliefs(history: History) -> pd.DataFrame:
    """The morning turns that have a price and a later close, with `home_close` and `brier`."""
    turns = history.board.of_games().turns
    looks = turns[(turns["window"] == "morning") & turns["home_price_probability"].notna()]
    looks = looks.assign(home_close=home_closes(looks, history.quotes)).dropna(subset="home_close")
    if looks.empty:
        raise ArenaError(
            f"No game of {name_seasons(history.seasons)} has both a morning price and a later close."
            " `arena import` prices with their times, or add `--at open` for a what-if on an archive's opening prices."
        )
    return looks.assign(brier=brier(looks["toward_home"], looks["home_price_probability"], looks["home_close"]))


def closing_errors(looks: pd.DataFrame) -> pd.DataFrame:
    """By season and for all: the root mean square error of the predicted close, and of "the price stays"."""

    def errors(games: pd.DataFrame) -> dict[str, float]:
        missed, moved = (games["home_close"] - games[guess] for guess in ("close_mean", "home_price_probability"))
        predicted, stays = np.sqrt((missed**2).mean()), np.sqrt((moved**2).mean())
        return {
            "games": len(games),
            "predicted_error": predicted,
            "stays_error": stays,
            "error_gap_se": (moved**2 - missed**2).sem() / (predicted + stays) if predicted + stays else np.nan,
            "within_one_spread": (missed.abs() <= games["close_spread"]).mean(),
            "brier": games["brier"].mean(),
            "called_right": (games["brier"].dropna() < 0.25).mean(),
        }

    return pd.DataFrame([{"season": season} | errors(games) for season, games in _by_season(looks)])


def calibration(looks: pd.DataFrame) -> pd.DataFrame:
    """Of "the line will move toward the home side", in bands of 0.1, over the lines that moved."""
    moved = looks.dropna(subset="brier")
    bands = reliability(moved["home_close"] > moved["home_price_probability"], moved["toward_home"], width=0.1)
    return bands.drop(columns="error").rename(columns={"games": "beliefs", "forecast": "believed"})


def waiting_gains(arena: Arena, history: History, agent: Agent) -> pd.DataFrame:
    """By season and for all, in dollars: the agent beside its twins that always bet in the morning or always wait.

    `gain` is its profit less the morning twin's. `expected_gain` is the same with each bet valued at the close, which
    takes the luck of the games out; a bet at the closing price is worth minus the vig.
    """
    twins = [agent.model_copy(update={"name": w, "window": w}) for w in ("anticipate", "morning", "late")]
    rows = replay(arena, history, twins)
    count_trials(arena.conn, twins, history.seasons)
    worth = rows["clv"].fillna(rows["price"] * rows["market_probability"] - 1).fillna(0)
    rows = rows.assign(
        profit=rows["profit_cents"].astype(float).fillna(0) / 100,
        value=worth * rows["stake_cents"] / 100,
        waited=rows["decision_window"] == "late",
    )
    own, morning, late = (rows[rows["agent"] == twin.name].set_index("game_id") for twin in twins)
    games = pd.DataFrame(
        {
            "season": history.results.set_index("game_id")["season"].reindex(own.index),
            "waited": own["waited"] & ~morning["waited"],
            "put_off": own["waited"] & ~morning["waited"] & (morning["decision"] == "pick"),
            "profit": own["profit"],
            "morning_profit": morning["profit"],
            "late_profit": late["profit"],
            "gain": own["profit"] - morning["profit"],
            "expected_gain": own["value"] - morning["value"],
        }
    )
    return pd.DataFrame(
        {"season": season, **{name: part[name].sum() for name in games.columns[1:]}}
        | {"gain_se": part["gain"].sem() * len(part)}
        for season, part in _by_season(games)
    )


def _by_season(rows: pd.DataFrame) -> Sequence[tuple[str, pd.DataFrame]]:
    return [*((str(season), part) for season, part in rows.groupby("season")), ("all", rows)]
