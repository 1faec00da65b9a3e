"""The views and SQL functions of `views/*.sql`, which are dropped and made again whenever they or the tables change.

Dropping a view takes its grants with it, and Postgres refuses while somebody's own view stands on it. So grants and
such views are noted first and put back afterwards. What can't be put back stops the upgrade, and nothing is lost.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any, NamedTuple

import psycopg
from psycopg import sql

from arena.errors import ArenaError
from models.markets.declared import MARKETS

CREATED_NAME = re.compile(r"^CREATE (?:OR REPLACE )?(?:VIEW|FUNCTION) (\w+)", re.MULTILINE)
READ_BY_OTHERS = ("ledger.sql", "season_sums.sql")
# Where the price bands meet: −200, −125, evens, +125 and +200.
PRICE_EDGES = [1.5, 1.8, 2.0, 2.25, 3.0]
# The markets whose close may be older than a moneyline's, and how old.
PROP_CLOSE_MINUTES = {
    name: market.close_within.seconds // 60
    for name, market in MARKETS.items()
    if market.close_within > MARKETS["moneyline"].close_within
}

# The named views and functions, and the plain views built on them, each after all that it uses.
STANDING = """
WITH RECURSIVE home AS (
    SELECT relnamespace AS schema FROM pg_class WHERE oid = 'games'::regclass
), ours AS (
    SELECT tableoid AS class, oid FROM pg_class, home
    WHERE relkind = 'v' AND relnamespace = schema AND relname = ANY(%(names)s)
    UNION ALL
    SELECT tableoid, oid FROM pg_proc, home
    WHERE prorettype <> 'trigger'::regtype AND pronamespace = schema AND proname = ANY(%(names)s)
), uses AS (
    SELECT refclassid, refobjid, 'pg_class'::regclass::oid AS class, ev_class AS oid
    FROM pg_depend JOIN pg_rewrite rule ON (classid, objid) = (rule.tableoid, rule.oid)
         JOIN pg_class c ON c.oid = ev_class
    WHERE refobjid <> ev_class AND relkind = 'v' AND relpersistence = 'p' AND NOT relhastriggers
    UNION
    SELECT refclassid, refobjid, class, oid FROM pg_depend JOIN ours ON (classid, objid) = (class, oid)
), built AS (
    SELECT class, oid, 0 AS depth FROM ours
    UNION
    SELECT uses.class, uses.oid, depth + 1 FROM built JOIN uses ON (refclassid, refobjid) = (built.class, built.oid)
)
SELECT type, identity, (class, oid) IN (SELECT * FROM ours)
FROM built, pg_identify_object(class, oid, 0) GROUP BY class, oid, type, identity ORDER BY max(depth), identity
"""

DEFINITION = """
SELECT concat_ws(';',
    format('CREATE VIEW %%s %%s AS %%s', %(view)s::text, 'WITH (' || array_to_string(reloptions, ',') || ')',
           pg_get_viewdef(oid)),
    format('COMMENT ON VIEW %%s IS %%L', %(view)s::text, obj_description(oid, 'pg_class')),
    (SELECT string_agg(format('COMMENT ON COLUMN %%s.%%I IS %%L', %(view)s::text, attname,
                              col_description(attrelid, attnum)), ';') FROM pg_attribute WHERE attrelid = c.oid))
FROM pg_class c WHERE oid = %(view)s::text::regclass
"""

PRIVILEGES = """
SELECT concat_ws(';', format('ALTER VIEW %%s OWNER TO %%s', %(view)s::text, relowner::regrole), (
    SELECT string_agg(format('GRANT %%s %%s ON %%s TO %%s %%s', privilege_type, of_column, %(view)s::text,
                             CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
                             CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END), ';')
    FROM (SELECT '' AS of_column, relacl AS acl
          UNION ALL SELECT format('(%%I)', attname), attacl FROM pg_attribute WHERE attrelid = c.oid) lists,
         aclexplode(acl)))
FROM pg_class c WHERE oid = %(view)s::text::regclass
"""


class DroppedView(NamedTuple):
    name: str
    definition: str | None  # None for the arena's own, which its files make again
    privileges: str


def view_files() -> dict[str, str]:
    """Each file's SQL by its name, with the markets filled in. Those that others read come first."""
    scripts = sorted((files("arena.db") / "views").iterdir(), key=lambda s: (s.name not in READ_BY_OTHERS, s.name))
    over_under = ", ".join(name for name, market in MARKETS.items() if market.is_over_under)
    return {
        s.name: s.read_text("utf-8")
        .replace("{markets}", ", ".join(MARKETS))
        .replace("{over_under}", over_under)
        .replace("{prop_close_minutes}", json.dumps(PROP_CLOSE_MINUTES))
        .replace("{price_edges}", str(PRICE_EDGES))
        .replace("{first_sides}", str(sorted({market.sides[0] for market in MARKETS.values()})))
        for s in scripts
        if s.name.endswith(".sql")
    }


def _applied_files(conn: psycopg.Connection[Any]) -> dict[str, str]:
    if conn.execute("SELECT to_regclass('view_files')").fetchall() == [(None,)]:
        return {}
    return dict(conn.execute("SELECT name, script FROM view_files").fetchall())


def views_are_current(conn: psycopg.Connection[Any]) -> bool:
    return _applied_files(conn) == view_files()


def visitors_schema(conn: psycopg.Connection[Any]) -> sql.Identifier:
    """Where `visitors` makes these views a second time."""
    query = "SELECT nspname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = 'games'::regclass"
    return sql.Identifier(f"{conn.execute(query, prepare=False).fetchall()[0][0]}_visitors")


def drop_views(conn: psycopg.Connection[Any], migrations: Iterable[str]) -> list[DroppedView]:
    """Drop the views and functions that the migrations or the files made, and the views that were built on them."""
    names = CREATED_NAME.findall("\n".join([*migrations, *_applied_files(conn).values()]))
    standing = conn.execute(STANDING, {"names": names}, prepare=False).fetchall()

    def statements(query: str, view: str) -> str:
        return str(conn.execute(query, {"view": view}).fetchall()[0][0])

    dropped = [
        DroppedView(name, None if is_ours else statements(DEFINITION, name), statements(PRIVILEGES, name))
        for kind, name, is_ours in standing
        if kind == "view"
    ]
    for kind, name, _ in reversed(standing):
        try:
            conn.execute(f"DROP {kind} {name}".encode())
        except (psycopg.errors.DependentObjectsStillExist, psycopg.errors.InsufficientPrivilege) as error:
            raise _in_the_way(name, error) from None
    return dropped


@contextmanager
def views_made_again(conn: psycopg.Connection[Any], migrations: Iterable[str]) -> Iterator[None]:
    """No view stands inside this block, which belongs in a transaction. After it, today's do."""
    conn.execute(sql.SQL("DROP SCHEMA IF EXISTS {} CASCADE").format(visitors_schema(conn)))
    dropped = drop_views(conn, migrations)
    yield
    conn.execute("CREATE TABLE IF NOT EXISTS view_files (name text PRIMARY KEY, script text NOT NULL)")
    conn.execute("DELETE FROM view_files")
    for name, script in view_files().items():
        conn.execute(script.encode())
        conn.execute("INSERT INTO view_files VALUES (%s, %s)", [name, script])
    for view in dropped:
        try:
            if view.definition:
                conn.execute(view.definition.encode())
            if conn.execute("SELECT to_regclass(%s)", [view.name]).fetchall() != [(None,)]:
                conn.execute(view.privileges.encode())
        except psycopg.ProgrammingError as error:
            raise _in_the_way(view.name, error) from None


def _in_the_way(name: str, error: psycopg.Error) -> ArenaError:
    cause = (error.diag.message_detail or error.diag.message_primary or "").splitlines()[0]
    return ArenaError(
        f"The upgrade makes the arena's views again, and can't carry {name} over ({cause}). The database is as it "
        "was. Save the definition of what you built on the views, drop it, and make it again after the upgrade."
    )
