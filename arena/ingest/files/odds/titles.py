"""What a sheet's name, its title or its file's name says of all its prices."""

import re
from pathlib import PurePath

from arena.ingest.files.odds.header import Header
from arena.ingest.files.odds.headings import Heading, read_heading
from arena.ingest.files.odds.phrases import PART_OF_A_GAME
from arena.ingest.files.tables import Sheet, heading_key

SAYS_NOTHING = (
    r"(?i)(?<!\d)(?:19|20)\d\d(?!\d)|\b(?:mlb|baseball|season(?:.openers?)?|markets?|type|bets?)\b"
    r"|(?:\.(?:csv|xlsx|gz))+$"
)
A_PART, IN_PLAY = rf"(?:{PART_OF_A_GAME})(?: innings)?|\bteam.?totals?\b", r"\b(?:live|in.?play)\b"
ONLY_RUN_LINES = r"(?i)(?!.*(?:money|\bml\b|total)).*\brun.?lines?\b"


def said_of_prices(sheet: Sheet, header: Header, names_books: bool) -> Heading:
    """The market, moment and book, from the nearest name that is wholly understood. Only a sheet's gives a book."""
    tab, *others = map(_said_by, _names(sheet, header))
    # A file called "totals" may have the moneylines too, and neither home's price nor away's can pass for a total's.
    market = tab.market or next((it.market for it in others if it.market == "run_line"), "")
    stamp = next((it.stamp for it in [tab, *others] if it.stamp), "")
    return Heading(market=market, stamp=stamp, book=tab.book if names_books else "")


def period_named(sheet: Sheet, header: Header) -> str:
    """The part of a game that the prices are said to be for, if any is named."""
    *names, file = _names(sheet, header)
    # A workbook that has named its sheets may have one for each part, unless its own name speaks of nothing else.
    rest = re.sub(SAYS_NOTHING, " ", re.sub(f"(?i){A_PART}|{IN_PLAY}", " ", file))
    if re.fullmatch(r"(?i)(sheet)?\s?\d*", sheet.tab) or not heading_key(rest) or read_heading(rest):
        names.append(file)
    for kind in (A_PART, IN_PLAY):
        found = re.search(kind, " ".join(names), re.IGNORECASE)
        if found and not any(_has_its_own_column(kind, heading) for heading in header.headings):
            return f"{found[0]}, in its name or title"
    return ""


def _said_by(name: str) -> Heading:
    """A run line's prices would pass for moneylines, so those words count even in a name that has others."""
    market = "run_line" if re.match(ONLY_RUN_LINES, name) else ""
    return read_heading(re.sub(SAYS_NOTHING, " ", name)) or Heading(market=market)


def _has_its_own_column(kind: str, heading: str) -> bool:
    """Beside "Home F5 ML" a plain price is the whole game's. Beside "Home F5 Runs" it need not be."""
    words = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", heading)
    return bool(re.search(kind, words, re.IGNORECASE)) and not re.search(r"(?i)score|runs|result|winner", words)


def _names(sheet: Sheet, header: Header) -> list[str]:
    file = PurePath(sheet.name.removesuffix(f" [{sheet.tab}]")).name
    return [name.replace("_", " ") for name in [sheet.tab, *reversed(header.titles), file]]
