from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal

import pytest

from arena.db.connection import connect
from news.claude import SONNET, Claude, ClaudeError, spent_on

DAY = date(2026, 5, 5)
KEY = "sk-ant-not-a-real-key"


def ask(conn, newsroom, cap=1.0, day=DAY, **options):
    return Claude(conn, KEY, newsroom.url, cap, day).ask("test", "Be brief.", "Well?", {"type": "object"}, **options)


def test_a_call_is_priced_by_its_tokens_and_thinking_is_left_out_of_the_reply(conn, newsroom):
    thought = {"type": "thinking", "thinking": "Hmm.", "signature": "x"}
    newsroom.replies = [{"content": [thought, {"type": "text", "text": "{}"}]}]
    # 1,000 tokens in and 100 out, at $0.10 and $0.50 a million, and at $2 and $10.
    assert (ask(conn, newsroom).cost, ask(conn, newsroom, model=SONNET).cost) == (0.00015, 0.003)
    assert spent_on(conn, DAY) == Decimal("0.00315")
    assert ask(conn, newsroom).reply == "{}"
    assert newsroom.asked[0]["output_config"] == {"format": {"type": "json_schema", "schema": {"type": "object"}}}


@pytest.mark.parametrize(
    ("reply", "cause", "is_paid"),
    [
        ((401, f"bad {KEY}\nor sk-ant-other"), r'401: "bad \[key] or \[key]". Check ANTHROPIC_API_KEY', False),
        ((400, "anthropic-workspace-id is required"), 'id is required". Check ANTHROPIC_WORKSPACE_ID', False),
        (529, "status 529", False),
        ({"content": [], "stop_reason": "refusal"}, r"stopped early \(refusal\)", True),
        ({"content": [{"type": "text", "text": '{"a'}], "stop_reason": "max_tokens"}, "stopped early", True),
        ({"content": None}, "not a message", True),
        (0.0, "could not be reached", True),
        (3.0, "did not answer", True),
    ],
)
def test_a_failure_is_one_call_with_its_cause_and_counts_if_it_may_have_been_billed(
    conn, newsroom, reply, cause, is_paid
):
    newsroom.replies = [reply]
    with pytest.raises(ClaudeError, match=cause) as failed:
        ask(conn, newsroom, seconds=1 if reply == 3.0 else 30)
    assert len(newsroom.asked) == 1 and KEY not in repr(failed.value.call)
    assert (spent_on(conn, DAY) > 0) == is_paid and float(spent_on(conn, DAY)) == failed.value.call.cost


def test_the_cap_holds_across_connections_asking_at_once_and_starts_afresh_next_day(conn, database_url, newsroom):
    def until_refused(_):
        with connect(database_url) as own, pytest.raises(ClaudeError, match=r"cap of \$0.001"):
            while True:
                ask(own, newsroom, cap=0.001)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(until_refused, range(6)))
    assert 3 <= len(newsroom.asked) <= 6
    assert spent_on(conn, DAY) == Decimal("0.00015") * len(newsroom.asked)
    assert ask(conn, newsroom, cap=0.001, day=date(2026, 5, 6)).reply


def test_a_cap_of_nothing_makes_no_call(conn, newsroom):
    with pytest.raises(ClaudeError, match="ARENA_DAILY_SPEND"):
        ask(conn, newsroom, cap=0)
    assert newsroom.asked == []
