"""What is summed ahead of time equals plain SQL over the log, whatever happens to the log."""

import random
from datetime import UTC, date, datetime, timedelta

import pandas as pd
import pytest

from arena.db.backup import backup, restore
from arena.db.connection import connect
from arena.db.season_sums import sum_seasons
from arena.db.visitors import as_visitor
from arena.reports import agent
from arena.reports.curves import bankroll_curves
from arena.reports.entrants import versions
from arena.reports.standings.overlap import read_overlap
from arena.reports.standings.runs import Period
from arena.reports.standings.table import standings
from memory.frames import read_frame
from tests.arena.reports.standings.logged import add_decision, add_game, insert

PERIODS = [Period("live"), Period("live").in_season(2023), Period("live", date(2022, 6, 4), date(2024, 6, 3))]
GAME = "2023-06-02-CIN-CHC-1"
PLAIN = """
    SELECT agent, count(*) FILTER (WHERE decision = 'pick') AS picks,
           count(*) FILTER (WHERE decision = 'skip') AS skips,
           count(*) FILTER (WHERE is_graded AND outcome = 'won') AS won, sum(profit) AS profit,
           sum(profit) / sum(stake) FILTER (WHERE is_graded) AS roi, avg(clv) FILTER (WHERE is_graded) AS clv
    FROM decision_log, LATERAL (SELECT decision = 'pick' AND outcome <> 'void' AS is_graded) bet
    WHERE run = %(run)s AND game_date BETWEEN %(first_day)s AND %(last_day)s AND NOT back_calculated
    GROUP BY agent ORDER BY agent"""


@pytest.fixture
def log(conn):
    chance = random.Random(1)
    with conn.transaction():
        for season in (2022, 2023, 2024):
            for day in (date(season, 6, 1) + timedelta(days) for days in range(6)):
                for name in ("ace", "bo"):
                    add_decision(
                        conn,
                        day,
                        agent=name,
                        stake=chance.choice([0, 10, 25]),
                        outcome=chance.choice(["won", "won", "lost", "lost", "push", "void"]),
                        price=chance.uniform(1.4, 3.2),
                        side=chance.choice(["home", "away"]),
                        clv=chance.choice([None, chance.gauss(0, 0.05), chance.gauss(0, 0.05)]),
                        back_calculated=name == "bo" and day < date(2022, 6, 3),
                    )
        add_decision(conn, "2023-06-02", agent="cy", outcome=None)
        add_game(conn, "2025-06-01")
    sum_seasons(conn)
    return conn


def summed(conn):
    return [season for (season,) in conn.execute("SELECT seasons_between('live', '-infinity', 'infinity', true)")]


def reports(conn):
    for period in PERIODS:
        yield standings(conn, *vars(period).values())
        yield from vars(read_overlap(conn, period)).values()
        yield bankroll_curves(conn, period)
        yield from (
            report(conn, period, "ace") for report in (agent.splits, agent.skip_reasons, agent.good_bets_passed)
        )
    yield pd.DataFrame(versions(conn, "live", "ace"))


def assert_equal_to_the_log(conn):
    for period in PERIODS:
        plain = read_frame(conn, PLAIN, vars(period)).fillna({"profit": 0})
        table = standings(conn, *vars(period).values()).sort_values("agent", ignore_index=True)
        pd.testing.assert_frame_equal(table[plain.columns], plain, rtol=1e-12)
    with_sums = list(reports(conn))
    with conn.transaction(force_rollback=True):
        conn.execute("DELETE FROM summed_seasons")
        for got, expected in zip(with_sums, reports(conn), strict=True):
            pd.testing.assert_frame_equal(got, expected, rtol=1e-12)


def test_sums_equal_the_log_and_a_change_to_it_puts_its_season_aside_until_it_is_summed_again(log):
    corrected = {"run": "live", "agent": "cy", "game_id": GAME, "corrected_at": "2025-01-01", "cause": "result"}
    changes = [
        lambda: log.execute(
            "UPDATE decisions SET (settled_at, outcome, profit_cents) = (now(), 'won', 1000) WHERE agent = 'cy'"
        ),
        lambda: insert(log, "corrections", **corrected, outcome="lost", profit_cents=-1000, clv=0.1),
        lambda: add_decision(log, "2023-06-03", agent="cy"),
        lambda: log.execute("UPDATE games SET game_date = '2023-07-01' WHERE game_id = %s", [GAME]),
    ]
    for change in changes:
        assert sorted(summed(log)) == [2022, 2023, 2024]
        change()
        assert sorted(summed(log)) == [2022, 2024]
        sum_seasons(log)
    assert_equal_to_the_log(log)
    insert(log, "corrections", **corrected, outcome="void", profit_cents=0)
    assert_equal_to_the_log(log)


def test_only_the_agents_whose_decisions_changed_are_summed_again(log):
    rows = "SELECT DISTINCT agent, xmin::text FROM season_records WHERE season = 2023"
    before = set(log.execute(rows))
    corrected = {"run": "live", "agent": "ace", "game_id": GAME, "corrected_at": "2025-01-01", "cause": "result"}
    insert(log, "corrections", **corrected, outcome="void", profit_cents=0)
    add_decision(log, "2023-06-03", agent="cy", outcome="won")
    sum_seasons(log)
    assert {agent for agent, _ in before & set(log.execute(rows))} == {"bo"}
    assert_equal_to_the_log(log)

    add_decision(log, "2023-06-02", run="old", outcome="won")
    sum_seasons(log)
    log.execute("DELETE FROM decisions WHERE run = 'old'")
    sum_seasons(log)
    assert log.execute("SELECT FROM season_tallies WHERE run = 'old'").fetchall() == []


def test_a_change_that_is_committed_after_the_summing_is_not_missed(log, database_url):
    log.execute("DELETE FROM summed_seasons")
    with connect(database_url) as other, other.transaction():
        add_decision(other, "2023-06-03", agent="late")
        sum_seasons(log)
    assert standings(log).set_index("agent").picks["late"] == 1


def test_a_deleted_run_leaves_no_sums_for_the_next_of_its_name(log):
    add_decision(log, "2023-06-02", run="old", outcome="won")
    sum_seasons(log)
    log.execute("DELETE FROM runs WHERE run = 'old'")
    add_decision(log, "2022-06-02", run="old", outcome="lost")
    assert standings(log, "old").profit.tolist() == [-10]


def test_sums_do_not_show_a_visitor_a_members_pick_before_first_pitch(log, arena):
    insert(log, "invites", agent="cy", token_hash=b"1", invited_at="2022-01-01")
    add_decision(log, "2024-06-09", agent="cy", outcome=None)
    sum_seasons(log)
    arena.settings.arena_now = datetime(2024, 6, 9, 16, tzinfo=UTC)
    assert standings(log).set_index("agent").picks["cy"] == 2
    with as_visitor(arena):
        assert standings(log).set_index("agent").picks["cy"] == 1
        assert sorted(summed(log)) == [2022, 2023]


def test_a_restored_backup_has_its_sums_and_knows_which_are_out_of_date(log, new_database, tmp_path):
    add_decision(log, "2023-06-03", agent="cy")
    backup(log, tmp_path / "arena.zip")
    with connect(new_database()) as restored:
        restore(restored, tmp_path / "arena.zip")
        assert sorted(summed(restored)) == [2022, 2024]
        pd.testing.assert_frame_equal(standings(restored), standings(log))
