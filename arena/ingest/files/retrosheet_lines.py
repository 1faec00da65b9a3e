"""Retrosheet's box scores: a season's `pitching` and `batting` files."""

import pandas as pd

from arena.db.connection import Connection
from arena.facts.arrays import text_array
from arena.facts.box_scores import BoxScoreWriter
from arena.ingest.files.cells import each, whole_numbers
from arena.ingest.files.people import PLAYER_ID
from arena.ingest.files.report import Report, counted
from arena.ingest.files.retrosheet_games import game_lengths
from arena.ingest.files.tables import Sheet, named_columns
from features.clubs import find_club
from memory.frames import read_frame

PITCHING = {
    "p_seq": "sequence", "p_ipouts": "outs", "p_bfp": "batters_faced", "p_h": "hits", "p_d": "doubles",
    "p_t": "triples", "p_hr": "homers", "p_r": "runs", "p_er": "earned_runs", "p_w": "walks",
    "p_iw": "intentional_walks", "p_k": "strikeouts", "p_hbp": "hit_batters", "p_wp": "wild_pitches", "save": "saves",
}  # fmt: skip
BATTING = {
    "b_lp": "slot", "b_seq": "sequence", "b_pa": "plate_appearances", "b_ab": "at_bats", "b_h": "hits",
    "b_d": "doubles", "b_t": "triples", "b_hr": "homers", "b_w": "walks", "b_iw": "intentional_walks",
    "b_hbp": "hit_by_pitch", "b_k": "strikeouts", "b_sf": "sacrifice_flies", "b_sb": "steals",
    "b_cs": "caught_stealing", "b_gdp": "double_plays",
}  # fmt: skip
BLANK_MEANS_NONE = ["saves", "slot", "sequence"]
LARGEST_COUNT = 150
NO_LINES = pd.DataFrame()


def import_pitching(writer: BoxScoreWriter, sheet: Sheet) -> Report:
    report = Report(sheet.name, "pitching lines")
    lines = _whole_games(_lines(writer.conn, sheet, PITCHING, report), ["sequence"], 2, report)
    _note(report, lines, writer.add(lines, NO_LINES))
    writer.note_lengths(_lengths(writer.conn, lines))
    return report


def import_batting(writer: BoxScoreWriter, sheet: Sheet) -> Report:
    report = Report(sheet.name, "batting lines")
    lines = _lines(writer.conn, sheet, BATTING, report)
    # With a designated hitter, pitchers are listed without a slot.
    lines = _whole_games(lines[lines["slot"].between(1, 9)], ["slot", "sequence"], 18, report)
    _note(report, lines, writer.add(NO_LINES, lines))
    return report


def _note(report: Report, lines: pd.DataFrame, changed: dict[str, bool]) -> None:
    report.matched, report.changed = len(lines), len(lines) if changed else 0
    report.added_keys, report.replaced = sorted(key for key in changed if not changed[key]), sum(changed.values())


def club_rows(conn: Connection, rows: pd.DataFrame, report: Report) -> pd.DataFrame:
    """The rows that are about a club in a stored game, with that `club` and the game's id, clubs and score."""
    # Where a count is disputed, Retrosheet adds its bounds and the official figure as further rows.
    rows = rows[each(rows["stattype"], lambda text: text.casefold() not in ("lower", "upper", "official"), bool)]
    is_unknown = each(rows["stattype"], lambda text: text.casefold() not in ("", "value"), bool)
    rows = report.keep(rows, is_unknown, "an unknown stattype", "stattype")
    games = read_frame(
        conn,
        "SELECT retrosheet_id, game_id, home, away, home_runs, away_runs FROM games WHERE retrosheet_id = ANY(%s)",
        [text_array(rows["gid"].unique().tolist())],
    ).set_index("retrosheet_id")
    reason = "no such game is loaded: an All-Star game, or its gameinfo file is yet to be imported"
    rows = rows.join(games, on="gid").assign(club=each(rows["team"], find_club, "str"))
    rows = report.keep(rows, rows["game_id"].isna(), reason, "gid")
    return report.keep(rows, (rows["club"] != rows["home"]) & (rows["club"] != rows["away"]), "not its club", "team")


def _lines(conn: Connection, sheet: Sheet, counts: dict[str, str], report: Report) -> pd.DataFrame:
    rows = club_rows(conn, named_columns(sheet, ["gid", "id", "team", *counts], ["stattype"]), report)
    rows = report.keep(rows, ~rows["id"].str.fullmatch(PLAYER_ID), "not a player's id", "id")
    lines = rows[["gid", "game_id"]].assign(player=rows["id"], is_home=rows["club"] == rows["home"])
    values = pd.DataFrame({name: whole_numbers(rows[key], sheet.name, LARGEST_COUNT) for key, name in counts.items()})
    if unknown := values.drop(columns=BLANK_MEANS_NONE, errors="ignore").isna().any(axis=1).sum():
        report.notes.append(f"{counted(unknown, 'line')} with a blank count, taken as 0")
    lines = lines.join(values.fillna(0).astype("int16"))
    alike = lines[lines.duplicated(["gid", "player"], keep=False)]
    return report.keep(lines, alike.duplicated().reindex(lines.index, fill_value=False), "listed twice", "gid")


def _whole_games(lines: pd.DataFrame, place: list[str], starters: int, report: Report) -> pd.DataFrame:
    """Half a box score would pass for a whole one, so a game needs each of its starters, once."""
    by_game = lines["game_id"].factorize()[0]
    has_starters = (lines["sequence"] == 1).groupby(by_game).transform("sum") == starters
    has_clash = (
        lines.assign(game_id=by_game).duplicated(["game_id", "is_home", *place]).groupby(by_game).transform("any")
    )
    return report.keep(lines, ~has_starters | has_clash, "its game's box score is incomplete or has a clash", "gid")


def _lengths(conn: Connection, pitching: pd.DataFrame) -> pd.DataFrame:
    """How long a game went is not in its gameinfo row; its pitchers' outs tell."""
    games = read_frame(
        conn,
        "SELECT game_id, home_runs, away_runs, scheduled_innings FROM games WHERE game_id = ANY(%s)",
        [text_array(pitching["game_id"].unique().tolist())],
    ).set_index("game_id")
    home, away = (pitching[pitching["is_home"] == side].groupby("game_id")["outs"].sum() for side in (True, False))
    return game_lengths(games, home.reindex(games.index), away.reindex(games.index)).dropna()
