from datetime import UTC, datetime, timedelta

import pytest

from arena.errors import SourceError
from arena.ingest.sources.box_scores import box_lines, fetch_season, sync_box_scores
from arena.ingest.sources.mlb import BoxScore
from arena.ingest.sources.rosters import sync_rosters
from arena.ingest.sources.schedule import sync_schedule
from tests.arena.ingest.sources.service import listing, recorded

START = "2025-05-31T18:20:00Z"


def box(runs_allowed=2):
    def side(club_id, first_id, runs):
        players = {
            "scratched": {"person": {"id": first_id}, "stats": {"pitching": {}}},
            "starter": {"person": {"id": first_id + 1, "fullName": "A B"}, "stats": {"pitching": {"runs": runs}}},
            "pinch": {"person": {"id": first_id + 2}, "battingOrder": "301", "stats": {"batting": {"hits": 1}}},
        }
        return {"team": {"id": club_id}, "players": players, "pitchers": [first_id, first_id + 1]}

    return {"teams": {"home": side(112, 10, runs_allowed), "away": side(113, 20, 4)}}


def finals(arena, service, *pks, score=(4, 2)):
    service.list_games(*(listing(pk, START, "F", score=score, gameNumber=pk) for pk in pks))
    sync_schedule(arena, arena.today() - timedelta(days=1), arena.today())


def test_a_box_score_gives_lines_in_order_of_appearance(arena, service):
    finals(arena, service, 1)
    service.answers["/1/boxscore"] = box()
    assert sync_box_scores(arena) == "Stored 1 box scores."
    pitching = arena.conn.execute("SELECT is_home, sequence, player, runs FROM pitching_lines ORDER BY 1").fetchall()
    assert pitching == [(False, 1, "21", 4), (True, 1, "11", 2)]
    batting = arena.conn.execute("SELECT slot, sequence, player, hits FROM batting_lines WHERE is_home").fetchall()
    assert batting == [(3, 2, "12", 1)]


def test_a_missing_box_score_costs_only_itself_and_is_asked_for_less_and_less_often(arena, service):
    finals(arena, service, 1, 2)
    service.answers["/2/boxscore"] = box()
    assert sync_box_scores(arena) == "Stored 1 box scores; MLB has none yet for 1 games."
    for _ in range(48):
        arena.settings.arena_now += timedelta(minutes=30)
        sync_box_scores(arena)
    # At once, then after 30 minutes, 2 hours and 8 hours.
    assert (len(service.asked("/1/boxscore")), len(service.asked("/2/boxscore"))) == (4, 1)


def test_a_broken_box_score_is_named_after_the_others_are_stored(arena, service):
    finals(arena, service, 1, 2)
    service.answers |= {"/1/boxscore": box("two"), "/2/boxscore": box()}
    with pytest.raises(SourceError, match="not whole numbers"):
        sync_box_scores(arena)
    assert arena.conn.execute("SELECT mlb_pk FROM games WHERE box_digest IS NOT NULL").fetchall() == [(2,)]


def test_a_corrected_score_brings_its_box_score_again(arena, service):
    for away_runs in (2, 3):
        arena.settings.arena_now += timedelta(hours=1)
        finals(arena, service, 1, score=(4, away_runs))
        service.answers["/1/boxscore"] = box(away_runs)
        sync_box_scores(arena)
    assert arena.conn.execute("SELECT runs FROM pitching_lines WHERE is_home").fetchall() == [(3,)]


def test_a_finished_season_is_fetched_once_and_its_results_are_known_from_the_morning_after(arena, service):
    arena.settings.arena_now = datetime(2026, 1, 5, tzinfo=UTC)
    service.list_games(listing(1, START, "F", score=(4, 2)))
    service.answers["/1/boxscore"] = box()
    fetch_season(arena, 2025)
    # A month that was stored without its innings is asked for again.
    innings = [{"home": {"runs": 4}, "away": {"runs": 2}}]
    service.list_games(listing(1, START, "F", score=(4, 2), linescore={"innings": innings}))
    fetch_season(arena, 2025)
    assert arena.conn.execute("SELECT home_by_inning FROM line_scores").fetchall() == [([4],)]
    asked = len(service.requests)
    assert fetch_season(arena, 2025) == "2025 from the MLB Stats API: 1 finished games. Stored 0 box scores."
    assert len(service.requests) == asked
    known = arena.conn.execute("SELECT status_seen_at, result_known_at FROM games").fetchall()
    assert known == [(None, datetime(2025, 6, 1, 10, tzinfo=UTC))]


def test_a_recorded_box_score_adds_up_to_its_own_team_totals(shared_data):
    reply = recorded(shared_data, "mlb/boxscore_final_2024.json.gz")
    pitching, batting = box_lines("game", "TOR", BoxScore.model_validate(reply))
    totals = reply["teams"]["home"]["teamStats"]
    assert sum(line["outs"] for line in pitching if line["is_home"]) == totals["pitching"]["outs"]
    assert sum(line["strikeouts"] for line in pitching if line["is_home"]) == totals["pitching"]["strikeOuts"]
    assert sum(line["at_bats"] for line in batting if line["is_home"]) == totals["batting"]["atBats"]
    assert sorted(line["slot"] for line in batting if line["is_home"] and line["sequence"] == 1) == list(range(1, 10))


def test_a_missing_roster_costs_only_itself_and_neither_is_asked_for_again_at_once(arena, service):
    service.list_games(listing(1, "2025-06-01T23:00:00Z"))
    sync_schedule(arena, arena.today(), arena.today())
    spots = [{"person": {"id": id_}, "status": {"code": code}} for id_, code in ((7, "A"), (5, "A"), (6, "D60"))]
    service.answers["/112/roster"] = {"roster": spots}
    assert sync_rosters(arena) == "Read 1 rosters, 1 changed; MLB has none for 1 clubs."
    sync_rosters(arena)
    assert len(service.asked("/roster")) == 2
    assert arena.conn.execute("SELECT club, players FROM rosters").fetchall() == [("CHC", "5 7")]
