"""`arena tables`."""

import sys
from collections.abc import Mapping
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.terminal import AsCsv, AsJson, Window, opened_arena, print_table, say
from arena.errors import ArenaError
from arena.plain_text import printable
from arena.seasons import name_seasons, parse_seasons

if TYPE_CHECKING:
    from features.my_tables import MyTable

commands = typer.Typer()
tables = typer.Typer(
    help="Bring your own data, and learn what it adds.\n\nExample: arena tables import steamer.csv --as proj",
    no_args_is_help=True,
)
commands.add_typer(tables, name="tables")

Name = Annotated[str, typer.Argument(metavar="NAME")]
SomeSeasons = Annotated[str | None, typer.Option(metavar="S", help="2019, 2012-2019 or 2019,2021.")]
InWindow = Annotated[Window, typer.Option(help="The late window knows the posted lineups.")]


class Known(StrEnum):
    before = "before"
    late = "late"
    after = "after"
    stated = "stated"


class Role(StrEnum):
    starter = "starter"
    lineup = "lineup"


@tables.command("import")
def import_table(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV or xlsx, plain or packed.")],
    name: Annotated[str, typer.Option("--as", metavar="NAME", help="Small letters and digits.")],
    known: Annotated[
        Known | None, typer.Option(help="When a row is known: before or after its date or season. Else it asks.")
    ] = None,
    roles: Annotated[
        list[Role] | None, typer.Option("--for", help="Whose a player's values are. Default: by who the players are.")
    ] = None,
    average: Annotated[
        int | None, typer.Option(min=0, max=1000, metavar="N", help="Also average each column over the last N dates.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Drop the rows of earlier imports of NAME.")] = False,
) -> None:
    """Import a table keyed by game, or by club or player and date or season.

    Example: arena tables import steamer.csv --as proj --known before
    """
    from arena.facts.my_tables import store_table
    from arena.ingest.files.mine.importer import read_table_to_import, when_known
    from arena.reports.audit.my_tables import check_table

    with opened_arena() as arena:
        table, report = read_table_to_import(
            arena,
            file,
            name.lower(),
            known.value if known else _ask_when,
            roles=tuple(sorted({role.value for role in roles or ()})),
            average=average,
            afresh=replace,
        )
        coverage = check_table(arena, table)
        store_table(arena.conn, table, file.name, arena.now())
    example = table.feature_names[-1].replace("home_my_", "own_my_", 1)
    for sentence in [
        f"Imported {report.matched:,} rows as {table.name}, keyed by {_keyed(table)}.",
        *report.understood,
        *report.notes,
        *(f"{aside}." for aside in report.set_aside),
        f"A row is known {when_known(table)}. {coverage}",
        f"A condition names its columns like {example}. `arena tables show {table.name}` lists them.",
    ]:
        print(printable(sentence))


@tables.command("list")
def list_tables(as_json: AsJson = False, as_csv: AsCsv = False) -> None:
    """List the imported tables.

    Example: arena tables list
    """
    from arena.facts.my_tables import stored_table, table_names

    with opened_arena() as arena:
        stored = [stored_table(arena.conn, name) for name in table_names(arena.conn)]
    rows = [
        {"name": it.name, "keyed_by": _keyed(it), "known": it.known, "seasons": name_seasons(it.seasons)}
        | {"rows": len(it.rows), "columns": len(it.columns)}
        for it in stored
    ]
    columns = ["name", "keyed_by", "known", "seasons", "rows", "columns"]
    print_table(rows, as_json, as_csv, columns=columns, if_empty="No table is imported. See `arena tables import`.")


@tables.command()
def show(
    name: Name,
    seasons: SomeSeasons = None,
    window: InWindow = Window.morning,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """List a table's columns as conditions name them; or with --seasons, their values before each game.

    Example: arena tables show proj --seasons 2024 --csv
    """
    import pandas as pd

    from arena.facts.my_tables import stored_table
    from arena.forecasts.inputs import finished_games, season_features
    from arena.forecasts.my_columns import TURN, with_my_columns

    with opened_arena() as arena:
        table = stored_table(arena.conn, name.lower())
        if seasons is None:
            names = [it.replace("home_my_", "own_my_", 1) for it in table.feature_names if not it.startswith("away_")]
            print_table([{"name": it} for it in names], as_json, as_csv)
            if any(it.startswith("own_") for it in names):
                say("own_ is the backed club's. opp_, home_ and away_ work in its place.")
            return
        played = finished_games(arena, parse_seasons(seasons))["season"].unique().tolist()
        turns = pd.concat([season_features(arena, season)[TURN] for season in played])
        rows = with_my_columns(arena, turns[turns["window"] == window.value], [table.name]).drop(columns=TURN[1:])
    rows = rows.astype(dict.fromkeys(table.feature_names, "str")).astype(dict.fromkeys(table.feature_names, float))
    print_table(rows if as_json or as_csv else rows.iloc[-30:, :4], as_json, as_csv)
    if not (as_json or as_csv):
        say(f"The latest of {len(rows):,} games, and the first columns. Add --csv or --json for all.")


@tables.command("eval")
def evaluate(
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="Several are tried together.")],
    seasons: SomeSeasons = None,
    window: InWindow = Window.morning,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Say whether some tables' columns improve the house model, walk-forward. The house is not changed.

    Example: arena tables eval proj --seasons 2021-2025
    """
    from arena.research.table_worth import tables_worth

    chosen = parse_seasons(seasons) if seasons else None
    with opened_arena() as arena:
        worths, sentences = tables_worth(arena, [name.lower() for name in names], chosen, window.value)
    shown = {
        "forecast": lambda row: f"{row['question']} ({row['measure']})",
        "games": lambda row: f"{row['games']:,}",
        "house": lambda row: f"{row['house']:.4f}",
        "with yours": lambda row: f"{row['with_tables']:.4f}",
        "gain": lambda row: f"{row['gain']:+.4f}",
        "95% interval": lambda row: f"{row['low']:+.4f} to {row['high']:+.4f}",
        "verdict": lambda row: row["verdict"],
    }
    print_table([asdict(worth) for worth in worths], as_json, as_csv, shown=shown)
    for sentence in sentences:
        (say if as_json or as_csv else print)(sentence)


@tables.command()
def remove(name: Name) -> None:
    """Remove a table. Past decisions keep the values that they were made on.

    Example: arena tables remove proj
    """
    from arena.facts.my_tables import remove_table
    from arena.roster.entrants import current_roster
    from arena.roster.filters import tables_named

    with opened_arena() as arena:
        readers = [agent.name for agent in current_roster(arena) if name.lower() in tables_named(agent)]
        remove_table(arena.conn, name.lower())
    print(f"Removed {name.lower()}.")
    if readers:
        say(f"These agents name its columns, and skip every game until they are edited: {', '.join(readers)}.")


def _keyed(table: "MyTable") -> str:
    roles = f", for the {' and the '.join(table.roles)}" * bool(table.roles)
    return "game" if table.keyed_by == "game" else f"{table.keyed_by} and {table.period}{roles}"


def _ask_when(choices: Mapping[str, str]) -> str:
    """There is no default: a wrong guess would let a backtest see the future."""
    from arena.ingest.files.mine.importer import in_words

    if not sys.stdin.isatty():
        raise ArenaError(f"Say when a row becomes known: {in_words(choices)}.")
    for answer, meaning in choices.items():
        say(f"{answer}: {meaning}")
    while (answer := typer.prompt("When does a row become known?", prompt_suffix=" ").strip().lower()) not in choices:
        say(f"Answer {' or '.join(choices)}.")
    return answer
