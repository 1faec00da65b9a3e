"""The owner's sessions. Starlette keeps a session's id in the browser, and a file of ours says that it still holds.

They are kept outside the database, so that the owner can be told why that is down.
"""

import asyncio
import hashlib
import hmac
import secrets
import time
from functools import cache
from pathlib import Path

from pydantic import SecretStr
from starlette.datastructures import URL, Headers, MutableHeaders
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import Request
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from arena.settings import Settings, load_settings

COOKIE, SESSION_HEADER, WRONG_PASSWORD = "arena_owner", "x-arena-session", "wrong_password"
SIGNED_IN_SECONDS = 30 * 24 * 3600
SECONDS_A_GUESS = 1.0


def begin_session(settings: Settings) -> str:
    session = secrets.token_urlsafe()
    _file(settings, session).parent.mkdir(parents=True, exist_ok=True)
    _file(settings, session).touch()
    return session


def is_signed_in(settings: Settings, session: str) -> bool:
    file = _file(settings, session)
    return file.exists() and time.time() - file.stat().st_mtime < SIGNED_IN_SECONDS


def end_session(settings: Settings, session: str) -> None:
    _file(settings, session).unlink(missing_ok=True)


def _file(settings: Settings, session: str) -> Path:
    """Its name rests on the password, so changing that ends every session."""
    return (
        settings.arena_home
        / "sessions"
        / hmac.new(_key(settings.arena_password), session.encode(), "sha256").hexdigest()
    )


@cache
def _key(password: SecretStr | None) -> bytes:
    # Slow on purpose: a stolen cookie must not be a quick way to try passwords.
    text = password.get_secret_value() if password else ""
    return hashlib.scrypt(text.encode(), salt=COOKIE.encode(), n=2**14, r=8, p=1)


class Sessions:
    """Takes the sign-in form, and names the browser's session to the pages, which see only a request's headers."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self.app, key = app, _key(settings.arena_password).hex()
        self.plain, self.secure = (
            SessionMiddleware(self._answer, key, COOKIE, SIGNED_IN_SECONDS, https_only=only) for only in (False, True)
        )
        # Guesses from all browsers wait in one line, so that opening more of them gains nothing.
        self.guessing = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        # Behind a proxy, only the browser knows that it is on HTTPS.
        is_secure = Headers(scope=scope).get("origin", "").startswith("https:")
        return await (self.secure if is_secure else self.plain)(scope, receive, send)

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        MutableHeaders(scope=scope)[SESSION_HEADER] = scope["session"].get("id", "")
        is_sign_in = (scope.get("method"), scope["path"]) == ("POST", "/sign-in")
        answer = await self._sign_in(Request(scope, receive)) if is_sign_in else self.app
        await answer(scope, receive, send)

    async def _sign_in(self, request: Request) -> ASGIApp:
        settings, page = load_settings(), URL(request.headers.get("referer", ""))
        back = URL(f"./{page.path.rpartition('/')[2]}?{page.query}").remove_query_params(WRONG_PASSWORD)
        given = str((await request.form(max_files=0, max_fields=1)).get("password", "")).strip().encode()
        async with self.guessing:
            password = settings.arena_password
            if password and hmac.compare_digest(given, password.get_secret_value().strip().encode()):
                request.session["id"] = begin_session(settings)
                return RedirectResponse(back, 303)
            await asyncio.sleep(SECONDS_A_GUESS)
        return RedirectResponse(back.include_query_params(**{WRONG_PASSWORD: 1}), 303)
