"""What is happening, at the top of every page; and the mark of an agent that is not playing."""

import psycopg
import streamlit as st

from arena.context import Arena, open_arena
from arena.errors import ArenaError
from arena.reports.status import at_work, status
from arena.roster.pauses import states
from arena.run.day.jobs import latest_finished
from dashboard.markup import Markup, Tone, chip, joined, notice
from dashboard.visit import Visit
from memory.log import LIVE

TONES: dict[str, Tone] = {"working": "plain", "stopped": "bad", "paused": "warn", "without": "warn"}
BUSY_SECONDS, IDLE_SECONDS = 2, 60


def show(visit: Visit, *, refreshes: bool, in_full: bool) -> None:
    """With `refreshes`, the page is drawn again when a job ends. `in_full` adds what the day went on without."""
    arena = visit.arena
    seen, lines = latest_finished(arena), status(arena, visit.moment)
    working = [line for line in lines if line.kind == "working"]

    @st.fragment(run_every=None if arena.settings.arena_demo else BUSY_SECONDS if working else IDLE_SECONDS)
    def watch() -> None:
        now_working = working
        if arena.conn.closed:  # the timer's turn, as the page's own draw has its connection open
            try:
                with open_arena(arena.settings) as again:
                    now_working, finished = at_work(again), latest_finished(again)
            except (ArenaError, psycopg.OperationalError):
                st.rerun()  # the frame says why
            if refreshes and (finished != seen or bool(now_working) != bool(working)):
                st.rerun()
        for line in now_working:
            notice(line.sentence + " This page refreshes by itself." * refreshes)

    with st.container(key="status"):
        watch()
        for line in lines:
            if line.kind != "working" and (in_full or line.kind != "without"):
                notice(line.in_full if visit.is_owner else line.sentence, TONES[line.kind])


def state_chips(arena: Arena, run: str) -> dict[str, Markup]:
    """To follow the name of each agent of the run that is paused or retired."""
    return {name: joined([" ", chip(state, "warn")]) for name, state in (states(arena) if run == LIVE else {}).items()}
