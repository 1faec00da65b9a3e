"""`arena serve`."""

from typing import Annotated

import typer

commands = typer.Typer()


@commands.command()
def serve(
    scheduler: Annotated[bool, typer.Option(help="Without it, only the dashboard is served.")] = True,
) -> None:
    """Play the season unattended, and serve the dashboard and the league.

    Example: PORT=8501 arena serve
    """
    from arena.mcp.over_http import League
    from arena.service.serve import serve as run_service
    from arena.settings import load_settings

    run_service(load_settings(), scheduler=scheduler, beside=[League])
