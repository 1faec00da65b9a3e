"""An article as it arrives, and as it is stored."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from dateutil.parser import parse
from pydantic import TypeAdapter

from news.players.names import filed_under
from news.sources.sports import sport_of
from news.wording import one_line, unaccented, words

MAX_TITLE, MAX_SUMMARY, MAX_URL = 400, 1200, 1000
# An item dated only by its day may tell of that day's games, so it is known once the day is over on the West Coast.
WHOLE_DAY = timedelta(hours=32)
ZONE_HOURS = {"UT": 0, "EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}
# A part that a date lacks is taken from each of these in turn, so the two readings differ in it.
FILLERS = datetime(2000, 1, 1, 0, tzinfo=UTC), datetime(2004, 3, 3, 1, tzinfo=UTC)
UNIX_TIME = TypeAdapter(datetime)


@dataclass(frozen=True)
class Article:
    """An item as it arrives. `club` and `player` say whom its source files it under."""

    title: str
    summary: str
    seen_at: datetime
    published_at: datetime | None = None
    source: str = ""
    url: str = ""
    club: str | None = None
    player: str | None = None


@dataclass(frozen=True)
class Item:
    """One stored wording of a story."""

    article: int
    story: int
    first_seen_at: datetime
    known_at: datetime
    published_at: datetime
    source: str
    url: str
    title: str
    summary: str
    club: str | None
    player: str | None
    sport: str


ITEM_COLUMNS = ", ".join(Item.__dataclass_fields__)


def read_moment(text: str, zone: tzinfo | None) -> datetime:
    """In UTC. `zone` is that of a text which names none. A date that lacks a part, or reads two ways as 01/05/2026
    does, is a ValueError and never a guess."""

    def zone_of(name: str | None, seconds_east: int | None) -> tzinfo | int | None:
        return seconds_east if seconds_east is not None else ZONE_HOURS[name] * 3600 if name else zone

    if len(text) > len("20260501") and text.replace(".", "", 1).isdecimal():
        text = UNIX_TIME.validate_python(text).isoformat()
    text = re.sub(r"(?:GMT|UTC)(?=[+-])", "", text[:80])  # dateutil would take GMT-4 for four hours east
    with suppress(ArithmeticError, KeyError):
        one = parse(text, default=FILLERS[0], tzinfos=zone_of)
        other = parse(text, default=FILLERS[1], tzinfos=zone_of, dayfirst=not text[:4].isdecimal())
        if one.tzinfo and one.date() == other.date() and 1900 <= one.year <= 2200:
            return one.astimezone(UTC) + (WHOLE_DAY if one.hour != other.hour else timedelta())
    raise ValueError(f"{text!r} is not one moment")


def as_item(article: Article, number: int) -> Item:
    """The article as the first wording of a story."""
    title, summary = one_line(article.title, MAX_TITLE), one_line(article.summary, MAX_SUMMARY)
    url = one_line(article.url, MAX_URL) if article.url.lower().startswith(("http://", "https://")) else ""
    club, player, _ = filed_under(unaccented(title)) or (article.club, article.player, "")
    return Item(
        article=number,
        story=number,
        first_seen_at=article.seen_at,
        known_at=article.seen_at,
        published_at=min(article.published_at or article.seen_at, article.seen_at),
        source=one_line(article.source, 200),
        url=url,
        title=title,
        summary="" if words(summary) == words(title) else summary,
        club=club,
        player=player and one_line(player, 80),
        sport=sport_of(title, summary, url),
    )
