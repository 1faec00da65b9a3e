"""`arena tasks`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.terminal import AsCsv, AsJson, opened_arena, print_table, say
from arena.errors import ArenaError, reading
from arena.plain_text import printable
from arena.seasons import parse_seasons

commands = typer.Typer()
tasks = typer.Typer()
commands.add_typer(tasks, name="tasks")

Number = Annotated[int, typer.Argument(metavar="N", min=1, max=2**31 - 1, help="The task's number.")]


class Kind(StrEnum):
    system = "system"
    agent = "agent"
    forecasts = "forecasts"
    fix = "fix"


@tasks.callback(invoke_without_command=True)
def listing(
    context: typer.Context,
    closed_too: Annotated[bool, typer.Option("--all", help="Closed tasks too.")] = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """The task board: research questions and tickets, for anybody with a token to take.

    Example: arena tasks --all
    """
    if context.invoked_subcommand:
        return
    from arena.tasks.board import OFF, read_tasks

    with opened_arena() as arena:
        table, is_on = read_tasks(arena, closed_too), arena.settings.arena_tasks
    shown = {name: lambda row, name=name: row[name] for name in ("task", "kind", "state", "taker", "goal", "note")}
    empty = 'No task is open. `arena tasks post "QUESTION"` adds one.' if is_on else OFF
    print_table(table, as_json, as_csv, shown=shown, if_empty=empty)


@tasks.command()
def post(
    question: Annotated[str, typer.Argument(help="What you want to know.")],
    market: Annotated[str, typer.Option(metavar="M", help="The market that an answer must beat.")] = "moneyline",
    hold_back: Annotated[
        str | None, typer.Option(metavar="S", help="By default the last third of the seasons.")
    ] = None,
    needs: Annotated[list[int] | None, typer.Option(metavar="N", help="A task that must be closed first.")] = None,
) -> None:
    """Post a research question.

    Example: arena tasks post "Does bullpen fatigue move totals?" --market total
    """
    from arena.tasks.board import post_question, read_task

    with opened_arena() as arena:
        number = post_question(arena, question, market, parse_seasons(hold_back) if hold_back else (), needs or ())
        print(f"Posted as task {number}. Its test: {read_task(arena, number or 0).test}")


@tasks.command()
def show(
    number: Number,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a ticket's inputs to this zip.")] = None,
) -> None:
    """One task, with its answers, or a ticket with its traceback.

    Example: arena tasks show 3 --save ticket-3.zip
    """
    from arena.research.answers import read_answers
    from arena.tasks.board import read_task, standing
    from arena.tasks.ticket_file import save_ticket

    with opened_arena() as arena:
        task, answers = read_task(arena, number), read_answers(arena, number)
        [(traceback, has_inputs)] = arena.conn.execute(
            "SELECT traceback, inputs IS NOT NULL FROM tasks WHERE task = %s", [number]
        )
        if save:
            save_ticket(arena, number, save)
    parts = [f"Task {number}: {task.goal}\nIts test: {task.test}\nNow {standing(task)}.", task.note, traceback]
    for given in answers.itertuples():
        verdict = "in review" if given.is_approved not in (True, False) else ["rejected", "approved"][given.is_approved]
        reason = f" ({given.review})" if isinstance(given.review, str) and given.review else ""
        parts.append(f"{given.author}'s {given.kind}, {verdict}{reason}:\n{given.body[:5000]}")
    if has_inputs:
        file = save or f"ticket-{number}.zip"
        saving = "" if save else f"arena tasks show {number} --save {file} && "
        parts.append(f"Times seen: {task.times_seen:,}. To see it again: {saving}arena reproduce {file}")
    print(printable("\n\n".join(part.rstrip() for part in parts if part)))


@tasks.command()
def take(
    number: Number, hand_back: Annotated[bool, typer.Option("--hand-back", help="Give it up instead.")] = False
) -> None:
    """Take a task yourself, for 24 hours.

    Example: arena tasks take 3
    """
    from arena.tasks import board

    with opened_arena() as arena:
        (board.hand_back if hand_back else board.take)(arena, number)
        print(f"Task {number}: {board.standing(board.read_task(arena, number))}.")


@tasks.command()
def answer(number: Number, kind: Kind, file: Annotated[Path, typer.Argument(help="TOML, CSV or a patch.")]) -> None:
    """Answer a task that you took. Somebody with a token must then review it.

    Example: arena tasks answer 3 system tired_pens.toml
    """
    from arena.research.answers import MOST_CHARACTERS, submit

    with reading(str(file)), file.open(encoding="utf-8-sig", errors="replace") as text:
        body = text.read(MOST_CHARACTERS + 1)
    with opened_arena() as arena:
        submit(arena, number, kind.value, body)
    print(f"Your answer to task {number} waits for a reviewer.")


@tasks.command()
def review(
    number: Number,
    approve: Annotated[bool, typer.Option("--approve/--reject", help="An approved answer is scored at once.")],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="What its author should know.")] = "",
) -> None:
    """Review somebody else's answer.

    Example: arena tasks review 3 --approve
    """
    from arena.research.answers import review as review_answer

    with opened_arena() as arena:
        print(review_answer(arena, number, approve, reason))


@tasks.command()
def close(
    number: Number,
    fixed: Annotated[
        bool, typer.Option("--fixed", help="A ticket is mended, and opens anew if it comes back.")
    ] = False,
) -> None:
    """Drop a task for good, or close a ticket as fixed.

    Example: arena tasks close 3 --fixed
    """
    from arena.tasks import board

    with opened_arena() as arena:
        if fixed and board.read_task(arena, number).kind != "ticket":
            raise ArenaError("Only a ticket can be fixed. A question is closed by its answer's score, or dropped.")
        board.close(arena, number, "fixed" if fixed else "dropped", "Closed by the owner.")
    say(f"Task {number} is closed.")
