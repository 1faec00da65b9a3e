"""`arena features` and `arena model`."""

import sys
from dataclasses import asdict
from datetime import date, datetime
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.closing import closing
from arena.cli.terminal import AsCsv, AsJson, Window, opened_arena, print_table, say
from arena.errors import ArenaError
from arena.plain_text import printable
from arena.seasons import name_seasons, parse_seasons

if TYPE_CHECKING:
    from arena.research.scoring import Evaluation

commands = typer.Typer()
model = typer.Typer(
    help="Judge the shared model, or your own.\n\nExample: arena model eval --seasons 2012-2019", no_args_is_help=True
)
commands.add_typer(model, name="model")


InWindow = Annotated[Window, typer.Option(help="The late window knows the posted lineups.")]
# A terminal has room for these; --csv and --json hold all.
FEATURES_SHOWN = [f"{side}_{name}" for name in ("rating", "staff_runs", "lineup_runs") for side in ("away", "home")]


@commands.command()
def features(
    seasons: Annotated[str | None, typer.Option(metavar="S", help="2019, 2012-2019 or 2019,2021.")] = None,
    explain: Annotated[bool, typer.Option("--list", help="Say what each feature means.")] = False,
    window: InWindow = Window.morning,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Export the model's inputs, a row a game, as they stood before each game; or explain them.

    Example: arena features --seasons 2019 --csv > features.csv
    """
    if explain == (seasons is not None):
        raise ArenaError("Give one of --seasons, to export features, and --list, to explain them.")
    if seasons is None:
        from features.catalogue import FEATURES

        print_table([asdict(feature) for feature in FEATURES], as_json, as_csv)
        return

    import pyarrow as pa
    import pyarrow.csv

    from arena.forecasts.export import feature_table

    chosen = parse_seasons(seasons)
    with opened_arena() as arena:
        table = feature_table(arena, chosen, window.value)
    if missing := set(chosen) - set(table["season"]):
        say(f"No finished game of {name_seasons(missing)} is loaded.")
    if as_csv and not as_json:
        # Millions of numbers, and no text from outside: Arrow writes them twenty times as fast as print_table.
        pyarrow.csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), sys.stdout.buffer)
    elif as_json:
        numbers = table.select_dtypes("float32")
        print_table(table.assign(**numbers.astype(float).round(6)), as_json, as_csv)
    else:
        print_table(table[["game_id", *FEATURES_SHOWN, "park_runs"]].tail(30))
        say(f"The latest of {len(table):,} games, and a few of their features. Add --csv or --json for all.")


@model.command("eval")
def evaluate_model(
    seasons: Annotated[str | None, typer.Option(metavar="S", help="2019, 2012-2019 or 2019,2021.")] = None,
    forecaster: Annotated[
        str | None, typer.Option(metavar="NAME", help="An imported or built-in one, or module:name for Python.")
    ] = None,
    against: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A file of forecasts, to score without importing it.")
    ] = None,
    run: Annotated[str | None, typer.Option("--run", metavar="RUN", help="Score what this run logged.")] = None,
    first: Annotated[datetime | None, typer.Option("--from", formats=["%Y-%m-%d"], metavar="DAY")] = None,
    last: Annotated[datetime | None, typer.Option("--to", formats=["%Y-%m-%d"], metavar="DAY")] = None,
    window: InWindow = Window.morning,
    bands: Annotated[bool, typer.Option("--bands", help="Show calibration band by band instead.")] = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Score walk-forward forecasts beside the market, and say what they add to it.

    Without --seasons or --run, it scores all of an imported forecaster's seasons, or else the run that the Model page
    opens with.

    Example: arena model eval --seasons 2016-2019 --forecaster mine
    """
    from arena.ingest.files.forecasts import read_forecasts
    from arena.reports.forecasts import beside
    from arena.research.scoring import chosen_games, evaluate
    from models.forecaster import HOUSE

    if forecaster and against:
        raise ArenaError("Give one of --forecaster and --against.")
    name, years = forecaster or HOUSE, parse_seasons(seasons) if seasons else []
    days = first.date() if first else date.min, last.date() if last else date.max
    with opened_arena() as arena:
        games = chosen_games(arena, name, window.value, years, run, *days)
        if against:
            file = read_forecasts(arena.conn, against, games["season"].unique().tolist())
            say(file.summary)
            name, games = f"file {file.name}", beside(games, file.forecasts)
        evaluation = evaluate(arena, games, name)
    if bands:
        columns = ["question", "band", "games", "forecast", "happened", "error"]
        print_table(evaluation.bands[columns], as_json, as_csv)
    elif as_json or as_csv:
        print_table(evaluation.rows(), as_json, as_csv)
    else:
        _print_scores(evaluation)
    if as_json or as_csv:
        for line in str(evaluation).splitlines():
            say(line)
    else:
        print(printable(f"\n{evaluation}"))


model.command()(closing)


def _print_scores(evaluation: "Evaluation") -> None:
    """For another forecaster than the house, people see only the questions that it answers."""
    from arena.reports.forecast_words import CELLS_FOR_CHANCES, CELLS_FOR_RUNS, HOW_A_BLEND_WORKS, HOW_TO_READ

    for question, group in groupby(evaluation.rows(), lambda row: str(row["question"])):
        rows = list(group)
        if evaluation.cards[0].own not in [row["forecaster"] for row in rows]:
            continue
        for row in rows:
            if row["games"] != rows[0]["games"]:
                row["forecaster"] = f"{row['forecaster']} ({row['games']:,} games)"
        cells = CELLS_FOR_CHANCES if rows[0]["rmse"] is None else CELLS_FOR_RUNS
        title = f"{question.capitalize()}: {rows[0]['games']:,} games"
        print_table(rows, shown={"": lambda row: row["forecaster"], **cells}, title=title)
    print(HOW_TO_READ, HOW_A_BLEND_WORKS)
