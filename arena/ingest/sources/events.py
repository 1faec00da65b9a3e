"""A price service's events, and which of our games each one is.

No price service knows MLB's ids, so an event is matched by its clubs, its day and its start. Games and events that
have begun take part in the matching, so that an opener's in-play prices can't be taken for the second game's.
So does a suspended game on the day that it goes on.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from functools import cache
from itertools import combinations
from typing import Any, TypeVar

import pandas as pd

from arena.context import DAY_STARTS
from arena.db.connection import Connection
from arena.facts.quotes import QUOTE_COLUMNS
from arena.ingest.pitchers import find_pitcher, named_starters
from features.clubs import find_club
from models.markets.declared import MARKETS
from models.markets.exchanges import SIZES

# Further apart than this, an event is some other game of the same day that the schedule does not show yet.
FURTHEST = timedelta(hours=3)


@dataclass(frozen=True)
class Quote:
    book: str
    market: str
    line: float | None  # the home club's handicap, or the total
    first_price: float
    second_price: float
    quoted_at: datetime | None = None
    subject: str | None = None  # a pitcher or a club, as the service names it
    first_size_cents: float | None = None  # what an exchange has on offer
    second_size_cents: float | None = None

    @property
    def is_whole(self) -> bool:
        """Both prices are numbers, and the line is one on which a bet can be graded."""
        has_line = self.line is None or (abs(self.line) < 100 and (2 * self.line).is_integer())
        return bool(self.book) and has_line and all(1 < p < 1e4 for p in (self.first_price, self.second_price))


@dataclass(frozen=True)
class Event:
    home: str
    away: str
    starts_at: datetime
    has_started: bool
    quotes: list[Quote]
    id: str = ""  # the service's own


@dataclass(frozen=True)
class Fixture:
    """One of our games."""

    game_id: str
    home: str
    away: str
    starts_at: datetime
    start_is_estimate: bool
    is_open: bool  # it is to be played today, and has not begun


Match = TypeVar("Match", Event, Fixture)


def shared_line(market: str, first: float | None, second: float | None) -> float | None:
    """The first side's line. It is NaN, and no quote is whole with it, unless the second side's agrees."""
    if not MARKETS[market].lines:
        return None
    sign = 1 if MARKETS[market].is_over_under else -1
    return first if first is not None and second == sign * first else math.nan


def pregame_quotes(events: Iterable[Event], games: Iterable[Fixture], source: str, now: datetime) -> pd.DataFrame:
    """Rows of `quotes` for the open games. Subjects are still names: see `with_subject_ids`."""
    rows: list[dict[str, Any]] = []
    for event, game in matched(events, games):
        if game.is_open and game.starts_at > now and not event.has_started:
            for quote in (quote for quote in event.quotes if quote.is_whole):
                ours = quote if event.home == game.home else _from_the_other_side(quote)
                times = {"known_at": now, "quoted_at": min(quote.quoted_at or now, now).astimezone(UTC)}
                rows.append(vars(ours) | times | {"game_id": game.game_id, "stamp": "fetched", "source": source})
    types = {"line": "float64", "known_at": "datetime64[us, UTC]", "quoted_at": "datetime64[us, UTC]"}
    return pd.DataFrame(rows, columns=[*QUOTE_COLUMNS, "subject", *SIZES]).astype(
        types | dict.fromkeys(SIZES, "float64")
    )


def with_subject_ids(conn: Connection, quotes: pd.DataFrame) -> pd.DataFrame:
    """With an id for each subject's name. A quote on somebody who is not its game's starter or club is dropped."""
    needs_one = quotes["market"].map(lambda name: bool(MARKETS[name].subject)).astype(bool)
    named = quotes.loc[needs_one, ["game_id", "market", "subject"]].fillna("")
    starters = named_starters(conn, set(named["game_id"]))
    query = "SELECT game_id, ARRAY[home, away] FROM games WHERE game_id = ANY(%s)"
    clubs = dict(conn.execute(query, [list(set(named["game_id"]))]).fetchall())

    @cache
    def subject(game_id: str, market: str, name: str) -> str | None:
        if MARKETS[market].subject == "pitcher":
            return find_pitcher(name, starters[game_id])
        return club if (club := find_club(name)) in clubs[game_id] else None

    ids = pd.Series([subject(*row) for row in named.itertuples(index=False)], named.index, "str")
    quotes = quotes.assign(subject=ids)
    return quotes[~needs_one | quotes["subject"].notna()]


def matched(events: Iterable[Event], games: Iterable[Fixture]) -> Iterator[tuple[Event, Fixture]]:
    games_by_meeting = _by_meeting(games)
    for meeting, listed in _by_meeting(events).items():
        yield from _pairs(listed, games_by_meeting.get(meeting, []))


def _by_meeting(matches: Iterable[Match]) -> dict[tuple[date, frozenset[str]], list[Match]]:
    meetings = defaultdict(list)
    for match in sorted(matches, key=lambda match: match.starts_at):
        day = (match.starts_at.astimezone(UTC) - DAY_STARTS).date()
        meetings[day, frozenset((match.home, match.away))].append(match)
    return meetings


def _pairs(events: Sequence[Event], games: Sequence[Fixture]) -> Iterator[tuple[Event, Fixture]]:
    """The pairing that keeps both in order of start, and has the starts nearest."""
    count = min(len(events), len(games))
    pairings = (
        list(zip(some_events, some_games, strict=True))
        for some_events in combinations(events[:8], count)
        for some_games in combinations(games, count)
    )
    nearest = min(pairings, key=lambda pairs: sum((abs(e.starts_at - g.starts_at) for e, g in pairs), timedelta()))
    return ((e, g) for e, g in nearest if g.start_is_estimate or abs(e.starts_at - g.starts_at) <= FURTHEST)


def _from_the_other_side(quote: Quote) -> Quote:
    """At a neutral park, a book may have the other club at home."""
    if MARKETS[quote.market].is_over_under:
        return quote
    line = None if quote.line is None else -quote.line
    quote = replace(quote, first_size_cents=quote.second_size_cents, second_size_cents=quote.first_size_cents)
    return replace(quote, line=line, first_price=quote.second_price, second_price=quote.first_price)
