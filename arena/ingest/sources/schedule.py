"""Storing the schedule: games, scores, probable pitchers and posted lineups."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, datetime
from typing import Any

import pandas as pd

from arena.context import Arena
from arena.facts.games import store_games
from arena.facts.line_scores import store_line_scores
from arena.facts.players import store_players
from arena.facts.pregame import store_lineups, store_starters
from arena.ingest.rehearsal import check_clock, is_off_limits
from arena.ingest.sources import mlb
from arena.ingest.sources.doubts import (
    Key,
    Stored,
    behind_the_clock,
    doubt_of,
    doubts_of_absence,
    in_words,
    still_in_doubt,
    stored_games,
)
from arena.ingest.sources.listings import ListedGame, club_lines, game_rows, listed_games
from arena.ingest.sources.replies import note_failure
from features.facts import CALLED_OFF

# An address holds this many ids with room to spare.
MOST_LOOKED_UP = 100
NOT_BEGUN = {"status": "scheduled", "is_shortened": False} | dict.fromkeys(
    ["home_runs", "away_runs", "innings", "ended_on"]
)


def sync_schedule(
    arena: Arena, first_day: date, last_day: date, *, as_history: bool = False, brief: bool = False
) -> str:
    """Bring these days up to date. What is in doubt is left as it was, and raised after the rest is stored.

    `as_history` keeps no reply, claims no moment for what is long past, and leaves doubts to the day's own look.
    """
    if not as_history:
        check_clock(arena)
    # To a rehearsal the real schedule is history: it has the results of games that are still ahead.
    is_hindsight = is_off_limits(arena, arena.settings.arena_mlb_url)
    if is_hindsight and not as_history:
        if arena.conn.execute("SELECT FROM games WHERE game_date >= %s LIMIT 1", [last_day]).fetchall():
            return "The rehearsal plays the stored schedule."
        as_history = True
    games = listed_games(mlb.schedule(arena, first_day, last_day, keep=not as_history, brief=brief))
    stored = _with_reissued_ids(arena, first_day, last_day, games)
    left_out = {old.mlb_pk for old in _unlisted(stored, games)} - {game.listing.game_pk for game in games}
    games, asked = _with_other_days(arena, games, _unlisted(stored, games), keep=not as_history)
    unlisted = [old for old in _unlisted(stored, games) if old.mlb_pk in asked or old.status == "final"]
    listed = {game.listing.game_pk for game in games}

    now = arena.now()
    rows = dict(zip((game.key for game in games), game_rows(games, now, _guessed_starts(arena, games)), strict=True))
    behind = behind_the_clock(list(rows.values()), now)
    if behind and not as_history:
        raise note_failure(arena, behind)
    doubts = {key: doubt for key, row in rows.items() if (doubt := doubt_of(row, stored.get(key), now))}
    # A final that only the second request found still shows that the first reply can't be whole.
    absent = [
        old
        for key, old in stored.items()
        if (old in unlisted and old.mlb_pk not in listed)
        or (old.status == "final" and old.mlb_pk in left_out and key in rows)
    ]
    doubts |= doubts_of_absence(absent, arena.today(), is_empty=not games)

    with arena.conn.transaction():
        if is_hindsight:
            doubts = {key: doubt for key, doubt in doubts.items() if key not in rows}
        elif not as_history:
            doubts = still_in_doubt(arena, doubts, {*rows, *stored})
        believed = [game for game in games if game.key not in doubts]
        for game in believed:
            if game.key in stored and not as_history:
                _make_way(arena, stored[game.key], game)
        # A game that is new, and in doubt, is at least known to be on the schedule.
        new = [rows[key] | NOT_BEGUN for key in rows if key in doubts and key not in stored]
        seen_at = [
            None if is_hindsight or (as_history and (arena.today() - game.last_day).days > 1) else now
            for game in believed
        ]
        if believed or new:
            frame = pd.DataFrame([*(rows[game.key] for game in believed), *new])
            frame["status_seen_at"] = pd.to_datetime([*seen_at, *[now] * len(new)], utc=True)
            game_ids = store_games(arena.conn, frame)
            finals = [pair for pair in zip(game_ids, believed, strict=False) if pair[1].status == "final"]
            store_line_scores(arena.conn, [line for pair in finals for line in club_lines(*pair)])
            if not (behind or is_hindsight):
                _store_announcements(arena, dict(zip(game_ids, believed, strict=False)), now)
        gone = [old for old in unlisted if old.status != "final" and (old.mlb_pk, old.game_date) not in doubts]
        _call_off(arena, gone, listed, now)
    if doubts and not as_history:
        names = {key: f"{row['away']} at {row['home']} on {key[1]}" for key, row in rows.items()}
        names |= {key: f"{old.away} at {old.home} on {key[1]}" for key, old in stored.items()}
        raise note_failure(arena, in_words(doubts, names))
    counts = Counter(game.status for game in games if first_day <= game.game_date <= last_day)
    told = ", ".join(f"{count} {status}" for status, count in counts.most_common()) or "no games"
    days = f"{first_day}" if first_day == last_day else f"{first_day} to {last_day}"
    return f"Schedule for {days}: {told}{f', {len(gone)} no longer listed' if gone else ''}."


def store_people(arena: Arena, people: Iterable[mlb.Person]) -> None:
    names = {str(person.id): person.full_name for person in people if person.full_name}
    store_players(arena.conn, pd.DataFrame({"player": list(names), "name": list(names.values())}))


def _guessed_starts(arena: Arena, games: list[ListedGame]) -> dict[tuple[int, date], datetime]:
    query = "SELECT mlb_pk, game_date, starts_at FROM games WHERE start_is_estimate AND mlb_pk = ANY(%s::int[])"
    return {(pk, day): start for pk, day, start in arena.conn.execute(query, [[g.listing.game_pk for g in games]])}


def _unlisted(stored: dict[Key, Stored], games: list[ListedGame]) -> list[Stored]:
    listed = {game.key for game in games}
    return [old for key, old in stored.items() if key not in listed and old.status not in CALLED_OFF]


def _with_reissued_ids(arena: Arena, first_day: date, last_day: date, games: list[ListedGame]) -> dict[Key, Stored]:
    """The stored games. One whose place a new gamePk has taken (same day, clubs and number) is that game."""
    pks = {game.listing.game_pk for game in games}
    stored = stored_games(arena, first_day, last_day, pks)
    known = {pk for pk, _ in stored}
    new = {(g.game_date, g.home, g.away, g.listing.game_number): g for g in games if g.listing.game_pk not in known}
    for old in _unlisted(stored, games):
        if old.mlb_pk not in pks and (game := new.pop((old.game_date, old.home, old.away, old.game_number), None)):
            arena.conn.execute("UPDATE games SET mlb_pk = %s WHERE game_id = %s", [game.key[0], old.game_id])
            stored[game.key] = replace(stored.pop((old.mlb_pk, old.game_date)), mlb_pk=game.key[0])
    return stored


def _with_other_days(
    arena: Arena, games: list[ListedGame], unlisted: list[Stored], *, keep: bool
) -> tuple[list[ListedGame], set[int]]:
    """Some days alone don't tell what became of a game that has left them, or that began before them.

    Gives the games with all that is listed of those, and the gamePks that were asked for.
    """
    wanted = {old.mlb_pk for old in unlisted} | {game.listing.game_pk for game in games if game.listing.resumed_from}
    asked = set(sorted(wanted)[:MOST_LOOKED_UP])
    found = listed_games(mlb.listings_of(arena, asked, keep=keep)) if asked else []
    replaced = {game.listing.game_pk for game in found}
    games = [game for game in games if game.listing.game_pk not in replaced] + found
    return sorted(games, key=lambda game: (game.game_date, game.listing.game_number)), asked


def _make_way(arena: Arena, old: Stored, game: ListedGame) -> None:
    """Take back what a listing that is believed shows to be wrong, and that storing it would keep."""
    if old.status == "final" and game.status != "final":
        arena.conn.execute(
            """UPDATE games SET (status, home_runs, away_runs, innings, is_shortened, ended_on) =
                                ('live', NULL, NULL, NULL, false, NULL)
               WHERE game_id = %s AND retrosheet_id IS NULL AND status_seen_at <= %s""",
            [old.game_id, arena.now()],
        )
    if old.status == "scheduled" and game.home != old.home:  # once a price or a bet names the sides, they stay
        arena.conn.execute(
            """WITH unused AS (
                   DELETE FROM games g WHERE game_id = %s
                       AND NOT EXISTS (SELECT FROM quotes WHERE game_id = g.game_id)
                       AND NOT EXISTS (SELECT FROM decision_rounds WHERE g.game_id = ANY(game_ids))
                       AND NOT EXISTS (SELECT FROM decisions WHERE run = 'live' AND game_id = g.game_id)
                   RETURNING game_id),
               starters AS (DELETE FROM starters WHERE game_id IN (TABLE unused))
               DELETE FROM lineups WHERE game_id IN (TABLE unused)""",
            [old.game_id],
        )


def _call_off(arena: Arena, gone: list[Stored], still_listed: set[int], now: datetime) -> None:
    """A game that moved to another day is postponed. One listed nowhere, like an unneeded game 7, is cancelled."""
    for old in gone:
        arena.conn.execute(
            "UPDATE games SET status = %s, status_seen_at = %s WHERE game_id = %s AND status <> 'final'",
            ["postponed" if old.mlb_pk in still_listed else "cancelled", now, old.game_id],
        )


def _store_announcements(arena: Arena, games: dict[str, ListedGame], now: datetime) -> None:
    """Once a game has begun, only a side that had a starter announced is followed, to tell whether he changed.

    Any other side is left to history's stand-in, which a row stamped after the game would displace.
    """
    query = "SELECT DISTINCT game_id, is_home FROM starters WHERE stamp = 'fetched' AND game_id = ANY(%s)"
    announced = set(arena.conn.execute(query, [list(games)]))
    homes = dict(
        arena.conn.execute("SELECT game_id, home FROM games WHERE game_id = ANY(%s)", [list(games)]).fetchall()
    )
    starters: list[dict[str, Any]] = []
    lineups: list[dict[str, Any]] = []
    people: list[mlb.Person] = []
    for game_id, game in games.items():
        teams, listing = game.listing.teams, game.listing
        is_ahead = game.status == "scheduled"
        sides = ((game.home, teams.home, listing.home_lineup), (game.away, teams.away, listing.away_lineup))
        for club, side, nine in sides:
            is_home = club == homes[game_id]
            row = {"game_id": game_id, "is_home": is_home, "known_at": now, "stamp": "fetched"}
            pitcher = side.probable_pitcher
            if is_ahead or (pitcher and game.status not in CALLED_OFF and (game_id, is_home) in announced):
                starters.append(row | {"player": pitcher and str(pitcher.id)})
                people += [pitcher] if pitcher else []
            if is_ahead and len(nine) == 9:
                lineups.append(row | {"players": " ".join(str(player.id) for player in nine)})
                people += nine
    store_people(arena, people)
    store_starters(arena.conn, pd.DataFrame(starters))
    store_lineups(arena.conn, pd.DataFrame(lineups))
