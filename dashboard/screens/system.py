"""Jobs, sources and credits, and the pause switches."""

from typing import Any

import pandas as pd
import streamlit as st

from agents.explain.figures import MISSING, percent
from arena.ingest.sources.health import COVERAGE_DAYS, closing_coverage, odds_credits, source_states
from arena.reports.activity import latest_failures, latest_of_each_job
from arena.roster import pauses
from arena.roster.entrants import current_roster
from arena.run.day.alerts import alerts
from arena.run.day.tick import next_job
from dashboard import access
from dashboard.markup import (
    Column,
    Markup,
    chip,
    faint,
    figures,
    heading,
    joined,
    notice,
    paragraph,
    small_print,
    table,
    tag,
)
from dashboard.visit import Visit


def show(visit: Visit) -> None:
    if not visit.arena.settings.arena_demo:
        for alert in alerts(visit.arena):
            notice(alert.sentence, "bad")
    _overview(visit)
    _pause(visit)
    _jobs(visit)
    _sources(visit)
    if visit.arena.settings.arena_password:
        st.button("Sign out", on_click=access.sign_out, args=[visit.arena.settings])


def _overview(visit: Visit) -> None:
    (job, due), credits, closes = next_job(visit.arena), odds_credits(visit.arena), closing_coverage(visit.arena)
    left: tuple[str, str] = ("no key", "prices come from ESPN")
    if credits:
        left = (f"{credits.remaining:,}", f"{credits.used_today} used today, {credits.days_left} days to go")
    figures(
        ("Next job", MISSING, "none runs in the demo")
        if visit.arena.settings.arena_demo
        else ("Next job", job, visit.moment(due)),
        ("The Odds API's credits", *left),
        (
            f"Closes captured, last {COVERAGE_DAYS} days",
            percent(closes.within_15_minutes / closes.games if closes.games else None, 0),
            closes.sentence,
        ),
    )


def _pause(visit: Visit) -> None:
    roster = {agent.name: agent.nickname or agent.name for agent in current_roster(visit.arena)}
    held = pauses.paused(visit.arena, list(roster))
    heading("Pause", "A paused agent skips every game, and its open bets are still settled.")
    if held == set(roster):
        paragraph(chip("paused", "warn"), " Everyone.")
    elif held:
        paragraph(chip("paused", "warn"), " ", ", ".join(roster[name] for name in sorted(held)))
    else:
        paragraph(chip("playing", "good"), " Nobody is paused.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        whom = st.selectbox("Whom", ["", *roster], format_func=lambda name: roster.get(name, "Everyone"), width=200)
        for label, switch in (("Pause", pauses.pause), ("Resume", pauses.resume)):
            if st.button(label):
                switch(visit.arena, whom or None)
                st.rerun()


def _jobs(visit: Visit) -> None:
    def state(row: Any) -> Markup:
        if pd.notna(row.error):
            return chip("error", "bad")
        return chip("done", "good") if pd.notna(row.seconds) else chip("unfinished", "warn")

    def happened(row: Any) -> Markup:
        lines = ((row.summary, ""), (row.error, "down"))
        return joined(tag("div", text, css=css) for text, css in lines if pd.notna(text))

    columns = [
        Column("Job", lambda row: row.job),
        Column("Started", lambda row: visit.moment(row.started_at)),
        Column("Took", lambda row: "" if pd.isna(row.seconds) else f"{row.seconds:.1f} s", "number wide"),
        Column("What happened", happened, "prose"),
        Column("State", state),
    ]
    heading("Jobs", "The latest run of each. The view `job_log` has them all.")
    latest = latest_of_each_job(visit.conn)
    if latest.empty:
        notice("No job has run. `arena serve` runs them as they fall due, and `arena tick` once.")
        return
    table(latest, columns, css="stacked")
    failures = latest_failures(visit.conn)
    if not failures.empty:
        with st.expander("The latest failures"):
            table(failures, columns, css="stacked")


def _sources(visit: Visit) -> None:
    heading("Sources")
    states = source_states(visit.arena)
    if states.empty:
        notice("No outside source has been asked yet. `arena slate --dry-run` tries them all, and logs no bet.")
        return
    columns = [
        Column("Source", lambda row: row.source),
        Column("Last answered", lambda row: visit.moment(row.answered_at), "number"),
        Column("Last failed", lambda row: visit.moment(row.failed_at), "number"),
        Column("Cause", lambda row: faint(row.error) if pd.notna(row.error) else "", "prose"),
        Column("State", lambda row: chip("failing", "bad") if pd.notna(row.error) else chip("answering", "good")),
    ]
    table(states, columns, css="stacked")
    small_print("`arena doctor` checks each one, and says how to mend it.")
