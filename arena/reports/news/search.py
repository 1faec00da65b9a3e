"""Searching the stored articles, for people."""

from typing import Any

from arena.context import Arena
from arena.errors import ArenaError
from arena.ingest.articles import embed_articles
from news.embedder import EmbedderError, load_embedder
from news.retrieval.vectors import nearest
from news.wording import one_line

MAX_QUESTION = 500


def search_news(arena: Arena, text: str, limit: int = 10) -> list[dict[str, Any]]:
    """The nearest stories known by now: first_seen_at, published_at, title, summary, source, url, similarity."""
    if not (text := one_line(text, MAX_QUESTION)):
        raise ArenaError('There is nothing to search for. Try: arena news search "Cubs closer injury"')
    if not arena.conn.execute("SELECT 1 FROM articles WHERE known_at <= %s LIMIT 1", [arena.now()]).fetchone():
        return []
    embedder = None
    try:
        embedder = load_embedder(arena.settings.arena_embedding_model)
        embed_articles(arena)
    except EmbedderError as error:
        arena.reporter.say(f"{error} Searching by words alone.")
    return nearest(arena.conn, embedder, text, arena.now(), limit)
