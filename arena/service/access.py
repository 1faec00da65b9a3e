"""Who may reach the service. The password itself is the business of `sessions`."""

import ipaddress
import os
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.errors import ArenaError
from arena.service.sessions import Sessions
from arena.settings import Settings


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def check_fit_to_serve(settings: Settings) -> None:
    """Refuse to be open to a network without a password, or to keep the record on a disk that will be thrown away."""
    if not is_loopback(settings.arena_host) and not settings.arena_password:
        raise ArenaError(
            f"ARENA_HOST={settings.arena_host} lets other machines in, so it needs a password. "
            "Set ARENA_PASSWORD, or unset ARENA_HOST."
        )
    is_on_railway = "RAILWAY_ENVIRONMENT_NAME" in os.environ
    if is_on_railway and not settings.database_url and not settings.arena_demo:
        raise ArenaError("Railway throws this disk away at every deploy. Add a pgvector database and set DATABASE_URL.")


def guards(settings: Settings) -> list[Middleware]:
    """Without a password, only the Host header tells a local visitor from a site whose name was pointed at us."""
    local = ["localhost", "127.0.0.1", "[::1]", in_url(settings.arena_host)]
    unlocked = [Middleware(TrustedHostMiddleware, allowed_hosts=local), Middleware(NoFraming)]
    return [
        *([] if settings.arena_password else unlocked),
        Middleware(SameOriginSockets),
        Middleware(Sessions, settings),
    ]


class NoFraming:
    """Another site's page could hold ours in a frame, and steer the owner's click onto Pause.

    With a password there is no need: a browser keeps the owner's cookie out of such a frame.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["X-Frame-Options"] = "SAMEORIGIN"
            await send(message)

        await self.app(scope, receive, marked)


class SameOriginSockets:
    """Refuses a socket opened by another site's page.

    Streamlit would too, but only after asking an outside service for this machine's public address.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            headers = Headers(scope=scope)
            if "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host"):
                await send({"type": "websocket.close", "code": 1008})
                return
        await self.app(scope, receive, send)
