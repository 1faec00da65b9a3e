"""The one door to the web. Every request has a deadline and a size cap, and no failure repeats a key."""

import json
import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache
from http.client import responses
from typing import Any, TypeVar

import httpx2
import stamina

from arena.context import Arena
from arena.errors import SourceError
from arena.ingest.rehearsal import check_source
from arena.ingest.sources.replies import keep_reply, note_answer, note_failure, note_unreadable

T = TypeVar("T")

MAX_BYTES = 16_000_000
DEADLINE_SECONDS = 20.0
SILENCE_SECONDS = 15.0
ATTEMPTS = 3
MOST_REDIRECTS = 5
# A service that does not answer, or says to slow down, is left alone for this long: it delays a slate only once.
REST = timedelta(minutes=2)
# Refusals that waiting does not cure, as other projects report them: the likely cause, and the way out.
KNOWN_REFUSALS = {
    ("MLB Stats API", 406): (
        "as it does to some hosting providers' addresses",
        "Run the arena on another host, or set ARENA_MLB_URL to a proxy on one.",
    ),
    ("ESPN", 403): (
        "as it does to some programs that call from a data centre",
        "Set ARENA_PROJECT_URL to a page about your arena, or ODDS_API_KEY for other books.",
    ),
}

# Both libraries would log each request's address, and The Odds API takes its key there.
logging.getLogger("httpx2").setLevel(logging.WARNING)
stamina.instrumentation.set_on_retry_hooks([])

_resting: dict[tuple[str, str, str], tuple[datetime, float, str]] = {}


@dataclass(frozen=True)
class Reply:
    source: str
    status: int
    headers: Mapping[str, str] = field(repr=False)
    body: bytes = field(repr=False)

    def json(self) -> Any:
        if self.status == 404:
            raise NotFound(self.source, "answered 404 Not Found.")
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            raise SourceError(self.source, "answered with something that is not JSON.") from None


class NotFound(SourceError):
    """The service is up, and has no such thing."""


class Refused(SourceError):
    """The service answered with an error status."""

    def __init__(self, reply: Reply) -> None:
        cause, self.way_out = KNOWN_REFUSALS.get((reply.source, reply.status), ("", ""))
        answered = f"answered {reply.status} {responses.get(reply.status, 'Error')}"
        super().__init__(reply.source, f"{answered}, {cause}. {self.way_out}" if cause else f"{answered}.")
        self.reply = reply


class Unreachable(SourceError):
    """No whole answer came."""


def get(
    arena: Arena,
    source: str,
    url: str,
    params: Mapping[str, Any] | None = None,
    headers: Mapping[str, str] | None = None,
    max_bytes: int = MAX_BYTES,
    keep: bool = True,
    seconds: float = DEADLINE_SECONDS,
    is_live: bool = True,
) -> Reply:
    """The reply, if it is a success, a 304 or a 404; anything else raises SourceError in the name of `source`.

    A server's error or a broken connection is tried again within `seconds`. `keep` stores a successful reply.
    `is_live` says that the answer tells of the present, which a rehearsal must not take for its own.
    """
    if arena.settings.arena_demo:  # a real game must never land in the demo's database
        raise SourceError(source, "the demo is simulated, and calls no service. Leave out --demo.")
    if is_live:
        check_source(arena, source, url)
    headers = {"User-Agent": _user_agent(arena.settings.arena_project_url), **(headers or {})}
    try:
        request = _client().build_request("GET", httpx2.URL(url).copy_merge_params(params or {}), headers=headers)
    except (httpx2.InvalidURL, ValueError):
        raise note_failure(arena, SourceError(source, "its address or key is not valid. Check the settings.")) from None
    keyless = {name: value for name, value in (params or {}).items() if value not in arena.settings.secrets()}
    kept, asked = arena.kept_replies, f"{request.url.path} {keyless}"
    if kept and kept.is_playback:
        if not (played := kept.play(source, asked)):
            raise Unreachable(source, "gave no reply that the ticket holds.")
        return Reply(source, played.status, played.headers, played.body)
    service = (arena.url, source, request.url.netloc.decode())
    if service in _resting:
        failed_at, failed_tick, cause = _resting[service]
        # The second test ends a rest in a rehearsal, whose clock stands still.
        if abs(arena.now() - failed_at) < REST and time.monotonic() - failed_tick < REST.total_seconds():
            raise Unreachable(source, cause)
    # A key in a header would follow a redirect to another host.
    follow = not set(arena.settings.secrets()) & set(headers.values())
    deadline = time.monotonic() + seconds
    try:
        for attempt in stamina.retry_context(may_pass, ATTEMPTS, timeout=SILENCE_SECONDS / 3, wait_jitter=0.3):
            with attempt:
                reply = _send(source, request, max_bytes, deadline, follow)
    except SourceError as error:
        if isinstance(error, Unreachable) or (isinstance(error, Refused) and error.reply.status == 429):
            _resting[service] = (arena.now(), time.monotonic(), str(error).removeprefix(f"{source}: "))
        raise note_failure(arena, error) from None
    note_answer(arena, source)
    if kept:
        kept.keep(source, asked, reply.status, reply.headers, reply.body)
    if keep and reply.status == 200:
        keep_reply(arena, source, request.url, reply.body)
    return reply


def read(arena: Arena, reply: Reply, reader: Callable[[Any], T]) -> T:
    """What `reader` makes of a JSON reply. One that is not in the service's usual shape is that service's failure."""
    try:
        return reader(reply.json())
    except NotFound:
        raise
    except (SourceError, ValueError) as error:
        note_unreadable(arena, reply.source, error)
        if isinstance(error, SourceError):
            raise note_failure(arena, error) from None
        raise note_failure(arena, SourceError(reply.source, "answered in a shape that the arena can't read.")) from None


@cache
def _client() -> httpx2.Client:
    return httpx2.Client()


def _user_agent(project_url: str | None) -> str:
    # ESPN is reported to answer 403 to a bare product name, and to accept a client that names its HTTP library first.
    address = f"+{project_url}; " if project_url else ""
    return f"{_client().headers['User-Agent']} mlb-arena ({address}paper betting; non-commercial)"


def may_pass(error: BaseException) -> bool:
    return error.reply.status >= 500 if isinstance(error, Refused) else isinstance(error, Unreachable)


def _send(source: str, request: httpx2.Request, max_bytes: int, deadline: float, follow: bool) -> Reply:
    try:
        for _ in range(MOST_REDIRECTS + 1):
            patience = max(0.01, min(SILENCE_SECONDS, deadline - time.monotonic()))
            request.extensions["timeout"] = httpx2.Timeout(patience).as_dict()
            response = _client().send(request, stream=True)
            try:
                if not (follow and response.next_request):
                    return _reply(source, response, max_bytes, deadline)
                request = response.next_request
            finally:
                response.close()
    except httpx2.TimeoutException:
        raise Unreachable(source, "did not answer in time.") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        # The error's own text may hold the address.
        raise Unreachable(source, f"could not be reached ({type(error).__name__}).") from None
    raise SourceError(source, "redirects in a circle.")


def _reply(source: str, response: httpx2.Response, max_bytes: int, deadline: float) -> Reply:
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > max_bytes:
            raise SourceError(source, f"sent more than {max_bytes / 1e6:g} MB, so the reply was refused.")
        if time.monotonic() > deadline:
            raise Unreachable(source, "did not answer in time.")
    reply = Reply(source, response.status_code, response.headers, bytes(body))
    if not response.is_success and reply.status not in (304, 404):
        raise Refused(reply)
    return reply
