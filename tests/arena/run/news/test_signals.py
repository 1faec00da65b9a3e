from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import pandas as pd
import pytest
from pydantic import SecretStr

from arena.db.connection import connect
from arena.errors import SourceError
from arena.ingest.articles import add_articles, pull_news
from arena.reports.news.judgements import as_text, judgements
from arena.run.news.signals import backtest_signals, live_signals, store_backtest_signals
from memory.recall.situations import SCALES
from tests.arena.run.news.tuesday import CUBS, METS, decision_round, schedule
from tests.news.newsroom import rss, says
from tests.news.notes import NOON, article

SCRATCH = article("Cubs' Abel Marsh: Scratched with a sore wrist", hours=-1)
TRIM = says("reduce", "home", 0.8, [1], "Marsh is out.")


@pytest.fixture(autouse=True)
def tuesday(arena, newsroom):
    schedule(arena.conn)


@pytest.fixture
def with_key(arena, newsroom):
    arena.settings.anthropic_api_key = SecretStr("sk-hush")
    newsroom.replies = [TRIM]
    add_articles(arena, [SCRATCH])


@pytest.fixture
def remembered_monday(arena):
    """An agent passed on Monday's game, which is settled."""
    monday, situation = CUBS.replace("05-05", "05-04"), [0.0] * len(SCALES)
    arena.conn.execute("INSERT INTO situations VALUES ('live', %s, 'morning', %s::real[], '{}')", [monday, situation])
    arena.conn.execute(
        """INSERT INTO decisions (run, agent, game_id, agent_version, is_control, decision_window, decided_at, decision,
               reason, rationale, market, sized_cents, stake_before_news_cents, stake_cents, settled_at)
           VALUES ('live', 'a', %s, 1, false, 'morning', %s, 'skip', 'no_price', '', 'moneyline', 0, 0, 0, %s)""",
        [monday, NOON - timedelta(days=1), NOON - timedelta(hours=6)],
    )


def said(signals):
    return list(zip(signals["news_action"], signals["news_multiplier"], strict=True))


def logged(arena, run="live"):
    query = "SELECT judge, action, failure FROM signal_log WHERE game_id = %s AND run = %s ORDER BY judged_at, cost"
    return arena.conn.execute(query, [CUBS, run]).fetchall()


def test_without_a_key_the_built_in_judge_answers_and_a_repeat_adds_nothing(arena):
    add_articles(arena, [SCRATCH])
    for _ in range(2):
        signals = live_signals(arena, *decision_round(arena))
    assert said(signals) == [("reduce", 0.85), ("silent", 1)] and signals.index.tolist() == [7, 3]
    assert logged(arena) == [("rules", "reduce", None)]


def test_a_quiet_day_is_silent_and_a_blind_one_is_unavailable(arena, newsroom):
    with pytest.raises(SourceError):
        pull_news(arena)
    assert said(live_signals(arena, *decision_round(arena))) == [("unavailable", 1)] * 2
    newsroom.pages["/feed"] = rss()
    pull_news(arena)
    assert said(live_signals(arena, *decision_round(arena))) == [("silent", 1)] * 2


def test_claude_is_asked_once_for_a_bundle_and_never_for_an_empty_one(arena, newsroom, with_key):
    for hours, window in [(0, "morning"), (0, "morning"), (6, "late")]:
        assert said(live_signals(arena, *decision_round(arena, hours, window))) == [("reduce", 0.8), ("silent", 1)]
    assert len(newsroom.asked) == 1 and logged(arena) == [("claude", "reduce", None)]
    add_articles(arena, [article("Cubs' Abel Marsh: Back in lineup", hours=6.5)])
    newsroom.replies = [says()]
    assert said(live_signals(arena, *decision_round(arena, 6.5, "late")))[0] == ("silent", 1)
    assert len(newsroom.asked) == 2


def test_a_morning_veto_is_judged_again_once_the_new_starter_is_listed(arena, newsroom, with_key):
    def listed(hours, window, starter):
        turns, facts = decision_round(arena, hours, window)
        row = {"game_id": CUBS, "is_home": True, "player": starter, "known_at": turns["moment"].max()}
        return turns, replace(facts, starters=pd.DataFrame([row]))

    newsroom.replies = [says("veto", "home", 0, [1])]
    assert said(live_signals(arena, *listed(0, "morning", "ortega")))[0] == ("veto", 0)
    newsroom.replies = [says()]
    assert said(backtest_signals(arena, *listed(6, "late", "ortega")))[0] == ("veto", 0)
    assert said(backtest_signals(arena, *listed(6, "late", "pike")))[0] == ("reduce", 0.85)
    assert said(live_signals(arena, *listed(6, "late", "ortega")))[0] == ("veto", 0)
    assert said(live_signals(arena, *listed(6.5, "late", "pike")))[0] == ("silent", 1)


def test_the_workspace_is_sent_and_a_reply_in_capitals_is_taken(arena, newsroom, with_key):
    arena.settings.anthropic_workspace_id, newsroom.replies = "wrkspc_1", [says("Reduce", "HOME", 0.8, [1])]
    assert said(live_signals(arena, *decision_round(arena)))[0] == ("reduce", 0.8)
    assert newsroom.requests[-1][1]["anthropic-workspace-id"] == "wrkspc_1"


def test_two_slates_at_once_pay_for_one_call(arena, newsroom, with_key):
    def slate(_):
        with connect(arena.url) as own:
            return said(live_signals(replace(arena, conn=own), *turns))

    turns = decision_round(arena)
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(slate, range(2))) == [[("reduce", 0.8), ("silent", 1)]] * 2
    assert len(newsroom.asked) == len(logged(arena)) == 1


@pytest.mark.parametrize(
    ("reply", "cap", "seconds", "failure", "calls"),
    [
        (500, 1, 90, "status 500", 2),
        (says("reduce", "home", 2, [1]), 1, 90, "multiplier 2", 1),
        ("\x00 not JSON", 1, 90, "not JSON", 1),
        (TRIM, 0, 90, "cap of $0", 0),
        (TRIM, 1, 0, "time", 0),
    ],
)
def test_when_claude_fails_the_built_in_judge_answers_and_only_an_unanswered_call_is_made_again(
    arena, newsroom, with_key, reply, cap, seconds, failure, calls
):
    newsroom.replies, arena.settings.arena_daily_spend = [reply], cap
    for _ in range(2):
        assert said(live_signals(arena, *decision_round(arena), seconds))[0] == ("reduce", 0.85)
    assert all(judge == "rules" and failure in stored for judge, _, stored in logged(arena))
    assert (len(newsroom.asked), len(logged(arena))) == (calls, max(calls, 1))


def test_when_the_council_fails_the_built_in_judge_answers_and_the_next_window_asks_again(arena, newsroom, with_key):
    veto = says("veto", "home", 0, [1])
    newsroom.replies = [veto, veto, 529, 529, veto]
    assert said(live_signals(arena, *decision_round(arena)))[0] == ("reduce", 0.85)
    assert said(live_signals(arena, *decision_round(arena, 6, "late")))[0] == ("veto", 0)
    failure = 'The council on a veto could not decide. Claude answered with status 529: "No".'
    assert logged(arena) == [("rules", "reduce", failure), ("claude", "veto", None)]


def test_a_judgement_is_stored_whole_without_the_key(arena, newsroom, with_key):
    live_signals(arena, *decision_round(arena))
    [stored] = judgements(arena.conn, CUBS)
    [call] = stored["calls"]
    assert (call["system"], call["prompt"]) == (
        newsroom.asked[0]["system"],
        newsroom.asked[0]["messages"][0]["content"],
    )
    assert (call["reply"], call["input_tokens"], call["output_tokens"], stored["cost"]) == (TRIM, 1000, 100, 0.00015)
    text = as_text(stored)
    assert all(part in text for part in (f"*1. {SCRATCH.title}", TRIM, "claude-haiku-5-5", "reduce by 20%, hurts home"))
    assert "sk-hush" not in str(stored)


def test_with_memory_the_other_two_answers_are_recorded_and_not_acted_on(arena, newsroom, with_key, remembered_monday):
    newsroom.replies = [TRIM, says()]
    assert said(live_signals(arena, *decision_round(arena)))[0] == ("reduce", 0.8)
    with_memory, without = (asked["messages"][0]["content"] for asked in newsroom.asked)
    assert with_memory.startswith(without) and "2026-05-04" in with_memory.removeprefix(without)
    [stored] = judgements(arena.conn, CUBS)
    opinions = [(other["judge"], other["multiplier"]) for other in stored["second_opinions"]]
    assert opinions == [("claude_without_memory", 1), ("rules", 0.85)] and stored["cost"] == 0.0003


def test_the_judge_is_told_the_starter_who_was_listed_at_the_turns_moment(arena):
    arena.conn.execute("INSERT INTO players (player, name) VALUES ('1', 'Luis Ortega'), ('2', 'Ed Pike')")
    for player, hours in (("1", -5), ("2", 3)):
        row = [CUBS, player, NOON + timedelta(hours=hours)]
        arena.conn.execute("INSERT INTO starters VALUES (%s, true, %s, %s, 'fetched')", row)
    add_articles(arena, [article("Cubs' Luis Ortega: Scratched from Tuesday's start")])
    (morning, _), (late, facts) = decision_round(arena), decision_round(arena, 6, "late")
    signals = backtest_signals(arena, pd.concat([morning, late], ignore_index=True), facts)
    assert signals["news_action"].tolist() == ["veto", "silent", "silent", "silent"]


def test_a_backtest_never_calls_claude_and_uses_a_live_signal_only_from_before_its_moment(arena, newsroom, with_key):
    assert said(backtest_signals(arena, *decision_round(arena)))[0] == ("reduce", 0.85)
    assert newsroom.asked == [] and logged(arena) == []
    live_signals(arena, *decision_round(arena, 1))
    by_hour = [said(backtest_signals(arena, *decision_round(arena, hours)))[0] for hours in (-2, 0, 1)]
    assert by_hour == [("unavailable", 1), ("reduce", 0.85), ("reduce", 0.8)]
    assert len(newsroom.asked) == 1


def test_a_backtest_of_days_with_no_articles_reads_no_facts_and_stores_no_signal(arena):
    add_articles(arena, [article("Cubs win", hours=24 * 30)])
    turns, _ = decision_round(arena)
    signals = backtest_signals(arena, turns, lambda season: pytest.fail("facts were read"))
    assert said(signals) == [("unavailable", 1)] * 2
    arena.conn.execute("INSERT INTO runs (run) VALUES ('old')")
    store_backtest_signals(arena.conn, "old", turns, signals)
    assert logged(arena, "old") == []


def test_a_backtests_signals_are_stored_where_they_change_and_go_with_its_run(arena):
    add_articles(arena, [article("Mets win", hours=-1), article(SCRATCH.title, hours=3)])
    (morning, _), (late, facts) = decision_round(arena), decision_round(arena, 6, "late")
    turns = pd.concat([morning, late], ignore_index=True)
    arena.conn.execute("INSERT INTO runs (run) VALUES ('past')")
    store_backtest_signals(arena.conn, "past", turns, backtest_signals(arena, turns, facts))
    stored = arena.conn.execute("SELECT game_id, action FROM signal_log ORDER BY game_id, judged_at").fetchall()
    assert stored == [(CUBS, "silent"), (CUBS, "reduce"), (METS, "silent")]
    arena.conn.execute("DELETE FROM runs WHERE run = 'past'")
    assert logged(arena, "past") == []
