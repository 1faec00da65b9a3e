"""`arena standings`."""

from collections.abc import Callable
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agents.explain.figures import dollars, gain, margin, percent, points, rate, record
from arena.cli.terminal import AsCsv, AsJson, Row, Run, opened_arena, print_table, say

if TYPE_CHECKING:
    from arena.context import Arena

commands = typer.Typer()


class Order(StrEnum):
    profit = "profit"
    clv = "clv"
    bankroll = "bankroll"


@commands.command()
def standings(
    run: Run = None,
    season: Annotated[int | None, typer.Option(min=1901, max=2100, metavar="YEAR", help="One season only.")] = None,
    sort: Annotated[Order, typer.Option(help="What to rank by.")] = Order.profit,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """The leaderboard, with a verdict on whether each agent beats the market.

    Example: arena standings --run backtest --sort clv
    """
    with opened_arena() as arena:
        print_standings(arena, run, season=season, order=sort.value, as_json=as_json, as_csv=as_csv)


def print_standings(
    arena: "Arena",
    run: str | None = None,
    *,
    season: int | None = None,
    order: str = "profit",
    as_json: bool = False,
    as_csv: bool = False,
) -> None:
    """The table and its notes. Beside JSON or CSV, the notes go to standard error."""
    from arena.plain_text import printable
    from arena.reports.standings.overlap import independence, read_overlap, with_overlap
    from arena.reports.standings.runs import NOTHING_YET, Period, find_run
    from arena.reports.standings.table import footnotes, lacks_clv, price_note, summary
    from arena.reports.standings.table import standings as read_standings
    from memory.log import LIVE

    found = find_run(arena.conn, run)
    period = Period(found.name if found else LIVE)
    period = period.in_season(season) if season else period
    table = read_standings(arena.conn, period.run, period.first_day, period.last_day, order)
    overlap = read_overlap(arena.conn, period)
    table = with_overlap(table, overlap)
    if as_json or as_csv:
        print_table(table, as_json, as_csv)
    if not found or table.empty:
        say(f"The run {found.name} has no decisions in {season}. Leave out --season." if found else NOTHING_YET)
        return
    caveats = [caveat for caveat in [price_note(table)] if caveat]
    if found.is_rehearsal and not arena.settings.arena_demo:
        caveats.append("This live run is a rehearsal: it was played on a moved clock.")
    if as_json or as_csv:
        for caveat in caveats:
            say(caveat)
        return
    days = f"{max(found.first_day, period.first_day)} to {min(found.last_day, period.last_day)}"
    money = "a simulated league" if arena.settings.arena_demo else "paper money"
    title = f"{'What-if' if found.is_what_if else 'Standings'}: {found.name}, {days} ({money})"
    bankroll = f"Bankroll {table.season.max()}" if len(found.seasons) > 1 else "Bankroll"
    has_clv = not lacks_clv(table)
    print_table(table, shown=_race(bankroll, found.is_what_if, has_clv), title=title)
    print_table(table, shown=_detail(has_clv))
    print(printable("\n".join(filter(None, [summary(table), independence(overlap), *caveats, *footnotes(table)]))))


def _name(row: Row) -> str:
    from arena.reports.standings.table import role

    return f"{row['agent']}{'*' * (row['back_calculated_picks'] > 0)}{role(row)}"


def _race(bankroll: str, is_what_if: bool, has_clv: bool) -> dict[str, Callable[[Row], Any]]:
    from arena.reports.standings.table import verdict_in_words

    return {
        "Agent": _name,
        "Profit": lambda row: gain(row["profit"]),
        bankroll: lambda row: dollars(row["bankroll"]),
        "Return": lambda row: f"{rate(row['roi'])} {margin(row['roi'], row['roi_high'])}",
        **({"At close": lambda row: rate(row["roi_at_close"])} if is_what_if else {}),
        **({"CLV": lambda row: f"{rate(row['clv'])} {margin(row['clv'], row['clv_high'])}"} if has_clv else {}),
        **({} if is_what_if else {"Verdict": lambda row: verdict_in_words(row, has_clv)}),
    }


def _detail(has_clv: bool) -> dict[str, Callable[[Row], Any]]:
    against_the_close: dict[str, Callable[[Row], Any]] = {
        "Line move": lambda row: points(row["line_move"]),
        "Closes": lambda row: percent(row["closing_coverage"], 0),
    }
    return {
        "Agent": _name,
        "Record": lambda row: record(row["won"], row["lost"], row["pushed"]),
        "Picks": lambda row: f"{row['picks']:,}",
        "Skips": lambda row: f"{row['skips']:,}",
        "Flat $10": lambda row: gain(row["flat_profit"]),
        **(against_the_close if has_clv else {}),
        "Drawdown": lambda row: percent(row["worst_drawdown"], 0),
        "Same picks as": lambda row: row["overlaps_with"] and f"{row['overlaps_with']} {percent(row['overlap'], 0)}",
    }
