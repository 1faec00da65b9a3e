"""Placing an odds file's columns: by heading, and by what they hold where the heading leaves it open."""

import re
from dataclasses import dataclass, replace

import pandas as pd

from arena.errors import ArenaError
from arena.ingest.files.cells import each, is_nothing, number, quoted
from arena.ingest.files.odds.contents import RUN_LINES, by_content, mostly, resemblance, settle
from arena.ingest.files.odds.header import Header, Renames, is_unnamed, meaning_of, rename_key, rows_under
from arena.ingest.files.odds.headings import CLUB, MARKET, OTHER_SIDE, PRICE, RANKS, SIDE, Heading
from arena.ingest.files.odds.phrases import (
    is_a_date,
    line_number,
    names_a_club,
    over_or_under,
    split_bet,
    split_matchup,
    split_pick,
)
from arena.ingest.files.report import Report
from arena.ingest.files.tables import NotATable, Sheet

MAP_EXAMPLE = "--map 'COLUMN=home closing moneyline'"
SAMPLE = 2000


@dataclass(frozen=True)
class Column:
    written: str
    meaning: Heading
    cells: pd.Series


@dataclass(frozen=True)
class Columns:
    where: str
    blanks: pd.Series  # one for each row, by its number
    placed: list[Column]
    unplaced: list[str]
    asides: pd.Series  # the text of rows that are no part of the table, such as a date above a day's games

    def find(self, meaning: Heading) -> Column | None:
        return next((column for column in self.placed if replace(column.meaning, zone=None) == meaning), None)

    def cells(self, meaning: Heading) -> pd.Series:
        """The column's cells, or blanks where the file has no such column."""
        return column.cells if (column := self.find(meaning)) else self.blanks

    def having(self, column: Column) -> "Columns":
        """With this column added, or in place of the one that means the same."""
        placed = {it.meaning: it for it in [*self.placed, column]}
        return replace(self, placed=list(placed.values()))

    def lacking(self, what: str, example: str) -> ArenaError:
        left = f" Not placed: {', '.join(map(quoted, self.unplaced[:12]))}." if self.unplaced else ""
        return NotATable(f"{self.where}: can't find {what}.{left} Name the column, as in --map 'COLUMN={example}'.")


def place_columns(sheet: Sheet, header: Header, renames: Renames, said: Heading, report: Report) -> Columns:
    """`said` holds for each price that does not say otherwise."""
    table, asides = _without_asides(rows_under(header, sheet, renames), header)
    placed: list[Column] = []
    unsure: list[Column] = []
    before: Heading | None = None
    has_markets = MARKET in header.meanings
    for position, heading in enumerate(header.headings):
        cells = table[position]
        sample = cells[~each(cells, is_nothing, bool)].head(SAMPLE)
        written, meaning = heading, meaning_of(heading, renames)
        if before and before.part == "line" and _prices_the_line(before, meaning, written, header):
            written, meaning = f"the column after {placed[-1].written}", replace(before, part="price")
        if sample.empty or (meaning and meaning.fact == "ignore"):
            found = []
        elif meaning and (both := _line_and_price(Column(written, meaning, cells), sample, has_markets)):
            found = both
        else:
            lowest = [*header.tiers[-1], *[""] * position][position]
            settled = (meaning and settle(meaning, sample)) or by_content(meaning_of(lowest, renames), sample)
            found = [Column(written, settled, cells)] if settled else []
            unsure.append(Column(heading, meaning_of(heading, renames) or Heading(), cells))
        before = found[-1].meaning if found else None
        placed += found
    placed = _without_stray_ranks(placed, header)
    for column in unsure:
        if not any(it.cells is column.cells for it in placed):
            placed += _left_over(column, placed, report)
    placed = _completed(_with_picks_read(placed), said)
    _check_markets(placed, sheet.name)
    used = {column.written for column in placed}
    unplaced = [written for written in header.headings if written not in used and not is_unnamed(written)]
    return Columns(sheet.name, pd.Series("", table.index, "str"), _one_each(placed, sheet.name), unplaced, asides)


def _left_over(column: Column, placed: list[Column], report: Report) -> list[Column]:
    """A column that may bear on the prices is used if it is plain, stops the import if it matters, or is named."""
    known = {it.meaning for it in placed}
    sample = column.cells[~each(column.cells, is_nothing, bool)].drop_duplicates().head(SAMPLE)
    if column.meaning.part == "club" and column.meaning.side:  # of another league, or the All-Star game
        return [] if column.meaning in known or each(sample, number, float).notna().any() else [column]
    looks, meaning, matters = resemblance(column.written, sample)
    if meaning and meaning not in known:
        return [replace(column, meaning=meaning)]
    if matters and not (looks == "a book" and any(it.book or it.fact == "book" for it in known)):
        raise ArenaError(
            f"{report.file}: {quoted(column.written)} looks like {looks}, and could change what its prices are. Say "
            "what it is, as in --map 'COLUMN=book' or --map 'COLUMN=is live', or drop it with --map 'COLUMN=ignore'."
        )
    if looks:
        report.notes.append(f"{quoted(column.written)} looks like {looks} and was not used; see --map")
    return []


def _without_asides(table: pd.DataFrame, header: Header) -> tuple[pd.DataFrame, pd.Series]:
    """Rows of one cell that names no club, and "Friday, April 5, 2019" where its commas have cut it in three."""
    filled = (table != "").sum(axis=1)
    texts = pd.Series({n: " ".join(filter(None, row)) for n, *row in table[filled <= 3].itertuples()}, dtype="str")
    has_clubs = each(texts, lambda text: names_a_club(split_matchup(text)[0]), bool)
    is_aside = ((filled[texts.index] == 1) & ~has_clubs) | each(texts, is_a_date, bool)
    above = pd.Series({n: title for n, title in enumerate(header.titles, 1) if title}, dtype="str").tail(1)
    return table.drop(texts.index[is_aside]), pd.concat([above, texts[is_aside]])


def _prices_the_line(line: Heading, meaning: Heading | None, written: str, header: Header) -> bool:
    """A line's price stands to its right: under no heading in the archive, and elsewhere under "Odds"."""
    if not meaning:
        return is_unnamed(written)
    if meaning == PRICE:
        return any(it.market == "moneyline" for it in header.meanings)
    return header.meanings.count(meaning) > 1 and meaning == replace(line, side="", part="price")


def _line_and_price(column: Column, sample: pd.Series, has_markets: bool) -> list[Column]:
    """The two columns in one whose cells read "-1.5 (+155)"; none for any other column."""
    meaning = column.meaning
    if meaning.fact or meaning.part in ("club", "score") or meaning.market == "moneyline":
        return []
    lines = each(sample, lambda text: split_bet(text)[0], "str")
    if not ((lines != "").any() if has_markets else mostly(lines != "")):
        return []
    if not (meaning.market or has_markets):
        meaning = replace(meaning, market="total" if mostly(each(lines, line_number, float) >= 4) else "run_line")
    bets = each(column.cells, split_bet)
    return [
        Column(column.written, replace(meaning, part=part), bets.str[n].astype("str"))
        for n, part in enumerate(("line", "price"))
    ]


def _without_stray_ranks(placed: list[Column], header: Header) -> list[Column]:
    """ "Odds 1" is a side's price only beside an "Odds 2" and no "Odds 3": else it may be a book's, or an inning's."""
    meanings, keys = {column.meaning for column in placed}, set(map(rename_key, header.headings))

    def is_stray(column: Column) -> bool:
        meaning = column.meaning
        if meaning.side not in RANKS:
            return False
        has_a_third = re.sub("[12]", "3", rename_key(column.written)) in keys and meaning.side in ("first", "second")
        is_priced = any(it.part == "price" and it.side == OTHER_SIDE[meaning.side] for it in meanings)
        return has_a_third or not (is_priced or replace(meaning, side=OTHER_SIDE[meaning.side]) in meanings)

    return [column for column in placed if not is_stray(column)]


def _with_picks_read(placed: list[Column]) -> list[Column]:
    """ "Cubs -1.5" and "Over 8.5" give the line and the market, where no other column does."""
    picks = next((column for column in placed if column.meaning in (SIDE, CLUB)), None)
    if not picks or (lines := each(picks.cells, lambda text: split_pick(text)[1], "str")).eq("").all():
        return placed

    def market(text: str) -> str:
        side, line = split_pick(text)
        return "total" if over_or_under(f"{side}{line}") else "run line" if line else "moneyline"

    def unmoved(column: Column) -> Column:
        """A pick says nothing of the "Home Odds" beside it."""
        meaning = column.meaning
        is_a_sides = meaning.part == "price" and meaning.side not in ("", "opponent") and not meaning.market
        return replace(column, meaning=replace(meaning, market="moneyline")) if is_a_sides else column

    if all(column.meaning != MARKET for column in placed):
        placed = list(map(unmoved, placed))
    markets = each(picks.cells, market, "str")
    implied = [Column(picks.written, MARKET, markets), Column(picks.written, Heading(part="line"), lines)]
    return placed + [column for column in implied if all(column.meaning != it.meaning for it in placed)]


def _completed(placed: list[Column], said: Heading) -> list[Column]:
    """A sheet called "Opening odds", "Run line" or "FanDuel" says so of each price that does not say otherwise."""
    meanings = [column.meaning for column in placed]
    # Beside an opening column, a plain one is the close; beside a closing one, the sheet's name may make it the open.
    is_unsaid = {
        "stamp": not any(it.fact in ("open or close", "quoted at") or it.stamp == said.stamp for it in meanings),
        "market": not any(it == MARKET or (it.market, it.part) == (said.market, "price") for it in meanings),
        "book": not any(it.fact == "book" for it in meanings),
    }

    def completed(meaning: Heading) -> Heading:
        return replace(meaning, **{it: getattr(meaning, it) or getattr(said, it) for it in is_unsaid if is_unsaid[it]})

    return [replace(it, meaning=completed(it.meaning)) if it.meaning.part in ("price", "line") else it for it in placed]


def _check_markets(placed: list[Column], where: str) -> None:
    """A price that names no market is the moneyline's, but beside a line with no price it may be that line's."""
    prices = {column.meaning.market: column for column in placed if column.meaning.part == "price"}
    if "" not in prices or any(column.meaning == MARKET for column in placed):
        return
    for line, after in zip(placed, [*placed[1:], None], strict=True):
        if line.meaning.part != "line":
            continue
        market = "total" if line.meaning.market == "total" else "run_line"
        if market == "total":  # its price is neither home's nor away's, and stands right after it
            price = after if after and replace(after.meaning, stamp="") == PRICE else None
        else:
            price = prices[""] if each(line.cells, number, float).abs().isin(RUN_LINES).any() else None
        if price and market not in prices:
            raise ArenaError(
                f"{where}: {quoted(price.written)} could be a moneyline or the price of {quoted(line.written)}. "
                f"Name each such price, as in --map 'COLUMN={replace(price.meaning, market=market)}', "
                "or, if they are moneylines, drop the line with --map 'COLUMN=ignore'."
            )


def _one_each(placed: list[Column], where: str) -> list[Column]:
    """Of two columns for the same name or moment the first will do. Two for the same number must agree."""
    kept: dict[Heading, Column] = {}
    for column in placed:
        first = kept.setdefault(replace(column.meaning, zone=None), column)
        if column.meaning.part in ("price", "line", "score") and not first.cells.equals(column.cells):
            raise ArenaError(
                f"{where}: {quoted(first.written)} and {quoted(column.written)} both read as the {column.meaning}. "
                f"Say what one of them is, as in {MAP_EXAMPLE}, or drop it with --map 'COLUMN=ignore'."
            )
    return list(kept.values())
