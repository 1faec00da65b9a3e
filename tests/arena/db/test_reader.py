import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from psycopg.conninfo import make_conninfo

from arena.context import open_arena
from arena.db.connection import connect
from arena.db.embedded import EmbeddedPostgres
from arena.db.reader import run_query, view_columns
from arena.errors import ArenaError
from arena.settings import Settings
from tests.arena.reports.standings.logged import add_decision


def test_every_view_can_be_read_and_every_column_has_a_comment(arena):
    add_decision(arena.conn, "2025-06-01")
    columns = view_columns(arena.conn)
    views = {column.view for column in columns}
    assert views >= {"game_log", "price_log", "prediction_log", "decision_log", "job_log", "standings"}
    assert [column for column in columns if not (column.meaning and column.view_meaning)] == []
    for view in views:
        assert run_query(arena, f"SELECT * FROM {view}").columns == [c.column for c in columns if c.view == view]
    assert run_query(arena, "SELECT bankroll FROM standings WHERE agent LIKE 'a%'; -- mine").rows == [(1010,)]


def test_it_is_another_login_that_can_neither_write_nor_read_tables(arena):
    add_decision(arena.conn, "2025-06-01", run="past")
    assert run_query(arena, "SELECT session_user").rows[0][0].startswith("arena_reader_")
    for query, cause in {
        "SELECT * FROM decisions": "can read only these views: .*decision_log",
        "SELECT * FROM ledger": "permission denied",
        "DELETE FROM game_log": "read-only",
        "SELECT * FORM game_log": "typo",
        "WITH gone AS (DELETE FROM game_log RETURNING 1) SELECT * FROM gone": "read-only",
        "SELECT 1; DELETE FROM game_log": "one SELECT",
        "SELECT set_config('role', 'arena', false)": "permission denied",
        "SELECT pg_read_file('PG_VERSION')": "permission denied",
        "SELECT agnt FROM decision_log": "Perhaps you meant",
        "SELECT 1 / 0": "division by zero",
        "SELECT 'infinity'::date": "date too large",
        "SELECT repeat('9', 5000)::json": "Cast it with ::text",
        "SELECT (repeat('[', 3000) || repeat(']', 3000))::json": "Cast it with ::text",
        " ": "Give one SELECT",
    }.items():
        with pytest.raises(ArenaError, match=cause):
            run_query(arena, query)
    assert arena.conn.execute("SELECT count(*) FROM games").fetchall() == [(1,)]


def test_a_query_is_stopped_at_the_time_limit_even_if_it_asks_for_none(arena):
    with pytest.raises(ArenaError, match=r"stopped after 0\.2 s"):
        run_query(arena, "SELECT set_config('statement_timeout', '0', false), pg_sleep(30)", max_seconds=0.2)


def test_an_answer_is_cut_by_rows_or_by_size_and_says_so(arena):
    assert run_query(arena, "SELECT generate_series(1, 3) n", max_rows=3) == (["n"], [(1,), (2,), (3,)], False)
    assert run_query(arena, "SELECT generate_series(1, 1e12) n", max_rows=2) == (["n"], [(1,), (2,)], True)
    for holder in ("{}", "json_build_object('a', {})", "ARRAY[{}]", "ROW(1, {})", "{}::numeric", "{}::bytea"):
        value = holder.format("repeat('7', 4000)")
        wide = run_query(arena, f"SELECT {value} FROM generate_series(1, 5)", max_rows=10)
        assert (len(wide.rows), wide.truncated) == (2, True), holder


def test_columns_of_one_name_are_all_kept(arena):
    assert run_query(arena, "SELECT 1 a, 2 a, 3 a_2").columns == ["a", "a_2", "a_2_2"]


@pytest.fixture(scope="module")
def own_postgres(tmp_path_factory):
    """A server that wants passwords. Gives an arena whose owner is no superuser and has these role options."""
    server = EmbeddedPostgres(tmp_path_factory.mktemp("own"))
    with server.running() as url, connect(url) as admin:
        rules = "local all arena trust\nlocal walled walled scram-sha-256\nlocal walled all reject\n"
        (server.data / "pg_hba.conf").write_text(rules + "local all all scram-sha-256\n")
        admin.execute("SELECT pg_reload_conf()")
        time.sleep(0.2)

        def opened(name, options):
            admin.execute(f"CREATE ROLE {name} LOGIN PASSWORD 'sesame' {options}")
            admin.execute(f"CREATE DATABASE {name} OWNER {name}")
            admin.execute(f"REVOKE CONNECT ON DATABASE {name} FROM PUBLIC")
            with connect(make_conninfo(url, dbname=name)) as inside:
                inside.execute("CREATE EXTENSION vector")
            return open_arena(Settings(database_url=make_conninfo(url, dbname=name, user=name, password="sesame")))

        yield opened


def test_on_a_postgres_with_passwords_several_people_can_query_at_once(own_postgres):
    with own_postgres("hosted", "CREATEROLE") as arena, ThreadPoolExecutor(4) as pool:
        with pytest.raises(ArenaError, match="password authentication failed"):
            run_query(replace(arena, url=make_conninfo(arena.url, password="wrong")), "SELECT 1")
        answers = pool.map(lambda n: run_query(arena, f"SELECT count(*) + {n} FROM standings").rows, range(4))
        assert list(answers) == [[(0,)], [(1,)], [(2,)], [(3,)]]


def test_an_owner_who_may_not_make_logins_is_told_the_statement_to_ask_for(own_postgres):
    with own_postgres("humble", "") as arena, pytest.raises(ArenaError, match='ALTER ROLE "humble" CREATEROLE'):
        run_query(arena, "SELECT 1")


def test_a_server_that_turns_the_login_away_is_named_as_the_cause(own_postgres):
    with own_postgres("walled", "CREATEROLE") as arena, pytest.raises(ArenaError, match="refused the read-only login"):
        run_query(arena, "SELECT 1")
