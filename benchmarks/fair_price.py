"""Ways to take the vig off and to weigh the books, by log loss on real quotes. It needs no database.

A bet is one market of a game at one line, at the last look before first pitch, where three books or more hang it.
"""

import gzip
import json
from itertools import product

import numpy as np
import pandas as pd
from scipy.optimize import newton

from benchmarks.harness import DATA
from features.clubs import find_club
from models.markets.prices import devig, from_american, is_possible, vig
from models.stats import error_by_day

GAME = ["day", "home", "away"]


def power(first: pd.Series, second: pd.Series) -> pd.Series:
    """Both implied probabilities are raised to the power at which they add up to one."""
    one, other = first.to_numpy(), second.to_numpy()
    return first ** -newton(lambda k: one**-k + other**-k - 1, np.ones(len(one)))


def shin(first: pd.Series, second: pd.Series) -> pd.Series:
    """With two sides, Shin's method takes half of the vig off each."""
    return 1 / first - vig(first, second) / 2


DEVIGS = {"proportional": devig, "power": power, "Shin": shin}
WEIGHTS = {
    "equal": lambda rows: 1.0,
    "1 / margin": lambda rows: 1 / vig(rows["first"], rows["second"]).clip(lower=0.02),
    "Pinnacle x3": lambda rows: 1 + 2.0 * (rows["book"] == "pinnacle"),
    "Pinnacle x10": lambda rows: 1 + 9.0 * (rows["book"] == "pinnacle"),
}


def _day(starts: pd.Series) -> pd.Series:
    return (pd.to_datetime(starts, utc=True) - pd.Timedelta(hours=8)).dt.strftime("%Y%m%d").astype(int)


def _clubs(rows: pd.DataFrame, home: str, away: str) -> pd.DataFrame:
    clubs = {name: find_club(name) for name in {*rows[home], *rows[away]}}
    return rows.assign(home=rows[home].map(clubs), away=rows[away].map(clubs))


def scores() -> pd.DataFrame:
    """Doubleheaders are left out, as a day does not tell their games apart."""
    past = pd.concat(pd.read_csv(DATA / f"retrosheet/{year}gameinfo.csv.gz") for year in (2021, 2022, 2025))
    past = past.rename(columns={"date": "day", "hruns": "home_runs", "vruns": "away_runs"})
    season = json.loads(gzip.decompress((DATA / "services/mlb/derived_games_2026_season.json.gz").read_bytes()))
    now = pd.json_normalize(season["games"]).query("status == 'Final'")
    now = now.assign(day=_day(now["gameDate"]), home_runs=now["teams.home.score"], away_runs=now["teams.away.score"])
    games = pd.concat([_clubs(past, "hometeam", "visteam"), _clubs(now, "teams.home.team", "teams.away.team")])
    return games[[*GAME, "home_runs", "away_runs"]].drop_duplicates(GAME, keep=False)


def midday() -> pd.DataFrame:
    rows = pd.read_csv(DATA / "quotes/midday-2021-2022-2025.csv.gz").query("snapshot_time < commence_time")
    rows = rows[rows["snapshot_time"] == rows.groupby("game_id")["snapshot_time"].transform("max")]
    rows = _clubs(rows, "home_team", "away_team").assign(day=_day(rows["commence_time"]), none=0.0)
    markets = {
        "moneyline": ["none", "ml_home", "ml_away"],
        "run_line": ["spread_home_line", "spread_home_price", "spread_away_price"],
        "total": ["total_line", "total_over_price", "total_under_price"],
    }
    return pd.concat(
        rows[[*GAME, "book", *columns]].set_axis([*GAME, "book", "line", "first", "second"], axis=1).assign(market=name)
        for name, columns in markets.items()
    )


def eleven_books() -> pd.DataFrame:
    rows = pd.read_csv(DATA / "quotes/eleven-books-changes-2026.csv.gz").sort_values("snapshot")
    rows = _clubs(rows.drop_duplicates(["event_id", "book", "market"], keep="last"), "home_team", "away_team")
    away, home, is_total = rows["away_or_over"], rows["home_or_under"], rows["market"] == "totals"
    return rows.assign(
        day=_day(rows["commence_time"]),
        market=rows["market"].map({"h2h": "moneyline", "spreads": "run_line", "totals": "total"}),
        line=rows["point"].fillna(0),
        first=home.mask(is_total, away),
        second=away.mask(is_total, home),
    )


def graded(quotes: pd.DataFrame, games: pd.DataFrame) -> pd.DataFrame:
    rows = quotes.merge(games, on=GAME).assign(subject=lambda rows: rows["home"])
    lead, runs = rows["home_runs"] - rows["away_runs"], rows["home_runs"] + rows["away_runs"]
    return rows.assign(ahead=(runs - rows["line"]).where(rows["market"] == "total", lead + rows["line"]))


def strikeouts() -> pd.DataFrame:
    rows = pd.read_csv(DATA / "props/strikeouts.csv.gz")
    rows = rows[rows["snapshot"] == rows.groupby(["event_id", "pitcher"])["snapshot"].transform("max")]
    people = pd.read_csv(DATA / "ids/chadwick_people_2005plus.csv").dropna(subset="key_retro").set_index("key_retro")
    past = pd.read_csv(DATA / "retrosheet/2025pitching.csv.gz").query("p_seq == 1")
    past = past.assign(name=past["id"].map(people["name_first"] + " " + people["name_last"]), strikeouts=past["p_k"])
    now = pd.read_csv(DATA / "season-2026/pitching.csv.gz").query("turn == 1")
    starts = pd.concat([past, now.assign(date=now["date"].str.replace("-", "").astype(int))])
    starts = starts[["date", "name", "strikeouts"]].set_axis(["day", "pitcher", "strikeouts"], axis=1)
    rows = rows.assign(day=_day(rows["start"])).merge(starts.drop_duplicates(["day", "pitcher"], keep=False))
    rows = rows.rename(columns={"over": "first", "under": "second", "pitcher": "subject"})
    return rows.assign(market="strikeouts", ahead=rows["strikeouts"] - rows["line"])


def losses(quotes: pd.DataFrame) -> pd.DataFrame:
    """A row a bet, and a column for each way."""
    rows = quotes.assign(first=from_american(quotes["first"]), second=from_american(quotes["second"]))
    rows = rows[is_possible(rows["first"], rows["second"]) & (rows["ahead"].abs() > 0)]
    bet = ["day", "subject", "market", "line"]
    rows = rows.drop_duplicates([*bet, "book"])
    rows = rows[rows.groupby(bet)["book"].transform("size") >= 3].reset_index(drop=True)
    found = {}
    for (method, fair), (weights, weigh) in product(DEVIGS.items(), WEIGHTS.items()):
        first = fair(rows["first"], rows["second"])
        said = rows[bet].assign(weight=weigh(rows), won=first.where(rows["ahead"] > 0, 1 - first))
        sums = said.assign(won=said["won"] * said["weight"]).groupby(bet).sum()
        found[f"{method}, {weights}"] = -np.log(sums["won"] / sums["weight"])
    return pd.DataFrame(found)


def main() -> None:
    games = scores()
    samples = {"Midday": graded(midday(), games), "Eleven books": graded(eleven_books(), games)}
    scored = {name: losses(quotes) for name, quotes in (samples | {"Strikeouts": strikeouts()}).items()}
    table = {}
    for name, loss in (scored | {"All": pd.concat(scored.values())}).items():
        plain, days = loss.iloc[:, 0], pd.factorize(loss.index.get_level_values("day"))[0]
        print(f"{name}: {len(loss):,} bets, log loss {plain.mean():.5f} with {plain.name} weights")
        gaps = 1e4 * loss.sub(plain, axis=0)
        table[name] = {
            way: f"{gap.mean():+.2f} ±{1.96 * error_by_day((gap - gap.mean()).to_numpy(), days, 0) / len(gap):.2f}"
            for way, gap in gaps.items()
        }
    print(f"\nBeside that, in ten-thousandths, with 95% margins. Lower is better.\n{pd.DataFrame(table).to_string()}")


if __name__ == "__main__":
    main()
