import pytest

from tests.arena.ingest.sources.service import Service


@pytest.fixture
def service(arena):
    """A loopback server that stands in for every source of the arena."""
    with Service() as running:
        for name in ("mlb", "odds", "espn", "weather"):
            setattr(arena.settings, f"arena_{name}_url", running.url)
        yield running
