import gzip
import logging
import time
from datetime import timedelta

import pytest
from pydantic import SecretStr

from arena.errors import SourceError
from arena.ingest.sources import web
from arena.ingest.sources.health import source_states
from arena.settings import Settings

KEY = "0123456789abcdef0123456789abcdef"


def get(arena, service, path="/thing", **options):
    return web.get(arena, "Things", service.url + path, **options)


def kept(arena):
    rows = arena.conn.execute("SELECT address, body FROM replies ORDER BY reply")
    return [(address.rpartition("/")[2], gzip.decompress(body)) for address, body in rows]


def test_a_request_names_the_http_library_and_then_the_arena(arena, service):
    get(arena, service)
    library, product = service.requests[0].headers["User-Agent"].split()[:2]
    assert library.startswith("python-httpx") and product == "mlb-arena"


def test_a_request_carries_the_projects_address_where_one_is_set(arena, service):
    arena.settings.arena_project_url = "https://example.org/my-arena"
    get(arena, service)
    assert " mlb-arena (+https://example.org/my-arena; " in service.requests[0].headers["User-Agent"]


@pytest.mark.parametrize("address", ["my arena", "https://a.org/\r\nX: y", "https://me:secret@a.org", "https://é.org"])
def test_a_projects_address_that_is_unfit_for_a_header_is_refused(address):
    with pytest.raises(ValueError, match="plain public address"):
        Settings(arena_project_url=address)


def test_a_servers_passing_error_is_tried_again(arena, service):
    answers = iter([(500, {}, {}), {"fine": True}])
    service.answers["/thing"] = lambda _: next(answers)
    assert get(arena, service).json() == {"fine": True}


@pytest.mark.parametrize(("status", "tries"), [(500, 3), (429, 1), (401, 1)])
def test_a_refusal_names_the_source_and_never_the_key(arena, service, caplog, status, tries):
    caplog.set_level(logging.DEBUG)
    service.answers["/thing"] = (status, {"message": f"bad key {KEY}"}, {})
    with pytest.raises(SourceError, match=f"^Things: answered {status}") as failure:
        get(arena, service, params={"apiKey": KEY})
    assert len(service.requests) == tries
    assert KEY not in str(failure.value) + caplog.text + source_states(arena).to_csv()


def test_a_source_shows_as_failing_until_it_answers_again(arena, service):
    service.answers["/thing"] = b"<html>Back soon</html>"
    with pytest.raises(SourceError):
        web.read(arena, get(arena, service), dict)
    assert source_states(arena)["error"].tolist() == ["Things: answered with something that is not JSON."]
    service.answers["/thing"] = {}
    web.read(arena, get(arena, service), dict)
    assert source_states(arena)["error"].isna().all()


def test_a_silent_source_is_waited_for_once_and_then_left_alone_for_a_while(arena, service):
    service.answers["/thing"] = lambda _: time.sleep(2)
    with pytest.raises(SourceError, match="did not answer in time"):
        get(arena, service, seconds=0.3)
    asked = len(service.requests)
    service.answers["/thing"] = {}
    with pytest.raises(SourceError, match="did not answer in time"):
        get(arena, service)
    assert len(service.requests) == asked
    arena.settings.arena_now += timedelta(minutes=2)
    assert get(arena, service).status == 200


def test_a_reply_that_trickles_for_ever_meets_the_deadline(arena, service):
    def trickle(request):
        request.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        for _ in range(200):
            request.wfile.write(b" ")
            time.sleep(0.05)

    service.answers["/thing"] = trickle
    with pytest.raises(SourceError, match="did not answer in time"):
        get(arena, service, seconds=0.4)


@pytest.mark.parametrize("packed", [False, True])
def test_an_oversized_reply_is_refused_however_small_it_is_packed(arena, service, packed):
    body = b" " * 3_000_000
    service.answers["/thing"] = (200, gzip.compress(body), {"Content-Encoding": "gzip"}) if packed else body
    with pytest.raises(SourceError, match="more than 1 MB"):
        get(arena, service, max_bytes=1_000_000)
    assert kept(arena) == []


def test_a_redirect_is_followed_unless_a_key_would_go_with_it(arena, service):
    arena.settings.newsapi_key = SecretStr(KEY)
    service.answers |= {"/thing": (302, b"", {"Location": "/moved"}), "/moved": [1]}
    assert get(arena, service).json() == [1]
    with pytest.raises(SourceError, match="answered 302"):
        get(arena, service, headers={"X-Api-Key": KEY})
    assert len(service.asked("/moved")) == 1


@pytest.mark.parametrize("address", ["", "nonsense", "http://", "http://127.0.0.1:port/", "ftp://127.0.0.1:9/"])
def test_a_wrong_address_is_a_one_line_failure(arena, address):
    with pytest.raises(SourceError, match=r"^Things: [^\n]+$"):
        web.get(arena, "Things", address)


def test_replies_are_kept_without_keys_and_only_when_they_change(arena, service):
    arena.settings.odds_api_key = SecretStr(KEY)
    for body in (f"one {KEY}", f"one {KEY}", "two"):
        service.answers["/thing"] = body.encode()
        get(arena, service, params={"apiKey": KEY, "day": 1})
    assert kept(arena) == [("thing?day=1", b"one ***"), ("thing?day=1", b"two")]


def test_replies_are_dropped_45_days_after_they_last_came(arena, service):
    for days, body in ((0, b"old"), (44, b"newer"), (2, b"newest")):
        arena.settings.arena_now += timedelta(days=days)
        service.answers["/thing"] = body
        get(arena, service)
    assert [body for _, body in kept(arena)] == [b"newer", b"newest"]


def test_the_demo_calls_no_service(arena, service):
    arena.settings.arena_demo = True
    with pytest.raises(SourceError, match="the demo is simulated"):
        get(arena, service)
    assert service.requests == []
