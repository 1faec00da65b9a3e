"""Telling a file of props from one of full-game prices, and what its columns mean.

A file with a moneyline or a run line is the odds reader's. Any other that shows a sign of props is read here, or
refused here, since an over and an under on 6.5 strikeouts would pass for the game's total.
"""

import re
from dataclasses import replace
from pathlib import PurePath

import pandas as pd

from arena.ingest.files.cells import number, quoted
from arena.ingest.files.odds import headings
from arena.ingest.files.odds.columns import Column, Columns
from arena.ingest.files.odds.header import Renames, meaning_of, rename_key
from arena.ingest.files.odds.headings import CLUB, MARKET, PRICE, SIDE, Heading, tokens_of
from arena.ingest.files.odds.phrases import names_a_club, over_or_under
from arena.ingest.files.tables import NotATable, Row, Sheet, heading_key
from models.markets.declared import MARKETS

PITCHER, LINE, QUOTED_AT = Heading("pitcher"), Heading(part="line"), Heading("quoted at")
OVER, UNDER, HOME, AWAY = (Heading(side=side, part="price") for side in ("over", "under", "home", "away"))
OWN_HEADINGS = {
    r"(starting)?(pitcher|player)(name)?|(outcomes?)?description|participant": PITCHER,
    r"(stat|prop)(type|name)?": MARKET,
    r"snapshot|committed": QUOTED_AT,
    r"(strikeouts?|ks?|prop)line": LINE,
    r"yrfi(odds|price)?": OVER,
    r"nrfi(odds|price)?": UNDER,
}
FIRST_FIVE = r"(?:f ?5|(?:first|1 ?st) ?(?:5|five)(?: ?innings?)?)"
SPELLINGS = {
    "strikeouts": r"(?:pitcher ?)?(?:strike ?outs?|ks?)",
    "first_five": rf"(?:h2h|moneyline)?{FIRST_FIVE}(?:ml|moneyline)?",
    "first_five_total": rf"totals? ?{FIRST_FIVE}|{FIRST_FIVE} ?(?:totals?|ou)",
    "team_total": r"team ?totals?",
    "first_inning": r"[ny]rfi|(?:totals? ?)?(?:first|1 ?st) ?1? ?innings?",
    "total": r"(?:game)?totals?",
}
# Files of full-game totals have a median near 8.5.
LOWEST_USUAL_TOTAL = 6


def market_named(cell: str) -> str:
    """The market that a cell names; blank for any that is not read here."""
    key = heading_key(cell)
    return next((name for name in MARKETS if re.fullmatch(SPELLINGS.get(name, "(?!)"), key)), "")


def market_of_sheet(sheet: Sheet, renames: Renames) -> str:
    """The one over-and-under market that its name, titles or headings speak of; else blank."""
    *titles, header = sheet.head[: _header(sheet, renames) + 1]
    # A column that is not used, such as "F5 Total" beside "Total", says nothing of the prices that are.
    used = [written for written in header if _meaning(written, renames)]
    words = " / ".join(" ".join(tokens_of(it)) for it in [PurePath(sheet.name).name, *map(" ".join, titles), *used])
    named = [name for name in MARKETS if re.search(rf"\b(?:{SPELLINGS.get(name, '(?!)')})\b", words)]
    props = [name for name in named if name != "total" and MARKETS[name].is_over_under]
    return props[0] if len(props) == 1 else ""


def holds_props(sheet: Sheet, renames: Renames) -> bool:
    if not sheet.head:
        return False
    header = _header(sheet, renames)
    found = _meanings(sheet, header, renames)

    def cells(meaning: Heading) -> list[str]:
        return [cell for n, it in found.items() if it == meaning for cell in _below(sheet, header, n)]

    full_game = {headings.MARKETS.get(heading_key(cell)) for cell in cells(MARKET)}
    if full_game & {"moneyline", "run_line"} or not any(it.part == "price" for it in found.values()):
        return False
    if set(map(market_named, cells(MARKET))) - {"", "total"}:
        return True
    is_by_side = PRICE in found.values() and any(over_or_under(cell) for cell in cells(SIDE))
    prices = [it for it in found.values() if it.part == "price" or it.market]
    if "total" in full_game or not all(it.side in ("over", "under") or is_by_side for it in prices):
        return False
    is_low = pd.Series(map(number, cells(LINE)), dtype=float).median() < LOWEST_USUAL_TOTAL
    return bool(cells(PITCHER) or is_low or market_of_sheet(sheet, renames))


def place_columns(sheet: Sheet, renames: Renames) -> Columns:
    header = _header(sheet, renames)
    table, found = sheet.table(header), _meanings(sheet, header, renames)
    placed: dict[Heading, Column] = {}
    for position, meaning in found.items():
        column = Column(table.columns[position], meaning, table.iloc[:, position])
        first = placed.setdefault(replace(meaning, zone=None), column)
        if first is not column and (meaning.part in ("price", "line") or meaning == PITCHER):
            raise NotATable(
                f"{sheet.name}: {quoted(first.written)} and {quoted(column.written)} both read as the {meaning}. "
                "Props need a row for each book and bet. Drop one with --map 'COLUMN=ignore'."
            )
    unplaced = [written for position, written in enumerate(table.columns) if written and position not in found]
    blanks = pd.Series("", table.index, "str")
    return Columns(sheet.name, blanks, list(placed.values()), unplaced, pd.Series(dtype="str"))


def _header(sheet: Sheet, renames: Renames) -> int:
    known = [len({_meaning(written, renames) for written in row} - {None}) for row in sheet.head]
    return known.index(max(known))


def _below(sheet: Sheet, header: int, position: int) -> Row:
    return [row[position] for row in sheet.head[header + 1 :] if position < len(row) and row[position]]


def _meanings(sheet: Sheet, header: int, renames: Renames) -> dict[int, Heading]:
    """By position, where a heading is understood. A bare "home" is a club or a price, as its cells show."""
    found = {}
    for position, written in enumerate(sheet.head[header]):
        meaning, cells = _meaning(written, renames), _below(sheet, header, position)
        if meaning and meaning.side in ("home", "away", "opponent") and not meaning.part:
            has_clubs = any(names_a_club(cell) or not re.search(r"\d", cell) for cell in cells)
            meaning = Heading(side=meaning.side, part="club" if has_clubs and not meaning.market else "price")
        if meaning == CLUB and cells and all(map(over_or_under, cells)):
            meaning = SIDE
        if meaning and meaning.fact != "ignore":
            found[position] = meaning
    return found


def _meaning(written: str, renames: Renames) -> Heading | None:
    """As for any odds file, but a total's price or line is that of whichever market the row is."""
    key = rename_key(written)
    own = next((it for spelling, it in OWN_HEADINGS.items() if re.fullmatch(spelling, key)), None)
    meaning = renames.get(key) or own or meaning_of(written, renames)
    if meaning is None or meaning.fact or meaning.part in ("club", "score"):
        return meaning
    if meaning.market in ("", "total") and meaning.stamp == "morning":
        return None if meaning.side in ("over", "under") or meaning.part == "line" else replace(meaning, part="price")
    if meaning.part == "line" or (meaning.market == "total" and not meaning.side and not meaning.part):
        return LINE if meaning.market in ("", "total") else meaning
    if meaning.side in ("over", "under"):
        return Heading(side=meaning.side, part="price")
    if meaning.market in ("", "moneyline") and meaning.side and (meaning.part or meaning.market):
        return Heading(side=meaning.side, part="price")
    return meaning if meaning.side or meaning.part else replace(meaning, part="price")
