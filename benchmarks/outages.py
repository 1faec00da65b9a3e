"""Each service in turn answers 500, 429, 401, garbage or nothing. What does that cost a morning slate?

Exits non-zero if a slate is delayed by over a minute, if no job's record names the service, or if something that
does not depend on the service is lost.
"""

import json
import sys
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from arena.context import Arena
from arena.run.day.slate import play_slate
from benchmarks.harness import arena_on, database, keep_as
from features.clubs import CLUBS
from tests.shared import Replay

FIRST_DAY = datetime(2025, 6, 3, 15, tzinfo=UTC)
FAULTS = (500, 429, 401, "garbage", "hang")
MOST_DELAY_SECONDS = 60
KEYS = {name: f"rehearsal-{name}" for name in ("ODDS_API_KEY", "NEWSAPI_KEY", "ANTHROPIC_API_KEY")}
SILENT = json.dumps({"reason": "Routine.", "items": [], "action": "silent", "hurts": "none", "multiplier": 1.0})

# The replay's name for each service, the name that a job's record must give it, and what may be lost with it.
SERVICES = {
    "mlb": ("MLB Stats API", {"decided", "priced", "weather", "heard"}),  # yesterday's results are missing
    "odds": ("The Odds API", set()),
    "espn": ("ESPN", {"decided", "priced"}),  # tried without a key for The Odds API
    "weather": ("Open-Meteo", {"weather"}),
    "feed": ("Feed", {"articles", "heard"}),
    "newsapi": ("NewsAPI", set()),
    "claude": ("Claude", {"heard"}),
}
COUNTS = {
    "decided": "SELECT count(DISTINCT game_id) FROM ledger WHERE decided_at = %s AND game_date = decided_at::date",
    "priced": "SELECT count(DISTINCT game_id) FROM quotes WHERE known_at = %s",
    "weather": "SELECT count(*) FROM weather WHERE known_at = %s",
    "articles": "SELECT count(*) FROM articles WHERE known_at = %s",
    "heard": "SELECT count(*) FROM signals WHERE judged_at = %s AND judge = 'claude'",
}


@dataclass(frozen=True)
class Slate:
    seconds: float
    errors: str
    counts: dict[str, int]


def next_morning(arena: Arena) -> datetime:
    [(day,)] = arena.conn.execute("SELECT max(game_date) FROM decision_rounds")
    return datetime.combine(day + timedelta(days=1), FIRST_DAY.timetz())


def news_of_starters(arena: Arena, morning: datetime) -> list[dict[str, str]]:
    """Something for Claude to be asked about."""
    starters = arena.conn.execute(
        """SELECT home, name FROM starters JOIN games USING (game_id) JOIN players USING (player)
           WHERE game_date = %s AND is_home ORDER BY game_id LIMIT 8""",
        [morning.date()],
    )
    return [
        {"title": f"{CLUBS[club].nickname}' {name}: Dealing with a sore elbow", "published": morning.isoformat()}
        for club, name in starters
    ]


def slate(replay: Replay, fail: dict[str, object]) -> Slate:
    keys = {name: key for name, key in KEYS.items() if not (name == "ODDS_API_KEY" and "espn" in fail)}
    with database(like="june") as url, arena_on(url, **keys) as arena:
        morning = next_morning(arena)
        replay.point(arena, morning)
        replay.set(fail=fail, claude=SILENT, news=news_of_starters(arena, morning))
        began = time.perf_counter()
        play_slate(arena, "morning")
        seconds = time.perf_counter() - began
        errors = arena.conn.execute("SELECT error FROM job_log WHERE started_at = %s AND error IS NOT NULL", [morning])
        counts = {name: arena.conn.execute(query, [morning]).fetchall()[0][0] for name, query in COUNTS.items()}
        return Slate(seconds, " ".join(error for (error,) in errors), counts)


def main() -> None:
    shortfalls = []
    with Replay() as replay:
        # Made afresh each time: in one left by other code, every slate would fit the model again.
        with database() as url:
            with arena_on(url) as arena:
                replay.point(arena, FIRST_DAY)
                play_slate(arena, "morning")
            keep_as(url, "june")
        slate(replay, {})  # loads the embedding model
        calm = slate(replay, {})
        print(f"calm: {calm.seconds:.1f} s, {calm.counts}")
        if calm.errors or not all(calm.counts.values()):
            sys.exit(f"The calm slate must use every service, without an error. {calm.errors}")
        for service, (name, may_lose) in SERVICES.items():
            for fault in FAULTS:
                played = slate(replay, {service: fault})
                delay, is_named = played.seconds - calm.seconds, name in played.errors
                lost = {what for what, count in played.counts.items() if count < calm.counts[what]}
                named = "named" if is_named else "NOT NAMED"
                print(f"{name}, {fault}: {delay:+.1f} s, {named}, lost {', '.join(sorted(lost)) or 'nothing'}")
                if delay > MOST_DELAY_SECONDS or not is_named or lost - may_lose:
                    shortfalls.append(f"{name} ({fault})")
    if shortfalls:
        sys.exit(f"Fell short: {', '.join(shortfalls)}")


if __name__ == "__main__":
    main()
