"""Jobs, sources and credits, and who is playing."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from agents.explain.figures import MISSING, percent
from arena.errors import ArenaError
from arena.ingest.sources.health import COVERAGE_DAYS, closing_coverage, odds_credits, source_states
from arena.reports.activity import latest_failures, latest_of_each_job
from arena.roster import pauses
from arena.roster.entrants import current_roster, retire, retired_agents
from arena.run.day.alerts import FAILURES_COUNT_FOR, open_errors
from arena.run.day.jobs import JOB_WORDS, running_job
from arena.run.day.tick import next_job
from arena.run.joiners import join
from dashboard import access, pickers
from dashboard.markup import (
    Column,
    Markup,
    address,
    chip,
    faint,
    figures,
    heading,
    joined,
    link,
    notice,
    paragraph,
    small_print,
    table,
    tag,
)
from dashboard.visit import Visit

ALL = "*"  # no agent's name


def show(visit: Visit) -> None:
    _overview(visit)
    _roster(visit)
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
        else ("Next job", job, f"{JOB_WORDS.get(job, job)}, {visit.moment(due)}"),
        ("The Odds API's credits", *left),
        (
            f"Closing prices captured, last {COVERAGE_DAYS} days",
            percent(closes.within_15_minutes / closes.games if closes.games else None, 0),
            closes.sentence,
        ),
    )


def _roster(visit: Visit) -> None:
    arena = visit.arena
    retired = {agent.name: agent for agent in retired_agents(arena)}
    agents = {agent.name: agent for agent in current_roster(arena)} | retired
    states = pauses.states(arena)

    def label(name: str) -> str:
        state = f" ({states[name]})" if name in states else ""
        return f"{agents[name].nickname or name}{state}" if name in agents else "Everyone"

    def button(words: str, change: Callable[[], object]) -> None:
        if st.button(words, key=f"{words} {chosen}"):  # the key ties a click to the agent that was on the screen
            try:
                change()
            except ArenaError as error:
                notice(str(error), "bad")
            else:
                st.rerun()

    heading("Who plays", "A paused agent skips every game, and a retired one leaves. Open bets are still settled.")
    if "paused" not in states.values():
        paragraph(chip("playing", "good"), " Nobody is paused.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = pickers.choose("Whom", "whom", [ALL, *agents], label, width=260)
        agent = agents.get(chosen)
        if chosen in retired:
            button("Bring it back, with its record", lambda: join(arena, [retired[chosen]]))
            return
        button("Pause", lambda: pauses.pause(arena, chosen if agent else None))
        button("Resume", lambda: pauses.resume(arena, chosen if agent else None))
        if agent and not agent.is_control:
            with st.popover("Retire"):
                paragraph(f"{agent.nickname or chosen} will make no more bets. Its record stays, and it can come back.")
                button("Yes, retire it", lambda: retire(arena, chosen))
    if agent and not agent.names_its_picks:
        paragraph(link(address("workshop", build="An agent", clone=chosen), "Change its rules in the Workshop"))


def _jobs(visit: Visit) -> None:
    def state(row: Any) -> Markup:
        if pd.notna(row.error):
            if row.job_run in mended:
                return chip("source is back", "good")
            return chip("failed", "bad") if row.has_failed else chip("went on without", "warn")
        if pd.notna(row.seconds):
            return chip("done", "good")
        return chip("running") if running and running[0] == row.job else chip("cut short", "warn")

    def happened(row: Any) -> Markup:
        lines = ((row.summary, ""), (row.error, "faint" if row.job_run in mended else "down"))
        return joined(tag("div", text, css=css) for text, css in lines if pd.notna(text))

    columns = [
        Column("Job", lambda row: joined([row.job, tag("div", faint(JOB_WORDS.get(row.job)))])),
        Column("Started", lambda row: visit.moment(row.started_at)),
        Column("Took", lambda row: "" if pd.isna(row.seconds) else f"{row.seconds:.1f} s", "number wide"),
        Column("What happened", happened, "prose"),
        Column("State", state),
    ]
    heading("Jobs", "The latest run of each. The view `job_log` has them all.")
    latest, running = latest_of_each_job(visit.conn), running_job(visit.arena)
    is_recent = latest.started_at >= visit.arena.now() - FAILURES_COUNT_FOR
    mended = set(latest.job_run[is_recent & ~latest.job.isin([failure.job for failure in open_errors(visit.arena)])])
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
