"""How many real quotes are set aside as contradicted, and how many are caught once their sides are swapped."""

import numpy as np
import pandas as pd

from arena.facts.reader import read_games, read_quotes
from arena.ingest.files.importer import import_paths
from arena.ingest.files.odds.reader import OddsOptions
from benchmarks.harness import DATA, arena_on, database
from models.markets.offers import judged_quotes
from models.markets.prices import devig, from_american

HOURS_AHEAD = (0.25, 1, 3, 6, 9)


def eleven_books() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Five looks at each game, and the prices that stood at them."""
    rows = pd.read_csv(DATA / "quotes/eleven-books-changes-2026.csv.gz", parse_dates=["snapshot", "commence_time"])
    games = rows.drop_duplicates("event_id")
    turns = pd.concat(_turns(games["event_id"], games["commence_time"], pd.Timedelta(hours=h)) for h in HOURS_AHEAD)
    rows = turns.merge(rows, left_on="game_id", right_on="event_id").query("snapshot <= moment").sort_values("snapshot")
    rows = rows.drop_duplicates(["game_id", "moment", "book", "market"], keep="last")
    market = rows["market"].map({"h2h": "moneyline", "spreads": "run_line", "totals": "total"})
    away, home, is_total = rows["away_or_over"], rows["home_or_under"], market == "total"
    return turns, _quotes(rows, market, rows["point"], home.mask(is_total, away), away.mask(is_total, home))


def midday() -> tuple[pd.DataFrame, pd.DataFrame]:
    rows = pd.read_csv(DATA / "quotes/midday-2021-2022-2025.csv.gz", parse_dates=["snapshot_time", "commence_time"])
    rows = rows.assign(moment=rows["snapshot_time"]).query("moment < commence_time")
    looks = rows.drop_duplicates(["game_id", "moment"])
    markets = [
        _quotes(rows, "moneyline", np.nan, rows["ml_home"], rows["ml_away"]),
        _quotes(rows, "run_line", rows["spread_home_line"], rows["spread_home_price"], rows["spread_away_price"]),
        _quotes(rows, "total", rows["total_line"], rows["total_over_price"], rows["total_under_price"]),
    ]
    turns = _turns(looks["game_id"], looks["commence_time"], looks["commence_time"] - looks["moment"])
    return turns, pd.concat(markets, ignore_index=True)


def archive() -> tuple[pd.DataFrame, pd.DataFrame]:
    with database() as url, arena_on(url) as arena:
        files = [*DATA.glob("retrosheet/201[5-9]gameinfo*"), *DATA.glob("odds/*201[5-9].xlsx")]
        import_paths(arena, files, OddsOptions())
        games, quotes = (read(arena.conn, arena.now(), seasons=range(2015, 2020)) for read in (read_games, read_quotes))
    return games.assign(window="late", moment=games["late_at"]), quotes


def _turns(game_ids: pd.Series, starts: pd.Series, ahead: pd.Series | pd.Timedelta) -> pd.DataFrame:
    turns = pd.DataFrame({"game_id": game_ids, "starts_at": starts, "moment": starts - ahead})
    return turns.assign(window="morning", scheduled_innings=9)


def _quotes(rows: pd.DataFrame, market: object, line: object, first: pd.Series, second: pd.Series) -> pd.DataFrame:
    quotes = rows[["game_id", "book"]].assign(known_at=rows["moment"], quoted_at=rows["moment"], stamp="fetched")
    prices = {"first_price": from_american(first), "second_price": from_american(second)}
    return quotes.assign(market=market, line=line, **prices).dropna(subset=list(prices))


def report(name: str, turns: pd.DataFrame, quotes: pd.DataFrame, book: str) -> None:
    real = judged_quotes(turns, quotes)["is_contradicted"]
    is_swapped = (quotes["book"] == book) & (quotes["market"] == "moneyline")
    first, second = quotes["first_price"], quotes["second_price"]
    swapped = quotes.assign(first_price=first.mask(is_swapped, second), second_price=second.mask(is_swapped, first))
    planted = judged_quotes(turns, swapped).query("book == @book and market == 'moneyline'")
    # What a bettor would seem to gain on the favourite, at the underdog's price.
    favourite = (devig(planted["first_price"], planted["second_price"]) - 0.5).abs() + 0.5
    tempting = planted[favourite * planted[["first_price", "second_price"]].max(axis="columns") > 1.05]
    print(
        f"{name}: {real.sum():,} of {len(real):,} real quotes set aside ({real.mean():.2%}). Swaps caught: "
        f"{planted['is_contradicted'].mean():.1%} of {len(planted):,}, and {tempting['is_contradicted'].mean():.1%} "
        "of those with a false edge over 5%."
    )


def main() -> None:
    for name, (turns, quotes) in {"Eleven books": eleven_books(), "Midday": midday()}.items():
        report(name, turns, quotes, "draftkings")
        report(f"{name}, DraftKings alone", turns, quotes[quotes["book"] == "draftkings"], "draftkings")
    report("The archive's closes", *archive(), "archive")


if __name__ == "__main__":
    main()
