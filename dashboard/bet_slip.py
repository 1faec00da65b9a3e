"""The owner's own pick: a button that opens to a bet of today's, a book's price and a stake."""

from typing import Any

import pandas as pd
import streamlit as st

from arena.errors import ArenaError
from arena.reports.prices import book_in_words, todays_prices
from arena.run.day.hand_picks import refresh_prices
from arena.run.day.typed_picks import ME, checked_pick, pick_as
from dashboard.markup import notice, small_print
from dashboard.visit import Visit


def bet_slip(visit: Visit) -> None:
    if not visit.is_owner:
        return
    if told := st.session_state.pop("pick made", None):
        notice(told, "good")
    is_open = st.session_state.get("bet slip", False)
    if st.button("Close the bet slip" if is_open else "Make a pick"):
        st.session_state["bet slip"] = not is_open
        st.rerun()
    if is_open:
        with st.container(border=True):
            try:
                _slip(visit)
            except ArenaError as error:
                notice(str(error), "bad")


def _slip(visit: Visit) -> None:
    if not visit.arena.settings.arena_demo and st.button("Fetch new prices"):
        small_print(*refresh_prices(visit.arena))
    found = todays_prices(visit.arena)
    quotes = found.books[found.books["status"] == "current"]
    if quotes.empty:
        notice(found.notes[-1] if found.books.empty else "No price is current, so there is nothing to pick.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        quote = _choose(visit, quotes)
        stake = st.number_input("Stake, in dollars", 1.0, value=10.0, step=5.0, width=150)
        name = st.text_input("Playing as", ME, max_chars=40, width=150)
    note = st.text_input("Why (optional)", max_chars=200)
    # A click sends the page round again, so the price that counts is the one that was drawn before it.
    seen, st.session_state["price seen"] = st.session_state.get("price seen", {}), {quote.choice: quote.price}
    if st.button("Place the bet", type="primary"):
        if quote.choice not in seen:
            raise ArenaError("That price has just gone, and nothing was logged. Check the slip and try again.")
        bet = {field: getattr(quote, field) for field in ("game_id", "market", "subject", "side", "book")}
        line = None if pd.isna(quote.line) else quote.line
        pick = checked_pick(**bet, line=line, min_price=seen[quote.choice], stake=stake, rationale=note)
        with st.spinner("Placing it..."):
            st.session_state["pick made"] = pick_as(visit.arena, name.strip(), pick)[1]
        st.rerun()
    small_print("It is paper money, and a pick can't be taken back. The rails and the news apply as to any agent.")


def _choose(visit: Visit, quotes: pd.DataFrame) -> Any:
    """A game, then a bet on it, then a book: the best price among the user's own comes first."""
    games = dict(zip(quotes["game_id"], quotes["game"], strict=True))
    quotes = quotes[
        quotes["game_id"] == st.selectbox("Game to bet on", games, format_func=games.__getitem__, width=190)
    ]
    bets = quotes.sort_values("market", key=lambda markets: markets != "moneyline", kind="stable")["bet"].unique()
    quotes = quotes[quotes["bet"] == st.selectbox("Bet", bets, width=280)]
    quotes = quotes.assign(choice=quotes["game_id"] + quotes["bet"] + quotes["book"])
    books = {it.book: it for it in quotes.sort_values(["is_reachable", "price"], ascending=False).itertuples()}
    words = {book: f"{visit.price(it.price)} at {book_in_words(it)}" for book, it in books.items()}
    return books[st.selectbox("Price", books, format_func=words.__getitem__, width=230)]
