import json
import threading
import zipfile

import pytest

from arena.db.backup import backup, restore
from arena.db.connection import connect
from arena.db.migrate import migrations
from arena.errors import ArenaError
from tests.arena.ingest.files.samples import BATTING, GAMEINFO, ODDS, PITCHING, REGISTER, read

NEW_JOB = "INSERT INTO jobs (job, started_at) VALUES (%s, now()) RETURNING job_run"
AWKWARD = "tab\t, line\n, \\. and \\N, 'quotes' and 🙂"


def contents(conn):
    tables = conn.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()
    return {name: sorted(conn.execute(f"SELECT t::text FROM {name} t")) for (name,) in tables}


@pytest.fixture
def saved(arena, tmp_path):
    for content in (GAMEINFO, PITCHING, BATTING, REGISTER, ODDS):
        read(arena, content)
    arena.conn.execute(NEW_JOB, [AWKWARD])
    backup(arena.conn, tmp_path / "arena.zip")
    return tmp_path / "arena.zip"


@pytest.fixture
def target(new_database):
    with connect(new_database()) as conn:
        yield conn


def rewritten(path, change):
    """A copy of the backup with `change(name, bytes)` applied to each member."""
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(path.with_name("changed.zip"), "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return path.with_name("changed.zip")


def test_a_restore_gives_back_every_row_and_numbering_goes_on(conn, saved, target):
    restore(target, saved)
    assert contents(target) == contents(conn)
    assert len(contents(target)["quotes"]) == 2
    assert target.execute(NEW_JOB, ["next"]).fetchone() == (2,)
    assert target.execute("SELECT count(*) FROM pg_trigger WHERE tgenabled = 'D'").fetchone() == (0,)


def test_a_backup_is_private_and_never_overwrites_a_file(conn, saved):
    assert saved.stat().st_mode & 0o777 == 0o600
    with pytest.raises(ArenaError, match="exists already"):
        backup(conn, saved)
    assert [path.name for path in saved.parent.iterdir()] == ["arena.zip"]


def test_a_backup_is_of_one_instant_though_the_arena_goes_on_writing(conn, database_url, target, tmp_path):
    with connect(database_url) as writer:
        with writer.transaction():
            # The backup gets as far as this table, and waits while a later row goes in.
            writer.execute("LOCK players")
            saving = threading.Thread(target=backup, args=[conn, tmp_path / "arena.zip"])
            saving.start()
            while saving.is_alive() and not writer.execute("SELECT FROM pg_locks WHERE NOT granted").rowcount:
                saving.join(0.02)
            writer.execute("INSERT INTO players (player, name) VALUES ('1', 'Too Late')")
        saving.join()
    restore(target, tmp_path / "arena.zip")
    assert (len(contents(conn)["players"]), len(contents(target)["players"])) == (1, 0)


def test_a_backup_of_an_older_schema_is_brought_up_to_date(new_database, target, tmp_path):
    with connect(new_database(like="dbname=template0")) as old:
        old.execute("CREATE EXTENSION vector; CREATE TABLE migrations (number integer)")
        for number in (1, 2):
            old.execute(migrations()[number].encode())
            old.execute("INSERT INTO migrations VALUES (%s)", [number])
        old.execute(NEW_JOB, [AWKWARD])
        old.execute("CREATE TABLE my_notes AS SELECT 1 AS note")
        backup(old, tmp_path / "old.zip")
    assert restore(target, tmp_path / "old.zip").endswith("not the arena's: my_notes.")
    assert target.execute("SELECT job FROM job_log").fetchall() == [(AWKWARD,)]
    assert target.execute(NEW_JOB, ["next"]).fetchone() == (2,)
    assert target.execute("SELECT to_regnamespace('arena_restoring')").fetchone() == (None,)


def test_a_newer_schema_a_full_target_and_a_damaged_file_are_refused_and_change_nothing(conn, saved, target):
    def newer(name, data):
        return json.dumps(json.loads(data) | {"migrations": [*migrations(), 999]}) if name == "manifest.json" else data

    with pytest.raises(ArenaError, match="not empty"):
        restore(conn, saved)
    before = contents(target)
    with pytest.raises(ArenaError, match="schema 999, newer than this arena's"):
        restore(target, rewritten(saved, newer))
    with pytest.raises(ArenaError, match="quotes has 0 of its 2 rows"):
        restore(target, rewritten(saved, lambda _, data: b"" if b"\tmoneyline\t" in data else data))
    with pytest.raises(ArenaError, match="The database is as it was"):
        restore(target, rewritten(saved, lambda _, data: data.replace(b"\tmoneyline\t", b"\tparlay\t")))
    saved.write_bytes(saved.read_bytes()[:-100])
    with pytest.raises(ArenaError, match="damaged or cut short"):
        restore(target, saved)
    assert contents(target) == before


def test_a_python_forecasters_fit_is_not_restored_as_a_pickle_can_run_code(conn, target, tmp_path):
    conn.execute(
        """INSERT INTO fits (fit_key, refit_date, trained_from, trained_through, games, feature_names, model, made_by)
           SELECT name, now(), now(), now(), 1, '{}', '', name FROM unnest('{house, my_models:trees}'::text[]) name"""
    )
    backup(conn, tmp_path / "arena.zip")
    restore(target, tmp_path / "arena.zip")
    assert target.execute("SELECT made_by FROM fits").fetchall() == [("house",)]
