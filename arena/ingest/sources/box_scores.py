"""Box scores from the MLB Stats API: the latest days' for the slate, and a whole season's as history."""

import time
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

import pandas as pd

from arena.context import Arena
from arena.errors import SourceError
from arena.facts.box_scores import store_box_scores
from arena.facts.line_scores import lacks_line_scores
from arena.ingest.sources import mlb
from arena.ingest.sources.lookups import note_lookup, waiting
from arena.ingest.sources.schedule import store_people, sync_schedule
from arena.ingest.sources.web import NotFound, Unreachable

PITCHING = {
    "outs": "outs", "batters_faced": "battersFaced", "hits": "hits", "doubles": "doubles", "triples": "triples",
    "homers": "homeRuns", "runs": "runs", "earned_runs": "earnedRuns", "walks": "baseOnBalls",
    "intentional_walks": "intentionalWalks", "strikeouts": "strikeOuts", "hit_batters": "hitBatsmen",
    "wild_pitches": "wildPitches", "saves": "saves",
}  # fmt: skip
BATTING = {
    "plate_appearances": "plateAppearances", "at_bats": "atBats", "hits": "hits", "doubles": "doubles",
    "triples": "triples", "homers": "homeRuns", "walks": "baseOnBalls", "intentional_walks": "intentionalWalks",
    "hit_by_pitch": "hitByPitch", "strikeouts": "strikeOuts", "sacrifice_flies": "sacFlies",
    "steals": "stolenBases", "caught_stealing": "caughtStealing", "double_plays": "groundIntoDoublePlay",
}  # fmt: skip

RECENT = timedelta(days=10)
STORED_AT_ONCE = 100
# In a row: past these it is the service that is failing, or that has no box scores, and not the game.
MOST_FAILURES, MOST_MISSES = 3, 30

Line = dict[str, Any]


@dataclass
class Batch:
    """Box scores that have been read and not yet stored."""

    subjects: list[str] = field(default_factory=list)
    pitching: list[Line] = field(default_factory=list)
    batting: list[Line] = field(default_factory=list)
    people: list[mlb.Person] = field(default_factory=list)

    def add(self, game_id: str, home: str, box: mlb.BoxScore) -> None:
        pitching, batting = box_lines(game_id, home, box)
        self.subjects.append(f"box {game_id}")
        self.pitching += pitching
        self.batting += batting
        self.people += [p.person for side in (box.teams.home, box.teams.away) for p in side.players.values()]

    def store(self, arena: Arena) -> None:
        with arena.conn.transaction():
            store_people(arena, self.people)
            store_box_scores(arena.conn, pd.DataFrame(self.pitching), pd.DataFrame(self.batting))
            for subject in self.subjects:
                note_lookup(arena, subject, found=True)


def sync_box_scores(arena: Arena) -> str:
    """For recent finals that lack one, or whose score has been corrected since."""
    return _fetch_boxes(arena, arena.today() - RECENT, arena.today(), keep=True)


def fetch_season(arena: Arena, season: int) -> str:
    """A season's schedule and box scores. What is stored already is not asked for again."""
    for month in range(3, 12):
        first_day = date(season, month, 1)
        last_day = date(season, month + 1, 1) - timedelta(days=1)
        subject = f"schedule {first_day:%Y-%m}"
        [(is_complete,)] = arena.conn.execute(
            "SELECT EXISTS (SELECT FROM lookups WHERE subject = %s AND asked_at::date > %s)",
            [subject, last_day + RECENT],
        )
        if not is_complete or lacks_line_scores(arena.conn, first_day, last_day):
            sync_schedule(arena, first_day, last_day, as_history=True)
            note_lookup(arena, subject, found=True)
    [(finals,)] = arena.conn.execute("SELECT count(*) FROM games WHERE season = %s AND status = 'final'", [season])
    boxes = _fetch_boxes(arena, date(season, 1, 1), date(season, 12, 31), keep=False)
    return f"{season} from the {mlb.MLB}: {finals:,} finished games. {boxes}"


def box_lines(game_id: str, home: str, box: mlb.BoxScore) -> tuple[list[Line], list[Line]]:
    """Rows of `pitching_lines` and `batting_lines`. `home` is the club that the stored game has at home."""
    pitching, batting = [], []
    for side in (box.teams.home, box.teams.away):
        place = {"game_id": game_id, "is_home": mlb.CLUB_BY_ID.get(side.team.id or 0) == home}
        players = {player.person.id: player for player in side.players.values()}
        # A starter who was scratched at the last moment can be listed without having pitched.
        pitched = [players[id_] for id_ in dict.fromkeys(side.pitchers) if id_ in players and players[id_].pitching]
        if not pitched:
            raise NotFound(mlb.MLB, "has no lines for this game yet.")
        for sequence, player in enumerate(pitched, 1):
            counts = _counts(player.pitching, PITCHING)
            pitching.append(place | {"sequence": sequence, "player": str(player.person.id)} | counts)
        for player in players.values():
            if player.batting_order:
                slot, replaced = divmod(player.batting_order, 100)
                counts = _counts(player.batting, BATTING)
                batting.append(
                    place | {"slot": slot, "sequence": replaced + 1, "player": str(player.person.id)} | counts
                )
    return pitching, batting


def _counts(stats: dict[str, Any], names: dict[str, str]) -> dict[str, int]:
    counts = {column: stats.get(name, 0) for column, name in names.items()}
    if not all(isinstance(count, int) and 0 <= count < 1000 for count in counts.values()):
        raise SourceError(mlb.MLB, "sent a box score whose counts are not whole numbers.")
    return counts


def _fetch_boxes(arena: Arena, first_day: date, last_day: date, *, keep: bool) -> str:
    lacking = arena.conn.execute(
        """SELECT game_id, mlb_pk, home FROM games LEFT JOIN lookups ON subject = 'box ' || game_id
           WHERE status = 'final' AND mlb_pk IS NOT NULL AND ended_on BETWEEN %s AND %s
             AND (box_digest IS NULL OR status_seen_at > asked_at)
           ORDER BY ended_on DESC, game_id""",
        [first_day, last_day],
    ).fetchall()
    later = waiting(arena, (f"box {game_id}" for game_id, *_ in lacking))
    due = [game for game in lacking if f"box {game[0]}" not in later]
    batch, stored, failures, misses = Batch(), 0, 0, 0
    failure: SourceError | None = None
    for game_id, pk, home in due if keep else arena.reporter.track(due, f"Box scores of {first_day.year}"):
        began = time.monotonic()
        try:
            batch.add(game_id, home, mlb.box_score(arena, pk, keep=keep))
            stored, failures, misses = stored + 1, 0, 0
        except NotFound:
            note_lookup(arena, f"box {game_id}", found=False)
            misses += 1
        except SourceError as error:
            failure, failures = error, MOST_FAILURES if isinstance(error, Unreachable) else failures + 1
        if failures >= MOST_FAILURES or misses >= MOST_MISSES:
            break
        if not keep:  # a season is thousands of requests, so the host rests for half as long as it works
            time.sleep((time.monotonic() - began) / 2)
        if len(batch.subjects) >= STORED_AT_ONCE:
            batch.store(arena)
            batch = Batch()
    batch.store(arena)
    if failure:
        raise failure
    missing = len(lacking) - stored
    return f"Stored {stored:,} box scores{f'; MLB has none yet for {missing:,} games' if missing else ''}."
