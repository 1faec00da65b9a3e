"""`arena sweep`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agents.explain.figures import gain
from arena.cli.terminal import ArchivePrice, AsCsv, AsJson, At, Seasons, console, opened_arena, print_table, say
from arena.errors import ArenaError
from arena.seasons import name_seasons, parse_seasons

if TYPE_CHECKING:
    from arena.research.sweep.contest import Sweep

commands = typer.Typer()

LEADERS = 10


@commands.command()
def sweep(
    grid: Annotated[Path, typer.Argument(metavar="GRID.toml", help="One agent's table; any value may be a list.")],
    seasons: Seasons,
    at: At = ArchivePrice.close,
    report_from: Annotated[
        int | None, typer.Option(metavar="YEAR", help="The first season held back. Default: the later half.")
    ] = None,
    axes: Annotated[str | None, typer.Option(metavar="FIELD,FIELD", help="The surface's fields.")] = None,
    winner: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the winner to this new roster.")] = None,
    jobs: Annotated[int | None, typer.Option(min=1, max=256, help="Processes. Default: one a core.")] = None,
    cluster: Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to play on.")] = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Play every combination in a grid, choose on earlier seasons and report on later ones.

    Example: arena sweep docs/examples/sweep.toml --seasons 2012-2019 --winner winner.toml
    """
    years = parse_seasons(seasons)
    is_what_if = at == ArchivePrice.open
    if winner and is_what_if:
        raise ArenaError("A what-if at opening prices has no winner to enter. Leave out --winner or --at open.")
    if winner and (winner.exists() or not winner.parent.is_dir()):
        raise ArenaError(f"--winner: {winner} is there already, or its folder is not. Name a new file.")

    from concurrent.futures import ThreadPoolExecutor

    from agents.roster import agent_toml
    from arena.db.connection import connect
    from arena.research.sweep import contest
    from arena.research.sweep.batches import on_cluster, workers_starting
    from arena.research.sweep.grid import read_grid
    from arena.research.sweep.surface import named_axes, telling_axes
    from arena.research.sweep.verdict import verdict
    from arena.research.tried import count_trials
    from arena.run.backtest import load_board, replay

    combinations = read_grid(grid)
    shown_axes = axes and named_axes(axes, combinations.varied)
    for remark in combinations.remarks:
        say(remark)
    with opened_arena() as arena, on_cluster(cluster), connect(arena.url) as second, ThreadPoolExecutor(1) as aside:
        with workers_starting(combinations.agents, jobs or -1):
            history = load_board(arena, years, is_what_if, combinations.agents)
        swept = contest.sweep(combinations, history.board, history.results, report_from, arena.reporter, jobs or -1)
        # Postgres counts while the winner plays.
        counted = aside.submit(count_trials, second, combinations.agents, history.seasons)
        if swept.winner:
            backtest = replay(arena, history, [swept.winner], with_skips=False)
            backtest = backtest.assign(game_date=history.board.column("game_date")[backtest["turn"]])
            sentences = verdict(swept, backtest, is_what_if)
        else:
            sentences = [f"No combination made a bet in {swept.split.earlier}, so there is no winner. Loosen the grid."]
        counted.result()
    sentences.append(f"Every combination counts toward a backtest's verdict on {name_seasons(history.seasons)}.")

    if as_json or as_csv:
        print_table(swept.rows, as_json, as_csv)
        say("\n".join(sentences))
    else:
        surface_axes = shown_axes or telling_axes(swept.rows, combinations.varied)
        _print_leaders(swept, combinations.varied, surface_axes, is_what_if)
        if swept.winner and not is_what_if:
            print(f"The winner, as a roster:\n\n{agent_toml(swept.winner)}")
        print("\n".join(sentences))
    if winner:
        if not swept.winner:
            raise ArenaError(f"{winner} was not written, as there is no winner.")
        try:
            with winner.open("x", encoding="utf-8") as file:
                file.write(agent_toml(swept.winner))
        except OSError as error:
            raise ArenaError(f"Can't write {winner}: {error.strerror}. Name another file.") from None


def _print_leaders(swept: "Sweep", varied: list[str], axes: list[str], is_what_if: bool) -> None:
    from arena.research.sweep.surface import draw_surface

    def figures(period: str, row: dict) -> str:
        picks = row[f"{period}_picks"]
        if not picks:
            return "no picks"
        return f"{gain(row[f'{period}_profit'], 2)} ({row[f'{period}_roi']:+.1%}, {picks:,} picks)"

    split = swept.split
    leaders = [
        {name: row[name] for name in ["rank", *varied]}
        | {split.earlier: figures("earlier", row), split.later: figures("later", row), "later rank": row["later_rank"]}
        for row in swept.rows.head(LEADERS).to_dict("records")
    ]
    title = f"The best of {len(swept.rows):,} combinations on {split.earlier}"
    print_table(leaders, title=title + " (a what-if at opening prices)" * is_what_if)
    if axes:
        console().print(draw_surface(swept, axes))
