"""One wrong reply or clock leaves no lasting falsehood in the live log."""

import random
from contextlib import ExitStack
from datetime import timedelta
from itertools import pairwise

import pytest

from agents.engine.rails import OFFER_RAILS
from arena.db.connection import connect
from arena.errors import ArenaError
from arena.mcp.join import Submission, join, refresh_prices, slate, submit_picks
from arena.run.day.slate import play_settle, play_slate
from arena.run.day.tick import next_job
from tests.arena.run.day.played_day import TICKS, PlayedDay, moment
from tests.conftest import rehearsal
from tests.league import ON_A_PRICED_GAME

pytestmark = pytest.mark.starts_from("league_url")
BET = ["decision", "reason", "side", "price", "stake", "outcome", "profit"]
BEGINNINGS = ["02T15:00", "02T22:40", "03T00:00", "03T10:00"]


@pytest.fixture
def day(arena):
    with PlayedDay(arena) as playing:
        yield playing


@pytest.fixture(scope="module")
def calm_day(new_database, league_url):
    """Its log, its games, and a copy of its database from just before each tick that a test begins with."""
    url, games, before = new_database(league_url), None, {}
    for first, end in pairwise([0, *map(TICKS.index, BEGINNINGS), None]):
        before[TICKS[first]] = new_database(url)
        with connect(url) as conn, PlayedDay(rehearsal(conn, url), games) as day:
            day.tick(*TICKS[first:end])
            log, games = day.log(), day.games
    return log, games, before


@pytest.fixture
def calm(calm_day):
    return calm_day[0]


@pytest.fixture
def calm_until(new_database, calm_day):
    """Gives the day as it stood before the tick, so that no test plays the same calm ticks again."""
    _, games, before = calm_day
    with ExitStack() as opened:

        def resume(when):
            url = new_database(before[when])
            return opened.enter_context(PlayedDay(rehearsal(opened.enter_context(connect(url)), url), games))

        yield resume


def listings(reply):
    return [game for day in reply["dates"] for game in day["games"]]


def empty(day, route, reply, request):
    return {key: [] for key in reply}


def yesterdays(day, route, reply, request):
    return getattr(day, route)(request, day.arena.now() - timedelta(days=1))


def sides_swapped(day, route, reply, request):
    if route == "schedule":
        for game in listings(reply):
            teams = game["teams"]
            teams["home"]["team"], teams["away"]["team"] = teams["away"]["team"], teams["home"]["team"]
    else:
        prices = reply["events"][0]["competitions"][0]["odds"][0]["moneyline"]  # every event has this one
        prices["home"], prices["away"] = prices["away"], prices["home"]
    return reply


def status_goes_backwards(day, route, reply, request):
    for game in listings(reply):
        game["status"]["codedGameState"] = "I" if game["status"]["codedGameState"] == "F" else "S"
    return reply


def wrong_days(seed):
    """Each kind of wrong reply, at a tick drawn from those that ask for it."""
    draw = random.Random(seed).choice
    asked = {"schedule": BEGINNINGS, "scoreboard": ["02T15:00", "02T22:40"]}
    kinds = [(route, lie) for route in asked for lie in (empty, yesterdays, sides_swapped)]
    return [(route, lie, draw(asked[route])) for route, lie in [*kinds, ("schedule", status_goes_backwards)]]


@pytest.mark.parametrize(("route", "lie", "when"), wrong_days(seed=14))
def test_a_day_with_one_wrong_reply_differs_from_a_calm_one_only_by_named_skips(calm_until, calm, route, lie, when):
    day, lied = calm_until(when), []

    def answer(asked, reply, request):
        if (asked, day.arena.now()) != (route, moment(when)):
            return reply
        lied.append(request)
        return lie(day, route, reply, request)

    day.lie = answer
    day.tick(*TICKS[TICKS.index(when) :])
    log = day.log()
    assert lied and ((calm.decision == "pick") & ~calm.is_control).sum() > 5
    assert log.index.equals(calm.index)
    differs = log[((log != calm) & (log.notna() | calm.notna()))[BET].any(axis="columns")]
    may_skip = (route, lie) == ("scoreboard", sides_swapped)
    assert set(differs.reason) <= ({"no_price", *OFFER_RAILS} if may_skip else set())
    assert day.failed_checks() == []


def test_an_empty_schedule_fails_its_job_and_is_asked_for_again_in_a_quarter_of_an_hour(day):
    day.tick("02T10:00")
    day.lie = lambda route, reply, request: {"dates": []}
    run = day.tick("02T11:00")["settle"]
    assert run.has_failed and "is missing; and 15 more" in run.error and "off season" not in run.summary
    assert next_job(day.arena) == ("settle", moment("02T11:15"))
    day.lie = lambda route, reply, request: reply
    assert day.tick("02T11:15")["settle"].error is None


def test_a_game_is_missed_only_once_the_schedule_says_that_it_began(calm_until):
    day = calm_until("02T22:40")
    decided = len(day.log())
    day.lie = lambda route, reply, request: day.schedule(request, moment("02T15:00"))
    assert play_settle(day.at("03T01:00"))[0].error is None
    assert "this clock is ahead" in play_settle(day.at("30T15:00"))[0].error
    assert len(day.log()) == decided and day.failed_checks() == []
    day.lie = lambda route, reply, request: reply
    play_settle(day.at("03T01:00"))
    assert len(day.log().query("reason == 'missed'")) == ON_A_PRICED_GAME * 6 - decided > 0


@pytest.mark.parametrize("settled_first", [False, True])
def test_a_pick_that_proves_to_have_come_after_first_pitch_is_voided_by_a_correction(calm_until, settled_first):
    day = calm_until("02T22:40")
    if settled_first:
        play_settle(day.at("03T09:00"))

    def began_early(route, reply, request):
        reply["dates"][1]["games"][0]["gameInfo"] = {"firstPitch": "2025-04-02T14:30:00Z"}
        return reply

    day.lie = began_early
    assert "after first pitch" in play_settle(day.at("03T10:00"))[0].summary
    picks = day.log().query("decision == 'pick'")
    is_early = picks.index.get_level_values(0) == picks.index[0][0]
    assert picks[is_early][["outcome", "profit"]].drop_duplicates().to_numpy().tolist() == [["void", 0]]
    assert (picks.corrected_at.notna() == is_early).all() and (picks.outcome[~is_early] != "void").all()
    assert day.failed_checks() == []
    assert "Nothing to settle" in play_settle(day.arena)[0].summary


def test_a_day_that_is_wrongly_postponed_for_one_tick_is_played_and_keeps_its_closes(calm_until, calm):
    def rained_out(route, reply, request):
        if (route, day.arena.now()) == ("schedule", moment("02T22:40")):
            for game in reply["dates"][1]["games"]:
                game["status"]["codedGameState"] = "D"
        return reply

    day = calm_until("02T22:40")
    day.lie = rained_out
    day.tick(*TICKS[3:5], "02T23:10", *TICKS[5:])
    log = day.log()
    assert log[BET].equals(calm[BET]) and day.failed_checks() == []
    morning = log.query("decision == 'pick' and decision_window == 'morning'")
    assert morning.clv.notna().all() and morning.corrected_at.notna().all()


def test_a_real_rain_out_voids_at_once_and_is_logged_as_called_off_after_a_second_look(calm_until):
    def rained_out(route, reply, request):
        for game in reply["dates"][1]["games"]:
            game["status"]["codedGameState"] = "D"
        return reply

    day = calm_until("02T22:40")
    day.lie = rained_out
    assert day.tick("02T23:45")["settle"].error is None
    assert set(day.log().query("decision == 'pick'").outcome) == {"void"} and "called_off" not in set(day.log().reason)
    day.tick("03T00:00")
    assert len(day.log()) == ON_A_PRICED_GAME * 6 and "called_off" in set(day.log().reason)
    assert "settle" not in day.tick("03T00:15")


def test_an_outside_pick_before_last_nights_results_count_can_be_sent_again(day):
    day.tick("02T09:00")
    join(day.arena, "guest")
    refresh_prices(day.arena)
    picks = [Submission(game_id=slate(day.arena).rows[0]["game_id"], side="home", rationale="A hunch.")]
    with pytest.raises(ArenaError, match="count from 10:00 UTC"):
        submit_picks(day.arena, "guest", picks)
    assert submit_picks(day.at("02T10:00"), "guest", picks).rows[0]["reason"] == "pick"


def test_a_slate_before_last_nights_results_count_waits_for_them(day, calm):
    jobs = play_slate(day.at("02T09:00"), "morning")
    assert day.log().empty and "count from 10:00 UTC" in jobs[-1].error
    play_slate(day.at("02T10:00"), "morning")
    assert day.log().edge.fillna(0).tolist() == pytest.approx(calm.edge[day.log().index].fillna(0).tolist())


def test_after_an_outage_the_morning_decides_at_the_first_look_at_prices(day, calm):
    day.lie = lambda route, reply, request: reply if route == "schedule" else (403, {}, {})
    assert day.tick("02T15:00")["morning"].has_failed
    assert "morning" not in day.tick("02T15:05") and "morning" in day.tick("02T16:00")
    day.lie = lambda route, reply, request: reply
    day.tick("02T16:15")
    log = day.log()
    assert log.index.equals(calm.query("decision_window == 'morning'").index)
    assert set(log.decided_at) == {moment("02T16:15")}
    assert day.arena.conn.execute("SELECT count(*) FROM decision_rounds").fetchall() == [(2,)]
    assert "morning" not in day.tick("02T16:30")
