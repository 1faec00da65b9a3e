"""The service: the dashboard in front, the scheduler behind it, and a clean way out."""

import logging
import os
import signal
import socket
import sys
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from importlib.resources import files
from pathlib import Path
from types import FrameType
from typing import Protocol

import streamlit as st
import uvicorn
from starlette.routing import Route
from streamlit.web.bootstrap import load_config_options

from arena.context import Arena, open_arena
from arena.errors import ArenaError
from arena.ingest.rehearsal import check_clock
from arena.roster.entrants import current_roster
from arena.run.day.notifier import notifiers
from arena.service.access import check_fit_to_serve, guards, in_url
from arena.service.health import health_route
from arena.service.heartbeat import Heartbeat, log
from arena.service.repair.restart import Restart
from arena.settings import Settings

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
PATIENCE_SECONDS = 5


class Endpoint(Protocol):
    """What is served beside the dashboard, on its port."""

    route: Route

    def running(self) -> AbstractAsyncContextManager[None]: ...


def serve(settings: Settings, *, scheduler: bool = True, beside: Sequence[Callable[[Arena], Endpoint]] = ()) -> None:
    """Serve until Ctrl-C or SIGTERM. The demo's database never gets a scheduler."""
    check_fit_to_serve(settings)
    _log_to_terminal()
    if settings.arena_demo:
        os.environ["ARENA_DEMO"] = "1"  # the pages read their own settings
    with _listen(settings) as listener, open_arena(settings) as arena:
        heartbeat = Heartbeat(settings, arena.url, arena.now) if scheduler and not settings.arena_demo else None
        if heartbeat:  # what would fail at every tick is better refused now
            check_clock(arena)
            current_roster(arena, find_code=True)
            notifiers(settings)
        restart = Restart(arena)
        arena.conn.close()
        app = _app(settings, arena.url, heartbeat, [endpoint(arena) for endpoint in beside])
        config = uvicorn.Config(app, log_level="warning", access_log=False, timeout_graceful_shutdown=2)
        server = _Server(config)
        server.stop_on_signals()
        if heartbeat:
            heartbeat.is_outdated = lambda arena: restart.notice(arena) and server.stop_to_restart()
        log.info("The dashboard is at http://%s:%s. Ctrl-C stops it.", in_url(settings.arena_host), settings.port)
        try:
            server.run([listener])
        finally:
            is_idle = not heartbeat or heartbeat.stop(PATIENCE_SECONDS)
        if restart.is_due:
            listener.close()
            restart.try_new_code(lambda: server.was_signalled)
    if restart.is_due and not server.was_signalled:
        os.execv(sys.executable, restart.command)
    if not is_idle:
        # A thread can't be interrupted, and a download may run for minutes. Every step can be run again.
        log.info("Stopped in the middle of a job; the next start takes it up again.")
        os._exit(0)


def _app(settings: Settings, url: str, heartbeat: Heartbeat | None, beside: list[Endpoint]) -> st.App:
    @asynccontextmanager
    async def lifespan(_: st.App) -> AsyncIterator[None]:
        if heartbeat:
            heartbeat.start()
        async with AsyncExitStack() as stack:
            for endpoint in beside:
                await stack.enter_async_context(endpoint.running())
            yield

    app = st.App(
        Path(str(files("dashboard") / "app.py")),
        lifespan=lifespan,
        routes=[health_route(url, heartbeat), *(it.route for it in beside)],
        middleware=guards(settings),
    )
    # This reads dashboard/.streamlit/config.toml, which outranks the user's own: no statistics, and no tracebacks.
    load_config_options({"server.address": settings.arena_host, "server.port": settings.port})
    return app


def _listen(settings: Settings) -> socket.socket:
    host, port = settings.arena_host, settings.port
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise ArenaError(f"Can't listen on {in_url(host)}:{port} ({cause}). Set another PORT or ARENA_HOST.") from None


class _Server(uvicorn.Server):
    was_signalled = False

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Uvicorn's own takes a second Ctrl-C as leave to skip its shutdown, and prints a traceback."""
        self.should_exit = self.was_signalled = True

    def stop_to_restart(self) -> bool:
        self.should_exit = True
        return True

    def stop_on_signals(self) -> None:
        """For the rest of the process, so that no later signal cuts short the stopping of the database."""
        for number in STOP_SIGNALS:
            # `nohup` has a hang-up ignored, so that the season outlives the terminal.
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self.handle_exit)


def _log_to_terminal() -> None:
    formatter = logging.Formatter("%(asctime)s UTC  %(message)s", "%Y-%m-%d %H:%M:%S")
    formatter.converter = time.gmtime
    handler = logging.StreamHandler()
    handler.setFormatter(formatter)
    logging.getLogger("arena").addHandler(handler)
    logging.getLogger("arena").setLevel(logging.INFO)
