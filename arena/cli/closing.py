"""`arena model closing`."""

from typing import Annotated

import typer

from arena.cli.terminal import ArchivePrice, AsCsv, AsJson, At, Seasons, opened_arena, print_table, say

ERRORS = {
    "Season": lambda row: row["season"],
    "Games": lambda row: f"{row['games']:,}",
    "Predicted": lambda row: f"{100 * row['predicted_error']:.2f}",
    "Price stays": lambda row: f"{100 * row['stays_error']:.2f}",
    "Within one spread": lambda row: f"{row['within_one_spread']:.0%}",
    "Brier (coin 0.25)": lambda row: row["brier"],
    "Called right": lambda row: row["called_right"] and f"{row['called_right']:.1%}",
}
WAITING = {
    "Season": lambda row: row["season"],
    "Waited": lambda row: f"{row['waited']:,}",
    "Bets put off": lambda row: f"{row['put_off']:,}",
    "Profit": lambda row: f"{row['profit']:+,.0f}",
    "Never waiting": lambda row: f"{row['morning_profit']:+,.0f}",
    "Always waiting": lambda row: f"{row['late_profit']:+,.0f}",
    "Gain": lambda row: f"{row['gain']:+,.0f} ± {row['gain_se'] or 0:,.0f}",
    "Gain valued at the close": lambda row: f"{row['expected_gain']:+,.0f}",
}


def closing(
    seasons: Seasons,
    at: At = ArchivePrice.close,
    by_band: Annotated[bool, typer.Option("--calibration", help="Print the calibration table instead.")] = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """How well the closing moneyline was foreseen from the morning's, and what waiting for it gained.

    Example: arena model closing --seasons 2026
    """
    from arena.reports.standings.table import WHAT_IF
    from arena.research.closing import calibration, closing_errors, scored_beliefs, waiting_gains
    from arena.roster.entrants import current_roster
    from arena.run.backtest import load_board
    from arena.seasons import parse_seasons

    years = parse_seasons(seasons)
    with opened_arena() as arena:
        history = load_board(arena, years, at_open=at == ArchivePrice.open)
        looks = scored_beliefs(history)
        if history.at_open:
            say(WHAT_IF)
        if by_band:
            title = "The line will move toward the home side"
            print_table(calibration(looks), as_json, as_csv, title=title)
            return
        table = closing_errors(looks)
        agent = next((agent for agent in current_roster(arena) if agent.window == "anticipate"), None)
        if agent:
            table = table.merge(waiting_gains(arena, history, agent))
    print_table(table, as_json, as_csv, shown=ERRORS, title="Error of the close, in points of win probability (RMS)")
    if not agent:
        say("No agent's window is `anticipate`, so there is no waiting to report.")
    elif not as_json and not as_csv:
        print_table(table, shown=WAITING, title=f"What waiting gained {agent.name}, in dollars (± one standard error)")
