"""`arena news`: pull, embed, search, explain, eval and report."""

import json
from dataclasses import asdict, fields
from datetime import date, datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from agents.explain.figures import percent
from arena.cli.terminal import AsCsv, AsJson, Run, opened_arena, print_table, say
from arena.errors import ArenaError
from arena.plain_text import printable

commands = typer.Typer()
news = typer.Typer(help="The news filter.\n\nExample: arena news pull", no_args_is_help=True)
commands.add_typer(news, name="news")


class Judge(StrEnum):
    rules = "rules"
    claude = "claude"


@news.command()
def pull() -> None:
    """Read the feeds, MLB's transactions and, with a key, NewsAPI.

    Example: arena news pull
    """
    from arena.ingest.articles import pull_news

    with opened_arena() as arena:
        print(printable(pull_news(arena)))


@news.command()
def embed() -> None:
    """Download the embedding model, however long that takes, and embed the articles that lack a vector.

    Example: arena news embed
    """
    from arena.ingest.articles import download_and_embed

    with opened_arena() as arena:
        print(download_and_embed(arena))


@news.command()
def search(
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="What to look for, in plain words.")],
    limit: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="How many stories.")] = 10,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """The stored stories that are nearest to a text.

    Example: arena news search "Dodgers closer elbow"
    """
    from arena.reports.news.search import search_news

    with opened_arena() as arena:
        stories = search_news(arena, " ".join(text), limit)
    shown = {
        "First seen (UTC)": lambda row: row["first_seen_at"][:16].replace("T", " "),
        "Match": lambda row: row["similarity"] and f"{row['similarity']:.2f}",
        "Headline": lambda row: row["title"],
    }
    columns = ["first_seen_at", "published_at", "title", "summary", "source", "url", "similarity"]
    none = "No story was found. `arena news pull` reads the feeds, and `arena import` a file of articles."
    print_table(stories, as_json, as_csv, columns=columns, shown=shown, if_empty=none)


@news.command()
def explain(
    game: Annotated[str, typer.Argument(help="A game's id, or a club for its latest judged game.")],
    run: Run = None,
    as_json: AsJson = False,
) -> None:
    """A game's judgements, whole: the bundle, the prompt, the raw reply, the tokens and the cost.

    Example: arena news explain 2026-05-01-CIN-CHC-1
    """
    from arena.reports.news.judgements import as_text, find_game, judgements
    from arena.reports.standings.runs import find_run

    with opened_arena() as arena:
        if run:
            find_run(arena.conn, run)
        game_id = find_game(arena.conn, game, run)
        found = judgements(arena.conn, game_id, run)
    if not found:
        raise ArenaError(f"The news for {game_id} has not been judged. `arena slate` judges today's games.")
    if as_json:
        print_table(found, as_json=True)
    else:
        print(printable(f"\n\n{'-' * 40}\n\n".join(map(as_text, found))))


@news.command("eval")
def evaluate(
    file: Annotated[Path, typer.Argument(help="JSON Lines with title, summary, published, team and label.")],
    judge: Annotated[Judge, typer.Option(help="The built-in judge, or Claude.")] = Judge.rules,
    mistakes: Annotated[bool, typer.Option("--mistakes", help="List the misses and the false alarms too.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one object, and nothing else.")] = False,
    as_csv: AsCsv = False,
) -> None:
    """Score a judge on labelled items.

    Example: arena news eval labelled.jsonl --judge rules
    """
    from arena.research.judge_scores import read_labelled_items, score_judge
    from news.judges.evaluation import score

    with opened_arena() as arena:
        items = read_labelled_items(arena, file)
        answers = score_judge(arena, items, judge.value)
    scored = score([item.label for item in items], answers)
    if as_csv:
        print_table([scored], as_json, as_csv)
    elif as_json:
        print(json.dumps(scored))
    else:
        for what, some, of in (("Caught", "caught", "material"), ("False alarms on", "false_alarms", "silent")):
            share = percent(scored[some] / scored[of] if scored[of] else None, 0)
            print(f"{what} {scored[some]} of {scored[of]} {of} items ({share}).")
    for item, answer in zip(items, answers, strict=True):
        if mistakes and (item.label == "silent") != (answer == "silent"):
            say(f"Labelled {item.label}, judged {answer}, for {item.club}: {item.article.title}")


@news.command()
def report(
    run: Run = None,
    first: Annotated[datetime | None, typer.Option("--from", formats=["%Y-%m-%d"], help="The first day.")] = None,
    last: Annotated[datetime | None, typer.Option("--to", formats=["%Y-%m-%d"], help="The last day.")] = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """How often the filter speaks, what its trims saved beside random ones, and where the line went next.

    Example: arena news report --run backtest --from 2026-04-18 --to 2026-05-23
    """
    from arena.reports.news.summary import Figure, news_report
    from arena.reports.standings.table import what_if_note

    with opened_arena() as arena:
        name, figures = news_report(arena, run, first.date() if first else date.min, last.date() if last else date.max)
        if note := what_if_note(arena.conn, name):
            say(note)
    rows, columns = [asdict(figure) for figure in figures], [field.name for field in fields(Figure)]
    shown = {"": lambda row: row["topic"], "Figure": lambda row: row["figure"], "Value": lambda row: row["shown"]}
    title = f"The news filter in the run {name} (ranges hold 95%)"
    none = f"The run {name} has no judged game{' on those days' if first or last else ''}. Pull or import news first."
    print_table(rows, as_json, as_csv, columns=columns, shown=shown, title=title, if_empty=none)
