"""`arena demo`."""

import os
import textwrap
from typing import TYPE_CHECKING, Annotated

import typer

from agents.explain.figures import gain, record
from arena.cli.terminal import Row, opened_arena, print_table, say
from arena.plain_text import printable

if TYPE_CHECKING:
    from arena.demo.story import Story

commands = typer.Typer()


@commands.command()
def demo(
    no_dashboard: Annotated[bool, typer.Option("--no-dashboard", help="Print the results, and stop.")] = False,
) -> None:
    """Play a simulated league, with no key, in a database of its own. `arena --demo COMMAND` reads it afterwards.

    Example: arena demo --no-dashboard
    """
    from arena.db.connection import demo_database, server_address
    from arena.demo.play import demo_league, play_demo
    from arena.demo.story import tell
    from arena.settings import load_settings

    os.environ["ARENA_DEMO"] = "1"
    settings = load_settings()
    with server_address(settings) as url:
        demo_database(url, afresh=True)
        with opened_arena() as arena:
            play_demo(arena, demo_league())
            _print_story(tell(arena))
        serving = "`arena --demo serve` opens" if no_dashboard else "The dashboard opens on"
        say(f"{serving} these standings. Choose the run `backtest` there for two whole seasons.")
        if not no_dashboard:
            from arena.service.serve import serve

            serve(settings, scheduler=False)


def _print_story(story: "Story") -> None:
    def won_and_lost(row: Row) -> str:
        return record(row["won"], row["lost"], 0)

    shown = {"Agent": lambda row: row["nickname"], "Profit": lambda row: gain(row["profit"]), "Won-lost": won_and_lost}
    print(f"\n{textwrap.fill(story.opening, 80)}")
    print_table(story.table, shown=shown)
    print(*(f"{textwrap.fill(printable(sentence), 80)}\n" for sentence in story.sentences), sep="\n")
