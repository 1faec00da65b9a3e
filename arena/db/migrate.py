"""Numbered SQL migrations, applied in order under an advisory lock, and then the views."""

from importlib.resources import files
from typing import Any

import psycopg

from arena.db.season_sums import sum_seasons
from arena.db.view_files import drop_views, views_are_current, views_made_again
from arena.errors import ArenaError

# Migrations up to this one make views and build on them. Later ones hold tables only, and run with no view in the way.
LAST_WITH_VIEWS = 9


def migrations() -> dict[int, str]:
    """Each migration's SQL by its number, in order."""
    scripts = sorted((files("arena.db") / "migrations").iterdir(), key=lambda script: script.name)
    return {int(s.name.partition("_")[0]): s.read_text("utf-8") for s in scripts if s.name.endswith(".sql")}


def applied_migrations(conn: psycopg.Connection[Any]) -> set[int]:
    if conn.execute("SELECT to_regclass('migrations')").fetchall() == [(None,)]:
        return set()
    return {number for (number,) in conn.execute("SELECT number FROM migrations")}


def run_in_scratch_schema(conn: psycopg.Connection[Any], numbers: set[int]) -> None:
    """Run these migrations in a schema that is wanted only for its tables."""
    known = migrations()
    for number in sorted(numbers):
        if number > LAST_WITH_VIEWS:
            drop_views(conn, known.values())
        conn.execute(known[number].encode())


def migrate(conn: psycopg.Connection[Any]) -> None:
    """Bring the schema up to this code's, all at once or not at all. A newer schema is refused."""
    try:
        _migrate(conn, migrations())
    except psycopg.ProgrammingError as error:  # another program's table is in the way, or the login may not create any
        raise ArenaError(
            f"Can't set up the arena's tables ({error.diag.message_primary}). "
            "Point DATABASE_URL at an empty database of its own, with a login that owns it."
        ) from None


def _migrate(conn: psycopg.Connection[Any], known: dict[int, str]) -> None:
    if applied_migrations(conn) == set(known) and views_are_current(conn):
        return
    with conn.transaction():
        conn.execute("SELECT pg_advisory_xact_lock(hashtext('migrations'))")
        conn.execute("CREATE TABLE IF NOT EXISTS migrations (number integer PRIMARY KEY)")
        applied = applied_migrations(conn)
        if newer := applied - set(known):
            raise ArenaError(
                f"The database has schema {max(newer)}, newer than this arena's {max(known)}. Upgrade the arena."
            )
        try:
            conn.execute("CREATE EXTENSION IF NOT EXISTS vector")
        except psycopg.Error as error:
            raise ArenaError(
                f"This Postgres can't load pgvector ({error.diag.message_primary}). "
                "Install it and run CREATE EXTENSION vector as a superuser, or unset DATABASE_URL."
            ) from None
        pending = sorted(set(known) - applied)
        if not pending and views_are_current(conn):  # another process held the lock, and did the work
            return
        _apply(conn, {number: known[number] for number in pending if number <= LAST_WITH_VIEWS})
        with views_made_again(conn, known.values()):
            _apply(conn, {number: known[number] for number in pending if number > LAST_WITH_VIEWS})
    sum_seasons(conn)


def _apply(conn: psycopg.Connection[Any], scripts: dict[int, str]) -> None:
    for number, script in scripts.items():
        conn.execute(script.encode())
        conn.execute("INSERT INTO migrations VALUES (%s)", [number])
