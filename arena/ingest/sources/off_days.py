"""Why there is no slate today, and when the next one is."""

from datetime import date, timedelta

from arena.context import Arena
from arena.errors import SourceError
from arena.ingest.sources import mlb
from arena.ingest.sources.listings import status_of
from features.facts import CALLED_OFF

# Longer than any break within a season.
LOOK_AHEAD = timedelta(days=10)


def why_no_games(arena: Arena) -> str:
    """A sentence, even when the schedule can't be read."""
    today = arena.today()
    try:
        days = mlb.schedule(arena, today, today + LOOK_AHEAD, keep=False)
        listed = {day.date: [status_of(game) for game in day.games if game.counts] for day in days}
        playing = (day for day, statuses in listed.items() if day > today and set(statuses) - set(CALLED_OFF))
        next_day = min(playing, default=None)
        seasons = [season for year in (today.year, today.year + 1) for season in mlb.calendars(arena, year)]
        if not days and any(
            s.regular_season_start_date <= today < (s.regular_season_end_date or today) for s in seasons
        ):
            raise SourceError(mlb.MLB, "lists no games at all, though the season is on.")
    except SourceError as error:
        return f"No games are known for {_spoken(today)}, and the schedule can't be read. {error} Try again later."
    opening = next((s.regular_season_start_date for s in seasons if s.regular_season_start_date > today), None)
    following = f" The next games are on {_spoken(next_day)}." if next_day else ""
    if listed.get(today):
        return f"No game is left to play on {_spoken(today)}.{following}"
    if next_day and not (opening and opening <= next_day):
        return f"No games on {_spoken(today)}: it is an off day.{following}"
    when = f"Opening day is {_spoken(opening)}." if opening else "MLB has not set opening day yet."
    return f"No games on {_spoken(today)}: it is the off season. {when} Until then, try arena demo or arena backtest."


def _spoken(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"
