"""How the sources are doing, from the database alone: their state, the credits, and the capture of closes."""

from dataclasses import dataclass
from datetime import timedelta

import pandas as pd

from arena.context import Arena
from arena.facts.reader import read_quotes
from arena.ingest.sources.credits import Credits, read_credits
from memory.frames import read_frame

CLOSE_TARGET = timedelta(minutes=15)
COVERAGE_DAYS = 14


@dataclass(frozen=True)
class ClosingCoverage:
    """Of the games that were played after a live agent had decided on them."""

    games: int
    within_15_minutes: int
    median_age_minutes: float | None  # of each game's last quote, at first pitch

    @property
    def sentence(self) -> str:
        if not self.games:
            return "No live game has started yet, so there is no close to capture."
        age = "" if self.median_age_minutes is None else f"; median age {self.median_age_minutes:.0f} minutes"
        return f"{self.within_15_minutes} of {self.games} games have a price from their last 15 minutes{age}."


def source_states(arena: Arena) -> pd.DataFrame:
    """source, answered_at, failed_at and error, which is null unless the latest request failed."""
    return read_frame(arena.conn, "SELECT source, answered_at, failed_at, error FROM source_states ORDER BY source")


def odds_credits(arena: Arena) -> Credits | None:
    """None without a key."""
    return read_credits(arena) if arena.settings.odds_api_key else None


def closing_coverage(arena: Arena, days: int = COVERAGE_DAYS) -> ClosingCoverage:
    """A quote's age counts from when its book last stood by it, not from when it was fetched."""
    games = read_frame(
        arena.conn,
        """SELECT game_id, starts_at FROM games
           WHERE game_date >= %s AND starts_at <= %s AND status NOT IN ('postponed', 'cancelled')
             AND game_id IN (SELECT game_id FROM decisions WHERE run = 'live' AND NOT back_calculated)""",
        [arena.today() - timedelta(days=days), arena.now()],
    )
    quotes = read_quotes(arena.conn, arena.now(), game_ids=games["game_id"], with_opens=True).merge(games)
    quotes = quotes[(quotes["market"] == "moneyline") & (quotes["known_at"] <= quotes["starts_at"])]
    ages = (quotes["starts_at"] - quotes["quoted_at"]).groupby(quotes["game_id"]).min()
    median = ages.median().total_seconds() / 60 if len(ages) else None
    return ClosingCoverage(len(games), int((ages <= CLOSE_TARGET).sum()), median)
