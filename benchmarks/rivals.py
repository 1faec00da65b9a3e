"""The forecasters `elo` and `market_memory` beside the house and the close, and how far the agents are one opinion."""

import numpy as np
import pandas as pd

from arena.context import Arena
from arena.facts.reader import read_games
from arena.forecasts.walk_forward import past_for, season_forecasts
from benchmarks.harness import DATA, arena_on, backtested, measure, show
from memory.frames import read_frame

NAMES = ["house", "market_memory", "elo"]
PERIODS = {"2012-19, tuned on": range(2012, 2020), "2021": [2021], "2022": [2022], "2025": [2025]}
UNDERDOGS = """
    SELECT agent, count(*) AS picks, avg((market_probability < 0.5)::int)::float AS on_underdogs
    FROM decisions WHERE run = 'backtest' AND market = 'moneyline' AND decision = 'pick' AND NOT is_control
    GROUP BY agent ORDER BY agent"""


def losses(arena: Arena, season: int) -> pd.DataFrame:
    """The log loss of each morning forecast and of the close, on the games that have them all."""
    games = read_games(arena.conn, arena.now(), seasons=[season]).query("home_runs != away_runs").set_index("game_id")
    said = {"close": past_for(arena, "market_memory", season, arena.now()).closes().set_index("game_id")["close"]}
    for name in NAMES:
        mornings = season_forecasts(arena, season, name).query("window == 'morning'")
        said[name] = mornings.set_index("game_id")["home_win_probability"]
    home = pd.DataFrame(said, games.index).dropna()
    winner = home.where((games["home_runs"] > games["away_runs"])[home.index], 1 - home, axis="index")
    return -winner.apply(np.log)


def report(arena: Arena) -> None:
    by_period = {label: pd.concat(losses(arena, season) for season in years) for label, years in PERIODS.items()}
    by_period["all not tuned on"] = pd.concat(list(by_period.values())[1:])
    for label, loss in by_period.items():
        gap = loss["market_memory"] - loss["house"]
        means = ", ".join(f"{name} {mean:.5f}" for name, mean in loss.mean().items())
        print(f"{label}, {len(loss):,} games: {means}; market_memory less house {gap.mean():+.5f} ±{gap.sem():.5f}")


def main() -> None:
    with backtested() as url:
        measure(url, "import", *DATA.glob("odds-other/*.xlsx"))
        with arena_on(url) as arena:
            report(arena)
            print(read_frame(arena.conn, UNDERDOGS).round(2).to_string(index=False))
        show(url, "standings")
        show(url, "audit", "lookahead", "--seasons", "2019")


if __name__ == "__main__":
    main()
