"""Which game each bet is on: by its day and clubs, its pitcher, or when it was placed and settled."""

from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

import pandas as pd

from arena.context import DAY_STARTS
from arena.db.connection import Connection
from arena.errors import ArenaError
from arena.ingest.files.bets.wording import Wager
from arena.ingest.files.cells import quoted
from arena.ingest.files.dates import DAY_FIRST, MONTH_FIRST, read_clock, read_day
from arena.ingest.files.odds.schedule import NO_GAME, WHICH_GAME, Game, Listing, Schedule
from arena.ingest.pitchers import find_pitcher, named_starters
from features.clubs import CLUBS

DOUBLEHEADER = "can't tell which game of a doubleheader: add Game 1 or Game 2 to the bet"
UNSETTLED = "can't tell which game of the series: import it again once it is settled"
# A time without a zone is in UTC, or on an American clock that is up to this far behind.
FURTHEST_BEHIND = timedelta(hours=7)
SETTLED_WITHIN, LONGEST_GAME = timedelta(hours=30), timedelta(hours=4)


class When(NamedTuple):
    """A date and perhaps a time, as the earliest and the latest moment that they could mean."""

    day: date
    earliest: datetime | None
    latest: datetime | None

    @property
    def moment(self) -> datetime | None:
        return self.earliest if self.earliest == self.latest else None


def date_order(cells: pd.Series, where: str) -> str:
    """The one that the file's dates show."""
    texts = cells[cells != ""].unique()
    readings = {order: [read_day(text, order) for text in texts] for order in (MONTH_FIRST, DAY_FIRST)}
    pairs = list(zip(texts, *readings.values(), strict=True))
    shown = {MONTH_FIRST if month else DAY_FIRST for _, month, day in pairs if bool(month) != bool(day)}
    doubtful = [text for text, month, day in pairs if month and day and month != day]
    if doubtful and len(shown) != 1:
        raise ArenaError(
            f"{where}: can't tell the day from the month in {quoted(doubtful[0])}. "
            "Add --dates month-first or --dates day-first."
        )
    return next(iter(shown), MONTH_FIRST)


def read_when(dated: str, timed: str, order: str, is_utc: bool = False) -> When | None:
    """From a cell with a date, and perhaps another with the time."""
    day, clock = read_day(timed, order) or read_day(dated, order), read_clock(timed) or read_clock(dated)
    if day is None:
        return None
    if clock is None or (clock.replace(tzinfo=None) == time() and not timed):
        return When(day, None, None)
    moment = datetime.combine(day, clock, clock.tzinfo or UTC).astimezone(UTC)
    if clock.tzinfo or is_utc:
        return When((moment - DAY_STARTS).date(), moment, moment)
    return When(day, moment, moment + FURTHEST_BEHIND)


def find_game(
    conn: Connection, schedule: Schedule, wager: Wager, start: When | None, placed: When | None, settled: When | None
) -> tuple[Game, str | None] | str:
    """The game and any pitcher's id, or why there is none. One of `start` and `placed` is given."""
    if not (wager.clubs or wager.pitcher):
        return "it names no club: add a column headed Game"
    away, home = (*wager.clubs, tuple(CLUBS), tuple(CLUBS))[:2]
    when = start or placed
    assert when
    listing = Listing(when.day, away, home, None, wager.game_number, start and start.moment, None)
    is_dated = start or not when.earliest
    games = [game for later in ([0] if is_dated else range(-1, 8)) for game in schedule.games(listing, later)]
    pitchers: dict[str, str | None] = {}
    if wager.pitcher and games:
        starters = named_starters(conn, [game.game_id for game in games])
        pitchers = {game.game_id: find_pitcher(wager.pitcher, starters[game.game_id]) for game in games}
        if not (games := [game for game in games if pitchers[game.game_id]]):
            return f"its pitcher is not among the stored starters; `arena fetch --seasons {when.day.year}` gets them"
    games = [game for game in games if wager.game_number in (None, game.number)]
    if not games:
        return NO_GAME
    if not is_dated:
        found = _by_its_times(games, when, settled)
    elif wager.pitcher:
        found = games[0] if len(games) == 1 else "can't tell which pitcher: give his full name"
    else:
        [found] = schedule.match([listing])
    if isinstance(found, str):
        return DOUBLEHEADER if found == WHICH_GAME else found
    return found, pitchers.get(found.game_id)


def _by_its_times(games: list[Game], placed: When, settled: When | None) -> Game | str:
    """The last game to start before the bet was settled; for an open bet, the first to start after it was placed."""
    assert placed.earliest and placed.latest
    if settled and settled.earliest and settled.latest:
        begun = [game for game in games if settled.earliest - SETTLED_WITHIN < game.starts_at < settled.latest]
        if not begun:
            return NO_GAME
        # Of a doubleheader, a bet that was settled during the second game may be on either.
        game, *earlier = sorted(begun, key=lambda game: game.starts_at, reverse=True)
        could_be_first = any(it.day == game.day and it.starts_at > placed.earliest for it in earlier)
        return WHICH_GAME if could_be_first and settled.earliest < game.starts_at + LONGEST_GAME / 2 else game
    ahead = [game for game in games if game.starts_at + LONGEST_GAME > placed.earliest]
    if not ahead:
        return NO_GAME
    is_plain = ahead[0].starts_at > placed.latest and all(game.day > ahead[0].day for game in ahead[1:])
    return ahead[0] if is_plain else UNSETTLED
