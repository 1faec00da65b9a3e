"""Collecting articles: from the feeds, MLB's transactions and NewsAPI, or from a file."""

from collections.abc import Callable, Iterable
from datetime import timedelta
from functools import partial

from arena.context import Arena
from arena.errors import SourceError, refusing
from arena.ingest.feeds import feed_addresses, lost_items, note_reading, pull_feed
from arena.ingest.rehearsal import NotInRehearsal
from arena.ingest.sources import mlb, web
from news.embedder import EmbedderError, download_model
from news.retrieval.vectors import embed_pending
from news.sources.article_files import ArticleFileError, read_articles
from news.sources.articles import Article
from news.sources.feeds import TRANSACTIONS, read_newsapi, read_transactions
from news.sources.stories import Tally, store_articles

NEWSAPI = "NewsAPI"
# Its free plan has 100 requests a day and its articles come a day late, so asking every hour would bring nothing.
NEWSAPI_REST = timedelta(hours=6)
NEWSAPI_QUERY = '(MLB OR baseball) AND (injury OR "injured list" OR scratched OR postponed OR suspended)'


def pull_news(arena: Arena) -> str:
    """Read every source. One that is broken costs only itself: it is raised after the rest are stored."""
    pulls: dict[str, Callable[[], Tally]] = {
        name: partial(pull_feed, arena, name, address) for name, address in feed_addresses(arena).items()
    }
    pulls[TRANSACTIONS] = partial(_pull_transactions, arena)
    if arena.settings.newsapi_key:
        pulls[NEWSAPI] = partial(_pull_newsapi, arena, arena.settings.newsapi_key.get_secret_value())
    tallies, failures, unasked = [], [], ""
    for pull in pulls.values():
        try:
            tallies.append(pull())
        except NotInRehearsal:
            unasked = " A rehearsal asks only stand-ins on this machine."
        except SourceError as error:
            failures.append(str(error))
    total = Tally(*map(sum, zip(*(vars(tally).values() for tally in tallies), strict=True)))
    remarks = unasked + lost_items(arena) + embed_articles(arena)
    summary = f"Read {len(tallies)} of {len(pulls)} news sources: {total}.{remarks}"
    if failures:
        raise SourceError("News", f"{' '.join(failures)} {summary}")
    return summary


def import_articles(arena: Arena, lines: bytes, where: str) -> tuple[int, str]:
    """Store a file of JSON Lines, whole or not at all, and give its count of items and what became of them.

    Call `embed_articles` once the import is committed.
    """
    with refusing(ArticleFileError):
        articles = read_articles(lines, where, arena.now())
    return len(articles), f"{store_articles(arena.conn, articles)}."


def add_articles(arena: Arena, articles: Iterable[Article]) -> str:
    return f"{store_articles(arena.conn, articles)}.{embed_articles(arena)}"


def embed_articles(arena: Arena) -> str:
    """Embed what lacks a vector. Returns a sentence to add to a summary if that can't be done, and else nothing."""
    try:
        _embed_pending(arena)
    except EmbedderError as error:
        return f" {error} Until then, articles are found by the names in them alone."
    return ""


def download_and_embed(arena: Arena) -> str:
    """For a person who is willing to wait for the model."""
    with refusing(EmbedderError):
        download_model(arena.settings.arena_embedding_model)
        return f"The embedding model is ready. Embedded {_embed_pending(arena):,} articles."


def _embed_pending(arena: Arena) -> int:
    track = partial(arena.reporter.track, description="Embedding articles")
    return embed_pending(arena.conn, arena.settings.arena_embedding_model, track)


def _pull_transactions(arena: Arena) -> Tally:
    today = arena.today()
    asked = {"sportId": 1, "startDate": str(today - timedelta(days=1)), "endDate": str(today)}
    reply = web.get(arena, TRANSACTIONS, mlb.address(arena, "transactions"), asked, keep=False)
    moves = web.read(arena, reply, lambda body: read_transactions(body, TRANSACTIONS, arena.now()))
    return store_articles(arena.conn, moves)


def _pull_newsapi(arena: Arena, key: str) -> Tally:
    now = arena.now()
    lately = "SELECT 1 FROM feeds WHERE feed = %s AND read_at > %s AND read_at <= %s"
    if arena.conn.execute(lately, [NEWSAPI, now - NEWSAPI_REST, now]).fetchone():
        return Tally()
    since = f"{now - timedelta(days=2):%Y-%m-%dT%H:%M:%S}"
    asked = {"q": NEWSAPI_QUERY, "from": since, "language": "en", "sortBy": "publishedAt", "pageSize": 100}
    address = f"{arena.settings.arena_newsapi_url.rstrip('/')}/v2/everything"
    reply = web.get(arena, NEWSAPI, address, asked, {"X-Api-Key": key}, keep=False)
    tally = store_articles(arena.conn, web.read(arena, reply, lambda body: read_newsapi(body, NEWSAPI, now)))
    note_reading(arena, NEWSAPI)
    return tally
