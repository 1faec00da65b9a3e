"""`/healthz`: green while the database answers and the scheduler beats. It needs no password, so it says no more."""

import threading
import time

import psycopg
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from arena.db.connection import connect
from arena.errors import ArenaError
from arena.service.heartbeat import Heartbeat

# However often strangers ask, the database is asked at most this often.
ANSWER_HOLDS_SECONDS = 1.0
# A header that is there once the scheduler has tried a tick: `well`, or `badly`.
HAS_TICKED = "X-Has-Ticked"


def health_route(url: str, heartbeat: Heartbeat | None) -> Route:
    """`heartbeat` is None where only the dashboard is served."""
    asking = threading.Lock()
    is_up, asked_at = False, float("-inf")

    def healthz(_: Request) -> JSONResponse:
        nonlocal is_up, asked_at
        with asking:
            if time.monotonic() - asked_at > ANSWER_HOLDS_SECONDS:
                is_up, asked_at = _database_answers(url), time.monotonic()
        fault = heartbeat.fault() if heartbeat else None
        is_well = is_up and not fault
        report = {
            "ok": is_well,
            "database": "ok" if is_up else "unreachable",
            "scheduler": fault or ("ok" if heartbeat else "off"),
        }
        ticked = {HAS_TICKED: heartbeat.has_ticked} if heartbeat and heartbeat.has_ticked else {}
        return JSONResponse(report, 200 if is_well else 503, {"Cache-Control": "no-store"} | ticked)

    return Route("/healthz", healthz)


def _database_answers(url: str) -> bool:
    try:
        connect(url).close()
    except (ArenaError, psycopg.Error):
        return False
    return True
