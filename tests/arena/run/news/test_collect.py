import json
from datetime import timedelta

import pytest
from pydantic import SecretStr

from arena.errors import ArenaError, SourceError
from arena.ingest.articles import import_articles, pull_news
from tests.news.newsroom import rss
from tests.news.notes import NOON


def titles(arena):
    return sorted(title for (title,) in arena.conn.execute("SELECT title FROM article_log"))


def test_a_second_pull_is_conditional_and_a_changed_feed_is_read_again(arena, newsroom):
    newsroom.pages["/feed"] = rss("Cubs win")
    assert pull_news(arena) == "Read 2 of 2 news sources: 1 new stories, 0 edited, 0 known already."
    assert pull_news(arena) == "Read 2 of 2 news sources: 0 new stories, 0 edited, 0 known already."
    assert ["If-None-Match" in headers for path, headers in newsroom.requests if path == "/feed"] == [False, True]
    newsroom.pages["/feed"] = rss("Cubs win", "Reds lose a catcher")
    arena.settings.arena_now += timedelta(days=5)
    assert "1 new stories, 0 edited, 1 known" in pull_news(arena)


def test_broken_feeds_cost_only_themselves_and_are_named_without_their_keys(arena, newsroom):
    newsroom.pages |= {"/good": rss("Cubs win"), "/html": "<html>Back soon</html>", "/down": 403}
    feeds = [f"{newsroom.url}/{path}" for path in ("html", "down?token=hush", "gone", "good")]
    arena.settings.arena_feeds = ", ".join([*feeds, "file:///feed.xml"])
    with pytest.raises(SourceError) as failed:
        pull_news(arena)
    for cause in ("not an RSS or Atom feed", "403", "404", "does not start with https://", "Read 2 of 6"):
        assert cause in str(failed.value)
    assert "hush" not in str(failed.value)
    assert titles(arena) == ["Cubs win"]


def test_a_source_that_a_rehearsal_may_not_ask_is_no_failure(arena, newsroom, monkeypatch):
    monkeypatch.setattr("arena.ingest.rehearsal.is_off_limits", lambda *_: True)
    assert pull_news(arena).endswith("0 known already. A rehearsal asks only stand-ins on this machine.")
    assert newsroom.requests == []


def test_transactions_and_newsapi_are_read_and_newsapi_only_every_six_hours(arena, newsroom):
    move = {"description": "Chicago Cubs recalled C Al Kidd.", "toTeam": {"id": 112, "name": "Chicago Cubs"}}
    story = {"title": "Reds win", "description": None, "source": {"id": None}, "publishedAt": "2026-05-04T10:00:00Z"}
    newsroom.pages |= {
        "/feed": rss(),
        "/mlb/api/v1/transactions": json.dumps({"transactions": [move]}),
        "/news/v2/everything": json.dumps({"status": "ok", "articles": [story]}),
    }
    arena.settings.newsapi_key = SecretStr("hush")
    arena.settings.arena_mlb_url, arena.settings.arena_newsapi_url = f"{newsroom.url}/mlb/", f"{newsroom.url}/news/"
    for hours in (0, 1, 7):
        arena.settings.arena_now = NOON + timedelta(hours=hours)
        pull_news(arena)
    assert titles(arena) == [move["description"], "Reds win"]
    asked = [(headers["X-Api-Key"], "hush" in path) for path, headers in newsroom.requests if "everything" in path]
    assert asked == [("hush", False)] * 2


def test_with_the_embedding_model_out_of_reach_articles_are_stored_and_the_lack_is_said(arena, newsroom, cli, tmp_path):
    newsroom.pages["/feed"] = rss("Cubs win")
    settings = {"ARENA_FEEDS": arena.settings.arena_feeds, "ARENA_MLB_URL": newsroom.url}
    pulled = cli("news", "pull", **settings, HF_ENDPOINT=newsroom.url, HF_HUB_CACHE=tmp_path)
    assert pulled.returncode == 0 and "is out of reach" in pulled.stdout and "by the names in them" in pulled.stdout
    assert arena.conn.execute("SELECT title, embedding FROM articles").fetchall() == [("Cubs win", None)]
    refused = cli("news", "embed", HF_ENDPOINT=newsroom.url, HF_HUB_CACHE=tmp_path)
    assert refused.returncode == 1 and "Check the connection" in refused.stderr
    assert "is ready" in cli("news", "embed", HF_ENDPOINT=newsroom.url).stdout
    assert arena.conn.execute("SELECT vector_dims(embedding) FROM articles").fetchall() == [(384,)]


def test_a_failed_import_leaves_nothing_and_a_second_import_changes_nothing(arena):
    good = b'{"title": "Cubs win", "published": "2026-05-01"}\n{"title": "Giants sign a quarterback"}\n'
    with pytest.raises(ArenaError, match=r"a\.jsonl, line 3"):
        import_articles(arena, good + b"oops", "a.jsonl")
    assert titles(arena) == []
    assert import_articles(arena, good, "a.jsonl")[1].startswith("2 new stories (1 of other sports")
    assert import_articles(arena, good, "a.jsonl") == (2, "0 new stories, 0 edited, 2 known already.")
