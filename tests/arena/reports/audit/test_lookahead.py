"""The audit passes honest code, and catches leaks that are planted in it."""

from datetime import UTC, date, datetime

import pandas as pd
import pytest

from arena.context import Arena
from arena.db.connection import connect
from arena.demo.league import simulate_league
from arena.demo.store import store_league
from arena.errors import ArenaError
from arena.facts.reader import read_facts
from arena.forecasts import fits
from arena.forecasts.inputs import season_features
from arena.reports.audit.lookahead import audit_lookahead
from arena.settings import Settings
from features.build import build_features
from features.past import Asked
from features.running_totals import RunningTotals, When

NOW = datetime(2025, 1, 1, tzinfo=UTC)
OPENING_DAY, STILL_SUSPENDED, DOUBLEHEADER = date(2024, 4, 1), date(2024, 4, 4), date(2024, 4, 8)


@pytest.fixture(scope="module")
def history(new_database):
    """A season to learn from, then ten days in which a game of 3 April ends on the 4th and the 8th has two."""
    with connect(url := new_database()) as conn:
        store_league(conn, simulate_league(seed=0, seasons=(2023, 2024)), datetime(2024, 4, 11, 11, tzinfo=UTC))
        conn.execute(
            """UPDATE games SET ended_on = '2024-04-04'
               WHERE game_id = (SELECT min(game_id) FROM games WHERE game_date = '2024-04-03' AND status = 'final');
               UPDATE games SET game_date = '2024-04-08', ended_on = '2024-04-08', game_number = 2,
                                starts_at = '2024-04-09T03:00Z'
               WHERE game_id = (SELECT min(game_id) FROM games WHERE game_date = '2024-04-09' AND status = 'final');
               UPDATE weather w SET stamp = 'late', known_at = late_at FROM games g WHERE g.game_id = w.game_id"""
        )
    return url


@pytest.fixture
def played(new_database, history):
    with connect(url := new_database(like=history)) as conn:
        yield Arena(Settings(database_url=url), conn, url, lambda: NOW)


def named(audited):
    return {day.day: {difference.name for difference in day.differences} for day in audited}


def test_honest_features_and_forecasts_are_rebuilt_exactly_on_the_hardest_days(played):
    audited = audit_lookahead(played)
    assert {day.chosen_for: day.day for day in audited if day.chosen_for != "chance"} == {
        "opening day": OPENING_DAY,
        "a suspended game was unfinished": STILL_SUSPENDED,
        "a doubleheader": DOUBLEHEADER,
    }
    assert [day.forecasts for day in audited if day.day == DOUBLEHEADER] == [14]
    assert [day.differences for day in audited] == [[]] * 4


def test_a_running_total_that_reads_a_day_ahead_is_caught(played, monkeypatch):
    honest = RunningTotals.read
    monkeypatch.setattr(
        RunningTotals, "read", lambda self, who, when: honest(self, who, When(when.second + 86400, when.day))
    )
    [names] = named(audit_lookahead(played, [2024], days=1)).values()
    assert {"home_rating", "away_starter_runs", "home_win_probability", "expected_total"} <= names
    assert "night_game" not in names


def test_a_suspended_game_that_counts_from_the_day_it_began_is_caught_on_that_day_alone(played, monkeypatch):
    honest = RunningTotals.__init__

    def by_game_date(self, owners, known):
        if known.day.any():  # results, and not announcements
            day_after = pd.Timestamp("2024-01-01T10:00") - pd.Timestamp("1900-01-01")
            known = When(known.second.clip(max=int(day_after.total_seconds()) + 86400 * known.day.clip(92)), known.day)
        honest(self, owners, known)

    monkeypatch.setattr(RunningTotals, "__init__", by_game_date)
    found = named(audit_lookahead(played, [2024], days=3))
    assert [day for day, names in found.items() if names] == [STILL_SUSPENDED]


def test_a_posted_lineup_that_is_shown_to_the_morning_is_caught(played, monkeypatch):
    honest = Asked.announced
    monkeypatch.setattr(
        Asked, "announced", lambda self, table: honest(self, table.assign(known_at=table["known_at"].dt.floor("D")))
    )
    [day] = audit_lookahead(played, [2024], days=1)
    assert {difference.window for difference in day.differences} == {"morning"}
    assert "home_lineup_against_expected" in named([day])[day.day]


def test_a_games_observed_weather_changes_its_late_inputs_and_none_of_its_morning_ones(played):
    def inputs():
        rows = season_features(played, 2024)
        return rows[rows["game_date"] == "2024-04-05"].set_index(["window", "game_id"]).sort_index()

    before = inputs()
    played.conn.execute(
        """UPDATE weather SET temperature_c = 41, wind_kph = 50, wind_out_kph = 50, roof_closed = NOT roof_closed
           WHERE game_id LIKE '2024-04-05%'"""
    )
    after = inputs()
    pd.testing.assert_frame_equal(before.loc["morning"], after.loc["morning"], check_exact=True)
    assert (before.loc["late", "roof_closed"] != after.loc["late", "roof_closed"]).all()


def test_a_morning_that_is_played_minutes_before_first_pitch_still_sees_nothing_observed(played):
    facts = read_facts(played.conn, [2023, 2024], NOW)
    games = facts.games[facts.games["game_date"] == "2024-04-05"]
    early, delayed, late = (
        build_features(facts, games.assign(moment=games[moment], window=window))
        for moment, window in [("morning_at", "morning"), ("late_at", "morning"), ("late_at", "late")]
    )
    pd.testing.assert_frame_equal(early, delayed, check_exact=True)
    assert not early["temperature_c"].equals(late["temperature_c"])


def test_observed_weather_that_is_dated_to_the_morning_is_caught(played):
    played.conn.execute("UPDATE weather w SET known_at = morning_at FROM games g WHERE g.game_id = w.game_id")
    [day] = audit_lookahead(played, [2024], days=1)
    assert {difference.window for difference in day.differences} == {"morning"}
    assert {"temperature_c", "wind_runs", "expected_total"} <= named([day])[day.day]


def test_a_fit_that_was_trained_on_the_games_it_forecasts_is_caught(played, monkeypatch):
    monkeypatch.setattr(fits, "refit_date", lambda day: date(day.year, 7, 1))
    leaked = {
        name + whose for name in ("home_win_probability", "expected_total") for whose in ("", " by market_memory")
    }
    assert named(audit_lookahead(played, [2024], days=1)) == {STILL_SUSPENDED: leaked}


def test_with_no_games_it_says_what_to_do(arena):
    with pytest.raises(ArenaError, match="No finished game of 2025 is loaded"):
        audit_lookahead(arena)
