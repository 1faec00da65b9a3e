"""The commands, gathered in the order that `arena --help` lists them."""

import os
from importlib import import_module
from typing import Annotated

import typer

MODULES = """demo history day prices pick bets backtest standings sql serve agents sweep system tables model
    forecasts news lab audit doctor database mcp tasks repair""".split()

app = typer.Typer(
    help="An MLB paper-betting arena. No real money moves.\n\nExample: arena demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in MODULES:
    app.add_typer(import_module(f"arena.cli.{module}").commands)


@app.callback()
def choose_database(demo: Annotated[bool, typer.Option("--demo", help="Read the demo's database.")] = False) -> None:
    if demo:
        os.environ["ARENA_DEMO"] = "1"
