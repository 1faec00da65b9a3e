"""Getting the games that an odds file prices and the database lacks."""

from datetime import date

from arena.context import Arena
from arena.ingest.downloads import publishers
from arena.ingest.sources.mlb import MLB
from arena.ingest.sources.schedule import sync_schedule


def fetch_results(arena: Arena, first_day: date) -> str:
    """The season's games from this day to today, and a sentence on where they came from; blank if there are none.

    Nothing is noted as asked for, so that `arena fetch` and `arena slate` still go for the season's box scores.
    """
    season, today = first_day.year, arena.today()
    if first_day > today:
        return ""
    arena.reporter.say(f"Asking the {MLB} for the games of {season}.")
    sync_schedule(arena, first_day, min(today, date(season, 12, 31)), as_history=True, brief=True)
    query = "SELECT count(*) FROM games WHERE season = %s AND game_date >= %s"
    [(games,)] = arena.conn.execute(query, [season, first_day])
    if games:
        return f"got {games:,} games of {season} from the {MLB}; arena fetch --seasons {season} adds their box scores"
    if season < today.year and publishers.download(arena, publishers.retrosheet_season(arena, season)):
        return f"got {season} from {publishers.RETROSHEET}, as the {MLB} lists no games for it"
    return ""
