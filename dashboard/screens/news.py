"""The news filter: what it said, what that was worth, and what it cost."""

from itertools import groupby
from typing import Any

import pandas as pd
import streamlit as st

from agents.explain.figures import dollars
from arena.reports.activity import latest_cuts, latest_signals, runs_with_news
from arena.reports.news.judgements import JUDGES
from arena.reports.news.spending import spending_by_day
from arena.reports.news.summary import Figure, news_report
from arena.reports.standings.runs import Period
from dashboard import charts, pickers
from dashboard.markup import Column, Markup, address, chip, faint, heading, joined, notice, small_print, table
from dashboard.records import bet_text, decision_address, news_chip, result
from dashboard.visit import Visit, day_text

GAME = Column("Game", lambda row: joined([f"{row.away} at {row.home} ", faint(day_text(row.game_date))]))
NO_NEWS = (
    "No news was judged on these days. Live slates read the feeds in ARENA_FEEDS; for a backtest, "
    "load dated articles with `arena import` and run it again."
)


def show(visit: Visit) -> None:
    with st.container(horizontal=True):
        run = pickers.choose_run(visit, runs_with_news(visit.conn))
        period = run and pickers.choose_period(run)
    if period:
        _, figures = visit.cached(lambda _, *asked: news_report(visit.arena, *asked), *vars(period).values())
        if figures:
            _signals(visit, period)
            _cuts(visit, period)
            _worth(figures)
        else:
            notice(NO_NEWS)
    _spend(visit)


def _worth(figures: list[Figure]) -> None:
    heading(
        "What the signals were worth",
        "News only trims or vetoes a bet. Bets lose money on average, so even random trims save some: they are the "
        "yardstick.",
    )
    places = st.columns(2, gap="large")
    for place, (topic, own) in enumerate(groupby((f for f in figures if f.count), lambda figure: figure.topic)):
        with places[place % 2]:
            columns = [
                Column(topic, lambda figure: figure.figure, "prose"),
                Column("", lambda figure: figure.shown, "number prose"),
            ]
            table(own, columns)
    small_print(
        "It speaks when it trims or vetoes. By results is what the cut stakes would have lost; by the close is what "
        "they could expect to lose at the books' last prices. If the news was right, the hurt club's chance falls "
        "before first pitch, and it wins less often than its price said. Both are in percentage points (pt). A range "
        "in brackets allows for luck."
    )


def _signals(visit: Visit, period: Period) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        heading("The latest signals", "A judge reads each game's news. Click a row for its articles and its reply.")
        which = pickers.choose("", "signals", ["Trims and vetoes", "All"], buttons=True)
    rows = latest_signals(visit.conn, period, spoken_only=which != "All")
    if rows.empty:
        notice("The judge trimmed and vetoed nothing on these days. These are its other judgements.")
        rows = latest_signals(visit.conn, period, spoken_only=False, limit=10)
    columns = [
        GAME,
        Column("Why", lambda row: row.reason, "prose"),
        Column("Judge", lambda row: faint(JUDGES[row.judge]), "wide"),
        Column("Signal", lambda row: news_chip(row.action, row.hurts, row.multiplier, row.home, row.away)),
    ]
    table(rows, columns, opens=_judgement_address, css="stacked")


def _judgement_address(row: Any) -> str:
    """A judgement is shown with a decision, and until there is one, on its game's card."""
    return address("today", run=row.run, day=row.game_date.date()) if pd.isna(row.agent) else decision_address(row)


def _cuts(visit: Visit, period: Period) -> None:
    def cut(row: Any) -> Markup:
        before = dollars(row.stake_before_news, 2)
        return (
            chip(f"trimmed {before} to {dollars(row.stake, 2)}", "warn")
            if row.stake
            else chip(f"vetoed {before}", "bad")
        )

    heading("The latest bets that it cut", "A trim cuts a stake, and a veto stops the bet.")
    rows = visit.cached(latest_cuts, period)
    if rows.empty:
        notice("No bet. A signal touches only bets that are made after it, on the club that it hurts or on a total.")
        return
    columns = [
        GAME,
        Column("Agent", lambda row: visit.badge(row.agent)),
        Column("Bet", lambda row: bet_text(visit, row), "number"),
        Column("Result", lambda row: faint("not known yet") if pd.isna(row.outcome) else result(row), "prose"),
        Column("The news", cut),
    ]
    table(rows, columns, opens=decision_address, css="stacked")


def _spend(visit: Visit) -> None:
    days, cap = spending_by_day(visit.conn), visit.arena.settings.arena_daily_spend
    heading("Spend on Claude", f"The cap is {dollars(cap, 2)} a day (ARENA_DAILY_SPEND), for news and lessons.")
    if days.empty:
        notice("Nothing spent. The built-in judge is free; set ANTHROPIC_API_KEY to have Claude judge.")
        return
    days = days.assign(label=days["day"].map(day_text))
    x: charts.Spec = {"field": "label", "type": "ordinal", "title": None, "sort": {"field": "day"}}
    x |= {"axis": {"labelAngle": 0, "labelOverlap": "greedy", "labelSeparation": 14}}
    up_to_the_cap = {"domain": [0, max(cap, days["cost"].max())]}
    y = charts.number("cost", "Dollars", axis={"format": "$.2f", "tickCount": 4}, scale=up_to_the_cap)
    tooltip = [
        {"field": "label", "title": "Day"},
        charts.number("calls", "Calls"),
        charts.number("cost", "Cost", "$.4f"),
    ]
    bars = charts.layer("days", {"type": "bar", "color": charts.MODEL_COLOUR}, x=x, y=y, tooltip=tooltip)
    charts.draw([bars], {"days": days.head(60)}, "Dollars spent on Claude on each of the last 60 days with calls", 220)
