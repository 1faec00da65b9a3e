"""What is written once for a group of rows, above it or beside it, as merged cells leave it."""

import re
from calendar import month_name
from dataclasses import replace

import pandas as pd

from arena.ingest.files.cells import each, is_price, number
from arena.ingest.files.dates import read_clock
from arena.ingest.files.odds.columns import Column, Columns
from arena.ingest.files.odds.contents import WEEKDAY, mostly
from arena.ingest.files.odds.headings import CLUB, MARKET, SIDE, STAMPS, Heading, read_heading
from arena.ingest.files.odds.phrases import NOT_THE_MONEYLINE, UNKNOWN_GAME, is_a_date
from arena.ingest.files.report import Report
from arena.ingest.files.tables import heading_key

DATE, START, DAY_OF_MONTH, MONTH = (Heading(fact) for fact in ("date", "start", "day of month", "month"))
OF_THE_GAME = ("date", "start", "season", "game id", "game number", "matchup", "status", "game type", "is live")
BOOK, STAMP, QUOTED_AT, NUMBER = (Heading(fact) for fact in ("book", "open or close", "quoted at", "game number"))
OF_THE_BET = [BOOK, MARKET, STAMP, Heading("period")]
SUMS = r"(?i)(?:totals?|sum|average|avg|mean)\W*"
# Where fewer of a column's values stand over a blank, the blanks are omissions.
LEAST_GROUPED = 0.25
# A row on its own that may begin another day, though it can't be read as a date.
PERHAPS_A_DAY = r"(?i)\d|day\b|tomorrow|\b(?:mon|tue|wed|thu|fri|sat|sun)\b"


def spread_out(columns: Columns, report: Report) -> Columns:
    """The same columns, with every row saying for itself which game it is of."""
    columns = _with_month_and_day_joined(columns)
    spread = _with_games_repeated(_with_dates_repeated(columns, report), report)
    # In a table that writes its dates or games once, a book or a period may stand over several games.
    for column in filter(None, map(columns.find, OF_THE_BET)):
        if spread is not columns and _is_written_once(column.cells):
            spread = spread.having(replace(column, cells=_repeated(column.cells)))
    return spread


def _with_month_and_day_joined(columns: Columns) -> Columns:
    month, day = columns.find(MONTH), columns.find(DAY_OF_MONTH)
    if not (month and day) or columns.find(DATE):
        return columns
    if season := columns.find(Heading("season")):
        columns = columns.having(replace(season, cells=_repeated(season.cells)))
    names = {float(n): name for n, name in enumerate(month_name)}
    months = each(_repeated(month.cells), lambda text: names.get(number(text), text), "str")
    dates = (day.cells.str.removesuffix(".0") + " " + months).mask(day.cells == "", "")
    return columns.having(Column(f"{month.written} and {day.written}", DATE, dates))


def _with_dates_repeated(columns: Columns, report: Report) -> Columns:
    written, dates = columns.find(DATE), columns.cells(DATE)
    if not written and mostly(each(columns.cells(START), is_a_date, bool)):
        return columns
    asides = pd.concat([columns.asides, dates[:0] if written else _days_begun(columns)])
    asides = each(asides, _without_its_note, "str")
    if written:
        # A date above the header of a table that has its own may be the day on which the file was made.
        within = asides[asides.index > dates.index.min()]
        asides = asides if each(within, is_a_date, bool).any() else within
    is_banner = each(asides, is_a_date, bool)
    if not (is_banner.any() or (written and _is_written_once(dates))):
        return columns
    banners = asides[is_banner | asides.str.contains(PERHAPS_A_DAY)]
    filled = pd.concat([dates[dates != ""], banners]).sort_index().reindex(dates.index, method="ffill").fillna("")
    if filled.equals(dates):
        return columns
    report.understood.append("a date stands for the rows below it, down to the next")
    # A time that is written once is the first game's, and a row that names its clubs anew may be of the second.
    numbers = columns.cells(NUMBER)
    is_lent = (dates == "") & each(filled, read_clock).notna() & (columns.cells(START) == "") & (numbers == "")
    is_lent &= (columns.cells(Heading(side="home", part="club")) + columns.cells(Heading("matchup"))) != ""
    columns = columns.having(Column("", NUMBER, numbers.mask(is_lent, UNKNOWN_GAME)))
    return columns.having(Column("the date above", DATE, filled) if not written else replace(written, cells=filled))


def _without_its_note(text: str) -> str:
    """A note that may change what the prices are stays, so that its rows are set aside and not misread."""
    found = re.search(r"\s[-–]\s(\D+)$", text)
    if not found or re.search(NOT_THE_MONEYLINE, found[1]) or (read_heading(found[1]) or DATE).stamp == "morning":
        return text
    return text[: found.start()]


def _days_begun(columns: Columns) -> pd.Series:
    """A day may also begin on a row that has more on it. Past the first column, 6/4 is a price."""

    def is_a_day(text: str) -> bool:
        return is_a_date(_without_its_note(text)) or bool(re.fullmatch(WEEKDAY, text))

    days = columns.blanks
    for position, column in enumerate(columns.placed):
        if column.meaning.fact not in ("quoted at", "game id"):
            begins = each(column.cells, is_a_day, bool) & ~(each(column.cells, is_price, bool) & (position > 0))
            days = days.mask(begins & ~each(days, is_a_date, bool), column.cells)
    return days[days != ""]


def _with_games_repeated(columns: Columns, report: Report) -> Columns:
    """A row that names no club but has a book or a bet of its own is another price on the game above it."""
    of_the_game = [
        column
        for column in columns.placed
        if column.meaning.fact in OF_THE_GAME
        or (column.meaning.side in ("home", "away") and column.meaning.part in ("club", "score"))
    ]
    clubs = [it.cells for it in of_the_game if it.meaning.part == "club" or it.meaning.fact == "matchup"]
    if not clubs or (names_a_game := (pd.concat(clubs, axis=1) != "").any(axis=1)).all():
        return columns
    has_its_own = (pd.concat(map(columns.cells, [CLUB, SIDE, QUOTED_AT, *OF_THE_BET]), axis=1) != "").any(axis=1)
    # A row on its own may be the next game, misspelt.
    breaks = pd.Series(False, index=columns.asides.index)
    is_under_game = pd.concat([names_a_game[names_a_game], breaks]).sort_index().reindex(clubs[0].index, method="ffill")
    follows = ~names_a_game & has_its_own & is_under_game.eq(True) & ~columns.cells(BOOK).str.fullmatch(SUMS)
    if not follows.any():
        return columns
    report.understood.append("a row that names no clubs is of the game above it")

    def above(cells: pd.Series, begins: pd.Series) -> pd.Series:
        return cells.where(begins).ffill().fillna("")

    # With a date, time or number of its own it is the same clubs' next game, whose score is not the one above.
    begins = names_a_game.copy()
    for cells in map(columns.cells, [DATE, START, NUMBER, Heading("game id")]):
        begins |= follows & (cells != "") & (cells != above(cells, cells != "").shift(fill_value=""))
    for column in of_the_game:
        lent = above(column.cells, names_a_game if any(column.cells is it for it in clubs) else begins)
        columns = columns.having(replace(column, cells=column.cells.mask(follows & (column.cells == ""), lent)))
    # A close must not take the time of the open above it.
    has_opens = columns.find(STAMP) or each(columns.cells(BOOK), heading_key).isin(STAMPS).any()
    for column in filter(None, map(columns.find, OF_THE_BET if has_opens else [*OF_THE_BET, QUOTED_AT])):
        lent = column.cells.where(column.cells != "").groupby(names_a_game.cumsum()).ffill().fillna("")
        columns = columns.having(replace(column, cells=lent))
    return columns


def _is_written_once(cells: pd.Series) -> bool:
    """Whether a column is plainly kept that way: it starts filled, never repeats itself, and often skips a row."""
    is_filled = cells != ""
    if not is_filled.head(1).all() or (is_filled & (cells == cells.shift())).any():
        return False
    return bool((cells.shift(-1) == "")[is_filled].mean() >= LEAST_GROUPED)


def _repeated(cells: pd.Series) -> pd.Series:
    return cells.where(cells != "").ffill() if _is_written_once(cells) else cells
