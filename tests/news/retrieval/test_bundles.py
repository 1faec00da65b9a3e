from datetime import timedelta

import pytest

from news.judges.rules import judge_by_rules
from news.players.rosters import Player, Role
from news.retrieval.bundles import ArticleIndex
from news.retrieval.vectors import embed_pending
from news.sources.feeds import TRANSACTIONS
from news.sources.stories import store_articles
from tests.news.notes import NOON, article, matchup

PLAYERS = [Player("Edwin Díaz", "SF", Role.LATE_RELIEVER), Player("Abel Marsh", "CHC", Role.REGULAR)]


def titles(conn, game, hours=0):
    articles, moment = (
        ArticleIndex(conn, None, NOON - timedelta(days=1), NOON + timedelta(days=1)),
        NOON + timedelta(hours=hours),
    )
    return {item.title for item in articles.bundle(game, moment, articles.rosters_at(moment, PLAYERS))}


def test_one_chicago_is_not_the_other(conn):
    cubs, sox = "Chicago Cubs name Tuesday's starter", "White Sox's Lee Frost: Scratched in Chicago"
    store_articles(conn, map(article, [cubs, sox, "Chicago braces for a cold week of baseball"]))
    assert titles(conn, matchup("CHC")) == {cubs}
    assert titles(conn, matchup("CWS")) == {sox}


def test_the_giants_are_not_the_nfls_and_diaz_is_found_without_his_accent(conn):
    baseball = ["Giants' bullpen is worn thin", "Giants' Diaz has surgery", "Edwin Diaz is sore", "Diaz placed on IL"]
    others = [
        article("Giants WR out with a knee injury"),
        article("New York Giants release four"),
        article("Giants' Slade has surgery"),
        article("Giants' Al Slade: Out with injury", url="https://news.test/fantasy/football/news/1"),
        article("Diaz out of the derby with an injury"),
    ]
    store_articles(conn, others)
    assert titles(conn, matchup("SF")) == set()
    store_articles(conn, map(article, baseball))
    assert titles(conn, matchup("SF")) == set(baseball)


def test_two_shared_nicknames_together_are_baseballs_unless_the_nfl_has_both(conn):
    store_articles(conn, map(article, ["Giants-Rangers postponed", "Giants-Cardinals postponed"]))
    assert titles(conn, matchup("SF")) == {"Giants-Rangers postponed"}


def test_an_absence_in_a_city_reaches_the_game_that_is_played_there(conn):
    store_articles(conn, [article("Vogel scratched from start in Detroit, placed on IL")])
    assert (len(titles(conn, matchup("DET"))), len(titles(conn, matchup("SEA")))) == (1, 0)


def test_a_bundle_holds_the_words_that_were_known_at_its_moment_and_nothing_old(conn):
    page = "https://news.test/mlb/1"
    edits = [article("Marsh may sit", hours=-1, url=page), article("Marsh scratched", hours=2, url=page)]
    late = article("Cubs lose a catcher", hours=-5, seen_at=NOON + timedelta(hours=3))
    store_articles(conn, [*edits, late, article("Cubs win on Friday", hours=-80)])
    assert titles(conn, matchup()) == {"Marsh may sit"}
    assert titles(conn, matchup(), hours=3) == {"Marsh scratched", "Cubs lose a catcher"}


@pytest.mark.parametrize("word", ["Mets' Abel Marsh: Debuts", "A fine debut for Mets slugger Abel Marsh"])
def test_a_player_is_found_at_his_new_club_once_an_article_has_put_him_there(conn, word):
    store_articles(conn, [article(word, hours=1), article("Marsh placed on IL")])
    assert titles(conn, matchup("NYM")) == set()
    assert "Marsh placed on IL" in titles(conn, matchup("NYM"), hours=1)
    assert titles(conn, matchup("CHC"), hours=1) == set()


def test_a_player_whom_a_transaction_listed_before_the_last_game_is_no_news_until_he_is_activated(conn):
    def said_after(verb, hours):
        move = f"Chicago Cubs {verb} the 10-day injured list."
        filed = {"source": TRANSACTIONS, "club": "CHC", "player": "Abel Marsh"}
        store_articles(conn, [article(move, hours=hours, **filed), article("Cubs' Marsh to get MRI on sore knee")])
        articles = ArticleIndex(conn, None, NOON, NOON)
        rosters = articles.rosters_at(NOON, PLAYERS)
        return judge_by_rules(matchup(), articles.bundle(matchup(), NOON, rosters), rosters).signal.action

    assert said_after("placed LF Abel Marsh on", -400) == "silent"
    assert said_after("activated LF Abel Marsh from", -100) == "reduce"


@pytest.mark.parametrize("is_embedded", [True, False])
def test_similarity_brings_up_an_absence_in_words_that_no_rule_knows(conn, is_embedded):
    odd = "Cubs fear lengthy layoff for banged-up outfielder"
    noise = [
        f"Cubs {what}" for what in ("unveil caps", "raise ticket prices", "honor a fan", "sell a mural", "open a bar")
    ]
    store_articles(conn, map(article, [odd, *noise]))
    if is_embedded:
        embed_pending(conn, None)
    found = titles(conn, matchup())
    assert len(found) == 4 and (odd in found) == is_embedded
