from datetime import timedelta

import pytest

from arena.ingest.articles import pull_news
from arena.ingest.feeds import poll_feeds
from news.sources.feeds import poll_interval
from tests.news.newsroom import rss
from tests.news.notes import NOON, article


def polled(arena, newsroom, minutes):
    """The minutes after noon at which a poll asked the feed."""
    asked = []
    for minute in minutes:
        arena.settings.arena_now, before = NOON + timedelta(minutes=minute), len(newsroom.requests)
        poll_feeds(arena)
        asked += [minute] * (len(newsroom.requests) - before)
    return asked


def notes(first, count=10):
    return rss(*(f"Note {number}" for number in range(first, first + count)))


@pytest.mark.parametrize(
    ("items", "hours", "minutes"), [(10, 9, 10), (30, 1, 15), (10, 0.1, 5), (99, 48, 60), (0, 0, 60)]
)
def test_a_feed_is_polled_as_often_as_it_turns_over_from_five_minutes_to_an_hour(items, hours, minutes):
    assert poll_interval([article("Note", hours=-hours)] * items, NOON) == timedelta(minutes=minutes)


def test_a_poll_asks_only_when_due_and_conditionally_and_embeds_nothing(arena, newsroom):
    newsroom.pages["/feed"] = notes(0)
    assert polled(arena, newsroom, range(25)) == [0, 10, 20]
    assert ["If-None-Match" in headers for _, headers in newsroom.requests] == [False, True, True]
    assert arena.conn.execute("SELECT count(*), count(embedding) FROM articles").fetchall() == [(10, 0)]


def test_a_failing_feed_is_asked_less_often_or_when_it_says_and_then_regains_its_pace(arena, newsroom):
    for page, minutes, asked in [
        (notes(0), [0], [0]),
        (403, range(10, 140, 10), [10, 30, 70, 130]),
        (429, range(190, 310, 10), [190]),
        (notes(0), range(310, 340, 10), [310, 320, 330]),
    ]:
        newsroom.pages["/feed"] = page
        assert polled(arena, newsroom, minutes) == asked


def test_a_feed_that_replaced_every_item_between_two_reads_is_said_to_have_lost_some(arena, newsroom):
    for minute, first in [(0, 0), (10, 9), (20, 30)]:
        newsroom.pages["/feed"] = notes(first)
        polled(arena, newsroom, [minute])
    said = pull_news(arena)
    assert "Feed 127.0.0.1 probably lost items" in said and "May 05 16:10 and May 05 16:20 UTC (1 such gap" in said
    arena.settings.arena_now += timedelta(days=2)
    assert "lost" not in pull_news(arena)
