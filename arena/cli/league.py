"""`arena invite` and `arena exchange`."""

import os
import re
import shlex
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.terminal import AsCsv, AsJson, opened_arena, print_table, say
from arena.errors import ArenaError

if TYPE_CHECKING:
    from arena.settings import Settings

commands = typer.Typer()
exchange = typer.Typer()
commands.add_typer(exchange, name="exchange")


@commands.command()
def invite(
    name: Annotated[str | None, typer.Argument(help="The agent that the token acts as.")] = None,
    market: Annotated[str | None, typer.Option(metavar="M", help="Its usual market; moneyline by default.")] = None,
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
                print(f"{agent.name} is invited. Its token is shown only this once:\n\n{token}\n")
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


@exchange.callback(invoke_without_command=True)
def orders(
    context: typer.Context,
    day: Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Another day than today.")] = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """The day's orders on the exchange, where agents bet each other with no vig. Limits are private.

    Example: arena exchange open
    """
    if context.invoked_subcommand:
        return
    from arena.run.exchange.orders import is_open, listed
    from models.markets.prices import american_text

    with opened_arena() as arena:
        rows = listed(arena, day.date() if day else None)
        if not is_open(arena.conn):
            say("The exchange is closed. `arena exchange open` opens it.")
    shown = {
        "Agent": lambda row: row["agent"],
        "Game": lambda row: row["game_id"],
        "Market": lambda row: " ".join(filter(None, [row["market"], row["subject"]])),
        "Side": lambda row: row["side"] + ("" if row["line"] is None else f" {row['line']:g}"),
        "Stake": lambda row: f"${row['stake']:,.2f}",
        "Matched": lambda row: f"${row['matched']:,.2f}",
        "Price": lambda row: american_text(row["price"]),
        "Status": lambda row: row["status"],
    }
    print_table(rows, as_json, as_csv, shown=shown, if_empty="There are no orders on that day's games.")


@exchange.command("open")
def open_() -> None:
    """Take orders: from the league's members at once, and from the arena's own agents at their next turn.

    Example: arena exchange open
    """
    from arena.run.exchange.orders import open_exchange

    with opened_arena() as arena:
        open_exchange(arena)
    print("The exchange is open. `arena standings --run exchange` will show its bankrolls.")


@exchange.command()
def close() -> None:
    """Withdraw every open order, and take no more. Matched bets stand, and are settled.

    Example: arena exchange close
    """
    from arena.run.exchange.orders import close_exchange

    with opened_arena() as arena:
        print(f"The exchange is closed. Open orders withdrawn: {close_exchange(arena):,}.")
