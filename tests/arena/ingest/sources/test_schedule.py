from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pandas as pd
import pytest

from arena.errors import SourceError
from arena.ingest.sources.off_days import why_no_games
from arena.ingest.sources.schedule import sync_schedule
from tests.arena.ingest.sources.service import listing, recorded

JUNE_1, JUNE_2 = date(2025, 6, 1), date(2025, 6, 2)
START = "2025-06-01T18:20:00Z"


def at(hour, minute=0, day=1):
    return datetime(2025, 6, day, hour, minute, tzinfo=UTC)


def sync(arena, now=None, first=JUNE_1, last=JUNE_2):
    arena.settings.arena_now = now or arena.now()
    return sync_schedule(arena, first, last)


def games(arena, columns, where="true"):
    return arena.conn.execute(f"SELECT {columns} FROM games WHERE {where} ORDER BY game_id").fetchall()


def test_a_postponed_game_keeps_its_row_and_its_make_up_is_a_new_game(arena, service):
    service.list_games(listing(1, START))
    sync(arena)
    service.list_games(
        listing(1, START, "D", officialDate="2025-06-02"), listing(1, "2025-06-02T17:00:00Z", "F", score=(4, 2))
    )
    sync(arena, at(23, day=2))
    assert games(arena, "game_id, status, home_runs") == [
        ("2025-06-01-CIN-CHC-1", "postponed", None),
        ("2025-06-02-CIN-CHC-1", "final", 4),
    ]


def test_a_game_that_moves_to_another_day_without_a_trace_is_postponed(arena, service):
    service.list_games(listing(1, START))
    sync(arena)
    service.list_games(listing(1, "2025-06-20T18:20:00Z"))
    sync(arena)
    assert games(arena, "game_date, status") == [(JUNE_1, "postponed"), (date(2025, 6, 20), "scheduled")]


def test_an_unplayed_game_7_that_leaves_the_schedule_is_cancelled(arena, service):
    sixth = {"pk": 6, "start": START, "gameType": "W"}
    service.list_games(listing(**sixth), listing(7, "2025-06-02T18:20:00Z", gameType="W"))
    sync(arena)
    service.list_games(listing(**sixth, code="F", score=(5, 1)))
    assert sync(arena, at(23)).endswith("1 final, 1 no longer listed.")
    assert games(arena, "status, is_postseason") == [("final", True), ("cancelled", True)]


def test_one_reply_that_wrongly_lacks_a_game_does_not_cancel_it(arena, service):
    service.list_games(listing(1, START))
    sync(arena)
    whole = service.answers["/schedule"]
    service.answers["/schedule"] = lambda request: whole(request) if "gamePks" in request.query else {"dates": []}
    sync(arena)
    assert games(arena, "status") == [("scheduled",)]


def test_a_postseason_game_is_ignored_until_both_its_clubs_are_known(arena, service):
    day, game = listing(1, START, gameType="D")
    game["teams"]["away"]["team"] = {"id": 4944, "name": "NL Wild Card #1"}
    service.list_games((day, game))
    assert sync(arena).endswith("no games.")


def test_a_suspended_game_is_not_offered_again_on_the_day_that_it_goes_on(arena, service):
    resumed = {"day": "2025-06-02", "officialDate": "2025-06-01", "resumedFrom": START}
    service.list_games(listing(1, START, "U", score=(1, 1)), listing(1, "2025-06-02T17:00:00Z", **resumed))
    sync(arena, at(15, day=2), first=JUNE_2)
    assert games(arena, "game_date, status, starts_at, home_runs") == [(JUNE_1, "suspended", at(18, 20), None)]
    service.list_games(
        listing(1, START, "F", score=(3, 1), resumeGameDate="2025-06-02"),
        listing(1, "2025-06-02T17:00:00Z", "F", score=(3, 1), **resumed),
    )
    sync(arena, at(20, day=2), first=JUNE_2)
    assert games(arena, "status, ended_on, result_known_at") == [("final", JUNE_2, at(10, day=3))]


def test_shortened_tied_and_reviewed_games_are_read_by_their_coded_state(arena, service):
    early = {"status": {"detailedState": "Completed Early: Rain"}, "linescore": {"currentInning": 6}}
    service.list_games(
        listing(1, START, "F", score=(1, 1), **early),
        listing(2, START, "O", home="NYY", score=(2, 0), linescore={"currentInning": 9}),
        listing(3, START, "M", home="SEA", score=(2, 0)),
    )
    sync(arena, at(22))
    assert games(arena, "status, home_runs, away_runs, innings, is_shortened") == [
        ("final", 1, 1, 6, True),
        ("final", 2, 0, 9, False),
        ("live", None, None, None, False),
    ]


def test_the_start_follows_a_delay_and_does_not_jump_back_when_play_begins(arena, service):
    service.list_games(listing(1, START, "P", status={"detailedState": "Delayed Start: Rain"}))
    sync(arena, at(19, 30))
    assert games(arena, "starts_at, start_is_estimate") == [(at(19, 45), True)]
    service.list_games(listing(1, START, "I", score=(0, 0)))
    sync(arena, at(19, 50))
    assert games(arena, "starts_at, start_is_estimate") == [(at(19, 45), True)]
    service.list_games(listing(1, START, "I", score=(0, 0), gameInfo={"firstPitch": "2025-06-01T19:41:00.000Z"}))
    for minute in (52, 54):
        sync(arena, at(19, minute))
        assert games(arena, "starts_at, start_is_estimate") == [(at(19, 41), False)]


def test_the_second_of_two_back_to_back_games_waits_for_the_first(arena, service):
    second = listing(1, "2025-06-01T18:25:00Z", gameNumber=2, status={"startTimeTBD": True})
    service.list_games(second, listing(2, START))
    sync(arena)
    assert games(arena, "mlb_pk, starts_at, start_is_estimate") == [(2, at(18, 20), False), (1, at(21, 29), True)]
    service.list_games(second, listing(2, START, "I", score=(3, 3)))
    sync(arena, at(22))
    assert games(arena, "starts_at", "mlb_pk = 1") == [(at(22, 30),)]


def test_starters_and_lineups_are_known_from_when_they_were_first_seen(arena, service):
    nine = {"homePlayers": [{"id": n, "fullName": f"Batter {n}"} for n in range(1, 10)]}
    steps = [
        (at(12), {"starter": 50}),
        (at(14), {"starter": 50}),
        (at(15), {}),
        (at(16), {"starter": 51, "lineups": nine}),
    ]
    for now, news in steps:
        service.list_games(listing(1, START, **news))
        sync(arena, now)
    starters = arena.conn.execute("SELECT known_at, player FROM starters ORDER BY 1").fetchall()
    assert starters == [(at(12), "50"), (at(15), None), (at(16), "51")]
    assert arena.conn.execute("SELECT players, known_at FROM lineups").fetchall() == [("1 2 3 4 5 6 7 8 9", at(16))]


def test_a_game_first_seen_after_it_ended_gets_no_announcement(arena, service):
    service.list_games(listing(1, START, "F", score=(1, 0), starter=50))
    sync(arena, at(23))
    assert arena.conn.execute("SELECT count(*) FROM starters").fetchall() == [(0,)]


@pytest.mark.parametrize(
    "reply", [b"<html>Back soon</html>", {}, [], {"dates": [{"date": "2025-06-01", "games": [1]}]}]
)
def test_a_reply_that_is_no_schedule_changes_nothing_and_names_the_service(arena, service, reply):
    service.list_games(listing(1, START))
    sync(arena)
    service.answers["/schedule"] = reply
    with pytest.raises(SourceError, match=r"^MLB Stats API: answered"):
        sync(arena)
    assert games(arena, "status") == [("scheduled",)]


@pytest.mark.parametrize("name", ["2021-07-13_all_star.json", "2026-03-14_spring_and_wbc.json.gz"])
def test_spring_and_all_star_games_are_ignored(arena, service, shared_data, name):
    service.answers["/schedule"] = recorded(shared_data, f"mlb/schedule_{name}")
    sync(arena)
    assert games(arena, "game_id") == []


def test_recorded_postponements_stay_on_the_day_that_they_were_listed(arena, service, shared_data):
    service.answers["/schedule"] = recorded(shared_data, "mlb/schedule_2022-04-07_postponed.json")
    assert sync(arena, first=date(2022, 4, 7), last=date(2022, 4, 7)).endswith("7 final, 2 postponed.")
    assert games(arena, "game_id", "status = 'postponed'") == [("2022-04-07-BOS-NYY-1",), ("2022-04-07-SEA-MIN-1",)]


def test_the_recorded_2020_season_has_the_games_that_retrosheet_has(arena, service, shared_data):
    flat = recorded(shared_data, "mlb/games_2020_season_flat.json.gz")
    local = ZoneInfo("America/Chicago")
    service.list_games(*((str(datetime.fromisoformat(g["gameDate"]).astimezone(local).date()), g) for g in flat))
    sync(arena, first=date(2020, 7, 1), last=date(2020, 10, 1))
    truth = pd.read_csv(shared_data / "retrosheet/2020gameinfo.csv.gz")
    finals = games(arena, "to_char(game_date, 'YYYYMMDD')::int, park, home_runs + away_runs", "status = 'final'")
    assert sorted(finals) == sorted(zip(truth["date"], truth["site"], truth["hruns"] + truth["vruns"], strict=True))
    assert games(arena, "game_id, ended_on", "ended_on > game_date") == [
        ("2020-08-09-BAL-WSH-1", date(2020, 8, 14)),
        ("2020-08-15-TB-TOR-1", date(2020, 8, 16)),
    ]
    assert len(games(arena, "1", "is_shortened")) == 2
    assert len(games(arena, "1", "status = 'final' AND scheduled_innings = 7")) == (truth["innings"] == 7).sum()


def test_the_postponements_of_april_2026_become_new_games_on_their_make_up_dates(arena, replay):
    for day in (25, 26, 27):
        replay.point(arena, f"2026-04-{day}T15:00Z")
        sync_schedule(arena, date(2026, 4, day - 1), date(2026, 4, day + 1))
    assert games(arena, "game_id, status, away_runs", "mlb_pk = 823637") == [
        ("2026-04-25-COL-NYM-1", "postponed", None),
        ("2026-04-26-COL-NYM-2", "final", 3),
    ]


@pytest.mark.parametrize(
    ("now", "said"),
    [
        ("2025-07-15T15:00Z", "it is an off day. The next games are on Friday 18 July 2025."),
        ("2025-12-01T15:00Z", "it is the off season. Opening day is Wednesday 25 March 2026."),
        ("2026-03-22T15:00Z", "it is the off season. Opening day is Wednesday 25 March 2026."),
    ],
)
def test_an_empty_slate_says_why(arena, replay, now, said):
    replay.point(arena, now)
    assert said in why_no_games(arena)


def test_an_empty_slate_is_not_called_an_off_day_when_the_schedule_is_down(arena):
    assert "the schedule can't be read. MLB Stats API: could not be reached" in why_no_games(arena)


def linescore(home, away):
    halves = [[{"runs": runs} if runs is not None else {"hits": 0} for runs in line] for line in (home, away)]
    return {"innings": [{"home": bottom, "away": top} for bottom, top in zip(*halves, strict=True)]}


def test_a_finals_innings_are_stored_if_they_add_up_and_forgotten_when_its_score_changes(arena, service):
    def stored(score, code="F"):
        service.list_games(listing(1, START, code, score=score, linescore=linescore([3, 1, None], [0, 2, 0])))
        sync_schedule(arena, JUNE_1, JUNE_1, as_history=True)
        return arena.conn.execute("SELECT home_by_inning, away_by_inning FROM line_scores").fetchall()

    arena.settings.arena_now = at(23)
    assert stored((4, 2), "I") == []
    assert stored((4, 2)) == [([3, 1], [0, 2, 0])]
    assert stored((5, 2)) == []
