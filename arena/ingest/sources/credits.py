"""Making The Odds API's credits last the month.

What its headers say is left is shared evenly over the days that remain. Of a day's share, the morning slate takes
one call, one is held back for a close that ESPN can't give, and the rest go to the hours in which most games start.
"""

import calendar
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta

from arena.context import DAY_STARTS, Arena
from arena.ingest.sources.price_source import markets_offered
from models.markets.looks import LATE_WINDOW

ODDS_API = "The Odds API"
FREE_CREDITS = 500
CALL_COST = len(markets_offered(ODDS_API))  # a credit for each market, in one region
FAILED, EVENT = "failed", "event"
HOUR = timedelta(hours=1)
# No call follows another sooner than this, however often the step is run.
LEAST_GAP = {"morning": timedelta(minutes=30), "late": timedelta(minutes=45), "close": timedelta(minutes=10)}


@dataclass(frozen=True)
class Credits:
    remaining: int  # the free plan's, until the service has said otherwise this month
    used_this_month: int
    used_today: int
    days_left: int  # slates in the month, today's included
    last_call_at: datetime | None  # the last that brought prices
    had_morning: bool  # or has paid twice today for a reply that could not be read
    on_events_today: int = 0  # of `used_today`, on markets that are paid for by the event
    owed: int = 0  # for the last look at each game that has had a first in those markets

    @property
    def daily_share(self) -> int:
        return (self.remaining + self.used_today) // self.days_left


def read_credits(arena: Arena) -> Credits:
    now = arena.now().astimezone(UTC)
    [row] = arena.conn.execute(
        """SELECT (array_agg(remaining ORDER BY call DESC) FILTER (WHERE remaining IS NOT NULL))[1],
                  coalesce(sum(cost), 0), coalesce(sum(cost) FILTER (WHERE called_at >= %(day)s), 0),
                  max(called_at) FILTER (WHERE purpose IN ('morning', 'late', 'close')),
                  coalesce(bool_or(purpose = 'morning' AND cost > 0 AND called_at >= %(day)s), false)
                      OR count(*) FILTER (WHERE purpose = 'failed' AND cost > 0 AND called_at >= %(day)s) >= 2,
                  coalesce(sum(cost) FILTER (WHERE purpose = 'event' AND called_at >= %(day)s), 0)
           FROM odds_credits
           WHERE key_mark = %(key)s AND called_at BETWEEN date_trunc('month', %(now)s) AND %(now)s""",
        {"now": now, "day": datetime.combine(arena.today(), time(), UTC) + DAY_STARTS, "key": _key_mark(arena)},
    )
    remaining, used, used_today, last_call_at, had_morning, on_events = row
    [(owed,)] = arena.conn.execute(
        """SELECT coalesce(sum(cost), 0)
           FROM (SELECT max(cost) AS cost FROM odds_credits JOIN games USING (game_id)
                 WHERE starts_at > %(now)s AND called_at <= %(now)s AND status = 'scheduled'
                 GROUP BY game_id, starts_at HAVING max(called_at) < starts_at - %(window)s) looked_at""",
        {"now": now, "window": LATE_WINDOW},
    )
    last_day = now.date().replace(day=calendar.monthrange(now.year, now.month)[1])
    days_left = (last_day - arena.today()).days + 1
    remaining = max(0, FREE_CREDITS - used) if remaining is None else remaining
    return Credits(remaining, used, used_today, days_left, last_call_at, had_morning, on_events, owed)


def todays_looks(arena: Arena) -> dict[str, datetime]:
    """When each game's event was last asked for. A reply with no market yet is free, and is no look."""
    query = """SELECT game_id, max(called_at) FROM odds_credits JOIN games USING (game_id)
               WHERE game_date = %s AND cost > 0 AND called_at <= %s GROUP BY game_id"""
    return dict(arena.conn.execute(query, [arena.today(), arena.now()]).fetchall())


def is_worth_a_call(credits: Credits, purpose: str, now: datetime, starts: Sequence[datetime]) -> bool:
    """`starts` are the first pitches still to come today."""
    if credits.last_call_at and now - credits.last_call_at < LEAST_GAP[purpose]:
        return False
    if purpose == "morning" and not credits.had_morning:
        return True  # even with none left: a refusal is free, and the plan may have been topped up
    if credits.remaining < CALL_COST * credits.days_left:  # the rest is for the mornings
        return False
    if purpose == "close":  # a missed close is missed for good, so it may borrow from the days to come
        calls = (credits.daily_share - credits.used_today + credits.on_events_today) // CALL_COST
        return calls + credits.daily_share // CALL_COST > 0
    calls = (credits.daily_share - credits.used_today - credits.owed) // CALL_COST
    waves = _waves(now, starts)
    return purpose == "late" and waves[0] > 0 and sum(size > waves[0] for size in waves) < calls - 1


def note_call(
    arena: Arena,
    purpose: str,
    headers: Mapping[str, str],
    *,
    is_spent: bool = False,
    usual_cost: int = CALL_COST,
    game_id: str | None = None,
) -> None:
    """`usual_cost` is entered where the headers give none."""
    cost, remaining = (_count(headers.get(f"x-requests-{name}", "")) for name in ("last", "remaining"))
    arena.conn.execute(
        """INSERT INTO odds_credits (called_at, purpose, key_mark, cost, remaining, game_id)
           VALUES (%s, %s, %s, %s, %s, %s)""",
        [
            arena.now(),
            purpose,
            _key_mark(arena),
            usual_cost if cost is None else cost,
            0 if is_spent else remaining,
            game_id,
        ],
    )


def _waves(now: datetime, starts: Sequence[datetime]) -> list[int]:
    """How many games start within the hour, and then within an hour of each next first pitch."""
    waves, ends = [0], now + HOUR
    for start in sorted(starts):
        if start > ends:
            waves.append(0)
            ends = start + HOUR / 2  # its late window opens about half an hour before it
        waves[-1] += 1
    return waves


def _count(header: str) -> int | None:
    whole = header.strip().partition(".")[0]
    return int(whole) if whole.isdecimal() and len(whole) < 10 else None


def _key_mark(arena: Arena) -> str:
    key = arena.settings.odds_api_key
    return hashlib.sha256((key.get_secret_value() if key else "").encode()).hexdigest()[:6]
