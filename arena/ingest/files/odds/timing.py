"""When each price counts as known, and setting aside those from after first pitch."""

import re
from datetime import UTC, datetime

import pandas as pd

from arena.context import Arena
from arena.errors import ArenaError
from arena.ingest.files.cells import each, is_nothing, quoted
from arena.ingest.files.dates import read_clock, read_day
from arena.ingest.files.odds.calendar import Calendar
from arena.ingest.files.odds.columns import Columns
from arena.ingest.files.odds.contents import TRUE
from arena.ingest.files.odds.headings import Heading
from arena.ingest.files.odds.schedule import NEAR_START
from arena.ingest.files.report import Report
from memory.frames import read_frame

IN_PLAY = re.compile(r"\b(top|bot|bottom|mid|middle|end|live|in.?progress|in.?play|suspended)\b", re.IGNORECASE)


def quoted_moments(columns: Columns, calendar: Calendar, cells: pd.Series, *, strict: bool = True) -> pd.Series:
    """The moments in cells of the `quoted at` column. One that is no moment is refused, or else is NaT."""
    times = columns.find(Heading("quoted at"))

    def moment(text: str) -> datetime | None:
        if times is None or is_nothing(text):
            return None
        day, clock = read_day(text, calendar.order, calendar.year), read_clock(text)
        if day and clock and (zone := clock.tzinfo or times.meaning.zone):
            return datetime.combine(day, clock, zone).astimezone(UTC)
        if not strict:
            return None
        raise ArenaError(
            f"{columns.where}: {quoted(text)} under {quoted(times.written)} is not a moment with its time zone, so "
            "it can't show that a price came before first pitch. Add --map 'COLUMN=quoted at UTC' (or ET), "
            "or --map 'COLUMN=ignore' if these are closing prices."
        )

    return each(cells, moment, "datetime64[us, UTC]")


def before_first_pitch(
    arena: Arena, quotes: pd.DataFrame, columns: Columns, calendar: Calendar, report: Report
) -> pd.DataFrame:
    """With `known_at`: the file's own time for a quote, or else its game's morning or late moment.

    Nothing is known later than it was read, so an untimed price of a game that is still to come is of this moment.
    """
    query = """SELECT game_id, morning_at, late_at, starts_at, start_is_estimate, scheduled_innings,
                      status = 'scheduled' AND starts_at > %s AS is_to_come FROM games WHERE game_id = ANY(%s)"""
    now = arena.now()
    games = read_frame(arena.conn, query, [now, quotes["game_id"].unique().tolist()])
    quotes = quotes.join(games.set_index("game_id"), "game_id")
    is_live = each(columns.cells(Heading("status")), lambda text: bool(IN_PLAY.search(text)), bool)
    is_live |= columns.cells(Heading("is live")).str.casefold().isin(TRUE)
    is_open = quotes["stamp"] == "morning"
    quoted_at = quoted_moments(columns, calendar, quotes["quoted"])
    quoted_at = quoted_at.mask(quoted_at.isna() & ~is_open & quotes["is_to_come"], now)
    quotes["known_at"] = quoted_at.fillna(quotes["morning_at"].where(is_open, quotes["late_at"]))
    quotes["stamp"] = quotes["stamp"].mask(quoted_at.notna(), "fetched")
    in_play = (~is_open & quotes["row"].isin(is_live.index[is_live])) | (quoted_at >= quotes["starts_at"])
    quotes = report.keep(quotes, in_play, "in-play: taken after first pitch", "prices")
    is_early = quotes["is_to_come"] & (quotes["known_at"] > now)
    reason = "timed later than now, or an opening price ahead of its game's morning"
    quotes = report.keep(quotes, is_early, reason, "prices")
    is_near = (quotes["stamp"] == "fetched") & (quotes["known_at"] > quotes["starts_at"] - NEAR_START)
    reason = "perhaps in-play: taken close to a first pitch whose time is only an estimate"
    return report.keep(quotes, is_near & quotes["start_is_estimate"], reason, "prices")
