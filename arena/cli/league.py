"""`arena invite`."""

import os
import re
import shlex
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.terminal import AsCsv, AsJson, opened_arena, print_table, say
from arena.errors import ArenaError

if TYPE_CHECKING:
    from arena.settings import Settings

commands = typer.Typer()


@commands.command()
def invite(
    name: Annotated[str | None, typer.Argument(help="The agent that the token acts as.")] = None,
    market: Annotated[str | None, typer.Option(metavar="M", help="A new agent's market; moneyline by default.")] = None,
    url: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Where others reach the dashboard.")] = None,
    revoke: Annotated[bool, typer.Option("--revoke", help="End that agent's token.")] = False,
    listing: Annotated[bool, typer.Option("--list", help="Show who was invited.")] = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Let somebody else's agent play over MCP: print its token, and one line to paste into a client.

    Example: arena invite ada --url https://arena.example.org
    """
    from arena.roster import invites

    if listing == bool(name) or (listing and revoke):
        raise ArenaError("Give a name to invite, a name and --revoke, or --list alone.")
    with opened_arena() as arena:
        if not name:
            print_table(invites.invites(arena.conn), as_json, as_csv, if_empty="Nobody has been invited.")
        elif revoke:
            print(f"{invites.revoke(arena, name)}'s token is revoked. Its record and its open bets stand.")
        else:
            address = _address(arena.settings, url)
            agent, token = invites.invite(arena, name, market)
            line = (
                f'claude mcp add --transport http arena {shlex.quote(address)} --header "Authorization: Bearer {token}"'
            )
            if as_json or as_csv:
                print_table([{"agent": agent.name, "token": token, "url": address, "command": line}], as_json, as_csv)
            else:
                print(f"{agent.name} plays the {agent.market} market. Its token is shown only this once:\n\n{token}\n")
                print(f"To join while `arena serve` runs, paste:\n\n{line}")
            if address.startswith("http:") and not url:
                say("That address works only on this machine. A player elsewhere needs your public one.")


def _address(settings: "Settings", given: str | None) -> str:
    from arena.mcp.over_http import PATH
    from arena.service.access import in_url, is_loopback

    if given and not re.fullmatch(r"https?://[\w.:/~%\[\]-]+", given, re.ASCII):
        raise ArenaError("--url must be a plain address, such as https://arena.example.org.")
    if not given and (domain := os.environ.get("RAILWAY_PUBLIC_DOMAIN")):
        given = f"https://{domain}"
    host = in_url(settings.arena_host) if is_loopback(settings.arena_host) else "127.0.0.1"
    return (given or f"http://{host}:{settings.port}").rstrip("/").removesuffix(PATH) + PATH
