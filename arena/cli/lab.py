"""`arena recall` and `arena lab`."""

import sys
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from agents.explain.figures import rate
from arena.cli.terminal import ArchivePrice, AsCsv, AsJson, At, Row, Run, Seasons, opened_arena, print_table, say
from arena.errors import ArenaError

if TYPE_CHECKING:
    from arena.context import Arena

commands = typer.Typer()
lab = typer.Typer(no_args_is_help=True, help="Lessons, and the proof that they work.\n\nExample: arena lab list")
commands.add_typer(lab, name="lab")

OneAgent = Annotated[str | None, typer.Option("--agent", metavar="AGENT", help="An agent's name or nickname.")]
Number = Annotated[int, typer.Argument(metavar="LESSON", help="Its number in `arena lab list --run live`.")]
Why = Annotated[str, typer.Option("--why", help="A note for the log.")]


def _within(row: Row, value: str, low: str, high: str, digits: int = 1) -> str:
    bounds = "" if row[low] is None else f" ({rate(row[low], digits)} to {rate(row[high], digits)})"
    return rate(row[value], digits) + bounds


def _chosen_run(arena: "Arena", name: str | None) -> tuple[str, bool]:
    """The run's name, and whether it is a what-if. That is said before any of its figures."""
    from arena.reports.lesson_log import chosen_run
    from arena.reports.standings.table import what_if_note

    run = chosen_run(arena.conn, name)
    if note := what_if_note(arena.conn, run):
        say(note)
    return run, bool(note)


@commands.command()
def recall(
    words: Annotated[list[str], typer.Argument(metavar="TEXT", help="What to look for.")],
    agent: OneAgent = None,
    run: Run = None,
    before: Annotated[datetime | None, typer.Option(help="Only what was settled by this moment, in UTC.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many games.")] = 10,
    embed: Annotated[bool, typer.Option("--embed", help="First embed the memories that it searches.")] = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Find settled decisions by meaning.

    Example: arena recall "road underdogs with a tired bullpen" --agent big_jake
    """
    from arena.reports import lesson_log
    from arena.run.memory import search
    from models.markets.prices import american_text

    with opened_arena() as arena:
        run, _ = _chosen_run(arena, run)
        name = lesson_log.agent_of(arena, run, agent).name if agent else None
        found = search.recall(arena, " ".join(words), run, name, before and before.replace(tzinfo=UTC), limit, embed)
    shown = {
        "Game": lambda row: row["game_id"],
        "Agent": lambda row: row["agent"],
        "Bet": lambda row: f"{row['side']} {american_text(row['price'])}".strip(),
        "Decision": lambda row: f"${row['stake']:.2f}" if row["decision"] == "pick" else f"skip: {row['reason']}",
        "Outcome": lambda row: row["outcome"],
        "CLV": lambda row: rate(row["clv"]),
        "Memory": lambda row: row["memory"],
    }
    if len(found.memories) or as_json or as_csv:
        print_table(found.memories, as_json, as_csv, shown=shown, title=f"Memories of {run}")
    for note in found.notes:
        say(note)


@lab.command("list")
def list_lessons(run: Run = None, agent: OneAgent = None, as_json: AsJson = False, as_csv: AsCsv = False) -> None:
    """Lessons by stage, with their evidence.

    Example: arena lab list --run backtest
    """
    from arena.reports import lesson_log

    with opened_arena() as arena:
        run, _ = _chosen_run(arena, run)
        table = lesson_log.lessons(arena, run)
        if agent:
            table = table[table["agent"] == lesson_log.agent_of(arena, run, agent).name]
    shown = {
        "No.": lambda row: row["lesson"],
        "Stage": lambda row: "forced" if row["is_forced"] and row["state"] == "active" else row["state"],
        "Agent": lambda row: row["agent"],
        "Lesson": lambda row: row["sentence"],
        "From": lesson_log.origin,
        "Changed": lambda row: row["changed"],
        "Judged on": lambda row: row["bets"],
        "CLV gain over random": lambda row: _within(row, "gain", "gain_low", "gain_high"),
    }
    print_table(table, as_json, as_csv, shown=shown, title=f"Lessons of {run}", if_empty=lesson_log.NO_LESSONS)


@lab.command()
def propose(
    words: Annotated[list[str], typer.Argument(metavar="SENTENCE", help="`arena lab words` lists the phrases.")],
    agent: OneAgent = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Confirm the rule without being asked.")] = False,
) -> None:
    """Propose a lesson in plain words. It starts in shadow, and has to prove itself.

    Example: arena lab propose "skip road underdogs with a tired bullpen" --agent big_jake
    """
    from arena.run.memory import owner

    with opened_arena() as arena:
        draft = owner.read_proposal(arena, " ".join(words), agent)
        say(f"Rule:  {draft.sentence}\nWhere: {owner.in_columns(draft.rule)}")
        say(f"For:   {', '.join(one.name for one in draft.agents)}")
        if not yes:
            print("Is that what you meant? [y/N] ", end="", file=sys.stderr, flush=True)
            if sys.stdin.readline().strip().lower() not in ("y", "yes"):
                raise ArenaError("Nothing was proposed. Answer y, or add --yes, to confirm the rule.")
        for lesson in owner.propose(arena, draft):
            print(f"Lesson {lesson.number}, for {lesson.agent}: {lesson.stage}.")


@lab.command("words")
def list_words(as_json: AsJson = False, as_csv: AsCsv = False) -> None:
    """The kinds of bet that a lesson or a search can name.

    Example: arena lab words
    """
    from agents.conditions import as_comparison
    from memory.lessons.segments import SEGMENTS

    rows = [
        {"words": kind.words, **part._asdict()} for kind in SEGMENTS.values() if (part := as_comparison(kind.condition))
    ]
    print_table(rows, as_json, as_csv)
    say(
        "Also: a club ('on the Cubs', 'against the Mets'), a month, 'a price above +150', 'shorter than -200', "
        "'a total of 9 or more', 'an edge below 3%', 'below 50°F', 'wind blowing out above 10 mph'.\n"
        "Actions: skip; halve; trim … by 30%; lower, or raise, the threshold by 1 point for …\n"
        "Any other condition follows an 'if': 'skip underdogs if own_form < 0 or move < -0.02'."
    )


@lab.command()
def force(number: Number, why: Why = "") -> None:
    """Make a live lesson active without the gate. The log says so.

    Example: arena lab force 3 --why "I have seen enough"
    """
    from arena.run.memory import owner

    with opened_arena() as arena:
        lesson = owner.force(arena, number, why)
    print(f"Lesson {number} is active for {lesson.agent} until you retire it: {lesson.sentence}")


@lab.command()
def retire(number: Number, why: Why = "") -> None:
    """Retire a live lesson. The log says so.

    Example: arena lab retire 3
    """
    from arena.run.memory import owner

    with opened_arena() as arena:
        lesson = owner.retire(arena, number, why)
    print(f"Lesson {number} is retired for {lesson.agent}: {lesson.sentence}")


@lab.command()
def regrets(run: Run = None, agent: OneAgent = None, as_json: AsJson = False, as_csv: AsCsv = False) -> None:
    """The kinds of bet that an agent skips although they beat the close.

    Example: arena lab regrets --agent big_jake
    """
    from arena.reports import lesson_log
    from arena.run.memory.regrets import regrets as find_regrets

    with opened_arena() as arena:
        run, is_what_if = _chosen_run(arena, run)
        agents = [lesson_log.agent_of(arena, run, agent)] if agent else lesson_log.agents_of(arena, run)
        table = find_regrets(arena, run, [one for one in agents if not one.is_control])
    shown = {
        "Agent": lambda row: row["agent"],
        "It skips": lambda row: row["kind"],
        "Skips": lambda row: row["skips"],
        "For": lambda row: row["reason"],
        "Its edge": lambda row: row["edge"],
        "Their CLV": lambda row: _within(row, "clv", "low", "high"),
        "Its bets' CLV": lambda row: rate(row["its_bets_clv"]),
        "Verdict": lambda row: "a real regret" if row["is_clear"] else "not clear",
    }
    if is_what_if:
        table = table.assign(is_clear=None)
        del shown["Verdict"]
    none = "No regrets: no kind of skipped bet has beaten the close over 30 or more settled games."
    print_table(table, as_json, as_csv, shown=shown, title=f"Regrets of {run}", if_empty=none)


@lab.command()
def ablation(seasons: Seasons, at: At = ArchivePrice.close, as_json: AsJson = False, as_csv: AsCsv = False) -> None:
    """Play past seasons with and without recall, lessons and sharing. It logs no run.

    Example: arena lab ablation --seasons 2026
    """
    from arena.reports.standings.table import FOR_CLV, WHAT_IF
    from arena.research.ablation import ablation as compare
    from arena.research.tried import count_trials
    from arena.roster.entrants import current_roster
    from arena.run.backtest import load_board
    from arena.seasons import parse_seasons
    from memory.lessons.review import takes_lessons

    years, is_what_if = parse_seasons(seasons), at == ArchivePrice.open
    with opened_arena() as arena:
        roster = [agent for agent in current_roster(arena) if not agent.challenger]
        history = load_board(arena, years, is_what_if, roster)
        table = compare(
            roster, history.board, history.quotes, history.results, lambda each: arena.reporter.track(each, "Playing")
        )
        played = [a.model_copy(update={"memory": on}) for a in roster if takes_lessons(a) for on in (False, True)]
        count_trials(arena.conn, played, history.seasons)

    def gain(row: Row, name: str) -> str:
        return _within(row, f"{name}_gain", f"{name}_gain_low", f"{name}_gain_high", 2) if row["changed"] else ""

    shown = {
        "Agent": lambda row: row["agent"] if row["memory"] == "none" else "",
        "Memory": lambda row: row["memory"],
        "Picks": lambda row: row["picks"],
        "Changed": lambda row: row["changed"],
        "Promoted": lambda row: f"{row['lessons_promoted']} of {row['lessons_tried']}" if row["lessons_tried"] else "",
        "CLV": lambda row: rate(row["clv"], 2),
        "CLV gain (95%)": lambda row: gain(row, "clv"),
        "Return": lambda row: rate(row["roi"], 2),
        "Return gain (95%)": lambda row: gain(row, "roi"),
        "Verdict": lambda row: row["verdict"],
    }
    notes = ["Gains are per dollar staked, over skipping as many bets at random."]
    if is_what_if:
        table = table.assign(verdict=None, judged_on=None)
        del shown["Verdict"]
    notes.append(WHAT_IF if is_what_if else "Verdicts allow for the number of rows.")
    if table["clv"].isna().all():
        del shown["CLV"], shown["CLV gain (95%)"]
        notes.append(f"No bet here has a later closing price, and memory learns only from those that do. {FOR_CLV}")
    print_table(table, as_json, as_csv, shown=shown)
    say(" ".join(notes))
