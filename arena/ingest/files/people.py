"""Who is who: the Chadwick register, which joins MLB's ids to Retrosheet's, and Retrosheet's `allplayers` file."""

import pandas as pd

from arena.db.connection import Connection
from arena.errors import ArenaError
from arena.facts.players import store_players
from arena.ingest.files.cells import each, is_nothing, number, whole_numbers
from arena.ingest.files.report import Report
from arena.ingest.files.tables import Sheet, named_columns

REGISTER = ["key_mlbam", "key_retro", "name_last", "name_first"]
BIRTH = {"birth_year": "year", "birth_month": "month", "birth_day": "day"}
ALL_PLAYERS = ["id", "last", "first", "bat", "throw"]
PLAYER_ID = r"[A-Za-z0-9.'-]{1,20}"
LARGEST_ID = 99_999_999


def import_register(conn: Connection, sheet: Sheet) -> Report:
    report = Report(sheet.name, "players")
    rows = named_columns(sheet, REGISTER, [*BIRTH, "mlb_played_last"])
    rows = rows.mask(rows.apply(each, args=(is_nothing, bool)), "")
    # The whole register is half a million people, nearly all of whom never played in the majors.
    rows = rows[(rows["key_retro"] != "") | (rows["mlb_played_last"] != "") & (rows["key_mlbam"] != "")]
    mlb_id = whole_numbers(rows["key_mlbam"], sheet.name, LARGEST_ID).astype("Int64").astype("str")
    birth = pd.DataFrame({part: each(rows[heading], number, float) for heading, part in BIRTH.items()})
    born = pd.to_datetime(birth.where((birth > 0) & (birth < 2200)), errors="coerce")
    people = pd.DataFrame(
        {
            "player": mlb_id.fillna(rows["key_retro"]),
            "retrosheet_id": rows["key_retro"].replace("", None),
            "name": _names(rows["name_first"], rows["name_last"], sheet.name),
            "born": born.where(birth["year"] > 1800),
        }
    )
    return _store(conn, people, report)


def import_all_players(conn: Connection, sheet: Sheet) -> Report:
    rows = named_columns(sheet, ALL_PLAYERS).drop_duplicates("id")
    names = _names(rows["first"], rows["last"], sheet.name)
    people = pd.DataFrame({"player": rows["id"], "retrosheet_id": rows["id"], "name": names})
    return _store(conn, people, Report(sheet.name, "players"))


def _names(first: pd.Series, last: pd.Series, where: str) -> pd.Series:
    names = (first + " " + last).str.strip()
    # News finds players by name, so a mangled accent is a loss here.
    if (mangled := names.str.contains("\ufffd")).any():
        raise ArenaError(f"{where}, row {mangled.idxmax()}: a name is not UTF-8 text. Save the file as CSV UTF-8.")
    return names


def _store(conn: Connection, people: pd.DataFrame, report: Report) -> Report:
    people = report.keep(people, ~people["player"].str.fullmatch(PLAYER_ID), "not a player's id", "player")
    people = report.keep(people, people["name"] == "", "no name", "player")
    report.matched, report.changed = len(people), store_players(conn, people)
    return report
