"""Importing an odds file: place its columns, find its games, pair its prices, check them and store them."""

from dataclasses import dataclass, field
from pathlib import PurePath

import pandas as pd

from arena.context import Arena
from arena.db.connection import Connection
from arena.facts.quotes import store_quotes
from arena.ingest.files.cells import price_pairs, quoted
from arena.ingest.files.odds.calendar import choose_calendar
from arena.ingest.files.odds.changes import beyond_stored, records_only_changes, standing_prices
from arena.ingest.files.odds.checks import check_quotes
from arena.ingest.files.odds.columns import place_columns
from arena.ingest.files.odds.games import find_games
from arena.ingest.files.odds.groups import spread_out
from arena.ingest.files.odds.header import Renames, find_header, rename_key
from arena.ingest.files.odds.headings import Heading
from arena.ingest.files.odds.listings import LISTING, read_listings, with_sides
from arena.ingest.files.odds.pairs import pair_prices
from arena.ingest.files.odds.phrases import is_a_date
from arena.ingest.files.odds.schedule import Schedule
from arena.ingest.files.odds.timing import before_first_pitch, quoted_moments
from arena.ingest.files.odds.titles import period_named, said_of_prices
from arena.ingest.files.report import Report, counted
from arena.ingest.files.tables import NotATable, Sheet
from memory.frames import read_frame
from models.markets.books import UNNAMED_BOOK
from models.markets.declared import MARKETS, is_over_under
from models.markets.prices import american_text

NOT_FOR_REAL = r"s|a|e|spring.*|pre.?season|exhibition|all.?star.*"
WHOLE_GAME = r"|0|fg|ft|game|match|full.*|whole.*"
FULL_GAME = ("moneyline", "run_line", "total")
BATCH_CELLS, BATCH_QUOTES = 400_000, 50_000
STORED = ["game_id", "book", "market", "known_at", "line", "first_price", "second_price"]
KEPT = [*STORED, "stamp", "starts_at", "row", "kind"]


@dataclass(frozen=True)
class OddsOptions:
    renames: Renames = field(default_factory=dict)
    date_order: str | None = None
    book: str = UNNAMED_BOOK
    changes: bool | None = None  # a row is a change, and stands until the next; None: as its first games show


def looks_like_odds(sheet: Sheet, options: OddsOptions) -> bool:
    """Whether it has a day, and its header a side or a club, and something to do with a bet."""
    meanings = find_header(sheet, options.renames).meanings
    has_day = any(meaning.fact in ("date", "start") for meaning in meanings)
    has_day |= any(is_a_date(" ".join(row).strip()) for row in sheet.head)
    has_clubs = any(meaning.side or meaning.part == "club" or meaning.fact == "matchup" for meaning in meanings)
    has_bets = any(meaning.market or meaning.stamp or meaning.part in ("price", "line") for meaning in meanings)
    return has_day and has_clubs and has_bets


def import_odds(arena: Arena, sheet: Sheet, schedule: Schedule, options: OddsOptions, number: int) -> Report:
    report = Report(sheet.name, "prices")
    header = find_header(sheet, options.renames)
    said = said_of_prices(sheet, header, names_books=options.book == UNNAMED_BOOK)
    columns = place_columns(sheet, header, options.renames, said, report)
    if columns.blanks.empty:
        raise NotATable(f"{sheet.name} has a header and no rows below it.")
    report.understood += [f"{column.written}: {column.meaning}" for column in columns.placed]
    if columns.unplaced:
        report.understood.append(f"not used: {', '.join(columns.unplaced)}")
    headings = set(map(rename_key, [*header.headings, *header.tiers[-1]]))
    report.notes += [f"--map {quoted(name)} names no column here" for name in options.renames if name not in headings]
    columns = spread_out(columns, report)
    rows = read_listings(columns, report)
    if not any(column.meaning.part == "price" for column in columns.placed):
        raise columns.lacking("a price", "home closing moneyline")
    is_friendly = columns.cells(Heading("game type"))[rows.index].str.fullmatch(NOT_FOR_REAL, case=False)
    rows = report.keep(rows, is_friendly, "spring training or an exhibition")
    periods = columns.cells(Heading("period"))[rows.index].replace("", period_named(sheet, header))
    is_part = ~periods.str.fullmatch(WHOLE_GAME, case=False)
    rows = report.keep(rows.assign(period=periods), is_part, "its period is not the full game", "period")
    if rows.empty:
        return report
    rows["listing"] = rows.groupby(LISTING, dropna=False, sort=False).ngroup()
    listed = rows.drop_duplicates("listing")

    timed = columns.find(Heading("start")) or columns.find(Heading("date"))
    titles = [sheet.name, *header.titles]
    zone = timed.meaning.zone if timed else None
    calendar = choose_calendar(listed[LISTING], schedule, options.date_order, zone, titles, report)
    games = find_games(listed, calendar, schedule, report)

    rows = rows[rows["listing"].isin(games.index)].join(games, on="listing")
    rows = with_sides(rows, columns)
    parts, all_entries, changes = [], [], options.changes
    # A few games at a time, as pairing takes many times the memory of the table. No check looks beyond one game.
    sizes = rows["game_id"].value_counts(sort=False)
    batches = rows["game_id"].map(sizes.cumsum() * len(columns.placed) // BATCH_CELLS)
    for _, batch in rows.groupby(batches) if len(rows) else [(0, rows)]:
        quotes, entries = pair_prices(columns, batch, options.book, report)
        quotes = right_way_round(in_decimal(quotes.join(games, on="listing"), report))
        quotes = check_quotes(arena.conn, before_first_pitch(arena, quotes, columns, calendar, report), report)
        parts.append(quotes[KEPT])
        if changes is None and (changes := records_only_changes(quotes)):
            report.notes.append("records only changes, so a price stands until its book's next row; see --no-changes")
        all_entries.append(entries if changes else entries[:0])
    quotes, entries = pd.concat(parts, ignore_index=True), pd.concat(all_entries, ignore_index=True)
    del parts, all_entries, rows
    if len(quotes):
        report.understood.append(f"prices are {' and '.join(quotes['kind'].value_counts().index)}")
    if changes:
        looks = quoted_moments(columns, calendar, columns.cells(Heading("quoted at")), strict=False)
        if looks.isna().all():
            raise columns.lacking("the time of each change, which --changes needs", "quoted at UTC")
        entries["known_at"] = quoted_moments(columns, calendar, entries["quoted"], strict=False)
        quotes = beyond_stored(arena.conn, standing_prices(quotes, entries.join(games, on="listing"), looks))
    _store(arena.conn, quotes.assign(import_number=number), report)
    return report


def in_decimal(quotes: pd.DataFrame, report: Report) -> pd.DataFrame:
    quotes = quotes.join(price_pairs(quotes["first"], quotes["second"]))
    return report.keep(quotes, quotes["kind"].isna(), "impossible as American, decimal or fractional", "prices")


def right_way_round(quotes: pd.DataFrame) -> pd.DataFrame:
    swap = quotes["is_reversed"] & ~is_over_under(quotes["market"])
    return quotes.assign(
        first_price=quotes["first_price"].mask(swap, quotes["second_price"]),
        second_price=quotes["second_price"].mask(swap, quotes["first_price"]),
        line=quotes["line"].mask(swap, -quotes["line"]),
    )


def _store(conn: Connection, quotes: pd.DataFrame, report: Report) -> None:
    report.matched, source = len(quotes), PurePath(report.file).name
    batches = quotes["game_id"].map(quotes["game_id"].value_counts().sort_index().cumsum() // BATCH_QUOTES)
    for _, batch in quotes.groupby(batches):
        report.changed += store_quotes(conn, batch.assign(quoted_at=batch["known_at"], source=source))
    for quote in quotes.drop_duplicates("market").itertuples():
        first, second = MARKETS[quote.market].sides
        line = f" {quote.line:g}" if MARKETS[quote.market].lines else ""
        report.understood.append(
            f"row {quote.row} is {quote.game_id}, {quote.market.replace('_', ' ')}: {first}{line} at "
            f"{american_text(quote.first_price)}, {second} at {american_text(quote.second_price)}"
        )
    query = "SELECT game_id, season FROM games WHERE season = ANY(%s::int[]) AND NOT is_postseason AND status = 'final'"
    games = read_frame(conn, query, [list({game_id[:4] for game_id in quotes["game_id"].unique().tolist()})])
    played = games["season"].value_counts()
    priced = quotes[["game_id", "market"]].drop_duplicates().merge(games, on="game_id")
    for season, its in priced.groupby("season"):
        count, markets = its["game_id"].nunique(), its["market"].value_counts()
        by_market = ", ".join(f"{market.replace('_', ' ')} {markets.get(market, 0):,}" for market in FULL_GAME)
        share = f"{count / played[season]:.1%}"
        report.notes.append(
            f"prices {count:,} of {season}'s {played[season]:,} regular-season games ({share}): {by_market}"
        )
    if report.changed < report.matched:
        query = f"SELECT {', '.join(STORED)} FROM quotes WHERE game_id = ANY(%s)"
        stored = read_frame(conn, query, [quotes["game_id"].unique().tolist()])
        if differ := len(quotes) - len(quotes[STORED].merge(stored, on=STORED)):
            report.notes.append(
                f"{counted(differ, 'price')} unlike the same book's stored one, which stays; see --book"
            )
