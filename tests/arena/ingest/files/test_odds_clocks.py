"""Clubs meet on several days running, so a time or a date from another clock must not find the next day's game."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from arena.errors import ArenaError
from tests.arena.ingest.files.samples import quotes, read

EASTERN = ZoneInfo("America/New_York")
MEETINGS = [("BOS", "NYA"), ("MIA", "PHI"), ("DET", "CLE"), ("TOR", "BAL"), ("ATL", "NYN")]
# Two weekends' series, all in the East: two nights and an afternoon each.
GAMES = [
    (datetime(2019, 6, friday, tzinfo=EASTERN) + timedelta(days=day, hours=hour, minutes=10), away, home)
    for friday in (7, 14)
    for day, hour in enumerate((20, 21, 13))
    for away, home in MEETINGS
]


@pytest.fixture
def series(week):
    rows = "".join(
        f"\n{home}{at:%Y%m%d}0,{away},{home},,{at:%Y%m%d},0,{at:%I:%M%p},night,regular,1,0," for at, away, home in GAMES
    )
    read(week, f"gid,visteam,hometeam,site,date,number,starttime,daynight,gametype,vruns,hruns,suspend{rows}")
    return week


def odds(zone, written, games=GAMES):
    """Each game's away price is 100 and its day of the month."""
    rows = "".join(
        f"\n{at.astimezone(ZoneInfo(zone)):{written}},{away},{home},{100 + at.day},-130" for at, away, home in games
    )
    return f"{'Date,Time' if ',' in written else 'Date'},Away,Home,Away ML,Home ML{rows}"


def days_priced(arena):
    return sorted((int(key[0][8:10]), round(quote[2] * 100) - 200) for key, quote in quotes(arena.conn).items())


@pytest.mark.parametrize(
    ("zone", "written"),
    [
        ("America/New_York", "%Y-%m-%d %-I:%M"),
        ("UTC", "%Y-%m-%d,%-H:%M"),
        ("Europe/Berlin", "%Y-%m-%d,%H:%M"),
        ("Asia/Shanghai", "%Y-%m-%d %H:%M"),
    ],
)
def test_the_schedule_settles_the_day_of_a_time_with_no_zone(series, zone, written):
    read(series, odds(zone, written))
    assert days_priced(series) == [(at.day, at.day) for at, *_ in GAMES]


def test_dates_alone_that_run_a_day_late_are_named_and_a_rain_out_is_not(series):
    with pytest.raises(ArenaError, match=r"row 12: '2019-06-10 BOS at NYY' seems to be the game of 2019-06-09"):
        read(series, odds("Australia/Sydney", "%Y-%m-%d"))
    report = read(series, odds("America/New_York", "%Y-%m-%d", GAMES[3:]) + "\n2019-06-10,BOS,NYY,100,-130")
    assert (report.matched, str(report.set_aside[0]).endswith("no such game on that day")) == (27, True)
