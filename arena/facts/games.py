"""Storing games. One game is one row, whichever sources tell of it and in whatever order.

1. An arriving game is matched to a stored one by its source's own id, else by day and clubs.
2. The two are merged: a real start beats an estimate, a final stays final, and a corrected score is taken.
3. Only rows that changed are written.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date
from itertools import count
from typing import Any

import pandas as pd

from arena.db.connection import Connection
from features.facts import CALLED_OFF
from memory.frames import copy_frame, read_frame

Game = dict[str, Any]

REQUIRED = ["season", "game_date", "game_number", "starts_at", "home", "away", "is_night", "status"]
DEFAULTS = {"start_is_estimate": False, "is_postseason": False, "scheduled_innings": 9, "is_shortened": False}
NULLABLE = "mlb_pk retrosheet_id park home_runs away_runs innings ended_on status_seen_at resumes_at".split()
COLUMNS = [*REQUIRED, *DEFAULTS, *NULLABLE]
WHOLE_NUMBERS = ["season", "game_number", "scheduled_innings", "mlb_pk", "home_runs", "away_runs", "innings"]
OUTCOME = ("status", "home_runs", "away_runs")


def make_game_id(game_date: date, away: str, home: str, number: int) -> str:
    return f"{date.isoformat(game_date)}-{away}-{home}-{int(number)}"


def store_games(conn: Connection, games: pd.DataFrame) -> pd.Series:
    """Add or update each game, and give its game_id. Columns that the table can default may be left out."""
    if games.empty:
        return pd.Series(index=games.index, dtype="str", name="game_id")
    arriving = _records(games.reindex(columns=COLUMNS))
    for game in arriving:
        game.update({name: usual for name, usual in DEFAULTS.items() if game[name] is None})
    days = sorted({game["game_date"].date() for game in arriving})
    with conn.transaction():
        conn.execute("SELECT pg_advisory_xact_lock(hashtext('games'))")
        query = f"SELECT game_id, {', '.join(COLUMNS)} FROM games WHERE game_date = ANY(%s) ORDER BY game_id"
        before = {game["game_id"]: game for game in _records(read_frame(conn, query, [days]))}
        after = dict(before)
        ids = _place(arriving, after)
        _write(conn, [game for game_id, game in after.items() if game != before.get(game_id)])
    return pd.Series(ids, index=games.index, dtype="str", name="game_id")


def _records(frame: pd.DataFrame) -> list[Game]:
    frame = frame.assign(**{name: pd.to_datetime(frame[name], cache=False) for name in ("game_date", "ended_on")})
    names, rows = list(frame), frame.to_numpy(object, copy=True)
    rows[frame.isna().to_numpy()] = None
    return [dict(zip(names, row, strict=True)) for row in rows.tolist()]


def _place(arriving: list[Game], stored: dict[str, Game]) -> list[str]:
    """Merge the arriving games into `stored`, and give the id of each."""
    meetings: dict[tuple[Any, ...], list[str]] = defaultdict(list)
    for game_id, game in stored.items():
        meetings[_meeting(game)].append(game_id)
    ids: dict[int, str] = {}
    claimed: set[str] = set()

    def settle(position: int, game_id: str) -> None:
        game = arriving[position]
        stored[game_id] = _merge(stored[game_id], game) if game_id in stored else {"game_id": game_id, **game}
        ids[position] = game_id
        claimed.add(game_id)

    def candidates(game: Game, is_same: Callable[[Game, Game], bool]) -> Iterator[str]:
        return (game_id for game_id in meetings[_meeting(game)] if is_same(stored[game_id], game))

    for is_same in (_same_id, _same_score_and_number, _same_score, _same_number):
        for position, game in enumerate(arriving if stored else []):
            free = (game_id for game_id in candidates(game, is_same) if game_id not in claimed)
            if position not in ids and (match := next(free, None)):
                settle(position, match)
    # A game that was called off takes its id last, so that those played have the same ids from either source.
    for position in sorted(set(range(len(arriving))) - set(ids), key=lambda p: (_is_called_off(arriving[p]), p)):
        game = arriving[position]
        listed_twice = next(candidates(game, _same_id), None)
        settle(position, listed_twice or _free_id(game, stored))
        meetings[_meeting(game)].append(ids[position])
    return [ids[position] for position in range(len(arriving))]


def _meeting(game: Game) -> tuple[Any, ...]:
    return game["game_date"], *sorted((game["home"], game["away"]))


def _is_called_off(game: Game) -> bool:
    return game["status"] in CALLED_OFF


def _same_id(old: Game, new: Game) -> bool:
    return any(new[key] is not None and old[key] == new[key] for key in ("mlb_pk", "retrosheet_id"))


def _from_two_sources(old: Game, new: Game) -> bool:
    """Whether each has an id that the other lacks, and no id that says they are different games."""
    return all((old[key] is None) != (new[key] is None) for key in ("mlb_pk", "retrosheet_id"))


def _same_score(old: Game, new: Game) -> bool:
    """The sources don't always number a doubleheader's games alike."""
    old_runs, new_runs = ({g["home"]: g["home_runs"], g["away"]: g["away_runs"]} for g in (old, new))
    return _from_two_sources(old, new) and new["status"] == "final" and old_runs == new_runs


def _same_number(old: Game, new: Game) -> bool:
    if old["game_number"] != new["game_number"]:
        return False
    if _from_two_sources(old, new):
        return _is_called_off(old) == _is_called_off(new)
    return all(old[key] is None or new[key] is None for key in ("mlb_pk", "retrosheet_id"))


def _same_score_and_number(old: Game, new: Game) -> bool:
    return _same_score(old, new) and _same_number(old, new)


def _free_id(game: Game, stored: dict[str, Game]) -> str:
    """An id never changes, so a make-up that is put in ahead of a stored game gets the next number in its id."""
    ids = (make_game_id(game["game_date"], game["away"], game["home"], n) for n in count(int(game["game_number"])))
    return next(game_id for game_id in ids if game_id not in stored)


def _merge(old: Game, new: Game) -> Game:
    if new["home"] != old["home"]:  # bets and box scores already name the stored sides
        new = new | {"home": new["away"], "away": new["home"]}
        new |= {"home_runs": new["away_runs"], "away_runs": new["home_runs"]}
    merged = old | {name: value for name, value in new.items() if value is not None}

    def keep(*names: str) -> None:
        merged.update({name: old[name] for name in names})

    if not _start_is_better(old, new):
        keep("starts_at", "start_is_estimate")
    if old["retrosheet_id"] and not new["retrosheet_id"]:  # the record of what happened outranks the schedule
        keep("game_number", "is_night", "scheduled_innings", "innings", "is_shortened", "ended_on")
        merged["park"] = old["park"] or new["park"]
    if old["status"] == "final" and new["status"] != "final":
        keep(*OUTCOME, "innings", "is_shortened", "ended_on")
    elif old["status"] == "final":
        # One listing of a resumed game may not say when it ended.
        merged["ended_on"] = max(old["ended_on"], new["ended_on"])
        if new["innings"] is None:
            merged["is_shortened"] = old["is_shortened"] or new["is_shortened"]
    is_news = any(merged[name] != old[name] for name in OUTCOME)
    is_first_seen = old["status_seen_at"] is None and new["status"] == merged["status"]
    merged["status_seen_at"] = (new if is_news or is_first_seen else old)["status_seen_at"]
    return merged


def _start_is_better(old: Game, new: Game) -> bool:
    if old["mlb_pk"] and not new["mlb_pk"]:
        # Live bets were timed by the stored start; history may only replace a guess that nobody played by.
        return old["start_is_estimate"] and not new["start_is_estimate"] and old["status_seen_at"] is None
    # Until it is played, a game can lose its start time, as when it becomes the second of a doubleheader.
    return old["status"] != "final" or old["start_is_estimate"] or not new["start_is_estimate"]


def _write(conn: Connection, games: list[Game]) -> None:
    if not games:
        return
    names = ", ".join(COLUMNS)
    conn.execute(f"CREATE TEMP TABLE arriving_games AS SELECT game_id, {names} FROM games LIMIT 0")
    copy_frame(conn, "arriving_games", pd.DataFrame(games).astype(dict.fromkeys(WHOLE_NUMBERS, "Int64")))
    conn.execute(
        f"""INSERT INTO games (game_id, {names}) SELECT * FROM arriving_games
            ON CONFLICT (game_id) DO UPDATE SET ({names}) = ({", ".join(f"excluded.{name}" for name in COLUMNS)})"""
    )
    conn.execute("DROP TABLE arriving_games")
