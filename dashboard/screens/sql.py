"""An editor over the views."""

from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from itertools import groupby
from typing import Any

import streamlit as st

from arena.db.reader import MAX_QUERY_CHARACTERS, MAX_ROWS, MAX_SECONDS, Answer, ViewColumn, run_query, view_columns
from arena.errors import ArenaError
from arena.plain_text import to_csv
from arena.reports.worked_queries import worked_queries
from dashboard import pickers
from dashboard.markup import Column, Markup, faint, heading, notice, small_print, table, tag, write
from dashboard.visit import Visit

SHOWN_ROWS, SHOWN_CHARACTERS = 200, 300


def show(visit: Visit) -> None:
    examples = worked_queries()
    example = pickers.choose("Start from a worked query", "example", list(examples), clears=["q"], width=340)
    query = st.query_params.get("q", examples[example])

    def submitted() -> None:
        st.query_params["q"] = st.session_state["editor"]

    with st.form("query", border=False):
        st.session_state["editor"] = query
        st.text_area("Query", key="editor", height=190, max_chars=MAX_QUERY_CHARACTERS)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.form_submit_button("Run", type="primary", on_click=submitted)
            small_print(f"One SELECT, read-only, for up to {MAX_SECONDS:g} s and {MAX_ROWS:,} rows.")
    try:
        _answer(visit, run_query(visit.arena, query))
    except ArenaError as error:
        notice(str(error), "bad")
    heading("The views")
    views = groupby(view_columns(visit.conn), lambda column: (column.view, column.view_meaning))
    write(*(_view(name, meaning, columns) for (name, meaning), columns in views))


def _view(name: str, meaning: str, columns: Iterable[ViewColumn]) -> Markup:
    lines = (tag("li", tag("code", column.column), " ", faint(column.type), " ", column.meaning) for column in columns)
    return tag("details", tag("summary", tag("code", name), " ", meaning), tag("ul", *lines), css="view")


def _answer(visit: Visit, answer: Answer) -> None:
    def cell(value: Any) -> object:
        if value is None:
            return faint("null")
        if isinstance(value, datetime) and value.tzinfo:
            return visit.moment(value)
        text = f"{value:.6g}" if isinstance(value, float) and abs(value) < 1e5 else str(value)
        return text[:SHOWN_CHARACTERS] + "…" * (len(text) > SHOWN_CHARACTERS)

    def column(place: int) -> Column:
        is_number = any(type(row[place]) in (int, float, Decimal) for row in shown)
        return Column(answer.columns[place], lambda row: cell(row[place]), "number" * is_number)

    shown = answer.rows[:SHOWN_ROWS]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        count = f"{len(answer.rows):,} row{'s' * (len(answer.rows) != 1)}"
        in_csv = f"these {len(answer.rows):,}, and not the rest" if answer.truncated else "them all"
        heading(count, f"The first {SHOWN_ROWS} are shown; the CSV has {in_csv}." * (len(answer.rows) > SHOWN_ROWS))
        # The mark at its start tells Excel that the file is UTF-8.
        csv = to_csv(answer.columns, answer.rows).encode("utf-8-sig")
        st.download_button("Download CSV", csv, "arena.csv", "text/csv", on_click="ignore")
    if answer.truncated:
        notice("The answer was cut at the page's limit. Narrow the query, or use `arena sql --csv`.", "warn")
    table(shown, [column(place) for place in range(len(answer.columns))], css="answer")
