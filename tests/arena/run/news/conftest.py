import pytest

from tests.news.newsroom import open_newsroom
from tests.news.notes import NOON


@pytest.fixture
def newsroom(arena):
    """The arena's one feed, MLB and Claude are all played here, on a Tuesday at noon."""
    with open_newsroom() as server:
        settings = arena.settings
        settings.arena_mlb_url = settings.arena_newsapi_url = settings.anthropic_base_url = server.url
        settings.arena_feeds, settings.arena_now = f"{server.url}/feed", NOON
        yield server
