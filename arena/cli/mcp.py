"""`arena mcp`, and the league's commands."""

import typer

from arena.cli import league
from arena.cli.terminal import opened_arena

commands = typer.Typer()
commands.add_typer(league.commands)


@commands.command()
def mcp() -> None:
    """Serve the arena over standard input and output, for an MCP client to observe, direct or join.

    Example: claude mcp add arena -- arena mcp
    """
    from arena.mcp.server import build_server

    with opened_arena() as arena:
        build_server(arena).run("stdio")
