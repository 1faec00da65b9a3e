import re

import pytest

from arena.context import open_arena
from arena.db.reader import run_query, view_columns
from arena.reports.worked_queries import worked_queries
from arena.settings import Settings
from tests.arena.reports.standings.logged import add_decision
from tests.shared import ROOT

MANUAL = (ROOT / "docs/sql.md").read_text("utf-8")


@pytest.fixture(scope="module")
def demo(demo_url):
    with open_arena(Settings(database_url=demo_url, arena_demo=True)) as arena:
        yield arena


def test_the_manual_prints_the_dozen_queries_that_the_page_offers_and_names_every_view(conn):
    assert dict(re.findall(r"### (.*)\n\n```sql\n([^`]*)\n```", MANUAL)) == worked_queries()
    assert len(worked_queries()) == 12
    assert {column.view for column in view_columns(conn) if f"`{column.view}`" not in MANUAL} == set()


@pytest.mark.parametrize("title", worked_queries())
def test_a_worked_query_has_an_answer_on_the_demo(demo, title):
    answer = run_query(demo, worked_queries()[title])
    assert answer.rows and not answer.truncated
    assert all(any(value is not None for value in column) for column in zip(*answer.rows, strict=True))


def test_the_worked_queries_leave_out_skips_and_back_calculated_history(arena):
    add_decision(arena.conn, "2025-06-01", stake=10, price=1.5, market_probability=0.64)
    add_decision(arena.conn, "2025-06-02", stake=40, outcome="lost")
    add_decision(arena.conn, "2025-06-03", stake=0)
    add_decision(arena.conn, "2025-05-01", stake=500, back_calculated=True)
    answers = {title: run_query(arena, query).rows for title, query in worked_queries().items()}
    assert answers["Profit by season"] == [("live", "ace", 2025, 2, -35)]
    assert answers["Favourites against underdogs"] == [("live", "favourite", 1, 50), ("live", "underdog", 1, -100)]
    assert answers["The best and worst clubs to back"] == [("live", "CHC", 2, -35)]
