"""Backup and restore through COPY, so that no `pg_dump` of the right version is needed.

A backup is a zip of each table's rows, with a manifest of columns, sequences and migrations. It holds no SQL: the
schema is always this code's. An older backup is loaded into a scratch schema built from its own migrations, brought
up to date there by the later ones, and then copied over.
"""

import io
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from graphlib import TopologicalSorter
from pathlib import Path

import psycopg
from psycopg import sql
from pydantic import BaseModel, ValidationError

from arena.db.connection import Connection
from arena.db.migrate import applied_migrations, migrate, migrations, run_in_scratch_schema
from arena.db.season_sums import sum_seasons
from arena.errors import ArenaError, reading
from models.markets.declared import MARKETS

MANIFEST = "manifest.json"
SCRATCH = "arena_restoring"
BLOCK_BYTES = 1 << 20
MAX_MANIFEST_BYTES = 1 << 20
# An arena that has only been opened or looked over has rows in these, and nothing to lose.
BOOKKEEPING = {
    "runs",
    "jobs",
    "lookups",
    "replies",
    "source_states",
    "write_marks",
    "quote_marks",
    "changed_seasons",
    "summed_seasons",
}


class SavedTable(BaseModel):
    columns: list[str]
    rows: int


class Manifest(BaseModel):
    migrations: list[int]
    tables: dict[str, SavedTable]
    sequences: dict[str, int]


def backup(conn: Connection, path: Path) -> str:
    """Write every table, as of one instant, to a new file that only its owner can read. The arena may be running."""
    if path.exists():
        raise ArenaError(f"{path} exists already. Choose a new file's name.")
    try:
        with tempfile.NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as partial:
            try:
                with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                    manifest = save(conn, archive)
                partial.flush()
                os.fsync(partial.fileno())
                Path(partial.name).rename(path)
            finally:
                Path(partial.name).unlink(missing_ok=True)
    except OSError as error:
        raise ArenaError(f"Can't write {path}: {error.strerror}.") from None
    return f"Saved {_size(manifest.tables)} to {path} ({path.stat().st_size / 1e6:,.1f} MB)."


def restore(conn: Connection, path: Path) -> str:
    """Fill an empty arena from a backup, wholly or not at all."""
    with reading(str(path)), zipfile.ZipFile(path) as archive:
        manifest, known = _manifest(archive, path), migrations()
        if newer := set(manifest.migrations) - set(known):
            raise ArenaError(
                f"{path} has schema {max(newer)}, newer than this arena's {max(known)}. Upgrade the arena."
            )
        migrate(conn)
        try:
            with conn.transaction():
                _claim_empty(conn)
                if set(manifest.migrations) == set(known):
                    loaded = _load(conn, archive, manifest)
                else:
                    loaded = _load_older(conn, archive, manifest)
                # A Python forecaster's fit is a pickle, which can run code. It is fitted again when it is needed.
                conn.execute("DELETE FROM fits WHERE made_by LIKE '%:%'")
                for (name,) in conn.execute("SELECT DISTINCT market FROM quotes"):
                    if name not in MARKETS:
                        raise ArenaError(f"Can't restore {path} (no market {name!r}). The database is as it was.")
        except (psycopg.DataError, psycopg.IntegrityError, psycopg.ProgrammingError) as error:
            cause = error.diag.message_primary
            raise ArenaError(f"Can't restore {path} ({cause}). The database is as it was.") from None
    conn.execute(sql.SQL("ANALYZE {}").format(_names(list(_tables(conn)))))
    if set(manifest.migrations) != set(known):  # as after any upgrade
        sum_seasons(conn)
    strangers = sorted(set(manifest.tables) - set(loaded))
    left_out = f" Left out, as they are not the arena's: {', '.join(strangers)}." if strangers else ""
    return f"Restored {_size(loaded)} from {path}.{left_out}"


def _size(tables: dict[str, SavedTable]) -> str:
    return f"{sum(table.rows for table in tables.values()):,} rows of {len(tables)} tables"


def _names(names: list[str]) -> sql.Composed:
    return sql.SQL(", ").join(map(sql.Identifier, names))


def _tables(conn: Connection) -> dict[str, list[str]]:
    """The current schema's tables and their stored columns, each table after those that it refers to."""
    rows = conn.execute(
        """SELECT c.relname,
                  ARRAY(SELECT attname::text FROM pg_attribute
                        WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
                        ORDER BY attnum),
                  ARRAY(SELECT other.relname::text FROM pg_constraint JOIN pg_class other ON other.oid = confrelid
                        WHERE conrelid = c.oid AND confrelid <> c.oid)
           FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
           WHERE c.relkind = 'r' AND n.nspname = current_schema()
             AND c.relname NOT IN ('migrations', 'view_files')
             AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype = 'e')
           ORDER BY c.relname""",
        prepare=False,
    ).fetchall()
    columns = {name: names for name, names, _ in rows}
    order = TopologicalSorter({name: parents for name, _, parents in rows}).static_order()
    return {name: columns[name] for name in order if name in columns}


def _sequences(conn: Connection) -> dict[str, int]:
    query = "SELECT sequencename, last_value FROM pg_sequences WHERE schemaname = current_schema() AND last_value > 0"
    return dict(conn.execute(query).fetchall())


def save(conn: Connection, archive: zipfile.ZipFile, only: Mapping[str, sql.Composable] | None = None) -> Manifest:
    """With `only`, just those tables, and of each the rows that meet its condition."""
    with conn.transaction(), conn.cursor() as cursor:
        conn.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        conn.execute("SET LOCAL datestyle = 'ISO'")
        tables = {}
        wanted = {name: columns for name, columns in _tables(conn).items() if only is None or name in only}
        for position, (name, columns) in enumerate(wanted.items()):
            statement = sql.SQL("COPY (SELECT {} FROM {} WHERE {}) TO STDOUT").format(
                _names(columns), sql.Identifier(name), only[name] if only else sql.SQL("true")
            )
            member = archive.open(f"{position}.copy", "w", force_zip64=True)
            with io.BufferedWriter(member, BLOCK_BYTES) as buffered, cursor.copy(statement) as copy:
                buffered.writelines(copy)
            tables[name] = SavedTable(columns=columns, rows=cursor.rowcount)
        manifest = Manifest(migrations=sorted(applied_migrations(conn)), tables=tables, sequences=_sequences(conn))
    archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
    return manifest


def _manifest(archive: zipfile.ZipFile, path: Path) -> Manifest:
    try:
        with archive.open(MANIFEST) as member:
            manifest = Manifest.model_validate_json(member.read(MAX_MANIFEST_BYTES))
        for position in range(len(manifest.tables)):
            archive.getinfo(f"{position}.copy")
    except (KeyError, ValidationError):
        raise ArenaError(f"{path} is not a whole file from `arena db backup`.") from None
    return manifest


def _claim_empty(conn: Connection) -> None:
    """Lock every table until the restore is over, and make sure that none holds anything to lose."""
    tables = list(_tables(conn))
    conn.execute(sql.SQL("LOCK {}").format(_names(tables)))
    for name in sorted(set(tables) - BOOKKEEPING):
        if conn.execute(sql.SQL("SELECT FROM {} LIMIT 1").format(sql.Identifier(name))).rowcount:
            raise ArenaError(
                f"This database is not empty: {name} has rows. Restore into a new one, before the service first "
                "starts on it: set DATABASE_URL or a new ARENA_HOME."
            )


@contextmanager
def _refilling(conn: Connection, sequences: dict[str, int]) -> Iterator[list[str]]:
    """Empty the tables of what migrations put there, and hold their triggers: rows come back as they were saved."""
    tables = list(_tables(conn))
    for name in tables:
        conn.execute(sql.SQL("ALTER TABLE {} DISABLE TRIGGER USER").format(sql.Identifier(name)))
    conn.execute(sql.SQL("TRUNCATE {}").format(_names(tables)))
    yield tables
    for name in tables:
        conn.execute(sql.SQL("ALTER TABLE {} ENABLE TRIGGER USER").format(sql.Identifier(name)))
    conn.execute(
        """SELECT setval(format('%%I.%%I', schemaname, sequencename), saved.value)
           FROM pg_sequences JOIN unnest(%s::text[], %s::bigint[]) saved (name, value) ON name = sequencename
           WHERE schemaname = current_schema()""",
        [list(sequences), list(sequences.values())],
    )


def _load(conn: Connection, archive: zipfile.ZipFile, manifest: Manifest) -> dict[str, SavedTable]:
    with _refilling(conn, manifest.sequences) as tables, conn.cursor() as cursor:
        loaded = {name: manifest.tables[name] for name in tables if name in manifest.tables}
        for name, saved in loaded.items():
            statement = sql.SQL("COPY {} ({}) FROM STDIN").format(sql.Identifier(name), _names(saved.columns))
            with archive.open(f"{list(manifest.tables).index(name)}.copy") as member, cursor.copy(statement) as copy:
                shutil.copyfileobj(member, copy, BLOCK_BYTES)
            if cursor.rowcount != saved.rows:
                raise ArenaError(f"The backup is damaged: {name} has {cursor.rowcount:,} of its {saved.rows:,} rows.")
    return loaded


def _load_older(conn: Connection, archive: zipfile.ZipFile, manifest: Manifest) -> dict[str, SavedTable]:
    [(search_path,)] = conn.execute("SHOW search_path")
    conn.execute(f"CREATE SCHEMA {SCRATCH}")
    # The real schema stays on the path behind it, for pgvector's types.
    conn.execute("SELECT set_config('search_path', %s, true)", [f"{SCRATCH}, {search_path}"])
    run_in_scratch_schema(conn, set(manifest.migrations))
    loaded = _load(conn, archive, manifest)
    run_in_scratch_schema(conn, set(migrations()) - set(manifest.migrations))
    sequences, upgraded = _sequences(conn), _tables(conn)
    conn.execute("SELECT set_config('search_path', %s, true)", [search_path])
    copy = sql.SQL("INSERT INTO {0} ({1}) OVERRIDING SYSTEM VALUE SELECT {1} FROM {2}")
    with _refilling(conn, sequences):
        for name, columns in upgraded.items():
            conn.execute(copy.format(sql.Identifier(name), _names(columns), sql.Identifier(SCRATCH, name)))
    conn.execute(f"DROP SCHEMA {SCRATCH} CASCADE")
    return loaded
