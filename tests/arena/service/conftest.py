import pytest
from pydantic import SecretStr

from tests.arena.ingest.sources.service import Service


@pytest.fixture
def chat(arena):
    """A loopback webhook that the arena's notices go to."""
    with Service() as running:
        running.answers["/hook"] = {}
        arena.settings.arena_notify = SecretStr(f"{running.url.replace('http', 'json')}/hook")
        yield running
