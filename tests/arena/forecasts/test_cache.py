"""A season's stored frames grow by the games that end, and always equal what one pass would make."""

import pandas as pd
import pytest

from arena.facts.reader import read_quotes
from arena.forecasts import inputs
from arena.forecasts.market_view import _record
from arena.forecasts.walk_forward import past_for
from models.forecaster import HOUSE
from tests.league import at, todays_games

pytestmark = pytest.mark.starts_from("three_days_url")


@pytest.fixture
def built(monkeypatch):
    """The days whose features were worked out for a season's frame."""
    days, build = set(), inputs.build_features

    def watched(facts, asks):
        days.update(asks["game_date"].dt.strftime("%m-%d"))
        return build(facts, asks)

    monkeypatch.setattr(inputs, "build_features", watched)
    return days


def frames(arena):
    closes = past_for(arena, "market_memory", 2025, arena.now()).closes()
    return inputs.season_features(arena, 2025), closes, _record(arena, 2025, HOUSE, False)


def assert_as_if_made_at_once(arena, grown):
    arena.conn.execute("DELETE FROM cache WHERE name LIKE '% 2025%'")
    for kept, plain in zip(grown, frames(arena), strict=True):
        pd.testing.assert_frame_equal(kept, plain, check_exact=True, check_dtype=False)


def test_only_the_new_days_are_made_whether_priced_unpriced_or_rained_out(arena, built):
    unpriced, rained_out = todays_games(at(arena, 4)), todays_games(at(arena, 5))
    assert len(read_quotes(arena.conn, arena.now(), game_ids=unpriced))
    arena.conn.execute("DELETE FROM quotes WHERE game_id = ANY(%s)", [unpriced])
    arena.conn.execute(
        """UPDATE games SET (status, home_runs, away_runs, innings, ended_on)
           = ('postponed', NULL, NULL, NULL, NULL) WHERE game_id = ANY(%s)""",
        [rained_out],
    )
    frames(at(arena, 3))
    for day in range(4, 8):
        built.clear()
        grown = frames(at(arena, day))
        assert built == {f"04-{day:02}"}
    assert_as_if_made_at_once(arena, grown)


def test_a_corrected_score_or_price_and_an_earlier_clock_leave_nothing_stale(arena):
    frames(at(arena, 2))
    arena.conn.execute("UPDATE games SET home_runs = home_runs + 9 WHERE game_date = '2025-04-01'")
    assert_as_if_made_at_once(arena, frames(at(arena, 3)))
    arena.conn.execute(
        "UPDATE quotes SET first_price = first_price + 0.01 WHERE game_id BETWEEN '2025' AND '2025-04-02'"
    )
    assert_as_if_made_at_once(arena, frames(at(arena, 4)))
    assert_as_if_made_at_once(arena, frames(at(arena, 2)))
