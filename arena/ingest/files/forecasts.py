"""Somebody else's forecasts of who wins or of the total, read from a file and matched to games."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from arena.db.connection import Connection
from arena.errors import ArenaError
from arena.ingest.files.cells import each, is_nothing, number, quoted, whole_numbers
from arena.ingest.files.dates import read_days
from arena.ingest.files.odds.schedule import Game, Listing, Schedule
from arena.ingest.files.tables import heading_key, read_table
from arena.seasons import FIRST_SEASON, LAST_SEASON
from features.clubs import clubs_meant
from models.forecaster import FORECASTS

# The last spelling of each is FiveThirtyEight's.
HEADINGS = {
    "game_id": ("gameid",),
    "date": ("gamedate", "day", "date"),
    "home": ("home", "hometeam", "homeclub", "team1"),
    "away": ("away", "awayteam", "awayclub", "visitor", "team2"),
    "probability": ("homewinprobability", "homeprobability", "homewinprob", "homeprob", "probability", "prob1"),
    "total": ("expectedtotal", "projectedtotal", "predictedtotal", "projtotal", "expectedruns", "total"),
    "game_number": ("gamenumber",),
    "dh": ("dh",),
}
WANTED = "home_win_probability or expected_total, and either game_id or date, home and away"
MOST_RUNS = 60
ALL_SEASONS = range(FIRST_SEASON, LAST_SEASON + 1)


@dataclass(frozen=True)
class ForecastFile:
    name: str
    forecasts: pd.DataFrame  # FORECASTS by game_id
    summary: str
    days_unmatched: set[str]  # of the rows that match no game, as 2019-06-25


def read_forecasts(conn: Connection, path: Path, seasons: Sequence[int] = ALL_SEASONS) -> ForecastFile:
    """The file's forecasts of those seasons' games. A row that matches no game is counted, and a bad cell stops it."""
    table = read_table(path, _is_header, WANTED)
    table = pd.DataFrame({role: table.iloc[:, column] for role, column in _columns(list(table.columns), path).items()})
    if "home" in table and "away" in table:
        # A row of sums or averages names no club.
        table = table[(table["home"] != "") | (table["away"] != "")]
    said = pd.DataFrame({"home_win_probability": _probabilities(table, path), "expected_total": _totals(table, path)})
    is_blank = said.isna().all(axis="columns")
    table = table[~is_blank]
    if table.empty:
        raise ArenaError(f"{path} holds no forecast below its header. Check the file.")
    matched = _by_id(conn, table, seasons) if "game_id" in table else _by_clubs(conn, table, seasons, path)

    # A suspended game that is finished at the other club's park gets listed on that day, beside that day's own game.
    is_claimed = matched["game_id"].isin(matched.loc[~matched["is_reversed"], "game_id"])
    matched.loc[matched["is_reversed"] & is_claimed, "problem"] = "another row has that game with the right home club"
    found = matched[matched["problem"] == ""]
    said = said.loc[found.index]
    said.loc[found["is_reversed"], "home_win_probability"] = 1 - said["home_win_probability"]
    clash = (said - said.groupby(found["game_id"]).transform("first")).abs().max(axis="columns") > 1e-9
    if clash.any():
        row = clash.idxmax()
        raise ArenaError(f"{path}, row {row}: a second, different forecast of {found['game_id'][row]}. Keep one.")
    forecasts = said[FORECASTS].groupby(found["game_id"]).first()
    problems = Counter(matched["problem"][matched["problem"] != ""]) + Counter({"no forecast": int(is_blank.sum())})
    left_out = "".join(f" {count:,} left out: {problem}." for problem, count in problems.most_common())
    wins, totals = forecasts.count()
    held = " and ".join(filter(None, [wins and f"{wins:,} win probabilities", totals and f"{totals:,} totals"]))
    summary = f"{path.name}: {held or 'no forecasts'} match games that are loaded.{left_out}"
    return ForecastFile(path.name, forecasts, summary, set(matched.loc[matched["game_id"] == "", "day"]))


def _is_header(row: list[str]) -> bool:
    roles = {role for role, spellings in HEADINGS.items() if set(spellings) & set(map(heading_key, row))}
    return bool({"probability", "total"} & roles) and ("game_id" in roles or {"date", "home", "away"} <= roles)


def _columns(headings: list[str], path: Path) -> dict[str, int]:
    columns: dict[str, int] = {}
    for role, spellings in HEADINGS.items():
        found = [column for column, heading in enumerate(headings) if heading_key(heading) in spellings]
        if len(found) > 1:  # beside a forecast of the total, a plain "total" is the book's or the result
            found = [column for column in found if heading_key(headings[column]) != "total"] or found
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


def _probabilities(table: pd.DataFrame, path: Path) -> pd.Series:
    cells = table.get("probability", pd.Series("", table.index))
    chances = each(cells, lambda text: number(text[:-1]) / 100 if text.endswith("%") else number(text), float)
    wrong = ~chances.between(0, 1) & ~each(cells, is_nothing, bool)
    if wrong.any():
        row = wrong.idxmax()
        raise ArenaError(f"{path}, row {row}: {quoted(cells[row])} is not a probability. Write it as 0.56 or 56%.")
    return chances


def _totals(table: pd.DataFrame, path: Path) -> pd.Series:
    cells = table.get("total", pd.Series("", table.index))
    runs = each(cells, number, float)
    wrong = ~runs.between(1, MOST_RUNS) & ~each(cells, is_nothing, bool)
    if wrong.any():
        row = wrong.idxmax()
        raise ArenaError(f"{path}, row {row}: {quoted(cells[row])} is not a total. Write both clubs' runs, as 8.7.")
    return runs


def _by_id(conn: Connection, table: pd.DataFrame, seasons: Sequence[int]) -> pd.DataFrame:
    season = table["game_id"].map(dict(conn.execute("SELECT game_id, season FROM games").fetchall()))
    ids = table.loc[season.isna() | season.isin(seasons), "game_id"]
    problems = season[ids.index].isna().map({True: "no game has that game_id", False: ""})
    return pd.DataFrame(
        {"game_id": ids.where(problems == "", ""), "is_reversed": False, "problem": problems, "day": ids.str[:10]}
    )


def _by_clubs(conn: Connection, table: pd.DataFrame, seasons: Sequence[int], path: Path) -> pd.DataFrame:
    table = table.assign(day=read_days(table["date"], path), number=float("nan"))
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
    matched = pd.DataFrame(rows, table.index, ["game_id", "is_reversed", "problem"]).astype({"is_reversed": bool})
    return matched.assign(day=table["day"].map(str))
