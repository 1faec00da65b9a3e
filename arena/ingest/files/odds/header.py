"""Finding an odds table's header, which may stand in several rows, and telling the rows below it from its repeats."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import cycle, pairwise, takewhile, zip_longest

import pandas as pd

from arena.errors import ArenaError
from arena.ingest.files.cells import number, quoted
from arena.ingest.files.odds.headings import Heading, read_heading
from arena.ingest.files.odds.phrases import (
    NOT_THE_MONEYLINE,
    PART_OF_A_GAME,
    is_a_date,
    names_a_club,
    split_bet,
    split_matchup,
)
from arena.ingest.files.tables import Row, Sheet, heading_key

Renames = Mapping[str, Heading]
MOST_TIERS = 3
PROSE = r"(?i)[,&]|\b(?:and|mlb|\d{4})\b"
ANOTHER_BET = rf"(?i)^\W*(?:run.?lines?|spreads?|live|in.?play)\b|{PART_OF_A_GAME}"


@dataclass(frozen=True)
class Header:
    titles: list[str]  # the rows above it
    tiers: list[Row]  # its own rows, as written
    headings: Row  # each column's, with the labels that stand over it
    meanings: list[Heading]  # of the headings that are understood


def parse_renames(entries: list[str]) -> dict[str, Heading]:
    """`--map COLUMN=MEANING`, where the meaning is any heading that would have been understood."""
    renames = {}
    for entry in entries:
        column, _, meaning = entry.rpartition("=")
        heading = read_heading(meaning)
        if not column.strip() or not heading:
            raise ArenaError(
                f"Can't read --map {quoted(entry)}. Write COLUMN=MEANING, with a meaning such as date, home team, "
                "away score, book, home opening moneyline, total line, over price or ignore."
            )
        renames[rename_key(column)] = heading
    return renames


def rename_key(heading: str) -> str:
    return heading_key(heading) or heading.strip()


def meaning_of(heading: str, renames: Renames) -> Heading | None:
    return renames.get(rename_key(heading)) or read_heading(heading)


def is_unnamed(heading: str) -> bool:
    return bool(re.fullmatch(r"|unnamed\d+(level\d)?|column\d+", heading_key(heading)))


def find_header(sheet: Sheet, renames: Renames) -> Header:
    """The row or rows of the head with the most headings that are understood."""
    headers: dict[int, Header] = {}
    for last, row in enumerate(sheet.head):
        first, headings = last, row
        while first and last - first + 1 < MOST_TIERS and _stands_over(sheet.head[first - 1], headings, renames):
            first -= 1
            headings = _joined(sheet.head[first], headings)
            # An upper row is no header by itself, however well it reads.
            headers.pop(first, None)
        titles = [" ".join(filter(None, title)) for title in sheet.head[:first]]
        headers[last] = Header(titles, sheet.head[first : last + 1], headings, _meanings(headings, renames))
    return max(headers.values(), key=lambda header: len(set(header.meanings)), default=Header([], [[]], [], []))


def rows_under(header: Header, sheet: Sheet, renames: Renames) -> pd.DataFrame:
    """The table in numbered columns, without repeats of its header. A different header in it stops the import."""
    _check_labels(header, sheet.name)
    width = len(header.headings)
    table = sheet.cells(len(header.titles) + len(header.tiers), width)
    tiers = [[*tier, *[""] * (width - len(tier))] for tier in header.tiers]
    wordy = table
    for position in table.columns:
        if len(cells := wordy[position]):
            wordy = wordy[~cells.str.contains(r"\d") | cells.isin([tier[position] for tier in tiers])]
    known = [list(map(heading_key, tier)) for tier in tiers]
    filled = (table != "").sum(axis=1)
    # Below the last full row, a lone cell is a footnote and heads nothing.
    lone = table[(filled == 1) & (filled[::-1].cummax()[::-1] > 1)]
    wordy = wordy[filled[wordy.index] > 1]
    if len(sections := table[(filled == 2) & table[0].str.match(PART_OF_A_GAME, case=False)]):
        raise _another_table(sheet.name, sections.index[0], list(sections.iloc[0]))
    repeats: list[int] = []
    for row_number, *row in pd.concat([wordy, lone]).sort_index().itertuples():
        if list(map(heading_key, row)) in known:
            above = row_number - 1
            if above in table.index and above not in repeats[-1:] and _relabels(list(table.loc[above]), row, renames):
                raise _another_table(sheet.name, above, list(table.loc[above]))
            repeats.append(row_number)
        elif _starts_another_table(row, renames):
            raise _another_table(sheet.name, row_number, row)
    return table.drop(repeats)


def _another_table(where: str, row_number: int, row: Row) -> ArenaError:
    return ArenaError(
        f"{where}, row {row_number}: {quoted(' '.join(filter(None, row)))} starts another table. "
        "Give it a file or a sheet of its own."
    )


def _check_labels(header: Header, where: str) -> None:
    """Where headings repeat in groups, a label that begins inside one would pair its price with the next group's."""
    lower = header.tiers[-1]
    for upper in reversed(header.tiers[:-1]):
        keys = list(map(heading_key, lower))
        starts = [n for n, label in enumerate(upper) if not is_unnamed(label)]
        for start, end in pairwise(starts):
            group = keys[start:end]
            if len(group) < 2 or len(set(group)) < len(group):
                continue
            before, after = _repeats(reversed(keys[:start]), group[::-1]), _repeats(keys[end:], group)
            if before % len(group) and not (before + after) % len(group):
                raise ArenaError(
                    f"{where}: the label {quoted(upper[start])} stands over {quoted(lower[start])}, in the middle of "
                    "a group of columns. Move each label over the first column of its group."
                )
        lower = _joined(upper, lower)


def _repeats(keys: Iterable[str], group: Row) -> int:
    """For how many columns the group's headings come round again."""
    return sum(1 for _ in takewhile(bool, map(str.__eq__, keys, cycle(group))))


def _meanings(row: Row, renames: Renames) -> list[Heading]:
    return list(filter(None, (meaning_of(cell, renames) for cell in row if len(cell) > 1)))


def _starts_another_table(row: Row, renames: Renames) -> bool:
    filled, meanings = list(filter(None, row)), set(_meanings(row, renames))
    if len(filled) == 1:
        is_a_section = any(it.stamp or it.book or it.market in ("moneyline", "run_line") for it in meanings)
        return is_a_section or bool(re.search(ANOTHER_BET, filled[0]))
    has_day = any(meaning.fact in ("date", "start") for meaning in meanings)
    return len(meanings) >= 3 and (has_day or {"home", "away"} <= {meaning.side for meaning in meanings})


def _relabels(above: Row, repeat: Row, renames: Renames) -> bool:
    """Whether the row above a repeat of the header gives its columns other labels, and is no game without prices."""
    return _stands_over(above, repeat, renames) and not any(names_a_club(split_matchup(cell)[0]) for cell in above)


def _stands_over(upper: Row, lower: Row, renames: Renames) -> bool:
    """Whether the upper row labels groups of the lower one's columns. A title labels none: it starts at the edge."""
    edge = next((n for n, cells in enumerate(zip_longest(upper, lower)) if any(cells)), 0)
    labels = [label for label in upper[edge + 1 :] if not is_unnamed(label)]
    meanings = list(filter(None, (meaning_of(cell, renames) for cell in lower)))
    if not labels or len(meanings) < 2 or any(map(_is_a_value, [*upper, *lower])):
        return False
    if len(set(meanings)) < len(meanings):
        return True
    # The lower row is a header by itself. Above it, "Source, Pinnacle" is a title that its commas have cut up.
    cells = list(takewhile(bool, upper[edge:]))
    if len(labels) < len(cells) < len(lower) - edge and lower[edge]:
        return False
    return any(
        meaning_of(label, renames) or (re.search(NOT_THE_MONEYLINE, label) and not re.search(PROSE, label))
        for label in labels
    )


def _is_a_value(cell: str) -> bool:
    """A single digit may head an inning or a side."""
    if not math.isnan(number(cell)):
        return len(cell) > 1
    return is_a_date(cell) or bool(split_bet(cell)[0])


def _joined(upper: Row, lower: Row) -> Row:
    """A label reaches to the next one, as a merged cell does, or to a column of another market."""
    headings, reaching = [], ""
    for cells in zip_longest(upper, lower, fillvalue=""):
        label, heading = ("" if is_unnamed(cell) else cell for cell in cells)
        above, below = read_heading(reaching), read_heading(heading)
        if label:
            reaching = label if heading else ""
        elif above and below and below.market and (above.part == "score" or above.market not in ("", below.market)):
            reaching = ""
        over = label or (reaching if heading else "")
        headings.append(heading if over == heading else f"{over} {heading}".strip())
    return headings
