import gzip
import json
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from news.sources.articles import as_item
from news.sources.feeds import FeedError, read_feed, read_newsapi, read_transactions
from tests.news.newsroom import rss
from tests.news.notes import NOON

ATOM = b"""<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>Pe&#241;a sits</title>
<link href="https://news.test/1"/><updated>2026-05-05T10:00:00-04:00</updated><category term="Chicago Cubs"/>
<summary type="html">&lt;p&gt;He&amp;#8217;s sore.&lt;/p&gt;</summary></entry></feed>"""


def test_an_atom_entry_becomes_plain_text_with_its_club_and_moment():
    [article] = read_feed(ATOM, "news.test", NOON)
    assert (article.title, article.summary, article.club) == ("Peña sits", "He’s sore.", "CHC")
    assert (article.published_at, article.seen_at) == (datetime(2026, 5, 5, 14, tzinfo=UTC), NOON)


@pytest.mark.parametrize("body", [b"", b"<html>Back soon</html>", b'{"items": []}'])
def test_what_is_not_a_feed_is_an_error_and_an_empty_feed_is_not(body):
    with pytest.raises(FeedError, match="not an RSS or Atom feed"):
        read_feed(body, "news.test", NOON)
    assert read_feed(rss().encode(), "news.test", NOON) == []


def test_a_reply_that_names_a_local_file_does_not_read_it(tmp_path):
    (tmp_path / "feed.xml").write_text(rss("Private"))
    with pytest.raises(FeedError):
        read_feed(bytes(tmp_path / "feed.xml"), "news.test", NOON)


@given(
    st.integers(0, len(ATOM)), st.integers(0, 40), st.binary(max_size=8) | st.sampled_from([b"&#99999999999;", b"<![x"])
)
def test_a_damaged_feed_gives_articles_or_a_clear_error(at, cut, noise):
    with suppress(FeedError):
        assert all(article.title for article in read_feed(ATOM[:at] + noise + ATOM[at + cut :], "news.test", NOON))


def test_the_recorded_feeds_are_read_whole_even_the_one_in_the_wrong_encoding(shared_data):
    feeds = [read_feed(file.read_bytes(), "feed", NOON) for file in sorted((shared_data / "news/feeds").iterdir())]
    assert [len(feed) for feed in feeds] == [16, 25, 2]
    assert feeds[2][0].club == "CHC" and "&#" not in feeds[2][0].summary


def test_only_a_major_league_clubs_own_moves_are_kept():
    def move(description, team_id, name):
        return {"date": "2026-05-05", "description": description, "toTeam": {"id": team_id, "name": name}}

    moves = [
        move("Chicago Cubs placed LF Abel Marsh on the 10-day injured list.", 112, "Chicago Cubs"),
        move("Iowa Cubs placed C Al Kidd on the 7-day injured list.", 451, "Iowa Cubs"),
        move("C Al Kidd assigned to Chicago Cubs.", 112, "Chicago Cubs"),
    ]
    [kept] = read_transactions({"transactions": moves}, "MLB", NOON)
    assert (kept.title, kept.club, as_item(kept, 1).published_at) == (moves[0]["description"], "CHC", NOON)


def test_the_recorded_services_replies_are_read(shared_data):
    def recorded(name):
        return json.loads(gzip.decompress((shared_data / "services" / name).read_bytes()))

    moves = read_transactions(recorded("mlb/transactions_2024_league.json.gz"), "MLB", NOON)
    assert "ATH" in {move.club for move in moves} and not any("Stanford" in move.title for move in moves)
    stories = [
        as_item(story, 1) for story in read_newsapi(recorded("newsapi/everything_2023-07_tigers.json.gz"), "", NOON)
    ]
    assert len(stories) == 100
    assert {story.sport for story in stories if "Bhutan" in story.title} == {"unsure"}


@pytest.mark.parametrize(
    ("dated", "moment"),
    [
        ("Mon, 04 May 2026 6:21:00 PM PDT", datetime(2026, 5, 5, 1, 21, tzinfo=UTC)),
        ("Mon, 04 May 2026 12:05:00 AM PDT", datetime(2026, 5, 4, 7, 5, tzinfo=UTC)),
        ("Mon, 04 May 2026 12:50 pm EST", datetime(2026, 5, 4, 17, 50, tzinfo=UTC)),
        ("Mon, 04 May 2026 6:21:00 PM", None),
        ("Mon, 44 May 2026 6:21:00 PM PDT", None),
    ],
)
def test_a_twelve_hour_clock_is_read_with_its_zone_or_not_at_all(dated, moment):
    feed = f'<rss version="2.0"><channel><item><title>Exits</title><pubDate>{dated}</pubDate></item></channel></rss>'
    assert read_feed(feed.encode(), "news.test", NOON)[0].published_at == moment
