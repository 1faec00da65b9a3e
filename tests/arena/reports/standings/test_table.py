from datetime import date, timedelta

import numpy as np
import pytest
from scipy import stats

from agents.definition import Agent
from arena.errors import ArenaError
from arena.reports.standings.runs import find_run
from arena.reports.standings.table import footnotes, price_note, standings, summary
from arena.research.tried import count_trials
from memory.frames import read_frame
from memory.log import agent_versions
from models.stats import confidence_sequence
from tests.arena.reports.standings.logged import add_decision, insert


def play_days(conn, clvs, first=date(2024, 4, 1), **changes):
    """A row of `clvs` is a day's picks."""
    with conn.transaction():
        for day, picks in enumerate(clvs):
            for number, clv in enumerate(picks):
                add_decision(conn, first + timedelta(day), number, clv=float(clv), **changes)


def clvs(mean, days=25, seed=0):
    return np.random.default_rng(seed).normal(mean, 0.06, (days, 5))


def test_every_column_of_a_small_record_matches_pencil_and_paper(conn):
    close = {"closing_probability": 0.5, "closing_profit_cents": 10000}
    add_decision(conn, "2025-06-01", 1, stake=100, price=2.5, clv=0.25, **close)
    add_decision(conn, "2025-06-02", 1, stake=200, outcome="lost", clv=-0.05, closing_profit_cents=-20000,
                 closing_probability=0.475)  # fmt: skip
    add_decision(conn, "2025-06-02", 2, stake=50, outcome="push")
    add_decision(conn, "2025-06-03", 1, stake=30, outcome="lost")
    add_decision(conn, "2025-06-03", 2, stake=70, outcome="void")
    add_decision(conn, "2025-06-04", 1, stake=90, outcome=None)
    add_decision(conn, "2025-06-04", 2, stake=0, clv=0.9)
    (row,) = standings(conn).itertuples()
    assert (row.bankroll, row.profit, row.staked, row.flat_profit) == (920, -80, 380, -5)
    assert (row.picks, row.skips, row.won, row.lost, row.pushed) == (6, 1, 1, 2, 1)
    assert (row.roi, row.roi_at_close, row.clv) == pytest.approx((-80 / 380, -100 / 300, 0.1))
    assert (row.line_move, row.closing_coverage, row.worst_drawdown) == pytest.approx((0.0075, 0.5, 230 / 1150))
    assert (row.verdict, row.judged_on) == ("too early to tell", "clv")
    assert np.isnan(row.clv_high)


def test_the_plain_interval_is_students_on_the_days(conn):
    played = clvs(0.01, days=8)
    play_days(conn, played)
    daily = played.mean(axis=1)
    row = standings(conn).iloc[0]
    expected = stats.t.interval(0.95, 7, daily.mean(), stats.sem(daily))
    assert (row.clv_low, row.clv_high) == pytest.approx(expected, abs=1e-4)


def test_the_verdicts_interval_is_the_simulated_confidence_sequence_on_every_day(conn):
    rng = np.random.default_rng(4)
    played = [rng.normal(0.02, 0.06, bets) for bets in rng.integers(1, 11, 30)]
    play_days(conn, played)
    add_decision(conn, "2024-04-01", agent="rival")
    bounds = confidence_sequence([day.sum() for day in played], [len(day) for day in played], tried=2)
    lows = [standings(conn, last_day=date(2024, 4, 1 + day)).set_index("agent").evidence_low.ace for day in range(30)]
    assert np.isfinite(bounds.low).sum() > 5
    assert np.nan_to_num(lows, nan=-np.inf) == pytest.approx(bounds.low)


def test_the_verdict_follows_clv_and_not_profit(conn):
    play_days(conn, clvs(0.04), agent="unlucky", outcome="lost", stake=1)
    play_days(conn, clvs(-0.04), agent="lucky")
    play_days(conn, clvs(0.0), agent="middling")
    table = standings(conn, order="clv")
    assert list(zip(table.agent, table.verdict, strict=True)) == [
        ("unlucky", "beating the market"),
        ("middling", "too early to tell"),
        ("lucky", "losing to the market"),
    ]
    assert standings(conn).agent.iloc[-1] == "unlucky"
    assert summary(table) == "1 of 3 agents beating the market; 1 losing to it, 1 too early to tell."


def test_a_late_agent_is_judged_on_returns_and_a_streak_on_favourites_does_not_crown_it(conn):
    play_days(conn, clvs(-0.04), decision_window="late", price=1.02)
    table = standings(conn)
    expected = confidence_sequence(np.full(25, 0.1), 5, least_variances=0.1).low[-1]
    assert (table.judged_on[0], table.verdict[0]) == ("returns", "too early to tell")
    assert table.evidence_low[0] == pytest.approx(expected)
    assert "Judged on returns" in footnotes(table)[-1]


def test_the_bankroll_starts_again_each_season_while_evidence_adds_up(conn):
    play_days(conn, clvs(0.05, days=12), first=date(2024, 4, 1))
    play_days(conn, clvs(0.05, days=12, seed=1), first=date(2025, 4, 1), outcome="lost", stake=1)
    whole, second = standings(conn).iloc[0], standings(conn, first_day=date(2025, 1, 1)).iloc[0]
    first = standings(conn, last_day=date(2024, 12, 31)).iloc[0]
    assert (whole.bankroll, whole.profit, whole.worst_drawdown) == pytest.approx((940, 540, 0.06))
    assert (first.bankroll, first.verdict) == (1600, "too early to tell")
    assert (second.picks, second.evidence_bets, second.verdict) == (60, 120, "beating the market")


def test_a_backtest_answers_for_every_version_ever_saved_and_live_for_those_that_played(conn):
    for version in range(1, 8):
        agent_versions(conn, [Agent(name="ace", stake=version)])
    add_decision(conn, "2025-06-01", agent_version=6)
    add_decision(conn, "2025-06-02", agent_version=7)
    add_decision(conn, "2025-06-02", agent_version=7, run="past")
    assert (standings(conn, "live").tried[0], standings(conn, "past").tried[0]) == (2, 7)


def test_trials_on_a_backtests_seasons_make_its_verdict_stricter_and_the_same_rules_count_once(conn):
    play_days(conn, clvs(0.025), run="past")
    add_decision(conn, "2024-06-01")
    agent_versions(conn, [Agent(name="ace", stake=1)])
    grid = [Agent(name="winner", stake=1 + cents / 100) for cents in range(2000)]
    count_trials(conn, grid, [2022, 2023])
    assert standings(conn, "past").loc[0, ["tried", "verdict"]].tolist() == [1, "beating the market"]
    count_trials(conn, grid, [2023, 2024])
    count_trials(conn, grid[:50], [2024])
    count_trials(conn, grid[:50], [2024])
    assert standings(conn, "past").loc[0, ["tried", "verdict"]].tolist() == [2000, "too early to tell"]
    assert standings(conn, "live").tried[0] == 1


def test_back_calculated_history_is_in_no_column_but_its_own(conn):
    play_days(conn, clvs(0.2), back_calculated=True)
    add_decision(conn, "2024-06-01", outcome="lost", clv=-0.01)
    add_decision(conn, "2024-06-01", agent="newcomer", back_calculated=True)
    table = standings(conn)
    ace, newcomer = table.set_index("agent").loc["ace"], table.set_index("agent").loc["newcomer"]
    assert (ace.bankroll, ace.picks, ace.clv, ace.verdict) == (990, 1, -0.01, "too early to tell")
    assert (ace.back_calculated_picks, ace.back_calculated_profit) == (125, 1250)
    assert (newcomer.bankroll, newcomer.picks, newcomer.back_calculated_picks) == (1000, 0, 1)
    assert "ace (125 picks, +1,250.00 dollars)" in footnotes(table)[-1]


def test_a_corrected_score_moves_the_standings(conn):
    game_id = add_decision(conn, "2025-06-01")
    correction = {"corrected_at": "2025-06-03", "outcome": "lost", "profit_cents": -1000}
    insert(conn, "corrections", run="live", agent="ace", game_id=game_id, **correction)
    assert standings(conn).loc[0, ["bankroll", "won", "lost"]].tolist() == [990, 0, 1]


def test_a_what_if_gets_no_verdict_however_well_it_did(conn):
    insert(conn, "runs", run="past", on_archives=True)
    play_days(conn, clvs(0.05), run="past")
    query = "SELECT picks, num_nonnulls(verdict, judged_on, evidence_bets, evidence_low, evidence_high) FROM standings"
    assert conn.execute(query).fetchall() == [(125, 0)]
    table = standings(conn)
    assert "the market" not in summary(table) and "gets no verdict" in price_note(table)
    assert not any("verdict" in note for note in footnotes(table))


def test_without_closes_all_are_judged_on_returns_and_only_a_backtest_is_told_to_import(conn):
    for run in ("past", "live"):
        add_decision(conn, "2019-06-01", run=run)
        add_decision(conn, "2019-06-01", run=run, agent="idle", stake=0)
    past, live = standings(conn, "past"), standings(conn, "live")
    assert past.judged_on.tolist() == ["returns", "returns"]
    assert ["arena import" in price_note(table) for table in (past, live)] == [True, False]


def test_the_view_gives_the_same_rows(conn):
    play_days(conn, clvs(0.05), run="past")
    add_decision(conn, "2025-06-01")
    assert read_frame(conn, "SELECT * FROM standings WHERE run = 'past'").equals(standings(conn, "past"))


def test_the_default_run_is_live_or_the_latest_while_that_is_empty(conn):
    assert find_run(conn) is None
    add_decision(conn, "2019-06-01", run="older")
    add_decision(conn, "2018-06-01", run="newer")
    assert (find_run(conn).name, find_run(conn, "live")) == ("newer", None)
    add_decision(conn, "2025-06-01")
    assert find_run(conn).name == "live"
    with pytest.raises(ArenaError, match=r"no run named 'oldr'\. Choose from: live, newer, older"):
        find_run(conn, "oldr")


def test_a_note_says_whom_caps_held_back_and_whom_they_stopped(conn):
    for agent, days in {"free": "pp", "held": "cpp", "broke": "pcc"}.items():
        for day, what in enumerate(days, 1):
            refused = {"stake": 0, "reason": "stake_cap"} if what == "c" else {}
            add_decision(conn, f"2025-07-0{day}", 1, agent=agent, **refused)
    table = standings(conn)
    assert table.set_index("agent").capped_bets.to_dict() == {"free": 0, "held": 1, "broke": 2}
    stopped, held = (note for note in footnotes(table) if "refused" in note)
    assert stopped.endswith(": broke (2 refused; no bet after 2025-07-01 that season).")
    assert held.endswith(": held (1 of 3).")
