"""Somebody else's forecasts of who wins, read from a file and matched to games."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import pandas as pd

from arena.db.connection import Connection
from arena.errors import ArenaError
from arena.ingest.files.cells import each, is_nothing, number, quoted, whole_numbers
from arena.ingest.files.dates import DAY_FIRST, MONTH_FIRST, read_day
from arena.ingest.files.odds.schedule import Game, Listing, Schedule
from arena.ingest.files.tables import heading_key, read_table
from features.clubs import clubs_meant

# The last spelling of each is FiveThirtyEight's.
HEADINGS = {
    "game_id": ("gameid",),
    "date": ("gamedate", "day", "date"),
    "home": ("home", "hometeam", "homeclub", "team1"),
    "away": ("away", "awayteam", "awayclub", "visitor", "team2"),
    "probability": ("homewinprobability", "homeprobability", "homewinprob", "homeprob", "probability", "prob1"),
    "game_number": ("gamenumber",),
    "dh": ("dh",),
}
WANTED = "home_win_probability and either game_id or date, home and away"


@dataclass(frozen=True)
class Peer:
    forecasts: pd.Series  # the home club's win probability by game_id, named for the file
    summary: str


def read_peer(conn: Connection, path: Path, seasons: Sequence[int]) -> Peer:
    """The file's forecasts of those seasons' games. A row that matches no game is counted, and a bad cell stops it."""
    table = read_table(path, _is_header, WANTED)
    table = pd.DataFrame({role: table.iloc[:, column] for role, column in _columns(list(table.columns), path).items()})
    if "home" in table and "away" in table:
        # A row of sums or averages names no club.
        table = table[(table["home"] != "") | (table["away"] != "")]
    is_blank = each(table["probability"], is_nothing, bool)
    table = table[~is_blank]
    if table.empty:
        raise ArenaError(f"{path} holds no forecast below its header. Check the file.")
    chances = _probabilities(table["probability"], path)
    matched = _by_id(conn, table, seasons) if "game_id" in table else _by_clubs(conn, table, seasons, path)

    # A suspended game that is finished at the other club's park gets listed on that day, beside that day's own game.
    is_claimed = matched["game_id"].isin(matched.loc[~matched["is_reversed"], "game_id"])
    matched.loc[matched["is_reversed"] & is_claimed, "problem"] = "another row has that game with the right home club"
    found = matched[matched["problem"] == ""]
    chances = chances[found.index].where(~found["is_reversed"], 1 - chances[found.index])
    clash = chances != chances.groupby(found["game_id"]).transform("first")
    if clash.any():
        row = clash.idxmax()
        raise ArenaError(f"{path}, row {row}: a second, different forecast of {found['game_id'][row]}. Keep one.")
    forecasts = chances.groupby(found["game_id"]).first().rename(path.name)
    problems = Counter(matched["problem"][matched["problem"] != ""]) + Counter({"no probability": int(is_blank.sum())})
    left_out = "".join(f" {count:,} left out: {problem}." for problem, count in problems.most_common())
    return Peer(forecasts, f"{path.name}: {len(forecasts):,} forecasts match games of these seasons.{left_out}")


def _is_header(row: list[str]) -> bool:
    roles = {role for role, spellings in HEADINGS.items() if set(spellings) & set(map(heading_key, row))}
    return "probability" in roles and ("game_id" in roles or {"date", "home", "away"} <= roles)


def _columns(headings: list[str], path: Path) -> dict[str, int]:
    columns: dict[str, int] = {}
    for role, spellings in HEADINGS.items():
        found = [column for column, heading in enumerate(headings) if heading_key(heading) in spellings]
        if len(found) > 1:
            first, second = (quoted(headings[column]) for column in found[:2])
            raise ArenaError(f"{path} has both {first} and {second} for the {role}. Remove or rename one.")
        columns |= {role: found[0]} if found else {}
    # Other files use `dh` in other senses.
    if "prob1" not in map(heading_key, headings):
        columns.pop("dh", None)
    # Where a file names the day and the clubs, its ids may well be somebody else's.
    if {"date", "home", "away"} <= set(columns):
        columns.pop("game_id", None)
    return columns


def _probabilities(cells: pd.Series, path: Path) -> pd.Series:
    chances = each(cells, lambda text: number(text[:-1]) / 100 if text.endswith("%") else number(text), float)
    wrong = ~chances.between(0, 1)
    if wrong.any():
        row = wrong.idxmax()
        raise ArenaError(f"{path}, row {row}: {quoted(cells[row])} is not a probability. Write it as 0.56 or 56%.")
    return chances


def _by_id(conn: Connection, table: pd.DataFrame, seasons: Sequence[int]) -> pd.DataFrame:
    season = table["game_id"].map(dict(conn.execute("SELECT game_id, season FROM games").fetchall()))
    ids = table.loc[season.isna() | season.isin(seasons), "game_id"]
    problems = season[ids.index].isna().map({True: "no game has that game_id", False: ""})
    return pd.DataFrame({"game_id": ids, "is_reversed": False, "problem": problems})


def _by_clubs(conn: Connection, table: pd.DataFrame, seasons: Sequence[int], path: Path) -> pd.DataFrame:
    table = table.assign(day=_days(table["date"], path), number=float("nan"))
    if "game_number" in table:
        table["number"] = whole_numbers(table["game_number"], str(path), 3)
    elif "dh" in table:
        # FiveThirtyEight marks a doubleheader's first game with 1, and its second, like any single game, with 0.
        table["number"] = 2 - whole_numbers(table["dh"], str(path), 1)
    table = table[[day.year in seasons for day in table["day"]]]
    away, home = (each(table[side], lambda text: tuple(clubs_meant(text))) for side in ("away", "home"))
    listings = [
        Listing(day, visitors, hosts, None, int(game) if game > 0 else None, None, None)
        for day, visitors, hosts, game in zip(table["day"], away, home, table["number"], strict=True)
    ]
    rows = [
        (game.game_id, listing.is_reversed(game), "")
        if isinstance(game, Game)
        else ("", False, game if listing.away and listing.home else "a club's name is not known")
        for listing, game in zip(listings, Schedule(conn).match(listings), strict=True)
    ]
    return pd.DataFrame(rows, table.index, ["game_id", "is_reversed", "problem"]).astype({"is_reversed": bool})


def _days(cells: pd.Series, path: Path) -> list[date]:
    """In whichever order of day and month reads the whole file."""
    readings = [[read_day(text, order) for text in cells] for order in (MONTH_FIRST, DAY_FIRST)]
    best = min(readings, key=lambda days: days.count(None))
    if None in best:
        row = cells.index[best.index(None)]
        raise ArenaError(f"{path}, row {row}: can't read the date {quoted(cells[row])}. Write it as 2019-06-25.")
    if all(None not in days for days in readings) and readings[0] != readings[1]:
        raise ArenaError(f"{path}: can't tell the day from the month in its dates. Write them as 2019-06-25.")
    return [day for day in best if day]
