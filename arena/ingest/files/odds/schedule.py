"""Finding the game that a file lists among those that are loaded."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from arena.db.connection import Connection
from arena.errors import SourceError
from features.facts import CALLED_OFF

NEAR_START = timedelta(minutes=90)
SAME_START = timedelta(minutes=20)
EARLIEST_END = (9, 20)  # the month and day before which no regular season has ended
NO_GAME = "no such game on that day"
WHICH_GAME = "can't tell which game of a doubleheader: add the score, the start time or the game number"
RESUMED = "perhaps in-play: a suspended game of these clubs was resumed that day"
WHICH_CLUB = "can't tell which club of that city"

# Stores a season's games from a day on, and says where it got them.
FetchGames = Callable[[date], str]


class Game(NamedTuple):
    game_id: str
    day: date
    number: int
    starts_at: datetime
    away: str
    home: str
    away_runs: int | None
    home_runs: int | None
    is_called_off: bool
    resumed_on: date | None  # date.max while it is suspended


@dataclass(frozen=True)
class Listing:
    """A game as a file lists it. A side is every club that its name could mean."""

    day: date | None
    away: tuple[str, ...]
    home: tuple[str, ...]
    score: tuple[float, float] | None  # away, home
    number: int | None  # 0 where its time is another row's, and so can't tell a doubleheader's games apart
    starts_at: datetime | None  # where the file gives a zone
    clock: time | None
    score_is_by_venue: bool = False  # the file says what the home club scored, but not which club that was

    def is_reversed(self, game: Game) -> bool:
        return not (game.home in self.home and game.away in self.away)

    def has_time_of(self, game: Game) -> bool:
        """Whether its time of day, if it has one, could be the game's. With no zone, only the minutes can tell."""
        if self.starts_at:
            return (self.starts_at - game.starts_at + NEAR_START) % timedelta(days=1) <= 2 * NEAR_START
        return not self.clock or (self.clock.minute - game.starts_at.minute + 10) % 60 <= 20

    def has_score_of(self, game: Game) -> bool:
        runs = (game.away_runs, game.home_runs)
        return self.score == (runs[::-1] if self.is_reversed(game) and not self.score_is_by_venue else runs)


class Schedule:
    """Every loaded game, by its day and clubs."""

    def __init__(self, conn: Connection, fetch: FetchGames | None = None) -> None:
        self._conn, self._fetch = conn, fetch
        self._asked: set[int] = set()
        self.failure: SourceError | None = None
        self.strays: set[int] = set()  # seasons that the last file seems to name by a slip
        self._load()

    def lacks(self, day: date) -> bool:
        """Whether the day's season is not loaded, or stops short of both the day and its own end."""
        last = self.last_days.get(day.year)
        return last is None or last < min(day, date(day.year, *EARLIEST_END))

    def fetch_lacking(self, days: list[date]) -> list[str]:
        """Get the seasons that lack the listed days, and say what came. None is asked for twice, or after a failure.

        One day of a season that is not loaded, in a file that is mostly of another, is likely a slip in the year.
        """
        games, dates = Counter(day.year for day in days), Counter(day.year for day in set(days))
        lesser = {season for season in games if dates[season] == 1 and games[season] < max(games.values())}
        self.strays = lesser - set(self.last_days)
        told = []
        for season in sorted({day.year for day in days if self.lacks(day)} - self._asked - self.strays):
            if self._fetch and not self.failure:
                self._asked.add(season)
                last = self.last_days.get(season)
                try:
                    told.append(self._fetch(last + timedelta(days=1) if last else date(season, 1, 1)))
                except SourceError as error:
                    self.failure = error
        if any(told):
            self._load()
        return list(filter(None, told))

    def _load(self) -> None:
        self._meetings: dict[tuple[date, str, str], list[Game]] = defaultdict(list)
        self.last_days: dict[int, date] = {}
        self._suspended: dict[frozenset[str], list[Game]] = defaultdict(list)
        for row in self._conn.execute(
            """SELECT game_id, game_date, game_number, starts_at, away, home, away_runs, home_runs,
                      status = ANY(%s), CASE status WHEN 'suspended' THEN %s ELSE nullif(ended_on, game_date) END
               FROM games ORDER BY game_date, game_number, game_id""",
            [list(CALLED_OFF), date.max],
        ):
            game = Game(*row)
            self._meetings[game.day, min(game.away, game.home), max(game.away, game.home)].append(game)
            self.last_days[game.day.year] = game.day
            if game.resumed_on:
                self._suspended[frozenset((game.away, game.home))].append(game)

    def games(self, listing: Listing, days_later: int = 0) -> list[Game]:
        """The games between its clubs, whoever was at home. One that was called off counts if it is all there is."""
        if listing.day is None:
            return []
        day = listing.day + timedelta(days=days_later)
        pairs = sorted({(min(away, home), max(away, home)) for away in listing.away for home in listing.home})
        games = [game for pair in pairs for game in self._meetings.get((day, *pair), [])]
        played = [game for game in games if not game.is_called_off]
        return played or ([] if listing.score and any(listing.score) else games)

    def match(self, listings: list[Listing]) -> list[Game | str]:
        """Each listing's game, or why it has none. Surer evidence claims its games first:

        1. the day, with the score, the game number, the start time, or nothing to say otherwise;
        2. the score, a day before or after, for a listing that is misdated, unless its time shows a resumption;
        3. the day's one unclaimed game, for a listing whose score is wrong.
        """
        clocks: dict[tuple[object, ...], set[time]] = defaultdict(set)
        for listing in listings:
            if listing.clock:
                clocks[listing.day, listing.away, listing.home].add(listing.clock)
        found = [self._on_its_day(it, sorted(clocks[it.day, it.away, it.home])) for it in listings]
        for is_misdated in (True, False):
            claimed = {game for game in found if isinstance(game, Game)}
            for position, listing in enumerate(listings):
                if isinstance(found[position], Game) or found[position] == RESUMED or not listing.score:
                    continue
                if is_misdated:
                    near = self.games(listing, -1) + self.games(listing, 1)
                    games = [] if found[position] == WHICH_GAME and self._scored(listing) else near
                    games = [game for game in games if listing.has_score_of(game)]
                else:
                    games = self.games(listing)
                if len(free := [game for game in games if game not in claimed]) == 1:
                    is_later = listing.day and listing.day > free[0].day and not listing.has_time_of(free[0])
                    found[position] = RESUMED if is_later else free[0]
        return found

    def _scored(self, listing: Listing) -> list[Game]:
        return [game for game in self.games(listing) if listing.has_score_of(game)]

    def _may_be_resumed(self, listing: Listing, games: list[Game], clocks: list[time]) -> bool:
        """Whether it lists the rest of a suspended game, which is played just ahead of its clubs' own games."""
        own = games[0]
        suspended = self._suspended[frozenset((own.away, own.home))]
        resumed = [game for game in suspended if game.day < own.day and game.resumed_on in (own.day, date.max)]
        if not resumed or listing.score:
            return any(map(listing.has_score_of, resumed))
        if listing.starts_at:
            return listing.starts_at < own.starts_at - SAME_START
        return len(clocks) > len(games) and listing.clock == clocks[0]

    def _on_its_day(self, listing: Listing, clocks: list[time]) -> Game | str:
        games = self.games(listing)
        if not games:
            return NO_GAME
        is_one_meeting = len({frozenset((game.away, game.home)) for game in games}) == 1
        unsure = WHICH_GAME if is_one_meeting else WHICH_CLUB
        scored = self._scored(listing)
        if len(scored) == 1:
            return scored[0]
        if self._may_be_resumed(listing, games, clocks):
            return RESUMED
        if len(games) == 1:
            is_contradicted = listing.score and games[0].home_runs is not None
            return "its score is not that day's, and another row's is" if is_contradicted else games[0]
        if not is_one_meeting:
            return unsure
        if listing.number is not None:
            games = [game for game in games if game.number == listing.number]
        elif listing.starts_at:
            games = [game for game in games if abs(game.starts_at - listing.starts_at) <= NEAR_START]
        elif listing.clock and len(clocks) == len(games):
            games = [games[clocks.index(listing.clock)]]
        return games[0] if len(games) == 1 else unsure
