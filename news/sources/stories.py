"""Storing articles so that a story that is syndicated or edited stays one story.

Two items are one story when they share an address and are about the same thing, or appear within two days of each
other under one headline or with one summary. An edit is kept as a new wording that is known from when it was seen.
"""

import hashlib
import re
from bisect import bisect, insort
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import timedelta
from operator import attrgetter
from typing import Any

import psycopg
from psycopg.rows import class_row

from news.players.names import name_key, people_named
from news.sources.articles import ITEM_COLUMNS, Article, Item, as_item
from news.wording import unaccented, words

# "Resting Sunday" comes round every week, and is a new story each time.
SYNDICATION = timedelta(days=2)
# Of the items that share its headline, address or summary, an item is compared with so many on either side in time.
NEIGHBOURS = 10
PUBLISHED = attrgetter("published_at")
TRACKING = re.compile(r"(?<=[?&])(?:utm_\w+|partnerid|ref|cmpid|fbclid|gclid)=[^&]*&?|#.*|^https?://(?:www\.)?", re.I)
# RotoWire links every note on a player to his page, which is no story's address.
PLAYER_PAGE = re.compile(r"/player(?:/|\.php)")
OUTLET = re.compile(r" [-|] (?:[A-Z][\w.&']* ?){1,4}$")


@dataclass
class Tally:
    new: int = 0
    edited: int = 0
    known: int = 0
    other_sports: int = 0

    def __str__(self) -> str:
        others = f" ({self.other_sports:,} of other sports, which no judge sees)" if self.other_sports else ""
        return f"{self.new:,} new stories{others}, {self.edited:,} edited, {self.known:,} known already"


def store_articles(conn: psycopg.Connection[Any], articles: Iterable[Article]) -> Tally:
    """Add what is new, all of it or none. Safe to repeat, and to run twice at once."""
    arriving = sorted(articles, key=lambda article: article.seen_at)
    items = [as_item(article, 0) for article in arriving]
    keys = [_story_keys(item) for item in items]
    tally = Tally()
    with conn.transaction(), conn.cursor(row_factory=class_row(Item)) as cursor:
        conn.execute("SELECT pg_advisory_xact_lock(hashtext('articles'))")
        [(number,)] = conn.execute("SELECT coalesce(max(article), 0) FROM articles")
        told: dict[str, list[Item]] = defaultdict(list)
        alike = f"""SELECT {ITEM_COLUMNS} FROM articles WHERE story IN (
            SELECT story FROM unnest(%s::text[]) key JOIN articles ON story_keys @> ARRAY[key]) ORDER BY article"""
        for stored in cursor.execute(alike, [list({key for some in keys for key in some})]):
            for key in (*_story_keys(stored), _wording(stored)):
                insort(told[key], stored, key=PUBLISHED)
        rows = []
        for article, item, own_keys in zip(arriving, items, keys, strict=True):
            is_dated = article.published_at is not None
            near = [old for key in (*own_keys, _wording(item)) for old in _neighbours(told[key], item)]
            same = [old for old in near if _same_story(old, item, is_dated)]
            if same and not _adds_words(same, item):
                tally.known += 1
                continue
            number += 1
            if same:
                tally.edited += 1
                item = _as_edit(item, max(same, key=lambda old: old.article), number, is_dated)
            else:
                tally.new += 1
                tally.other_sports += item.sport == "other"
                item = replace(item, article=number, story=number)
            rows.append([*vars(item).values(), own_keys])
            for key in (*own_keys, _wording(item)):
                insort(told[key], item, key=PUBLISHED)
        with conn.cursor().copy(f"COPY articles ({ITEM_COLUMNS}, story_keys) FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
    return tally


def _wording(item: Item) -> str:
    """A key by which the very same item is found, however many others share its headline."""
    return f"{item.url}\n{item.title}\n{item.summary}"


def _neighbours(told: list[Item], item: Item) -> list[Item]:
    at = bisect(told, item.published_at, key=PUBLISHED)
    return told[max(0, at - NEIGHBOURS) : at + NEIGHBOURS]


def _address(item: Item) -> str:
    return "" if PLAYER_PAGE.search(item.url) else TRACKING.sub("", item.url).rstrip("?&/")


def _headline(item: Item) -> list[str]:
    return words(OUTLET.sub("", unaccented(item.title)))


def _story_keys(item: Item) -> list[str]:
    summary = words(item.summary)
    parts = [_address(item), " ".join(_headline(item)) or item.title, " ".join(summary) if len(summary) >= 12 else ""]
    return [hashlib.sha256(part.encode()).hexdigest()[:20] for part in parts if part]


def _overlap(one: str, other: str) -> float:
    first, second = set(words(one)), set(words(other))
    return len(first & second) / max(1, min(len(first), len(second)))


def _same_story(old: Item, new: Item, is_dated: bool) -> bool:
    """For two items that share an address, a headline or a summary."""
    if old.player and new.player and name_key(old.player) != name_key(new.player):
        return False
    if _address(new) and _address(old) == _address(new):
        # A live blog's address, or a careless feed's, serves one story after another.
        return bool(_surnames(old) & _surnames(new)) or (
            max(_overlap(old.title, new.title), _overlap(old.summary, new.summary)) >= 0.5
        )
    if not is_dated and (old.url, old.title, old.summary) == (new.url, new.title, new.summary):
        return True
    if abs(old.published_at - new.published_at) > SYNDICATION:
        return False
    # "Out of the lineup again" on two days running is two stories, which their summaries tell apart.
    return not (old.summary and new.summary) or (
        _overlap(old.summary, new.summary) >= 0.6 and _weekday(old) == _weekday(new)
    )


def _surnames(item: Item) -> set[str]:
    return {key[-1] for person in people_named(unaccented(item.title)) if (key := name_key(person.name))}


def _weekday(item: Item) -> str | None:
    return next((word for word in words(item.summary) if word.endswith("day")), None)


def _adds_words(same: list[Item], new: Item) -> bool:
    """Whether it says something that no wording of its story has. A copy that is cut short does not."""
    summary = " ".join(words(new.summary))
    for old in same:
        is_copy = _address(old) != _address(new)
        if (is_copy or _headline(old) == _headline(new)) and summary in " ".join(words(old.summary)):
            return False
    return True


def _as_edit(item: Item, before: Item, number: int, is_dated: bool) -> Item:
    return replace(
        item,
        article=number,
        story=before.story,
        first_seen_at=before.first_seen_at,
        known_at=max(item.known_at, before.known_at),
        published_at=item.published_at if is_dated else before.published_at,
        club=item.club or before.club,
        player=item.player or before.player,
    )
