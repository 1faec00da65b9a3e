import json
from functools import partial

import pandas as pd
import pytest
from typer.testing import CliRunner

from agents.definition import Agent
from arena import notebook
from arena.cli.app import app
from arena.errors import ArenaError
from arena.facts.reader import read_quotes
from arena.forecasts.fits import fit_for
from arena.research.trial import load_played_games, try_agent
from arena.roster.entrants import changed_agent, current_roster, find_agent
from arena.run.backtest import delete_backtest, load_board, replay, run_backtest
from arena.run.day import decision_round
from arena.run.joiners import join
from tests.league import at, log, play_late, play_morning

pytestmark = pytest.mark.starts_from("league_url")


def test_a_run_is_replaced_whole_or_left_as_it_was(arena):
    roster = current_roster(at(arena, 5))
    run_backtest(arena, [2025], "mine", roster)
    run_backtest(arena, [2025], "mine", roster[:2])
    assert len(log(arena, run="mine")) == 2 * 5 * 6
    arena.conn.execute("ALTER TABLE decisions ADD CHECK (NOT is_control)")
    with pytest.raises(Exception, match="check constraint"):
        run_backtest(arena, [2025], "mine", roster)
    assert len(log(arena, run="mine")) == 2 * 5 * 6
    delete_backtest(arena, "mine")
    assert arena.conn.execute("SELECT count(*) FROM prediction_log").fetchall() == [(0,)]


def test_a_second_backtest_keeps_only_what_a_new_one_would_log_again(arena):
    def stored(run):
        tables = "decisions", "predictions", "situations", "beliefs", "recall_marks", "lessons"
        rows = "SELECT to_jsonb(t) - 'run' FROM {} t WHERE run = %s ORDER BY 1"
        return [arena.conn.execute(rows.format(table), [run]).fetchall() for table in tables]

    def rewritten(agents):
        [(last,)] = arena.conn.execute("SELECT pg_current_xact_id()::text::bigint")
        said = run_backtest(arena, [2025], "mine", agents)
        assert said == f"Logged {30 * len(agents)} decisions on 30 games as the run 'mine'."
        query = "SELECT DISTINCT agent FROM decisions WHERE run = 'mine' AND xmin::text::bigint > %s"
        return {agent for (agent,) in arena.conn.execute(query, [last])}

    plain, late = Agent(name="plain"), Agent(name="late", window="late")
    one, other = (Agent(name=name, window="late", memory=True) for name in ("one", "other"))
    at(arena, 5)
    assert rewritten([plain, late, one, other]) == {"plain", "late", "one", "other"}
    assert rewritten([plain, late.model_copy(update={"min_edge": 0.0}), one, other]) == {"late"}
    last = [late, one.model_copy(update={"min_edge": 0.0}), other]
    assert rewritten(last) == {"late", "one", "other"}
    run_backtest(arena, [2025], "new", last)
    assert stored("mine") == stored("new")
    arena.conn.execute(
        "UPDATE quotes SET first_price = first_price + 0.01 WHERE game_id = (SELECT max(game_id) FROM decisions)"
    )
    assert rewritten(last) == {"late", "one", "other"}


def test_a_run_that_is_worded_and_logged_in_parts_is_the_same(arena, monkeypatch):
    def stored(run):
        run_backtest(arena, [2025], run, roster)
        rows = "SELECT to_jsonb(t) - 'run' FROM {} t WHERE run = %s ORDER BY 1"
        return [arena.conn.execute(rows.format(table), [run]).fetchall() for table in ("decisions", "predictions")]

    roster = current_roster(at(arena, 5))[:3]
    whole = stored("whole")
    monkeypatch.setattr("agents.explain.records.ROWS_AT_ONCE", 30)
    monkeypatch.setattr("arena.run.backtest.ROWS_AT_ONCE", 40)
    monkeypatch.setattr("memory.log.FORECASTS_AT_ONCE", 25)
    assert stored("parts") == whole


def test_a_replay_without_skips_has_the_picks_of_one_with_them(arena):
    history, agents = load_board(at(arena, 5), [2025]), [Agent(name="keen", min_edge=-1, picks_per_day=2)]
    picks = replay(arena, history, agents).query("decision == 'pick'").reset_index(drop=True)
    assert len(picks)
    pd.testing.assert_frame_equal(replay(arena, history, agents, with_skips=False), picks)


def as_an_archive(arena):
    """Keep the morning's prices as untimed opens, and the late window's as closes."""
    arena.conn.execute("DELETE FROM quotes q USING games g WHERE g.game_id = q.game_id AND known_at > late_at")
    arena.conn.execute(
        """UPDATE quotes q SET stamp = CASE known_at WHEN late_at THEN 'late' ELSE 'morning' END
           FROM games g WHERE g.game_id = q.game_id"""
    )


def test_an_archive_is_played_at_its_close_and_its_open_only_as_a_what_if(arena):
    as_an_archive(at(arena, 5))
    run_backtest(arena, [2025], "close", current_roster(arena))
    run_backtest(arena, [2025], "open", current_roster(arena), at_open=True)
    played = """SELECT run, on_archives, array_agg(DISTINCT stamp), bool_or(clv IS NOT NULL)
                FROM decisions d JOIN runs USING (run) JOIN quotes q USING (game_id, market, book)
                WHERE q.known_at = d.price_known_at GROUP BY 1, 2 ORDER BY 1"""
    assert arena.conn.execute(played).fetchall() == [
        ("close", False, ["late"], False),
        ("open", True, ["late", "morning"], True),
    ]
    assert set(log(arena, run="close")["decision_window"]) == {"late"}
    forecasts = "SELECT decision_window, count(*) FROM predictions WHERE run = 'close' GROUP BY 1 ORDER BY 1"
    assert arena.conn.execute(forecasts).fetchall() == [("late", 30), ("morning", 30)]


def test_the_live_run_is_not_offered_an_archives_open(arena):
    as_an_archive(arena)
    assert play_morning(arena, 0).empty
    assert set(play_late(arena)["price_known_at"].dropna()) == {arena.now()}


def test_opens_that_an_earlier_release_offered_the_live_run_reach_no_joiner_and_no_trial(arena, monkeypatch):
    as_an_archive(arena)
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(decision_round, "read_quotes", partial(read_quotes, with_opens=True))
        assert (play_morning(arena, 0)["stake_cents"] > 0).any()
    eager = changed_agent(find_agent(arena, "steady_eddie"), {"name": "eager", "min_edge": -1})
    join(at(arena, 1), [eager])
    assert log(arena, "agent = 'eager' AND decision = 'pick'").empty
    assert try_agent(arena.conn, load_played_games(arena, "live"), eager).picks == 0


@pytest.mark.parametrize("command", ["lab ablation", "model closing"])
def test_a_study_at_the_open_says_that_it_is_a_what_if_and_counts_what_it_played(arena, command):
    as_an_archive(at(arena, 5))
    settings = {"DATABASE_URL": arena.url, "ARENA_NOW": arena.now().isoformat()}
    done = CliRunner().invoke(app, f"{command} --seasons 2025 --at open", env=settings, catch_exceptions=False)
    assert "This is a what-if" in done.stderr and "Verdict" not in done.stdout
    [tried] = arena.conn.execute("SELECT tried_on('{2025}'), tried_on('{2024}')")
    assert tried == ({"lab ablation": 2 * 12, "model closing": 3}[command], 0)


def test_a_morning_is_played_at_its_first_look_with_the_facts_of_that_moment(arena):
    [(game_id, pitcher)] = arena.conn.execute(
        """SELECT game_id, player FROM starters JOIN games USING (game_id)
           WHERE game_date = '2025-04-03' AND is_home AND known_at <= morning_at ORDER BY starts_at DESC LIMIT 1"""
    )

    def morning():
        board = load_board(at(arena, 5), [2025]).board
        turns = board.turns.join(board.features)
        return turns[(turns["game_id"] == game_id) & (turns["window"] == "morning")].iloc[0]

    def look_at(hour):
        arena.conn.execute(
            """UPDATE quotes SET known_at = %(look)s, quoted_at = %(look)s
               WHERE game_id = %(game)s AND known_at < '2025-04-03T18:00Z'""",
            {"look": f"2025-04-03T{hour}Z", "game": game_id},
        )
        turn = morning()
        assert turn["moment"] == turn["price_known_at"] == pd.Timestamp(f"2025-04-03T{hour}Z")
        return turn

    announce = "UPDATE starters SET known_at = '2025-04-03T16:30Z' WHERE (game_id, player) = (%s, %s)"
    arena.conn.execute(announce, [game_id, pitcher])
    before, after = look_at("16:00"), look_at("16:55")
    assert (before["starters_announced"], after["starters_announced"]) == (False, True)
    assert before["home_starter_runs"] != after["home_starter_runs"]
    assert before["home_win_probability"] != after["home_win_probability"]


def test_a_backtest_says_which_seasons_have_scores_alone(arena):
    said = []
    arena.reporter.say = said.append
    load_board(at(arena, 5), [2025])
    assert said == []
    arena.conn.execute("UPDATE games SET box_digest = NULL WHERE season = 2024")
    load_board(arena, [2025])
    assert len(said) == 1 and "2024 lack box scores" in said[0] and "arena fetch --seasons 2024`" in said[0]


@pytest.mark.parametrize(
    ("seasons", "name", "cause"),
    [
        ([2024], "backtest", "There are no prices for 2024.*arena import"),
        ([2019, 2020], "backtest", "arena fetch --seasons 2019-2020"),
        ([2025], "Live", "not 'live'"),
    ],
)
def test_a_backtest_that_cannot_be_played_says_why_and_what_to_do(arena, seasons, name, cause):
    with pytest.raises(ArenaError, match=cause):
        run_backtest(arena, seasons, name, current_roster(arena))


def test_a_fit_is_reused_until_a_fact_that_it_was_trained_on_changes(arena):
    first = fit_for(arena, arena.today())
    assert str(first.trained_through) == "2024-05-25"
    arena.conn.execute("UPDATE games SET home_runs = home_runs + 1 WHERE season = 2025 AND status = 'final'")
    assert fit_for(arena, arena.today()).key == first.key
    arena.conn.execute("UPDATE games SET home_runs = 30 WHERE game_date = '2024-04-02' AND status = 'final'")
    assert fit_for(arena, arena.today()).key != first.key


def test_the_command_and_a_notebook_agree_to_the_cent(arena, cli, database_url, tmp_path, monkeypatch):
    (tmp_path / "mine.toml").write_text('[[agent]]\nname = "mine"\nmin_edge = -0.02\n')
    done = cli("backtest", "--seasons", "2025", "--agents", tmp_path / "mine.toml", "--json")
    [mine] = [row for row in json.loads(done.stdout) if row["agent"] == "mine"]
    monkeypatch.setenv("DATABASE_URL", database_url)
    frame = notebook.backtest(2025, [{"name": "mine", "min_edge": -0.02}])
    assert (len(frame), (frame.decision == "pick").sum()) == (55 * 6, mine["picks"])
    assert frame.profit.sum() == pytest.approx(mine["profit"], abs=1e-6)
    assert mine["picks"] > 20
