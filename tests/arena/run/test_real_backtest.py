"""The 2018-19 backtest on the real archives, as the what-if at their opening prices, and 2019 at the close."""

import numpy as np
import pytest

from arena.db.connection import connect
from arena.reports.audit.regrade import audit_log
from arena.reports.standings.table import BEATING, standings
from arena.roster.entrants import current_roster
from arena.run.backtest import delete_backtest, run_backtest
from tests.conftest import rehearsal
from tests.league import ON_A_PRICED_GAME, ON_ANY_GAME


@pytest.fixture
def log(backtested_url):
    with connect(backtested_url) as conn:
        yield conn


def test_every_agent_decides_every_game(log):
    query = """SELECT count(*), min(n), max(n), max(with_challengers) FROM (
        SELECT count(*) FILTER (WHERE NOT is_challenger) AS n, count(*) AS with_challengers
        FROM decision_log GROUP BY game_id) games"""
    assert log.execute(query).fetchall() == [(2_431 + 2_429, ON_ANY_GAME, ON_ANY_GAME, ON_A_PRICED_GAME)]


def test_the_model_is_about_as_good_as_the_opening_line_and_not_too_good_to_be_true(log):
    games = log.execute(
        """SELECT outcome = 'won', home_win_probability, market_probability, closing_probability
           FROM decision_log JOIN prediction_log USING (run, game_id, decision_window)
           WHERE agent = 'home' AND outcome IN ('won', 'lost') AND closing_probability IS NOT NULL"""
    )
    won, *chances = np.array(games.fetchall(), float).T
    model, opening, close = (-np.log(np.where(won, chance, 1 - chance)).mean() for chance in chances)
    assert len(won) > 4_800 and close < model < opening + 0.001


def test_the_controls_lose_about_the_vig(log):
    """Over two seasons a return has a standard error of 1.4%."""
    query = "SELECT (sum(profit) / sum(stake))::float, avg(clv) FROM decision_log WHERE is_control GROUP BY agent"
    assert log.execute(query).fetchall() == [(pytest.approx(-0.034, abs=0.03), pytest.approx(-0.034, abs=0.004))] * 3


def test_the_audit_finds_nothing(log):
    assert [finding for finding in audit_log(log) if finding.differences] == []


def test_the_default_backtest_crowns_nobody_and_its_controls_pay_the_vig(log, backtested_url):
    arena = rehearsal(log, backtested_url)
    run_backtest(arena, [2019], "close", current_roster(arena))
    try:
        table = standings(log, "close")
        [(vig,)] = log.execute(
            "SELECT avg(1 - price * market_probability) FROM decisions WHERE run = 'close' AND is_control"
        )
    finally:
        delete_backtest(arena, "close")
    assert table.verdict.notna().all() and BEATING not in set(table.verdict) and table.clv.isna().all()
    controls = table[table.is_control]
    assert controls.picks.min() > 2_400 and 0.015 < vig < 0.035
    assert controls.roi.mean() == pytest.approx(-vig, abs=0.025) and controls.profit.sum() < 0
