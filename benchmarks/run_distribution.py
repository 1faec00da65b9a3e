"""The distribution of runs against real closing prices and scores. With `--fit`, its shape is fitted again first."""

import sys
import time
from dataclasses import astuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from arena.facts.reader import read_games, read_quotes
from benchmarks.harness import arena_on, backtested
from models.distribution import FITTED, implied_total
from models.innings import Shape
from models.markets.close import closing_quotes
from models.markets.prices import devig
from models.runs import chances

BOUNDS = [(0.3, 1.2), (0, 1), (0.4, 1.2), (0.4, 1.3), (0, 1)]


def closing_games() -> pd.DataFrame:
    """Games played to their full length, with each market's closing line and de-vigged probability."""
    seasons = range(2010, 2022)
    with backtested() as url, arena_on(url) as arena:
        games = read_games(arena.conn, arena.now(), seasons=seasons)
        quotes = closing_quotes(read_quotes(arena.conn, arena.now(), seasons=seasons), games)
    quotes["first"] = devig(quotes["first_price"], quotes["second_price"])
    wide = quotes.pivot_table(["first", "line"], "game_id", "market")
    games = games.join(wide.set_axis([f"{market}_{what}" for what, market in wide], axis=1), on="game_id")
    games = games.assign(margin=games["home_runs"] - games["away_runs"], total=games["home_runs"] + games["away_runs"])
    return games[~games["is_shortened"] & (games["margin"].abs() > 0)].dropna(subset=["moneyline_first", "total_first"])


def forecast(games: pd.DataFrame, shape: Shape) -> tuple[pd.Series, np.ndarray, pd.Series]:
    totals = games.assign(probability=games["total_first"], line=games["total_line"])
    return games["moneyline_first"], implied_total(totals, shape=shape), games["scheduled_innings"]


def fit(games: pd.DataFrame) -> Shape:
    def loss(values: np.ndarray) -> float:
        shape = Shape(*values)
        market = forecast(games, shape)
        outcomes = [("total", games["total"]), ("run_line", -games["margin"])]
        return -sum(np.log(chances(*market, name, line, shape)[1]).mean() for name, line in outcomes)

    return Shape(*minimize(loss, astuple(FITTED)[:5], bounds=BOUNDS, options={"eps": 0.002, "maxfun": 100}).x.round(3))


def compare(games: pd.DataFrame, shape: Shape) -> pd.DataFrame:
    market, rows = forecast(games, shape), {}
    for name, line, happened in [
        *((f"margin {k:+}", ("run_line", -k), games["margin"] == k) for k in (-2, -1, 1, 2)),
        *((f"total {k}", ("total", k), games["total"] == k) for k in (7, 8, 9, 10)),
    ]:
        rows[name] = len(games), chances(*market, *line, shape)[1].mean(), happened.mean(), np.nan
    for shift in (-2, 2):
        line = np.floor(games["total_line"]) + 0.5 + shift
        over = chances(*market, "total", line, shape)[0]
        rows[f"over, line moved {shift:+}"] = len(games), over.mean(), (games["total"] > line).mean(), np.nan
    for line in (-1.5, 1.5):
        hung = (games["run_line_line"] == line).to_numpy()
        covers = chances(*market, "run_line", line, shape)[0][hung].mean()
        quoted = games.loc[hung, "run_line_first"].mean()
        rows[f"home covers {line:+}"] = hung.sum(), covers, (games["margin"][hung] + line > 0).mean(), quoted
    return pd.DataFrame.from_dict(rows, "index", columns=["games", "distribution", "happened", "closing run line"])


def main() -> None:
    began = time.process_time()
    chances(0.5, 9, 9, "total", 8.5)
    built = time.process_time()
    random = np.random.default_rng(0)
    chances(random.uniform(0.3, 0.7, 40_000), random.uniform(7, 11, 40_000), 9, "total", 9)
    print(f"The table: {built - began:.2f} s of CPU, once. 40,000 totals: {time.process_time() - built:.3f} s.")

    games = closing_games()
    seen = games["season"] <= 2019
    shape = fit(games[seen]) if "--fit" in sys.argv else FITTED
    print(shape)
    for title, part in [("2010-2019, fitted on", games[seen]), ("2021, unseen", games[~seen])]:
        print(f"\n{title}\n{compare(part, shape).round(3).to_string(na_rep='')}")


if __name__ == "__main__":
    main()
