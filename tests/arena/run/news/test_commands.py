import json

import pytest
from pydantic import SecretStr

from arena.errors import ArenaError
from arena.ingest.articles import add_articles
from arena.reports.news.judgements import find_game
from arena.reports.news.search import search_news
from arena.research.judge_scores import read_labelled_items, score_judge
from arena.run.news.signals import live_signals
from news.judges.evaluation import score
from news.sources.stories import store_articles
from tests.arena.run.news.tuesday import CUBS, decision_round, schedule
from tests.news.newsroom import says
from tests.news.notes import NOON, article

LABELS = [
    ("Cubs put Marsh on injured list", "Chicago Cubs", "reduce"),
    ("Cubs have a secret", "Chicago Cubs", "veto"),
    ("Cubs put Marsh on injured list", "Chicago White Sox", "silent"),
    ("Reds' Dunn exits in the third inning with a sore heel", "Cincinnati Reds", "silent"),
    ("Reds win", "Cincinnati Reds", "silent"),
]


@pytest.fixture
def labelled(tmp_path):
    rows = [{"title": title, "team": team, "label": label, "published": "2026-05-01"} for title, team, label in LABELS]
    (tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path / "labels.jsonl"


def test_eval_prints_one_object_on_an_empty_database(cli, labelled):
    scored = cli("news", "eval", labelled, "--json")
    assert json.loads(scored.stdout) == {"material": 2, "caught": 1, "silent": 3, "false_alarms": 1}


def test_claudes_score_is_its_own_or_there_is_none(arena, newsroom, labelled):
    items = read_labelled_items(arena, labelled)
    with pytest.raises(ArenaError, match="needs ANTHROPIC_API_KEY"):
        score_judge(arena, items, "claude")
    arena.settings.anthropic_api_key = SecretStr("key")
    newsroom.replies = [says("reduce", "home", 0.8, [1]), says("reduce", "away", 0.8, [1]), says()]
    assert score_judge(arena, items, "claude") == ["reduce", "silent", "silent", "silent", "silent"]
    newsroom.replies = [500]
    with pytest.raises(ArenaError, match=r"status 500.*no score"):
        score_judge(arena, items, "claude")


def test_eval_takes_the_live_path_and_so_needs_to_know_a_players_club(arena, tmp_path):
    rows = [
        {"title": "Abel Marsh placed on injured list", "team": team, "label": "reduce", "published": "2026-05-05T17:00"}
        for team in ("Cubs", "Mets")
    ]
    (tmp_path / "a.jsonl").write_text(json.dumps(rows))
    items = read_labelled_items(arena, tmp_path / "a.jsonl")
    assert score_judge(arena, items, "rules") == ["silent", "silent"]
    store_articles(arena.conn, [article("Cubs' Abel Marsh: Homers")])
    assert score_judge(arena, items, "rules") == ["reduce", "silent"]


def test_a_missing_file_of_labels_is_named(arena, tmp_path):
    with pytest.raises(ArenaError, match=r"Can't read .*none\.jsonl \(No such file"):
        read_labelled_items(arena, tmp_path / "none.jsonl")


def test_the_built_in_judge_keeps_its_score_on_the_model_labelled_items(arena, shared_data):
    items = read_labelled_items(arena, shared_data / "news/labelled.jsonl")
    scored = score([item.label for item in items], score_judge(arena, items, "rules"))
    assert (scored["material"], scored["silent"]) == (45, 75)
    assert scored["caught"] >= 30 and scored["false_alarms"] <= 2  # with no box scores to say who is who


def test_search_finds_by_meaning_and_by_name_and_nothing_from_the_future_or_another_sport(arena, newsroom):
    known = ["Cubs reliever needs elbow surgery", "Reds raise ticket prices", "Díaz homers for the Mets"]
    add_articles(
        arena, [*map(article, [*known, "Giants quarterback hurts arm"]), article("Pitcher hurts arm", hours=1)]
    )
    found = [story["title"] for story in search_news(arena, "pitcher hurts arm")]
    assert found[0] == known[0] and sorted(found) == sorted(known)
    arena.settings.arena_embedding_model = "/no/such/model"
    assert [story["title"] for story in search_news(arena, "DIAZ (%")] == [known[2]]


def test_explain_and_report_show_a_judged_game(arena, newsroom, cli):
    schedule(arena.conn)
    add_articles(arena, [article("Cubs' Abel Marsh: Scratched with a sore wrist")])
    live_signals(arena, *decision_round(arena))
    assert find_game(arena.conn, CUBS.lower()) == CUBS
    with pytest.raises(ArenaError, match="No game is called 'Chicago'"):
        find_game(arena.conn, "Chicago")
    assert "Judged by the built-in judge: reduce by 15%, hurts home" in cli("news", "explain", "cubs").stdout
    spoke = json.loads(cli("news", "report", "--json", ARENA_NOW=NOON).stdout)[0]
    assert (spoke["figure"], spoke["value"], spoke["count"], spoke["low"]) == ("games on which it spoke", 0.5, 2, None)
