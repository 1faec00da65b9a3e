"""`arena bets`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agents.explain.figures import MISSING, dollars, gain, rate, record
from arena.cli.history import DateOrder
from arena.cli.terminal import AsCsv, AsJson, opened_arena, print_table, say
from arena.errors import ArenaError
from arena.plain_text import printable

if TYPE_CHECKING:
    from arena.run.tracked import Imported

commands = typer.Typer()
bets = typer.Typer(
    no_args_is_help=True, help="Grade bets that you made elsewhere.\n\nExample: arena bets import bets.csv --as me"
)
commands.add_typer(bets, name="bets")

COLUMNS = """row words set_aside is_new game_id market subject side line book price stake outcome profit clv file_result
    file_profit differs""".split()


@bets.command("import")
def import_(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="From the Action Network, Pikkit or a spreadsheet.")],
    name: Annotated[str, typer.Option("--as", metavar="NAME", help="Whose bets they are.")] = "me",
    dates: Annotated[DateOrder | None, typer.Option(help="How to read 04/05/25, if the file can't tell.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Grade them, and store nothing.")] = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Grade a file of your own bets at your prices, and log them as self-reported in the run `tracked`.

    Parlays, live bets and other sports are counted and set aside. A bet that is logged already is not added again.
    With --json or --csv it prints what became of every row.

    Example: arena bets import action-network.csv --as me
    """
    from arena.run.tracked import import_bets

    if as_json and as_csv:
        raise ArenaError("Choose one of --json and --csv.")
    if not path.is_file():
        raise ArenaError(f"There is no file {path}.")
    with opened_arena() as arena:
        done = import_bets(arena, path, name, dates.value if dates else None, dry_run)
    rows = done.bets.assign(row=done.bets.index, stake=done.bets["stake_cents"] / 100)[COLUMNS]
    tell = say if as_json or as_csv else lambda line: print(printable(line))
    for line in _summary(done):
        tell(line)
    if as_json or as_csv:
        print_table(rows, as_json, as_csv)
    elif len(differing := rows[rows["differs"].notna()]):
        shown = {
            "Row": lambda row: row["row"],
            "Game": lambda row: row["game_id"],
            "Bet": lambda row: row["words"].replace(" ; ", "; "),
            "Your file": lambda row: _result(row["file_result"], row["file_profit"]),
            "The arena": lambda row: _result(row["outcome"], row["profit"]),
        }
        print_table(differing, shown=shown, title="Where they differ. The arena's grade is the one that counts.")
    if dry_run:
        tell("A dry run: nothing was stored.")
    elif done.report.matched:
        undo = f" `arena imports undo {done.number}` takes this import back." * bool(done.number)
        tell(f"`arena standings --run tracked` shows the record.{undo}")


def _result(outcome: str, profit: float | None) -> str:
    return f"{outcome}, {MISSING if profit is None else gain(profit, 2)}"


def _summary(done: "Imported") -> list[str]:
    from arena.ingest.files.report import counted

    report, rows = done.report, done.bets
    graded = rows[rows["set_aside"].isna()].dropna(subset="outcome")
    told = rows.dropna(subset=["outcome", "file_result"])
    lines = [
        *report.notes,
        f"{counted(len(rows), 'bet')} in the file: {report.changed:,} new for {done.name}, "
        f"{report.matched - report.changed:,} logged already, {len(rows) - report.matched:,} set aside.",
        *(f"  {aside}." for aside in report.set_aside),
    ]
    if len(graded):
        results = record(*((graded["outcome"] == outcome).sum() for outcome in ("won", "lost", "push")))
        staked, closes = graded.loc[graded["outcome"] != "void", "stake_cents"].sum() / 100, graded["clv"].dropna()
        lines.append(
            f"Graded {len(graded):,}: {results}, {gain(graded['profit'].sum(), 2)} on {dollars(staked)} staked."
        )
        lines.append(
            f"Closing line value (CLV) is {rate(closes.mean())}, over the {len(closes):,} that have a stored close."
            if len(closes)
            else "None has a stored closing price, so there is no closing line value. `arena import` reads odds."
        )
    if len(told):
        agree = f"{(told['differs'] != 'result').sum():,} of the {len(told):,}"
        live = told["set_aside"].notna().sum()
        checked = f", counting {counted(live, 'live bet')} that the record leaves out" * bool(live)
        lines.append(f"The arena agrees with {agree} results that the file gives{checked}.")
    if waiting := report.matched - len(graded):
        lines.append(f"{waiting:,} still open. `arena settle` gets new results, and `arena fetch` past box scores.")
    return lines
