"""`arena reproduce` and `arena repair`."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli.tasks import Number
from arena.cli.terminal import opened_arena, say
from arena.plain_text import printable

commands = typer.Typer()


@commands.command()
def reproduce(file: Annotated[Path, typer.Argument(help="From `arena tasks show N --save FILE`.")]) -> None:
    """Run a ticket's failed step again, with no network and in a scratch database. It exits 3 while that fails.

    Example: arena reproduce ticket-3.zip
    """
    from arena.service.repair.reproduce import STILL_FAILS
    from arena.service.repair.reproduce import reproduce as run_again
    from arena.settings import load_settings

    if tracebacks := run_again(file, load_settings().arena_postgres_bin):
        print(printable("\n".join(tracebacks)))
        say("It still fails.")
        raise typer.Exit(STILL_FAILS)
    say("It no longer fails.")


@commands.command()
def repair(
    number: Number,
    merge: Annotated[bool, typer.Option("--merge", help="Merge a fix that passes, unless it needs the owner.")] = False,
) -> None:
    """Hand a ticket to the coding command in ARENA_REPAIR_COMMAND, and keep its fix if every check passes.

    Example: ARENA_REPAIR_COMMAND="claude -p" arena repair 3
    """
    from arena.service.repair.attempt import repair as attempt

    with opened_arena() as arena:
        print(printable(attempt(arena, number, merge=merge)))
