"""The MLB Stats API: the requests that the arena makes, and the parts of each reply that it reads.

`leagueRecord` is left unread on purpose: on a finished game it already includes the result.
"""

from collections.abc import Iterable
from datetime import date
from typing import Annotated, Any, Generic, TypeVar

from pydantic import AfterValidator, AliasPath, AwareDatetime, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from arena.context import Arena
from arena.ingest.sources import web
from arena.plain_text import printable
from features.clubs import CLUBS

MLB = "MLB Stats API"
CLUB_BY_ID = {club.mlb_id: abbreviation for abbreviation, club in CLUBS.items()}
POSTSEASON = ("F", "D", "L", "W")
HYDRATE = "probablePitcher,linescore,lineups,gameInfo"

Count = Annotated[int, Field(ge=0, lt=1000)]


class Shape(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True)


S = TypeVar("S", bound=Shape)


class Person(Shape):
    id: int
    full_name: Annotated[str, AfterValidator(printable)] = ""


class Named(Shape):
    id: int | None = None
    name: str = ""


class Side(Shape):
    team: Named
    score: Count | None = None
    probable_pitcher: Person | None = None


class Sides(Shape, Generic[S]):
    home: S
    away: S


class Status(Shape):
    abstract_game_state: str
    coded_game_state: str
    detailed_state: str = ""
    start_time_tbd: bool = Field(False, alias="startTimeTBD")


class Inning(Shape):
    """A half that was not played has no runs."""

    home: Count | None = Field(None, validation_alias=AliasPath("home", "runs"))
    away: Count | None = Field(None, validation_alias=AliasPath("away", "runs"))


class Linescore(Shape):
    current_inning: Count | None = None
    innings: list[Inning] = []


class Listing(Shape):
    """A game on one day of the schedule. One that was postponed or resumed is listed on two."""

    game_pk: int = Field(ge=0, lt=2**31)
    game_type: str
    game_date: AwareDatetime
    official_date: date
    status: Status
    teams: Sides[Side]
    venue: Named = Named()
    game_number: int = Field(1, ge=1, le=3)
    day_night: str = "night"
    scheduled_innings: Count = 9
    resumed_from: AwareDatetime | None = None
    resume_date: AwareDatetime | None = None
    resume_game_date: date | None = None
    linescore: Linescore = Linescore()
    home_lineup: list[Person] = Field([], validation_alias=AliasPath("lineups", "homePlayers"))
    away_lineup: list[Person] = Field([], validation_alias=AliasPath("lineups", "awayPlayers"))
    first_pitch: AwareDatetime | None = Field(None, validation_alias=AliasPath("gameInfo", "firstPitch"))

    @property
    def counts(self) -> bool:
        """Not spring training, an exhibition or the All-Star Game."""
        return self.game_type in ("R", *POSTSEASON)

    @property
    def clubs(self) -> tuple[str, str] | None:
        """Home and away; None while a postseason game has a placeholder for a club."""
        home, away = (CLUB_BY_ID.get(side.team.id or 0) for side in (self.teams.home, self.teams.away))
        return (home, away) if home and away else None


class Day(Shape):
    date: date
    games: list[Listing]


class Schedule(Shape):
    dates: list[Day]


class BoxPlayer(Shape):
    person: Person
    batting_order: Count | None = None  # 100 started in the first slot, 101 replaced him
    batting: dict[str, Any] = Field({}, validation_alias=AliasPath("stats", "batting"))
    pitching: dict[str, Any] = Field({}, validation_alias=AliasPath("stats", "pitching"))


class BoxSide(Shape):
    team: Named
    players: dict[str, BoxPlayer]
    pitchers: list[int]


class BoxScore(Shape):
    teams: Sides[BoxSide]


class RosterSpot(Shape):
    person: Person
    status: str = Field(validation_alias=AliasPath("status", "code"))


class Roster(Shape):
    roster: list[RosterSpot] = Field(min_length=1)


class Season(Shape):
    regular_season_start_date: date
    regular_season_end_date: date | None = None


class Seasons(Shape):
    seasons: list[Season]


def schedule(arena: Arena, first_day: date, last_day: date, *, keep: bool = True, brief: bool = False) -> list[Day]:
    """`brief` leaves out innings, lineups and first pitches, without which a whole season fits in one reply."""
    days = {"startDate": first_day.isoformat(), "endDate": last_day.isoformat()}
    return _get(
        arena, "schedule", Schedule, keep, sportId=1, hydrate="probablePitcher" if brief else HYDRATE, **days
    ).dates


def listings_of(arena: Arena, game_pks: Iterable[int], *, keep: bool = True) -> list[Day]:
    """Every day on which these games are listed."""
    wanted = ",".join(map(str, sorted(game_pks)))
    return _get(arena, "schedule", Schedule, keep, sportId=1, hydrate=HYDRATE, gamePks=wanted).dates


def box_score(arena: Arena, game_pk: int, *, keep: bool = True) -> BoxScore:
    return _get(arena, f"game/{game_pk}/boxscore", BoxScore, keep)


def active_roster(arena: Arena, club: str, *, keep: bool = True) -> list[Person]:
    spots = _get(arena, f"teams/{CLUBS[club].mlb_id}/roster", Roster, keep, rosterType="active").roster
    return [spot.person for spot in spots if spot.status == "A"]


def calendars(arena: Arena, season: int) -> list[Season]:
    """The season's first and last days, or nothing while its calendar is not out."""
    return _get(arena, "seasons", Seasons, False, sportId=1, season=season).seasons


def address(arena: Arena, path: str) -> str:
    return f"{arena.settings.arena_mlb_url.rstrip('/')}/api/v1/{path}"


def _get(arena: Arena, path: str, shape: type[S], keep: bool, **params: Any) -> S:
    # Only a roster is always today's. What a rehearsal may take from a schedule is settled where it is stored.
    reply = web.get(arena, MLB, address(arena, path), params, keep=keep, is_live=shape is Roster)
    return web.read(arena, reply, shape.model_validate)
