from concurrent.futures import ThreadPoolExecutor

import pytest

from arena.db.connection import connect
from news.sources import stories as storing
from news.sources.stories import store_articles
from tests.news.notes import LAST_NIGHT, NOON, article

STORY = "Marsh left Monday's game against the Reds in the fourth inning with tightness in his left hamstring."
PAGE = "https://news.test/mlb/marsh-exits"
HIS_PAGE = "https://news.test/baseball/player/abel-marsh-1"


def stories(conn):
    return conn.execute("SELECT title, first_seen_at FROM article_log ORDER BY story").fetchall()


@pytest.mark.parametrize(
    "copy",
    [
        article("Marsh exits with injury", STORY, 3, url=PAGE),
        article("Marsh exits with injury", STORY, 3, url="http://www.news.test/mlb/marsh-exits/?utm_source=rss#top"),
        article("MARSH EXITS WITH INJURY - Reuters", STORY, 3, url="https://wire.test/1"),
        article("Marsh exits with injury", "", 3, url="https://wire.test/1"),
        article("Cubs lose a bat", STORY, 3, url="https://wire.test/1"),
        article("Marsh exits with injury", STORY, 900, url=PAGE, published_at=None),
    ],
)
def test_a_syndicated_copy_adds_nothing(conn, copy):
    store_articles(conn, [article("Marsh exits with injury", STORY, url=PAGE)])
    tally = store_articles(conn, [copy])
    assert (tally.new, tally.edited, tally.known) == (0, 0, 1)
    assert stories(conn) == [("Marsh exits with injury", NOON)]


def test_an_edit_is_the_same_story_first_seen_when_it_was_and_both_wordings_are_kept(conn):
    first, edit = article("Marsh exits with injury", STORY, url=PAGE), article("Marsh to IL", "He is out.", 5, url=PAGE)
    for arriving in ([first], [edit], [first, edit]):
        store_articles(conn, arriving)
    assert stories(conn) == [("Marsh to IL", NOON)]
    assert conn.execute("SELECT known_at FROM articles ORDER BY 1").fetchall() == [(NOON,), (edit.seen_at,)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (article("Cubs' Abel Marsh: Resting Sunday"), article("Cubs' Abel Marsh: Resting Sunday", hours=168)),
        (
            article("Marsh sits again", "Marsh is out of the lineup Monday against the Reds."),
            article("Marsh sits again", "Marsh is out of the lineup Tuesday against the Reds.", 24),
        ),
        (article("Marsh exits with injury", url=PAGE), article("Dunn homers twice", url=PAGE)),
        (
            article("Abel Marsh: Back in lineup", "Marsh is starting Tuesday.", url=HIS_PAGE),
            article("Abel Marsh: Exits early", STORY, url=HIS_PAGE, published_at=LAST_NIGHT),
        ),
        (article("Cubs' Abel Marsh: Hurt", STORY), article("Reds' Cy Dunn: Homers", STORY)),
    ],
)
def test_like_looking_items_about_different_things_stay_apart(conn, one, other):
    assert store_articles(conn, [one, other]).new == 2
    assert store_articles(conn, [one, other]).known == 2


def test_an_undated_or_postdated_item_is_known_from_when_it_was_fetched(conn):
    future = NOON.replace(year=2030)
    store_articles(conn, [article("No date", published_at=None), article("From the future", published_at=future)])
    assert conn.execute("SELECT DISTINCT known_at, published_at FROM articles").fetchall() == [(NOON, NOON)]


def test_text_that_would_steer_a_terminal_or_a_browser_is_stored_harmless(conn):
    store_articles(conn, [article("a\x00b\x1b[2J\ud800'); DROP TABLE articles; --", url="javascript:alert(1)")])
    assert conn.execute("SELECT title, url FROM articles").fetchall() == [
        ("a b [2J\ufffd'); DROP TABLE articles; --", "")
    ]


@pytest.mark.parametrize("hours_apart", [0, 100])
def test_items_that_share_a_headline_take_a_fixed_number_of_comparisons_each(conn, monkeypatch, hours_apart):
    compared, same_story = [], storing._same_story
    monkeypatch.setattr(storing, "_same_story", lambda *pair: compared.append(1) or same_story(*pair))
    notes = [article("Injury report", f"a{n} b{n} c{n}", n * hours_apart) for n in range(300)]
    assert (store_articles(conn, notes).new, store_articles(conn, notes).known) == (300, 300)
    assert len(compared) < 600 * 20


def test_two_pulls_at_once_store_each_story_once(conn, database_url):
    def pull(_):
        with connect(database_url) as own:
            return store_articles(own, [article(f"Story number {number}") for number in range(50)]).new

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(pull, range(2))) == [0, 50]
