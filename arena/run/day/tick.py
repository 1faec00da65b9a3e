"""The heartbeat: run whatever is due, in the day's order. It keeps no state, so any process may call it."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime, time, timedelta

import pandas as pd

from arena.context import Arena
from arena.ingest.feeds import poll_feeds
from arena.ingest.rehearsal import check_clock
from arena.run.day import due, latecomers, outage, steps
from arena.run.day.due import RETRY_AFTER
from arena.run.day.jobs import Job, last_run, the_day
from arena.run.day.notices import send_notices
from arena.run.joiners import is_back_calculating
from features.facts import RESULTS_ARRIVE

SETTLE_EVERY = timedelta(hours=1)
NEWS_EVERY = timedelta(hours=12)
SPARE_TIME = timedelta(minutes=4)  # many times what a season's back-calculation takes


def tick(arena: Arena, on_end: Callable[[Job], None] = lambda _: None) -> list[Job]:
    """Run the jobs that are due, and return their records. `on_end` hears of each as it ends."""
    with the_day(arena):
        check_clock(arena)
        jobs = []
        for job in _run_what_is_due(arena):
            on_end(job)
            jobs.append(job)
        send_notices(arena)
    if is_back_calculating(arena) and _may_try(arena, "back_calculation") and _has_spare_time(arena):
        jobs.append(steps.back_calculation_job(arena, lambda: _has_spare_time(arena)))
        on_end(jobs[-1])
    return jobs


def _run_what_is_due(arena: Arena) -> Iterator[Job]:
    if _daily(arena, "history"):
        yield steps.history_job(arena)
    # Decisions and closes start from a fresh schedule: starters change, lineups are posted and starts are delayed.
    games = due.slate_games(arena)
    if _decision_round_is_due(arena, games) or due.close_is_due(arena, games) or _settling_is_due(arena, games):
        yield steps.settle_job(arena)
        yield steps.stats_job(arena)
        games = due.slate_games(arena)
    if games.empty:
        return
    if _daily(arena, "lab"):
        yield steps.lab_job(arena)
    if _daily(arena, "refit"):
        yield steps.refit_job(arena)
    if _decision_round_is_due(arena, games) or _older(arena, "news", NEWS_EVERY):
        yield steps.news_job(arena)
    if _morning_is_due(arena, games):
        yield steps.morning_job(arena, on_request=False)
    if latecomers.are_due(arena, games):
        yield latecomers.latecomers_job(arena, games)
    if outage.is_due(arena, games):
        yield outage.prices_job(arena)
    if _late_is_due(arena, games):
        yield steps.late_job(arena, on_request=False)
    if due.close_is_due(arena, games):
        yield steps.close_job(arena)
    poll_feeds(arena)  # last, so that it never holds up a decision


def next_job(arena: Arena) -> tuple[str, datetime]:
    """The next job that decides or prices a game, or else the next daily look at the schedule, and when it is due."""
    now, games = arena.now(), due.slate_games(arena)
    games = games[games["is_open"]]
    coming = [
        *(("morning", moment) for moment in due.morning_tries(arena, games)),
        *(("late", moment) for moment in due.late_tries(arena, games)),
        *(
            ("close", start - ahead)
            for start in games["starts_at"]
            for ahead in due.CLOSE_FETCHES
            if start - ahead > now
        ),
    ]
    tried = last_run(arena, "settle")
    if tried and tried != last_run(arena, "settle", clean=True):
        coming.append(("settle", pd.Timestamp(tried + RETRY_AFTER)))
    if not coming:
        return "settle", _next_daily(arena, "settle")
    name, moment = min(coming, key=lambda pair: pair[1])
    return name, max(moment.to_pydatetime(), now)


def _has_spare_time(arena: Arena) -> bool:
    return next_job(arena)[1] >= arena.now() + SPARE_TIME


def _may_try(arena: Arena, name: str) -> bool:
    return last_run(arena, name) == last_run(arena, name, clean=True) or _older(arena, name, RETRY_AFTER)


def _decision_round_is_due(arena: Arena, games: pd.DataFrame) -> bool:
    return _morning_is_due(arena, games) or _late_is_due(arena, games)


def _late_is_due(arena: Arena, games: pd.DataFrame) -> bool:
    return bool((due.late_tries(arena, games) <= arena.now()).any())


def _morning_is_due(arena: Arena, games: pd.DataFrame) -> bool:
    return bool((due.morning_tries(arena, games) <= arena.now()).any())


def _settling_is_due(arena: Arena, games: pd.DataFrame) -> bool:
    """Hourly while a game is ahead or a bet is open; sooner after an error, a late start or a rain-out; else daily."""
    if due.called_off_is_due(arena):
        return True
    is_overdue = (~games["is_open"] & (games["status"] == "scheduled")).any()
    has_failed = last_run(arena, "settle") != last_run(arena, "settle", clean=True)
    if (is_overdue or has_failed) and _older(arena, "settle", RETRY_AFTER):
        return True
    is_open = arena.conn.execute("SELECT FROM decisions WHERE run = 'live' AND settled_at IS NULL LIMIT 1").fetchall()
    is_busy = bool(is_open) or games["is_open"].any()
    return _daily(arena, "settle") or (is_busy and _older(arena, "settle", SETTLE_EVERY))


def _daily(arena: Arena, name: str) -> bool:
    return _next_daily(arena, name) <= arena.now()


def _next_daily(arena: Arena, name: str) -> datetime:
    """Tomorrow, if it was done cleanly since the day's results came in. Else now, unless it was tried just now."""
    now, done = arena.now(), last_run(arena, name, clean=True)
    if done and done >= _last_daily_time(now):
        return _last_daily_time(now) + timedelta(days=1)
    tried = last_run(arena, name)
    return max(now, tried + RETRY_AFTER) if tried else now


def _older(arena: Arena, name: str, age: timedelta) -> bool:
    last = last_run(arena, name)
    return last is None or last <= arena.now() - age


def _last_daily_time(now: datetime) -> datetime:
    """The daily jobs wait until yesterday's results count as known."""
    today = datetime.combine(now.date(), time(), UTC) + RESULTS_ARRIVE
    return today if today <= now else today - timedelta(days=1)
