"""The game of each listing, and what the report says of those that have none or were found despite a slip."""

import math
from collections.abc import Callable
from datetime import UTC, date, timedelta, timezone

import pandas as pd

from arena.errors import ArenaError
from arena.ingest.files.cells import quoted
from arena.ingest.files.odds.calendar import Calendar
from arena.ingest.files.odds.listings import LISTING
from arena.ingest.files.odds.schedule import NO_GAME, Game, Listing, Schedule
from arena.ingest.files.report import Report

DAY, EUROPE = timedelta(days=1), timezone(timedelta(hours=2))
# The dates that a file may give a game in place of its own: the next day's, the day before's, or another clock's.
MISDATINGS: list[Callable[[Game], date]] = [
    lambda game: game.day + DAY,
    lambda game: game.day - DAY,
    lambda game: game.starts_at.astimezone(UTC).date(),
    lambda game: game.starts_at.astimezone(EUROPE).date(),
]
RAINED_OUT = 0.02  # the chance that a rightly dated row has no game
BEYOND_CHANCE = math.log(1000)


def find_games(listed: pd.DataFrame, calendar: Calendar, schedule: Schedule, report: Report) -> pd.DataFrame:
    """`game_id` and `is_reversed`, by the number of each listing that has a game."""
    listings = calendar.listings(listed[LISTING])
    found = schedule.match(listings)
    if days := sorted(listing.day for listing in listings if listing.day):
        report.understood.append(f"dates run from {days[0]} to {days[-1]}")
    dates = listed["date"].mask(listed["date"] == "", listed["start"])
    outcomes = (dates + " " + listed["away"] + " at " + listed["home"]).to_frame("game")
    outcomes["why"] = [_why_not(it, game, schedule) for it, game in zip(listings, found, strict=True)]
    if misdated := _first_misdated(listings, found, schedule):
        n, day = misdated
        raise ArenaError(
            f"{report.file}, row {listed.index[n]}: {quoted(outcomes['game'].iloc[n])} seems to be the game of {day}, "
            "as the file fits the schedule better with such dates a day out. If they are in UTC or from further east, "
            "add each game's score, or its start as 2019-04-06T02:15Z."
        )
    for why in filter(None, outcomes["why"].unique()):
        report.keep(outcomes, outcomes["why"] == why, why, "game", unit="game")
    matched = {}
    for n, (it, game, says_venue) in enumerate(zip(listings, found, listed["says_venue"], strict=True)):
        if isinstance(game, Game):
            matched[n] = game.game_id, it.is_reversed(game)
            is_misscored = it.score and game.home_runs is not None and not it.has_score_of(game)
            slips = {
                "with home and away reversed; prices follow their clubs": says_venue and it.is_reversed(game),
                "a day from where the file has them, by their score": it.day != game.day,
                "though the file's score differs": is_misscored,
            }
            report.mended.update(slip for slip in slips if slips[slip])
    games = pd.DataFrame(list(matched.values()), pd.Index(list(matched), dtype=int), ["game_id", "is_reversed"])
    return games.astype({"game_id": "str", "is_reversed": bool})


def _first_misdated(listings: list[Listing], found: list[Game | str], schedule: Schedule) -> tuple[int, date] | None:
    """A listing and its true day, if a misdating explains the file far better than its dates as written do.

    A misdated row mostly finds its series' next game, so games that no row lists count, as do rows with no game.
    """
    near = {
        n: (it.day, [game for step in (-1, 0, 1) for game in schedule.games(it, step)])
        for n, it in enumerate(listings)
        if it.day and not it.score
    }
    days = {day for day, _ in near.values()}
    unclaimed = {game for _, games in near.values() for game in games}
    unclaimed -= {game for it, game in zip(listings, found, strict=True) if it.score}

    def log_likelihood(dated: Callable[[Game], date]) -> float:
        meetings = {(dated(game), game.home) for game in unclaimed if dated(game) in days}
        listed = {(day, game.home) for day, games in near.values() for game in games if dated(game) == day}
        gameless = {(day, games[0].home) for day, games in near.values() if games and day not in map(dated, games)}
        counts = len(meetings & listed), len(meetings - listed)
        return sum(n * math.log(n / len(meetings)) for n in counts if n) + len(gameless) * math.log(RAINED_OUT)

    best = max(MISDATINGS, key=log_likelihood)
    if log_likelihood(best) - log_likelihood(lambda game: game.day) < BEYOND_CHANCE:
        return None
    moved = [(n, game.day) for n, (day, games) in near.items() for game in games if best(game) == day != game.day]
    return min(moved, key=lambda it: found[it[0]] != NO_GAME, default=None)


def _why_not(listing: Listing, found: Game | str, schedule: Schedule) -> str:
    if isinstance(found, Game):
        return ""
    if not (listing.away and listing.home):
        return "not a major-league club"
    if listing.day is None:
        return "can't read the date"
    season = listing.day.year
    if schedule.lacks(listing.day):
        lack = f"{season} is {'only partly' if season in schedule.last_days else 'not'} loaded"
        cause = f" ({str(schedule.failure).rstrip('.')})" if schedule.failure else ""
        slip = "mend the date, or " if season in schedule.strays else ""
        return f"{lack}{cause}; {slip}run arena fetch --seasons {season}, then import this again"
    if found == NO_GAME and listing.day > schedule.last_days[season]:
        return "after its season's last loaded game, as the postseason may be"
    return found
