"""Holding a schedule against what is known, before any of it is stored. The log that rests on it can't be edited.

1. A schedule that is behind the clock is refused whole.
2. What it says of each game is compared with the stored game. A contradiction is set aside, and named.
3. One that can be true is believed once MLB has kept saying it. One that can't be true never is.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from psycopg.rows import class_row

from arena.context import Arena
from arena.errors import SourceError
from arena.facts.games import Game
from arena.ingest.sources.listings import LONGEST_DELAY
from arena.ingest.sources.mlb import MLB

Key = tuple[int, date]

BELIEVED_AFTER = timedelta(minutes=30)
# A game may begin a little before its listed time.
EARLIEST_START = timedelta(minutes=30)
BEGUN = ("live", "suspended", "final")
SHOWN = 3


@dataclass(frozen=True)
class Stored:
    game_id: str
    mlb_pk: int
    game_date: date
    game_number: int
    home: str
    away: str
    home_runs: int | None
    away_runs: int | None
    status: str
    is_seen: bool  # a live source has shown that status by now, at a moment when it could be true


@dataclass(frozen=True)
class Doubt:
    claim: str
    can_be_true: bool = True


def stored_games(arena: Arena, first_day: date, last_day: date, game_pks: Iterable[int]) -> dict[Key, Stored]:
    """The games of these days, and these games on any day."""
    with arena.conn.cursor(row_factory=class_row(Stored)) as cursor:
        games = cursor.execute(
            """SELECT game_id, mlb_pk, game_date, game_number, home, away, home_runs, away_runs, status,
                      coalesce(status_seen_at <= %s AND (status <> 'final' OR starts_at <= status_seen_at),
                               status = 'final' AND result_known_at <= %s) AS is_seen
               FROM games WHERE mlb_pk IS NOT NULL AND (game_date BETWEEN %s AND %s OR mlb_pk = ANY(%s::int[]))""",
            [arena.now(), arena.now(), first_day, last_day, list(game_pks)],
        )
        return {(game.mlb_pk, game.game_date): game for game in games}


def behind_the_clock(games: Sequence[Game], now: datetime) -> SourceError | None:
    """Games that should be long over are still to come, and none has begun since: the reply or the clock is wrong."""
    begun = [game["starts_at"] for game in games if game["status"] in BEGUN]
    overdue = [
        game["starts_at"]
        for game in games
        if game["status"] == "scheduled" and game["starts_at"] < now - LONGEST_DELAY
        if not begun or game["starts_at"] > max(begun)
    ]
    if not overdue:
        return None
    return SourceError(
        MLB,
        f"lists games from {min(overdue):%Y-%m-%d %H:%M} UTC on as not begun, though the clock says"
        f" {now:%Y-%m-%d %H:%M} UTC. Its reply is out of date or this clock is ahead, so the reply was set aside.",
    )


def doubt_of(game: Game, old: Stored | None, now: datetime) -> Doubt | None:
    """What speaks against this listing of a game."""
    status, score = game["status"], (game.get("home_runs"), game.get("away_runs"))
    if status == "final" and game["starts_at"] > now:
        return Doubt("is final before its first pitch", can_be_true=False)
    if status in BEGUN and game["starts_at"] > now + EARLIEST_START:
        return Doubt("is under way before its first pitch")
    is_new_score = status == "final" and (not old or (old.home_runs, old.away_runs) != score)
    if is_new_score and score[0] == score[1] and not game["is_shortened"]:
        return Doubt("ended in a tie")
    if not old:
        return None
    if game["home"] != old.home:
        return Doubt(f"has {game['home']} at home")
    if old.is_seen and old.status == "final":
        if status != "final":
            return Doubt(f"was final, and is now {status}", can_be_true=status not in ("scheduled", "live"))
        if score == (old.away_runs, old.home_runs) != score[::-1]:
            return Doubt("has its score the other way round")
    if old.is_seen and old.status in BEGUN and status == "scheduled":
        return Doubt("had begun, and is now scheduled")
    return None


def doubts_of_absence(absent: Iterable[Stored], today: date, *, is_empty: bool) -> dict[Key, Doubt]:
    """For games that are listed on no day. A reply that lacks a final, or everything, says nothing of any game.

    Else a game of a later day may simply go, like an unneeded game 7: nobody has decided it, and it can come back.
    """
    absent = list(absent)
    is_broken = is_empty or any(game.status == "final" for game in absent)
    return {
        (game.mlb_pk, game.game_date): Doubt("is missing", can_be_true=not is_broken)
        for game in absent
        if is_broken or game.game_date <= today
    }


def still_in_doubt(arena: Arena, doubts: Mapping[Key, Doubt], looked_at: Iterable[Key]) -> dict[Key, Doubt]:
    """Note these doubts, forget earlier ones of the games looked at, and give those that are not believed yet."""
    now = arena.now()
    noted = arena.conn.execute(
        """DELETE FROM doubts WHERE (mlb_pk, game_date) IN (SELECT * FROM unnest(%s::int[], %s::date[]))
           RETURNING mlb_pk, game_date, claim, since""",
        _columns(looked_at),
    )
    since = {(pk, day, claim): min(moment, now) for pk, day, claim, moment in noted}
    standing = {}
    for key, doubt in doubts.items():
        first = since.get((*key, doubt.claim), now)
        if doubt.can_be_true:
            arena.conn.execute("INSERT INTO doubts VALUES (%s, %s, %s, %s)", [*key, doubt.claim, first])
        if not doubt.can_be_true or now - first < BELIEVED_AFTER:
            standing[key] = doubt
    return standing


def in_words(doubts: Mapping[Key, Doubt], names: Mapping[Key, str]) -> SourceError:
    told = sorted(f"{names[key]} {doubt.claim}" for key, doubt in doubts.items())
    more = f"; and {len(told) - SHOWN} more" if len(told) > SHOWN else ""
    return SourceError(
        MLB,
        f"its schedule contradicts what is known ({'; '.join(told[:SHOWN])}{more})."
        " That was set aside, and will be asked for again.",
    )


def _columns(keys: Iterable[Key]) -> list[list[Any]]:
    keys = list(keys)
    return [[pk for pk, _ in keys], [day for _, day in keys]]
