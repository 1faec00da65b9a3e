"""The day's steps, now, because a person asked."""

import pandas as pd

from arena.context import Arena
from arena.ingest.rehearsal import check_clock
from arena.ingest.sources.off_days import why_no_games
from arena.run.day import due, latecomers, steps
from arena.run.day.jobs import Job, the_day
from memory.frames import read_frame


def play_slate(arena: Arena, window: str) -> list[Job]:
    with the_day(arena):
        check_clock(arena)
        jobs = [steps.history_job(arena), steps.settle_job(arena), steps.stats_job(arena)]
        games = due.slate_games(arena)
        waiting = (
            due.morning_games(arena, games, on_request=True) if window == "morning" else due.late_games(arena, games)
        )
        if len(waiting):
            decide = steps.morning_job if window == "morning" else steps.late_job
            jobs += [steps.lab_job(arena), steps.news_job(arena), decide(arena, on_request=True)]
        if latecomers.are_due(arena, games):
            jobs.append(latecomers.latecomers_job(arena, games))
        if due.close_is_due(arena, games):
            jobs.append(steps.close_job(arena))
    return jobs


def play_settle(arena: Arena) -> list[Job]:
    with the_day(arena):
        check_clock(arena)
        return [steps.settle_job(arena), steps.stats_job(arena)]


def slate_decisions(arena: Arena) -> pd.DataFrame:
    """Today's rows of `decision_log`."""
    query = """
        SELECT d.* FROM decision_log d JOIN games g USING (game_id)
        WHERE run = 'live' AND g.game_date = %s AND NOT back_calculated
        ORDER BY starts_at, game_id, is_control, agent"""
    return read_frame(arena.conn, query, [arena.today()])


def what_is_left(arena: Arena, window: str) -> str | None:
    """Why the slate is empty or unfinished, and what to do."""
    games = due.slate_games(arena)
    if games.empty:
        return why_no_games(arena)
    ahead = games[games["is_open"] & ~games["had_late"]]
    if ahead.empty:
        return (
            None
            if games["has_decisions"].any()
            else "All of today's games have begun. Run `arena slate` tomorrow morning."
        )
    opens_at = ahead["starts_at"].min() - due.LATE_WINDOW
    late = (
        f"The next late window opens at {opens_at:%H:%M} UTC: run `arena slate --window late` then, or `arena serve`."
        if opens_at > arena.now()
        else "The late window is open for the next games: run `arena slate --window late` now, or `arena serve`."
    )
    unpriced = (ahead["had_morning"] & ~ahead["has_decisions"]).sum()
    if window == "morning" and unpriced:
        return f"No prices yet for {unpriced} of {len(games)} games, so they wait for the next slate. {late}"
    return late
