"""A day of the simulated league, played by real ticks against a loopback MLB and ESPN that can be made to lie."""

from datetime import UTC, datetime, timedelta

from arena.reports.audit.regrade import audit_log
from arena.run.day.tick import tick
from features.clubs import CLUBS
from tests.arena.ingest.sources.service import Service, listing
from tests.league import log

FIRST_PITCH = datetime(2025, 4, 2, 23, 40, tzinfo=UTC)
LENGTH = timedelta(hours=3)
TICKS = ["02T10:00", "02T15:00", "02T15:15", "02T22:40", "02T22:55", "03T00:00", "03T10:00", "03T10:30"]


def moment(when):
    return datetime.fromisoformat(f"2025-04-{when}Z")


class PlayedDay(Service):
    """The season's first three days are known only from here. `lie(route, reply, request)` may replace a reply.

    With another one's `games`, it goes on from a copy of that one's database.
    """

    def __init__(self, arena, games=None):
        super().__init__()
        self.arena, self.lie = arena, lambda route, reply, request: reply
        self.games = (
            games
            or arena.conn.execute(
                """SELECT row_number() OVER (ORDER BY game_id), starts_at, home, away, home_runs, away_runs FROM games
               WHERE game_date BETWEEN '2025-04-01' AND '2025-04-03' AND status = 'final'"""
            ).fetchall()
        )
        for table in () if games else ("games", "quotes", "starters", "weather"):
            arena.conn.execute(f"DELETE FROM {table} WHERE game_id > '2025'")
        for name in ("mlb", "espn", "weather"):
            setattr(arena.settings, f"arena_{name}_url", self.url)
        arena.settings.arena_feeds = f"{self.url}/feed"
        for route in ("schedule", "scoreboard"):
            self.answers[f"/{route}"] = lambda request, route=route: self.lie(
                route, getattr(self, route)(request, arena.now()), request
            )

    def schedule(self, request, now):
        days, query = {}, request.query
        for pk, start, home, away, *score in self.games:
            code = "S" if now < start else "I" if now < start + LENGTH else "F"
            day, game = listing(pk, start.isoformat(), code, home=home, away=away, score=code == "F" and score)
            for club, side in zip((home, away), game["teams"].values(), strict=True):
                side["probablePitcher"] = {"id": 1000 + CLUBS[club].mlb_id}
            pks = query.get("gamePks")
            if str(pk) in pks.split(",") if pks else query["startDate"] <= day <= query["endDate"]:
                days.setdefault(day, []).append(game)
        return {"dates": [{"date": day, "games": games} for day, games in days.items()]}

    def scoreboard(self, request, now):
        """One price all day, with the home club a clear favourite."""
        odds = {
            "provider": {"name": "DraftKings"},
            "moneyline": {"home": {"close": {"odds": "-165"}}, "away": {"close": {"odds": "+145"}}},
            "pointSpread": {
                "home": {"close": {"odds": "+120", "line": "-1.5"}},
                "away": {"close": {"odds": "-140", "line": "+1.5"}},
            },
        }
        events = []
        for _, start, home, away, *_ in self.games:
            sides = [{"homeAway": s, "team": {"displayName": club}} for s, club in (("home", home), ("away", away))]
            if now < start < now + timedelta(days=1):
                game = {"competitors": sides, "odds": [odds]}
                events.append({"date": start.isoformat(), "status": {"type": {"state": "pre"}}, "competitions": [game]})
        return {"events": events}

    def at(self, when):
        """Move the clock. The daily jobs that read no live source count as done."""
        self.arena.settings.arena_now = moment(when)
        done = "INSERT INTO jobs (job, started_at, seconds) SELECT unnest('{history,lab,refit}'::text[]), %s, 0"
        self.arena.conn.execute(done, [self.arena.now()])
        return self.arena

    def tick(self, *whens):
        """The last tick's jobs, by name."""
        for when in whens:
            jobs = {job.name: job for job in tick(self.at(when))}
        return jobs

    def log(self):
        return log(self.arena).set_index(["game_id", "agent"])

    def failed_checks(self):
        return [finding.check for finding in audit_log(self.arena.conn) if finding.differences]
