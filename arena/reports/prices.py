"""Today's prices: a row a bet, with its fair price, its best book and who is on it."""

from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

import pandas as pd

from agents.explain.figures import MISSING, dollars, percent, points
from arena.context import Arena
from arena.errors import ArenaError
from arena.facts.reader import read_quotes, read_starters
from arena.ingest.sources.prices import every_source_is_failing
from arena.reports.slate import has_games, why_no_slate
from arena.run.day.due import slate_games
from arena.run.day.picks import BET, distinct_bets, in_words
from arena.run.turns import starter_at
from arena.run.users_books import unknown_books
from models.markets.best_prices import WORTH_TAKING, best_prices, book_prices
from models.markets.books import book_name, is_reachable
from models.markets.declared import MARKETS
from models.markets.fair import FEWEST_BOOKS

COLUMNS = (
    "game_id starts_at market subject side line fair_probability best_book best_price edge limit_price agents".split()
)
BOOK_COLUMNS = "game_id starts_at market subject side line book price size edge status quoted_at is_reachable".split()
MEANINGS = {
    "Fair": "the price at which the bet breaks even, going by the other books with their margin taken off",
    "Edge": "what the best price should return over many bets, if the other books are right",
    "Limit": f"the worst price that still has an edge of {percent(WORTH_TAKING, 0)}",
    "Move": "how many points the side's chance has risen or fallen since the books were first seen",
}
STATUS_MEANINGS = {
    "stale": "A stale price may be gone: it is over two hours old, was missing from the latest fetch, "
    "or is older than a change of starter.",
    "suspect": "A suspect price is so far from the others that it was probably copied wrongly.",
}
WHEN_FETCHED = "`arena serve` fetches prices in the morning and again before each game; `arena slate` does it by hand."


@dataclass(frozen=True)
class Prices:
    """Both tables have `book_prices`' columns and are `in_words`. Without bets, the last note says why."""

    notes: list[str]
    bets: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=[*COLUMNS, "status", "move"]))
    books: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=BOOK_COLUMNS))


def todays_prices(arena: Arena, market: str | None = None) -> Prices:
    """Of the games that have not begun, from what is stored. The largest edge comes first."""
    if market is not None and market not in MARKETS:
        raise ArenaError(f"There is no market {market!r}. Choose from {', '.join(MARKETS)}.")
    notes, games = unknown_books(arena), slate_games(arena)
    if not games["is_open"].any():
        is_over = has_games(arena.conn, arena.today())
        return Prices([*notes, "Today's games have all begun or been called off." if is_over else why_no_slate(arena)])
    turns = _turns(arena, games[games["is_open"]])
    quotes = read_quotes(arena.conn, arena.now(), game_ids=turns["game_id"].tolist())
    books = book_prices(turns, quotes).merge(turns[["game_id", "starts_at", "away", "home", "game_number"]])
    if books.empty:
        cause = "Every price source is failing: `arena doctor` says why." if every_source_is_failing(arena) else None
        return Prices([*notes, f"No prices are stored for today's games. {cause or WHEN_FETCHED}"])
    if market and (books := books[books["market"] == market]).empty:
        return Prices([*notes, f"No prices on {MARKETS[market].words} are stored for today's games."])
    books = books.assign(is_reachable=is_reachable(books["book"], arena.settings.books), size=books["size_cents"] / 100)
    books = in_words(arena, books)
    if not books["is_reachable"].any():
        return Prices([*notes, f"No book in ARENA_BOOKS has a price here. These do: {_named(books)}."])

    bets = best_prices(books[books["is_reachable"]])
    bets = bets.merge(distinct_bets(arena, arena.today())[[*BET, "agents"]], "left", on=BET)
    bets = bets.assign(
        best_book=bets["book"],
        best_price=bets["price"],
        agents=[names if isinstance(names, list) else [] for names in bets["agents"]],
    )
    bets = bets.sort_values(["starts_at", *BET]).sort_values("edge", ascending=False, kind="stable")
    books = books.sort_values(["starts_at", *BET, "price", "book"], ascending=[True] * 6 + [False, True])
    return Prices([*notes, *_remarks(arena, bets, books)], bets, books)


def exported(rows: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """As programs get them, where no subject is null."""
    return rows.assign(subject=rows["subject"].mask(rows["subject"] == ""))[columns]


def book_in_words(row: Any) -> str:
    """Such as "Caesars", or "Kalshi, up to $250"."""
    return book_name(row.book) + ("" if pd.isna(row.size_cents) else f", up to {dollars(row.size_cents // 100)}")


def move_in_words(row: Any) -> str:
    """Such as "+1.2 pt". Where the book has changed its line and the chances can't be compared, "line was 5.5"."""
    if pd.notna(row.move):
        return points(row.move)
    return f"line was {row.opening_line:g}" if abs(row.opening_line - row.line) > 0 else MISSING


def _turns(arena: Arena, games: pd.DataFrame) -> pd.DataFrame:
    now = arena.now()
    turns = games.reset_index(drop=True).assign(window="late")
    turns["moment"] = pd.Series(now, turns.index, "datetime64[us, UTC]")
    starters = read_starters(arena.conn, now, game_ids=turns["game_id"].tolist())
    changes = [starter_at(starters, turns["game_id"], now, is_home)["changed_at"] for is_home in (True, False)]
    return turns.assign(starter_changed_at=pd.concat(changes, axis=1).max(axis=1).astype("datetime64[us, UTC]"))


def _remarks(arena: Arena, bets: pd.DataFrame, books: pd.DataFrame) -> list[str]:
    current = books[books["status"] == "current"]
    fetched = (current if len(current) else books)["known_at"]
    newest, oldest = (_age(arena.now() - moment) for moment in (fetched.max(), fetched.min()))
    remarks = [f"Prices were last fetched {newest} ago" + f", and some {oldest} ago" * (oldest != newest) + "."]
    if current.empty:
        remarks.append(f"No price is current, so no edge is given. {WHEN_FETCHED}")
    elif current["edge"].isna().all() and current["book"].nunique() <= FEWEST_BOOKS:
        more = "" if arena.settings.odds_api_key or arena.settings.arena_demo else " Set ODDS_API_KEY for more books."
        remarks.append(
            f"The only current prices are from {_named(current)}. Judging one book's price takes {FEWEST_BOOKS} "
            f"others, so no edge is given.{more}"
        )
    else:
        worth = (bets["edge"] >= WORTH_TAKING).sum()
        remarks.append(
            f"{worth or 'Not one'} of today's {len(bets)} bets {'have' if worth > 1 else 'has'} an edge of "
            f"{percent(WORTH_TAKING, 0)} or more."
        )
        if unfair := (bets["edge"].isna() & (bets["status"] == "current")).sum():
            remarks.append(f"For {unfair}, too few other books have a price to tell what is fair.")
    if arena.settings.books:
        remarks.append(f"Best prices are from your books: {_named(books[books['is_reachable']])}.")
    for status, why in STATUS_MEANINGS.items():
        if count := (bets["status"] == status).sum():
            remarks.append(f"{count} of the best prices {'is' if count == 1 else 'are'} {status}. {why}")
    return remarks


def _age(age: timedelta) -> str:
    minutes = age // timedelta(minutes=1)
    return f"{minutes // 60} hours" if minutes >= 120 else f"{minutes} minute{'s' * (minutes != 1)}"


def _named(quotes: pd.DataFrame) -> str:
    return ", ".join(sorted({book_name(book) for book in quotes["book"].unique()}, key=str.casefold))
