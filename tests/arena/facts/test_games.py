from datetime import UTC, date, datetime

import pandas as pd

from arena.facts.games import store_games
from arena.facts.pregame import store_rosters, store_starters, store_weather

DAY = pd.Timestamp("2025-06-01")


def at(hour, minute=0):
    return datetime(2025, 6, 1, hour, minute, tzinfo=UTC)


def game(**changes):
    usual = {"season": 2025, "game_date": DAY, "game_number": 1, "starts_at": at(18), "home": "CHC", "away": "CIN"}
    return usual | {"is_night": False, "status": "scheduled"} | changes


def final(home_runs, away_runs, **changes):
    return game(**{"status": "final", "home_runs": home_runs, "away_runs": away_runs, "ended_on": DAY} | changes)


def store(conn, *games):
    return store_games(conn, pd.DataFrame(games)).tolist()


def rows(conn, columns):
    return conn.execute(f"SELECT {columns} FROM games ORDER BY game_id").fetchall()


def test_a_game_from_both_sources_is_one_row_with_both_ids_and_the_real_start(conn):
    first = store(conn, final(7, 3, retrosheet_id="CHN202506010", starts_at=at(17), start_is_estimate=True))
    second = store(conn, final(7, 3, mlb_pk=1, starts_at=at(18, 20)))
    store(conn, final(7, 3, retrosheet_id="CHN202506010", starts_at=at(17), start_is_estimate=True))
    assert first == second == ["2025-06-01-CIN-CHC-1"]
    assert rows(conn, "mlb_pk, retrosheet_id, starts_at, start_is_estimate") == [(1, "CHN202506010", at(18, 20), False)]


def test_storing_the_same_games_again_touches_no_row(conn):
    games = [final(7, 3, mlb_pk=1, status_seen_at=at(21), innings=9), game(mlb_pk=2, game_number=2)]
    store(conn, *games)
    versions = rows(conn, "xmin::text")
    store(conn, games[0] | {"status_seen_at": at(23)}, games[1])
    assert rows(conn, "xmin::text") == versions


def test_a_final_is_never_downgraded_but_a_corrected_score_is_taken(conn):
    store(conn, final(7, 3, mlb_pk=1, status_seen_at=at(21)))
    store(conn, game(mlb_pk=1, status="live", status_seen_at=at(22)))
    assert rows(conn, "status, home_runs, status_seen_at") == [("final", 7, at(21))]
    store(conn, final(6, 3, mlb_pk=1, status_seen_at=at(23)))
    assert rows(conn, "status, home_runs, status_seen_at") == [("final", 6, at(23))]


def test_a_doubleheader_that_the_sources_number_differently_is_matched_by_score(conn):
    store(conn, final(1, 0, mlb_pk=1), final(2, 9, mlb_pk=2, game_number=2))
    store(conn, final(2, 9, retrosheet_id="first"), final(1, 0, retrosheet_id="second", game_number=2))
    assert rows(conn, "mlb_pk, retrosheet_id, home_runs") == [(1, "second", 1), (2, "first", 2)]


def test_a_make_up_put_ahead_of_a_stored_game_leaves_that_games_id_alone(conn):
    (original,) = store(conn, game(mlb_pk=1))
    ids = store(conn, game(mlb_pk=2), game(mlb_pk=1, game_number=2))
    assert ids == ["2025-06-01-CIN-CHC-2", original]
    assert rows(conn, "mlb_pk, game_number") == [(1, 2), (2, 1)]


def test_history_does_not_land_on_a_postponed_game_of_the_same_day(conn):
    store(conn, game(mlb_pk=1, status="postponed"), final(4, 2, mlb_pk=2, game_number=2))
    store(conn, final(4, 2, retrosheet_id="CHN202506010"))
    assert rows(conn, "status, retrosheet_id") == [("postponed", None), ("final", "CHN202506010")]


def test_sides_that_one_source_reverses_stay_as_first_stored(conn):
    store(conn, final(7, 3, mlb_pk=1))
    store(conn, final(3, 7, retrosheet_id="CIN202506010", home="CIN", away="CHC"))
    assert rows(conn, "home, home_runs, retrosheet_id") == [("CHC", 7, "CIN202506010")]


def test_a_listing_that_lacks_the_day_of_resumption_does_not_make_the_result_known_sooner(conn):
    store(conn, final(7, 3, mlb_pk=1, ended_on=pd.Timestamp("2025-06-03")))
    store(conn, final(7, 3, mlb_pk=1))
    assert rows(conn, "ended_on") == [(date(2025, 6, 3),)]


def test_a_starter_is_stored_only_when_he_changes(conn):
    for hour, player in [(9, None), (10, "a"), (11, "a"), (12, None), (13, "a")]:
        row = {"game_id": "g", "is_home": True, "player": player, "known_at": at(hour), "stamp": "fetched"}
        store_starters(conn, pd.DataFrame([row]))
    stored = conn.execute("SELECT known_at, player FROM starters ORDER BY 1").fetchall()
    assert stored == [(at(10), "a"), (at(12), None), (at(13), "a")]


def test_a_run_of_rosters_in_one_frame_keeps_its_changes(conn):
    rosters = pd.DataFrame({"club": "CHC", "players": ["a b", "a b", "a c"], "known_at": [at(9), at(10), at(11)]})
    assert (store_rosters(conn, rosters), store_rosters(conn, rosters)) == (2, 0)


def test_observed_weather_never_replaces_the_forecast_that_was_bet_on(conn):
    forecast = {"game_id": "g", "temperature_c": 20.1, "known_at": at(15), "stamp": "fetched"}
    store_weather(conn, pd.DataFrame([forecast]))
    observed = forecast | {"temperature_c": 30.0, "stamp": "late", "roof_closed": 0.0}
    assert store_weather(conn, pd.DataFrame([observed, observed | {"game_id": "h"}])) == 1
    assert conn.execute("SELECT game_id, temperature_c FROM weather ORDER BY 1").fetchall() == [("g", 20.1), ("h", 30)]


def test_a_corrected_start_moves_the_day_before_forecast_and_the_observed_weather_with_the_windows(conn):
    store_games(conn, pd.DataFrame([game(starts_at=at(15, 15))]))
    conn.execute(
        """INSERT INTO weather (game_id, known_at, stamp)
           SELECT game_id, morning_at, 'day_before' FROM games UNION ALL SELECT game_id, late_at, 'late' FROM games"""
    )
    for start, morning, late in [(at(16), at(15), at(15, 45)), (at(15, 15), at(14, 15), at(15))]:
        conn.execute("UPDATE games SET starts_at = %s", [start])
        assert dict(conn.execute("SELECT stamp, known_at FROM weather").fetchall()) == {
            "day_before": morning,
            "late": late,
        }
