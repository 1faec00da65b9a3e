"""Users' SQL. It runs as a separate login that can read the views and nothing else, with limits on time and size.

The login is made on first use, and gets a new random password for each connection. So there is no secret to keep,
and it works the same after a restore onto another server.
"""

import hashlib
import re
import secrets
from collections import Counter
from datetime import date
from typing import Any, NamedTuple

import psycopg
from psycopg import sql
from psycopg.conninfo import make_conninfo

from arena.context import Arena
from arena.db.connection import Connection, connect
from arena.errors import ArenaError

MAX_ROWS = 10_000
MAX_SECONDS = 10.0
MAX_QUERY_CHARACTERS = 100_000
# An answer may hold this many characters for each row that it is allowed, however few rows it has.
CHARACTERS_A_ROW = 1_000
# Values of these types have a fixed size, and are not counted.
SMALL = (type(None), int, float, date)
# A cursor takes one SELECT, so Postgres calls any other statement a syntax error. These tell that from a typo.
WRITES = re.compile(
    r"(?i);\s*\S|\b(insert|update|delete|merge|truncate|create|alter|drop|grant|revoke|copy|set|call|do|into)\b"
)

VIEWS = r"""
    SELECT oid, relname FROM pg_class
    WHERE relkind = 'v' AND relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'standings'::regclass)
      AND (relname LIKE '%%\_log' OR relname = 'standings')
      AND relowner = (SELECT relowner FROM pg_class WHERE oid = 'standings'::regclass)
"""


class Answer(NamedTuple):
    columns: list[str]
    rows: list[tuple[Any, ...]]
    truncated: bool


class ViewColumn(NamedTuple):
    view: str
    view_meaning: str
    column: str
    type: str
    meaning: str


def view_columns(conn: Connection) -> list[ViewColumn]:
    """Every column that users' SQL can read, with its comment."""
    query = f"""
        SELECT relname, obj_description(v.oid, 'pg_class'), attname, format_type(atttypid, NULL),
               col_description(v.oid, attnum)
        FROM ({VIEWS}) v JOIN pg_attribute ON attrelid = v.oid ORDER BY relname, attnum
    """
    return [ViewColumn(*row) for row in conn.execute(query, [])]


def run_query(arena: Arena, query: str, max_rows: int = MAX_ROWS, max_seconds: float = MAX_SECONDS) -> Answer:
    """Run one SELECT. Whatever is wrong with it is an ArenaError; an answer past the limits is cut, and says so."""
    if not query.strip() or "\0" in query or len(query) > MAX_QUERY_CHARACTERS:
        raise ArenaError(f"Give one SELECT, as text of up to {MAX_QUERY_CHARACTERS:,} characters.")
    with _log_in(arena.url) as reader:
        reader.read_only = True
        try:
            with reader.transaction(force_rollback=True):
                reader.execute(
                    "SELECT set_config('statement_timeout', %s, true)", [str(round(max_seconds * 1000) or 1)]
                )
                return _fetch(reader, query, max_rows)
        except psycopg.errors.QueryCanceled:
            raise ArenaError(f"The query was stopped after {max_seconds:g} s. Narrow it, by run or season.") from None
        except psycopg.Error as error:
            raise ArenaError(_explain(error, query, arena.conn)) from None
        except (RecursionError, ValueError):
            raise ArenaError("The answer holds JSON that is too deep or long to read. Cast it with ::text.") from None


def _fetch(reader: Connection, query: str, max_rows: int) -> Answer:
    # A cursor takes only a single SELECT. One FETCH does all the work, so the query can't lift its own time limit.
    with reader.cursor("answer") as declared:
        declared.execute(query.encode(errors="replace"))
        columns = _distinct([column.name for column in declared.description or []])
        rows: list[tuple[Any, ...]] = []
        room = max_rows * CHARACTERS_A_ROW
        truncated = False
        for row in reader.cursor().stream(sql.SQL("FETCH {} FROM answer").format(max_rows + 1)):
            room -= sum(len(str(value)) for value in row if not isinstance(value, SMALL))
            truncated = len(rows) == max_rows or room < 0
            if not truncated:
                rows.append(row)
    return Answer(columns, rows, truncated)


def _distinct(names: list[str]) -> list[str]:
    """SQL allows two columns of one name; a JSON object and a frame would lose one."""
    seen: Counter[str] = Counter()
    distinct: list[str] = []
    for name in names:
        spelling = name
        while spelling in distinct:
            seen[name] += 1
            spelling = f"{name}_{seen[name] + 1}"
        distinct.append(spelling)
    return distinct


def _explain(error: psycopg.Error, query: str, conn: Connection) -> str:
    cause = (error.diag.message_primary or str(error)).splitlines()[0].rstrip(".")
    if isinstance(error, psycopg.errors.InsufficientPrivilege | psycopg.errors.UndefinedTable):
        views = dict.fromkeys(column.view for column in view_columns(conn))
        return f"The query failed: {cause}. It can read only these views: {', '.join(views)}."
    if isinstance(error, psycopg.errors.SyntaxError) and not WRITES.search(query):
        return f"The query failed: {cause}. Look for a typo there, or just before."
    if isinstance(
        error, psycopg.errors.SyntaxError | psycopg.errors.FeatureNotSupported | psycopg.errors.ReadOnlySqlTransaction
    ):
        return f"The query failed: {cause}. SQL here is read-only: give one SELECT."
    return f"The query failed: {cause}. {error.diag.message_hint or ''}".strip()


def _log_in(url: str) -> Connection:
    password = secrets.token_urlsafe(32)
    with connect(url) as owner:
        # Roles belong to the whole server, so each database has its own, and the lock lasts until it has connected.
        name = f"arena_reader_{hashlib.sha256(owner.info.dbname.encode()).hexdigest()[:8]}"
        owner.execute("SELECT pg_advisory_lock(hashtext('reader login'))")
        try:
            _admit(owner, name, password)
        except psycopg.errors.InsufficientPrivilege:
            raise ArenaError(
                f"SQL runs as a separate read-only login, {name}, which {owner.info.user} may not create or alter. "
                f"As a superuser, run ALTER ROLE {sql.Identifier(owner.info.user).as_string(owner)} CREATEROLE, and "
                f"drop {name} if another role made it."
            ) from None
        try:
            reader = connect(make_conninfo(url, user=name, password=password, dbname=owner.info.dbname))
        except ArenaError as error:
            raise ArenaError(
                f"The server refused the read-only login {name}. Let it in by password in pg_hba.conf, and give "
                f"DATABASE_URL the server's own address, not a pooler's. {error}"
            ) from None
        reader.execute("SELECT set_config('search_path', %s, false)", [_schema(owner)])
        return reader


def _schema(owner: Connection) -> str:
    query = "SELECT relnamespace::regnamespace::text FROM pg_class WHERE oid = 'standings'::regclass"
    return str(owner.execute(query).fetchall()[0][0])


def _admit(owner: Connection, name: str, password: str) -> None:
    role = sql.Identifier(name)
    # Sent already hashed, so that a server that logs statements does not log the password.
    hashed = owner.pgconn.encrypt_password(password.encode(), name.encode()).decode()
    with owner.transaction():
        if not owner.execute("SELECT 1 FROM pg_roles WHERE rolname = %s", [name]).fetchone():
            owner.execute(sql.SQL("CREATE ROLE {} LOGIN CONNECTION LIMIT 8").format(role))
        owner.execute(sql.SQL("ALTER ROLE {} PASSWORD {}").format(role, hashed))
        closed = owner.execute(f"{VIEWS} AND NOT has_table_privilege(%s, oid, 'SELECT')", [name]).fetchall()
        if closed:
            views = sql.SQL(", ").join(sql.Identifier(view) for _, view in closed)
            owner.execute(sql.SQL("GRANT CONNECT ON DATABASE {} TO {}").format(sql.Identifier(owner.info.dbname), role))
            owner.execute(sql.SQL("GRANT USAGE ON SCHEMA {} TO {}").format(sql.SQL(_schema(owner)), role))
            owner.execute(sql.SQL("GRANT SELECT ON {} TO {}").format(views, role))
