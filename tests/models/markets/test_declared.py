"""A market is one file, and a bet is known by its subject."""

import os
import shutil
import subprocess
import sys

import pandas as pd
import psycopg
import pytest

from arena.facts.quotes import store_quotes
from models.markets.declared import MARKETS
from models.markets.offers import offers
from models.runs import chances
from tests.arena.reports.standings.logged import add_decision, insert
from tests.shared import ROOT

TOY = """
from scipy.stats import poisson

from models.markets.market import Market

MARKET = Market(
    words="the visitors' runs",
    pattern="visitors' runs",
    label="visitors' runs",
    keys={},
    sides=("over", "under"),
    lines=(0.5, 9.5),
    forecast="total",
    from_median=1,
    from_one_witness=1,
    chances=lambda rows, shape: (poisson.sf(rows.line, rows.total / 2), 0 * rows.total),
    implied=lambda rows: 2 * rows.line + 10 * (rows.probability - 0.5),
    score=lambda rows: rows.away_runs,
    is_void=lambda rows: rows.is_shortened,
    score_sql="g.away_runs",
    void_sql="g.is_shortened",
)
"""
PLAY = """
import sys

from streamlit.testing.v1 import AppTest

from agents.definition import Agent
from arena.db.connection import connect
from arena.db.migrate import migrate
from arena.reports.audit.regrade import audit_log
from arena.run.backtest import run_backtest
from tests.conftest import rehearsal
from tests.league import at

with connect(sys.argv[1]) as conn:
    migrate(conn)
    conn.execute('''INSERT INTO quotes SELECT game_id, book, 'visitors', 4.5, 1.95, 1.95, known_at, quoted_at, stamp, ''
                    FROM quotes WHERE market = 'total' AND game_id > '2025' ''')
    agent = Agent(name="toy", market="visitors", trust="learned", min_edge=-1, max_edge=1)
    run_backtest(at(rehearsal(conn, sys.argv[1]), 3), [2025], "toy", [agent])
    assert not [finding for finding in audit_log(conn) if finding.differences]
    [(game,)] = conn.execute("SELECT min(game_id) FROM decisions WHERE decision = 'pick'")

page = AppTest.from_string('''
from dashboard.screens.decision import show
from dashboard.visit import Visit
from arena.db.connection import connect
from tests.conftest import rehearsal
with connect(%r) as conn:
    show(Visit(rehearsal(conn, %r), False, 'american'))
''' % (sys.argv[1], sys.argv[1]), default_timeout=60)
page.query_params.update(run="toy", game=game, agent="toy")
assert not page.run().exception, page.exception
print(*(element.proto for element in page.main if hasattr(element, "proto")))
"""


@pytest.mark.starts_from("league_url")
def test_a_market_in_one_new_file_is_priced_graded_audited_and_shown(conn, database_url, tmp_path):
    shutil.copytree(ROOT / "models", tmp_path / "models")
    (tmp_path / "models/markets/declared/visitors.py").write_text(TOY)
    command, env = [sys.executable, "-c", PLAY, database_url], os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "4.5 visitors" in done.stdout and "(\u2212105)" in done.stdout
    picks = conn.execute(
        """SELECT (side = 'over') = (away_runs > 4), outcome, closing_probability, rationale
           FROM decision_log JOIN games USING (game_id) WHERE decision = 'pick'"""
    ).fetchall()
    assert {pick[:3] for pick in picks} == {(True, "won", 0.5), (False, "lost", 0.5)}
    assert all("4.5 visitors' runs" in pick[3] for pick in picks)


def quotes(**columns):
    now = pd.Timestamp("2025-06-01 15:00Z")
    row = {"game_id": "g", "book": "a", "market": "total", "line": 8.5, "first_price": 1.9, "second_price": 1.9}
    return pd.DataFrame(row | {"known_at": now, "quoted_at": now, "stamp": "fetched", "source": ""} | columns)


def test_an_unknown_market_is_an_error(conn):
    with pytest.raises(ValueError, match="no market 'f5_total'"):
        chances(0.5, 9, 9, "f5_total", 4.5)
    with pytest.raises(ValueError, match="no market 'f5_total'"):
        store_quotes(conn, quotes(market=["f5_total"]))
    with pytest.raises(ValueError, match="has a line"):
        store_quotes(conn, quotes(market=["moneyline"]))


def test_each_subject_has_its_own_prices(conn):
    both = quotes(subject=["CHC", "CIN"], first_price=[1.5, 2.5], second_price=[2.5, 1.5])
    assert [store_quotes(conn, each) for each in (both, both, quotes(subject=[None, None]))] == [2, 0, 1]
    turns = both[["game_id"]][:1].assign(window="morning", moment=both.known_at, scheduled_innings=9)
    turns = turns.assign(starts_at=turns.moment + pd.Timedelta(hours=5), home_win_probability=0.5, expected_total=9)
    overs = offers(turns, both, "a").query("is_first and not shopping")
    assert dict(zip(overs.subject, overs.market_probability, strict=True)) == {"CHC": 0.625, "CIN": 0.375}


def test_an_agent_decides_once_a_subject_and_only_a_tracked_bettor_bets_again(conn):
    game_id = add_decision(conn, "2025-06-01", outcome="won")
    insert(conn, "runs", run="tracked")

    def again(changes):
        copy = "SELECT (jsonb_populate_record(d, %s)).* FROM decisions d WHERE run = 'live' AND subject IS NULL"
        conn.execute(f"INSERT INTO decisions {copy}", [psycopg.types.json.Jsonb(changes)])

    for allowed in ({"subject": "CHC"}, {"run": "tracked"}, {"run": "tracked", "bet_number": 2}):
        again(allowed)
    for refused in ({}, {"subject": "CHC"}, {"bet_number": 2}):
        with pytest.raises(psycopg.IntegrityError):
            again(refused)
    void = {"agent": "ace", "game_id": game_id, "corrected_at": "2025-06-03", "outcome": "void", "profit_cents": 0}
    insert(conn, "corrections", run="live", subject="CHC", **void)
    insert(conn, "corrections", run="tracked", bet_number=2, **void)
    outcomes = conn.execute("SELECT outcome FROM ledger ORDER BY run, subject, bet_number").fetchall()
    assert outcomes == [("void",), ("won",), ("won",), ("void",)]


def test_a_props_close_may_be_90_minutes_old_and_a_game_lines_30():
    minutes = {name: market.close_within.seconds // 60 for name, market in MARKETS.items()}
    props = ["strikeouts", "first_five", "first_five_total", "team_total", "first_inning"]
    assert minutes == dict.fromkeys(["moneyline", "run_line", "total"], 30) | dict.fromkeys(props, 90)
