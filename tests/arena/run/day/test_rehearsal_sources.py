"""A rehearsal takes nothing of the real present for its own."""

import httpx2
import pytest

from arena.errors import ArenaError
from arena.ingest.articles import pull_news
from arena.ingest.rehearsal import is_off_limits
from arena.run.day import steps
from arena.settings import Settings
from tests.league import at, log


@pytest.fixture
def sent(monkeypatch):
    """The hosts that the arena tried to reach. Nothing is sent."""
    hosts = []

    def refuse(client, request, **_):
        hosts.append(request.url.host)
        raise httpx2.ConnectError("closed")

    monkeypatch.setattr(httpx2.Client, "send", refuse)
    return hosts


def test_only_an_address_on_this_machine_is_a_stand_in(arena):
    near = ["http://127.0.0.1:8765/mlb", "http://localhost/feed", "http://[::1]:9"]
    far = [Settings.model_fields["arena_espn_url"].default, "https://127.0.0.1.example/", "http://[", "feed"]
    assert [is_off_limits(arena, address) for address in near + far] == [False] * 3 + [True] * 4
    arena.settings.arena_now = None
    assert not is_off_limits(arena, far[0])


@pytest.mark.starts_from("league_url")
def test_a_rehearsal_on_history_asks_no_real_service_and_plays_what_is_stored(arena, sent):
    for name in ("mlb", "odds", "espn", "weather"):
        setattr(arena.settings, f"arena_{name}_url", f"https://{name}.invalid")
    arena.settings.arena_feeds = "https://feed.invalid"
    jobs = [steps.settle_job(at(arena, 0)), steps.news_job(arena), steps.morning_job(arena, on_request=True)]
    for hours, late_bets in ((8, 0), (8.5, 6)):  # the stored close comes at 23:25
        jobs.append(steps.late_job(at(arena, 0, hours), on_request=False))
        assert len(log(arena, "agent = 'last_call' AND price IS NOT NULL")) == late_bets
    assert sent == []
    assert [job.error for job in jobs] == [None] * 5
    assert len(log(arena, "decision = 'pick'")) > 0


def test_news_is_not_pulled_into_a_real_record_on_a_moved_clock(arena, sent):
    arena.conn.execute("UPDATE runs SET is_rehearsal = false")
    with pytest.raises(ArenaError, match="holds a real record"):
        pull_news(arena)
    assert sent == []
