import pytest


@pytest.mark.parametrize("command", ["settle", "tick"])
def test_the_demo_is_not_played_against_real_sources(cli, command):
    done = cli("--demo", command)
    assert done.returncode == 1
    assert "Leave out --demo" in done.stderr


def test_a_schedule_that_could_not_be_read_is_next_due_at_its_retry_and_not_tomorrow(cli):
    done = cli("tick", ARENA_NOW="2025-12-15T15:00Z")
    assert done.returncode == 1 and "Next: settle at 2025-12-15 15:15 UTC" in done.stderr
