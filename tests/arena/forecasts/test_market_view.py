"""The record of past prices from which trust is learned."""

import pytest

from arena.forecasts.market_view import _record
from tests.league import at

pytestmark = pytest.mark.starts_from("league_url")

IMPORT = "INSERT INTO imported_forecasts SELECT 'mine', game_id, %s, false, %s, NULL, 'mine.csv' FROM games"


def test_forecasts_imported_again_replace_those_in_the_record(arena):
    for hours, chance in enumerate([0.6, 0.4]):
        arena.conn.execute(IMPORT, [at(arena, 3, hours).now(), chance])
        said = _record(arena, 2025, "mine", with_opens=False)["model_moneyline"].dropna()
        assert len(said) > 10 and said.to_numpy() == pytest.approx(chance)
