"""Importing an odds file: place its columns, find its games, pair its prices, check them and store them."""

from dataclasses import dataclass, field
from pathlib import PurePath

import pandas as pd

from arena.context import Arena
from arena.db.connection import Connection
from arena.errors import ArenaError
from arena.facts.quotes import store_quotes
from arena.imports.cells import price_pairs, quoted
from arena.imports.odds.calendar import choose_calendar
from arena.imports.odds.changes import beyond_stored, records_only_changes, standing_prices
from arena.imports.odds.checks import check_quotes
from arena.imports.odds.columns import place_columns
from arena.imports.odds.games import find_games
from arena.imports.odds.groups import spread_out
from arena.imports.odds.header import Renames, find_header, rename_key
from arena.imports.odds.headings import Heading
from arena.imports.odds.listings import LISTING, read_listings, with_sides
from arena.imports.odds.pairs import pair_prices
from arena.imports.odds.phrases import is_a_date
from arena.imports.odds.schedule import Schedule
from arena.imports.odds.timing import before_first_pitch, quoted_moments
from arena.imports.odds.titles import period_named, said_of_prices
from arena.imports.report import Report, counted
from arena.imports.tables import Sheet
from memory.frames import read_frame
from models.prices import SIDES, american_text

UNNAMED_BOOK = "archive"
NOT_FOR_REAL = r"s|a|e|spring.*|pre.?season|exhibition|all.?star.*"
WHOLE_GAME = r"|0|fg|ft|game|match|full.*|whole.*"


@dataclass(frozen=True)
class OddsOptions:
    renames: Renames = field(default_factory=dict)
    date_order: str | None = None
    book: str = UNNAMED_BOOK
    changes: bool = False  # a row is a change, and stands until the next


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
    columns = place_columns(sheet, header, options.renames, said)
    if columns.rows.empty:
        raise ArenaError(f"{sheet.name} has a header and no rows below it.")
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
    quotes, entries = pair_prices(columns, with_sides(rows, columns), options.book, report)
    quotes = _in_decimal(quotes.join(games, on="listing"), report)
    quotes = check_quotes(before_first_pitch(arena, _right_way_round(quotes), columns, calendar, report), report)
    if options.changes:
        looks = quoted_moments(columns, calendar, columns.cells(Heading("quoted at")), strict=False)
        if looks.isna().all():
            raise columns.lacking("the time of each change, which --changes needs", "quoted at UTC")
        entries["known_at"] = quoted_moments(columns, calendar, entries["quoted"], strict=False)
        quotes = beyond_stored(arena.conn, standing_prices(quotes, entries.join(games, on="listing"), looks))
    elif records_only_changes(quotes):
        report.notes.append(
            "it seems to record only changes: import it again with --changes, so that each price stands"
        )
    _store(arena.conn, quotes.assign(import_number=number), report)
    return report


def _in_decimal(quotes: pd.DataFrame, report: Report) -> pd.DataFrame:
    quotes = quotes.join(price_pairs(quotes["first"], quotes["second"]))
    quotes = report.keep(quotes, quotes["kind"].isna(), "impossible as American, decimal or fractional", "prices")
    if len(quotes):
        report.understood.append(f"prices are {' and '.join(quotes['kind'].value_counts().index)}")
    return quotes


def _right_way_round(quotes: pd.DataFrame) -> pd.DataFrame:
    swap = quotes["is_reversed"] & (quotes["market"] != "total")
    return quotes.assign(
        first_price=quotes["first_price"].mask(swap, quotes["second_price"]),
        second_price=quotes["second_price"].mask(swap, quotes["first_price"]),
        line=quotes["line"].mask(swap, -quotes["line"]),
    )


def _store(conn: Connection, quotes: pd.DataFrame, report: Report) -> None:
    quotes = quotes.assign(quoted_at=quotes["known_at"], source=PurePath(report.file).name)
    report.matched, report.changed = len(quotes), store_quotes(conn, quotes)
    for quote in quotes.drop_duplicates("market").itertuples():
        first, second = SIDES[quote.market]
        line = "" if quote.market == "moneyline" else f" {quote.line:g}"
        report.understood.append(
            f"row {quote.row} is {quote.game_id}, {quote.market.replace('_', ' ')}: {first}{line} at "
            f"{american_text(quote.first_price)}, {second} at {american_text(quote.second_price)}"
        )
    game_ids = quotes["game_id"].unique().tolist()
    query = """SELECT season, count(*) FILTER (WHERE game_id = ANY(%(ids)s)), count(*) FROM games
               WHERE NOT is_postseason AND status = 'final' GROUP BY season
               HAVING bool_or(game_id = ANY(%(ids)s)) ORDER BY season"""
    report.notes[:0] = [
        f"prices {priced:,} of {season}'s {played:,} regular-season games ({priced / played:.1%})"
        for season, priced, played in conn.execute(query, {"ids": game_ids}, prepare=False)
    ]
    if report.changed < report.matched:
        same = ["game_id", "book", "market", "known_at", "line", "first_price", "second_price"]
        stored = read_frame(conn, f"SELECT {', '.join(same)} FROM quotes WHERE game_id = ANY(%s)", [game_ids])
        if differ := len(quotes) - len(quotes.merge(stored, on=same)):
            report.notes.append(
                f"{counted(differ, 'price')} unlike the same book's stored one, which stays; see --book"
            )
