"""The 2018-19 backtest on the real archives, as the what-if at their opening prices."""

import numpy as np
import pytest

from arena.db.connection import connect
from arena.reports.audit.regrade import audit_log


@pytest.fixture
def log(backtested_url):
    with connect(backtested_url) as conn:
        yield conn


def test_every_agent_decides_every_game(log):
    query = "SELECT count(*), min(n), max(n) FROM (SELECT count(*) AS n FROM decision_log GROUP BY game_id) games"
    assert log.execute(query).fetchall() == [(2_431 + 2_429, 15, 15)]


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
