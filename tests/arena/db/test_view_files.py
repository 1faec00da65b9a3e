import pytest

from arena.db import migrate as migrate_module
from arena.db import view_files
from arena.db.connection import connect
from arena.db.migrate import LAST_WITH_VIEWS, migrate, migrations
from arena.db.reader import run_query
from arena.errors import ArenaError

MINE = """
    CREATE SCHEMA mine;
    CREATE VIEW mine."Slow jobs" WITH (security_barrier) AS SELECT job, error FROM job_log WHERE job LIKE '%e';
    CREATE VIEW counted AS SELECT count(*) AS jobs, (SELECT count(*) FROM standings) AS agents FROM mine."Slow jobs";
    COMMENT ON COLUMN counted.jobs IS 'It''s mine.';
    GRANT SELECT ON counted, job_log TO pg_monitor;
    GRANT SELECT (home) ON game_log TO pg_monitor;
    INSERT INTO jobs (job, started_at) VALUES ('late', now()), ('news', now());
"""


def with_files(monkeypatch, **scripts):
    files = view_files.view_files() | {f"{name}.sql": script for name, script in scripts.items()}
    monkeypatch.setattr(view_files, "view_files", lambda: files)


def test_an_upgrade_alters_a_column_under_the_views_and_keeps_what_users_built(new_database, monkeypatch):
    later = migrations() | {900: "ALTER TABLE jobs ALTER job TYPE varchar(40)"}
    monkeypatch.setattr(migrate_module, "migrations", lambda: later)
    with connect(new_database(like="dbname=template0")) as conn:
        conn.execute("CREATE EXTENSION vector; CREATE TABLE migrations (number integer)")
        for number in range(1, LAST_WITH_VIEWS + 1):
            conn.execute(f"{later[number]}; INSERT INTO migrations VALUES ({number})".encode())
        conn.execute(MINE)
        migrate(conn)
        assert conn.execute(
            """SELECT jobs, col_description('counted'::regclass, 1), pg_typeof((SELECT job FROM job_log LIMIT 1))::text,
                      (SELECT reloptions FROM pg_class WHERE relname = 'Slow jobs'),
                      ARRAY[has_table_privilege('pg_monitor', 'counted', 'SELECT'),
                            has_table_privilege('pg_monitor', 'job_log', 'SELECT'),
                            has_column_privilege('pg_monitor', 'game_log', 'home', 'SELECT'),
                            has_table_privilege('pg_monitor', 'game_log', 'SELECT')]
               FROM counted"""
        ).fetchall() == [(1, "It's mine.", "character varying", ["security_barrier=true"], [True, True, True, False])]


def test_a_changed_file_is_applied_once_and_a_view_that_left_the_files_goes(arena, monkeypatch):
    where = "SELECT to_regclass('extra_log')::oid"
    run_query(arena, "SELECT * FROM standings")
    with monkeypatch.context() as patch:
        with_files(patch, extra="CREATE VIEW extra_log AS SELECT 7 AS n;")
        migrate(arena.conn)
        assert run_query(arena, "SELECT n, (SELECT count(*) FROM standings) FROM extra_log").rows == [(7, 0)]
        made = arena.conn.execute(where).fetchall()
        migrate(arena.conn)
        assert arena.conn.execute(where).fetchall() == made
    migrate(arena.conn)
    assert arena.conn.execute(where).fetchall() == [(None,)]


@pytest.mark.parametrize("kind", ["VIEW", "MATERIALIZED VIEW"])
def test_what_cannot_be_carried_over_stops_the_upgrade_by_name(conn, monkeypatch, kind):
    conn.execute(f"CREATE {kind} my_errors AS SELECT error FROM job_log")
    with_files(monkeypatch, jobs="CREATE VIEW job_log AS SELECT job FROM jobs;")
    with pytest.raises(ArenaError, match="my_errors"):
        migrate(conn)
    assert conn.execute("SELECT error FROM my_errors UNION SELECT error FROM job_log").fetchall() == []


def test_later_migrations_make_no_views():
    assert [n for n, script in migrations().items() if n > LAST_WITH_VIEWS and " VIEW " in script] == []
