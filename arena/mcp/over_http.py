"""The league's address, `/mcp`: the SDK's streamable HTTP, behind a check of the token and of the rate.

No session is kept, so the token is looked up at every request, and a revoked one is refused at its next.
"""

import time
from collections import Counter, defaultdict, deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from importlib.metadata import version

import anyio
import psycopg
from anyio.abc import TaskStatus
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from arena.context import Arena
from arena.db.connection import connect
from arena.errors import ArenaError
from arena.roster.invites import holder
from arena.settings import APP_NAME

PATH = "/mcp"
MOST_BYTES = 256 * 1024
REQUESTS_A_MINUTE = 120
AT_ONCE = 4
REFUSED = "This token is missing, unknown or revoked. The arena's owner makes one with `arena invite`."

# It has no default, so a call that came some other way fails.
_caller: ContextVar[str] = ContextVar("caller")


class Rate:
    """Each member's requests of the last minute, and those that are running."""

    def __init__(self) -> None:
        self.recent: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=REQUESTS_A_MINUTE))
        self.running: Counter[str] = Counter()

    def admits(self, agent: str, seconds: float) -> bool:
        recent = self.recent[agent]
        if self.running[agent] >= AT_ONCE or (len(recent) == REQUESTS_A_MINUTE and seconds - recent[0] < 60):
            return False
        recent.append(seconds)
        return True


class League:
    def __init__(self, arena: Arena) -> None:
        self.arena, self.rate = arena, Rate()
        self.route = Route(PATH, self)
        self.transport: ASGIApp | None = None

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        # However many strangers ask, they hold two of the database's connections at most.
        self.lookups, self.starting = anyio.CapacityLimiter(2), anyio.Lock()
        async with anyio.create_task_group() as self.tasks:
            yield
            self.tasks.cancel_scope.cancel()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] != "POST":  # the protocol's way to say that there is no stream of events
            return await _refusal(405, "This address is for MCP clients.", {"Allow": "POST"})(scope, receive, send)
        scheme, _, token = Headers(scope=scope).get("authorization", "").partition(" ")
        try:
            agent = None
            if scheme.lower() == "bearer":
                agent = await anyio.to_thread.run_sync(self._holder, token.strip(), limiter=self.lookups)
        except (ArenaError, psycopg.OperationalError):
            return await _refusal(503, "The arena can't reach its database just now.")(scope, receive, send)
        if not agent:
            return await _refusal(401, REFUSED, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
        if not self.rate.admits(agent, time.monotonic()):
            too_many = f"A token may make {REQUESTS_A_MINUTE} requests a minute, and {AT_ONCE} at once. Wait a little."
            return await _refusal(429, too_many, {"Retry-After": "60"})(scope, receive, send)
        self.rate.running[agent] += 1
        try:
            async with self.starting:
                self.transport = transport = self.transport or await self.tasks.start(self._serve)
            _caller.set(agent)
            await transport(scope, receive, send)
        finally:
            self.rate.running[agent] -= 1

    def _holder(self, token: str) -> str | None:
        with connect(self.arena.url) as conn:
            return holder(conn, token)

    async def _serve(self, task_status: TaskStatus[ASGIApp]) -> None:
        """The SDK is loaded at the first valid token, so an arena with no league does not pay for it."""
        from mcp.server.mcpserver import MCPServer
        from mcp.server.transport_security import TransportSecuritySettings

        from arena.mcp.league import ACTS, INSTRUCTIONS, READS
        from arena.mcp.server import offer

        server = MCPServer(
            APP_NAME, instructions=INSTRUCTIONS, version=version(APP_NAME), log_level=None, subscriptions=False
        )
        for tool in [*READS, *ACTS]:
            offer(server, self.arena, tool, tool in READS, _caller.get)
        app = server.streamable_http_app(
            streamable_http_path=PATH,
            json_response=True,
            stateless_http=True,
            max_request_body_size=MOST_BYTES,
            # A deployed arena has any host name, and another site's page has no token to send.
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )
        async with server.session_manager.run():
            task_status.started(app)
            await anyio.sleep_forever()


def _refusal(status: int, why: str, headers: dict[str, str] | None = None) -> JSONResponse:
    """In the protocol's own shape, so that a client shows the words."""
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": {"code": -32000, "message": why}}, status, headers)
