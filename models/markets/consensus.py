"""What several books' quotes say together.

An occasion is one look at one game, such as a turn or a close. Frames here are rows of `quotes` with the occasion's
number and the game's `scheduled_innings`, at most one for each occasion, market and book.
"""

import numpy as np
import pandas as pd

from models.markets.prices import devig, is_possible
from models.runs import USUAL_HOME_WIN, USUAL_RUNS_AN_INNING, chances, implied_total, implied_win

MARKET = ["occasion", "market"]
LOWEST_TOTAL, HIGHEST_TOTAL, LARGEST_HANDICAP = 3.5, 18.0, 5.5


def is_sane(quotes: pd.DataFrame) -> pd.Series:
    """Whether a book could have hung this line at these prices. Archives hold totals such as 98."""
    line = quotes["line"]
    sane_line = line.between(LOWEST_TOTAL, HIGHEST_TOTAL).where(
        quotes["market"] == "total", ~(line.abs() > LARGEST_HANDICAP)
    )
    return sane_line & is_possible(quotes["first_price"], quotes["second_price"])


def with_opinions(quotes: pd.DataFrame) -> pd.DataFrame:
    """Add the first side's de-vigged `probability`, and the forecast (`win`, `total`) that would give it.

    The forecast is what lets a quote be read at another line. A run line takes its total from the occasion's totals.
    """
    quotes = quotes.reset_index(drop=True)
    probability = devig(quotes["first_price"], quotes["second_price"])
    line, innings = quotes["line"], quotes["scheduled_innings"]
    totals, run_lines = quotes["market"] == "total", quotes["market"] == "run_line"

    total = pd.Series(np.nan, quotes.index)
    total[totals] = implied_total(probability[totals], line[totals], innings[totals])
    total = total.fillna(total.groupby(quotes["occasion"]).transform("median")).fillna(USUAL_RUNS_AN_INNING * innings)
    win = probability.mask(totals, USUAL_HOME_WIN)
    win[run_lines] = implied_win(probability[run_lines], line[run_lines], total[run_lines], innings[run_lines])
    return quotes.assign(probability=probability, win=win, total=total)


def consensus(opinions: pd.DataFrame, asked: pd.DataFrame) -> pd.DataFrame:
    """On the index of `asked` (occasion, market, line): the books' mean `probability` and `push` at that line."""
    pairs = (
        asked[MARKET]
        .assign(ask=np.arange(len(asked)), asked_line=asked["line"])
        .merge(opinions[[*MARKET, "line", "probability", "win", "total", "scheduled_innings"]], on=MARKET)
    )
    converted, push = chances(
        pairs["win"], pairs["total"], pairs["scheduled_innings"], pairs["market"], pairs["asked_line"]
    )
    pairs = pairs.assign(probability=pairs["probability"].where(pairs["line"] == pairs["asked_line"], converted))
    means = pairs.assign(push=push).groupby("ask")[["probability", "push"]].mean()
    return means.reindex(np.arange(len(asked))).set_axis(asked.index)


def home_chances(quotes: pd.DataFrame) -> pd.Series:
    """By game_id, the mean of each book's latest de-vigged moneyline."""
    latest = quotes[quotes["market"] == "moneyline"].sort_values("known_at", kind="stable")
    latest = latest.drop_duplicates(["game_id", "book"], keep="last")
    return devig(latest["first_price"], latest["second_price"]).groupby(latest["game_id"]).mean()


def median_books(opinions: pd.DataFrame) -> pd.DataFrame:
    """For each occasion and market, the quote in the middle of the books' opinions; of two, the lower."""
    level = opinions["total"].where(opinions["market"] == "total", opinions["win"])
    ranked = opinions.assign(level=level).sort_values(["level", "book"])
    books = ranked.groupby(MARKET, sort=False)["level"]
    return ranked[books.cumcount() == (books.transform("size") - 1) // 2].drop(columns="level")
