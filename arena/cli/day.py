"""`arena slate`, `settle`, `tick` and `status`."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.terminal import AsCsv, AsJson, Row, Window, opened_arena, print_table, say
from arena.errors import ArenaError
from arena.plain_text import printable

if TYPE_CHECKING:
    from arena.context import Arena
    from arena.run.day.jobs import Job

commands = typer.Typer()
TRY_AGAIN = "Try again in a few minutes; `arena doctor` checks each source."


@commands.command()
def slate(
    window: Annotated[
        Window, typer.Option(case_sensitive=False, help="`late` decides games within an hour of first pitch.")
    ] = Window.morning,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Try every live source, and log no bet.")] = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Take the day's steps now, and print the picks and skips.

    Example: arena slate --window late
    """
    from arena.reports.status import status as read_status
    from arena.run.day.slate import play_slate, what_is_left
    from arena.run.users_books import unknown_books

    with opened_arena() as arena:
        if arena.settings.arena_demo:
            print_slate(arena, as_json, as_csv)
            return
        if dry_run:
            _try_sources(arena, as_json, as_csv)
            return
        for line in read_status(arena):
            if line.kind in ("working", "paused"):
                say(line.in_full)
        jobs = play_slate(arena, window.value)
        decided = print_slate(arena, as_json, as_csv)
        for unknown in unknown_books(arena):
            say(unknown)
        errors = _errors(jobs)
        is_undone = not decided or any(job.has_failed for job in jobs if job.name == window.value)
        if is_undone and (vital := _errors([job for job in jobs if job.name in ("settle", window.value)])):
            for error in errors:
                if error not in vital:
                    say(f"Without: {error}")
            outcome = f"The {window.value} job failed." if decided else "Nothing was decided."
            raise ArenaError(f"{outcome} {' '.join(vital)} {TRY_AGAIN}")
        for error in errors:
            say(f"Went on without: {error}")
        if sentence := what_is_left(arena, window.value):
            say(sentence)
        _back_calculate(arena, every_season=False)


@commands.command()
def settle() -> None:
    """Fetch results, and settle whatever is open.

    Example: arena settle
    """
    from arena.run.day.slate import play_settle

    _refuse_the_demo()
    with opened_arena() as arena:
        results, stats = play_settle(arena)
        _back_calculate(arena, every_season=True)
    if results.summary:
        print(f"{results.summary}.")
    if stats.error:
        say(f"Went on without: {stats.error}")
    if results.has_failed:
        raise ArenaError(f"{_errors([results])[0]} Open bets stay open. {TRY_AGAIN}")


@commands.command()
def tick(as_json: AsJson = False, as_csv: AsCsv = False) -> None:
    """Run whatever is due, once. `arena serve` does this on its heartbeat; cron can too.

    It exits 1 if a job could not do its work, and 0 if the day only went on without something.

    Example: */5 * * * * arena tick
    """
    from arena.run.day.tick import next_job
    from arena.run.day.tick import tick as run_due_jobs

    _refuse_the_demo()
    with opened_arena() as arena:
        jobs = run_due_jobs(arena)
        rows = [{"job": j.name, "seconds": round(j.seconds, 1), "summary": j.summary, "error": j.error} for j in jobs]
        if rows or as_json or as_csv:
            print_table(rows, as_json, as_csv, columns=["job", "seconds", "summary", "error"])
        name, moment = next_job(arena)
        say(f"Next: {name} at {moment:%Y-%m-%d %H:%M} UTC.")
    if failed := [job for job in jobs if job.has_failed]:
        raise ArenaError(f"Failed: {', '.join(job.name for job in failed)}. {' '.join(_errors(failed))}")


@commands.command()
def status(as_json: AsJson = False, as_csv: AsCsv = False) -> None:
    """What the arena is doing now, what is wrong, and what comes next. It asks no outside service.

    Example: arena status
    """
    from arena.reports.status import status as read_status
    from arena.reports.status import what_is_next

    with opened_arena() as arena:
        lines = read_status(arena)
        if as_json or as_csv:
            print_table([asdict(line) for line in lines], as_json, as_csv, columns=["kind", "sentence", "cause"])
            return
        for sentence in [line.in_full for line in lines] or ["Nothing is wrong, and no job is running."]:
            print(printable(sentence))
        print(what_is_next(arena))


def _back_calculate(arena: "Arena", every_season: bool) -> None:
    from arena.run.day.steps import back_calculation_job
    from arena.run.joiners import is_back_calculating

    if is_back_calculating(arena):
        done = back_calculation_job(arena, lambda: every_season)
        if said := done.error or " ".join(done.notes):
            say(said)


def print_slate(arena: "Arena", as_json: bool = False, as_csv: bool = False) -> int:
    """Today's distinct bets, then why each agent skipped the rest. Returns how many decisions that is."""
    from agents.explain.skips import reason_in_words
    from arena.run.day.slate import slate_decisions

    decisions = slate_decisions(arena)
    if as_json or as_csv:
        print_table(decisions, as_json, as_csv)
    elif len(decisions):
        picks, skips = (decisions[decisions["decision"] == kind] for kind in ("pick", "skip"))
        _print_bets(arena)
        counts = [
            {
                "Agent": agent,
                "Skips": len(reasons),
                "Why": ", ".join(f"{reason_in_words(code)} ({n})" for code, n in reasons.value_counts().items()),
            }
            for agent, reasons in skips.groupby("agent")["reason"]
        ]
        print_table(counts, columns=["Agent", "Skips", "Why"], title="Skips")
        print(f"The controls placed {picks['is_control'].sum()} bets of $1.")
        print("`--json` or `--csv` gives every agent's decision, with its reasons.")
    return len(decisions)


def _refuse_the_demo() -> None:
    """Its league is simulated, and the day's jobs would ask real services about it and store their answers."""
    from arena.settings import load_settings

    if load_settings().arena_demo:
        raise ArenaError("The demo's league has no live sources. Leave out --demo, or play it again with `arena demo`.")


def _print_bets(arena: "Arena") -> None:
    from agents.explain.figures import dollars
    from arena.forecasts.reasons import reasons
    from arena.run.day.picks import distinct_bets
    from memory.log import LIVE
    from models.markets.books import book_name
    from models.markets.prices import american_text

    shown: dict[str, Callable[[Row], object]] = {
        "Game": lambda r: r["game"],
        "UTC": lambda r: f"{datetime.fromisoformat(r['starts_at']):%H:%M}",
        "Bet": lambda r: r["bet"],
        "Book": lambda r: book_name(r["book"]),
        "Price": lambda r: american_text(r["price"]),
        "Limit": lambda r: american_text(r["limit_price"]),
        "Staked": lambda r: dollars(r["stake_cents"] / 100, 2),
        "Agents": lambda r: ", ".join(r["agents"]),
    }
    if len(bets := distinct_bets(arena, arena.today())):
        print_table(bets, shown=shown, title=f"Picks of {arena.today()}")
        print("Limit is the worst price at which the agents would still have made the bet.\n")
        told = bets.assign(why=reasons(arena.conn, LIVE, bets)).query("why != ''")
        if len(told):
            print_table(told, shown={"Game": shown["Game"], "Bet": shown["Bet"], "Why": lambda r: r["why"]})
    else:
        print(f"No agent has made a bet on {arena.today()}.\n")


def _errors(jobs: Sequence["Job"]) -> list[str]:
    return list(dict.fromkeys(f"{error.rstrip('.')}." for job in jobs for error in job.errors))


def _try_sources(arena: "Arena", as_json: bool, as_csv: bool) -> None:
    from arena.service.source_checks import try_sources

    trials = try_sources(arena)
    rows = [{"source": t.source, "ok": t.ok, "found": f"{t.sentence} {t.way_out}".strip()} for t in trials]
    print_table(rows, as_json, as_csv)
    if failed := [t.source for t in trials if not (t.ok or t.is_exchange)]:
        raise ArenaError(f"No answer worth using from {', '.join(failed)}. {TRY_AGAIN}")
