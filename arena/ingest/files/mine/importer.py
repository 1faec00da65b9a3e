"""Making a table of a file: when its rows become known, and how they join those of an earlier import."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from arena.context import Arena
from arena.errors import ArenaError
from arena.facts.my_tables import stored_table, table_names
from arena.ingest.files.mine.keys import likely_roles
from arena.ingest.files.mine.reader import MyFile, read_my_file
from arena.ingest.files.report import Report, counted
from features.my_tables import DAY, KEY, KNOWN_AT, READ_AT, MyTable

NAME = re.compile(r"[a-z][a-z0-9]{0,19}")
USUAL_AVERAGE = 30
ROW = [KEY, DAY, KNOWN_AT]
# By the table's period, each answer to "When does a row become known?".
WHEN = {
    "game": {
        "before": "on the morning of its game",
        "late": "just before first pitch, as a lineup or an umpire is",
    },
    "date": {
        "before": "on the morning of its date, as a forecast for that day is",
        "after": "on the next morning, as figures that include that day's games are",
    },
    "season": {
        "before": "before its season begins, as a projection is",
        "after": "after its season ends, as a season's statistics are, so it serves the next",
    },
}
STATED = "at the moment in its column known_at"


def when_known(table: MyTable) -> str:
    return WHEN[table.period].get(table.known, STATED)


def read_table_to_import(
    arena: Arena,
    path: Path,
    name: str,
    known: str | Callable[[Mapping[str, str]], str],
    *,
    roles: tuple[str, ...] = (),
    average: int | None = None,
    afresh: bool = False,
) -> tuple[MyTable, Report]:
    """The table as it would be stored: the file's rows, with an earlier import's unless it is to begin `afresh`.

    `known` is the answer, or asks for one of some choices. It is asked only where nothing has answered already.
    """
    if not NAME.fullmatch(name):
        raise ArenaError(f"Can't call a table {name!r:.40}. Use up to 20 small letters and digits, such as proj.")
    file = read_my_file(arena.conn, path)
    earlier = stored_table(arena.conn, name) if name in table_names(arena.conn) and not afresh else None
    choices = {"stated": STATED} if file.states_when else WHEN[file.period]
    if earlier and ((earlier.keyed_by, earlier.period) != (file.keyed_by, file.period) or earlier.known not in choices):
        raise ArenaError(f"The table {name} has other keys than {path}. Choose another name, or add --replace.")
    if not isinstance(known, str):
        known = "stated" if file.states_when else earlier.known if earlier else known(choices)
    if known not in choices:
        by_club = " Figures from after a game serve later games: key them by club and date." * (known == "after")
        raise ArenaError(f"A row of {path} is known {in_words(choices)}.{by_club * (file.period == 'game')}")
    if earlier and known != earlier.known:
        raise ArenaError(f"The rows of {name} are known {when_known(earlier)}. To change that, add --replace.")
    if roles and file.keyed_by != "player":
        raise ArenaError(f"--for is for a table of players, and {path} is keyed by {file.keyed_by}.")
    if average and file.period != "date":
        raise ArenaError(f"--average is for a table keyed by date, and {path} is keyed by {file.period}.")

    is_of_games_played = (file.period, known) == ("date", "after")
    rows = _one_row_each(file, is_of_games_played).assign(**{READ_AT: pd.Timestamp(arena.now()).tz_convert("UTC")})
    if earlier:
        rows = _added(earlier.rows, rows, file.report)
    if file.keyed_by == "player":
        roles = roles or (earlier.roles if earlier else likely_roles(arena.conn, rows[KEY]))
    if average is None:
        average = earlier.average if earlier else USUAL_AVERAGE * is_of_games_played
    table = MyTable(name, file.keyed_by, file.period, known, roles, average, rows)
    if len(set(table.feature_names)) < len(table.feature_names):
        raise ArenaError(f"{path} has a column that ends in _avg, as the averages do. Rename it, or add --average 0.")
    return table, file.report


def in_words(choices: Mapping[str, str]) -> str:
    return ", or ".join(f"{meaning} (--known {answer})" for answer, meaning in choices.items())


def _one_row_each(file: MyFile, is_of_games_played: bool) -> pd.DataFrame:
    """A doubleheader's two games are averaged. Any other rows of one key must agree."""
    keys = file.rows.groupby(ROW, dropna=False)
    clashes = pd.Series(False) if is_of_games_played else (keys.transform("min") < keys.transform("max")).any(axis=1)
    if clashes.any():
        first, *others = keys.ngroup().pipe(lambda key: key.index[key == key[clashes.idxmax()]])
        about = file.keyed_by if file.keyed_by == file.period else f"{file.keyed_by} and {file.period}"
        raise ArenaError(
            f"{file.report.file}: rows {first} and {', '.join(map(str, others[:5]))} give different values for one "
            f"{about} ({file.rows[KEY][first]}). Keep one."
            + " If they are the two games of a doubleheader as played, use --known after."
            * (file.period == "date")
        )
    return keys.mean().astype(np.float32).reset_index()


def _added(earlier: pd.DataFrame, new: pd.DataFrame, report: Report) -> pd.DataFrame:
    """A new row replaces the values that its file has columns for, and the rest stay."""
    both = earlier.merge(new[ROW], how="left", indicator="the source")
    is_kept = (both.pop("the source") == "left_only").to_numpy()
    lacking = earlier.columns.difference(new.columns)
    report.notes.append(f"It replaces {counted((~is_kept).sum(), 'earlier row')}, and {is_kept.sum():,} others stay.")
    rows = pd.concat([earlier[is_kept], new.merge(earlier[[*ROW, *lacking]], how="left")])
    return rows.sort_values(ROW, ignore_index=True)
