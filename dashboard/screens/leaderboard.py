"""The race, and what it means."""

from typing import Any

import streamlit as st

from agents.explain import terms
from agents.explain.figures import dollars, gain, percent, points, rate, record
from arena.reports.standings.runs import Run
from arena.reports.standings.table import ORDERS, footnotes, lacks_clv, price_note, ranked, role, standings, summary
from dashboard import pickers
from dashboard.markup import (
    Column,
    Markup,
    address,
    faint,
    heading,
    joined,
    notice,
    small_print,
    table,
    tag,
    toned,
    write,
)
from dashboard.overlap import show_overlap
from dashboard.records import curves_with_luck, verdict_chip, with_margin
from dashboard.status import state_chips
from dashboard.visit import Visit


def show(visit: Visit) -> None:
    with st.container(horizontal=True):
        run = pickers.choose_run(visit)
        if not run:
            return
        period = pickers.choose_period(run)
        rows = visit.cached(standings, run.name, period.first_day, period.last_day)
        has_clv = not lacks_clv(rows)
        orders = [order for order in ORDERS if has_clv or order != "clv"]
        order = pickers.choose("Sort by", "sort", orders, lambda o: "CLV" if o == "clv" else o.title(), buttons=True)
    rows = ranked(rows, order)
    if rows.empty:
        notice("Nothing was decided on these days. Pick other dates.")
        return
    write(tag("p", summary(rows), css="lead"))
    if note := price_note(rows):
        notice(note, "warn" if run.is_what_if else "plain")
    dates = {param: st.query_params.get(param) for param in ("season", "from", "to")}
    bankroll = f"Bankroll {rows.season.max()}" if len(run.seasons) > 1 else "Bankroll"
    table(
        rows,
        _columns(visit, bankroll, run, has_clv),
        opens=lambda row: address("agent", run=run.name, agent=row.agent, **dates),
        css="standings stacked",
        row_css=lambda row: "muted" * row.is_control,
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        heading("The race against luck")
        agents = rows.sort_values("is_control", kind="stable").agent.tolist()
        chosen = pickers.choose("Show the luck band of", "agent", agents, visit.nickname, width=220)
    curves_with_luck(visit, period, chosen)
    show_overlap(visit, period, rows.agent.tolist())
    heading("How to read this")
    _key(has_clv)
    small_print(*footnotes(rows, visit.nickname))


def _key(has_clv: bool) -> None:
    """What is said of a column is hidden with it."""
    said = {
        "": f"{terms.RUN} {terms.RETURN} ",
        "wide": f"{terms.RECORD} Flat $10 is the profit at $10 on every pick. {terms.DRAWDOWN} ",
        "wide widest": f"{terms.LINE_MOVE} Closes is the share of picks that have a closing price." * has_clv,
    }
    write(tag("p", *(tag("span", words, css=css) for css, words in said.items()), css="faint small key"))


def _columns(visit: Visit, bankroll: str, run: Run, has_clv: bool) -> list[Column]:
    is_what_if, states = run.is_what_if, state_chips(visit.arena, run.name)

    def name(row: Any) -> Markup:
        marks = ["*" * (row.back_calculated_picks > 0), faint(role(row._asdict())), states.get(row.agent)]
        return joined([tag("span", row.Index + 1, css="rank"), visit.badge(row.agent), *marks])

    at_close = Column(
        "At close", lambda row: rate(row.roi_at_close), "number", "The same bets' return at closing prices"
    )
    clv = Column(
        "CLV", lambda row: with_margin(row.clv, row.clv_high), "number", "Closing line value, with its 95% interval"
    )
    against_the_close = [
        Column(
            "Line move", lambda row: points(row.line_move), "number wide widest", "How far the market moved its way"
        ),
        Column(
            "Closes",
            lambda row: percent(row.closing_coverage, 0),
            "number wide widest",
            "Picks that have a closing price",
        ),
    ]
    return [
        Column("Agent", name),
        Column("Profit", lambda row: toned(gain(row.profit)), "number", "Over all the days shown"),
        Column(bankroll, lambda row: dollars(row.bankroll), "number wide", "$1,000 plus the season's profit"),
        Column("Record", lambda row: record(row.won, row.lost, row.pushed), "number wide", "Won, lost, pushed"),
        Column(
            "Picks / skips", lambda row: joined([f"{row.picks:,}", faint(f" / {row.skips:,}")]), "number wide widest"
        ),
        Column("Return", lambda row: with_margin(row.roi, row.roi_high), "number", "On stakes, with its 95% interval"),
        *[at_close] * is_what_if,
        *[clv] * has_clv,
        Column("Flat $10", lambda row: gain(row.flat_profit), "number wide", "Profit at $10 on every pick"),
        *against_the_close * has_clv,
        Column("Drawdown", lambda row: percent(row.worst_drawdown, 0), "number wide", "The worst fall from a peak"),
        *[Column("Verdict", lambda row: verdict_chip(row, has_clv))] * (not is_what_if),
    ]
