"""A small league through the demo's steps, and what that leaves in the log."""

import json
from dataclasses import replace

import pytest

from agents.engine.board import Board
from arena.context import open_arena
from arena.db.connection import connect
from arena.demo.league import simulate_league
from arena.demo.play import play_demo
from arena.demo.story import tell
from arena.errors import SourceError
from arena.forecasts.beliefs import update_beliefs
from arena.ingest.sources.schedule import sync_schedule
from arena.reports.standings.table import standings
from arena.research.closing import calibration, closing_errors, scored_beliefs, waiting_gains
from arena.roster.entrants import find_agent
from arena.run.backtest import load_board
from arena.settings import Settings
from memory.frames import read_frame
from models.markets.prices import devig
from tests.league import ON_A_PRICED_GAME

YESTERDAY = "2099-06-28"


@pytest.fixture(scope="module")
def league():
    return simulate_league(seed=2, seasons=(2098, 2099), days=91, clubs=8, news_days=15)


@pytest.fixture(scope="module")
def own_url(new_database):
    return new_database()


@pytest.fixture(scope="module")
def demo(own_url, league):
    settings = Settings(database_url=own_url, arena_demo=True)
    with open_arena(settings) as arena:
        play_demo(arena, league, settled_days=1)
        yield arena


@pytest.fixture(scope="module")
def history(demo):
    return load_board(demo, [2099])


def test_the_demo_leaves_a_backtest_a_settled_day_and_an_open_slate(demo):
    query = """SELECT run, min(game_date)::text, max(game_date)::text, count(*) FROM decision_log
               GROUP BY run, settled_at IS NULL ORDER BY 2"""
    backtest, settled, today = demo.conn.execute(query).fetchall()
    assert backtest == ("backtest", "2099-04-01", "2099-06-27", 88 * 4 * ON_A_PRICED_GAME)
    assert settled == ("live", YESTERDAY, YESTERDAY, 4 * ON_A_PRICED_GAME)
    assert today[:3] == ("live", "2099-06-29", "2099-06-29")
    for table in ("signal_log", "lesson_log", "belief_log", "job_log", "article_log"):
        assert demo.conn.execute(f"SELECT count(*) > 0 FROM {table}").fetchone() == (True,), table


def test_the_story_is_of_the_run_that_the_dashboard_opens_and_gives_a_bet_with_its_reason(demo):
    story, opened = tell(demo), standings(demo.conn).query("not is_control and not is_challenger")
    assert story.table[["agent", "profit"]].equals(opened[["agent", "profit"]])
    assert story.sentences[0].startswith(f"{find_agent(demo, opened['agent'].iloc[0]).nickname} leads")
    assert "Why: " in story.sentences[1]


def test_the_judge_acts_on_true_absences_and_on_none_of_the_noise(demo):
    reasons = [reason for (reason,) in demo.conn.execute("SELECT reason FROM signal_log WHERE multiplier < 1")]
    assert reasons
    assert all("Scratched" in reason for reason in reasons)


def test_the_controls_pay_the_bookmakers_vig(demo):
    [(clv,)] = demo.conn.execute("SELECT avg(clv) FROM decision_log WHERE agent = 'random'")
    assert clv == pytest.approx(1 / 1.045 - 1, abs=0.005)


def test_the_demo_has_its_own_database_says_so_and_asks_no_service(demo, own_url, cli):
    with connect(own_url) as own:
        assert own.execute("SELECT count(*) FROM games").fetchone() == (0,)
    shown = cli("--demo", "slate", "--json", DATABASE_URL=own_url)
    assert "simulated" in shown.stderr
    assert {row["game_date"][:10] for row in json.loads(shown.stdout)} == {"2099-06-29"}
    with pytest.raises(SourceError, match="the demo is simulated"):
        sync_schedule(demo, demo.today(), demo.today())


def test_each_new_price_gets_a_belief_that_is_scored_against_the_close(demo, league):
    update_beliefs(demo)
    beliefs = read_frame(demo.conn, "SELECT * FROM belief_log WHERE run = 'live' ORDER BY believed_at")
    game_id = beliefs["game_id"][0]
    quotes = league.quotes.query("game_id == @game_id and market == 'moneyline'")
    morning, late, close = devig(quotes["first_price"], quotes["second_price"]).groupby(quotes["known_at"]).mean()

    own = beliefs[beliefs["game_id"] == game_id]
    assert own["market_probability"].tolist() == pytest.approx([morning, late, close])
    assert own["close_spread"].iloc[1] < own["close_spread"].iloc[0]
    assert own["brier"].iloc[0] == pytest.approx((own["toward_home"].iloc[0] - (close > morning)) ** 2)
    assert own["closing_probability"].tolist() == pytest.approx([close, close, float("nan")], nan_ok=True)
    assert beliefs["running_brier"].iloc[-1] == pytest.approx(beliefs["brier"].mean())
    assert beliefs.loc[beliefs["believed_at"] >= "2099-06-29", "closing_probability"].isna().tolist() == [True] * 4


def test_a_later_backtest_believes_what_the_live_day_did(demo, history):
    query = "SELECT *, believed_at AS moment FROM belief_log WHERE run = 'live'"
    both = read_frame(demo.conn, query).merge(history.board.turns, on=["game_id", "moment"])
    assert len(both) == 8
    for column in ("close_mean", "close_spread"):
        assert both[f"{column}_x"].tolist() == pytest.approx(both[f"{column}_y"].tolist(), abs=1e-7)


def test_the_closing_report_agrees_with_the_log(demo, history):
    looks = scored_beliefs(history)
    looks = looks[looks["game_date"] < YESTERDAY]
    [logged] = demo.conn.execute(
        """SELECT count(*), sqrt(avg((closing_probability - close_mean) ^ 2)),
                  sqrt(avg((closing_probability - market_probability) ^ 2)), avg(brier)
           FROM belief_log WHERE run = 'backtest' AND believed_at::time = '15:00' AND closing_probability IS NOT NULL"""
    )
    reported = (
        closing_errors(looks).set_index("season").loc["all", ["games", "predicted_error", "stays_error", "brier"]]
    )
    assert reported.tolist() == pytest.approx(logged)
    bands = calibration(looks)
    assert bands["beliefs"].sum() == looks["brier"].count()
    assert (bands["believed"] - bands["band"]).between(0, 0.1).all()


@pytest.mark.parametrize("has_skill", [False, True])
def test_waiting_is_measured_against_the_same_agent_betting_at_once(demo, history, has_skill):
    board = history.board
    told = replace(
        history, board=Board.build(board.turns.assign(belief_has_skill=has_skill), board.offers, board.features)
    )
    total = waiting_gains(demo, told, find_agent(demo, "line_reader")).iloc[-1]
    assert (total["waited"] > 0) == has_skill
    assert (total["gain"] != 0) == has_skill
    assert total["gain"] == pytest.approx(total["profit"] - total["morning_profit"])
