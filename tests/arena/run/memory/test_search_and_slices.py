"""Recall by meaning with the real embedding model, and the slice for Claude's prompt."""

import re
from datetime import UTC, datetime

import pytest
from psycopg.types.json import Jsonb

from arena.errors import ArenaError
from arena.ingest.articles import add_articles
from arena.run.memory import search
from arena.run.memory.search import recall
from arena.run.memory.steps import run_lab
from arena.run.news.precedents import prompt_slice
from news.sources.articles import Article

APRIL_3 = datetime(2021, 4, 3, 15, tzinfo=UTC)


def signal(arena, game_id, reason, headline=None):
    """A trim on the morning of 1 April, with the article of that headline in its bundle."""
    bundle = arena.conn.execute("SELECT article FROM articles WHERE title = %s", [headline]).fetchall()
    arena.conn.execute(
        """INSERT INTO signals (run, game_id, decision_window, judged_at, judge, action, hurts, multiplier, reason,
                                cited, bundle)
           VALUES ('live', %s, 'morning', '2021-04-01T15:00Z', 'rules', 'reduce', 'home', 0.8, %s, '{1}', %s)""",
        [game_id, reason, Jsonb([{"article": article} for (article,) in bundle])],
    )


def turn_of(league, position):
    return next(league.board.turns.join(league.board.features).iloc[[position]].itertuples())


def test_the_segments_that_a_search_names_are_held_to_exactly_and_skips_are_memories_too(played, league):
    found = recall(played, "road underdogs with a tired bullpen", "backtest", "bold", limit=500)
    games = league.board.turns.join(league.board.features)
    opening = league.quotes.query("stamp == 'fetched' and second_price > first_price")["game_id"]
    leaned = played.conn.execute("SELECT game_id FROM ledger WHERE (run, agent, side) = ('backtest', 'bold', 'away')")
    meant = set(games.loc[games["away_bullpen_tired_share"] >= 0.28, "game_id"]) & set(opening)
    assert set(found.memories["game_id"]) == meant & {game_id for (game_id,) in leaned}
    assert set(found.memories["decision"]) == {"pick", "skip"}
    assert found.memories["memory"].str.contains("with a tired bullpen").all()
    assert "--embed" in found.notes[-1]


def test_the_daily_job_embeds_the_live_run_once_and_a_search_finds_news_in_other_words(played, league):
    played.settings.arena_now = datetime(2021, 4, 2, 16, tzinfo=UTC)
    played.conn.execute("DELETE FROM lessons; DELETE FROM lab_visits")
    ill, wet = league.results["game_id"][[3, 9]]
    signal(played, ill, "The shortstop was scratched with the flu.")
    signal(played, wet, "Thunderstorms are likely to delay the start.")
    [(bets,)] = played.conn.execute(
        "SELECT count(DISTINCT (game_id, side)) FROM ledger WHERE run = 'live' AND game_date = '2021-04-01'"
    )
    assert run_lab(played).endswith(f"Embedded {bets} memories.")
    assert "Embedded" not in run_lab(played)

    assert recall(played, "an infielder is sick").memories["game_id"][0] == ill
    assert recall(played, "rain could postpone it").memories["game_id"][0] == wet


@pytest.mark.parametrize(("words", "run"), [("home underdogs", "live"), ("road underdogs", "backtest")])
def test_a_search_that_reads_few_games_finds_what_reading_them_all_does(played, monkeypatch, words, run):
    monkeypatch.setattr(search, "GAMES_READ", (None,))
    whole = recall(played, words, run, moment=APRIL_3, limit=2, embed_all=run == "live")
    monkeypatch.setattr(search, "GAMES_READ", (3, 20, None))
    monkeypatch.setattr(search, "_unembedded_games", lambda arena: [])
    part = recall(played, words, run, moment=APRIL_3, limit=2)
    assert len(whole.memories) == 2 and part.memories.equals(whole.memories)


def test_a_search_takes_a_moment_and_a_backtest_is_embedded_only_on_request(played):
    with pytest.raises(ArenaError, match="--embed"):
        recall(played, "a pitchers' duel", "backtest")
    assert not played.conn.execute("SELECT FROM bet_embeddings").rowcount

    found = recall(played, "a pitchers' duel", "backtest", "bold", APRIL_3, limit=100, embed_all=True).memories
    assert len(found) == 30 and found["likeness"].is_monotonic_decreasing
    assert {str(day) for day in found["game_date"]} == {"2021-04-01", "2021-04-02"}


def test_without_the_embedding_model_the_lab_still_works_and_says_what_it_lacks(played):
    played.settings.arena_embedding_model = str(played.settings.arena_home / "no" / "such" / "model")
    with pytest.raises(ArenaError, match="embedding model"):
        run_lab(played)
    assert played.conn.execute("SELECT visited_at FROM lab_visits").fetchall() == [(played.now(),)]
    found = recall(played, "home favourites")
    assert len(found.memories) == 10 and "embedding model" in found.notes[-1]


def test_the_slice_tells_of_like_news_and_like_games_and_how_they_went(played, league):
    seen = datetime(2021, 4, 1, 12, tzinfo=UTC)
    headlines = ["Cubs' Sam Reed: Scratched with sore wrist", "Mets unveil a new scoreboard for the baseball season"]
    add_articles(
        played,
        [
            Article(title=title, summary="", seen_at=seen, published_at=None, source="test", url="")
            for title in headlines
        ],
    )
    for game_id, headline in zip(league.results["game_id"][[3, 9]], headlines, strict=True):
        signal(played, game_id, "A regular is out.", headline)

    lines = prompt_slice(played, turn_of(league, 30), ["Reds' Joe Hill: Scratched with a wrist injury"]).splitlines()
    game = league.results.iloc[3]
    quotes = league.quotes[league.quotes["game_id"] == game["game_id"]]
    opened, closed = quotes["second_price"] / (quotes["first_price"] + quotes["second_price"])
    picks = played.conn.execute(
        """SELECT count(*) || ' on ' || side FROM ledger
           WHERE run = 'live' AND game_id = %s AND stake_cents > 0 GROUP BY side""",
        [game["game_id"]],
    ).fetchall()
    assert lines[0] == (
        f'Like news, "{headlines[0]}": 2021-04-01 {game["away"]} at {game["home"]}; signal reduce, hurting home; '
        f"agents: {picks[0][0] if picks else 'none bet'}; "
        f"home's market chance {opened:.1%} to {closed:.1%} at the close; "
        f"final {game['away']} 4, {game['home']} {game['home_runs']}."
    )
    assert [line.split(":")[0] for line in lines[1:]] == ["Like game"] * 2
    assert set(re.findall(r"\d{4}-\d\d-\d\d", " ".join(lines))) <= {"2021-04-01", "2021-04-02"}


def test_the_likest_game_is_the_game_itself_once_it_is_settled_and_before_any_there_is_no_slice(played, league):
    turn = turn_of(league, 100)
    later = turn._replace(moment=turn.moment.replace(month=12), starts_at=turn.starts_at.replace(month=12))
    played.conn.execute("DELETE FROM quotes WHERE stamp = 'late'")
    assert prompt_slice(played, later, []).startswith(
        f"Like game: {turn.game_date:%Y-%m-%d} {turn.away} at {turn.home};"
    )
    assert prompt_slice(played, turn_of(league, 0), ["Anything"]) == ""
