"""`arena forecasts`: the user's own forecasts, from files."""

from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.terminal import AsCsv, AsJson, opened_arena, print_table, say
from arena.errors import ArenaError, SourceError

commands = typer.Typer()
forecasts = typer.Typer(
    help="Enter your own forecasts.\n\nExample: arena forecasts import mine.csv --as mine", no_args_is_help=True
)
commands.add_typer(forecasts, name="forecasts")


@forecasts.command("import")
def import_forecasts(
    file: Annotated[Path, typer.Argument(help="date, home, away, and home_win_probability or expected_total.")],
    name: Annotated[str, typer.Option("--as", metavar="NAME", help="What agents and scores will call them.")],
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Store win probabilities or totals. Those read after first pitch are marked, and never play live.

    Example: arena forecasts import mine.csv --as mine
    """
    from arena.ingest.files.forecasts import read_forecasts
    from arena.ingest.files.own_forecasts import store_forecasts
    from arena.ingest.sources.schedule import sync_schedule
    from arena.run.day.jobs import the_day

    with opened_arena() as arena:
        read, coming = read_forecasts(arena.conn, file), (arena.today(), arena.today() + timedelta(days=1))
        # The slate would fetch the schedule too, but it decides at once, and these must be stored by then.
        if read.days_unmatched & set(map(str, coming)):
            try:
                with the_day(arena):
                    sync_schedule(arena, *coming)
            except SourceError as error:
                say(f"Can't bring today's schedule up to date. {error}")
            read = read_forecasts(arena.conn, file)
        stored = store_forecasts(arena, name, read)
    say(read.summary)
    if as_json or as_csv:
        print_table([asdict(stored)], as_json, as_csv)
        return
    print(stored)
    say(f"To score them: arena model eval --forecaster {name}")
    say(f"To bet them: arena agents add my_agent forecaster={name}")


@forecasts.command("list")
def list_imported(as_json: AsJson = False, as_csv: AsCsv = False) -> None:
    """What was imported under each name.

    Example: arena forecasts list
    """
    from arena.ingest.files.own_forecasts import list_forecasts

    with opened_arena() as arena:
        rows = list_forecasts(arena.conn)
    print_table(rows, as_json, as_csv, if_empty="None yet. Run `arena forecasts import FILE --as NAME`.")


@forecasts.command()
def delete(name: Annotated[str, typer.Argument(help="The name that they were imported under.")]) -> None:
    """Delete all of a name's forecasts. The bets that were made on them stay in the log.

    Example: arena forecasts delete mine
    """
    from arena.ingest.files.own_forecasts import delete_forecasts
    from arena.roster.entrants import current_roster

    with opened_arena() as arena:
        if users := [agent.name for agent in current_roster(arena) if agent.forecaster == name]:
            raise ArenaError(f"{users[0]} bets on {name}. Edit or retire that agent first.")
        delete_forecasts(arena.conn, name)
    say(f"Deleted the forecasts of {name}.")
