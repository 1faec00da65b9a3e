"""What each row of somebody's table is about: a game, or a club or a player on a date or in a season."""

import re
from dataclasses import dataclass

import pandas as pd

from arena.db.connection import Connection
from arena.errors import ArenaError
from arena.ingest.files.cells import each, is_nothing, number, quoted, whole_numbers
from arena.ingest.files.dates import read_days
from arena.ingest.files.odds.schedule import Game, Listing, Schedule
from arena.ingest.files.report import Report
from arena.ingest.files.tables import Row, heading_key
from arena.ingest.pitchers import name_words
from arena.seasons import FIRST_SEASON, LAST_SEASON
from features.clubs import CLUBS, clubs_meant, find_club
from features.my_tables import DAY, KEY
from memory.frames import read_frame

# Each part's headings, the likeliest first. What the cells hold decides whether `who` is a club or a player.
HEADINGS = {
    "who": """mlbamid mlbam keymlbam xmlbamid mlbid mlbplayerid retroid keyretro retrosheetid playerid pitcherid
        batterid starterid id playername player pitcher batter starter name lastnamefirstname team club tm teamname
        teamabbr teamid clubid""".split(),
    "date": ["gamedate", "date", "day", "asof"],
    "season": ["season", "year", "yearid"],
    "home": ["home", "hometeam", "homeclub"],
    "away": ["away", "awayteam", "awayclub", "visitor", "road", "roadteam"],
    "game_id": ["gameid"],
    "game_number": ["gamenumber"],
    "known_at": ["knownat"],
}
WANTED = "game_id; date, home and away; or a club or a player (team, mlbam_id or name) beside a date or a season"
MLB_ID, RETROSHEET_ID = r"[1-9]\d{5}", r"[a-z-]{4}[a-z]\d{3}"
CLUB_IDS = {club.mlb_id: name for name, club in CLUBS.items()}
# Those who appear in the loaded games, and whether each has started on the mound, or in a lineup as a batter.
APPEARED = """
    SELECT coalesce(p.player, s.player) AS player, max(coalesce(p.name, n.name)) AS name,
           bool_or(starter) AS starter, bool_or(bats) AND NOT bool_or(starter) AS lineup
    FROM (SELECT player, true AS starter, false AS bats FROM starters WHERE player IS NOT NULL
          UNION SELECT player, sequence = 1, false FROM pitching_lines
          UNION SELECT player, false, true FROM batting_lines WHERE sequence = 1) s
    LEFT JOIN players p ON p.retrosheet_id = s.player LEFT JOIN players n ON n.player = s.player GROUP BY 1"""


@dataclass(frozen=True)
class Keys:
    keyed_by: str
    period: str
    rows: pd.DataFrame  # KEY and DAY, for the rows that could be placed
    headings: list[str]  # that were read for them


def is_header(row: Row) -> bool:
    parts = {part for part in HEADINGS if headed(row, part)}
    return (
        "game_id" in parts or {"date", "home", "away"} <= parts or ("who" in parts and bool({"date", "season"} & parts))
    )


def headed(headings: Row | pd.Index, part: str) -> list[str]:
    return [heading for key in HEADINGS[part] for heading in headings if heading_key(heading) == key]


def read_keys(conn: Connection, table: pd.DataFrame, report: Report) -> Keys:
    first = {part: found[0] for part in HEADINGS if (found := headed(table.columns, part))}
    is_game = {"date", "home", "away"} <= {*first} and _mostly(each(table[first["home"]], clubs_meant).map(bool))
    period = next((part for part in ("date", "season") if part in first), None)
    for heading in headed(table.columns, "who") if period and not is_game else ():
        if who := _who(conn, table[heading]):
            keyed_by, keys, reason = who
            table = report.keep(table.assign(**{KEY: keys}), keys.isna(), reason, heading)
            days = (_dates if period == "date" else _seasons)(table[first[str(period)]], report.file)
            return Keys(keyed_by, str(period), table[[KEY]].assign(**{DAY: days}), [heading, first[str(period)]])
    if not is_game and "game_id" not in first:
        raise ArenaError(f"{report.file}: can't tell which club or player its rows are about. It needs {WANTED}.")
    headings = [first[part] for part in (("date", "home", "away") if is_game else ["game_id"])]
    keys = _listed_games(conn, table, first, report) if is_game else table[first["game_id"]]
    days = keys.map(read_frame(conn, "SELECT game_id, game_date FROM games").set_index("game_id")["game_date"])
    rows = table.loc[keys.index].assign(**{KEY: keys, DAY: days})
    return Keys("game", "game", report.keep(rows, days.isna(), "no game has that id", KEY)[[KEY, DAY]], headings)


def likely_roles(conn: Connection, players: pd.Series) -> tuple[str, ...]:
    """A table of pitchers holds a few batters who have pitched, and one of batters a few pitchers."""
    appeared = read_frame(conn, APPEARED)
    counts = appeared.loc[appeared["player"].isin(players), ["starter", "lineup"]].sum()
    return tuple(counts.index[counts >= counts.max() / 4])


def _mostly(fits: pd.Series) -> bool:
    return bool(fits.mean() > 0.5)


def _who(conn: Connection, cells: pd.Series) -> tuple[str, pd.Series, str] | None:
    """Club or player, each row's key, and why a row has none. None for a column of anything else, as others' ids."""
    is_filled = ~each(cells, is_nothing, bool)
    ids = cells.str.replace(r"\.0+$|[,.'\s](?=\d{3}$)", "", regex=True)
    clubs = each(cells, lambda text: CLUB_IDS.get(number(text)) or find_club(text), "str")  # type: ignore[call-overload]
    if _mostly(clubs[is_filled].notna()):
        return "club", clubs, "it does not name one club"
    players = conn.execute("SELECT retrosheet_id, player FROM players").fetchall()
    is_id = ids.str.fullmatch(f"{MLB_ID}|{RETROSHEET_ID}") | ids.isin({player for _, player in players})
    if _mostly(is_id[is_filled]):
        return "player", ids.map(dict(players)).fillna(ids).where(is_id), "it has no MLB or Retrosheet id"
    if _mostly(cells[is_filled].str.fullmatch(r"\D+[\s,]\D+")):
        known = read_frame(conn, APPEARED).dropna(subset="name")
        known = known.assign(name=each(known["name"], _name)).drop_duplicates("name", keep=False)
        named = each(cells, _name).map(known.set_index("name")["player"])
        return "player", named, "no one player of the loaded games has that name; a column mlbam_id would tell"
    return None


def _name(text: str) -> str:
    return "".join(name_words(re.sub("[*#]", "", text)))


def _dates(cells: pd.Series, where: str) -> pd.Series:
    return pd.Series(read_days(cells, where), cells.index, "datetime64[us]")


def _seasons(cells: pd.Series, where: str) -> pd.Series:
    years = each(cells.str.replace(r"^(\d)[,.'\s](?=\d{3})", r"\1", regex=True), number, float)
    if (wrong := ~years.isin(range(FIRST_SEASON, LAST_SEASON + 1))).any():
        row = wrong.idxmax()
        raise ArenaError(f"{where}, row {row}: {quoted(cells[row])} is not a season. Write it as 2019.")
    return pd.to_datetime(years.astype(int).astype("str"), format="%Y").astype("datetime64[us]")


def _listed_games(conn: Connection, table: pd.DataFrame, first: dict[str, str], report: Report) -> pd.Series:
    away, home = (each(table[first[side]], lambda text: tuple(clubs_meant(text))) for side in ("away", "home"))
    table = report.keep(table, ~(away.map(bool) & home.map(bool)), "it does not name two clubs", first["home"])
    cells = table[first["game_number"]] if "game_number" in first else pd.Series("", table.index)
    days, numbers = read_days(table[first["date"]], report.file), whole_numbers(cells, report.file, 3, blank=0)
    listings = [
        Listing(day, away[row], home[row], None, int(numbers[row]) or None, None, None)
        for row, day in zip(table.index, days, strict=True)
    ]
    found = [
        ("", game) if not isinstance(game, Game) else (game.game_id, "its clubs are the wrong way round" * reverse)
        for listing, game in zip(listings, Schedule(conn).match(listings), strict=True)
        for reverse in [isinstance(game, Game) and listing.is_reversed(game)]
    ]
    rows = pd.DataFrame(found, table.index, [KEY, "problem"], dtype="str")
    for problem in filter(None, rows["problem"].unique()):
        rows = report.keep(rows, rows["problem"] == problem, problem)
    return rows[KEY]
