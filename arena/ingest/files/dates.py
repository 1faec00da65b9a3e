"""Dates and times as people type them. A reading is strict: it never swaps day and month to make a date fit."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

import pandas as pd
from dateutil.parser import parse, parserinfo

from arena.errors import ArenaError
from arena.ingest.files.cells import quoted
from arena.seasons import FIRST_SEASON, LAST_SEASON

MONTH_FIRST, DAY_FIRST, YEAR_FIRST = ORDERS = ("month-first", "day-first", "year-first")
ZONES: dict[str, tzinfo] = dict.fromkeys(["z", "utc", "gmt"], UTC) | {
    word: ZoneInfo(zone)
    for words, zone in [
        ("et edt est eastern", "America/New_York"),
        ("ct cdt cst central", "America/Chicago"),
        ("mt mdt mountain", "America/Denver"),
        ("pt pdt pst pacific", "America/Los_Angeles"),
    ]
    for word in words.split()
}
CLOCK = re.compile(
    r"(?:(?<=\d)t|\bat |(?<![\d:]))(?P<hour>\d{1,2})(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?)\s*"
    r"(?:(?P<half>[ap])(?:\.?m\.?|\b))?\s*(?P<zone>[a-z]+)?\s*(?P<offset>[+-]\d\d(?::?\d\d)?)?$"
)
NOT_THE_DATE = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|\bof\b")
FORMATS = {MONTH_FIRST: "%m %d %Y", DAY_FIRST: "%d %m %Y", YEAR_FIRST: "%Y %m %d"}
NAMES = parserinfo()
SPREADSHEET_EPOCH = date(1899, 12, 30)
LONGEST_TEXT = 60
ANY_LEAP_YEAR = 2000  # for asking whether a text with no year is a date at all


@lru_cache(maxsize=4096)
def read_day(text: str, order: str, year: int | None = None) -> date | None:
    """The day that is written. `order` applies where the text does not show one, and `year` where it has none.

    >>> read_day("04/05/2019", DAY_FIRST), read_day("401", MONTH_FIRST, 2019), read_day("4/13/19", DAY_FIRST)
    (datetime.date(2019, 5, 4), datetime.date(2019, 4, 1), None)
    """
    try:
        day = _day(_parts(text)[0], order, year)
    except (ValueError, OverflowError):
        return None
    return day if day and FIRST_SEASON <= day.year <= LAST_SEASON else None


def read_days(cells: pd.Series, where: object) -> list[date]:
    """In whichever order of day and month reads the whole file."""
    readings = [[read_day(text, order) for text in cells] for order in (MONTH_FIRST, DAY_FIRST)]
    best = min(readings, key=lambda days: days.count(None))
    if None in best:
        row = cells.index[best.index(None)]
        raise ArenaError(f"{where}, row {row}: can't read the date {quoted(cells[row])}. Write it as 2019-06-25.")
    if all(None not in days for days in readings) and readings[0] != readings[1]:
        raise ArenaError(f"{where}: can't tell the day from the month in its dates. Write them as 2019-06-25.")
    return [day for day in best if day]


def plain_day(text: str) -> date | None:
    """The day, if the text can be read as only one."""
    days = {read_day(text, order) for order in (MONTH_FIRST, DAY_FIRST)} - {None}
    return days.pop() if len(days) == 1 else None


def read_clock(text: str) -> time | None:
    """The time of day that is written, alone or after a date, with its zone if it names one."""
    return _parts(text)[1]


def shows_its_half(text: str) -> bool:
    """Whether a time is plainly morning or afternoon: 02:10 and 2:10 AM are, and 2:10 is not."""
    found = CLOCK.search(text.casefold()[:LONGEST_TEXT])
    return not found or bool(found["half"]) or len(found["hour"]) == 2


def is_on_24_hours(text: str) -> bool:
    """Whether a time could only be from a 24-hour clock, as 19:05 and 0:10 are."""
    found = CLOCK.search(text.casefold()[:LONGEST_TEXT])
    return bool(found and not found["half"] and not 1 <= int(found["hour"]) <= 12)


@lru_cache(maxsize=4096)
def _parts(text: str) -> tuple[str, time | None]:
    text = text.casefold().strip()
    if len(text) > LONGEST_TEXT:
        return "", None
    if re.fullmatch(r"\d{10}(\d{3})?(\.0)?", text):
        moment = datetime.fromtimestamp(int(text[:10]), UTC)
        return moment.date().isoformat(), moment.timetz()
    if re.fullmatch(r"\d{5}[.,]\d+", text):
        seconds = min(round(float(f"0.{text[6:]}") * 86400), 86399)
        return text[:5], time(seconds // 3600, seconds // 60 % 60, seconds % 60)
    if re.fullmatch(r"\d\d([,.\s])\d{3}\1\d{3}", text):  # 20190405, in a cell that groups thousands
        return re.sub(r"\D", "", text), None
    found = CLOCK.search(text)
    if not found:
        return text.removesuffix(".0"), None
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"] == "p")
    try:
        clock = time.fromisoformat(f"{hour:02}{found['rest']}{found['offset'] or ''}")
    except ValueError:
        return "", None
    return text[: found.start()], clock.replace(microsecond=0, tzinfo=clock.tzinfo or ZONES.get(found["zone"]))


def _day(text: str, order: str, year: int | None) -> date | None:
    words = re.findall(r"[^\W\d_]+|\d+", NOT_THE_DATE.sub(" ", text))
    if len(words) == 1 and (packed := words[0]).isdigit():
        if len(packed) == 5:
            return SPREADSHEET_EPOCH + timedelta(days=int(packed))
        parts = re.fullmatch(r"((?:19|20)..)(0.|1[0-2])(..)|(..?)(..)(..|....)?", packed.zfill(4))
        words = list(filter(None, parts.groups())) if parts and len(packed) in (3, 4, 6, 8) else []
    if len(words) == 2 and year and order != YEAR_FIRST:
        words.append(str(year))
    if len(words) != 3:
        return None
    if names := [word for word in words if not word.isdigit()]:
        return parse(" ".join(words), NAMES).date() if len(names) == 1 and NAMES.month(names[0]) else None
    # Left to itself, dateutil would swap a day and a month that don't fit.
    written = FORMATS[YEAR_FIRST if len(words[0]) == 4 else order]
    return datetime.strptime(" ".join(words), written if max(map(len, words)) == 4 else written.lower()).date()  # noqa: DTZ007
