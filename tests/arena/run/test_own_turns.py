"""Subjects, the window `any` and the challengers, live and in backtests."""

from datetime import timedelta

import pandas as pd
import pytest

from agents.definition import Agent
from agents.engine.signals import Signal
from arena.facts.players import store_players
from arena.facts.quotes import store_quotes
from arena.facts.reader import read_quotes
from arena.reports.audit.decision_rounds import audit_days, live_days
from arena.reports.audit.regrade import audit_log
from arena.roster.entrants import current_roster
from arena.run.backtest import load_board, run_backtest
from arena.run.day.decision_round import decide_round
from arena.run.day.looks import decide_at_look
from arena.run.day.missed import mark_missed
from arena.run.news.judgements import INSERT, Judgement, signal_row
from arena.run.settlement import settle
from news.judges.matchup import Verdict
from tests.league import at, log

pytestmark = pytest.mark.starts_from("league_url")

STARTS = """SELECT game_id, morning_at, starts_at, player, strikeouts FROM games JOIN pitching_lines USING (game_id)
            WHERE game_date = '2025-04-01' AND sequence = 1 ORDER BY starts_at DESC, game_id, is_home LIMIT 2"""
MINUTES = timedelta(minutes=1)


class Game:
    """Opening day's last game. Four books are level on both starters at every look, unless one is set out of step."""

    def __init__(self, arena):
        self.arena = arena
        (self.id, self.morning, self.start, self.ace, self.struck_out), (*_, self.other, _) = arena.conn.execute(STARTS)
        self.looks = [self.morning, self.morning + 90 * MINUTES, *(self.start - m * MINUTES for m in (55, 30, 15))]

    def hang(self, overs):
        """`overs` has the fourth book's price on the ace's over, by look. That book hangs two more lines."""
        rows = [
            {"subject": pitcher, "book": book, "line": line, "first_price": over, "second_price": under, "known_at": at}
            for look, at in enumerate(self.looks)
            for pitcher in (self.ace, self.other)
            for odd in [overs.get(look) if pitcher == self.ace else None]
            for book, line, over, under in [
                *((book, 4.5, 1.9, 1.9) for book in "abc"),
                ("ladder", 3.5, 1.4, 2.9),
                ("ladder", 4.5, odd or 1.9, 1.72 if odd else 1.9),
                ("ladder", 5.5, 2.9, 1.4),
            ]
        ]
        quotes = pd.DataFrame(rows).assign(game_id=self.id, market="strikeouts", stamp="fetched", source="test")
        store_quotes(self.arena.conn, quotes.assign(quoted_at=quotes.known_at))

    def play_live(self, looks):
        for look, moment in enumerate(self.looks[:looks]):
            self.arena.settings.arena_now = moment
            if window := {0: "morning", 2: "late"}.get(look):
                decide_round(self.arena, [self.id], window, looks_follow=True)
            decide_at_look(self.arena)
        mark_missed(at(self.arena, 1))
        settle(self.arena)

    def decided(self, run, agent="punchout"):
        return log(self.arena, f"agent = '{agent}' AND game_id = '{self.id}'", run).set_index("subject")


def test_each_starter_is_decided_once_at_the_first_good_look_live_as_in_a_backtest(arena):
    game = Game(arena)
    game.hang({1: 2.1, 3: 2.15})
    game.play_live(5)
    run_backtest(arena, [2025], "again", current_roster(arena))
    for run in ("live", "again"):
        rows = game.decided(run)
        bet, passed = rows.loc[game.ace], rows.loc[game.other]
        assert len(rows) == 2
        assert (bet.decided_at, bet.book, bet.side, bet.line, bet.price) == (game.looks[1], "ladder", "over", 4.5, 2.1)
        assert (bet.edge, bet.clv) == pytest.approx((0.05, 0.05))
        assert bet.outcome == ("won" if game.struck_out > 4 else "lost")
        assert (passed.reason, passed.decision_window, passed.decided_at) == ("no_edge", "late", game.looks[4])
        assert set(log(arena, "agent IN ('punchout', 'price_hunter')", run).game_id) == {game.id}
    findings = [*audit_log(arena.conn), audit_days(arena, live_days(arena))]
    assert [finding for finding in findings if finding.differences] == []


def test_a_bet_that_it_looked_at_is_not_missed_when_the_last_call_never_comes(arena):
    game = Game(arena)
    game.hang({0: 2.1})
    game.play_live(3)
    assert game.decided("live").reason.to_dict() == {game.ace: "pick", game.other: "no_edge"}


def test_a_scratch_voids_the_bet_and_a_missing_box_score_leaves_it_open(arena):
    game = Game(arena)
    game.hang({0: 2.1})
    arena.conn.execute("UPDATE pitching_lines SET sequence = -sequence WHERE game_id = %s", [game.id])
    game.play_live(1)
    assert pd.isna(game.decided("live").settled_at[game.ace])
    arena.conn.execute(
        """UPDATE pitching_lines SET sequence = CASE WHEN sequence < -2 THEN -sequence ELSE 3 + sequence END
           WHERE game_id = %s""",
        [game.id],
    )
    settle(arena)
    assert game.decided("live").outcome[game.ace] == "void"
    assert [finding for finding in audit_log(arena.conn) if finding.differences] == []


def test_a_look_borrows_no_fact_from_after_it_and_changes_no_other_agents_decisions(arena):
    game, roster = Game(at(arena, 2)), current_roster(arena)
    run_backtest(arena, [2025], "before", roster)
    game.looks[0] -= 120 * MINUTES
    game.hang({0: 2.1})
    by_the_morning = Agent(name="early", market="strikeouts", forecaster="market")
    run_backtest(arena, [2025], "after", [*roster, by_the_morning])
    before, after = (log(arena, "market <> 'strikeouts'", run).drop(columns="run") for run in ("before", "after"))
    pd.testing.assert_frame_equal(before, after)
    assert game.decided("after").decided_at[game.ace] == game.looks[0]
    assert game.decided("after", "early").decided_at.tolist() == [game.looks[1]] * 2
    assert (log(arena, "agent = 'early'", "after").groupby("game_id").subject.nunique() == 2).sum() == 12

    board = load_board(arena, [2025]).board
    turns = board.turns.assign(known=board.features.notna().any(axis="columns"))
    its = turns[turns.subject == game.ace].set_index("moment")
    morning = turns[(turns.game_id == game.id) & (turns.market == "")].iloc[0]
    assert list(its.index) == game.looks and its.known.tolist() == [False, True, True, True, True]
    assert pd.isna(its.home_win_probability.iloc[0])
    assert its.home_win_probability.iloc[1] == morning.home_win_probability


def test_a_bet_outlasts_the_joining_of_its_pitchers_two_ids(arena):
    game = Game(arena)
    for table in ("pitching_lines", "starters"):
        query = f"UPDATE {table} SET player = '600001' WHERE game_id = %s AND player = %s"
        arena.conn.execute(query, [game.id, game.ace])
    game = Game(arena)
    game.hang({0: 2.1})
    game.play_live(1)
    outcome = game.decided("live").outcome[game.ace]
    arena.conn.execute("UPDATE pitching_lines SET player = 'rook001' WHERE player = %s", [game.ace])
    assert settle(arena) == "Nothing to settle."
    assert game.decided("live").outcome[game.ace] == outcome != "void"

    arena.conn.execute("UPDATE quotes SET subject = 'rook001' WHERE subject = %s", [game.ace])
    for player in ("rook001", game.ace):
        store_players(arena.conn, pd.DataFrame([{"player": player, "retrosheet_id": "rook001", "name": "A Rookie"}]))
    assert set(read_quotes(arena.conn, arena.now(), game_ids=[game.id]).subject.dropna()) == {game.ace, game.other}
    assert [finding for finding in audit_log(arena.conn) if finding.differences] == []


def test_a_bet_on_a_pitchers_retrosheet_id_is_not_voided_when_he_gets_mlbs(arena):
    game = Game(arena)
    game.hang({0: 2.1})
    game.play_live(1)
    store_players(arena.conn, pd.DataFrame([{"player": "600001", "retrosheet_id": game.ace, "name": "An Ace"}]))
    assert settle(arena) == "Nothing to settle."
    arena.conn.execute("UPDATE pitching_lines SET strikeouts = 9 - least(strikeouts, 9) WHERE player = %s", [game.ace])
    arena.conn.execute("UPDATE games SET box_digest = 'corrected' WHERE game_id = %s", [game.id])
    assert "corrected 1 " in settle(arena)
    assert game.decided("live").outcome[game.ace] == ("lost" if game.struck_out > 4 else "won")
    assert [finding for finding in audit_log(arena.conn) if finding.differences] == []


def test_a_look_takes_the_games_last_judgement_of_the_news_and_asks_for_none(arena):
    game = Game(arena)
    game.hang({1: 2.1})
    arena.settings.arena_now = game.looks[0]
    decide_round(arena, [game.id], "morning", looks_follow=True)
    veto = Judgement("claude", Verdict(Signal("veto", "both", 0, "He is ill.")), [])
    arena.conn.execute(INSERT, signal_row("live", game.id, "morning", arena.now(), veto))
    arena.settings.arena_now = game.looks[1]
    decide_at_look(arena)
    assert game.decided("live").reason.to_dict() == {game.ace: "news_veto"}
