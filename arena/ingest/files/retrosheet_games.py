"""Retrosheet's games: a season's `gameinfo` file, with start times and weather, or a game log, for results only."""

from datetime import date

import pandas as pd
from psycopg.errors import UniqueViolation

from arena.db.connection import Connection
from arena.errors import ArenaError
from arena.facts.arrays import text_array
from arena.facts.games import store_games
from arena.ingest.files.cells import each, is_nothing, number, quoted, whole_numbers
from arena.ingest.files.dates import DAY_FIRST, MONTH_FIRST, plain_day, read_clock, read_day
from arena.ingest.files.report import Report
from arena.ingest.files.tables import Row, Sheet, named_columns
from features.clubs import find_club
from features.parks import KPH_PER_MPH, PARKS, home_park, wind_out_kph
from memory.frames import add_new_rows, read_frame

GAMEINFO = "gid visteam hometeam vruns hruns site starttime daynight suspend".split()
GAMEINFO_EXTRAS = "innings gametype timeofgame sky temp winddir windspeed".split()
REGULAR = {"", "regular", "playoff"}  # a playoff is the regular season's tie-breaker
POSTSEASON = {"wildcard", "divisionseries", "lcs", "worldseries"}

GAME_LOG_WIDTH = 161
GAME_LOG = {
    0: "date", 1: "number", 3: "visteam", 6: "hometeam", 8: "games played", 9: "vruns", 10: "hruns",
    12: "daynight", 13: "completion", 16: "site", 43: "away_outs", 71: "home_outs",
}  # fmt: skip
SEVEN_INNING_DOUBLEHEADERS = ("2020-08-01", "2021-12-31")

# Retrosheet writes 0:00 or 3:33AM for a start that it lacks. No game has begun this early.
EARLIEST_START = pd.Timedelta(hours=10)
USUAL_DAY_START, USUAL_NIGHT_START = pd.Timedelta("13:05:00"), pd.Timedelta("19:05:00")
USUAL_MINUTES, MINUTES_BETWEEN_GAMES = 180, 35
MOST_RUNS = 60


def is_game_log_row(row: Row) -> bool:
    return len(row) >= GAME_LOG_WIDTH - 2 and number(row[1]) in range(4) and bool(find_club(row[6]))


def import_gameinfo(conn: Connection, sheet: Sheet) -> Report:
    report = Report(sheet.name, "games")
    rows = named_columns(sheet, GAMEINFO, GAMEINFO_EXTRAS)
    rows = report.keep(rows, ~rows["gid"].str.fullmatch(r"[A-Z0-9]{3}\d{8}[0-3]"), "not a game id", "gid")
    kind = rows["gametype"].str.casefold()
    rows = report.keep(rows, ~kind.isin(REGULAR | POSTSEASON), "neither regular season nor postseason", "gametype")
    # The id holds the date in a form that no spreadsheet rewrites.
    rows["date"], rows["number"] = rows["gid"].str[3:11], rows["gid"].str[11]
    games = _games(rows, sheet.name, report)
    rows = rows.loc[games.index]
    games["is_postseason"] = rows["gametype"].str.casefold().isin(POSTSEASON)
    games["scheduled_innings"] = whole_numbers(rows["innings"], sheet.name, 9, blank=9)
    _store(conn, games, report)
    _store_weather(conn, rows)
    return report


def import_game_log(conn: Connection, sheet: Sheet) -> Report:
    report = Report(sheet.name, "results")
    cells = sheet.cells(sheet.find(is_game_log_row) or 0, max(GAME_LOG_WIDTH, *map(len, sheet.head)))
    rows = cells[list(GAME_LOG)].rename(columns=GAME_LOG).assign(starttime="", timeofgame="")
    rows["number"] = each(rows["number"], lambda text: f"{number(text):g}", "str")
    rows = report.keep(rows, ~rows["number"].isin(list("0123")), "not a game", "date")
    rows["suspend"] = rows["completion"].str[:8]
    rows["gid"] = rows["hometeam"] + _days(rows["date"], sheet.name).dt.strftime("%Y%m%d") + rows["number"]
    games = _games(rows, sheet.name, report)
    rows = rows.loc[games.index]
    # A postseason log counts a club's games from one again.
    played = whole_numbers(rows["games played"], sheet.name, 170)
    games["is_postseason"] = (games["game_date"].dt.month >= 9) & (played < 25)
    is_short = games["game_date"].between(*SEVEN_INNING_DOUBLEHEADERS) & (rows["number"] != "0")
    games["scheduled_innings"] = 9 - 2 * is_short
    outs = [whole_numbers(rows[f"{side}_outs"], sheet.name, 100) for side in ("home", "away")]
    games = games.join(game_lengths(games, *outs))
    stored = read_frame(conn, "SELECT retrosheet_id, home_runs, away_runs FROM games WHERE retrosheet_id IS NOT NULL")
    # What a gameinfo file said of the same result is fuller, and stays.
    is_known = pd.MultiIndex.from_frame(games[stored.columns]).isin(pd.MultiIndex.from_frame(stored))
    _store(conn, games[~is_known], report)
    report.matched = len(games)
    return report


def game_lengths(games: pd.DataFrame, home_outs: pd.Series, away_outs: pd.Series) -> pd.DataFrame:
    """`innings` and `is_shortened`, from the outs that each side's fielders made.

    A game went its full length if the winner made all its outs, whether or not it batted in the last inning.
    """
    outs = pd.concat([home_outs, away_outs], axis=1)
    margin = games["home_runs"] - games["away_runs"]
    winners_outs = home_outs.where(margin > 0, away_outs.where(margin < 0, outs.min(axis=1)))
    innings = -(-outs.max(axis=1) // 3)
    is_shortened = (winners_outs < 3 * games["scheduled_innings"]) & (innings > 0)
    return pd.DataFrame({"innings": innings.where(innings > 0), "is_shortened": is_shortened})


def _games(rows: pd.DataFrame, where: str, report: Report) -> pd.DataFrame:
    """What both layouts say of a game."""
    rows = rows.assign(home=each(rows["hometeam"], find_club, "str"), away=each(rows["visteam"], find_club, "str"))
    rows = report.keep(rows, rows["home"].isna(), "not one of today's clubs", "hometeam")
    rows = report.keep(rows, rows["away"].isna() | (rows["away"] == rows["home"]), "no visiting club", "visteam")
    rows["home_runs"], rows["away_runs"] = (whole_numbers(rows[n], where, MOST_RUNS) for n in ("hruns", "vruns"))
    rows = report.keep(rows, rows["home_runs"].isna() | rows["away_runs"].isna(), "no final score", "gid")
    rows = report.keep(rows, rows.duplicated(["gid", "away", "home_runs", "away_runs"]), "listed twice", "gid")
    if (twice := rows["gid"].duplicated()).any():
        row = twice.idxmax()
        raise ArenaError(f"{where}, row {row}: {rows['gid'][row]} is listed again with another result. Remove one.")
    day = _days(rows["date"], where)
    games = rows[["home", "away", "home_runs", "away_runs"]].assign(
        retrosheet_id=rows["gid"],
        season=day.dt.year,
        game_date=day,
        game_number=rows["number"].astype(int).clip(lower=1),
        park=rows["site"].where(rows["site"].isin(PARKS)),
        is_night=rows["daynight"].str.casefold().str.startswith("n"),
        status="final",
        ended_on=day,
    )
    for row, text in rows["suspend"][~each(rows["suspend"], is_nothing, bool)].items():
        games.loc[row, "ended_on"] = _resumed_on(text, day[row].date(), f"{where}, row {row}")
    return games.join(_starts(games, rows["starttime"], rows["timeofgame"]))


def _days(cells: pd.Series, where: str) -> pd.Series:
    days = each(cells, plain_day)
    if days.isna().any():
        row = days.isna().idxmax()
        raise ArenaError(f"{where}, row {row}: {quoted(cells[row])} is not plainly one date. Write it as YYYYMMDD.")
    return days.astype("datetime64[us]")


def _resumed_on(text: str, began: date, where: str) -> pd.Timestamp:
    readings = {read_day(text, order) for order in (MONTH_FIRST, DAY_FIRST)}
    days = [day for day in readings if day and day >= began and day.year == began.year]
    if len(days) != 1:
        raise ArenaError(f"{where}: {quoted(text)} is not plainly the day a suspended game ended. Write YYYYMMDD.")
    return pd.Timestamp(days[0])


def _since_midnight(text: str) -> pd.Timedelta | None:
    clock = read_clock("" if text.startswith("0:00") else text)
    return pd.Timedelta(hours=clock.hour, minutes=clock.minute) if clock else None


def _starts(games: pd.DataFrame, clocks: pd.Series, minutes: pd.Series) -> pd.DataFrame:
    """First pitch in UTC. An unknown one is the usual hour, or follows the first game of its doubleheader."""
    written = each(clocks, _since_midnight, "timedelta64[us]")
    is_estimate = ~(written >= EARLIEST_START)
    start = written.mask(is_estimate, USUAL_DAY_START).mask(is_estimate & games["is_night"], USUAL_NIGHT_START)
    length = each(minutes, number, float)
    length = length.where(length.between(60, 480), USUAL_MINUTES) + MINUTES_BETWEEN_GAMES
    is_first = games["game_number"] == 1
    meeting = [games["game_date"], games["home"]]
    field_is_free = (start + pd.to_timedelta(length, "min")).where(is_first).groupby(meeting).transform("max")
    start = start.mask(is_estimate & ~is_first & (field_is_free > start), field_is_free)
    zones = pd.Series(
        [
            PARKS[park if isinstance(park, str) else home_park(club, season)].zone
            for park, club, season in games[["park", "home", "season"]].to_numpy(object).tolist()
        ],
        index=games.index,
    )
    starts_at = pd.Series(pd.NaT, index=games.index, dtype="datetime64[us, UTC]")
    for zone, local in (games["game_date"] + start).groupby(zones):
        moments = local.dt.tz_localize(zone, ambiguous=False, nonexistent="shift_forward").dt.tz_convert("UTC")
        starts_at[local.index] = moments.dt.as_unit("us")
    return pd.DataFrame({"starts_at": starts_at, "start_is_estimate": is_estimate})


def _store(conn: Connection, games: pd.DataFrame, report: Report) -> None:
    def stored() -> dict[str, object]:
        query = "SELECT game_id, hash_record(g) FROM games g WHERE game_date = ANY(%s::date[])"
        return dict(conn.execute(query, [games["game_date"].unique().tolist()], prepare=False).fetchall())

    before = stored()
    try:
        store_games(conn, games)
    except UniqueViolation as error:
        taken = (error.diag.message_detail or "").partition("=(")[2].rpartition(")")[0]
        raise ArenaError(
            f"{report.file}: the game {quoted(taken)} is stored already, on another day or between other clubs. "
            "Mend its row."
        ) from None
    report.compare(before, stored())
    report.matched, report.changed = len(games), len(report.added_keys) + report.replaced


def _store_weather(conn: Connection, rows: pd.DataFrame) -> None:
    """Observed weather is known at the late moment. A game that was played live keeps the forecast that was bet on."""
    fahrenheit, mph = each(rows["temp"], number, float), each(rows["windspeed"], number, float)
    # Retrosheet does not always say "dome" under a fixed roof.
    domes = [key for key, park in PARKS.items() if park.roof == "dome"]
    is_indoors = (rows["sky"].str.casefold() == "dome") | rows["site"].isin(domes)
    wind_kph = (mph.where(mph.between(0, 100)) * KPH_PER_MPH).mask(is_indoors, 0.0)
    weather = pd.DataFrame(
        {
            "retrosheet_id": rows["gid"],
            "temperature_c": (fahrenheit.where(fahrenheit.between(1, 130)) - 32) * 5 / 9,
            "wind_kph": wind_kph,
            "wind_out_kph": list(map(wind_out_kph, wind_kph, rows["winddir"].str.casefold())),
            "roof_closed": is_indoors.astype("boolean").mask(~is_indoors & (rows["sky"] == "")),
        }
    ).dropna(subset=["temperature_c", "wind_kph", "roof_closed"], how="all")
    games = read_frame(
        conn,
        """SELECT retrosheet_id, game_id, late_at AS known_at, 'late' AS stamp FROM games
           WHERE retrosheet_id = ANY(%s) AND NOT EXISTS (
               SELECT FROM weather WHERE game_id = games.game_id AND stamp <> 'day_before' OFFSET 0)""",
        [text_array(rows["gid"].tolist())],
    )
    add_new_rows(conn, "weather", games.merge(weather, on="retrosheet_id").drop(columns="retrosheet_id"))
