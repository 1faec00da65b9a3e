"""`arena prices`."""

from types import SimpleNamespace
from typing import Annotated

import typer

from arena.cli.terminal import AsCsv, AsJson, Row, opened_arena, print_table, say

commands = typer.Typer()


@commands.command()
def prices(
    market: Annotated[str | None, typer.Option(metavar="M", help="Only this market, such as moneyline.")] = None,
    every_book: Annotated[bool, typer.Option("--books", help="A row for every book's price.")] = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Today's bets, each with its fair price, its best book and its edge. It reads the stored prices.

    Example: arena prices --market total
    """
    from arena.reports.prices import BOOK_COLUMNS, COLUMNS, MEANINGS, exported, todays_prices

    with opened_arena() as arena:
        found, day = todays_prices(arena, market), arena.today()
    rows, columns = (found.books, BOOK_COLUMNS) if every_book else (found.bets, COLUMNS)
    if as_json or as_csv:
        table = exported(rows, columns)
        if as_csv and not every_book:
            table["agents"] = table["agents"].map(" ".join)
        print_table(table.to_dict("records"), as_json, as_csv, columns=columns)
    elif len(rows):
        shown = [_cells(SimpleNamespace(**row), every_book) for row in rows.to_dict("records")]
        print_table(shown, title=f"Prices of {day}")
        for heading in [heading for heading in MEANINGS if heading in shown[0]]:
            print(f"{heading} is {MEANINGS[heading]}.")
    for note in found.notes:
        say(note)


def _cells(row: SimpleNamespace, every_book: bool) -> Row:
    from agents.explain.figures import MISSING, rate
    from arena.reports.prices import book_in_words, move_in_words
    from arena.run.day.picks import agents_in_words
    from models.markets.prices import american_text

    cells = {
        "Game": row.game,
        "UTC": f"{row.starts_at:%H:%M}",
        "Bet": row.bet,
        "Book": book_in_words(row) + ("" if row.is_reachable else " (not yours)"),
        "Price": american_text(row.price) + ("" if row.status == "current" else f" {row.status}"),
        "Fair": american_text(1 / row.fair_probability) or MISSING,
        "Edge": rate(row.edge),
    }
    if every_book:
        return cells
    limit = american_text(row.limit_price) or MISSING
    return cells | {"Limit": limit, "Move": move_in_words(row), "Agents": agents_in_words(row.agents)}
