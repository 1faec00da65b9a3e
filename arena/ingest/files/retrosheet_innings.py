"""Retrosheet's runs by inning: a season's `teamstats` file, which has a row for each club in each game."""

import pandas as pd

from arena.db.connection import Connection
from arena.facts.line_scores import ClubLine, store_line_scores
from arena.ingest.files.cells import whole_numbers
from arena.ingest.files.report import Report
from arena.ingest.files.retrosheet_games import MOST_RUNS
from arena.ingest.files.retrosheet_lines import club_rows
from arena.ingest.files.tables import Sheet, named_columns

INNINGS = [f"inn{number}" for number in range(1, 29)]
TEAMSTATS = ["gid", "team", *INNINGS[:9]]


def import_teamstats(conn: Connection, sheet: Sheet) -> Report:
    report = Report(sheet.name, "line scores")
    rows = club_rows(conn, named_columns(sheet, TEAMSTATS, ["stattype", *INNINGS[9:]]), report)
    rows = report.keep(rows, rows.duplicated(["game_id", "club", *INNINGS]), "listed twice", "gid")
    runs = pd.DataFrame({n: whole_numbers(rows[n].replace(["x", "X"], ""), sheet.name, MOST_RUNS) for n in INNINGS})
    has_gap = runs.notna().ne(runs.notna().cummin(axis=1)).any(axis=1) | runs["inn1"].isna()
    final = rows["home_runs"].where(rows["club"] == rows["home"], rows["away_runs"])
    is_wrong = has_gap | (runs.sum(axis=1) != final)
    rows = report.keep(rows, is_wrong, "its innings have a gap, or don't add up to the final score", "gid")
    clubs = rows.groupby("game_id")["club"]
    is_pair = (clubs.transform("size") == 2) & (clubs.transform("nunique") == 2)
    rows = report.keep(rows, ~is_pair, "its game lacks one good line for each club", "gid")
    played = [[int(each) for each in line if each >= 0] for line in runs.loc[rows.index].to_numpy().tolist()]
    report.matched = len(rows) // 2
    report.changed = store_line_scores(conn, list(map(ClubLine, rows["game_id"], rows["club"], played)))
    return report
