"""Tables out of CSV and xlsx, whatever the separator and whatever stands above the header.

Every cell comes as stripped text, blank where it is empty, and a row keeps the number that a spreadsheet shows.
"""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, time
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute
import pyarrow.csv
from python_calamine import CalamineError, CalamineWorkbook

from arena.errors import ArenaError, reading
from arena.ingest.files.packing import File, too_large, unpack

MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 500_000, 500, 20_000_000
HEAD_ROWS, HEAD_BYTES = 50, 64_000  # the header is looked for this far down
BATCH_CELLS = 100_000
SEPARATORS = "\t;|,"  # the comma last, as it is also a decimal mark
LINE_END = re.compile(rb"[\r\n]")
FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d{1,9})"[^>]*(?<!/)>')
FAR_CELL = re.compile(rb'r="[A-Z](?:[A-Z]|\d{6})')  # past column Z or row 99,999

Row = list[str]


class NotATable(ArenaError):
    """The file is empty, or of another kind altogether. In a folder it is passed over."""


@dataclass(frozen=True)
class Sheet:
    """A CSV file or one sheet of a workbook. Its first rows are at hand, and the rest is read on demand."""

    name: str
    head: list[Row]
    rows: Callable[[], Iterable[Row]]
    tab: str = ""  # its name in its workbook
    # Given a start and a width, the same rows many times faster, or None where they must be read one by one.
    at_once: Callable[[int, int], pa.Table | None] = lambda start, width: None

    def find(self, is_wanted: Callable[[Row], bool]) -> int | None:
        """The position of the first such row in the head."""
        return next((position for position, row in enumerate(self.head) if is_wanted(row)), None)

    def table(self, header: int) -> pd.DataFrame:
        """The rows below the header, under its headings as written. Blank rows and repeats of it are left out."""
        headings = self.head[header]
        body = self.cells(header + 1, len(headings))
        if (is_alike := body[0] == headings[0]).any():
            body = body.drop(body.index[is_alike][(body[is_alike] == headings).all(axis=1)])
        return body.set_axis(headings, axis=1)

    def cells(self, start: int, width: int) -> pd.DataFrame:
        """The rows from this position down, in numbered columns."""
        if width > MAX_COLUMNS:
            raise too_large(self.name, f"{MAX_COLUMNS} columns")
        body = (self.at_once(start, width) or self._row_by_row(start, width)).to_pandas()
        body.columns, body.index = range(width), range(start + 1, start + len(body) + 1)
        return body if (body[0] != "").all() else body[(body != "").any(axis=1)]

    def _row_by_row(self, start: int, width: int) -> pa.Table:
        chunks: list[pa.Table] = []
        pending: Row = []
        for count, row in enumerate(islice(self.rows(), start, None), 1):
            if len(row) != width:
                if "".join(row[width:]).strip():
                    raise ArenaError(
                        f"{self.name}, row {start + count}: it has {len(row)} cells where {width} are expected. "
                        "Put quotes round any value that holds the separator."
                    )
                row = row[:width] + [""] * (width - len(row))
            # One flat list of cells is far quicker than a list of rows, which keeps the collector busy.
            pending += row
            if len(pending) >= BATCH_CELLS:
                if count * width > MAX_CELLS:
                    raise too_large(self.name, f"{MAX_CELLS:,} cells")
                chunks.append(_in_columns(pending, width))
                pending.clear()
        return pa.concat_tables([*chunks, _in_columns(pending, width)])


def _in_columns(cells: Row, width: int) -> pa.Table:
    trimmed = pyarrow.compute.utf8_trim_whitespace(pa.array(cells, pa.large_string()))
    return pa.table({str(n): trimmed.take(np.arange(n, len(cells), width)) for n in range(width)})


@lru_cache(maxsize=4096)
def heading_key(heading: str) -> str:
    """A heading without its case, spaces and punctuation: "Home Team" and "home_team" are both hometeam."""
    return re.sub(r"[\W_]", "", heading.casefold())


def has_headings(names: Iterable[str]) -> Callable[[Row], bool]:
    wanted = set(map(heading_key, names))
    return lambda row: wanted <= set(map(heading_key, row))


def named_columns(sheet: Sheet, needed: Iterable[str], optional: Iterable[str] = ()) -> pd.DataFrame:
    """These columns of a table whose headings are fixed but for their spelling. A missing optional one is blank."""
    needed = list(needed)
    header = sheet.find(has_headings(needed))
    if header is None:
        seen = max(
            ({*map(heading_key, row)} for row in sheet.head), key=lambda keys: len(keys & {*map(heading_key, needed)})
        )
        missing = ", ".join(name for name in needed if heading_key(name) not in seen)
        raise ArenaError(f"{sheet.name} has no column {missing}. Use the file as its publisher gives it.")
    table = sheet.table(header)
    keys = list(map(heading_key, table.columns))
    columns = {}
    for name in [*needed, *optional]:
        if keys.count(heading_key(name)) > 1:
            raise ArenaError(f"{sheet.name} has two columns named {name}. Remove one.")
        columns[name] = table.iloc[:, keys.index(heading_key(name))] if heading_key(name) in keys else ""
    return pd.DataFrame(columns)


def read_table(path: Path, is_header: Callable[[Row], bool], wanted: str) -> pd.DataFrame:
    """The first table in a file that has such a header. `wanted` describes the header, for when none is found."""
    for file in unpack(File.at(path)):
        for sheet in read_sheets(file):
            if (header := sheet.find(is_header)) is not None:
                return sheet.table(header)
    raise ArenaError(f"{path} has no header row with {wanted} in its first {HEAD_ROWS} rows.")


def read_sheets(file: File) -> list[Sheet]:
    """The sheets of a file that `unpack` gave."""
    head = file.head(HEAD_BYTES)
    if head.startswith(b"PK\x03\x04"):
        return list(_workbook_sheets(file))
    if b"\0" in head:
        raise NotATable(f"{file.name} is neither UTF-8 text nor an xlsx workbook. Save it as CSV UTF-8 or as xlsx.")
    separator = _separator(head.decode(errors="replace"))
    rows = _stripped(islice(_split(head, separator), HEAD_ROWS))
    return [Sheet(file.name, rows, partial(_csv_rows, file, separator), at_once=partial(_plain_csv, file, separator))]


def _separator(head: str) -> str:
    """Sniffed from the table's own lines: titles and notes have fewer than half of their separators."""
    lines = re.sub(r"\"[^\"]*\"|'", "", head).splitlines()[:HEAD_ROWS]
    counts = [sum(map(line.count, SEPARATORS)) for line in lines]
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    try:
        table = [line for line, count in zip(lines, counts, strict=True) if 2 * count >= max(counts)]
        return sniffer.sniff("\n".join(table), SEPARATORS).delimiter
    except csv.Error:  # its rows are of uneven length
        return max(",;\t|", key="".join(lines).count)


def _split(data: bytes, separator: str, strict: bool = False) -> Any:
    # Clubs, dates and prices are ASCII, so a pitcher's accent in another encoding need not stop an import.
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", errors="replace", newline="")
    return csv.reader(text, delimiter=separator, skipinitialspace=True, strict=strict)


def _csv_data(file: File) -> tuple[bytes, int, int]:
    """Its bytes, and how many of them are line feeds and carriage returns."""
    data = file.read()
    feeds, returns = (int(np.count_nonzero(np.frombuffer(data, np.int8) == end)) for end in b"\n\r")
    if max(feeds, returns) > MAX_ROWS + 1:
        raise too_large(file.name, f"{MAX_ROWS:,} rows")
    if b"\0" in data:
        raise ArenaError(f"{file.name} is damaged: part of it is not text. Download or save it again.")
    return data, feeds, returns


def _plain_csv(file: File, separator: str, start: int, width: int) -> pa.Table | None:
    """Arrow reads even rows of UTF-8 as `csv` does, but neither quotation marks nor faults."""
    (data, feeds, returns), names = _csv_data(file), list(map(str, range(width)))
    if b'"' in data:
        return None
    # Before reading, since Arrow fills out every blank line to the whole width.
    if (feeds + (returns and returns - data.count(b"\r\n")) - start) * width > MAX_CELLS:
        raise too_large(file.name, f"{MAX_CELLS:,} cells")
    # With no space and nothing beyond ASCII, whose bytes are negative here, there is nothing to check or trim.
    is_bare = np.count_nonzero(np.frombuffer(data, np.int8) <= ord(" ")) == feeds + returns
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(skip_rows=start, column_names=names, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=not is_bare),
        )
    except pa.ArrowInvalid:
        return None
    # A cell that is too long would fill one of these stretches.
    half = csv.field_size_limit() // 2
    if not all(LINE_END.search(data, at, at + half) for at in range(0, len(data) - half, half)):
        return None
    return table if is_bare else pa.table(list(map(pyarrow.compute.utf8_trim_whitespace, table.columns)), names)


def _csv_rows(file: File, separator: str) -> Iterator[Row]:
    rows, done = _split(_csv_data(file)[0], separator, strict=True), 0
    try:
        for row in rows:
            done += 1
            yield row
    except csv.Error:
        raise ArenaError(
            f"{file.name}, row {done + 1}: a quotation mark is unclosed or misplaced, or a cell is too long. Mend it."
        ) from None


def _stripped(rows: Iterable[Row]) -> list[Row]:
    return [[cell.strip() for cell in row] for row in rows]


def _workbook_sheets(file: File) -> Iterator[Sheet]:
    data = file.read()
    _check_extent(file.name, data)
    for name in _from_workbook(file, lambda book: book.sheet_names):
        head = _stripped(_workbook_rows(file, name, HEAD_ROWS))
        if any(map(any, head)):
            yield Sheet(f"{file.name} [{name}]", head, partial(_workbook_rows, file, name, None), name)


def _check_extent(name: str, data: bytes) -> None:
    """The reader lays a sheet out whole, so one stray cell in a far corner would take all the memory there is."""
    with reading(name), zipfile.ZipFile(io.BytesIO(data)) as archive:
        for member in archive.namelist():
            xml = archive.read(member) if member.startswith("xl/") else b""
            if FAR_CELL.search(xml) and (cells := FILLED_CELL.findall(xml)):
                height = max(int(row) for _, row in cells)
                letters = max({column for column, _ in cells}, key=lambda column: (len(column), column))
                width = sum((letter - 64) * 26**place for place, letter in enumerate(letters[:4][::-1]))
                if height > MAX_ROWS + 1 or width > MAX_COLUMNS or height * width > MAX_CELLS:
                    raise too_large(name, f"{MAX_ROWS:,} rows, {MAX_COLUMNS} columns and {MAX_CELLS:,} cells a sheet")


def _from_workbook(file: File, take: Callable[[CalamineWorkbook], Any]) -> Any:
    try:
        return take(CalamineWorkbook.from_filelike(io.BytesIO(file.read())))
    except BaseException as error:
        # A panic in the reader's Rust is no Exception, and its class can't be imported.
        if isinstance(error, CalamineError | OSError | ValueError) or type(error).__name__ == "PanicException":
            raise ArenaError(f"Can't read the workbook {file.name}. Open it and save it again as xlsx.") from None
        raise


def _workbook_rows(file: File, name: str, count: int | None) -> Iterator[Row]:
    rows = _from_workbook(
        file, lambda book: book.get_sheet_by_name(name, load_merged_cells=False).to_python(False, count)
    )
    return ([_text(cell) for cell in row] for row in rows)


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)
