"""The inning markets and team totals, given the closing moneyline and total: against scores, and beside real prices.

With `--fit`, the early innings are fitted again on 2010-2019, and the extra-innings runner on 2020, 2023 and 2024.
"""

import sys
from dataclasses import astuple, replace

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from arena.context import Arena
from arena.facts.reader import read_games, read_quotes
from arena.forecasts.walk_forward import season_forecasts
from benchmarks.harness import DATA, OVER_IN_2026, arena_on, through_2026
from features.clubs import find_club
from features.groups.environment import has_designated_hitter, has_extra_innings_runner
from memory.frames import read_frame
from models.distribution import FITTED, Score, implied_total, line_chances
from models.evaluation import MODEL, score_probabilities
from models.innings import MARGINS, Early, Shape, club_rates, early_scores, extra_half_inning
from models.markets.close import closing_quotes
from models.markets.prices import devig, from_american

FIRST_UNSEEN = 2020
SHOWN = ["games", "log_loss", "log_loss_gap", "log_loss_gap_error", "slope", "slope_error", "bias", "bias_error"]
QUESTIONS = {
    "home leads after five": [(Score.FIVE_MARGIN, 0)],
    "first five over 4.5": [(Score.FIVE_TOTAL, 4.5)],
    "either club over 4.5": [(Score.HOME_RUNS, 4.5), (Score.AWAY_RUNS, 4.5)],
    "a run in the first": [(Score.FIRST_INNING, 0.5)],
}


def played_games(arena: Arena) -> pd.DataFrame:
    """Whole games, with a column for each Score, and the `win` and `total` of their closes where they have them."""
    seasons = range(2010, 2027)
    games = read_games(arena.conn, arena.now(), seasons=seasons).dropna(subset="home_first_five")
    games = games[~games["is_shortened"] & ~games["is_postseason"]]
    quotes = closing_quotes(read_quotes(arena.conn, arena.now(), seasons=seasons), games)
    games = games.assign(has_runner=has_extra_innings_runner(games)).set_index("game_id")
    quotes = quotes.assign(probability=devig(quotes["first_price"], quotes["second_price"]))
    moneylines, totals = (quotes[quotes["market"] == name] for name in ("moneyline", "total"))
    totals = totals.assign(total=implied_total(totals.join(games["has_runner"], on="game_id")))
    home, away, home_five, away_five = (games[f"{s}_{n}"] for n in ("runs", "first_five") for s in ("home", "away"))
    first = games["home_first_inning"] + games["away_first_inning"]
    scores = [home - away, home + away, home, away, home_five - away_five, home_five + away_five, first]
    return games.assign(
        win=moneylines.groupby("game_id")["probability"].mean(),
        total=totals.groupby("game_id")["total"].mean(),
        **{score.name: values.astype(int) for score, values in zip(Score, scores, strict=True)},
    )


def fit_early(games: pd.DataFrame) -> Shape:
    """Pitchers no longer bat. Where they did, the shares were others, which are fitted too and thrown away."""
    games = games.assign(win=(games["win"] * 50).round() / 50, total=(games["total"] * 4).round() / 4)
    parts = []
    for _, part in games.groupby(~has_designated_hitter(games, 2019)):
        cell, cells = pd.MultiIndex.from_frame(part[["win", "total"]]).factorize()
        rates = club_rates(*np.array(cells.tolist()).T, 9, False, FITTED)
        outcomes = part[[score.name for score in Score][Score.FIVE_MARGIN :]].to_numpy() - [MARGINS[0], 0, 0]
        parts.append((rates, cell[:, None], outcomes))

    def shapes(values: np.ndarray) -> list[Shape]:
        first, later = Early(*values[:3].tolist()), Early(*values[3:6].tolist())
        shares, shape = [(first.share, later.share), values[7:]], replace(FITTED, early_gap=float(values[6]))
        return [
            replace(shape, first=replace(first, share=one), second_to_fifth=replace(later, share=other))
            for one, other in shares
        ]

    def loss(values: np.ndarray) -> float:
        return -sum(
            np.log(early_scores(*rates, shape)[range(3), cell, outcomes] + 1e-12).sum() / 1000
            for shape, (rates, cell, outcomes) in zip(shapes(values), parts, strict=True)
        )

    start = [*astuple(FITTED.first), *astuple(FITTED.second_to_fifth), FITTED.early_gap, 1, 1]
    return shapes(minimize(loss, start, method="SLSQP", bounds=[(0.5, 1.5)] * 9, options={"eps": 1e-5}).x.round(3))[0]


def fit_runner(arena: Arena, shape: Shape) -> Shape:
    """On the visitors' half innings, which no walk-off cuts short."""
    halves = read_frame(
        arena.conn,
        """SELECT inning, runs FROM line_scores JOIN games USING (game_id),
               unnest(away_by_inning) WITH ORDINALITY half (runs, inning)
           WHERE season IN (2020, 2023, 2024) AND NOT is_postseason AND scheduled_innings = 9""",
    )
    usual, runs = np.array([halves["runs"][halves["inning"] < 9].mean()]), halves["runs"][halves["inning"] > 9]

    def given(values: np.ndarray) -> Shape:
        return replace(shape, behind_runner=float(values[0]), runner_scores=float(values[1]))

    def loss(values: np.ndarray) -> float:
        return -np.log(extra_half_inning(usual, True, given(values))[0, runs]).sum()

    return given(minimize(loss, [1, 0.4], bounds=[(0.5, 1.5), (0.1, 0.9)]).x.round(3))


def answers(games: pd.DataFrame, score: Score, line: float | pd.Series, shape: Shape) -> pd.DataFrame:
    by = games[score.name] + (line if score == Score.FIVE_MARGIN else -line)
    first, push = line_chances(games.assign(line=line), score, shape)
    return pd.DataFrame({"happened": (by > 0).astype(float).where(by != 0), MODEL: first, "push": push})


def table(questions: dict[str, pd.DataFrame], shown: list[str]) -> str:
    scores = pd.DataFrame(
        score
        for name, rows in questions.items()
        for score in score_probabilities(name, rows["happened"], rows.filter([MODEL, "price"]))
        if score.forecaster in shown
    )
    return scores.set_index(["question", "forecaster"])[SHOWN].astype(float).round(4).to_string(na_rep="")


def calibration(games: pd.DataFrame, shape: Shape) -> str:
    questions = {
        name: pd.concat([answers(games, *line, shape) for line in lines], ignore_index=True)
        for name, lines in QUESTIONS.items()
    }
    five = questions["home leads after five"]
    level = f"Level after five: {five['push'].mean():.3f} priced, {five['happened'].isna().mean():.3f} happened."
    return f"{table(questions, [MODEL, 'constant'])}\n{level}"


def runner_gain(games: pd.DataFrame, shape: Shape) -> str:
    def log_chance(rows: pd.DataFrame) -> np.ndarray:
        exact = [(Score.TOTAL, rows["TOTAL"]), (Score.MARGIN, -rows["MARGIN"])]
        return sum(np.log(line_chances(rows.assign(line=line), score, shape)[1]) for score, line in exact)

    gain = pd.Series(log_chance(games) - log_chance(games.assign(has_runner=False)))
    return f"The runner adds {gain.mean():.4f} ± {gain.sem():.4f} to the log likelihood of a game's margin and total."


def last_before_the_game(quotes: pd.DataFrame, games: pd.DataFrame) -> pd.DataFrame:
    """Of quotes with `home`, `starts_at`, `seen_at`, `line` and `price`, a game's last at each line, with the game."""
    quotes = quotes.assign(
        home=quotes["home"].map(find_club).astype("str"),
        **{name: pd.to_datetime(quotes[name], utc=True).dt.as_unit("us") for name in ("starts_at", "seen_at")},
    )
    quotes = quotes[quotes["seen_at"] < quotes["starts_at"]].sort_values("starts_at")
    games = games.dropna(subset=["win", "total"]).reset_index().sort_values("starts_at")
    found = pd.merge_asof(quotes, games, "starts_at", by="home", direction="nearest", tolerance=pd.Timedelta("1h"))
    return found.dropna(subset=["game_id", "price"]).sort_values("seen_at").groupby(["game_id", "line"]).tail(1)


def real_prices(games: pd.DataFrame, house: pd.DataFrame, shape: Shape) -> str:
    """No closing total was recorded on the first-inning file's days, so there the house's own forecast stands in."""
    books = pd.read_csv(DATA / "props/first-five-and-team-totals-2026-07.csv.gz").query("market == 'f5_total'")
    books = books[["line"]].assign(
        home=books["event"].str.extract(r"@ ([^(]*)")[0],
        starts_at=books["start_time"],
        seen_at=books["collected_at"],
        price=devig(books["over_odds"], books["under_odds"]),
    )
    # The line is the visitors', and so is the price.
    exchange = pd.read_csv(DATA / "exchanges/polymarket-us-2026.csv.gz").query("ask - bid <= 0.03")
    exchange = exchange[exchange["market"].str.contains("-f5-(?:neg|pos)-1pt5")]
    exchange = (-exchange[["line"]]).assign(
        home=exchange["market"].str.split("-").str[3],
        starts_at=exchange["start"],
        seen_at=exchange["observed"],
        price=1 - (exchange["bid"] + exchange["ask"]) / 2,
    )
    first = pd.read_csv(DATA / "props/first-inning-2026.csv.gz")
    first = first[[]].assign(
        line=0.5,
        home=first["home_team"],
        starts_at=first["commence_time"],
        seen_at=first["committed"],
        price=devig(from_american(first["yrfi_odds"]), from_american(first["nrfi_odds"])),
    )
    forecast = games.assign(win=house["home_win_probability"], total=house["expected_total"])
    questions, lines = {}, []
    for name, score, rows in [
        ("first five total, FanDuel", Score.FIVE_TOTAL, last_before_the_game(books, games).groupby("game_id").tail(1)),
        ("first five ±1.5, Polymarket", Score.FIVE_MARGIN, last_before_the_game(exchange, games)),
        ("first inning, books", Score.FIRST_INNING, last_before_the_game(first, forecast)),
    ]:
        said = questions[name] = answers(rows, score, rows["line"], shape).assign(price=rows["price"])
        gap = said[MODEL] - said["price"]
        lines.append(f"{name}: the model lies {gap.mean():+.3f} from the price, and {gap.abs().mean():.3f} either way.")
    return "\n".join([table(questions, [MODEL, "price"]), *lines])


def main() -> None:
    with through_2026() as url, arena_on(url, ARENA_NOW=OVER_IN_2026) as arena:
        games = played_games(arena)
        priced = games.dropna(subset=["win", "total"])
        seen, unseen = priced[priced["season"] < FIRST_UNSEEN], priced[priced["season"] >= FIRST_UNSEEN]
        shape = fit_runner(arena, fit_early(seen)) if "--fit" in sys.argv else FITTED
        print(f"{shape}\n\n2010-2019, fitted on\n{calibration(seen, shape)}")
        print(f"\nUnseen: {unseen.groupby('season').size().to_dict()}\n{calibration(unseen, shape)}")
        print(runner_gain(unseen, shape))
        house = season_forecasts(arena, 2026).query("window == 'late'").set_index("game_id")
    print(f"\nBeside real prices of 2026\n{real_prices(games, house, shape)}")


if __name__ == "__main__":
    main()
