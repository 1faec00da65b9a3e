"""What commands share: opening the arena, the common options, and printing."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from arena.errors import ArenaError
from arena.plain_text import plain, printable, to_csv

if TYPE_CHECKING:
    import pandas as pd
    from rich.console import Console

    from arena.context import Arena

T = TypeVar("T")
Row = Mapping[str, Any]

PIPED_WIDTH = 200
NARROWEST_COLUMN, LONGEST_NAME = 7, 24

AsJson = Annotated[bool, typer.Option("--json", help="Print an array of objects, and nothing else.")]
AsCsv = Annotated[bool, typer.Option("--csv", help="Print CSV, and nothing else.")]
Seasons = Annotated[str, typer.Option("--seasons", metavar="S", help="2019, 2012-2019 or 2019,2021.")]
Run = Annotated[
    str | None, typer.Option("--run", metavar="RUN", help="live by default, or the latest run while that is empty.")
]


class Window(StrEnum):
    morning = "morning"
    late = "late"


class ArchivePrice(StrEnum):
    close = "close"
    open = "open"


At = Annotated[
    ArchivePrice,
    typer.Option("--at", help="Which of an archive's prices to play. Its open is a what-if: nobody could bet it so."),
]


def say(sentence: str) -> None:
    """A remark beside the result. It goes to standard error, so that `--json` and `--csv` stay clean."""
    print(printable(sentence), file=sys.stderr, flush=True)


@contextmanager
def opened_arena() -> Iterator["Arena"]:
    """The arena that the settings name, reporting its progress to the terminal."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import track

    from arena.context import Reporter, open_arena

    class Terminal(Reporter):
        def say(self, sentence: str) -> None:
            say(sentence)

        def track(self, items: Sequence[T], description: str) -> Iterable[T]:
            return track(items, escape(description), console=Console(stderr=True)) if items else items

    with open_arena(reporter=Terminal()) as arena:
        if arena.settings.arena_demo:
            say("Demo: a simulated league. No game, price or news item here is real.")
        yield arena


def print_table(
    rows: "Sequence[Row] | pd.DataFrame",
    as_json: bool = False,
    as_csv: bool = False,
    *,
    columns: Sequence[str] | None = None,
    shown: Mapping[str, Callable[[Row], Any]] | None = None,
    title: str | None = None,
    if_empty: str = "",
) -> None:
    """Print rows. JSON and CSV hold every column; people see `shown`, a cell for each heading, where it is given.

    With no rows, `if_empty` is said in place of a bare table.
    """
    if as_json and as_csv:
        raise ArenaError("Choose one of --json and --csv.")
    if not isinstance(rows, Sequence):
        rows, columns = rows.to_dict("records"), columns or list(rows)
    if if_empty and not rows:
        say(if_empty)
        if not (as_json or as_csv):
            return
    rows = [{name: plain(value) for name, value in row.items()} for row in rows]
    columns = list(columns or (rows[0] if rows else []))
    if as_json:
        print(json.dumps(rows, default=str))
    elif as_csv:
        sys.stdout.write(to_csv(columns, ([row[name] for name in columns] for row in rows)))
    elif shown:
        _draw(list(shown), [[cell(row) for cell in shown.values()] for row in rows], title)
    else:
        _draw(columns, [[row[name] for name in columns] for row in rows], title)


def console() -> "Console":
    from rich.console import Console

    return Console(width=None if sys.stdout.isatty() else PIPED_WIDTH)


def _draw(headings: Sequence[str], rows: Sequence[Sequence[Any]], title: str | None) -> None:
    from rich import box
    from rich.table import Table
    from rich.text import Text

    def text(value: Any) -> Text:
        return Text("" if value is None else printable(str(round(value, 4) if isinstance(value, float) else value)))

    table = Table(
        box=box.SIMPLE_HEAD, title=title and text(title), title_justify="left", pad_edge=False, collapse_padding=True
    )
    screen = console()
    if rows and len(headings) * NARROWEST_COLUMN > screen.width:
        # Side by side, every value would be folded to a few letters. So each row is a block, as with psql's \x.
        blocks = ([*zip(headings, row, strict=True), ("", "")] for row in rows)
        headings, rows = ("column", "value"), [line for block in blocks for line in block]
    for heading in headings:
        table.add_column(text(heading), overflow="fold")
    for row in rows:
        table.add_row(*map(text, row))
    names = [text(row[0]).plain for row in rows if row]
    is_tight = screen.measure(table).maximum >= screen.width
    if is_tight and max(map(len, names), default=0) <= LONGEST_NAME:
        # Rich narrows the widest columns alike, which would break the name that heads a row in mid-word.
        word = max(map(len, " ".join(names).split()), default=0)
        if word > screen.width // len(headings):
            table.columns[0].width = word
    screen.print(table)
