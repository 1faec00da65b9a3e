"""From an odds file's cells to quotes: each side's price is found, and then joined to the other side's."""

import unicodedata
from dataclasses import replace
from functools import partial
from itertools import product

import pandas as pd

from arena.ingest.files.cells import each, is_nothing
from arena.ingest.files.odds.columns import Column, Columns
from arena.ingest.files.odds.headings import BOOKS, MARKETS, OTHER_SIDE, RANKS, STAMPS, Heading
from arena.ingest.files.odds.listings import other_side
from arena.ingest.files.odds.phrases import line_number, over_or_under
from arena.ingest.files.report import Report
from arena.ingest.files.tables import heading_key
from models.markets import declared
from models.markets.prices import book_key

QUOTE = ["listing", "book", "market", "stamp", "quoted"]


def pair_prices(columns: Columns, rows: pd.DataFrame, book: str, report: Report) -> tuple[pd.DataFrame, pd.DataFrame]:
    """QUOTE, `row`, `line`, and the `first` and `second` side's prices as written; and QUOTE of every entry there is.

    `rows` has each row's `listing` and its sides. A run line's `line` is the listed home club's, unless
    `line_is_unsigned`: then the file does not say whose it is.
    """
    prices = [column for column in columns.placed if column.meaning.part == "price"]
    rows = _with_bets(rows, columns, book)
    sides = pd.concat([_side_prices(column, columns, rows) for column in prices], ignore_index=True)
    sides = sides.sort_values("row", kind="stable")
    entries = sides[QUOTE].drop_duplicates()
    is_blank = each(sides["price"], is_nothing, bool)
    known = [name + side for name, market in declared.MARKETS.items() for side in market.sides]
    fits = (sides["market"] + sides["side"]).isin(known)
    sides = report.keep(sides, (sides["market"] == "") & ~is_blank, "not a moneyline, run line or total", "written")
    sides = report.keep(sides, (sides["stamp"] == "") & ~is_blank[sides.index], "neither an open nor a close", "price")
    reason = "can't tell whose price it is: --map it to home or away"
    sides = report.keep(sides, ~(fits | is_blank)[sides.index], reason, "price")
    sides = sides[fits[sides.index]]
    # The nth price of one side goes with the nth of the other, so a doubleheader's rows are never crossed.
    sides["nth"] = sides.groupby([*QUOTE, "pair", "side"]).cumcount()
    is_first = declared.is_first_side(sides["side"])
    quotes = sides[is_first].merge(sides[~is_first], "outer", [*QUOTE, "pair", "nth"], suffixes=("", "_2"))
    quotes["row"] = quotes[["row", "row_2"]].min(axis=1).astype(int)
    quotes["first"], quotes["second"] = quotes["price"].fillna(""), quotes["price_2"].fillna("")
    quotes["prices"] = quotes["first"] + " / " + quotes["second"]
    blanks = each(quotes["first"], is_nothing, bool).astype(int) + each(quotes["second"], is_nothing, bool)
    quotes = report.keep(quotes[blanks < 2], blanks[blanks < 2] == 1, "only one side is priced", "prices")
    differ = (quotes["line"] - quotes["line_2"]).abs() > 0
    quotes = report.keep(quotes, differ, "its two sides are at different lines", "prices")
    quotes["line"], quotes["line_is_unsigned"] = quotes["line"].fillna(quotes["line_2"]), quotes["unsigned"].eq(True)
    return quotes[[*QUOTE, "row", "line", "line_is_unsigned", "first", "second", "prices"]], entries


def _with_bets(rows: pd.DataFrame, columns: Columns, book: str) -> pd.DataFrame:
    """With what each row says of all its prices."""
    facts = ("market", "open or close", "book", "quoted at")
    written, stamps, books, quoted = (columns.cells(Heading(fact)).reindex(rows.index) for fact in facts)
    unnamed = "" if columns.find(Heading("market")) else "moneyline"
    markets = each(written, lambda text: MARKETS.get(heading_key(text), unnamed), "str")
    # An archive's single price is a close.
    stamps = each(stamps, lambda text: STAMPS.get(heading_key(text) or "close", ""), "str")
    # Among the books, a page of odds may have a row called "Opener".
    is_opener = each(books, lambda text: STAMPS.get(_book(text)) == "morning", bool)
    books = each(books.mask(is_opener, ""), lambda text: _book(text) or _book(book), "str")
    return rows.assign(written=written, market=markets, stamp=stamps, quoted=quoted, book=books, is_opener=is_opener)


def _side_prices(column: Column, columns: Columns, rows: pd.DataFrame) -> pd.DataFrame:
    """One column's prices, each with whatever its heading says of it, and the rest from its row."""
    said, everywhere = column.meaning, partial(pd.Series, index=rows.index, dtype="str")
    markets = everywhere(said.market) if said.market else rows["market"]
    stamps = (everywhere(said.stamp) if said.stamp else rows["stamp"]).mask(rows["is_opener"], "morning")
    found = {"row": rows.index, "listing": rows["listing"], "price": column.cells.reindex(rows.index)}
    found |= {"written": rows["written"], "market": markets, "stamp": stamps, "book": said.book or rows["book"]}
    found["quoted"], is_total = rows["quoted"].where(stamps == "late", ""), markets == "total"
    # The price at which a pick was taken is not the other half of "Away ML".
    found["pair"] = ~is_total & (said.side in ("", "opponent"))
    own = rows["side"].mask(is_total, rows["total_side"])

    def whose(side: str) -> pd.Series:
        if side in ("home", "away"):
            return rows["host"] if side == "home" else other_side(rows["host"])
        if side in ("over", "under"):
            return everywhere(side)
        return rows[side] if side in RANKS else other_side(own) if side == "opponent" else own

    side = whose(said.side).mask(is_total, said.total_side) if said.total_side else whose(said.side)
    found |= {"side": side, "line": float("nan"), "unsigned": False}
    for market in ("run_line", "total"):
        if (is_here := markets == market).any() and (lines := _line_column(columns, replace(said, market=market))):
            line = each(cells := lines.cells.reindex(rows.index), line_number, float)
            if market == "run_line":
                line = line.mask(whose(lines.meaning.side) == "away", -line)
                found["unsigned"] = is_here & (whose(lines.meaning.side) == "")
            elif lines.meaning.side == said.side:
                # "u8.5" outranks the row's place in its pair. Under the heading Over, it leaves the side in doubt.
                marked = each(cells, over_or_under, "str").where(is_here, "")
                sure = marked.where(marked == said.side, "") if said.side in declared.MARKETS[market].sides else marked
                found["side"] = found["side"].mask(marked != "", sure)
            found["line"] = line.where(is_here, found["line"])
    return pd.DataFrame(found)


def _line_column(columns: Columns, price: Heading) -> Column | None:
    """The column of lines that is nearest in meaning. An opening price never borrows the closing line."""
    stamps = [price.stamp] if price.stamp == "morning" else [price.stamp, "late", ""]
    sides = [price.side, "", OTHER_SIDE.get(price.side, ""), *declared.MARKETS[price.market].sides]
    for book, market, stamp, side in product([price.book, ""], [price.market, ""], stamps, sides):
        if column := columns.find(Heading(side=side, market=market, stamp=stamp, part="line", book=book)):
            return column
    return None


def _book(text: str) -> str:
    key = book_key(unicodedata.normalize("NFKD", text))[:40]
    return BOOKS.get(key, key)
