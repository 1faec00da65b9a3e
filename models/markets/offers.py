"""The prices that are on offer at a turn."""

from collections import deque
from collections.abc import Collection
from copy import copy
from datetime import timedelta

import numpy as np
import pandas as pd

from features.groups.environment import has_extra_innings_runner
from models.arrays import among
from models.markets.books import is_reachable
from models.markets.consensus import (
    FORECASTS,
    MARKET,
    consensus,
    is_sane,
    market_numbers,
    median_books,
    priced,
    with_opinions,
)
from models.markets.contradictions import contradicted
from models.markets.declared import other_line
from models.markets.exchanges import SIZES, WORTH_SHOPPING_CENTS, is_beside_a_book, is_exchange, waits_for_a_book
from models.markets.latest import latest_at
from models.markets.packed import Quotes, joined
from models.markets.prices import book_key, devig, expected_return

# A price that its book last stood by longer ago than this is not one that a bettor could get.
STALE_AFTER = timedelta(hours=2)
# A book that is missing from the newest fetch may have taken the game down, and its last price would tempt a shopper.
SAME_FETCH = timedelta(minutes=10)

STARTERS = ["home_starter_id", "away_starter_id"]  # whom a turn's forecast of strikeouts is about
QUOTE_COLUMNS = "game_id book market line first_price second_price known_at quoted_at stamp".split()
OFFER_COLUMNS = (
    "turn market subject shopping is_first line price other_price book known_at quoted_at "
    "model_probability push_probability market_probability is_contradicted edge_before_trust size_cents"
).split()

_lately_judged = deque[tuple[pd.DataFrame, Quotes, pd.DataFrame]](maxlen=2)


def offers(
    turns: pd.DataFrame, quotes: Quotes, book: str, reachable: Collection[str] = (), only: str | None = None
) -> pd.DataFrame:
    """Up to one row of OFFER_COLUMNS for each turn, market, subject, way of buying and side, in that order.

    `turn` is a position in `turns`. Without `shopping` the price is the book's, or else the median book's; with it,
    the one that the market's own probability values most, which at one line is the highest. A subject is shopped at
    the line that most books hang, since its other lines can't be valued closely. Lines and probabilities
    are the side's. `model_probability` is the shared model's, and NaN for a turn that has no forecast.
    With `reachable`, only those books are shopped. `only` names the one market that is wanted.
    """
    standing = standing_quotes(turns, quotes)
    standing = with_opinions(standing[~waits_for_a_book(standing, MARKET)])
    standing = standing[standing["market"] == only] if only else standing
    standing = standing.join(consensus(standing, standing).add_prefix("market_"))
    at_book = pd.concat([standing[standing["book"] == book_key(book)], median_books(standing)]).drop_duplicates(MARKET)

    sides = by_side(standing[is_reachable(standing["book"], reachable)])
    sides = sides[~(is_beside_a_book(sides, MARKET) & (sides["size_cents"] < WORTH_SHOPPING_CENTS))]
    value = expected_return(sides["market_probability"], sides["market_push"], sides["price"])
    best = sides.assign(value=-value, others=-books_at_line(sides, "is_first"))
    best = best.sort_values(["others", "value", "book"]).drop_duplicates([*MARKET, "is_first"])
    offered = pd.concat([by_side(at_book).assign(shopping=False), best.assign(shopping=True)], ignore_index=True)

    offered = offered.assign(turn=offered["occasion"], push_probability=offered["market_push"])
    offered = offered.sort_values(["turn", "market", "subject", "shopping", "is_first"], ascending=[True] * 4 + [False])
    return with_model(offered.reset_index(drop=True), turns)[OFFER_COLUMNS]


def with_model(offered: pd.DataFrame, turns: pd.DataFrame) -> pd.DataFrame:
    """The offers as the turns' forecasts price them. Where those give no chance of a push, the offer's stays."""
    numbers = [*FORECASTS, "scheduled_innings", "home_strikeouts", "away_strikeouts"]
    named = turns.rename(columns={"home_win_probability": "win", "expected_total": "total"})
    rows = named.reindex(columns=numbers).astype(float)
    rows = rows.assign(**{name: named.get(name, np.nan) for name in ("season", "is_postseason", "home", *STARTERS)})
    rows = rows.take(offered["turn"]).set_axis(offered.index)
    rows = rows.assign(market=offered["market"], subject=offered.get("subject", np.nan))
    is_home, is_home_starter, is_away_starter = (rows["subject"] == rows[name] for name in ("home", *STARTERS))
    rows = rows.assign(
        line=offered["line"].where(offered["is_first"], other_line(offered)),
        has_runner=has_extra_innings_runner(rows),
        is_home=is_home,
        strikeouts=rows["home_strikeouts"].where(is_home_starter, rows["away_strikeouts"].where(is_away_starter)),
    )
    first, push = priced(rows)
    model = np.where(offered["is_first"], first, 1 - first)
    push = np.where(np.isnan(push), offered["push_probability"], push)
    edge = expected_return(model, push, offered["price"])
    return offered.assign(model_probability=model, push_probability=push, edge_before_trust=edge)


def standing_quotes(turns: pd.DataFrame, quotes: Quotes) -> pd.DataFrame:
    """`judged_quotes`, with a market's bad ones only where it has no good one, for a rail to refuse by name."""
    return _good_or_all(judged_quotes(turns, quotes))


def judged_quotes(turns: pd.DataFrame, quotes: Quotes) -> pd.DataFrame:
    """Each book's latest quote at each turn, whose position is the `occasion`, with `is_good` and `is_contradicted`."""
    looks = turns.filter(["game_id", "window", "moment", "starts_at", "scheduled_innings", "starter_changed_at"])
    judged = _judged_once(looks.assign(occasion=np.arange(len(looks))), quotes)
    announced = turns.filter(["starters_announced"]).take(judged["occasion"]).set_axis(judged.index)
    return judged.assign(**announced)


def forget_judged() -> None:
    _lately_judged.clear()


def _judged_once(looks: pd.DataFrame, quotes: Quotes) -> pd.DataFrame:
    """A board asks the same question for its offers, its beliefs and each forecaster."""
    for its_looks, its_quotes, judged in list(_lately_judged):
        if its_looks.equals(looks) and quotes.equals(its_quotes):
            return judged
    judged = joined(_judged, looks, quotes).reset_index(drop=True)
    _lately_judged.appendleft((looks, copy(quotes), judged))
    return judged


def _judged(looks: pd.DataFrame, quotes: pd.DataFrame) -> pd.DataFrame:
    quotes = quote_columns(quotes).assign(quote=np.arange(len(quotes)))
    is_open, is_late = quotes["stamp"] == "morning", looks["window"] == "late"
    if is_open.any():  # An archive's open is long gone by the late window, even where its close is missing.
        known = pd.concat([latest_at(looks[~is_late], quotes), latest_at(looks[is_late], quotes[~is_open])])
        known = known.sort_values("occasion", kind="stable", ignore_index=True)
    else:
        known = latest_at(looks, quotes)
    seen = each_books_last(known)
    seen = seen_at(seen[~(seen["stood_until"] < seen["moment"])], "moment")
    is_good = (
        is_sane(seen) & (seen["known_at"] < seen["starts_at"]) & (seen["moment"] - seen["quoted_at"] <= STALE_AFTER)
    )
    if "starter_changed_at" in seen:
        is_good &= ~(seen["known_at"] < seen["starter_changed_at"])
    seen = _good_or_all(seen.assign(is_good=is_good))
    # An exchange's price from long after the books' would seem an edge against their older mean.
    newest = seen["known_at"].mask(is_beside_a_book(seen, MARKET)).groupby(market_numbers(seen))
    seen = seen[(newest.transform("max") - seen["known_at"]).abs() <= SAME_FETCH]
    is_contradicted = contradicted_among(seen[seen["is_good"]], quotes).reindex(seen.index, fill_value=False)
    seen = seen.assign(is_good=seen["is_good"] & ~is_contradicted, is_contradicted=is_contradicted)
    return seen.drop(columns="quote")


def quote_columns(quotes: pd.DataFrame) -> pd.DataFrame:
    """QUOTE_COLUMNS, `subject`, an exchange's sizes, and `stood_until`, which only a file of changes gives."""
    never = pd.Series(index=quotes.index, dtype="datetime64[us, UTC]")
    sizes = {name: quotes[name].astype(float) if name in quotes else np.nan for name in SIZES}
    return quotes[QUOTE_COLUMNS].assign(subject=subjects(quotes), stood_until=quotes.get("stood_until", never), **sizes)


def seen_at(quotes: pd.DataFrame, moment: str) -> pd.DataFrame:
    """A standing price is as a fetch at the moment in that column would have found it."""
    stands = quotes["stood_until"].notna()
    if not stands.any():
        return quotes
    return quotes.assign(**{name: quotes[name].mask(stands, quotes[moment]) for name in ("known_at", "quoted_at")})


def _good_or_all(quotes: pd.DataFrame) -> pd.DataFrame:
    is_good = quotes["is_good"].to_numpy(bool)
    if is_good.all():
        return quotes
    markets = market_numbers(quotes)
    return quotes[is_good | ~np.isin(markets, markets[is_good])]


def contradicted_among(latest: pd.DataFrame, quotes: pd.DataFrame) -> pd.Series:
    """`latest` are some of the `quotes`, by their number in `quote`, each as of its `moment`.

    An archive's open is no witness, as it may be for another starter.
    """

    def usual(rows: pd.DataFrame) -> pd.Series:
        books = ["game_id", "market", "book"]
        others = quotes[(quotes["stamp"] == "fetched") & among(quotes["game_id"], rows["game_id"])]
        if others.empty:
            return pd.Series(dtype=float)
        others = others[[*books, "known_at", "quote"]].assign(said=devig(others["first_price"], others["second_price"]))
        pairs = rows[[*books, "moment"]].assign(row=rows.index, own=rows["quote"]).merge(others)
        pairs = pairs[(pairs["known_at"] <= pairs["moment"]) & (pairs["quote"] != pairs["own"])]
        return pairs.groupby("row")["said"].median()

    return contradicted(latest, usual)


def each_books_last(quotes: pd.DataFrame) -> pd.DataFrame:
    """Of several lines that a book hangs on a subject at once, the one that most books do, or else the most even."""
    quotes = quotes.sort_values("known_at", kind="stable")
    if (quotes["subject"] != "").any():
        newest = quotes["known_at"].groupby(market_numbers(quotes, "book")).transform("max")
        quotes = quotes[quotes["known_at"] == newest]
        evenness = -(quotes["first_price"] / quotes["second_price"]).transform("log").abs().fillna(np.inf)
        has_subject = quotes["subject"] != ""
        ranked = quotes.assign(
            sane=is_sane(quotes) & has_subject, books=books_at_line(quotes), evenness=evenness.where(has_subject, 0)
        )
        quotes = ranked.sort_values(["known_at", "sane", "books", "evenness"], kind="stable")[quotes.columns]
    return quotes.drop_duplicates([*MARKET, "book"], keep="last")


def books_at_line(quotes: pd.DataFrame, *by: str) -> pd.Series:
    """How many books hang each quote's line on its subject; 0 without a subject."""
    lines = market_numbers(quotes, "line", *by)
    return pd.Series(np.bincount(lines, (quotes["subject"] != "") & ~is_exchange(quotes))[lines], quotes.index)


def subjects(rows: pd.DataFrame) -> pd.Series:
    return rows["subject"].astype("str").fillna("") if "subject" in rows else pd.Series("", rows.index, "str")


def by_side(quotes: pd.DataFrame) -> pd.DataFrame:
    """Two rows a quote, each as its own side sees it."""
    first = quotes.assign(is_first=True, price=quotes["first_price"], other_price=quotes["second_price"])
    second = quotes.assign(
        is_first=False, price=quotes["second_price"], other_price=quotes["first_price"], line=other_line(quotes)
    )
    first["size_cents"], second["size_cents"] = (quotes.get(name, np.nan) for name in SIZES)
    if "market_probability" in quotes:
        second["market_probability"] = 1 - quotes["market_probability"]
    return pd.concat([first, second], ignore_index=True)
