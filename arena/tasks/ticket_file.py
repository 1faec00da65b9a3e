"""A ticket's file: a backup of the rows that the failed step could read, the replies that it got, and how to run it."""

import io
import zipfile
from dataclasses import asdict, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from psycopg import sql
from pydantic import BaseModel, SecretStr, TypeAdapter, ValidationError

from arena.context import Arena
from arena.db.backup import save
from arena.db.connection import Connection
from arena.errors import ArenaError, reading
from arena.kept_replies import KeptReplies, KeptReply
from arena.settings import Settings

TICKET, ROSTER = "ticket.json", "agents.toml"
MOST_BYTES = 300_000_000
NO_KEY = "no-key-here"
QUOTES_FOR = timedelta(days=14)

# A table that is not named here stays out, as do tokens, the exchange's orders, and what can be worked out again.
FACTS = """games players pitching_lines batting_lines line_scores starters lineups weather rosters imports
    imported_forecasts my_tables""".split()
STATE = """runs agent_versions entrants pauses decision_rounds withdrawn_skips jobs lookups source_states odds_credits
    doubts articles club_questions feeds feed_gaps news_readings spend changed_games complete_logs back_calculations
    fits lab_visits trials exchange_openings""".split()
BY_RUN = """decisions corrections predictions other_forecasts beliefs signals situations recalls recall_marks lessons
    lesson_changes lesson_marks""".split()


class Step(BaseModel):
    """What failed, and when: a job or an audit, with its options."""

    job: str | None = None
    audit: str | None = None
    options: dict[str, Any] = {}
    now: datetime


class Ticket(BaseModel):
    cause: str
    traceback: str
    beside: list[str]  # the other causes that the same step met, which have tickets of their own
    step: Step
    settings: dict[str, Any]
    replies: list[dict[str, Any]]  # the body of each is the member replies/N


def pack_ticket(
    arena: Arena, before: Connection, step: Step, kept: KeptReplies, cause: str, traceback: str, beside: list[str]
) -> bytes | None:
    """None if it would be too large to store."""
    settings, packed = arena.settings, io.BytesIO()
    replies = [asdict(replace(reply, body=b"")) for reply in kept.replies]
    ticket = Ticket(
        cause=cause, traceback=traceback, beside=beside, step=step, settings=_keyless(settings), replies=replies
    )
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        save(before, archive, _rows_wanted(step))
        archive.writestr(TICKET, ticket.model_dump_json(indent=1))
        for number, reply in enumerate(kept.replies):
            text = settings.without_keys(reply.body.decode(errors="surrogateescape"))
            archive.writestr(f"replies/{number}", text.encode(errors="surrogateescape"))
        if settings.arena_agents and settings.arena_agents.is_file():
            archive.write(settings.arena_agents, ROSTER)
    return packed.getvalue() if packed.tell() <= MOST_BYTES else None


def save_ticket(arena: Arena, number: int, path: Path) -> None:
    found = arena.conn.execute("SELECT inputs FROM tasks WHERE task = %s", [number], binary=True).fetchone()
    if not found or not found[0]:
        raise ArenaError(f"Task {number} has no inputs. Only an open ticket does, if they came to under 300 MB.")
    try:
        with path.open("xb") as file:
            file.write(found[0])
    except OSError as error:
        raise ArenaError(f"Can't write {path}: {error.strerror}.") from None


def unpack_ticket(path: Path, folder: Path) -> tuple[Ticket, KeptReplies]:
    """Its roster file, if it has one, is put in the folder."""
    with reading(str(path)), zipfile.ZipFile(path) as archive:
        try:
            ticket = Ticket.model_validate_json(archive.read(TICKET))
            whole = [reply | {"body": archive.read(f"replies/{n}")} for n, reply in enumerate(ticket.replies)]
            replies = TypeAdapter(list[KeptReply]).validate_python(whole)
        except (KeyError, ValidationError):
            raise ArenaError(f"{path} is not a file from `arena tasks show --save`.") from None
        if ROSTER in archive.namelist():
            ticket.settings["arena_agents"] = archive.extract(ROSTER, folder)
    return ticket, KeptReplies(replies, is_playback=True)


def _rows_wanted(step: Step) -> dict[str, sql.Composable]:
    """A job reads the live run, the exchange and recent prices. An audit reads every price, and the backtests too.

    The owner's tracked bets stay out of both. Without their orders, the exchange's bets would fail any audit.
    """
    runs = sql.SQL("run IN ('live', 'exchange')" if step.job else "run NOT IN ('tracked', 'exchange')")
    rows: dict[str, sql.Composable] = {table: sql.SQL("true") for table in [*FACTS, *STATE, "quotes"]}
    rows |= dict.fromkeys(BY_RUN, runs)
    if step.job:
        rows["quotes"] = sql.SQL("known_at > {} OR stamp <> 'fetched'").format(step.now - QUOTES_FOR)
    return rows


def _keyless(settings: Settings) -> dict[str, Any]:
    """Those that change what a job does. A key that turns a source on is replaced, and Claude is left off."""
    shown = {}
    for name, value in settings.model_dump(exclude_defaults=True).items():
        if name in ("odds_api_key", "newsapi_key"):
            shown[name] = NO_KEY
        elif name == "arena_feeds":
            shown[name] = ",".join(f"{_host(address)}/{n}" for n, address in enumerate(value.replace(",", " ").split()))
        elif name.endswith("_url") and not isinstance(value, SecretStr):
            shown[name] = settings.without_keys(_host(value) + urlsplit(value).path)
        elif name in ("arena_now", "arena_book", "arena_books", "arena_embedding_model"):
            shown[name] = value
    return shown


def _host(address: str) -> str:
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
