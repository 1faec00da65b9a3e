"""Retrieval: for each game, the handful of recent items that a judge should see.

An item is a candidate for a club when it names the club or one of its players. Candidates are ranked by how they
name it, by how near they are in pgvector to the club's question, by whether they report an absence, and by whether
they came after the club's last game. Nothing in the ranking depends on the hour, so a bundle changes only with
the news.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

import psycopg
from psycopg.rows import class_row

from features.clubs import CLUBS
from news.judges.findings import Event, findings_of
from news.judges.matchup import Matchup, Side
from news.judges.rules import clubs_of
from news.players.names import ClubMention, clubs_named, name_key, people_named, players_placed
from news.players.rosters import Player, Rosters
from news.retrieval.vectors import similarities
from news.sources.articles import ITEM_COLUMNS, Item
from news.sources.feeds import TRANSACTIONS
from news.sources.sports import SHARED_NICKNAMES
from news.wording import unaccented

PER_CLUB = 4
# Back to before a club's last game, over an off day.
RECENT = timedelta(hours=72)
# An article that files a player under a club is believed for this long.
FILING_HOLDS = timedelta(days=60)
# A feed that was read within this time makes an empty bundle a quiet day, and not a blind one.
READING_HOLDS = timedelta(hours=20)

OWN, NAMED, IN_PASSING = 0.5, 0.25, 0.0
ABSENCE, SINCE_LAST_GAME, NO_VECTOR = 0.5, 0.5, 0.35


def could_read_news(conn: psycopg.Connection[Any], moment: datetime) -> bool:
    query = """SELECT EXISTS (SELECT FROM news_readings WHERE read_at > %(since)s AND read_at <= %(moment)s)
                   OR EXISTS (SELECT FROM articles WHERE known_at > %(since)s AND known_at <= %(moment)s)"""
    return conn.execute(query, {"since": moment - READING_HOLDS, "moment": moment}).fetchall()[0][0]


class ArticleIndex:
    """The articles of a span of time, read once. Each question to it takes a moment, and sees nothing later."""

    def __init__(self, conn: psycopg.Connection[Any], model: str | None, first: datetime, last: datetime) -> None:
        self._conn, self._model = conn, model
        self._rosters: tuple[Sequence[Player], list[Any], Rosters] | None = None
        recent = f"""SELECT {ITEM_COLUMNS} FROM articles WHERE known_at BETWEEN %s AND %s
                     ORDER BY known_at, article"""
        self._items = conn.cursor(row_factory=class_row(Item)).execute(recent, [first - RECENT, last]).fetchall()
        self.is_empty = not self._items
        filed = conn.execute(
            """SELECT player, club, title, known_at, source FROM articles
               WHERE known_at BETWEEN %s AND %s AND (sport = 'baseball' OR (sport = 'unsure' AND player IS NOT NULL))
               ORDER BY known_at, article""",
            [first - FILING_HOLDS, last],
        )
        self._filings = [
            (*placed, known_at, title if source == TRANSACTIONS else "")
            for player, club, title, known_at, source in filed
            for placed in filed_in(title, player, club)
        ]

    def rosters_at(self, moment: datetime, players: Sequence[Player]) -> Rosters:
        """The players, each with the club that the latest word gave him."""
        moment = _plain(moment)
        oldest = moment - FILING_HOLDS
        filings = [filing for filing in self._filings if oldest <= filing[2] <= moment]
        if not self._rosters or self._rosters[:2] != (players, filings):
            self._rosters = players, filings, Rosters(players)
            for filing in filings:
                self._rosters[2].place(*filing)
        return self._rosters[2]

    def bundle(self, matchup: Matchup, moment: datetime, rosters: Rosters) -> list[Item]:
        """The game's items, newest first."""
        moment = _plain(moment)
        since = max(_plain(matchup.starts_at or moment), moment) - RECENT
        latest = {item.story: item for item in self._items if since <= item.known_at <= moment}
        items = [item for item in latest.values() if item.sport != "other" and item.published_at >= since]
        ties = {
            (item, side): tie
            for side in matchup.sides.values()
            for item in items
            if (tie := tie_to(item, side, rosters)) is not None
        }
        near = similarities(self._conn, self._model, [(item.article, side.club) for item, side in ties]) if ties else {}
        chosen: set[Item] = set()
        for side in matchup.sides.values():
            scores = {
                item: tie + near.get((item.article, side.club), NO_VECTOR) + _newness(item, side)
                for (item, tied_to), tie in ties.items()
                if tied_to == side
            }
            chosen.update(sorted(scores, key=lambda item: (-scores[item], -item.article))[:PER_CLUB])
        return sorted(chosen, key=lambda item: (item.published_at, item.article), reverse=True)


def filed_in(title: str, player: str | None, club: str | None) -> list[tuple[str, str]]:
    """The names that an item puts with a club."""
    return [(player, club)] if player and club else players_placed(unaccented(title))


def _plain(moment: datetime) -> datetime:
    """pandas' moments are much slower to compare."""
    return datetime.combine(moment.date(), moment.timetz())


def _newness(item: Item, side: Side) -> float:
    return SINCE_LAST_GAME if side.last_played_at is None or item.known_at >= side.last_played_at else 0


@lru_cache(maxsize=4096)
def _names_in(item: Item) -> tuple[list[ClubMention], list[str], list[str]]:
    """The headline's clubs, the headline's people, and the full names near the top of the summary."""
    title = unaccented(item.title)
    below = [person.name for person in people_named(unaccented(item.summary[:250])) if len(name_key(person.name)) > 1]
    return clubs_named(title), [person.name for person in people_named(title)], below


def tie_to(item: Item, side: Side, rosters: Rosters) -> float | None:
    """How closely the item is tied to the club, or None if it is not."""
    if item.club and item.player and item.club != side.club and not findings_of(item):
        return None
    clubs, people, below = _names_in(item)
    named = [mention for mention in clubs if mention.club == side.club]
    headlined = [name for name in people if any(p.club == side.club for p in rosters.named(name, side.club))]
    in_full = any(len(name_key(name)) > 1 for name in headlined)
    if item.sport == "unsure" and item.club != side.club:
        # With no word of baseball in it, a shared nickname or a surname needs the other to bear it out.
        by_nickname = any(mention.by_nickname for mention in named)
        if not (in_full or (by_nickname and (headlined or side.club not in SHARED_NICKNAMES))):
            return None
    events = {finding.event for finding in findings_of(item) if side.club in clubs_of(finding, item, rosters)}
    if events:
        # A return counts for half, as does a day off: it is shown chiefly to overrule the absence before it.
        return OWN + (ABSENCE / 2 if events <= {Event.CLEARED, Event.NOT_STARTING} else ABSENCE)
    if item.club == side.club:
        return OWN
    # "Scratched from his start in Detroit" is about one of the two clubs that play there.
    if f" in {CLUBS[side.club].city}" in item.title and any(not finding.club for finding in findings_of(item)):
        return NAMED + ABSENCE / 2
    if item.club and item.player:
        return None
    if in_full or any(not mention.is_opponent for mention in named):
        return NAMED
    is_below = any(player.club == side.club for name in below for player in rosters.named(name))
    return IN_PASSING if named or is_below or (headlined and not clubs) else None
