from datetime import date, timedelta

import pandas as pd
import pytest

from arena.reports.news.summary import news_report
from arena.reports.news.worth import saving
from tests.arena.run.news.tuesday import CUBS, FIRST_PITCH, METS, add_game
from tests.news.notes import NOON


def judge(conn, game_id, action, hurts, *others):
    [(signal,)] = conn.execute(
        """INSERT INTO signals (run, game_id, decision_window, judged_at, judge, action, hurts, multiplier, reason,
                                cited, bundle, cost)
           VALUES ('live', %s, 'morning', %s, 'claude', %s, %s, 1, '', '{}', '[]', 0.001) RETURNING signal""",
        [game_id, NOON, action, hurts],
    )
    for other in others:
        conn.execute("INSERT INTO second_opinions VALUES (%s, %s, %s, %s, 1, '')", [signal, *other])


def bet(conn, game_id, asked, staked, outcome):
    conn.execute(
        """INSERT INTO decisions (run, agent, game_id, agent_version, is_control, decision_window, decided_at, decision,
               reason, rationale, market, side, price, news_action, sized_cents, stake_before_news_cents, stake_cents,
               outcome)
           VALUES ('live', 'a', %s, 1, false, 'morning', %s, 'pick', 'pick', '', 'moneyline', 'home', 2.5, 'silent',
                   %s, %s, %s, %s)""",
        [game_id, NOON, asked, asked, staked, outcome],
    )


@pytest.fixture
def figures(arena):
    """The Cubs were hurt, drifted from 50% to 40% and lost; the Mets won, and only the built-in judge doubted them."""
    conn, arena.settings.arena_now = arena.conn, NOON + timedelta(days=2)
    add_game(conn, CUBS, (1, 2))
    add_game(conn, METS, (2, 1))
    for game_id in (CUBS, METS):
        for prices, moment in (((1.9, 1.9), NOON), ((2.4, 1.6), FIRST_PITCH - timedelta(minutes=10))):
            row = [game_id, *prices, moment, moment]
            conn.execute(
                "INSERT INTO quotes VALUES (%s, 'draftkings', 'moneyline', null, %s, %s, %s, %s, 'fetched', '')", row
            )
    judge(conn, CUBS, "reduce", "home", ("rules", "silent", None), ("claude_without_memory", "reduce", "home"))
    judge(conn, METS, "silent", None, ("rules", "reduce", "away"), ("claude_without_memory", "silent", None))
    bet(conn, CUBS, 1000, 800, "lost")
    bet(conn, METS, 3000, 3000, "won")
    return {(figure.topic, figure.figure): figure for figure in news_report(arena)[1]}


def test_the_report_says_how_often_it_spoke_and_what_followed(figures):
    assert figures["How often", "games on which it spoke"].shown == "1 of 2 (50.0%)"
    assert figures["How often", "spent on Claude"].value == pytest.approx(0.002)
    assert figures["The hurt club", "line then moved against it"].shown == "1 of 1 (100.0%)"
    assert figures["The hurt club", "its chance moved by"].value == pytest.approx(-0.1)
    assert figures["The hurt club", "its wins less its chance"].value == pytest.approx(-0.5)


def test_a_trim_is_set_beside_the_same_dollars_taken_off_at_random(figures):
    assert figures["Trims", "saved, by results"].value == 2
    assert "too few trims to tell" in figures["Trims", "saved, by results"].shown
    # A random dollar is on the loser one time in four, and otherwise forgoes $1.50.
    random = figures["Trims", "saved by random trims, by results"]
    assert (random.value, random.low, random.high) == pytest.approx((2 * (0.25 - 0.75 * 1.5), -3, 2))


def test_the_three_judges_are_compared_on_the_same_games(figures):
    assert figures["Claude without memory", "agreed with the answer acted on"].shown == "2 of 2 (100.0%)"
    assert figures["Built-in judge", "agreed with the answer acted on"].shown == "0 of 2 (0.0%)"
    assert figures["Built-in judge", "hurt club: its chance moved by"].value == pytest.approx(0.1)
    assert figures["Claude with memory", "hurt club: its chance moved by"].value == pytest.approx(-0.1)


def test_days_outside_the_period_are_left_out(arena, figures):
    assert news_report(arena, first_day=date(2026, 5, 6)) == ("live", [])


def test_trimming_bets_that_all_lose_the_vig_is_no_better_than_random():
    bets = pd.DataFrame({"game_id": range(50), "market": "moneyline", "side": "home", "asked": 10.0, "clv": -0.04})
    worth = saving(bets.assign(subject="", cut=[2.5] * 10 + [0] * 40), "clv")
    assert (worth.saved, worth.random, worth.random_high) == pytest.approx((1, 1, 1))
