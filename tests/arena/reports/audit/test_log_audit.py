import pytest

from arena.reports.audit.decision_rounds import audit_days, live_days
from arena.reports.audit.regrade import audit_log

pytestmark = pytest.mark.starts_from("three_days_url")
A_WIN = "(agent, game_id) = (SELECT agent, game_id FROM decisions WHERE outcome = 'won' AND stake_cents > 0 LIMIT 1)"
A_SKIP = "(agent, game_id) = (SELECT agent, game_id FROM decisions WHERE reason = 'no_edge' LIMIT 1)"


def failed(arena):
    findings = [*audit_log(arena.conn), audit_days(arena, live_days(arena))]
    return {finding.check.split()[0] for finding in findings if finding.differences}


def tamper(arena, statement):
    arena.conn.execute(f"ALTER TABLE decisions DISABLE TRIGGER only_added_to; {statement}")


def test_an_honest_log_is_clean(arena):
    assert len(live_days(arena)) == 3
    assert failed(arena) == set()


@pytest.mark.parametrize(
    ("statement", "caught_by"),
    [
        (f"UPDATE decisions SET outcome = 'lost' WHERE {A_WIN}", {"Outcomes"}),
        (f"UPDATE decisions SET profit_cents = profit_cents + 1 WHERE {A_WIN}", {"Profits", "Bankrolls"}),
        (f"UPDATE decisions SET decided_at = decided_at + '1 day' WHERE {A_WIN}", {"No"}),
        (f"UPDATE decisions SET book = 'nowhere' WHERE {A_WIN}", {"Each", "The"}),
        (f"UPDATE decisions SET reason = 'filtered' WHERE {A_SKIP}", {"The"}),
        (f"DELETE FROM decisions WHERE {A_SKIP}", {"The"}),
        ("UPDATE predictions SET trained_through = '2025-04-02'", {"Each"}),
    ],
)
def test_a_tampered_row_is_caught(arena, statement, caught_by):
    tamper(arena, statement)
    assert failed(arena) == caught_by


def test_the_command_fails_on_a_difference_and_names_the_row(arena, cli):
    assert cli("audit").returncode == 0
    tamper(arena, "UPDATE decisions SET profit_cents = 999 WHERE agent = 'home' AND game_id LIKE '2025-04-01%'")
    done = cli("audit")
    assert done.returncode == 1
    assert "live home 2025-04-01" in done.stdout


def skip_a_later_game(arena, reason, decided_at):
    """As release 0.2.0 did, on the word of one empty reply or of the clock alone."""
    arena.conn.execute(
        """INSERT INTO decisions (run, agent, game_id, agent_version, is_control, decision_window, decided_at, decision,
                                  reason, rationale, market, sized_cents, stake_before_news_cents, stake_cents)
           SELECT 'live', 'home', min(game_id), 1, true, 'late', %s, 'skip', %s, '', 'moneyline', 0, 0, 0
           FROM games WHERE game_date = '2025-04-20' AND status = 'final'""",
        [decided_at, reason],
    )


def ran_settle(arena, moment, summary=""):
    insert = "INSERT INTO jobs (job, started_at, seconds, summary) VALUES ('settle', %s, 1, %s)"
    arena.conn.execute(insert, [moment, summary])


def wrong(arena):
    return " | ".join(finding.examples for finding in audit_log(arena.conn) if finding.differences)


def test_games_that_an_empty_reply_called_off_are_caught_before_and_after_they_are_listed_again(arena):
    skip_a_later_game(arena, "called_off", "2025-04-20T11:00Z")
    assert wrong(arena).endswith("is final, yet is logged as called off")
    arena.conn.execute(
        "UPDATE games SET status = 'cancelled', status_seen_at = '2025-04-20T11:00Z' WHERE game_date = '2025-04-20'"
    )
    assert wrong(arena) == ""
    ran_settle(arena, "2025-04-20T11:00Z", "Schedule for 2025-04-17 to 2025-04-21: no games, 6 no longer listed")
    assert wrong(arena).endswith("was cancelled by a schedule that listed no games at all")


@pytest.mark.parametrize("since", ["UPDATE games SET status = 'scheduled' WHERE game_date = '2025-04-20'", None])
def test_games_that_a_clock_running_ahead_marked_missed_are_caught_even_once_they_are_played(arena, since):
    ran_settle(arena, "2025-05-04T15:00Z")
    skip_a_later_game(arena, "missed", "2025-05-04T15:00Z")
    assert wrong(arena) == ""
    arena.conn.execute(since) if since else ran_settle(arena, "2025-04-04T16:00Z")
    assert wrong(arena).endswith("was logged as missed before it began")
