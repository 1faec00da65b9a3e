"""Somebody's table out of a file: its keys, and every column of numbers under a name that a condition can use."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd

from arena.db.connection import Connection
from arena.errors import ArenaError
from arena.ingest.files.cells import each, is_nothing, number, quoted
from arena.ingest.files.dates import plain_day, read_clock
from arena.ingest.files.mine.keys import HEADINGS, WANTED, headed, is_header, read_keys
from arena.ingest.files.report import Report
from arena.ingest.files.tables import heading_key, read_table
from features.my_tables import KEY, KNOWN_AT
from news.wording import unaccented

MOST_COLUMNS, MOST_KINDS = 100, 8
SWITCHES = {"true": 1.0, "yes": 1.0, "y": 1.0, "false": 0.0, "no": 0.0, "n": 0.0}
SIGNS = str.maketrans({"%": " pct ", "+": " plus ", "/": " per "})
AN_ID = re.compile(r"(.*_)?(id|pk)|key_.*|(team|game|fg|espn)id|idfg")
GROUPED = r"[+−-]?[1-9]\d{{0,2}}(?:\{0}\d{{3}})+"


@dataclass(frozen=True)
class MyFile:
    keyed_by: str
    period: str
    rows: pd.DataFrame  # KEY, DAY, KNOWN_AT (null unless the file states it) and the columns; a key may come twice
    report: Report

    @property
    def states_when(self) -> bool:
        return bool(self.rows[KNOWN_AT].notna().any())


def read_my_file(conn: Connection, path: Path) -> MyFile:
    report, where = Report(str(path), "rows"), str(path)
    table = read_table(path, is_header, WANTED)
    table = table.loc[:, table.columns != ""]
    if table.columns.has_duplicates:
        raise ArenaError(f"{where} has two columns named {quoted(table.columns[table.columns.duplicated()][0])}.")
    if table.empty:
        raise ArenaError(f"{where} has no row below its header. Check the file.")
    keys = read_keys(conn, table, report)
    if keys.rows.empty:
        raise ArenaError(f"{where}: no row could be used. {report.set_aside[0]}.")
    table = table.loc[keys.rows.index]
    stated = headed(table.columns, "known_at")[:1]
    rows = keys.rows.assign(**{KNOWN_AT: _moments(table[stated[0]], where) if stated else None})
    rows = rows.astype({KEY: "str", KNOWN_AT: "datetime64[us, UTC]"})

    table = table.drop(columns=keys.headings + stated)
    parts = {key for part, spellings in HEADINGS.items() if part not in ("home", "away") for key in spellings}
    values = _numbers(
        table[[h for h in table if heading_key(h) not in parts and not AN_ID.fullmatch(_named(h))]], where
    )
    unread = table.drop(columns=values.columns)
    values.columns = _names(values.columns, where)
    if kind := _kind(rows, unread):
        report.notes.append(f"Its rows are told apart by {quoted(kind)}, which begins the columns' names.")
        values = _side_by_side(values, unread.pop(kind))
    if values.columns.empty:
        raise ArenaError(f"{where} has no column of numbers beside {' and '.join(map(quoted, keys.headings))}.")
    if len(values.columns) > MOST_COLUMNS:
        raise ArenaError(f"{where} is past the limit of {MOST_COLUMNS} columns of numbers. Keep those that you need.")
    report.matched = len(table)
    report.understood.append(f"Its key is {' and '.join(map(quoted, keys.headings))}.")
    if len(unread.columns):
        report.understood.append(f"Left out as text, ids or blanks: {', '.join(map(quoted, unread.columns))}.")
    return MyFile(keys.keyed_by, keys.period, rows.join(values), report)


def _named(heading: str) -> str:
    """As a condition can spell it.

    >>> [_named(heading) for heading in ("K%", "wRC+", "K/9", "Días de descanso", "ERA-")]
    ['k_pct', 'wrc_plus', 'k_per_9', 'dias_de_descanso', 'era_minus']
    """
    spelled = re.sub(r"(?<=\w)-$", " minus", unaccented(heading).lower().translate(SIGNS))
    return "_".join(re.findall(r"[a-z0-9]+", spelled))


def _names(headings: pd.Index, where: str) -> list[str]:
    names = list(map(_named, headings))
    for heading, name in zip(headings, names, strict=True):
        if not 0 < len(name) <= 60 or names.count(name) > 1:
            raise ArenaError(f"{where}: rename {quoted(heading)}. A column needs a short name of its own, in letters.")
    return names


def _numbers(table: pd.DataFrame, where: str) -> pd.DataFrame:
    """The columns that are mostly numbers. In those, a cell that is neither a number nor blank stops the import."""
    thousands = _thousands_mark(table, where)

    def read(text: str) -> float:
        plain = text.removesuffix("%").strip()
        if re.fullmatch(GROUPED.format(thousands) + r"([.,]\d+)?", plain):
            plain = plain.replace(thousands, "")
        return SWITCHES.get(text.casefold(), number(plain) / (100 if text.endswith("%") else 1))

    columns = {}
    for heading, cells in table.items():
        is_plain = cells.str.fullmatch(r"-?\d{1,15}(\.\d+)?" if thousands == "," else r"-?\d{1,15}")
        values = pd.concat([cells[is_plain].astype(float), each(cells[~is_plain], read, float)]).reindex(cells.index)
        wrong = cells[~(values.abs() < 1e30)]
        wrong = wrong[~each(wrong, is_nothing, bool)]
        if values.count() > len(wrong) > 0:
            raise ArenaError(
                f"{where}, row {wrong.index[0]}: {quoted(str(heading))} is {quoted(wrong.iloc[0])}, which is not a "
                "number. Mend it, or leave the cell blank."
            )
        if values.count() and wrong.empty:
            columns[heading] = values.astype(np.float32)
    return pd.DataFrame(columns, table.index)


def _thousands_mark(table: pd.DataFrame, where: str) -> str:
    """The mark that the file does not use for decimals. 1,234 alone could be read either way."""
    cells = pd.concat([pd.Series(dtype="str"), *(cells for _, cells in table.items())])
    is_grouped = {mark: cells.str.fullmatch(GROUPED.format(mark) + "%?") for mark in ".,"}
    dots, commas = ((cells.str.fullmatch(rf"[+−-]?[\d.,]*\{mark}\d+ ?%?") & ~is_grouped[mark]).any() for mark in ".,")
    if is_grouped[","].any() and dots == commas:
        raise ArenaError(
            f"{where}, row {is_grouped[','].idxmax()}: can't tell whether the comma in "
            f"{quoted(cells[is_grouped[',']].iloc[0])} marks thousands or decimals. Write numbers as 1234.5."
        )
    return "." if commas and not dots else ","


def _moments(cells: pd.Series, where: str) -> pd.Series:
    def read(text: str) -> datetime | None:
        day, clock = plain_day(text), read_clock(text)
        return datetime.combine(day, clock).astimezone(UTC) if day and clock and clock.tzinfo else None

    moments = each(cells, read, "datetime64[us, UTC]")
    if moments.isna().any():
        row = moments.isna().idxmax()
        raise ArenaError(
            f"{where}, row {row}: {quoted(cells[row])} is not a moment with its zone. Write it as 2025-06-01T14:30Z."
        )
    return moments


def _kind(rows: pd.DataFrame, texts: pd.DataFrame) -> str | None:
    """The column, such as a projection's system, by which a file gives most keys several rows."""
    if rows.duplicated(keep=False).mean() < 0.25:
        return None
    for heading, cells in texts.items():
        kinds = each(cells, _named)
        still_repeated = rows.assign(kind=kinds).duplicated().mean()  # by a doubleheader, or a row entered twice
        if kinds.nunique() <= MOST_KINDS and kinds.ne("").all() and still_repeated < 0.05:
            return str(heading)
    return None


def _side_by_side(values: pd.DataFrame, cells: pd.Series) -> pd.DataFrame:
    """Each kind's values in columns of its own."""
    kinds = each(cells, _named)
    parts = [its.add_prefix(f"{kind}_").dropna(axis="columns", how="all") for kind, its in values.groupby(kinds)]
    return pd.concat(parts, axis="columns").reindex(values.index)
