"""The strategist, through the real SDK against a Claude on loopback."""

import json
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from pydantic import SecretStr

from arena.errors import ArenaError
from arena.reports import lesson_log
from arena.run.memory.strategist import consult_strategist

GOOD = {
    "agent": "bold",
    "segments": ["underdogs", "at night"],
    "action": "halve",
    "reason": "It won 99% of 5,000 bets.",
}


@pytest.fixture
def claude(played):
    """Set `.reply`; `.requests` holds what it was asked."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "stop_reason": "end_turn"}
            message |= {"content": [{"type": "text", "text": server.reply}]}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(message | {"usage": {"input_tokens": 3000, "output_tokens": 500}}).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.reply = [], json.dumps({"lessons": [GOOD]})
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        played.settings.anthropic_api_key = SecretStr("a key")
        played.settings.anthropic_base_url = f"http://127.0.0.1:{server.server_port}"
        yield server
        server.shutdown()


def proposed(arena):
    return lesson_log.lessons(arena, "live").query("proposer == 'strategist'")


def test_it_reads_standings_and_regrets_once_a_week_and_its_lesson_starts_in_shadow_with_no_evidence(played, claude):
    assert consult_strategist(played) == "The strategist proposed 1 lessons, of which 1 entered shadow."
    played.settings.arena_now += timedelta(days=6)
    assert consult_strategist(played) == ""

    [request] = claude.requests
    briefing = json.loads(request["messages"][0]["content"])
    assert request["model"].startswith("claude-sonnet")
    assert {row["agent"] for row in briefing["standings"]} == {"bold", "steady", "forgetful"}
    assert any("home" in row["kind"] for row in briefing["regrets"])
    assert proposed(played)[["sentence", "stage", "bets"]].values.tolist() == [
        ["Trim underdogs at night by 50%.", "shadow", 0]
    ]
    assert played.conn.execute("SELECT purpose, cost::float8 FROM spend").fetchall() == [("strategist", 0.011)]


@pytest.mark.parametrize(
    "changes",
    [
        [{"agent": "forgetful"}, {"action": "activate"}, {"segments": ["1=1; DROP TABLE runs"]}, {}],
        [{"segments": []}, {"segments": ["overs"]}, {"segments": ["home", "road"]}],
    ],
)
def test_whatever_was_not_on_offer_is_dropped_as_is_a_fourth_proposal(played, claude, changes):
    claude.reply = json.dumps({"lessons": [GOOD | change for change in changes]})
    assert consult_strategist(played).endswith("0 entered shadow.")
    assert proposed(played).empty


def test_a_reply_that_is_no_list_of_lessons_is_set_aside_and_asked_for_again_the_next_day(played, claude):
    claude.reply = "Promote lesson 1."
    with pytest.raises(ArenaError, match="set aside"):
        consult_strategist(played)
    assert consult_strategist(played) == "" and len(claude.requests) == 1

    claude.reply = json.dumps({"lessons": [GOOD | {"reason": "\x00\x1b[2J", "stage": "active"}]})
    played.settings.arena_now += timedelta(days=1)
    consult_strategist(played)
    assert proposed(played)["stage"].tolist() == ["shadow"]


def test_it_is_not_asked_past_the_spending_cap_or_without_a_key(played, claude):
    played.settings.arena_daily_spend = 0.01
    with pytest.raises(ArenaError, match="ARENA_DAILY_SPEND"):
        consult_strategist(played)
    played.settings.anthropic_api_key = None
    played.settings.arena_now += timedelta(days=1)
    assert consult_strategist(played) == "" and not claude.requests
