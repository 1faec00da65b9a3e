import pytest

from arena.reports.status import status
from tests.arena.run.day.played_day import PlayedDay

pytestmark = pytest.mark.starts_from("league_url")


def test_prices_that_fail_between_the_windows_are_tried_again_and_the_alert_clears(arena):
    def stopped():
        return [line.sentence for line in status(arena) if line.kind == "stopped"]

    with PlayedDay(arena) as day:
        day.tick("02T15:00")
        arena.conn.execute(
            "UPDATE source_states SET error = 'ESPN: down.', failed_at = %s WHERE source = 'ESPN'", [arena.now()]
        )
        assert "prices" not in day.tick("02T15:10") and "No source of prices" in stopped()[0]
        assert "prices" in day.tick("02T15:15") and stopped() == []
        assert "prices" not in day.tick("02T15:30")
