"""What a page is handed: the arena, whether this is its owner, and how this viewer reads prices and times."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from typing import Any, TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import pandas as pd
import streamlit as st

from agents.explain.figures import MISSING
from arena.context import Arena
from arena.db.connection import Connection
from arena.reports.entrants import Entrant, entrants
from dashboard.markup import Markup, address, link, tag
from models.markets.books import book_name
from models.markets.prices import american_text, book_key

T = TypeVar("T")

# Mid tones, so that each reads on white and on near-black.
COLOURS = (
    *("#2f7fe0", "#e8710a", "#1fa463", "#dc3d4b", "#9463e0", "#12a5b8", "#c9a100", "#e35fb0"),
    *("#7fa81b", "#a8693a", "#5a5fd6", "#f08a7a", "#3d8a80", "#b23f8c", "#6fb1e8", "#8d8a3a"),
)
CONTROL_GREY = "#8b929c"
NOW = "nullif(current_setting('arena.now', true), '')::timestamptz"
# Where there is a league, a visitor reads other views than the owner, and they show more at each first pitch.
# The date lets an index find the next one.
STATE = f"""SELECT concat_ws(' ', current_database(), pg_current_snapshot(), current_setting('search_path'),
    (SELECT min(starts_at) FROM games WHERE starts_at > {NOW} AND game_date >= {NOW}::date - 2))"""


@dataclass
class Visit:
    arena: Arena
    is_owner: bool
    odds: str

    @property
    def conn(self) -> Connection:
        return self.arena.conn

    def cached(self, report: Callable[..., T], *arguments: Any) -> T:
        """`report(conn, *arguments)`, remembered until anything is written to the database."""
        [(state,)] = self.conn.execute(STATE).fetchall()
        return _remembered(
            f"{report.__module__}.{report.__name__}", repr(arguments), state, lambda: report(self.conn, *arguments)
        )

    @cached_property
    def entrants(self) -> dict[str, Entrant]:
        return entrants(self.conn)

    def nickname(self, agent: str) -> str:
        return self.entrants[agent].nickname if agent in self.entrants else agent

    def colour(self, agent: str) -> str:
        """By the order in which agents first played, so that it is the same in every run and never moves."""
        entrant = self.entrants.get(agent)
        place = entrant.place if entrant else sum(agent.encode())  # a tracked bettor has no place
        return CONTROL_GREY if entrant and entrant.is_control else COLOURS[place % len(COLOURS)]

    def badge(self, agent: str) -> Markup:
        """An agent's colour and nickname."""
        return tag("span", tag("i", css="dot", style=f"background:{self.colour(agent)}"), self.nickname(agent))

    def agent_link(self, agent: str, run: str) -> Markup:
        return link(address("agent", run=run, agent=agent), self.badge(agent))

    def book(self, book: str) -> str:
        """A known book's own name, and any other as it was stored."""
        return book if book_name(book) == book_key(book) else book_name(book)

    def price(self, price: float | None) -> str:
        if price is None or pd.isna(price):
            return MISSING
        return f"{price:.2f}" if self.odds == "Decimal" else str(american_text(price))

    @cached_property
    def zone(self) -> ZoneInfo:
        """The browser's."""
        try:
            return ZoneInfo(st.context.timezone or "UTC")
        except (ZoneInfoNotFoundError, ValueError, OSError):
            return ZoneInfo("UTC")

    def time(self, moment: datetime) -> str:
        return f"{moment.astimezone(self.zone):%H:%M %Z}"

    def moment(self, moment: datetime | None) -> str:
        if moment is None or pd.isna(moment):
            return MISSING
        return f"{day_text(moment.astimezone(self.zone))}, {self.time(moment)}"


def day_text(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


@st.cache_data(max_entries=40, ttl=3600, show_spinner=False)
def _remembered(report: str, arguments: str, state: str, _work: Callable[[], Any]) -> Any:
    return _work()
