"""The day's jobs. Each records its run, and goes on without whatever source fails unless it depends on it."""

from collections.abc import Callable
from datetime import timedelta

import pandas as pd

from arena.context import Arena
from arena.db.season_sums import sum_seasons
from arena.errors import ArenaError
from arena.forecasts.beliefs import update_beliefs
from arena.forecasts.fits import fit_for
from arena.ingest.articles import pull_news
from arena.ingest.downloads.history import ensure_history
from arena.ingest.rehearsal import NotInRehearsal
from arena.ingest.sources.box_scores import sync_box_scores
from arena.ingest.sources.off_days import why_no_games
from arena.ingest.sources.prices import every_source_is_failing, freshly_priced, sync_prices
from arena.ingest.sources.rosters import sync_rosters
from arena.ingest.sources.schedule import sync_schedule
from arena.ingest.sources.weather import sync_weather
from arena.roster.pauses import markets_played
from arena.run.day import due
from arena.run.day.decision_round import decide_round
from arena.run.day.jobs import Job, job
from arena.run.day.looks import decide_at_look
from arena.run.day.missed import mark_missed
from arena.run.joiners import continue_back_calculation
from arena.run.memory.steps import run_lab
from arena.run.settlement import settle


def history_job(arena: Arena) -> Job:
    with job(arena, "history") as run:
        run.need(ensure_history, arena)
    return run


def settle_job(arena: Arena) -> Job:
    """Results, and with them today's and tomorrow's schedule; then an outcome for whatever is over."""
    with job(arena, "settle") as run:
        run.need(sync_schedule, arena, due.first_unsettled_day(arena), arena.today() + timedelta(days=1))
        run.need(mark_missed, arena)
        run.need(settle, arena)
        update_beliefs(arena)
        if not run.errors and due.slate_games(arena).empty:
            run.notes.append(why_no_games(arena))
    return run


def stats_job(arena: Arena) -> Job:
    with job(arena, "stats") as run:
        run.attempt(sync_box_scores, arena)
    return run


def lab_job(arena: Arena) -> Job:
    with job(arena, "lab") as run:
        run.attempt(run_lab, arena)  # what it may lack is the embedding model or Claude
        sum_seasons(arena.conn)
    return run


def refit_job(arena: Arena) -> Job:
    with job(arena, "refit") as run:
        run.need(_fit_model, arena)
    return run


def news_job(arena: Arena) -> Job:
    with job(arena, "news") as run:
        run.attempt(_unless_rehearsed, pull_news, arena)
    return run


def morning_job(arena: Arena, *, on_request: bool) -> Job:
    """A decision is for good. So a game waits while the model, a club's last result or a price is missing."""
    with job(arena, "morning", on_request=on_request) as run:
        games = due.morning_games(arena, due.slate_games(arena), on_request=on_request)
        if waiting := games["is_waiting"].sum():
            early = " Last night's count from 10:00 UTC." if arena.now().hour in range(8, 10) else ""
            run.errors.append(f"{waiting} games are put off until their clubs' last results are in.{early}")
        games = games[~games["is_waiting"]]
        if len(games):
            _fit_model(arena)
            run.attempt(_unless_rehearsed, sync_rosters, arena)
            is_fetched = run.attempt(sync_prices, arena, "morning", markets_played(arena))
            is_outage = not is_fetched and every_source_is_failing(arena)
            games = games if on_request else games[due.ready_for_the_morning(arena, games)]
            decided = len(games) and _decide(arena, run, games, "morning", on_request)
            run.need(decide_at_look, arena)
            run.has_failed = is_outage and not decided
    return run


def late_job(arena: Arena, *, on_request: bool) -> Job:
    """The scheduler leaves a game with no fresh price open until its last call.

    A person may not ask again in time, so for them every game in the window is decided.
    """
    with job(arena, "late", on_request=on_request) as run:
        games = due.late_games(arena, due.slate_games(arena))
        is_fetched = games.empty or run.attempt(sync_prices, arena, "late", markets_played(arena))
        if len(games) and not on_request:
            is_ready = games["game_id"].isin(freshly_priced(arena)) | (
                games["starts_at"] - due.LAST_CALL <= arena.now()
            )
            if not is_ready.all():
                told = run.notes if is_fetched else run.errors
                told.append(f"{(~is_ready).sum()} games wait for a price, and will be tried again.")
            games = games[is_ready]
            run.has_failed = games.empty and not is_fetched and every_source_is_failing(arena)
        if len(games):
            _decide(arena, run, games, "late", on_request)
        run.need(decide_at_look, arena)
    return run


def close_job(arena: Arena) -> Job:
    with job(arena, "close") as run:
        is_fetched = run.attempt(sync_prices, arena, "close", markets_played(arena))
        run.has_failed = not is_fetched and every_source_is_failing(arena)
        run.need(decide_at_look, arena)
        update_beliefs(arena)
    return run


def back_calculation_job(arena: Arena, has_time: Callable[[], bool]) -> Job:
    """The one job that is run outside `the_day`, so that no other process waits for it."""
    with job(arena, "back_calculation") as run:
        run.need(continue_back_calculation, arena, has_time)
    return run


def _unless_rehearsed(step: Callable[[Arena], str], arena: Arena) -> str | None:
    """A source that a rehearsal may not ask has not failed."""
    try:
        return step(arena)
    except NotInRehearsal:
        return None


def _fit_model(arena: Arena) -> str:
    fit = fit_for(arena, arena.today())
    if fit is None:
        raise ArenaError("Too little history is loaded to train the model. Run `arena fetch`.")
    return f"The model is trained through {fit.trained_through}."


def _decide(arena: Arena, run: Job, games: pd.DataFrame, window: str, on_request: bool) -> int:
    """Hold a decision round on the prices that are stored, and return how many decisions it logged."""
    game_ids = games["game_id"].tolist()
    run.attempt(_unless_rehearsed, lambda arena: sync_weather(arena, game_ids), arena)
    rows = decide_round(arena, game_ids, window, looks_follow=not on_request)
    update_beliefs(arena)
    query = "SELECT DISTINCT failure FROM signals WHERE run = 'live' AND judged_at >= %s AND game_id = ANY(%s)"
    failures = arena.conn.execute(f"{query} AND failure IS NOT NULL", [run.started_at, game_ids])
    run.errors += [f"{failure} The built-in judge answered." for (failure,) in failures]
    for agent, lost in rows[rows["reason"] == "agent_error"].groupby("agent"):
        run.errors.append(f"{agent} failed on {len(lost)} games. {lost['rationale'].iloc[0]}")
    picks = (rows["decision"] == "pick").sum()
    run.notes.append(f"{picks} picks and {len(rows) - picks} skips on {len(games)} games")
    return len(rows)
