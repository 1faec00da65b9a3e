"""A line for each of today's bets, which opens to every book's price."""

from typing import Any

import pandas as pd
import streamlit as st

from agents.explain.figures import MISSING, percent, rate
from arena.reports.prices import MEANINGS, STATUS_MEANINGS, book_in_words, move_in_words, todays_prices
from dashboard import pickers
from dashboard.bet_slip import bet_slip
from dashboard.markup import Markup, Tone, chip, faint, joined, notice, small_print, tag, write
from dashboard.records import spaced
from dashboard.visit import Visit
from memory.log import LIVE
from models.markets.best_prices import SIDE, WORTH_TAKING

ALL = "all"
STATUS_TONES: dict[str, Tone] = {"stale": "warn", "suspect": "bad"}
HEADINGS = ["Bet", "Best price", "Edge", "Fair", "Limit", "Move", "Agents on it"]


def show(visit: Visit) -> None:
    found = todays_prices(visit.arena)
    notice(" ".join(found.notes))
    if found.bets.empty:
        return
    bet_slip(visit)
    bets = found.bets
    with st.container(horizontal=True):
        markets = [ALL, *sorted(bets["market"].unique())]
        market = pickers.choose("Market", "market", markets, lambda name: spaced(name).capitalize(), clears=["game"])
        bets = bets if market == ALL else bets[bets["market"] == market]
        games = {ALL: "All"} | {bet.game_id: bet.game for bet in bets.sort_values(["starts_at", "game"]).itertuples()}
        game = pickers.choose("Game", "game", list(games), games.__getitem__, width=180)
        bets = bets if game == ALL else bets[bets["game_id"] == game]
    has_fair = bets["fair_probability"].notna().any()  # or three columns would be nothing but dashes
    small_print(
        " ".join(f"{heading} is {meaning}." for heading, meaning in MEANINGS.items() if has_fair or heading == "Move"),
        "Click a bet for every book's price.",
    )
    books: dict[tuple[Any, ...], list[Any]] = {}
    for quote in found.books.itertuples():
        books.setdefault(_side(quote), []).append(quote)
    head = tag("header", *(tag("span", heading) for heading in HEADINGS))
    lines = (_bet(visit, bet, books[_side(bet)]) for bet in bets.itertuples())
    write(tag("div", head, *lines, css="prices" if has_fair else "prices no-fair"))
    small_print(*STATUS_MEANINGS.values(), "Neither has an edge, counts toward a fair price, or is bet by an agent.")


def _side(row: Any) -> tuple[Any, ...]:
    return tuple(getattr(row, name) for name in SIDE)


def _bet(visit: Visit, bet: Any, quotes: list[Any]) -> Markup:
    fair = [visit.price(1 / bet.fair_probability), pd.notna(bet.edge) and faint(percent(bet.fair_probability))]
    agents = len(bet.agents) > 2 and f"{len(bet.agents)} agents"
    cells = [
        joined([tag("b", bet.bet), faint(f"{bet.game}, {visit.time(bet.starts_at)}")], " "),
        joined([tag("b", visit.price(bet.price)), faint(book_in_words(bet)), _mark(bet)], " "),
        _edge(bet),
        joined(filter(None, fair), " "),
        visit.price(bet.limit_price),
        move_in_words(bet),
        agents or ", ".join(map(visit.nickname, bet.agents)),
    ]
    line = (tag("span", cell, data_label=heading) for heading, cell in zip(HEADINGS, cells, strict=True))
    head = tag("tr", *(tag("th", words) for words in ("Book", "Bet", "Price", "Edge", "First seen", "As of")))
    table = tag("table", tag("thead", head), tag("tbody", *(_quote(visit, quote) for quote in quotes)))
    on_it = joined((visit.agent_link(agent, LIVE) for agent in bet.agents), " · ")
    return tag("details", tag("summary", *line), table, tag("p", faint("On it: "), on_it) if bet.agents else None)


def _quote(visit: Visit, quote: Any) -> Markup:
    line_was = f" at {quote.opening_line:g}" if abs(quote.opening_line - quote.line) > 0 else ""
    cells = [
        joined([book_in_words(quote), None if quote.is_reachable else faint("not yours")], " "),
        quote.bet,
        joined([visit.price(quote.price), _mark(quote)], " "),
        _edge(quote),
        visit.price(quote.opening_price) + line_was,
        visit.time(quote.quoted_at),
    ]
    is_offered = quote.is_reachable and quote.status == "current"
    return tag("tr", *(tag("td", cell) for cell in cells), css="" if is_offered else "muted")


def _edge(row: Any) -> object:
    if pd.isna(row.edge):
        return MISSING
    return chip(rate(row.edge), "good") if row.edge >= WORTH_TAKING else rate(row.edge)


def _mark(row: Any) -> Markup | None:
    return chip(row.status, STATUS_TONES[row.status]) if row.status in STATUS_TONES else None
