"""Getting whatever history is missing: one file at a time, each stored before the next is asked for.

A past season comes from Retrosheet, or from the MLB Stats API if Retrosheet has none. So a fetch that is cut short
resumes where it stopped, and a source that fails costs only its own files.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from arena.context import Arena
from arena.db.locks import alone
from arena.errors import ArenaError, SourceError
from arena.facts.line_scores import lacks_line_scores
from arena.facts.lookback import seasons_needed
from arena.ingest.downloads import publishers
from arena.ingest.downloads.kalshi_history import FIRST_SEASON, fetch_kalshi_history
from arena.ingest.downloads.loaded import has_archive_prices, lacks_register, read_loaded
from arena.ingest.downloads.past_weather import fetch_past_weather
from arena.ingest.downloads.publishers import Download
from arena.ingest.files.importer import refresh_statistics
from arena.ingest.files.report import Report
from arena.ingest.sources.box_scores import fetch_season
from arena.ingest.sources.lookups import note_lookup, waiting
from arena.ingest.sources.mlb import MLB
from arena.seasons import name_seasons

# Two seasons before the odds archive begins, so that a backtest of its first ones has something to learn from.
FIRST_USUAL_SEASON = 2008
# The day's own jobs look ten days back, so a season that was caught up within a week has no hole in it.
SEASON_KEEPS = timedelta(days=7)
DOWNLOAD_KEEPS = timedelta(days=30)


@dataclass
class Fetch:
    """One fetch: what it has to report, and which sources have failed it and are not to be asked again."""

    arena: Arena
    on_request: bool  # a person asked, so what a host lacked lately is asked for again
    sentences: list[str] = field(default_factory=list)
    failures: dict[str, SourceError] = field(default_factory=dict)

    def is_due(self, wanted: Download) -> bool:
        return self.on_request or not waiting(self.arena, [wanted.subject], DOWNLOAD_KEEPS)

    def download(self, wanted: Download) -> list[Report] | None:
        if wanted.source not in self.failures:
            try:
                return publishers.download(self.arena, wanted)
            except SourceError as error:
                self.failures[wanted.source] = error
        return None

    def finish(self) -> None:
        if self.sentences:
            refresh_statistics(self.arena)
        if self.failures:
            first, *others = self.failures.values()
            causes = [str(first).removeprefix(f"{first.source}: "), *map(str, others)]
            raise SourceError(first.source, f"{' '.join(causes)} What did arrive is kept; `arena fetch` resumes.")


def fetch_history(arena: Arena, seasons: Sequence[int] | None = None) -> str:
    """Games, box and line scores, player ids, the odds archive and past forecasts, of these seasons or since 2008."""
    this_year = arena.today().year
    were_named, seasons = bool(seasons), seasons or range(FIRST_USUAL_SEASON, this_year + 1)
    if future := [season for season in seasons if season > this_year]:
        raise ArenaError(f"There is nothing to fetch yet for {name_seasons(future)}. Choose seasons up to {this_year}.")
    fetch = Fetch(arena, on_request=True)
    with alone(arena, "fetching history"):
        held = read_loaded(arena.conn)
        bare = {year for year in seasons if lacks_line_scores(arena.conn, date(year, 1, 1), date(year, 12, 31))}
        done = held.from_retrosheet - bare
        _fetch_games(fetch, [season for season in seasons if season not in done], held.whole - bare)
        _fetch_register(fetch)
        _fetch_prices(fetch, seasons)
        fetch.sentences += fetch_past_weather(arena, seasons)
    for sentence in fetch.sentences:
        arena.reporter.say(sentence)
    # Kalshi's history takes hours, so it comes last, only for named seasons, and under no lock that a slate waits for.
    if were_named and max(seasons) >= FIRST_SEASON:
        with alone(arena, "fetching Kalshi's history"):
            for sentence in fetch_kalshi_history(arena, seasons):
                fetch.sentences.append(sentence)
                arena.reporter.say(sentence)
    elif not were_named and this_year >= FIRST_SEASON:
        recent = name_seasons(range(FIRST_SEASON, this_year + 1))
        arena.reporter.say(f"For Kalshi's prices, which take a while, run `arena fetch --seasons {recent}`.")
    fetch.finish()
    query = "SELECT count(*) FROM games WHERE season = ANY(%s) AND status = 'final'"
    [(finals,)] = arena.conn.execute(query, [list(seasons)])
    if not finals and min(seasons) < this_year:
        raise ArenaError(f"No source has games for {name_seasons(seasons)}. Choose later seasons, or import files.")
    return f"{name_seasons(seasons)}: {finals:,} finished games are loaded."


def ensure_history(arena: Arena) -> str:
    """What today's slate needs, which is no odds archive. When that is all there, nobody is asked for anything."""
    fetch, today = Fetch(arena, on_request=False), arena.today()
    seasons = seasons_needed(today)
    with alone(arena, "fetching history"):
        held = read_loaded(arena.conn)
        done = held.from_retrosheet | (held.whole - {today.year})
        _fetch_games(fetch, [season for season in seasons if season not in done], held.whole)
        _fetch_register(fetch)
    fetch.finish()
    return " ".join(fetch.sentences) or f"Nothing to fetch for {name_seasons(seasons)}."


def _fetch_games(fetch: Fetch, seasons: list[int], whole: set[int]) -> None:
    arena, this_year = fetch.arena, fetch.arena.today().year
    files = {season: publishers.retrosheet_season(arena, season) for season in seasons if season < this_year}
    due = [season for season, file in files.items() if fetch.is_due(file)]
    fetched = {}
    for season in arena.reporter.track(due, "Seasons from Retrosheet"):
        if reports := fetch.download(files[season]):
            fetched[season] = sum(report.matched for report in reports if report.holds == "games")
    if fetched:
        fetch.sentences.append(f"{name_seasons(fetched)} from Retrosheet: {sum(fetched.values()):,} games.")
    # An outage at Retrosheet is no reason to put thousands of requests to MLB; only a 404 is.
    query = "SELECT subject FROM lookups WHERE subject = ANY(%s::text[]) AND misses > 0"
    lacked = {subject for (subject,) in arena.conn.execute(query, [[file.subject for file in files.values()]])}
    for season in seasons:
        if season == this_year or (files[season].subject in lacked and season not in whole):
            _fetch_from_mlb(fetch, season)


def _fetch_from_mlb(fetch: Fetch, season: int) -> None:
    subject = f"season {season}"
    if MLB in fetch.failures or (not fetch.on_request and waiting(fetch.arena, [subject], SEASON_KEEPS)):
        return
    try:
        fetch.sentences.append(fetch_season(fetch.arena, season))
        note_lookup(fetch.arena, subject, found=True)
    except SourceError as error:
        fetch.failures[MLB] = error


def _fetch_register(fetch: Fetch) -> None:
    arena, parts = fetch.arena, publishers.register_parts(fetch.arena)
    query = "SELECT count(*) FROM lookups WHERE subject = ANY(%s) AND misses = 0"
    [(stored,)] = arena.conn.execute(query, [[part.subject for part in parts]])
    if not (0 < stored < len(parts) or lacks_register(arena.conn)):
        return
    query = "SELECT subject FROM lookups WHERE misses = 0 AND asked_at > %s"
    fresh = {subject for (subject,) in arena.conn.execute(query, [arena.now() - DOWNLOAD_KEEPS])}
    people = 0
    for part in arena.reporter.track([p for p in parts if p.subject not in fresh and fetch.is_due(p)], "Player ids"):
        reports = fetch.download(part)
        if reports is None:
            fetch.failures.setdefault(part.source, SourceError(part.source, f"has no {part.name}."))
        people += sum(report.matched for report in reports or [])
    if people:
        fetch.sentences.append(f"{people:,} players' ids from the {publishers.REGISTER}.")


def _fetch_prices(fetch: Fetch, seasons: Sequence[int]) -> None:
    arena = fetch.arena
    whole = read_loaded(arena.conn).whole
    due = [
        s for s in seasons if s in publishers.ARCHIVE_SEASONS and s in whole and not has_archive_prices(arena.conn, s)
    ]
    lacking = []
    for season in arena.reporter.track(due, "Odds archive"):
        wanted = publishers.archive_season(arena, season)
        if reports := fetch.download(wanted):
            fetch.sentences += [f"{wanted.name} {report.notes[0]}." for report in reports if report.matched]
        else:
            lacking.append(wanted.address)
    if lacking:
        # It has a workbook for each of these seasons, but answers 404 to some programs.
        source = publishers.ODDS_ARCHIVE
        cause = str(fetch.failures.get(source, "answered 404 Not Found.")).removeprefix(f"{source}: ")
        way_out = f"Download {' and '.join(lacking)} in a browser, then run `arena import` on what you saved."
        fetch.failures[source] = SourceError(source, f"{cause} A backtest needs its prices. {way_out}")
