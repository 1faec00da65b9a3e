"""What the news services send, as articles: RSS and Atom, MLB's transactions, and NewsAPI."""

import io
import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

import feedparser
from pydantic import AliasPath, AwareDatetime, BaseModel, Field

from features.clubs import CLUBS, find_club
from news.sources.articles import WHOLE_DAY, Article, read_moment
from news.wording import without_markup

DEFAULT_FEEDS = (
    "https://www.mlb.com/feeds/news/rss.xml",
    "https://www.espn.com/espn/rss/mlb/news",
    "https://www.cbssports.com/rss/headlines/mlb/",
    "https://www.rotowire.com/rss/news.php?sport=MLB",
    "https://www.mlbtraderumors.com/feed",
)
TRANSACTIONS = "MLB transactions"
MAX_FEED_BYTES = 4_000_000
MAX_FEED_ITEMS = 1000
FASTEST_POLL, SLOWEST_POLL = timedelta(minutes=5), timedelta(hours=1)
BY_NAME = {club.name: code for code, club in CLUBS.items()}
BY_MLB_ID: dict[int | str | None, str] = {club.mlb_id: code for code, club in CLUBS.items()}


class FeedError(ValueError):
    """The reply is not a feed."""


def read_feed(body: bytes, source: str, now: datetime) -> list[Article]:
    """Every item that can be made out; feedparser forgives a wrong encoding and loose XML."""
    try:
        # Given bytes or text, feedparser would try them as a file's name or an address.
        feed = feedparser.parse(io.BytesIO(body), sanitize_html=False, resolve_relative_uris=False)
    except Exception:  # on damaged XML it lets out whatever its parsers raise
        raise FeedError("answered with a feed that is too damaged to read.") from None
    if not feed.entries and (feed.bozo or not feed.get("version")):
        raise FeedError("answered with something that is not an RSS or Atom feed.")
    articles = []
    for entry in feed.entries[:MAX_FEED_ITEMS]:
        summary = without_markup(str(entry.get("summary") or "")).strip()
        title = without_markup(str(entry.get("title") or "")).strip() or summary
        clubs = {BY_NAME[tag["term"]] for tag in entry.get("tags", []) if tag.get("term") in BY_NAME}
        club = clubs.pop() if len(clubs) == 1 else None
        if title:
            articles.append(Article(title, summary, now, _dated(entry), source, str(entry.get("link") or ""), club))
    return articles


def _dated(entry: Any) -> datetime | None:
    # RotoWire writes "6:21:00 PM PDT". feedparser's own reading takes the PM for a zone, and is 19 hours early.
    try:
        return read_moment(str(entry.get("published") or ("updated" in entry and entry["updated"])), zone=None)
    except ValueError:
        return None


def poll_interval(articles: Sequence[Article], now: datetime) -> timedelta:
    """A quarter of the time that a feed's items span. After a quiet night news comes in a burst, so it is also no
    more than a minute for each item that the feed holds."""
    if not articles:
        return SLOWEST_POLL
    span = now - min((article.published_at for article in articles if article.published_at), default=now - WHOLE_DAY)
    return max(FASTEST_POLL, min(span / 4, timedelta(minutes=len(articles)), SLOWEST_POLL))


class _Transaction(BaseModel):
    day: date | None = Field(None, alias="date")
    description: str = ""
    player: str | None = Field(None, validation_alias=AliasPath("person", "fullName"))
    to_team: int | str | None = Field(None, validation_alias=AliasPath("toTeam", "id"))
    from_team: int | str | None = Field(None, validation_alias=AliasPath("fromTeam", "id"))


class _Transactions(BaseModel):
    transactions: list[_Transaction]


def read_transactions(reply: Any, source: str, now: datetime) -> list[Article]:
    """The moves that a major-league club made. Most of the reply is about farm clubs and colleges."""
    articles = []
    for move in _Transactions.model_validate(reply).transactions:
        clubs = [BY_MLB_ID[team] for team in (move.to_team, move.from_team) if team in BY_MLB_ID]
        is_a_club_s = find_club(re.split(" [a-z]", move.description)[0]) in clubs
        if (is_a_club_s or (clubs and "suspended" in move.description)) and "minor league" not in move.description:
            published = datetime.combine(move.day, time(), UTC) + WHOLE_DAY if move.day else None
            articles.append(Article(move.description, "", now, published, source, "", clubs[0], move.player))
    return articles


class _Story(BaseModel):
    title: str | None = None
    description: str | None = None
    url: str | None = None
    published_at: AwareDatetime | None = Field(None, alias="publishedAt")
    source: str | None = Field(None, validation_alias=AliasPath("source", "name"))


class _Stories(BaseModel):
    articles: list[_Story]


def read_newsapi(reply: Any, source: str, now: datetime) -> list[Article]:
    return [
        Article(
            without_markup(story.title),
            without_markup(story.description or ""),
            now,
            story.published_at,
            story.source or source,
            story.url or "",
        )
        for story in _Stories.model_validate(reply).articles
        if story.title and story.title != "[Removed]"
    ]
