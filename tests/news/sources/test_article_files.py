import json
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from news.sources.article_files import MAX_BYTES, MAX_ROWS, ArticleFileError, read_articles, read_labelled
from news.sources.articles import as_item
from tests.news.notes import NOON

ROW = {"title": "Peña exits", "published": "2026-05-01T15:00:00Z", "team": "Chicago Cubs", "label": "reduce"}
THREE = datetime(2026, 5, 1, 15, tzinfo=UTC)


def read(**changes):
    return read_articles(json.dumps(ROW | changes).encode(), "a.jsonl", NOON)[0]


def test_an_item_is_known_when_seen_else_when_published_else_now():
    assert read(seen_at="2026-05-01T18:00Z").seen_at == THREE.replace(hour=18)
    assert read().seen_at == THREE
    assert read(published=None).seen_at == NOON


@pytest.mark.parametrize("day", ["2026-05-01", 20260501, "1 May 2026", "May 1, 2026"])
def test_an_item_dated_by_its_day_is_not_known_until_that_days_games_are_over(day):
    assert read(published=day).seen_at == datetime(2026, 5, 2, 8, tzinfo=UTC)


@pytest.mark.parametrize(
    "moment",
    [
        "2026-05-01 11:00-04:00",
        "2026/05/01 15:00",
        "Fri, 01 May 2026 10:00:00 EST",
        1777647600,
        1777647600000,
        "May 1, 2026 3:00 PM",
        "Fri May 01 2026 11:00:00 GMT-0400",
        "2026-05-01 15:00 UTC",
    ],
)
def test_usual_spellings_of_a_moment_agree(moment):
    assert read(published=moment).seen_at == THREE


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf" + json.dumps(ROW).encode() + b"\r\n\r\n",
        json.dumps([ROW], indent=2).encode(),
        json.dumps(
            {"Headline": "<b>Pe&ntilde;a exits", "publishedAt": ROW["published"], "Team": "chc", "Label": " Reduce"}
        ).encode(),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(data):
    [item] = read_labelled(data, "a.jsonl", NOON)
    assert (item.article.title, item.article.seen_at, item.club, item.label) == ("Peña exits", THREE, "CHC", "reduce")


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ('{"title": "cut off', "line 2: it is not JSON"),
        ("42", "line 2: it is not an object"),
        (json.dumps(ROW | {"title": " "}), "line 2: it has no title"),
        (json.dumps(ROW | {"published": "01/05/2026"}), "line 2: can't read its published '01/05/2026'"),
        (json.dumps(ROW | {"published": "May 1, 2026 3:00 IST"}), "line 2: can't read its published"),
        (json.dumps(ROW | {"published": "May 1 15:00"}), "line 2: can't read its published"),
        (json.dumps(ROW | {"label": "maybe"}), "line 2: its label is 'maybe'"),
        (json.dumps(ROW | {"team": "Chicago"}), "line 2: its team 'Chicago' is not one MLB club"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(second, cause):
    with pytest.raises(ArticleFileError, match=f"a.jsonl, {cause}"):
        read_labelled(f"{json.dumps(ROW)}\n{second}\n".encode(), "a.jsonl", NOON)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "no items"),
        (lambda: '{"title": "Peña"}'.encode("latin-1"), "not UTF-8"),
        (lambda: json.dumps(ROW).encode("utf-16"), "not UTF-8"),
        (lambda: b" " * (MAX_BYTES + 1), "larger than 64 MB"),
        (lambda: b"{}\n" * (MAX_ROWS + 1), "more than 100,000 items"),
        (lambda: b'{"a":' * 100_000, "not JSON"),
    ],
)
def test_a_file_past_a_limit_or_of_another_kind_is_refused(make, cause):
    with pytest.raises(ArticleFileError, match=cause):
        read_articles(make(), "a.jsonl", NOON)


def test_an_item_with_no_source_is_credited_to_its_file_and_not_its_folder():
    assert read_articles(b'{"title": "Out"}', "/home/ann/notes.jsonl", NOON)[0].source == "notes.jsonl"


values = st.recursive(st.none() | st.booleans() | st.integers() | st.floats() | st.text(), st.lists, max_leaves=3)
moments = st.datetimes().map(str) | st.from_regex(
    r"\d{1,14}|\d [A-Z][a-z]{2} \d{4} \d\d:\d\d [+-]\d{4}", fullmatch=True
)
rows = st.dictionaries(st.sampled_from([*ROW, "summary", "seen_at", "url", "source"]), values | moments)


@given(st.binary(max_size=200) | rows.map(lambda row: json.dumps(ROW | row).encode()))
def test_any_file_gives_items_or_a_clear_error(data):
    with suppress(ArticleFileError):
        assert all(as_item(article, 1).title for article in read_articles(data, "a.jsonl", NOON))
    with suppress(ArticleFileError):
        assert all(item.label == "reduce" for item in read_labelled(data, "a.jsonl", NOON))
