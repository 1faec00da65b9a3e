"""Checks of the settings, the database, the sources and the age of the data, each with the way to mend it."""

import difflib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from dotenv import dotenv_values

from arena.context import Arena, open_arena
from arena.errors import ArenaError
from arena.facts.lookback import seasons_needed
from arena.facts.reader import read_quotes
from arena.ingest.downloads.loaded import read_loaded
from arena.ingest.files.report import counted
from arena.ingest.rehearsal import check_clock
from arena.ingest.sources.box_scores import RECENT
from arena.ingest.sources.credits import CALL_COST, Credits
from arena.ingest.sources.event_credits import GAMES_A_DAY, KEPT_BACK, credits_a_month, games_a_day
from arena.ingest.sources.event_odds import event_markets
from arena.ingest.sources.health import closing_coverage, odds_credits, source_states
from arena.ingest.sources.prices import PRICE_SOURCES
from arena.roster.entrants import current_roster
from arena.roster.pauses import markets_played
from arena.run.day.alerts import alerts
from arena.run.day.jobs import last_run
from arena.run.day.notifier import notifiers
from arena.run.users_books import unknown_books
from arena.seasons import name_seasons
from arena.service.access import check_fit_to_serve
from arena.service.source_checks import try_sources
from arena.settings import Settings
from models.markets.prices import book_key

LEAST_CLOSING_COVERAGE = 0.9
SETTINGS_BEHIND = {
    "MLB": "ARENA_MLB_URL",
    **{it.name: " and ".join(filter(None, [it.key_setting, it.address_setting])) for it in PRICE_SOURCES},
    "Open-Meteo": "ARENA_WEATHER_URL",
    "News": "ARENA_FEEDS and NEWSAPI_KEY",
    "Claude": "ANTHROPIC_API_KEY, ANTHROPIC_WORKSPACE_ID and ARENA_DAILY_SPEND",
}


@dataclass(frozen=True)
class Finding:
    check: str
    state: Literal["ok", "warn", "fail"]
    found: str
    mend: str = ""


def run_checks(settings: Settings) -> list[Finding]:
    findings = [
        *_unknown_settings(),
        _attempt("Serving", lambda: check_fit_to_serve(settings), f"{settings.arena_host}, port {settings.port}."),
        _attempt("Notices", lambda: ", ".join(n.name for n in notifiers(settings)), "Off: ARENA_NOTIFY is unset."),
    ]
    try:
        with open_arena(settings) as arena:
            findings += [
                _database(arena),
                _attempt("Clock", lambda: check_clock(arena), "A rehearsal." if arena.is_rehearsal else "Real time."),
                _attempt("Roster", lambda: _roster(arena)),
            ]
            if not settings.arena_demo:  # a simulated league has no sources, and no age
                findings += [*_sources(arena), *_history(arena), *_jobs(arena), *_prices(arena)]
    except ArenaError as error:
        findings.append(_failure("Database", error))
    return findings


def _attempt(check: str, step: Callable[[], str | None], otherwise: str = "") -> Finding:
    try:
        return Finding(check, "ok", step() or otherwise)
    except ArenaError as error:
        return _failure(check, error)


def _failure(check: str, error: ArenaError) -> Finding:
    """An error's last sentence is its way out."""
    cause, _, way_out = str(error).rpartition(". ")
    return Finding(check, "fail", f"{cause}.", way_out) if cause else Finding(check, "fail", way_out)


def _unknown_settings() -> Iterator[Finding]:
    """A misspelt setting is ignored without a word everywhere else."""
    known = [name.upper() for name in Settings.model_fields]
    for name in sorted({name.upper() for name in (*os.environ, *dotenv_values(".env", encoding="utf-8-sig"))}):
        if name not in known and (near := difflib.get_close_matches(name, known, 1, cutoff=0.87)):
            yield Finding("Settings", "warn", f"{name} is not a setting.", f"Rename it {near[0]}, if that is meant.")


def _roster(arena: Arena) -> str:
    roster = current_roster(arena, find_code=True)
    controls, challengers = sum(agent.is_control for agent in roster), sum(agent.challenger for agent in roster)
    agents = counted(len(roster) - controls - challengers, "agent")
    return f"{agents}, {counted(challengers, 'challenger')} and {counted(controls, 'control')}."


def _database(arena: Arena) -> Finding:
    [(version, vector, size)] = arena.conn.execute(
        """SELECT split_part(current_setting('server_version'), ' ', 1), extversion,
                  pg_size_pretty(pg_database_size(current_database()))
           FROM pg_extension WHERE extname = 'vector'"""
    )
    where = "at DATABASE_URL" if arena.settings.database_url else f"embedded in {arena.settings.arena_home}"
    return Finding("Database", "ok", f"Postgres {version} with pgvector {vector}, {size}, {where}.")


def _sources(arena: Arena) -> Iterator[Finding]:
    for trial in try_sources(arena):
        source, ok, sentence, way_out, seems_down = trial
        behind = next(names for start, names in SETTINGS_BEHIND.items() if source.startswith(start))
        then = "the service is down, so try later" if seems_down else "try later"
        mend = way_out or f"Check the network and {behind}; if they are right, {then}."
        # Without rosters, only the morning's guess at a lineup is the poorer.
        state: Literal["warn", "fail"] = "warn" if source.endswith("rosters") or trial.is_exchange else "fail"
        yield Finding(source, "ok", sentence) if ok else Finding(source, state, sentence, mend)
    states = source_states(arena)
    failing = states[states["source"].str.startswith(("Notifier", "Heartbeat")) & states["error"].notna()]
    for row in failing.itertuples():
        yield Finding(row.source, "warn", row.error, "Check its address in ARENA_NOTIFY or ARENA_HEARTBEAT_URL.")


def _history(arena: Arena) -> Iterator[Finding]:
    today = arena.today()
    finals = dict(arena.conn.execute("SELECT season, count(*) FROM games WHERE status = 'final' GROUP BY 1").fetchall())
    past = [season for season in seasons_needed(today) if season < today.year]
    if lacking := sorted(set(past) - read_loaded(arena.conn).whole):
        found = f"The model lacks {name_seasons(lacking)}."
        yield Finding("History", "warn", found, "Run `arena fetch`, or let the first slate download it.")
    else:
        yield Finding("History", "ok", f"{sum(finals.values()):,} finished games, {name_seasons(finals)}.")
    [(latest, unfinished, unboxed)] = arena.conn.execute(
        """SELECT max(ended_on), count(*) FILTER (WHERE status IN ('scheduled', 'live') AND starts_at < %s),
                  count(*) FILTER (WHERE status = 'final' AND box_digest IS NULL AND ended_on BETWEEN %s AND %s)
           FROM games WHERE season = %s""",
        [arena.now() - timedelta(hours=12), today - RECENT, today - timedelta(days=1), today.year],
    )
    if unfinished or unboxed:
        found = f"{unfinished} past games have no result, and {unboxed} recent ones no box score."
        yield Finding("Results", "warn", found, "Run `arena settle`.")
    elif latest:
        yield Finding("Results", "ok", f"The latest is of {latest}.")


def _jobs(arena: Arena) -> Iterator[Finding]:
    found = alerts(arena)
    for alert in found:
        yield Finding("Jobs", "warn", alert.sentence, "Keep `arena serve` running; `job_log` has each run's error.")
    if not found:
        last = last_run(arena, "settle")
        yield Finding("Jobs", "ok", f"Results were read at {last:%Y-%m-%d %H:%M} UTC." if last else "None has run yet.")


def _cost_by_event(markets: list[str], credits: Credits | None) -> str:
    extra, names = credits_a_month(len(markets)), " and ".join(markets).replace("_", " ")
    cost = f"About {30 * KEPT_BACK + extra:,} of The Odds API's credits a month, {extra:,} of them for {names}."
    if not credits:
        return f"{cost} Without ODDS_API_KEY, no book's price for {names} is fetched."
    games = games_a_day(credits, len(markets))
    carried = "every game" if games == GAMES_A_DAY else f"{games} of about {GAMES_A_DAY} games a day"
    return f"{cost} Your plan carries {names} for {carried}."


def _prices(arena: Arena) -> Iterator[Finding]:
    coverage = closing_coverage(arena)
    if coverage.within_15_minutes < LEAST_CLOSING_COVERAGE * coverage.games:
        yield Finding("Closes", "warn", coverage.sentence, "Keep `arena serve` running through each first pitch.")
    else:
        yield Finding("Closes", "ok", coverage.sentence)
    if credits := odds_credits(arena):
        found = (
            f"{credits.remaining} left for {credits.days_left} days: {credits.daily_share // CALL_COST} calls a day."
        )
        if credits.daily_share < CALL_COST:
            yield Finding("Credits", "warn", found, "ESPN's prices fill in. Is something else using ODDS_API_KEY?")
        else:
            yield Finding("Credits", "ok", found)
    if by_event := event_markets(markets_played(arena)).values():
        yield Finding("Roster's cost", "ok", _cost_by_event(list(by_event), credits))
    since = arena.now() - RECENT
    recent = arena.conn.execute("SELECT game_id FROM games WHERE starts_at > %s", [since])
    quotes = read_quotes(arena.conn, arena.now(), game_ids=[game_id for (game_id,) in recent])
    books = sorted(set(quotes.loc[(quotes["stamp"] == "fetched") & (quotes["known_at"] > since), "book"]))
    if books and book_key(arena.settings.arena_book) not in books:
        found = f"{arena.settings.arena_book} has had no price lately, so agents bet at the median book."
        yield Finding("Book", "warn", found, f"Set ARENA_BOOK to one of {', '.join(books)}.")
    for sentence in unknown_books(arena):
        yield Finding("Books", "warn", sentence, "Correct the name, or take it out.")
