"""Settling how an odds file's dates are to be read, by which reading the schedule bears out."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache
from itertools import product
from pathlib import PurePath

import pandas as pd

from arena.errors import ArenaError
from arena.ingest.files.cells import number, quoted
from arena.ingest.files.dates import ANY_LEAP_YEAR, ORDERS, is_on_24_hours, read_clock, read_day, shows_its_half
from arena.ingest.files.odds.phrases import UNKNOWN_GAME, game_number
from arena.ingest.files.odds.schedule import Listing, Schedule
from arena.ingest.files.report import Report
from arena.seasons import FIRST_SEASON, LAST_SEASON
from features.clubs import clubs_meant

# No game starts before six in the morning, at the park or in New York. Such a time is on a clock further east,
# where the evening's game falls on the next day.
SMALL_HOURS = time(6)
# In Asia and Australia it falls on the next morning. No American clock has a game before ten but the odd matinee.
FAR_EAST, EARLIEST_USUAL = time(16), time(10)
# As for a slate: a day's games start between 08:00 UTC and the same hour of the next day.
FROM_UTC = timedelta(hours=8)
SAMPLE = 400
# A date that is one day out still finds its clubs two times in three, as they play in series.
CLEAR_LEAD = 0.15


@dataclass(frozen=True)
class Calendar:
    """One way to read a file's dates."""

    order: str
    year: int | None  # for dates that have none
    zone: tzinfo | None  # for times that name none
    dates_follow_clock: bool  # beside a time in the small hours, a date is that time's and not the game's own
    is_12_hour: bool  # a bare 1:05 is in the afternoon
    night_ends: time  # an earlier time is of the day before's game

    def listings(self, listed: pd.DataFrame) -> list[Listing]:
        when, clubs = cache(self._when), cache(lambda text: tuple(clubs_meant(text)))
        listings, number_of = [], cache(game_number)
        for day, start, season, _, nth, away, home, *score, is_by_venue in listed.to_numpy(object).tolist():
            on, starts_at, clock = when(day, start, season)
            runs = None if any(map(math.isnan, score)) else (score[0], score[1])
            nth = int(number_of(nth)) if number_of(nth) in (1, 2, 3) else 0 if nth == UNKNOWN_GAME else None
            listings.append(Listing(on, clubs(away), clubs(home), runs, nth, starts_at, clock, is_by_venue))
        return listings

    def _when(self, day: str, start: str, season: str) -> tuple[date | None, datetime | None, time | None]:
        """The local day, the moment of the start where its zone is known, and its time of day where that is plain."""
        year = int(number(season)) if FIRST_SEASON <= number(season) <= LAST_SEASON else self.year
        stated, started = read_day(day, self.order, year), read_day(start, self.order, year)
        timed = start if read_clock(start) else day
        clock, on = read_clock(timed), started or stated
        is_apart = timed is start and started is None
        if clock is None or on is None or (timed is day and clock.replace(tzinfo=None) == time(0)):
            return stated or started, None, None
        is_plain = shows_its_half(timed) or not self.is_12_hour
        if not is_plain and clock.hour < 11:
            clock = clock.replace(hour=clock.hour + 12)
        zone, clock = clock.tzinfo or self.zone, clock.replace(tzinfo=None)
        is_overnight = clock < self.night_ends
        if is_apart and is_overnight and not self.dates_follow_clock:
            on += timedelta(days=1)
        starts_at = datetime.combine(on, clock, zone).astimezone(UTC) if zone else None
        if stated and started and stated != started:
            return stated, starts_at, None
        if starts_at and not is_apart:
            return (starts_at - FROM_UTC).date(), starts_at, None
        return on - timedelta(days=is_overnight), starts_at, clock if is_plain and not is_overnight else None


@dataclass(frozen=True)
class Trial:
    """How one reading fares against the schedule."""

    calendar: Calendar
    days: list[date | None]
    fit: int  # the games, scores and start times that it finds
    readable: int
    seasons: int
    is_borne_out: bool

    @classmethod
    def of(cls, calendar: Calendar, sample: pd.DataFrame, schedule: Schedule) -> "Trial":
        listings = calendar.listings(sample)
        meetings = list(map(schedule.games, listings))
        found = [(listing, games) for listing, games in zip(listings, meetings, strict=True) if games]
        scores = sum(any(map(listing.has_score_of, games)) for listing, games in found)
        # On whichever clock, the right games all start the same number of hours from the file's times.
        gaps = Counter(
            gap
            for games, clock in zip(meetings, map(read_clock, _timed(sample)), strict=True)
            if clock
            for gap in {_half_hours_apart(clock, game.starts_at) for game in games}
        )
        fit = len(found) + scores + max(gaps.values(), default=1) - 1  # any reading has one time
        days = [listing.day for listing in listings]
        years = [day.year for day in days if day]
        return cls(calendar, days, fit, len(years), len(set(years)), 2 * len(found) > len(days))


def choose_calendar(
    listed: pd.DataFrame, schedule: Schedule, order: str | None, zone: tzinfo | None, titles: list[str], report: Report
) -> Calendar:
    """The reading under which most listed games were played, once the seasons that it needs have been asked for.

    `titles` may name the year, the file's name first.
    """
    sample = listed.iloc[:: max(1, len(listed) // SAMPLE)]
    trials = _trials(sample, schedule, order, zone, titles)
    days = [it.day for it in trials[0].calendar.listings(listed) if it.day and it.away and it.home]
    if fetched := schedule.fetch_lacking(days):
        report.notes += fetched
        trials = _trials(sample, schedule, order, zone, titles)
    _check_lead(trials, sample, titles[0])
    return trials[0].calendar


def _trials(
    sample: pd.DataFrame, schedule: Schedule, order: str | None, zone: tzinfo | None, titles: list[str]
) -> list[Trial]:
    """The readings that are in the running, the best first."""
    orders = [order] if order else ORDERS
    follows = [False, True] if (sample["start"] != "").any() else [False]
    clocks = _clocks(sample, zone)

    def tried(*years: int | None) -> list[Trial]:
        readings = product(years, orders, follows, clocks)
        calendars = (Calendar(o, year, zone, follow, *clock) for year, o, follow, clock in readings)
        return _ranked([Trial.of(calendar, sample, schedule) for calendar in calendars])

    readable = max(trial.readable for trial in tried(ANY_LEAP_YEAR))
    if not readable:
        row = sample.index[0]
        text = quoted(sample["date"][row] or sample["start"][row])
        raise ArenaError(f"{titles[0]}, row {row}: can't read {text} as a date. Write dates as 2019-04-30.")
    as_written = tried(None)
    if 2 * max(trial.readable for trial in as_written) >= readable:
        return as_written
    named = _year_named(titles)
    as_named = tried(named) if named else []
    if as_named and (as_named[0].is_borne_out or named not in schedule.last_days):
        return as_named
    found = tried(*schedule.last_days)
    if chosen := found if found and found[0].is_borne_out else as_named:
        return chosen
    raise ArenaError(
        f"{titles[0]}: its dates have no year, and fit no season that is loaded. Put the year in the file's name."
    )


def _timed(sample: pd.DataFrame) -> list[str]:
    """The cell of each row that has its time, if any has. Midnight is what a spreadsheet writes for none."""
    cells = (start if read_clock(start) else day for day, start in sample[["date", "start"]].to_numpy())
    return ["" if read_clock(text) == time(0) else text for text in cells]


def _half_hours_apart(clock: time, moment: datetime) -> int:
    """On a 12-hour dial, so that it does not matter which half of the day is meant."""
    return round(((clock.hour - moment.hour) * 60 + clock.minute - moment.minute) / 30) % 24


def _clocks(sample: pd.DataFrame, zone: tzinfo | None) -> list[tuple[bool, time]]:
    """The kinds of clock that the file's times could be from, as `is_12_hour` and `night_ends`."""
    clocks = {text: clock.replace(tzinfo=None) for text in _timed(sample) if (clock := read_clock(text))}
    bare = [text for text in clocks if not shows_its_half(text)]
    if bare and zone is not UTC and not any(map(is_on_24_hours, clocks)):
        # A spreadsheet drops the 0 from 02:10 after a date, and a person leaves out the PM.
        dated = (text for text in bare if any(read_day(text, order, ANY_LEAP_YEAR) for order in ORDERS))
        may_be_night = any(clocks[text] < SMALL_HOURS for text in dated)
        return [(True, SMALL_HOURS), *[(False, SMALL_HOURS)] * may_be_night]
    is_early = zone is None and any(SMALL_HOURS <= clock < EARLIEST_USUAL for clock in clocks.values())
    return [(False, SMALL_HOURS), *[(False, FAR_EAST)] * is_early]


def _ranked(trials: list[Trial]) -> list[Trial]:
    """By fit, if the schedule bears one out. Otherwise a fit may be chance, and the plainest reading leads."""
    if any(trial.is_borne_out for trial in trials):
        return sorted(trials, key=lambda trial: (-trial.fit, -trial.readable))
    return sorted(trials, key=lambda trial: (-trial.readable, trial.seasons, -trial.fit))


def _check_lead(trials: list[Trial], sample: pd.DataFrame, where: str) -> None:
    """If another reading does about as well as the best on the rows where the two differ, the doubt is named."""
    best, *others = trials
    for other in others:
        differ = [n for n, days in enumerate(zip(best.days, other.days, strict=True)) if days[0] != days[1]]
        is_rival = other.readable >= best.readable and best.fit - other.fit < CLEAR_LEAD * len(differ)
        if is_rival and (best.is_borne_out or (best.fit and other.seasons <= best.seasons)):
            n, mend = differ[0], f"Add --dates {best.calendar.order} or --dates {other.calendar.order}"
            if other.calendar.year != best.calendar.year:
                mend = "Put the year in the file's name"
            elif other.calendar.order == best.calendar.order:
                mend = "Write its date, time and zone in one cell, as 2019-04-06T02:15Z"
            written = quoted(f"{sample['date'].iloc[n]} {sample['start'].iloc[n]}".strip())
            raise ArenaError(
                f"{where}, row {sample.index[n]}: {written} could be a game of {best.days[n]} or of {other.days[n]}, "
                f"and the schedule does not settle it. {mend}."
            )


def _year_named(titles: list[str]) -> int | None:
    for title in [PurePath(titles[0]).name.rpartition("[")[2], PurePath(titles[0]).name, *titles[1:]]:
        if len(years := set(re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", title))) == 1:
            return int(years.pop())
    return None
