"""`arena features` and `arena model`."""

import sys
from collections.abc import Callable
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.closing import closing
from arena.cli.terminal import AsCsv, AsJson, Row, Seasons, Window, opened_arena, print_table, say
from arena.errors import ArenaError
from arena.seasons import name_seasons, parse_seasons

commands = typer.Typer()
model = typer.Typer(
    help="Judge the shared model.\n\nExample: arena model eval --seasons 2012-2019", no_args_is_help=True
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
    seasons: Seasons,
    against: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Somebody else's forecasts: date, home, away, home_win_probability."),
    ] = None,
    window: InWindow = Window.morning,
    bands: Annotated[bool, typer.Option("--bands", help="Show calibration band by band instead.")] = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Score the walk-forward forecasts beside a constant, the open and the close, on the same games.

    Example: arena model eval --seasons 2016-2019 --against fivethirtyeight.csv
    """
    from arena.ingest.files.forecasts import read_peer
    from arena.research.scoring import evaluate

    chosen = parse_seasons(seasons)
    with opened_arena() as arena:
        peer = read_peer(arena.conn, against, chosen) if against else None
        if peer:
            say(peer.summary)
        evaluation = evaluate(arena, chosen, window.value, peer.forecasts if peer else None)
    say(evaluation.summary)
    if bands:
        columns = ["question", "band", "games", "forecast", "happened", "error"]
        print_table(evaluation.bands[columns], as_json, as_csv)
        return
    rows = [asdict(score) for score in evaluation.scores]
    if as_json or as_csv:
        print_table(rows, as_json, as_csv)
        return
    for question, group in groupby(rows, lambda row: row["question"]):
        scores = list(group)
        shown = SHOWN_FOR_CHANCES if scores[0]["rmse"] is None else SHOWN_FOR_RUNS
        print_table(scores, shown=shown, title=f"{question.capitalize()}: {scores[0]['games']:,} games")
    say("A gap is the model's figure minus the row's, ± one standard error. A slope under 1 is too sure.")


model.command()(closing)


def _figure(name: str, style: str) -> Callable[[Row], str]:
    """A cell that shows the figure, and its standard error where it has one."""

    def cell(row: Row) -> str:
        error = row.get(f"{name}_error")
        spread = "" if error is None else f" ±{error:{style.lstrip('+')}}"
        return "" if row[name] is None else f"{row[name]:{style}}{spread}"

    return cell


SHOWN_FOR_CHANCES = {
    "": lambda row: row["forecaster"],
    "Log loss": _figure("log_loss", ".4f"),
    "Log loss gap": _figure("log_loss_gap", "+.4f"),
    "Brier": _figure("brier", ".4f"),
    "Brier gap": _figure("brier_gap", "+.4f"),
    "Accuracy": _figure("accuracy", ".1%"),
    "Accuracy gap": _figure("accuracy_gap", "+.1%"),
    "Slope": _figure("slope", ".2f"),
    "Bias": _figure("bias", "+.1%"),
}
SHOWN_FOR_RUNS = {
    "": lambda row: row["forecaster"],
    "RMSE": _figure("rmse", ".3f"),
    "RMSE gap": _figure("rmse_gap", "+.3f"),
    "Bias": _figure("bias", "+.2f"),
}
