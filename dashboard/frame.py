"""What is on every page: the menu, who may see it, what kind of database this is, and the credits."""

import logging
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path

import psycopg
import streamlit as st

from arena.context import open_arena
from arena.db.visitors import as_visitor
from arena.errors import ArenaError
from arena.plain_text import printable
from arena.reports.standings.runs import is_rehearsal
from arena.settings import Settings, load_settings
from arena.trouble import machine_trouble
from dashboard import access, pickers, status
from dashboard.markup import Markup, notice, write
from dashboard.visit import Visit

HERE = Path(__file__).parent
OUT_OF_ORDER = "This page can't be shown just now. The owner will find the cause in the log, or with `arena doctor`."

log = logging.getLogger("arena.dashboard")


@dataclass(frozen=True)
class Screen:
    title: str
    # ARENA_PUBLIC opens a page only if it changes nothing and runs nothing that a stranger wrote.
    is_public: bool = True
    in_menu: bool = True

    @property
    def name(self) -> str:
        """Its address, and its module in dashboard/screens."""
        return self.title.lower()


SCREENS = [
    Screen("Leaderboard"),
    Screen("Today"),
    Screen("Prices"),
    Screen("Agent"),
    Screen("Decision", in_menu=False),
    Screen("Model"),
    Screen("News"),
    Screen("Memory"),
    Screen("Tasks"),
    Screen("Workshop", is_public=False),
    Screen("SQL", is_public=False),
    Screen("System", is_public=False),
]

CREDITS = Markup(
    "<footer><p><b>Paper money only.</b> No bet is placed, and nothing here is advice to place one.</p>"
    "<p>The information used here was obtained free of charge from and is copyrighted by Retrosheet. Interested "
    'parties may contact Retrosheet at "www.retrosheet.org". Schedules and scores: MLB Stats API. Prices: The Odds '
    'API, ESPN and Sportsbook Reviews Online. <a href="https://open-meteo.com/">Weather data by Open-Meteo.com</a> '
    "(CC BY 4.0). Player ids: the Chadwick Bureau register (ODC-By 1.0). Headlines belong to their publishers.</p>"
    "</footer>"
)


def draw() -> None:
    st.set_page_config(page_icon=HERE / "ball.svg", layout="wide")
    st.logo(HERE / "ball.svg")
    pages = [
        st.Page(
            partial(_draw_or_explain, screen),
            title=screen.title,
            url_path=screen.name,
            default=screen is SCREENS[0],
            visibility="visible" if screen.in_menu else "hidden",
        )
        for screen in SCREENS
    ]
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · MLB Arena")
    st.html(HERE / "style.css")
    with st.container(key="scripts"):
        st.html(f"<script>{(HERE / 'links.js').read_text('utf-8')}</script>", unsafe_allow_javascript=True)
    with st.container(key="page"):
        page.run()
    write(CREDITS)


def _draw_or_explain(screen: Screen) -> None:
    is_owner = False
    try:
        settings = load_settings()
        is_owner = access.is_owner(settings)
        _draw_screen(screen, settings, is_owner)
    except (ArenaError, psycopg.OperationalError) as error:
        cause = machine_trouble(error) or str(error)
        log.warning("The %s page failed: %s", screen.title, printable(cause))
        # A cause may name a host, a login or a path.
        notice(cause if is_owner else OUT_OF_ORDER, "bad")


def _draw_screen(screen: Screen, settings: Settings, is_owner: bool) -> None:
    if not is_owner and not settings.arena_public:
        access.ask_for_password(settings)
        return
    with open_arena(settings) as arena, nullcontext() if is_owner else as_visitor(arena):
        if settings.arena_demo:
            notice("Demo: a simulated league. No game, price or news item here is real.", "banner")
        elif arena.is_rehearsal or is_rehearsal(arena.conn):
            notice("Rehearsal: this arena is played on a moved clock. Its live record was not made in time.", "banner")
        if not is_owner and not screen.is_public:
            access.ask_for_password(settings)
            return
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.title(screen.title, anchor=False)
            odds = pickers.odds_format()
        visit = Visit(arena, is_owner, odds)
        is_system = screen.name == "system"
        # A refresh would get in the way on the pages where the owner types.
        status.show(visit, refreshes=screen.is_public or is_system, in_full=is_system)
        import_module(f"dashboard.screens.{screen.name}").show(visit)
