"""From the schedule's listings to games: one for each day on which a game was to start.

A postponed game is listed on its old day and its new one, and is two games. A resumed game is listed on the day
that it began and the day that it went on, and is one.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from arena.facts.line_scores import ClubLine
from arena.ingest.sources.mlb import POSTSEASON, Day, Listing
from features.facts import CALLED_OFF
from features.parks import PARKS, find_park, home_park

# By codedGameState: abstractGameState says Final of postponed games too. A forfeit (Q, R) voids bets.
STATUSES = {
    "S": "scheduled", "P": "scheduled", "O": "final", "F": "final", "D": "postponed",
    "C": "cancelled", "Q": "cancelled", "R": "cancelled", "T": "suspended", "U": "suspended",
}  # fmt: skip

# From one first pitch of a doubleheader to the next: a game and a break. A listed gap under the least is a placeholder.
BACK_TO_BACK_PER_INNING = timedelta(minutes=21)
LEAST_GAP = timedelta(hours=2)
BREAK = timedelta(minutes=30)
# A game that is waiting for the rain, or for its opener to end, is always taken to be about to start.
ANY_MOMENT = timedelta(minutes=15)
# A game that is this late is not waiting: it is the schedule that is behind.
LONGEST_DELAY = timedelta(hours=12)
# With no time announced, the earliest usual one: better to decide too soon than too late.
EARLIEST_USUAL_START = time(12, 5)


@dataclass(frozen=True)
class ListedGame:
    listing: Listing  # of the day on which it was to start
    last_listing: Listing  # of the day on which it went on, if it was suspended
    game_date: date
    last_day: date
    home: str
    away: str
    status: str

    @property
    def key(self) -> tuple[int, date]:
        return self.listing.game_pk, self.game_date

    @property
    def resumes_at(self) -> datetime | None:
        last = self.last_listing
        return last.game_date if last is not self.listing or last.resumed_from else last.resume_date


def listed_games(days: Iterable[Day]) -> list[ListedGame]:
    """The regular-season and postseason games among the listings, in order of day and number."""
    by_pk: dict[int, list[tuple[date, Listing]]] = defaultdict(list)
    for day in days:
        for listing in day.games:
            if listing.counts:
                by_pk[listing.game_pk].append((day.date, listing))
    games = [game for listings in by_pk.values() for game in _games_of(listings)]
    return sorted(games, key=lambda game: (game.game_date, game.listing.game_number, game.listing.game_date))


def status_of(listing: Listing) -> str:
    other = "scheduled" if listing.status.abstract_game_state == "Preview" else "live"
    status = STATUSES.get(listing.status.coded_game_state, other)
    has_score = listing.teams.home.score is not None and listing.teams.away.score is not None
    return "live" if status == "final" and not has_score else status


def _games_of(listings: list[tuple[date, Listing]]) -> list[ListedGame]:
    games: dict[date, ListedGame] = {}
    begun: ListedGame | None = None
    for day, listing in sorted(listings, key=lambda pair: (pair[0], pair[1].game_date)):
        status = status_of(listing)
        if not listing.clubs:
            continue
        if begun:
            if status not in CALLED_OFF:
                status = "final" if status == "final" else "suspended"
                games[begun.game_date] = ListedGame(
                    begun.listing, listing, begun.game_date, day, *listing.clubs, status
                )
            continue
        # The old listing of a postponed game already shows its make-up's officialDate.
        game_date = day if status in CALLED_OFF else listing.official_date
        if listing.resumed_from and status != "final":
            status = "suspended"
        game = ListedGame(listing, listing, game_date, listing.resume_game_date or day, *listing.clubs, status)
        if status not in CALLED_OFF or game_date not in games:
            games[game_date] = game
        if status in ("live", "suspended", "final"):
            begun = game
    return list(games.values())


def game_rows(
    games: list[ListedGame], now: datetime, estimates: Mapping[tuple[int, date], datetime]
) -> list[dict[str, Any]]:
    """A `games` row for each. `estimates` are the stored starts that were guesses, by `ListedGame.key`."""
    rows = []
    openers: dict[tuple[date, frozenset[str]], dict[str, Any]] = {}
    for game in games:
        listing, meeting = game.listing, (game.game_date, frozenset((game.home, game.away)))
        park = find_park(listing.venue.id, listing.venue.name)
        zone = ZoneInfo(PARKS[park or home_park(game.home, game.game_date.year)].zone)
        starts_at, is_estimate = _start(game, openers.get(meeting), zone, now, estimates.get(game.key))
        row = {
            "mlb_pk": listing.game_pk,
            "season": game.game_date.year,
            "game_date": game.game_date,
            "game_number": listing.game_number,
            "starts_at": starts_at.astimezone(UTC),
            "start_is_estimate": is_estimate,
            "home": game.home,
            "away": game.away,
            "park": park,
            "is_night": listing.day_night == "night",
            "is_postseason": listing.game_type in POSTSEASON,
            "scheduled_innings": listing.scheduled_innings,
            "status": game.status,
            "resumes_at": game.resumes_at and game.resumes_at.astimezone(UTC),
        }
        rows.append(row | _result(game) if game.status == "final" else row)
        if game.status not in CALLED_OFF:
            openers[meeting] = row
    return rows


def club_lines(game_id: str, game: ListedGame) -> list[ClubLine]:
    """Each club's runs by inning, as far as they go without a gap."""
    innings = game.last_listing.linescore.innings
    halves = {game.home: [inning.home for inning in innings], game.away: [inning.away for inning in innings]}
    return [
        ClubLine(game_id, club, [n or 0 for n in runs[: [*runs, None].index(None)]]) for club, runs in halves.items()
    ]


def _result(game: ListedGame) -> dict[str, Any]:
    last = game.last_listing
    innings = last.linescore.current_inning
    is_short = innings is not None and innings < last.scheduled_innings
    return {
        "home_runs": last.teams.home.score,
        "away_runs": last.teams.away.score,
        "innings": innings,
        "is_shortened": is_short or last.status.detailed_state.startswith("Completed Early"),
        "ended_on": max(game.game_date, game.last_day),
    }


def _start(
    game: ListedGame, opener: dict[str, Any] | None, zone: ZoneInfo, now: datetime, guessed: datetime | None
) -> tuple[datetime, bool]:
    """First pitch, and whether that is a guess."""
    listing = game.listing
    start, is_guess = listing.resumed_from or listing.game_date, listing.status.start_time_tbd
    if opener and (is_guess or start < opener["starts_at"] + LEAST_GAP):
        start, is_guess = opener["starts_at"] + BACK_TO_BACK_PER_INNING * opener["scheduled_innings"], True
    elif is_guess and listing.game_number == 1:
        start = datetime.combine(game.game_date, EARLIEST_USUAL_START, zone)

    if game.status == "scheduled":
        waits_until = start
        if opener and opener["status"] == "live":
            waits_until = now + BREAK
        elif is_guess or listing.status.detailed_state.startswith("Delayed") or (guessed and start < now):
            waits_until = now + ANY_MOMENT
        is_waiting = start < waits_until < start + LONGEST_DELAY
        return (waits_until, True) if is_waiting else (start, is_guess)
    if game.status in CALLED_OFF:
        return guessed or start, is_guess or guessed is not None

    first_pitch = listing.first_pitch
    if first_pitch and first_pitch <= now:
        return first_pitch, False
    # MLB leaves the listed time alone after a delay, and bets were timed by the guess.
    if guessed and (is_guess or guessed > start):
        return min(guessed, now), True
    return (min(start, now), True) if is_guess else (start, False)
