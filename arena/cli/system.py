"""`arena system`."""

from typing import Annotated

import typer

from agents.explain.figures import gain, rate, record
from arena.cli.terminal import ArchivePrice, AsCsv, AsJson, At, Seasons, Window, opened_arena, print_table, say
from arena.seasons import parse_seasons

commands = typer.Typer()

BET_COLUMNS = "game_id game_date away home market subject side line price book outcome profit clv".split()


@commands.command()
def system(
    side: Annotated[
        str, typer.Option("--side", metavar="SIDE", help="home, away, favourite, underdog, over, under or any.")
    ],
    seasons: Seasons,
    condition: Annotated[str, typer.Argument(metavar="CONDITION", help="Without one, every game is bet.")] = "",
    market: Annotated[
        str | None, typer.Option(metavar="M", help="Default: moneyline, or total for an over or an under.")
    ] = None,
    window: Annotated[
        Window, typer.Option(help="When it bets. Without a morning price it bets late.")
    ] = Window.morning,
    shopping: Annotated[bool, typer.Option("--shopping", help="Take the best price at any book.")] = False,
    at: At = ArchivePrice.close,
    bets: Annotated[bool, typer.Option("--bets", help="List each bet instead of each season.")] = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Test a betting system at flat stakes, with no model and no bankroll.

    Example: arena system "division and underdog and own_streak < 0" --side away --seasons 2018-2019
    """
    from arena.research.system import System, load_system_games, try_system

    years = parse_seasons(seasons)
    rule = System.read(condition, side, market, window=window.value, shopping=shopping)
    with opened_arena() as arena:
        result = try_system(arena, load_system_games(arena, years, at == ArchivePrice.open), rule)
    if bets:
        rows = result.bets.assign(profit=result.bets["profit_cents"] / 100, game_date=result.bets["game_date"].dt.date)
        print_table(rows[BET_COLUMNS], as_json, as_csv)
    else:
        shown = {
            "season": lambda row: row["season"],
            "bets": lambda row: f"{row['bets']:,}",
            "record": lambda row: record(row["won"], row["lost"], row["pushed"]),
            "profit": lambda row: gain(row["profit"], 2),
            "return": lambda row: rate(row["roi"]),
        }
        if result.bets["clv"].notna().any():
            shown["CLV"] = lambda row: rate(row["clv"])
        in_all = [{"season": "all", **result.in_all}] * (len(result.seasons) > 1 and not (as_json or as_csv))
        print_table([*result.seasons.to_dict("records"), *in_all], as_json, as_csv, shown=shown)
    for sentence in result.sentences:
        (say if as_json or as_csv else print)(sentence)
