"""Every test gets its own database on one real Postgres, and can reach no outside service."""

import os
import sys
import uuid
from datetime import UTC, datetime

import pytest
import stamina
from hypothesis import settings as hypothesis_settings
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from arena.context import Arena
from arena.db.connection import connect
from arena.db.embedded import EmbeddedPostgres
from arena.db.migrate import migrate
from arena.process import tune_process
from arena.settings import Settings
from tests.commands import run_command
from tests.shared import SHARED, Replay, closed_environment

tune_process()  # as the command does
hypothesis_settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a costly fixture go to one worker: the browser's, the simulated league's, or their file's."""
    for item in items:
        starts_from = [name for marker in item.iter_markers("starts_from") for name in marker.args]
        if "dashboard" in item.path.parts or "backtested_url" in item.fixturenames:
            group = "browser"
        elif {"league_url", "first_morning_url", "three_days_url"} & set(starts_from):
            group = "league"
        else:
            group = "-".join(item.path.parts[-2:])
        item.add_marker(pytest.mark.xdist_group(group))
    # The longest groups begin first, so that none is left to run alone at the end.
    first = ["dashboard", "test_rehearsal.py", "releases", "test_install.py"]
    items.sort(key=lambda item: [part not in item.path.parts for part in first])


@pytest.fixture(scope="session", autouse=True)
def closed_world(tmp_path_factory):
    """No setting of the developer's, no `.env`, and every service's address on a closed loopback port."""
    with pytest.MonkeyPatch.context() as patch:
        for name in Settings.model_fields:
            patch.delenv(name.upper(), raising=False)
        for name, address in closed_environment().items():
            patch.setenv(name, address)
        patch.setenv("ARENA_HOME", str(tmp_path_factory.mktemp("home")))
        patch.chdir(tmp_path_factory.mktemp("cwd"))
        yield


@pytest.fixture(scope="module", autouse=True)
def no_pause_between_tries(request):
    """A failed request is tried as often as ever, but at once. The tests of the retries themselves wait."""
    with stamina.set_testing(request.path.name != "test_web.py", attempts=sys.maxsize, cap=True):
        yield


@pytest.fixture(autouse=True)
def main_module(monkeypatch):
    """Streamlit leaves the last page that it drew as `__main__`, which a process spawned by a later test would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def new_database(tmp_path_factory):
    """Makes a database and gives its address: migrated and empty, or a copy of the one at `like`."""
    with EmbeddedPostgres(tmp_path_factory.mktemp("postgres")).running() as url, connect(url) as admin:
        for setting in ("fsync", "full_page_writes"):
            admin.execute(f"ALTER SYSTEM SET {setting} = off")
        admin.execute("SELECT pg_reload_conf()")
        admin.execute("CREATE DATABASE migrated")
        with connect(make_conninfo(url, dbname="migrated")) as conn:
            migrate(conn)

        def make(like="dbname=migrated"):
            name = f"test_{uuid.uuid4().hex}"
            template = conninfo_to_dict(like)["dbname"]
            admin.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY file_copy")
            return make_conninfo(url, dbname=name)

        yield make


@pytest.fixture(scope="session")
def drop_later(new_database):
    """Drops the database that it was given last time. Postgres sleeps a while for a connection that has just closed."""
    waiting = []
    with connect(make_conninfo(new_database(), dbname="postgres")) as admin:

        def drop(url):
            for name in waiting:
                admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
            waiting[:] = [conninfo_to_dict(url)["dbname"]]

        yield drop


@pytest.fixture
def database_url(new_database, drop_later, request):
    """Empty, unless the test is marked `starts_from("a fixture that gives a database's address")`."""
    marker = request.node.get_closest_marker("starts_from")
    url = new_database(request.getfixturevalue(marker.args[0])) if marker else new_database()
    yield url
    drop_later(url)


@pytest.fixture
def conn(database_url):
    with connect(database_url) as connection:
        yield connection


@pytest.fixture
def arena(conn, database_url):
    """A rehearsal on an empty database. Move its clock by setting `arena.settings.arena_now`."""
    return rehearsal(conn, database_url)


def rehearsal(conn, url):
    settings = Settings(database_url=url, arena_now=datetime(2025, 6, 1, 15, tzinfo=UTC))
    opened = Arena(settings, conn, url, lambda: opened.settings.arena_now)
    return opened


@pytest.fixture(scope="session")
def league_url(new_database):
    """A simulated league, stored whole, whose live run has not begun."""
    from arena.demo.league import simulate_league
    from arena.demo.store import store_league
    from arena.forecasts.fits import fit_for
    from tests.league import LEAGUE, at

    url = new_database()
    with connect(url) as conn:
        store_league(conn, simulate_league(**LEAGUE), datetime(2026, 1, 1, tzinfo=UTC))
        arena = at(rehearsal(conn, url), 0)
        fit_for(arena, arena.today())
    return url


@pytest.fixture(scope="session")
def first_morning_url(new_database, league_url):
    """That league, with its first morning played live."""
    from tests.league import play_morning

    url = new_database(league_url)
    with connect(url) as conn:
        play_morning(rehearsal(conn, url), 0)
    return url


@pytest.fixture(scope="session")
def three_days_url(new_database, league_url):
    """That league, with its first three days played live in both windows, and settled."""
    from arena.run.settlement import settle
    from tests.league import at, play_late, play_morning

    url = new_database(league_url)
    with connect(url) as conn:
        arena = rehearsal(conn, url)
        for day in range(3):
            play_morning(arena, day)
            play_late(arena)
        settle(at(arena, 3))
    return url


@pytest.fixture
def cli(database_url):
    """Runs the real command on the test's database; keyword arguments are settings."""

    def run(*arguments, **settings):
        environment = os.environ | {"DATABASE_URL": database_url} | {k: str(v) for k, v in settings.items()}
        return run_command(arguments, environment)

    return run


@pytest.fixture(scope="session")
def shared_data():
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the real data in ../shared/data")
    return SHARED / "data"


@pytest.fixture(scope="session")
def replay_server(shared_data):
    with Replay() as server:
        yield server


@pytest.fixture
def replay(replay_server):
    """The recorded services, all mended. `replay.point(arena, moment)` aims an arena at them."""
    replay_server.set(now="2025-06-01T15:00Z", fail={}, news=[], claude="{}")
    return replay_server


def run_arena(url, *arguments):
    done = run_command(arguments, os.environ | {"DATABASE_URL": url})
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="session")
def demo_url(new_database):
    url = new_database()
    run_arena(url, "demo", "--no-dashboard")
    return url


@pytest.fixture(scope="session")
def backtested_url(new_database, shared_data):
    """Two real seasons as the what-if at their opening prices, with three more to learn from."""
    url = new_database()
    files = [*shared_data.glob("retrosheet/201[5-9]*"), *shared_data.glob("odds/*201[7-9].xlsx")]
    run_arena(url, "import", shared_data / "ids", *files)
    run_arena(url, "backtest", "--seasons", "2018-2019", "--at", "open")
    return url
