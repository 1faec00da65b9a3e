"""Importing a file of props. Games, dates, prices and first pitch are read as for any odds file."""

from pathlib import PurePath

import pandas as pd

from arena.context import Arena
from arena.db.connection import Connection
from arena.facts.quotes import store_quotes
from arena.ingest.files.cells import each, quoted
from arena.ingest.files.odds.calendar import choose_calendar
from arena.ingest.files.odds.checks import check_quotes
from arena.ingest.files.odds.columns import Columns
from arena.ingest.files.odds.games import find_games
from arena.ingest.files.odds.headings import BOOKS, CLUB, MARKET, PRICE, SIDE, Heading, tokens_of
from arena.ingest.files.odds.listings import LISTING, read_listings
from arena.ingest.files.odds.phrases import line_number, over_or_under
from arena.ingest.files.odds.reader import OddsOptions, in_decimal, right_way_round
from arena.ingest.files.odds.schedule import Schedule
from arena.ingest.files.odds.timing import before_first_pitch
from arena.ingest.files.props import columns as props
from arena.ingest.files.props.subjects import with_clubs, with_subjects
from arena.ingest.files.report import Report, counted
from arena.ingest.files.tables import NotATable, Sheet
from models.markets.consensus import has_sane_line
from models.markets.declared import MARKETS, is_over_under
from models.markets.prices import book_key
from news.wording import unaccented

QUOTE = ["game_id", "market", "subject", "book", "known_at", "line"]
GAME_NAMED = [Heading("matchup"), *(Heading(side=side, part="club") for side in ("home", "opponent"))]


def import_props(arena: Arena, sheet: Sheet, schedule: Schedule, options: OddsOptions, number: int) -> Report:
    report = Report(sheet.name, "prices")
    columns = props.place_columns(sheet, options.renames)
    report.understood += [f"{column.written}: {column.meaning}" for column in columns.placed]
    if columns.unplaced:
        report.understood.append(f"not used: {', '.join(columns.unplaced)}")
    bets = _bets(columns, props.market_of_sheet(sheet, options.renames), options.book, report)
    if len(bets) and not any(map(columns.find, GAME_NAMED)):
        columns, bets = with_clubs(arena.conn, columns, bets, report)
    if bets.empty:
        return report
    rows = read_listings(columns, report)
    rows = rows[rows.index.isin(bets.index)]
    if rows.empty:
        return report
    rows["listing"] = rows.groupby(LISTING, dropna=False, sort=False).ngroup()
    listed = rows.drop_duplicates("listing")
    timed = columns.find(Heading("start")) or columns.find(Heading("date"))
    zone = timed.meaning.zone if timed else None
    calendar = choose_calendar(listed[LISTING], schedule, options.date_order, zone, [sheet.name], report)
    games = find_games(listed, calendar, schedule, report)
    quotes = bets.join(rows["listing"], how="inner").join(games, on="listing", how="inner")
    quotes = right_way_round(with_subjects(arena.conn, quotes, report)).assign(stamp="late")
    quotes = _checked(arena.conn, before_first_pitch(arena, quotes, columns, calendar, report), report)

    report.matched = len(quotes)
    source = PurePath(report.file).name
    report.changed = store_quotes(
        arena.conn, quotes.assign(quoted_at=quotes["known_at"], source=source, import_number=number)
    )
    for market, its in quotes.groupby("market"):
        starts = len(its.drop_duplicates(["game_id", "subject"])) * (MARKETS[market].subject == "pitcher")
        priced = counted(starts, "start") if starts else counted(its["game_id"].nunique(), "game")
        report.notes.append(f"{market.replace('_', ' ')}: {priced}, from {counted(its['book'].nunique(), 'book')}")
    return report


def _bets(columns: Columns, named: str, book: str, report: Report) -> pd.DataFrame:
    """A row for each pair of prices on a market that the arena has, with its line and its subject as written."""
    if not (columns.find(MARKET) or named):
        pitchers = columns.find(props.PITCHER)
        way_out = f" If they are games' totals, add --map {quoted(f'{pitchers.written}=ignore')}." if pitchers else ""
        raise NotATable(
            f"{columns.where} seems to hold props, but does not say of what. Put strikeouts, team totals, first five "
            f"totals or first inning in its name, or in a column headed market.{way_out}"
        )
    written, books = columns.cells(MARKET).replace("", named), columns.cells(Heading("book")).replace("", book)
    bets = pd.DataFrame({"written": written, "market": each(written, props.market_named, "str"), "row": written.index})
    bets["book"] = each(
        each(books, lambda text: book_key(unaccented(text))), lambda key: BOOKS.get(key, key) or book, "str"
    )
    bets["quoted"] = columns.cells(props.QUOTED_AT)
    is_a_clubs = (bets["market"] == "team_total") & (columns.cells(CLUB) != "")
    bets["named"] = columns.cells(props.PITCHER).mask(is_a_clubs, columns.cells(CLUB))
    bets["line"] = each(columns.cells(props.LINE), line_number, float)
    if not columns.find(props.LINE):
        bets["line"] = bets["line"].mask(bets["market"] == "first_inning", 0.5)
    bets = report.keep(bets, bets["market"] == "", "not strikeouts, a total or an inning market", "written")
    for name in bets["market"].unique():
        if MARKETS[name].subject and not (columns.find(props.PITCHER) or columns.find(CLUB)):
            raise NotATable(f"{columns.where}: its prices need a column headed {MARKETS[name].subject}.")
        if not MARKETS[name].lines:
            bets.loc[bets["market"] == name, "line"] = float("nan")
    bets = _paired(bets, columns, report)
    return in_decimal(bets.assign(prices=bets["first"] + " / " + bets["second"]), report)


def _paired(bets: pd.DataFrame, columns: Columns, report: Report) -> pd.DataFrame:
    """With both sides' prices as written, from two columns or from a row for each side."""
    if columns.find(SIDE) and columns.find(PRICE):
        sides = each(columns.cells(SIDE), over_or_under, "str")[bets.index]
        # The two rows of a pair may be typed differently: "Rays" and "RAYS", or 4.5 and 4½.
        others = [it for it in columns.placed if it.meaning not in (SIDE, PRICE, MARKET, props.LINE, Heading("book"))]
        facts = [each(it.cells[bets.index], lambda text: " ".join(tokens_of(text.casefold())), "str") for it in others]
        pair = bets.groupby(["market", "book", "line", *facts], sort=False, dropna=False).ngroup()
        prices = columns.cells(PRICE)[bets.index]
        is_whole = sides.groupby(pair).transform("sum").isin(["overunder", "underover"])
        unders = prices.where(sides == "under").groupby(pair).transform("first")
        bets = bets.assign(first=prices, second=unders, side=sides)
        bets = report.keep(bets, ~is_whole, "not one of an over and an under on the same line")
        return bets[bets["side"] == "over"]
    is_a_count = is_over_under(bets["market"])
    first, second = (
        columns.cells(over)[bets.index].where(is_a_count, columns.cells(home))
        for over, home in ((props.OVER, props.HOME), (props.UNDER, props.AWAY))
    )
    if len(bets) and not (first.any() and second.any()):
        raise columns.lacking("both sides' prices", "under price" if is_a_count.any() else "away price")
    return bets.assign(first=first, second=second)


def _checked(conn: Connection, quotes: pd.DataFrame, report: Report) -> pd.DataFrame:
    """A book's several lines for one pitcher all stay: each was on offer."""
    is_a_line = has_sane_line(quotes) & ~(quotes["line"] % 0.5 > 0)
    quotes = report.keep(quotes, ~is_a_line, "its line is missing or impossible", "prices")
    quotes = quotes.drop_duplicates([*QUOTE, "first_price", "second_price"])
    reason = "its book has several prices for that bet, and no time to say which was last"
    quotes = report.keep(quotes, quotes.duplicated(QUOTE, keep=False), reason, "prices")
    is_total = quotes["market"] == "total"
    if is_total.any():
        totals = check_quotes(conn, quotes[is_total].assign(line_is_unsigned=False), report)
        quotes = pd.concat([quotes[~is_total], totals])
    return quotes
