"""Members of the league, as real clients of a served arena whose clock is moved by its `.env`."""

import json
import os
from datetime import timedelta

import httpx2
import pytest
from typer.testing import CliRunner

from arena.cli.app import app
from arena.db.visitors import as_visitor
from arena.errors import ArenaError
from arena.mcp.over_http import AT_ONCE, MOST_BYTES, REQUESTS_A_MINUTE, Rate
from arena.roster.entrants import retire
from arena.roster.invites import holder, invite, revoke
from tests.arena.mcp.members import Member
from tests.dashboard.site import served
from tests.league import play_morning, todays_games

pytestmark = pytest.mark.starts_from("league_url")


def test_two_clients_join_a_served_arena_by_token(arena, monkeypatch):
    arena.settings.arena_book = "simbook"
    play_morning(arena, 0)
    first, second, *_ = todays_games(arena)
    settings = {"DATABASE_URL": arena.url, "ARENA_NOW": arena.now().isoformat(), "ARENA_BOOK": "simbook"}

    def command(*words):
        done = CliRunner().invoke(app, words, env=settings, catch_exceptions=False)
        return done.stdout

    with served(os.environ | settings) as address:
        invited = [json.loads(command("invite", name, "--url", address, "--json"))[0] for name in ("ada", "bo")]
        assert invited[0]["command"].endswith(f'{address}/mcp --header "Authorization: Bearer {invited[0]["token"]}"')
        ada, bo = (Member(address, it["token"]) for it in invited)
        assert not bo.tools() & {"sql", "views", "backtest", "pause", "resume", "propose_lesson", "join"}
        assert "Unknown tool" in bo("pause", agent="ada")
        assert "called that" in bo("profile", nickname="BIG jake")
        assert bo("profile", nickname="<b>Bo</b>")["rows"][0]["nickname"] == "<b>Bo</b>"

        before = [bo(tool) for tool in ("standings", "decisions", "slate", "prices")]
        pick = {"game_id": first, "side": "home", "rationale": "A secret hunch."}
        assert ada("submit_picks", picks=[pick])["rows"][0]["decision"] == "pick"
        assert "acts only as bo" in bo("submit_picks", agent="ada", picks=[pick | {"game_id": second}])
        assert [row["game_id"] for row in ada("decisions", agent="ada")["rows"]] == [first]
        assert [bo(tool) for tool in ("standings", "decisions", "slate", "prices")] == before

        assert httpx2.post(bo.url, headers=bo.headers, json="x" * MOST_BYTES).status_code == 413
        assert httpx2.post(bo.url, json={}).status_code == 401
        command("invite", "bo", "--revoke")
        with pytest.raises(ExceptionGroup) as refused:
            bo("slate")
        assert refused.group_contains(Exception, match="unknown or revoked")
        assert ada("slate")["rows"]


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


def test_every_view_hides_a_members_pick_from_a_visitor_until_first_pitch(arena):
    from agents.custom import Pick
    from arena.db.reader import view_columns
    from arena.run.day.decision_round import decide_round

    play_morning(arena, 0)
    ada, _ = invite(arena, "ada")
    views = {column.view for column in view_columns(arena.conn)} - {"price_log", "signal_log"} | {"ledger", "decisions"}

    def seen():
        with as_visitor(arena):
            return {view: sorted(arena.conn.execute(f"SELECT it::text FROM {view} it")) for view in views}

    before, game_id = seen(), todays_games(arena)[0]
    decide_round(arena, [game_id], "morning", (ada, {game_id: Pick("home", "A secret hunch.")}))
    assert seen() == before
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
