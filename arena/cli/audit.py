"""`arena audit`."""

from dataclasses import asdict
from datetime import datetime
from typing import Annotated

import typer

from arena.cli.terminal import AsCsv, AsJson, opened_arena, print_table, say
from arena.errors import ArenaError
from arena.seasons import parse_seasons

commands = typer.Typer()
audit = typer.Typer()
commands.add_typer(audit, name="audit")


@audit.callback(invoke_without_command=True)
def log(
    context: typer.Context,
    day: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Decide this live day again, not the latest.")
    ] = None,
    all_days: Annotated[bool, typer.Option("--all-days", help="Decide every live day again.")] = False,
    correct: Annotated[
        bool, typer.Option("--correct", help="First correct what rests on a wrong price, reply or clock.")
    ] = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Work out every outcome, profit and bankroll again in SQL, and a live day's decisions from its stored inputs.

    Example: arena audit --day 2025-06-01
    """
    if context.invoked_subcommand:
        return
    from arena.reports.audit.corrections import correct_log
    from arena.reports.audit.decision_rounds import live_days
    from arena.reports.audit.whole import check_log

    with opened_arena() as arena:
        played = live_days(arena)
        if day and day.date() not in played:
            raise ArenaError(f"The live run decided nothing on {day.date()}. Leave out --day to audit its latest day.")
        if correct:
            say(correct_log(arena))
        days = played if all_days else [day.date()] if day else played[-1:]
        findings = check_log(arena, [each.isoformat() for each in days])
        [(decisions,)] = arena.conn.execute("SELECT count(*) FROM decisions")
    print_table([asdict(finding) for finding in findings], as_json, as_csv)
    if differences := sum(finding.differences for finding in findings):
        raise ArenaError(
            f"The audit found {differences:,} differences. After a corrected score, settle or backtest again."
            + " For a wrong price, reply or clock in the live run, run `arena audit --correct`." * (not correct)
        )
    say(f"The audit of {decisions:,} decisions is clean.")


@audit.command()
def lookahead(
    seasons: Annotated[str | None, typer.Option(metavar="S", help="Where to sample; by default the latest.")] = None,
    days: Annotated[int, typer.Option(min=1, help="How many days to sample.")] = 4,
    seed: Annotated[int, typer.Option(min=0, help="Another seed samples other days.")] = 0,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Rebuild some days' features and forecasts from only what was known then, and name any that differ.

    Example: arena audit lookahead --seasons 2012-2019 --days 8
    """
    from arena.reports.audit.whole import check_lookahead

    with opened_arena() as arena:
        audited = check_lookahead(arena, parse_seasons(seasons) if seasons else None, days, seed)
    if leaks := [asdict(difference) for day in audited for difference in day.differences]:
        print_table(leaks, as_json, as_csv)
        raise ArenaError(
            f"{len(leaks):,} values used the future, the first {leaks[0]['name']} of {leaks[0]['game_id']}."
        )
    print_table([vars(day) | {"differences": 0} for day in audited], as_json, as_csv)
    say("No lookahead was found on these days.")
