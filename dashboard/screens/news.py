"""The news filter: what it said, what that was worth, and what it cost."""

from itertools import groupby

import streamlit as st

from agents.explain.figures import dollars
from arena.reports.activity import latest_signals
from arena.reports.news.judgements import JUDGES
from arena.reports.news.spending import spending_by_day
from arena.reports.news.summary import news_report
from arena.reports.standings.runs import Period
from dashboard import charts, pickers
from dashboard.markup import Column, faint, heading, joined, notice, table
from dashboard.records import decision_address, news_chip
from dashboard.visit import Visit, day_text


def show(visit: Visit) -> None:
    with st.container(horizontal=True):
        run = pickers.choose_run(visit)
        period = run and pickers.choose_period(run)
    if period and _worth(visit, period):
        _signals(visit, period)
    _spend(visit)


def _worth(visit: Visit, period: Period) -> bool:
    _, figures = visit.cached(lambda _, *asked: news_report(visit.arena, *asked), *vars(period).values())
    if not figures:
        notice(
            "No news was judged on these days. Live slates read the feeds in ARENA_FEEDS; for a backtest, "
            "load dated articles with `arena import` and run it again."
        )
        return False
    heading(
        "What the signals were worth",
        "News only trims or vetoes a bet. Most bets lose, so any trim saves something: the yardstick is random trims.",
    )
    places = st.columns(2, gap="large")
    for place, (topic, own) in enumerate(groupby((f for f in figures if f.count), lambda figure: figure.topic)):
        with places[place % 2]:
            columns = [
                Column(topic, lambda figure: figure.figure, "prose"),
                Column("", lambda figure: figure.shown, "number prose"),
            ]
            table(own, columns)
    return True


def _signals(visit: Visit, period: Period) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        heading("The latest signals", "Click one for its articles and the judge's reply.")
        which = pickers.choose("", "signals", ["Trims and vetoes", "All"], buttons=True)
    rows = latest_signals(visit.conn, period, spoken_only=which != "All")
    if rows.empty:
        notice("The judge trimmed and vetoed nothing on these days. These are its other judgements.")
        rows = latest_signals(visit.conn, period, spoken_only=False, limit=10)
    columns = [
        Column("Game", lambda row: joined([f"{row.away} at {row.home} ", faint(day_text(row.game_date))])),
        Column("Why", lambda row: row.reason, "prose"),
        Column("Judge", lambda row: faint(JUDGES[row.judge]), "wide"),
        Column("Signal", lambda row: news_chip(row.action, row.hurts, row.multiplier, row.home, row.away)),
    ]
    table(rows, columns, opens=decision_address, css="stacked")


def _spend(visit: Visit) -> None:
    days, cap = spending_by_day(visit.conn), visit.arena.settings.arena_daily_spend
    heading("Spend on Claude", f"The cap is {dollars(cap, 2)} a day (ARENA_DAILY_SPEND), the lab's calls included.")
    if days.empty:
        notice("Nothing spent. The built-in judge is free; set ANTHROPIC_API_KEY to have Claude judge.")
        return
    day = {"field": "day", "type": "temporal", "timeUnit": "utcyearmonthdate", "title": None, "scale": {"type": "utc"}}
    x, y = day | {"axis": {"format": "%d %b"}}, charts.number("cost", "Dollars", axis={"format": "$.3~f"})
    tooltip = [
        day | {"title": "Day", "scale": None},
        charts.number("calls", "Calls"),
        charts.number("cost", "Cost", "$.4f"),
    ]
    bars = charts.layer("days", {"type": "bar", "color": charts.MODEL_COLOUR}, x=x, y=y, tooltip=tooltip)
    charts.draw([bars], {"days": days.head(60)}, "Dollars spent on Claude on each of the last 60 days with calls", 220)
