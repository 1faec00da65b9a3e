"""Members of the league, as real clients of a served arena."""

import json
import os
from dataclasses import replace
from datetime import timedelta

import httpx2
import pytest
from pydantic import SecretStr
from typer.testing import CliRunner

from arena.cli.app import app
from arena.db.reader import run_query, view_columns
from arena.db.visitors import as_visitor
from arena.errors import ArenaError
from arena.mcp.over_http import AT_ONCE, MOST_BYTES, REQUESTS_A_MINUTE, Rate
from arena.roster.entrants import retire
from arena.roster.invites import holder, invite, revoke
from arena.run.day.hand_picks import HandPick, place_picks
from arena.run.day.notices import send_notices
from tests.arena.mcp.members import Member
from tests.arena.run.day.played_day import PlayedDay
from tests.dashboard.site import served
from tests.league import at, log, todays_games

pytestmark = pytest.mark.starts_from("league_url")


LIMITS = {"ada": 1.553719, "bo": 2.318642}


def test_two_clients_join_by_token_play_a_rehearsed_day_and_are_matched(arena, capfd):
    def command(*words):
        return CliRunner().invoke(app, words, env=settings, catch_exceptions=False).stdout

    with PlayedDay(arena) as day:
        day.tick("02T15:00")
        first, second, *_ = todays_games(arena)
        settings = {"DATABASE_URL": arena.url, "ARENA_NOW": arena.now().isoformat()}
        with served(os.environ | settings) as address:
            [ada], [bo] = (json.loads(command("invite", name, "--url", address, "--json")) for name in LIMITS)
            assert ada["command"].endswith(f'{address}/mcp --header "Authorization: Bearer {ada["token"]}"')
            ada, bo = Member(address, ada["token"]), Member(address, bo["token"])
            assert not bo.tools() & {"sql", "views", "backtest", "pause", "resume", "propose_lesson", "join"}
            assert "Unknown tool" in bo("pause", agent="ada")
            assert "called that" in bo("profile", nickname="BIG jake")

            command("exchange", "open")
            reads = ("standings", "decisions", "slate", "prices", "orders")
            before = [bo(tool) for tool in reads]
            pick = {"game_id": first, "side": "home", "rationale": "A secret hunch."}
            assert ada("submit_picks", picks=[pick])["rows"][0]["decision"] == "pick"
            [hers] = ada("post_order", game_id=first, side="home", stake=40, limit_price=LIMITS["ada"])["rows"]
            assert (hers["status"], hers["matched"], hers["limit_price"]) == ("open", 0, LIMITS["ada"])
            assert [bo(tool) for tool in reads] == before
            assert "acts only as bo" in bo("submit_picks", agent="ada", picks=[pick | {"game_id": second}])
            assert "no open order" in bo("withdraw_order", order_id=hers["order_id"])

            [his] = bo("post_order", game_id=first, side="away", stake=10, limit_price=LIMITS["bo"])["rows"]
            [hers] = ada("withdraw_order", order_id=hers["order_id"])["rows"]
            assert (his["status"], his["matched"], hers["status"]) == ("matched", 10, "withdrawn")
            assert his["price"] == pytest.approx(1 + hers["matched"] / 10) and his["price"] > LIMITS["bo"]
            assert hers["price"] == pytest.approx(1 + 10 / hers["matched"]) and hers["price"] > LIMITS["ada"]
            assert [row["agent"] for row in bo("decisions", run="exchange")["rows"]] == ["bo"]

            assert httpx2.post(bo.url, headers=bo.headers, json="x" * MOST_BYTES).status_code == 413
            assert httpx2.post(bo.url, json={}).status_code == 401
            assert httpx2.get(bo.url, headers=bo.headers).status_code == 405
            command("invite", "bo", "--revoke")
            with pytest.raises(ExceptionGroup) as refused:
                bo("slate")
            assert refused.group_contains(Exception, match="unknown or revoked")

            day.tick("02T22:40", "03T10:00")
            [settled] = ada("decisions", run="exchange", agent="ada")["rows"]
        assert day.failed_checks() == []

    [(has_won,)] = arena.conn.execute("SELECT home_runs > away_runs FROM games WHERE game_id = %s", [first])
    assert settled["profit"] == (10 if has_won else -hers["matched"])
    exchange = log(arena, run="exchange")
    assert round(exchange["profit"].sum(), 2) == 0 and exchange["outcome"].notna().all()
    assert log(arena, "decision = 'pick' AND agent IN ('ada', 'bo')")["stake"].tolist() == [10]
    views = {column.view for column in view_columns(arena.conn)}
    public = [run_query(arena, f"SELECT * FROM {view}").rows for view in views - {"price_log"}]
    public += [command("exchange", "--json"), capfd.readouterr()]
    assert "ada" in public[-2]
    for name, rival in [("ada", bo), ("bo", ada)]:
        assert str(LIMITS[name]) not in str([public, rival.heard])
    with pytest.raises(ArenaError, match="can read only these views"):
        run_query(arena, "SELECT limit_price FROM exchange_orders")


def test_only_a_hash_is_kept_and_a_token_ends_with_its_agent(arena):
    _, token = invite(arena, "ada")
    assert token[6:] not in str(arena.conn.execute("SELECT *, encode(token_hash, 'escape') FROM invites").fetchall())
    for name, why in [("ADA", "has a token"), ("big_jake", "makes its own picks"), ("a b", "name")]:
        with pytest.raises(ArenaError, match=why):
            invite(arena, name)
    revoke(arena, "Ada")
    _, again = invite(arena, "ada")
    assert (holder(arena.conn, token), holder(arena.conn, again)) == (None, "ada")
    retire(arena, "ada")
    assert holder(arena.conn, again) is None


@pytest.mark.starts_from("first_morning_url")
def test_every_view_hides_a_members_pick_from_a_visitor_until_first_pitch(arena, monkeypatch):
    at(arena, 0)
    ada, _ = invite(arena, "ada")
    views = {column.view for column in view_columns(arena.conn)} - {"price_log", "signal_log"} | {"ledger", "decisions"}

    def seen():
        with as_visitor(arena):
            return {view: sorted(arena.conn.execute(f"SELECT it::text FROM {view} it")) for view in views}

    def told():
        send_notices(arena)
        return sent.pop()

    sent, arena.settings.arena_notify = [], SecretStr("json://127.0.0.1:9")
    monkeypatch.setattr("arena.run.day.notices.deliver", lambda _, notices: sent.append(notices))
    before, notices, game_id = seen(), told(), todays_games(arena)[0]
    place_picks(
        replace(arena, caller="ada"), ada, [HandPick(game_id=game_id, side="home", rationale="A secret hunch.")]
    )
    assert seen() == before and told() == notices != []
    assert arena.conn.execute("SELECT FROM decision_log WHERE agent = 'ada'").rowcount == 1
    [(starts_at,)] = arena.conn.execute("SELECT starts_at FROM games WHERE game_id = %s", [game_id])
    for ahead, is_seen in [(1, False), (0, True)]:
        arena.settings.arena_now = starts_at - timedelta(seconds=ahead)
        assert ("A secret hunch." in str(seen()["decision_log"])) == is_seen


def test_a_token_has_its_own_share_of_each_minute():
    rate = Rate()
    assert sum(rate.admits("ada", second / 10) for second in range(600)) == REQUESTS_A_MINUTE
    assert rate.admits("bo", 59.9) and rate.admits("ada", 60)
    rate.running["bo"] = AT_ONCE
    assert not rate.admits("bo", 61)
