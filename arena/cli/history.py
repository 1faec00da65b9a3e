"""`arena import`, `arena imports` and `arena fetch`: history from files, and from its publishers."""

from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.terminal import AsCsv, AsJson, opened_arena, print_table, say
from arena.errors import ArenaError

if TYPE_CHECKING:
    from arena.ingest.files.report import Report

commands = typer.Typer()
imports = typer.Typer(
    no_args_is_help=True, help="List what each import stored, or take one back.\n\nExample: arena imports list"
)
commands.add_typer(imports, name="imports")

MOST_FILES_LISTED = 5

RETROSHEET_NOTICE = (
    "The information used here was obtained free of charge from and is copyrighted by Retrosheet. "
    'Interested parties may contact Retrosheet at "www.retrosheet.org".'
)


class DateOrder(StrEnum):
    MONTH_FIRST = "month-first"
    DAY_FIRST = "day-first"
    YEAR_FIRST = "year-first"


@commands.command("import")
def import_(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files or folders, in any order.")],
    renames: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="COLUMN=MEANING", help="Name an odds column: 'H1=home opening moneyline'."),
    ] = None,
    dates: Annotated[DateOrder | None, typer.Option(help="How to read 04/05/19, if the schedule can't tell.")] = None,
    book: Annotated[str, typer.Option(help="The book, for odds that name none.")] = "archive",
    changes: Annotated[
        bool | None,
        typer.Option(help="Whether a price stands until its book's next row. Default: where rows are only changes."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what was understood, and store nothing.")] = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Read history, player ids, odds or news from files.

    It takes CSV, xlsx and JSON Lines, plain, zipped or gzipped, of up to 100 MB and 500,000 rows each.
    The games of a season that odds need are fetched. If any file fails, nothing is stored.

    Example: arena import 2019csvs.zip mlb-odds-2019.xlsx
    """
    from arena.forecasts.code_digest import code_digest
    from arena.ingest.downloads.results import fetch_results
    from arena.ingest.files.importer import import_paths
    from arena.ingest.files.odds.header import parse_renames
    from arena.ingest.files.odds.reader import OddsOptions
    from arena.ingest.files.report import in_brief
    from arena.run.settlement import regrade_tracked
    from models.markets.prices import book_key

    if as_json and as_csv:
        raise ArenaError("Choose one of --json and --csv.")
    if not book_key(book):
        raise ArenaError("--book needs a name with letters or digits, such as pinnacle.")
    options = OddsOptions(parse_renames(renames or []), dates.value if dates else None, book_key(book), changes)
    with opened_arena() as arena:
        code = code_digest(import_paths.__module__)
        reports = import_paths(arena, paths, options, dry_run, partial(fetch_results, arena), code)
        regrade_tracked(arena)
    is_brief = len(reports) > MOST_FILES_LISTED and not (dry_run or as_json or as_csv)
    _print_reports(in_brief(reports) if is_brief else reports, dry_run, as_json, as_csv)
    if is_brief:
        say("Add --dry-run or --csv to see each file, and the rows that were set aside.")
    if dry_run:
        say("A dry run: nothing was stored.")
    elif any(
        report.holds in ("games", "results") or "Retrosheet" in "".join(report.notes)
        for report in reports
        if report.holds
    ):
        say(RETROSHEET_NOTICE)


def _print_reports(reports: list["Report"], dry_run: bool, as_json: bool, as_csv: bool) -> None:
    from arena.ingest.files.report import counted

    def remarks(report: "Report") -> list[str]:
        mended = [f"{counted(count, 'game')} found {how}" for how, count in report.mended.items()]
        return [*(report.understood if dry_run else []), *report.notes, *mended, *map(str, report.set_aside)]

    rows = [
        {
            "file": report.file,
            "holds": report.holds or None,
            "matched": report.matched,
            "changed": report.changed,
            "set_aside": sum(aside.count for aside in report.set_aside),
            "remarks": "\n".join(remarks(report)),
        }
        for report in reports
    ]
    shown = {
        "File": lambda row: Path(row["file"]).name,
        "Holds": lambda row: row["holds"],
        "Matched": lambda row: row["holds"] and f"{row['matched']:,}",
        "New or changed": lambda row: row["holds"] and f"{row['changed']:,}",
        "Remarks": lambda row: row["remarks"],
    }
    print_table(rows, as_json, as_csv, shown=shown)


@imports.command("list")
def list_(as_json: AsJson = False, as_csv: AsCsv = False) -> None:
    """List each imported or downloaded file that changed something, with its number.

    Example: arena imports list --csv
    """
    from arena.ingest.files.records import LISTED, list_imports

    with opened_arena() as arena:
        rows = list_imports(arena.conn)
    print_table(rows, as_json, as_csv, columns=LISTED, if_empty="Nothing has been imported yet.")


@imports.command()
def undo(
    number: Annotated[int, typer.Argument(metavar="N", help="Its number in `arena imports list`.")],
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Remove what one import added. It is refused where a live decision rests on that.

    Example: arena imports undo 3
    """
    from arena.ingest.files.records import undo_import
    from arena.run.settlement import regrade_tracked

    if as_json and as_csv:
        raise ArenaError("Choose one of --json and --csv.")
    with opened_arena() as arena:
        undone = undo_import(arena, number)
        regrade_tracked(arena)
    print_table([undone], as_json, as_csv)
    backtests = " A backtest that used it keeps its results until it is run again." * (undone["holds"] != "bets")
    say(f"Import {number} is undone.{backtests}")


@commands.command()
def fetch(
    seasons: Annotated[
        str | None, typer.Option(metavar="S", help="2019, 2012-2019 or 2019,2021. By default, all since 2008.")
    ] = None,
) -> None:
    """Download history: games, box scores, player ids, the odds archive and past weather forecasts.

    Past seasons come from Retrosheet, and those that it lacks from the MLB Stats API. What is loaded already is
    not asked for again, so an interrupted fetch resumes. Seasons from 2025 on that you name also get Kalshi's prices.

    Example: arena fetch --seasons 2008-2019
    """
    from arena.ingest.downloads.history import fetch_history
    from arena.run.settlement import regrade_tracked
    from arena.seasons import parse_seasons

    chosen = None if seasons is None else parse_seasons(seasons)
    with opened_arena() as arena:
        print(fetch_history(arena, chosen))
        regrade_tracked(arena)
    say(RETROSHEET_NOTICE)
