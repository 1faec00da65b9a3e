"""What an import made of one file."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import PurePath

import pandas as pd

from arena.ingest.files.cells import quoted


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@dataclass
class SetAside:
    reason: str
    count: int
    unit: str  # row, game or price
    first_row: int
    example: str = ""

    def __str__(self) -> str:
        example = f": {quoted(self.example)}" if self.example else ""
        where = f"{'first at ' if self.count > 1 else ''}row {self.first_row}{example}"
        return f"{counted(self.count, self.unit)} set aside ({where}): {self.reason}"


@dataclass
class Report:
    file: str
    holds: str  # games, pitching lines, prices...; blank for a file that was passed over
    matched: int = 0  # how many of those could be used
    changed: int = 0  # how many of them were new or different
    notes: list[str] = field(default_factory=list)
    mended: Counter[str] = field(default_factory=Counter)  # games that were found despite a slip, by slip
    understood: list[str] = field(default_factory=list)  # how its columns, dates and prices were read
    set_aside: list[SetAside] = field(default_factory=list)
    added_keys: list[str] = field(default_factory=list)  # for the import's record, which takes them
    replaced: int = 0

    def compare(self, before: dict[str, object], after: dict[str, object]) -> None:
        """Note what was added and replaced, from each stored thing's key and a digest of it."""
        self.added_keys, self.replaced = sorted(after.keys() - before.keys()), len(before.items() - after.items())

    def keep(
        self, rows: pd.DataFrame, unfit: pd.Series, reason: str, example: str = "", unit: str = ""
    ) -> pd.DataFrame:
        """The rows but for the unfit ones, which are counted under the reason.

        Prices carry their row's number in a `row` column; else it is the index. `example` names a column to quote.
        """
        if unfit.any():
            aside = rows[unfit]
            numbers = aside.get("row", aside.index).to_numpy()
            first = int(numbers.argmin())
            shown = str(aside[example].iloc[first]) if example else ""
            unit = unit or ("price" if "row" in aside else "row")
            found = SetAside(reason, len(aside), unit, int(numbers[first]), shown)
            if earlier := next((it for it in self.set_aside if (it.reason, it.unit) == (reason, unit)), None):
                earlier.count += found.count
                earlier.first_row, earlier.example = min((it.first_row, it.example) for it in (earlier, found))
            else:
                self.set_aside.append(found)
        return rows[~unfit]


def in_brief(reports: list[Report]) -> list[Report]:
    """One report for each kind of file, with what was set aside counted by reason."""
    briefs = []
    for holds in dict.fromkeys(report.holds for report in reports):
        alike = [report for report in reports if report.holds == holds]
        if len(alike) == 1 or not holds:
            briefs += alike
            continue
        brief = Report(counted(len(alike), "file"), holds)
        aside: Counter[tuple[str, str]] = Counter()
        for report in alike:
            brief.matched += report.matched
            brief.changed += report.changed
            brief.notes += [f"{PurePath(report.file).name}: {note}" for note in report.notes]
            brief.mended += report.mended
            for it in report.set_aside:
                aside[it.unit, it.reason] += it.count
        brief.notes += [f"{counted(count, unit)} set aside: {reason}" for (unit, reason), count in aside.most_common()]
        briefs.append(brief)
    return briefs
