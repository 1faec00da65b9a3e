"""`arena backtest`."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli.terminal import ArchivePrice, AsCsv, AsJson, At, opened_arena, say
from arena.errors import ArenaError
from arena.seasons import parse_seasons

commands = typer.Typer()


@commands.command()
def backtest(
    seasons: Annotated[str | None, typer.Option(metavar="S", help="2019, 2012-2019 or 2019,2021.")] = None,
    name: Annotated[str, typer.Option(metavar="RUN", help="An earlier run of this name is replaced.")] = "backtest",
    agents: Annotated[Path | None, typer.Option(metavar="FILE", help="A TOML roster to play instead.")] = None,
    at: At = ArchivePrice.close,
    delete: Annotated[bool, typer.Option("--delete", help="Delete the run of that name instead.")] = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Replay past seasons into the log, and print the standings.

    Example: arena backtest --seasons 2012-2019
    """
    if delete == (seasons is not None):
        raise ArenaError("Give either --seasons, such as 2012-2019, or --delete.")
    years = [] if seasons is None else parse_seasons(seasons)

    from arena.cli.standings import print_standings
    from arena.research.tried import count_backtest
    from arena.roster.entrants import current_roster, read_roster
    from arena.run.backtest import delete_backtest, run_backtest
    from arena.run.users_books import unknown_books

    given = read_roster(agents) if agents else None
    with opened_arena() as arena:
        if delete:
            delete_backtest(arena, name)
            say(f"Deleted the run {name!r}.")
            return
        for unknown in unknown_books(arena):
            say(unknown)
        players = given or current_roster(arena, find_code=True)
        say(run_backtest(arena, years, name, players, at_open=at == ArchivePrice.open))
        count_backtest(arena.conn, name, players)
        print_standings(arena, name, as_json=as_json, as_csv=as_csv)
