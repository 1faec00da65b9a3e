"""The task board: taking, reviewing, and the arena's own score of an answer."""

import re
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
import uvicorn
from starlette.applications import Starlette
from typer.testing import CliRunner

from arena.cli.app import app
from arena.db.connection import connect
from arena.db.locks import alone
from arena.errors import ArenaError
from arena.mcp.over_http import League
from arena.research.answers import ANSWERS_A_TOKEN, SCORING, review, submit
from arena.research.system import System, load_system_games, system_bets
from arena.roster.invites import invite
from arena.run.memory.questions import post_lab_questions
from arena.tasks import board
from tests.arena.mcp.members import Member
from tests.shared import ROOT

pytestmark = pytest.mark.starts_from("league_url")

# From Monday to Thursday, every book's morning price gives the home club four points too little chance.
PLANT = """
    UPDATE quotes q SET first_price = 1 / (1 / first_price - 0.04), second_price = 1 / (1 / second_price + 0.04)
    FROM games g WHERE (g.game_id, g.morning_at, 'moneyline') = (q.game_id, q.known_at, q.market)
        AND date_part('isodow', game_date) <= 4"""
PLANTED = 'condition = "weekday <= 4"\nside = "home"'


@pytest.fixture
def owner(arena):
    arena.settings.arena_tasks, arena.settings.arena_now = True, datetime(2025, 12, 1, 15, tzinfo=UTC)
    return arena


@contextmanager
def league_served(arena):
    league = League(arena)
    config = uvicorn.Config(Starlette(routes=[league.route], lifespan=lambda _: league.running()), log_config=None)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(config)
        (thread := threading.Thread(target=server.run, args=[[listener]])).start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def answered(owner, kind, body, by="ada"):
    """A new question's state and note, once the owner has approved that answer."""
    number = board.post_question(owner, "Is there an edge?")
    board.take(replace(owner, caller=by), number)
    submit(replace(owner, caller=by), number, kind, body)
    review(owner, number, approve=True)
    task = board.read_task(owner, number)
    return task.state, task.note


def test_eight_clients_race_for_five_tasks_and_each_task_has_one_taker(owner):
    numbers = [board.post_question(owner, f"Question {number}?") for number in range(5)]
    tokens = {name: invite(owner, name)[1] for name in "a b c d e f g h".split()}
    with league_served(owner) as address, ThreadPoolExecutor(8) as pool:
        members = {name: Member(address, token) for name, token in tokens.items()}
        got = dict(zip(members, pool.map(lambda member: member("take_task"), members.values()), strict=True))
        takers = {told["rows"][0]["task"]: name for name, told in got.items() if isinstance(told, dict)}
        assert sorted(takers) == numbers
        assert sum("No task is open" in told for told in got.values()) == 3
        assert dict(owner.conn.execute("SELECT task, taker FROM tasks").fetchall()) == takers

        first, second = members[takers[1]], members[takers[2]]
        assert "not yours" in second("answer_task", task=1, kind="system", body=PLANTED)
        assert "waits for a reviewer" in first("answer_task", task=1, kind="system", body=PLANTED)["notes"][0]
        assert "Nobody reviews their own work" in first("review_task", task=1, approve=True)
        assert second("read_task", task=1)["rows"][0]["body"] == PLANTED
        assert "nobody has taken it" in second("review_task", task=1, approve=False)["notes"][0]


def test_a_task_lapses_and_waits_for_those_that_it_needs(owner):
    ada, bo = replace(owner, caller="ada"), replace(owner, caller="bo")
    first = board.post_question(owner, "First?")
    second, third = board.post_question(owner, "Second?", needs=[first]), board.post_question(owner, "Third?")
    board.take(ada, first)
    for who, number, why in [
        (bo, first, "ada has it until"),
        (bo, second, "waits for task 1"),
        (ada, third, "have task"),
    ]:
        with pytest.raises(ArenaError, match=why):
            board.take(who, number)
    owner.settings.arena_now += board.TAKEN_FOR + timedelta(minutes=1)
    with pytest.raises(ArenaError, match="not yours"):
        submit(ada, first, "system", PLANTED)
    assert board.take(bo).task == first
    board.close(owner, first, "dropped", "")
    assert board.take(ada).task == second


def test_an_approved_answer_that_was_overfitted_is_not_found_and_a_planted_one_is(owner):
    owner.conn.execute(
        """INSERT INTO quotes (game_id, book, market, first_price, second_price, known_at, quoted_at, stamp, source)
           SELECT game_id, 'simbook', 'moneyline', 1.91, 1.91, morning_at, morning_at, 'fetched', '' FROM games
           WHERE season = 2024"""
    )
    seen = load_system_games(owner, [2024])
    rules = [System.read(f"weekday != {day}", side) for day in range(1, 8) for side in ("home", "away")]
    best = max(rules, key=lambda rule: system_bets(seen, rule)[0]["profit_cents"].mean())
    assert system_bets(seen, best)[0]["profit_cents"].sum() > 0
    state, note = answered(owner, "system", f'condition = "{best.condition}"\nside = "{best.side}"')
    assert (state, "bets in 2025" in note) == ("not found", True)

    assert answered(owner, "system", PLANTED)[0] == "not found"
    owner.conn.execute(PLANT)
    state, note = answered(owner, "system", PLANTED)
    assert (state, "the 2 systems and agents tried" in note) == ("found", True), note
    as_agent = 'filter = "weekday <= 4"\nsides = "home"\ntrust = 0\nmin_edge = -1\nmax_edge = 1'
    assert answered(owner, "agent", as_agent)[0] == "found"


def test_forecasts_made_from_the_results_or_from_noise_are_not_found(owner):
    games = owner.conn.execute("SELECT game_id, home_runs > away_runs FROM games WHERE status = 'final'").fetchall()
    noise = np.random.default_rng(0).uniform(0.45, 0.6, len(games))
    for chances, words in [([0.3 + 0.4 * won for _, won in games], "too good to be true"), (noise, "earn a weight")]:
        rows = [f"{game},{chance}" for (game, _), chance in zip(games, chances, strict=True)]
        state, note = answered(owner, "forecasts", "\n".join(["game_id,home_win_probability", *rows]))
        assert (state, words in note) == ("not found", True), note


def test_an_answer_that_can_not_be_run_is_refused_and_costs_no_attempt(owner):
    board.take(owner, number := board.post_question(owner, "Is there an edge?"))
    for kind, body, why in [
        ("agent", 'strategy = "os:system"', "can't be Python"),
        ("agent", 'forecaster = "os:system"', "can't be Python"),
        ("system", 'side = "over"\nmarket = "total"', "about the moneyline"),
        ("system", 'condition = "home_my_tips_stars > 3"\nside = "home"', "imported table"),
        ("system", "bet the dogs", "not TOML"),
        ("forecasts", "game_id,home_win_probability\nnone,0.5", "forecasts no game of 2025"),
        ("fix", "a patch", "is a question"),
    ]:
        with pytest.raises(ArenaError, match=why):
            submit(owner, number, kind, body)
    assert board.read_task(owner, number).attempts == 0


def test_the_manuals_answer_can_be_given_only_so_often_and_one_answer_is_scored_at_a_time(owner):
    [body] = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/tasks.md").read_text(), re.DOTALL)
    number, ada, bo = board.post_question(owner, "Tired?", "total"), *(replace(owner, caller=it) for it in "ab")
    with connect(owner.url) as other, alone(replace(owner, conn=other), SCORING):
        for _ in range(ANSWERS_A_TOKEN):
            board.take(ada, number)
            submit(ada, number, "system", body)
            with pytest.raises(ArenaError, match="one at a time"):
                review(bo, number, approve=True)
            review(bo, number, approve=False)
    board.take(ada, number)
    with pytest.raises(ArenaError, match="5 times"):
        submit(ada, number, "system", body)


def test_the_lab_asks_once_about_a_month_in_which_the_model_drifted(owner):
    forecasts = """INSERT INTO predictions (run, game_id, decision_window, predicted_at, trained_through, fit_key,
                                            home_win_probability, expected_total, inputs, contributions)
                   SELECT 'live', game_id, 'morning', morning_at, game_date, '', 0.53, 7, '{}', '[]' FROM games
                   WHERE season = 2025"""
    owner.conn.execute(forecasts)
    owner.settings.arena_now = datetime(2025, 5, 19, 15, tzinfo=UTC)  # a Monday
    assert post_lab_questions(owner) == ""  # the only season with prices is the one that raised the question
    owner.conn.execute(
        """INSERT INTO quotes (game_id, book, market, line, first_price, second_price, known_at, quoted_at, stamp,
                               source)
           SELECT game_id, 'simbook', 'total', 8.5, 1.9, 1.9, late_at, late_at, 'fetched', '' FROM games
           WHERE season = 2024"""
    )
    assert (post_lab_questions(owner), post_lab_questions(owner)) == ("Posted 1 question on the task board.", "")
    task = board.read_task(owner, 1)
    assert (task.market, task.posted_by, "more runs than the model expected" in task.goal) == ("total", "(lab)", True)
    assert task.held_back == [2024]


def test_the_commands_post_and_list_only_once_the_board_is_on(database_url):
    def run(*words, **settings):
        return CliRunner().invoke(app, ["tasks", *words], env={"DATABASE_URL": database_url} | settings)

    assert "ARENA_TASKS=1" in str(run("post", "Does fatigue move totals?").exception)
    posted = run("post", "Does fatigue move totals?", "--market", "total", "--hold-back", "2025", ARENA_TASKS="1")
    assert "A system or an agent beats the total market in 2025" in posted.stdout
    assert "Does fatigue move totals?" in run().stdout and "nobody has taken it" in run("show", "1").stdout
