"""While no source of prices answers, they are tried between the windows too, so that a repair is soon noticed."""

import pandas as pd

from arena.context import Arena
from arena.ingest.sources.prices import every_source_is_failing, sync_prices
from arena.roster.pauses import markets_played
from arena.run.day.due import RETRY_AFTER
from arena.run.day.jobs import Job, job, last_run
from arena.run.day.looks import decide_at_look

FETCH_PRICES = ("morning", "latecomers", "late", "close", "prices")


def is_due(arena: Arena, games: pd.DataFrame) -> bool:
    if not ((games["is_open"] & (games["morning_at"] <= arena.now())).any() and every_source_is_failing(arena)):
        return False
    return all(tried <= arena.now() - RETRY_AFTER for name in FETCH_PRICES if (tried := last_run(arena, name)))


def prices_job(arena: Arena) -> Job:
    with job(arena, "prices") as run:
        if run.attempt(sync_prices, arena, "morning", markets_played(arena)):
            run.need(decide_at_look, arena)
    return run
