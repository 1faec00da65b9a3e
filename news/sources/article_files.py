"""JSON Lines of articles, plain or labelled. A file is read whole or refused with the line and the cause."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import PurePath
from typing import Any, TypeVar

from features.clubs import find_club
from news.sources.articles import Article, read_moment
from news.wording import one_line, without_markup

T = TypeVar("T")

MAX_BYTES = 64_000_000
MAX_ROWS = 100_000
LABELS = ("silent", "reduce", "veto")
FIELDS = {
    "title": ("title", "headline"),
    "summary": ("summary", "description", "text", "body", "content"),
    "published": ("published", "publishedat", "pubdate", "date"),
    "seen_at": ("seenat", "firstseenat"),
    "url": ("url", "link"),
    "source": ("feed", "source"),
    "team": ("team", "club"),
    "player": ("player",),
    "label": ("label",),
}
BETWEEN_OBJECTS = re.compile(r"[\s,\[\]\ufeff]*")


class ArticleFileError(ValueError):
    """A file of articles can't be read."""


@dataclass(frozen=True)
class Labelled:
    """Does the article hurt `club` in its next game? The article itself is filed under nobody."""

    article: Article
    club: str
    label: str


def read_articles(data: bytes, where: str, now: datetime) -> list[Article]:
    """Each is known from its `seen_at`, else from when it was published, else from now."""
    return _read(
        data, where, lambda row: _article(row, where, now, find_club(_text(row, "team")), _text(row, "player"))
    )


def read_labelled(data: bytes, where: str, now: datetime) -> list[Labelled]:
    def labelled(row: Mapping[str, Any]) -> Labelled:
        label, team = _text(row, "label").lower(), _text(row, "team")
        if label not in LABELS:
            raise ValueError(f"its label is {label[:30]!r}. Write silent, reduce or veto")
        if not (club := find_club(team)):
            raise ValueError(f"its team {team[:30]!r} is not one MLB club. Write a name such as Chicago Cubs")
        return Labelled(_article(row, where, now, None, ""), club, label)

    return _read(data, where, labelled)


def _read(data: bytes, where: str, make: Callable[[Mapping[str, Any]], T]) -> list[T]:
    if len(data) > MAX_BYTES:
        raise ArticleFileError(f"{where} is larger than {MAX_BYTES // 1_000_000} MB. Split it.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ArticleFileError(f"{where} is not UTF-8 text. Save it again as UTF-8.") from None
    # One object after another: that reads JSON Lines, and also the same objects pretty-printed or in an array.
    rows: list[tuple[int, Any]] = []
    decoder, at = json.JSONDecoder(strict=False), 0
    while (gap := BETWEEN_OBJECTS.match(text, at)) and (start := gap.end()) < len(text):
        if len(rows) == MAX_ROWS:
            raise ArticleFileError(f"{where} has more than {MAX_ROWS:,} items. Split it.")
        try:
            row, at = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            raise _refusal(where, text, start, "it is not JSON. Write one JSON object on each line") from None
        rows.append((start, row))
    if not rows:
        raise ArticleFileError(f"{where} has no items. Write one JSON object on each line.")
    made = []
    for start, row in rows:
        try:
            if not isinstance(row, dict):
                raise ValueError('it is not an object. Write {"title": ..., "published": ...}')
            made.append(make({re.sub(r"[\W_]", "", key).lower(): value for key, value in row.items()}))
        except ValueError as error:
            raise _refusal(where, text, start, str(error)) from None
    return made


def _refusal(where: str, text: str, at: int, cause: str) -> ArticleFileError:
    line = len(re.findall(r"\r\n?|\n", text[:at])) + 1
    return ArticleFileError(f"{where}, line {line}: {cause}.")


def _text(row: Mapping[str, Any], field: str) -> str:
    value = next((row[key] for key in FIELDS[field] if row.get(key) not in (None, "")), "")
    if field == "source" and isinstance(value, dict):
        value = value.get("name") or ""
    if isinstance(value, dict | list):
        raise ValueError(f"its {field} is not text")
    return one_line(str(value), 10_000)


def _article(row: Mapping[str, Any], where: str, now: datetime, club: str | None, player: str) -> Article:
    title = without_markup(_text(row, "title")).strip()
    if not title:
        raise ValueError('it has no title. Give each item a "title"')
    published, seen = _moment(row, "published"), _moment(row, "seen_at")
    summary, source = without_markup(_text(row, "summary")), _text(row, "source") or PurePath(where).name
    return Article(title, summary, seen or published or now, published, source, _text(row, "url"), club, player or None)


def _moment(row: Mapping[str, Any], field: str) -> datetime | None:
    text = _text(row, field)
    try:
        return read_moment(text, UTC) if text else None
    except ValueError:
        raise ValueError(f"can't read its {field} {text[:40]!r}. Write 2026-05-01T15:00:00Z or 2026-05-01") from None
