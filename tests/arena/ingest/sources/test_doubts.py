"""Replies that are well formed and wrong."""

from datetime import UTC, date, datetime

import pytest
from pydantic import SecretStr

from arena.errors import SourceError
from arena.ingest.sources.off_days import why_no_games
from arena.ingest.sources.prices import sync_prices
from arena.ingest.sources.schedule import sync_schedule
from tests.arena.ingest.sources.service import espn_event, listing, odds_event

START = "2025-06-01T18:20:00Z"
PLAYED = listing(1, "2025-05-31T18:20:00Z", "F", score=(4, 2))
TODAY = listing(2, START, starter=50)
CALM = [("2025-05-31-CIN-CHC-1", "final", 4), ("2025-06-01-CIN-CHC-1", "scheduled", None)]


def sync(arena, service, when, *listings):
    arena.settings.arena_now = datetime.fromisoformat(f"2025-{when}Z")
    service.list_games(*listings)
    return sync_schedule(arena, date(2025, 5, 31), date(2025, 6, 2))


def games(arena, columns="game_id, status, home_runs"):
    return arena.conn.execute(f"SELECT {columns} FROM games ORDER BY game_id").fetchall()


@pytest.fixture(autouse=True)
def known(arena, service):
    sync(arena, service, "06-01T10:00", PLAYED, TODAY)


@pytest.mark.parametrize(
    ("listings", "named"),
    [
        ([], "CIN at CHC on 2025-05-31 is missing; CIN at CHC on 2025-06-01 is missing"),
        ([PLAYED, listing(2, START, "F", score=(0, 0))], "is final before its first pitch"),
        ([listing(1, "2025-05-31T18:20:00Z", "I"), TODAY], "was final, and is now live"),
        ([listing(1, "2025-05-31T18:20:00Z"), listing(2, START)], "out of date or this clock is ahead"),
    ],
)
def test_what_cannot_be_true_is_named_and_never_believed(arena, service, listings, named):
    for when in ("06-01T11:00", "06-01T15:00"):
        with pytest.raises(SourceError, match=named):
            sync(arena, service, when, *listings)
    assert games(arena) == CALM
    assert arena.conn.execute("SELECT player FROM starters").fetchall() == [("50",)]
    assert sync(arena, service, "06-01T15:15", PLAYED, TODAY).endswith("1 final, 1 scheduled.")


@pytest.mark.parametrize(
    ("listings", "then"),
    [
        ([PLAYED], [CALM[0], ("2025-06-01-CIN-CHC-1", "cancelled", None)]),
        ([listing(1, "2025-05-31T18:20:00Z", "D"), TODAY], [("2025-05-31-CIN-CHC-1", "postponed", None), CALM[1]]),
        ([listing(1, "2025-05-31T18:20:00Z", "F", score=(2, 4)), TODAY], [(CALM[0][0], "final", 2), CALM[1]]),
        ([PLAYED, listing(2, START, home="CIN", away="CHC")], [CALM[0], ("2025-06-01-CHC-CIN-1", "scheduled", None)]),
    ],
)
def test_what_can_be_true_is_believed_once_it_has_stood_for_half_an_hour(arena, service, listings, then):
    with pytest.raises(SourceError):
        sync(arena, service, "06-01T11:00", *listings)
    sync(arena, service, "06-01T11:15", PLAYED, TODAY)
    for when in ("06-01T12:00", "06-01T12:29"):
        with pytest.raises(SourceError, match="contradicts what is known"):
            sync(arena, service, when, *listings)
        assert games(arena) == CALM
    sync(arena, service, "06-01T12:30", *listings)
    assert games(arena) == then


def test_a_game_in_doubt_holds_up_no_other_and_can_still_be_postponed(arena, service):
    others = [listing(3, START, home="NYY"), listing(4, START, "F", home="SEA", score=(0, 0))]
    with pytest.raises(SourceError):
        sync(arena, service, "06-01T11:20", PLAYED, listing(2, START, "F", score=(0, 0)), *others)
    assert games(arena, "mlb_pk, status") == [(1, "final"), (2, "scheduled"), (3, "scheduled"), (4, "scheduled")]
    sync(arena, service, "06-01T11:35", PLAYED, listing(2, START, "D"), others[0], listing(4, START, home="SEA"))
    assert games(arena)[1] == ("2025-06-01-CIN-CHC-1", "postponed", None)


def test_a_final_that_was_stored_before_its_first_pitch_gives_way_at_once(arena, service):
    arena.conn.execute(
        "UPDATE games SET (status, home_runs, away_runs, ended_on) = ('final', 0, 0, game_date) WHERE mlb_pk = 2"
    )
    sync(arena, service, "06-01T11:00", PLAYED, listing(2, START, "D"))
    assert games(arena)[1] == ("2025-06-01-CIN-CHC-1", "postponed", None)


def test_a_reissued_game_pk_is_the_same_game_and_is_priced(arena, service):
    sync(arena, service, "06-01T15:00", PLAYED, listing(77, START))
    assert (games(arena), games(arena, "mlb_pk")) == (CALM, [(1,), (77,)])
    service.answers["/scoreboard"] = {"events": [espn_event(START, "-200", "+150")]}
    assert sync_prices(arena, "morning") == "Prices for 1 of 1 games from ESPN."


def test_a_game_listed_anew_beside_its_cancelled_self_gets_the_price(arena, service):
    sync(arena, service, "06-01T15:00", PLAYED, listing(2, START, "C"), listing(77, START))
    service.answers["/scoreboard"] = {"events": [espn_event(START, "-200", "+150")]}
    sync_prices(arena, "morning")
    assert arena.conn.execute("SELECT mlb_pk FROM quotes JOIN games USING (game_id)").fetchall() == [(77,)]


def test_an_empty_schedule_in_season_is_not_called_the_off_season(arena, service):
    season = {"regularSeasonStartDate": "2025-03-18", "regularSeasonEndDate": "2025-09-28"}
    service.answers |= {"/schedule": {"dates": []}, "/seasons": {"seasons": [season]}}
    assert "lists no games at all, though the season is on" in why_no_games(arena)


@pytest.mark.parametrize(("own", "stored"), [([], []), ([odds_event(START, -125, 100)], [("2025-06-01", 1.8)])])
def test_a_resumed_games_in_play_price_goes_to_neither_game(arena, service, own, stored):
    began, resumes = "2025-05-31T23:10:00Z", "2025-06-01T17:20:00Z"
    halves = [
        listing(9, began, "U", gameNumber=2),
        listing(9, resumes, gameNumber=2, officialDate="2025-05-31", resumedFrom=began),
    ]
    sync(arena, service, "06-01T15:00", PLAYED, TODAY, *halves)
    arena.settings.odds_api_key = SecretStr("0123456789abcdef")
    service.answers |= {"/odds": [odds_event(resumes, -900, 600), *own], "/scoreboard": {"events": []}}
    sync_prices(arena, "morning")
    assert arena.conn.execute("SELECT left(game_id, 10), first_price FROM quotes").fetchall() == stored


@pytest.mark.parametrize(("cost", "calls"), [(3, 2), (0, 6)])
def test_a_morning_that_is_tried_again_pays_for_two_unreadable_replies_at_most(arena, service, cost, calls):
    arena.settings.odds_api_key = SecretStr("0123456789abcdef")
    service.answers["/odds"] = (200, b"<html>", {"x-requests-last": cost})
    for minute in range(0, 60, 10):
        arena.settings.arena_now = datetime(2025, 6, 1, 15, minute, tzinfo=UTC)
        with pytest.raises(SourceError):
            sync_prices(arena, "morning")
    assert len(service.asked("/odds")) == calls
