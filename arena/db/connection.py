"""Finding the database, the user's or the embedded one, and connecting to it."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any
from urllib.parse import quote

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from arena.db.embedded import SOCKETS_PREFIX, EmbeddedPostgres
from arena.db.migrate import migrate
from arena.errors import ArenaError
from arena.settings import Settings

Connection = psycopg.Connection[Any]


def embedded_server(settings: Settings) -> EmbeddedPostgres:
    return EmbeddedPostgres(settings.arena_home, settings.arena_postgres_bin)


def connect(url: str) -> Connection:
    """A connection in autocommit mode and UTC. Its errors never repeat the address, which may hold a password."""
    try:
        password, host = (str(conninfo_to_dict(url).get(part) or "") for part in ("password", "host"))
    except psycopg.ProgrammingError:
        raise ArenaError(
            "DATABASE_URL is not a Postgres address, such as postgresql://user:password@host/db."
        ) from None
    try:
        conn = psycopg.connect(url, autocommit=True, connect_timeout=10)
    except psycopg.OperationalError as error:
        cause = str(error).splitlines()[0]
        cause = cause.replace(password, "***") if password else cause
        if host.startswith(SOCKETS_PREFIX):
            trouble = f"Can't reach the embedded database ({cause}). The next command or tick starts it again."
        else:
            trouble = f"Can't reach the database ({cause}). Check that it is up, and DATABASE_URL."
        raise ArenaError(trouble) from None
    conn.execute("SET timezone = 'UTC'; SET datestyle = 'ISO'; SET extra_float_digits = 1")
    conn.execute("SET jit = off; SET work_mem = '32MB'")
    return conn


@contextmanager
def server_address(settings: Settings) -> Iterator[str]:
    """The address of the arena's own database, whose server is up for as long as this is held."""
    given = settings.database_url
    with nullcontext(given.get_secret_value()) if given else embedded_server(settings).running() as url:
        yield url


@contextmanager
def open_database(settings: Settings) -> Iterator[tuple[Connection, str]]:
    """A connection to the migrated database that the settings name, and its address."""
    with server_address(settings) as own:
        url = demo_database(own) if settings.arena_demo else own
        with connect(url) as conn:
            migrate(conn)
            yield conn, url


def demo_database(url: str, *, afresh: bool = False) -> str:
    """The address of the demo's database, which stands beside the arena's on the same server."""
    with connect(url) as conn:
        name = f"{conn.info.dbname}_demo"
        conn.execute("SELECT pg_advisory_lock(hashtext('demo database'))")
        try:
            if afresh:
                conn.execute(sql.SQL("DROP DATABASE IF EXISTS {} WITH (FORCE)").format(sql.Identifier(name)))
            if not conn.execute("SELECT 1 FROM pg_database WHERE datname = %s", [name]).fetchone():
                conn.execute(sql.SQL("CREATE DATABASE {}").format(sql.Identifier(name)))
        except psycopg.errors.InsufficientPrivilege:
            raise ArenaError(
                f"The demo needs to create the database {name}. Allow that, or unset DATABASE_URL."
            ) from None
    # In a URL, the last word on the database's name holds.
    return f"{url}{'&' if '?' in url else '?'}dbname={quote(name)}" if "://" in url else make_conninfo(url, dbname=name)
