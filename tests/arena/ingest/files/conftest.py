import pytest

from arena.context import Arena
from arena.db.connection import connect
from arena.settings import Settings
from tests.arena.ingest.files.samples import GAMEINFO, read


@pytest.fixture(scope="package")
def _week_loaded(new_database):
    url = new_database()
    with connect(url) as conn:
        settings = Settings(database_url=url, arena_now="2025-06-01T15:00Z")
        arena = Arena(settings, conn, url, lambda: settings.arena_now)
        read(arena, GAMEINFO)
        yield arena


@pytest.fixture
def week(_week_loaded):
    """An arena that holds the sample week's games. Whatever a test adds is rolled back."""
    with _week_loaded.conn.transaction(force_rollback=True):
        yield _week_loaded
