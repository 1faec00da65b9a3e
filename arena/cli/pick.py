"""`arena pick`."""

from typing import Annotated

import typer

from arena.cli.terminal import AsCsv, AsJson, opened_arena, print_table, say
from arena.errors import ArenaError
from arena.plain_text import printable

commands = typer.Typer()


@commands.command()
def pick(
    game: Annotated[str, typer.Argument(metavar="GAME", help="One of its clubs, NYY@BOS, or its game_id.")],
    side: Annotated[str, typer.Argument(metavar="SIDE", help="home, away, over, under, or a club.")],
    name: Annotated[str, typer.Option("--as", metavar="NAME", help="Whose record and bankroll.")] = "me",
    stake: Annotated[float | None, typer.Option(metavar="DOLLARS", help="10 by default.")] = None,
    market: Annotated[str | None, typer.Option(metavar="M", help="By default, what the side implies.")] = None,
    subject: Annotated[str, typer.Option(metavar="WHO", help="The pitcher or club of a prop.")] = "",
    book: Annotated[str, typer.Option(metavar="B", help="By default, your book with the best price.")] = "",
    line: Annotated[float | None, typer.Option(metavar="L", help="Take only this handicap or total.")] = None,
    probability: Annotated[float | None, typer.Option(metavar="P", help="Your chance for the side.")] = None,
    note: Annotated[str, typer.Option(metavar="TEXT", help="Why, for the log.")] = "",
    refresh: Annotated[bool, typer.Option("--refresh", help="Fetch the schedule and prices first.")] = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Bet paper money on one of today's games, against the agents, at a stored price. It can't be taken back.

    Example: arena pick NYY@BOS over --stake 25 --book fanduel
    """
    from arena.run.day.hand_picks import NEW_PRICES_CURE, Refused, refresh_prices
    from arena.run.day.typed_picks import pick_as, read_pick

    if as_json and as_csv:
        raise ArenaError("Choose one of --json and --csv.")
    with opened_arena() as arena:
        if refresh and not arena.settings.arena_demo:
            say(" ".join(filter(None, refresh_prices(arena))))
        terms = {"stake": stake, "book": book, "line": line, "probability": probability, "rationale": note}
        try:
            rows, told = pick_as(arena, name, read_pick(arena, game, side, market, subject, **terms))
        except Refused as error:
            could_help = error.reason in NEW_PRICES_CURE and not (refresh or arena.settings.arena_demo)
            advice = " --refresh fetches new prices." * could_help
            raise ArenaError(f"{error}{advice}") from None
    if as_json or as_csv:
        print_table(rows, as_json, as_csv)
    else:
        print(printable(told))
