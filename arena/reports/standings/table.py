"""The standings as a frame, and what must be said beside them. The arithmetic is in the `standings` view's function."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import Any

import pandas as pd

from agents.explain import terms
from arena.db.connection import Connection
from arena.db.view_files import PROP_CLOSE_MINUTES
from arena.reports.standings.runs import find_run
from memory.frames import read_frame
from memory.log import LIVE, TRACKED

BEATING, TOO_EARLY, LOSING = "beating the market", "too early to tell", "losing to the market"
UNVERIFIED = "ahead, but unverified"
ORDERS = ("profit", "clv", "bankroll")
FEW_REFUSALS = 0.01  # of the bets that an agent chose
WHAT_IF = (
    "This is a what-if, and gets no verdict: its bets got prices that were posted before the agents' facts were known, "
    "such as an archive's opening prices, and that may have been long gone."
)
SELF_REPORTED = (
    "These bets are self-reported. The arena graded them, but did not see them before their games, and can't tell if "
    "their prices were on offer or if any were left out. Stakes are held to no bankroll, so one can go below zero."
)
FOR_CLV = "To learn more, give `arena import` odds that have the time of each price, from morning to first pitch."


def standings(
    conn: Connection,
    run: str | None = None,
    first_day: date = date.min,
    last_day: date = date.max,
    order: str = "profit",
) -> pd.DataFrame:
    """The `standings` view's columns for some days of a run, best first. With no run: `live`, or the latest."""
    found = find_run(conn, run)
    query = """
        SELECT run, s.*, on_archives, run = 'tracked' OR s.agent = ANY(self_reported_agents) AS is_self_reported
        FROM runs, standings_between(%(run)s, %(first)s, %(last)s) s WHERE run = %(run)s
    """
    table = read_frame(conn, query, {"run": found.name if found else LIVE, "first": first_day, "last": last_day})
    return ranked(table, order)


def ranked(table: pd.DataFrame, order: str) -> pd.DataFrame:
    return table.sort_values([order, "profit", "agent"], ascending=[False, False, True], ignore_index=True)


def is_what_if(table: pd.DataFrame) -> bool:
    return bool(table.on_archives.any())


def what_if_note(conn: Connection, run: str) -> str | None:
    """What must be said beside any figure of this run."""
    if run == TRACKED:
        return SELF_REPORTED
    return WHAT_IF if conn.execute("SELECT FROM runs WHERE run = %s AND on_archives", [run]).rowcount else None


def lacks_clv(table: pd.DataFrame) -> bool:
    """Bets were settled, and none has a later close: as when an archive is played at its close."""
    rests_on_clv = (table.judged_on == "clv") & (table.evidence_bets > 0)
    return bool(table.staked.any() and table.clv.isna().all() and not rests_on_clv.any())


def verdict_in_words(row: Mapping[str, Any], has_clv: bool = True) -> str:
    """Where others are judged on CLV, † marks an agent that is judged on returns."""
    if row["on_archives"]:
        return "what-if"
    return f"{row['verdict']}{' †' * (has_clv and row['judged_on'] == 'returns')}"


def role(row: Mapping[str, Any]) -> str:
    """What follows the name of one that is not counted among the agents."""
    if row.get("is_self_reported"):
        return " (self-reported)"
    return " (control)" if row["is_control"] else " (challenger)" if row["is_challenger"] else ""


def summary(table: pd.DataFrame) -> str:
    """What the race means so far: a sentence on the agents, and one apart on any challengers."""
    if (table.run == TRACKED).any():
        verdicts = "; ".join(f"{count} {verdict}" for verdict, count in table.verdict.value_counts().items())
        return f"Self-reported records: {verdicts}. Only picks in the live run can be shown to beat the market."
    agents, challengers = table[~table.is_control & ~table.is_challenger], table[table.is_challenger]
    if challengers.empty or is_what_if(table):
        return _race(agents, is_what_if(table))
    verdicts = ", ".join(f"{count} {verdict}" for verdict, count in challengers.verdict.value_counts().items())
    return f"Challengers: {verdicts}." if agents.empty else f"{_race(agents, False)} Challengers: {verdicts}."


def _race(agents: pd.DataFrame, is_a_what_if: bool) -> str:
    if is_a_what_if:
        at_close = f"{(agents.roi_at_close > 0).sum()} of {len(agents)} agents"
        return f"These profits prove no skill. At closing prices the same bets made a profit for {at_close}."
    winners = agents[agents.verdict == BEATING]
    rest = f"{(agents.verdict == LOSING).sum()} losing to it, {(agents.verdict == TOO_EARLY).sum()} too early to tell"
    if unverified := (agents.verdict == UNVERIFIED).sum():
        rest += f", {unverified} {UNVERIFIED}"
    if winners.empty:
        luck = " A profit here is no proof of skill." * bool((agents.profit > 0).any())
        return f"No agent has been shown to beat the market: {rest}.{luck}"
    return f"{len(winners)} of {len(agents)} agents beating the market; {rest}."


def price_note(table: pd.DataFrame) -> str | None:
    """What the run's prices can't show, if anything."""
    if is_what_if(table):
        return WHAT_IF
    if (table.run == TRACKED).any():
        return SELF_REPORTED + " No closing price is stored for them, so they are judged on returns." * lacks_clv(table)
    if not lacks_clv(table):
        return None
    note = "No bet here has a later closing price, so there is no closing line value, and all are judged on returns."
    return note if (table.run == LIVE).any() else f"{note} {FOR_CLV}"


def footnotes(table: pd.DataFrame, name: Callable[[str], str] = str) -> list[str]:
    """How to read this table. The sentences hold agents' names, which are outside text."""
    has_clv = not lacks_clv(table)
    notes = [terms.CLV] * has_clv + [terms.CONTROL] * bool(table.is_control.any())
    notes += [terms.CHALLENGER] * bool(table.is_challenger.any())
    if table.is_self_reported.any() and not (table.run == TRACKED).any():
        notes.append(
            "A self-reported agent bet on forecasts or a table that the arena did not see in time, so it can't be "
            "shown to beat the market. `arena model eval --forecaster NAME` and `arena tables eval` look for a leak."
        )
    if props := table.dropna(subset="close_age_minutes").to_dict("records"):
        ages = ", ".join(f"{name(row['agent'])} {row['close_age_minutes']:.0f} minutes" for row in props)
        notes.append(
            f"A prop's closing price may be up to {max(PROP_CLOSE_MINUTES.values())} minutes old at first pitch, so "
            f"its CLV misses any later move. On average: {ages}."
        )
    if not is_what_if(table):
        notes.append(
            f"The verdict rests on {'closing line value (CLV)' if has_clv else 'returns at flat stakes'} from the "
            f"run's first day on. It allows for being checked every day, and for the {table.tried.max():,} agents "
            "and versions tried, so it is stricter than the ± beside a figure, which luck keeps to 95 times in 100."
        )
    notes.append(
        f"Profit is over all the days shown. A bankroll is $1,000 at each season's start; the one shown is "
        f"{table.season.max()}'s."
    )
    notes += cap_notes(table, name)
    if has_clv and (on_returns := ", ".join(map(name, table.agent[table.judged_on == "returns"]))):
        notes.append(
            f"† Judged on returns, which takes far longer, as most bets were at or near the close, or have no close: "
            f"{on_returns}."
        )
    if late := [
        f"{name(row.agent)} ({row.back_calculated_picks:,} picks, {row.back_calculated_profit:+,.2f} dollars)"
        for row in table[table.back_calculated_picks > 0].itertuples()
    ]:
        notes.append(f"* Joined late. Back-calculated history is left out of every column: {', '.join(late)}.")
    return notes


def cap_notes(table: pd.DataFrame, name: Callable[[str], str] = str) -> list[str]:
    """Whose record is not that of its rule alone. A few refusals are a cap doing its job, and are not mentioned."""
    agents = table.to_dict("records")
    stopped = ", ".join(
        f"{name(row['agent'])} ({row['capped_bets']:,} refused; no bet after {row['stopped_on']:%Y-%m-%d} that season)"
        for row in agents
        if pd.notna(row["stopped_on"])
    )
    held_back = ", ".join(
        f"{name(row['agent'])} ({row['capped_bets']:,} of {row['capped_bets'] + row['picks']:,})"
        for row in agents
        if pd.isna(row["stopped_on"]) and row["capped_bets"] > FEW_REFUSALS * (row["capped_bets"] + row["picks"])
    )
    notes = [f"Stopped by a cap or a spent bankroll, so its record ends early: {stopped}."] * bool(stopped)
    return notes + [f"Caps or the bankroll refused some of the bets that these chose: {held_back}."] * bool(held_back)
