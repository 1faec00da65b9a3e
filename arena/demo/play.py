"""Playing the simulated league through the arena: a backtest, a few live days, and today's open slate."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

import pandas as pd

from arena.context import Arena
from arena.demo.league import League, simulate_league
from arena.demo.store import store_league
from arena.errors import ArenaError
from arena.forecasts.beliefs import update_beliefs
from arena.ingest.articles import add_articles
from arena.roster.entrants import current_roster
from arena.run.backtest import run_backtest
from arena.run.day.decision_round import decide_round
from arena.run.day.jobs import job
from arena.run.memory.live import review_live
from arena.run.memory.owner import propose, read_proposal
from arena.run.settlement import settle
from arena.settings import DEMO_NOW
from models.arrays import among

SEED = 9  # of the first ten, one whose luck is near the average: with some, most agents win for two seasons
SEASONS = range(DEMO_NOW.year - 2, DEMO_NOW.year + 1)
DAYS = 91  # to 30 June, the day after the demo's own today
SETTLED_DAYS = 3
NEWS_DAYS = 14
# So that the live lab has a lesson to weigh: a few days are too few for it to find one of its own.
LESSON = "Halve the stake on road underdogs"


def demo_league() -> League:
    return simulate_league(SEED, SEASONS, DAYS, clubs=30, news_days=NEWS_DAYS)


def play_demo(arena: Arena, league: League, settled_days: int = SETTLED_DAYS) -> None:
    """Fill the arena's empty database, up to its clock. Nothing here asks an outside source for anything."""
    now = arena.now()
    games = league.games[league.games["morning_at"] <= now]
    days = [day for _, day in games.groupby("game_date")][-settled_days - 1 :]

    # Facts are read as of a moment, so they can all be stored now and the clock wound back.
    arena.reporter.say(f"Simulating {len(games):,} games between made-up players...")
    store_league(arena.conn, league, now)
    _step(arena, "news", lambda: add_articles(arena, [item for item in league.articles if item.seen_at <= now]))

    eve = _at(arena, days[0]["morning_at"].min())
    priced = sorted(set(games.loc[among(games["game_id"], league.quotes["game_id"]), "season"]))
    run_backtest(eve, priced, "backtest", current_roster(arena))
    propose(eve, read_proposal(eve, LESSON))
    for day in arena.reporter.track(days, "Playing the last days live"):
        _play_day(arena, day, is_today=day is days[-1])


def _play_day(arena: Arena, games: pd.DataFrame, *, is_today: bool) -> None:
    game_ids = games["game_id"].tolist()
    morning = _at(arena, games["morning_at"].min())
    _step(morning, "settle", lambda: settle(morning))
    _step(morning, "lab", lambda: review_live(morning))
    _step(morning, "morning", lambda: f"Logged {len(decide_round(morning, game_ids, 'morning'))} decisions.")
    update_beliefs(morning)
    if not is_today:
        late = _at(arena, games["late_at"].min())
        _step(late, "late", lambda: f"Logged {len(decide_round(late, game_ids, 'late'))} decisions.")


def _at(arena: Arena, moment: pd.Timestamp) -> Arena:
    instant: datetime = moment.to_pydatetime()
    return replace(arena, now=lambda: instant)


def _step(arena: Arena, name: str, step: Callable[[], str]) -> None:
    """Recorded as a job, like the scheduler's. A demo that went on past a failure would show a broken arena."""
    with job(arena, name) as run:
        run.attempt(step)
    if run.error and name != "news":
        raise ArenaError(f"The demo's {name} step failed: {run.error}")
    if run.error:
        arena.reporter.say(f"Went on without: {run.error}")
