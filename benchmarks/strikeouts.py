"""The house's strikeout forecasts beside the books' last prices of 2025 and 2026, at the line that most books hung.

With `--fit`, its weights are first fitted again on 2021-2024.
"""

import sys
import unicodedata

import numpy as np
import pandas as pd
from scipy.special import expit

from arena.context import Arena
from arena.facts.reader import read_facts
from arena.forecasts.inputs import season_features
from benchmarks.harness import DATA, OVER_IN_2026, arena_on, through_2026
from models import strikeouts
from models.distribution import FITTED
from models.evaluation import MODEL, score_probabilities
from models.markets.declared import MARKETS
from models.markets.prices import devig, from_american, is_possible

SHOWN = ["games", "log_loss", "log_loss_gap", "log_loss_gap_error", "slope", "slope_error", "bias"]


def starts(arena: Arena, seasons: range) -> pd.DataFrame:
    """Each starter's line, with his game's features in each window."""
    facts = read_facts(arena.conn, seasons, arena.now())
    lines = facts.pitching.query("sequence == 1").merge(facts.players).merge(facts.games[["game_id", "starts_at"]])
    return lines.merge(pd.concat([season_features(arena, season) for season in seasons]), on="game_id")


def fit(rows: pd.DataFrame) -> None:
    """Batters faced by least squares, and the share struck out by a logistic regression."""
    batters, rate = (pd.DataFrame(terms) for terms in strikeouts.starter_terms(rows, rows["is_home"].to_numpy()))
    faced, struck_out = rows[["batters_faced", "strikeouts"]].to_numpy(float).T
    terms, weights = rate.to_numpy(), np.zeros(rate.shape[1])
    for _ in range(10):  # Newton's method
        share = expit(terms @ weights)
        information = (terms.T * faced * share * (1 - share)) @ terms
        weights += np.linalg.solve(information, terms.T @ (struck_out - faced * share))
    strikeouts.BATTERS.update(zip(batters, np.linalg.lstsq(batters, faced)[0].round(3).tolist(), strict=True))
    strikeouts.RATE.update(zip(rate, weights.round(3).tolist(), strict=True))
    print(f"BATTERS = {strikeouts.BATTERS}\nRATE = {strikeouts.RATE}")


def plain(name: str) -> str:
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", name).lower().replace(" jr", "")))


def last_prices() -> pd.DataFrame:
    """For each start, at its last look: the line that most books hung, and their mean probability of the over."""
    quotes = pd.read_csv(DATA / "props/strikeouts.csv.gz").sort_values("snapshot")
    over, under = from_american(quotes["over"]), from_american(quotes["under"])
    quotes = quotes.assign(books=devig(over, under))[is_possible(over, under)]
    start = ["event_id", "pitcher"]
    quotes = quotes[quotes["snapshot"] == quotes.groupby(start)["snapshot"].transform("last")]
    lines = quotes.groupby([*start, "start", "line"], as_index=False)["books"].agg(["size", "mean"])
    lines = lines.assign(evenness=-(lines["mean"] - 0.5).abs()).sort_values(["size", "evenness"]).groupby(start).tail(1)
    starts_at = pd.to_datetime(lines["start"]).dt.as_unit("us")
    return lines[["line"]].assign(books=lines["mean"], name=lines["pitcher"].map(plain), starts_at=starts_at)


def compare(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.assign(name=rows["name"].map(plain), expected=strikeouts.expected_strikeouts(rows, rows["is_home"]))
    prices, scores = last_prices().sort_values("starts_at"), []
    for window, its in rows.sort_values("starts_at").groupby("window"):
        found = pd.merge_asof(its, prices, "starts_at", by="name", direction="nearest", tolerance=pd.Timedelta("3h"))
        found[MODEL] = MARKETS["strikeouts"].chances(found.assign(strikeouts=found["expected"]), FITTED)[0]
        over = (found["strikeouts"] > found["line"]).astype(float).mask(found["strikeouts"] == found["line"])
        for years, part in [("both", found), *found.groupby(found["starts_at"].dt.year)]:
            scores += score_probabilities(f"{window}, {years}", over[part.index], part[[MODEL, "books"]])
    return pd.DataFrame(scores).set_index(["question", "forecaster"])[SHOWN].astype(float)


def main() -> None:
    with through_2026() as url, arena_on(url, ARENA_NOW=OVER_IN_2026) as arena:
        if "--fit" in sys.argv:
            fit(starts(arena, range(2021, 2025)).query("window == 'late'"))
        print(compare(starts(arena, range(2025, 2027))).round(4).to_string(na_rep=""))


if __name__ == "__main__":
    main()
