"""The user's own forecasts, from a file, from Python and from a notebook, on the simulated league."""

import json
import re
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.tree import DecisionTreeClassifier
from typer.testing import CliRunner

from agents.definition import Agent
from arena import notebook
from arena.cli.app import app
from arena.errors import ArenaError
from arena.ingest.files.forecasts import read_forecasts
from arena.ingest.files.own_forecasts import store_forecasts
from arena.mcp import direct
from arena.reports import forecast_words as words
from arena.reports.forecasts import run_scorecards
from arena.reports.standings.runs import Period
from arena.reports.standings.table import standings, summary
from arena.research.tried import count_trials
from arena.roster.entrants import enter
from arena.run.backtest import run_backtest
from arena.run.day.decision_round import decide_round
from arena.run.day.jobs import the_day
from arena.run.joiners import join
from features.catalogue import FEATURE_NAMES
from models.evaluation import MODEL, Score
from models.forecaster import Past, forecaster_named
from models.own import process
from models.own.python import from_python
from tests.arena.reports.standings.test_table import clvs, play_days
from tests.league import at, log, play_morning, todays_games
from tests.shared import ROOT

in_the_league = pytest.mark.starts_from("league_url")


def agent(name, **fields):
    return Agent(name=name, forecaster="mine", trust=1, min_edge=-1, max_edge=1, **fields)


def home_chances(bets):
    return bets["model_probability"].where(bets["side"] == "home", 1 - bets["model_probability"]).round(6).tolist()


@pytest.fixture
def store(arena, tmp_path):
    def stored(game_ids, **columns):
        pd.DataFrame({"game_id": game_ids, **columns}).to_csv(tmp_path / "mine.csv", index=False)
        return store_forecasts(arena, "mine", read_forecasts(arena.conn, tmp_path / "mine.csv"))

    return stored


@pytest.fixture
def command(database_url, monkeypatch):
    """It also points notebooks at the test's database."""
    monkeypatch.setenv("DATABASE_URL", database_url)
    monkeypatch.setenv("ARENA_NOW", "2025-12-01T00:00Z")
    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@in_the_league
def test_only_what_was_read_in_time_plays_live_and_it_stands_once_its_game_begins(arena, store):
    games = todays_games(at(arena, 0, hours=-1))
    assert store(games[:2], home_win_probability=0.6).in_time == 2
    assert store(games[:3], expected_total=11.0).in_time == 3
    for each in (agent("wins"), agent("totals", market="total")):
        enter(arena, each)
    play_morning(arena, 0)
    assert home_chances(log(arena, "agent = 'wins' AND reason IS DISTINCT FROM 'no_forecast'")) == [0.6, 0.6]
    assert log(arena, "agent = 'totals' AND reason IS DISTINCT FROM 'no_forecast'")["side"].tolist() == ["over"] * 3

    at(arena, 1)
    again = store(games, home_win_probability=[0.6, *[0.45] * 5])
    assert (again.unchanged, again.too_late_to_change, again.self_reported) == (1, 2, 3)
    join(arena, [agent("joiner")])
    assert (log(arena, "agent = 'joiner'")["reason"] == "no_forecast").tolist() == [False] * 2 + [True] * 4
    run_backtest(arena, [2025], "again", [agent("wins")])
    assert home_chances(log(arena, "reason IS DISTINCT FROM 'no_forecast'", "again")) == [0.6, 0.6, 0.45, 0.45, 0.45]
    marks = "SELECT count(*) FROM imported_forecast_log WHERE self_reported"
    assert arena.conn.execute(marks).fetchall() == [(3,)]


@in_the_league
def test_the_command_and_the_page_agree_and_call_a_file_of_results_a_leak(arena, command, tmp_path):
    games = notebook.games(2025).query("status == 'final'")
    results = {"probability": (games.home_runs > games.away_runs) * 1, "total": games.home_runs + games.away_runs}
    games[["game_id"]].assign(**results).to_csv(tmp_path / "cheat.csv", index=False)
    assert "self-reported" in command("forecasts", "import", tmp_path / "cheat.csv", "--as", "cheat").stdout
    run_backtest(at(arena, 250), [2025], "past", [Agent(name="a", forecaster="cheat", trust=0.05), Agent(name="b")])

    printed = command("model", "eval", "--seasons", 2025, "--forecaster", "cheat").stdout
    cards = run_scorecards(arena.conn, Period("past"), "morning", "cheat")
    assert [card.contribution.verdict for card in cards] == ["too good to be true"] * 2
    for card in cards:
        sentences = [words.games_in_words(card), words.verdict_in_words(card), *words.caveats(card)]
        figures = [cell(vars(score)) for score in card.scores.values() for cell in words.CELLS_FOR_CHANCES.values()]
        assert [
            text for text in [*sentences, *figures, *words.blend_figures(card).values()] if text not in printed
        ] == []
    assert "leak" in printed.splitlines()[-1]

    table = notebook.standings("past").set_index("agent")
    assert table["is_self_reported"].to_dict() == {"a": True, "b": False}
    assert table["profit"]["a"] == pytest.approx(notebook.log("past").query("agent == 'a'")["profit"].sum())
    assert json.loads(command("forecasts", "list", "--json").stdout)[0]["games"] == len(games)
    with pytest.raises(ArenaError, match="uses the name 'House' itself"):
        command("forecasts", "import", tmp_path / "cheat.csv", "--as", "House")
    command("forecasts", "delete", "cheat")
    with pytest.raises(ArenaError, match="no forecaster 'cheat'"):
        command("model", "eval", "--seasons", 2025, "--forecaster", "cheat")


@in_the_league
def test_each_different_import_under_one_name_counts_as_tried(arena, command, store):
    games = notebook.games(2025).query("status == 'final'")["game_id"]
    at(arena, 250)
    counts = []
    for chance in (0.6, 0.6, 0.55):
        store(games, home_win_probability=chance)
        count_trials(arena.conn, [agent("a")], [2025])
        [card] = notebook.evaluate(2025, "mine").cards
        counts.append((card.tried, *arena.conn.execute("SELECT count(*) FROM trials WHERE kind = 'rules'").fetchone()))
    assert counts == [(1, 1), (1, 1), (2, 2)] and card.contribution.allowed == pytest.approx(2.24, abs=0.01)


def test_an_agent_on_self_reported_forecasts_is_never_said_to_beat_the_market(conn):
    for name in ("mine", "theirs"):
        play_days(conn, clvs(0.04), run="past", agent=name)
    conn.execute("UPDATE runs SET self_reported_agents = '{mine}' WHERE run = 'past'")
    table = standings(conn, "past")
    assert table["verdict"].tolist() == ["ahead, but unverified", "beating the market"]
    assert summary(table).endswith("1 ahead, but unverified.")


@pytest.mark.parametrize(
    ("slope", "error", "bias", "said"),
    [
        (1.0, 0.05, 0.0, "is calibrated, to within luck: a side that it gives 60% wins about 60%"),
        (1.15, 0.05, 0.0, "is nearly calibrated: it is a little too cautious"),
        (0.5, 0.05, 0.0, "is not calibrated: it is too sure, and a side that it gives 60% wins about 55%"),
        (1.0, 0.05, 0.03, "is not calibrated: it rates home clubs 3.0 points too high"),
        (0.5, 0.5, 0.0, "It takes more games to tell"),
    ],
)
def test_calibration_is_said_in_plain_words(slope, error, bias, said):
    score = Score("home wins", MODEL, 1, slope=slope, slope_error=error, bias=bias, bias_error=0.005)
    assert said in words.calibration_in_words(SimpleNamespace(own=MODEL, question="home wins", scores={MODEL: score}))


@in_the_league
def test_the_example_notebook_runs_and_leaves_nothing_of_its_models_behind(arena, command):
    seen = {"__name__": "__main__"}
    for cell in json.loads((ROOT / "docs/examples/your_model.ipynb").read_text())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), seen)
    by_hand = seen["by_rating"](seen["features"].set_index("game_id"))
    assert seen["said"]["home_win_probability"].tolist() == pytest.approx(by_hand[seen["said"]["game_id"]].tolist())
    assert "Pipeline() adds nothing" in str(seen["evaluation"])
    mine = seen["log"].query("agent == 'mine' and decision == 'pick'")
    assert len(mine) > 20 and mine["profit"].notna().all()
    left = "SELECT made_by FROM fits UNION SELECT name FROM cache"
    assert [name for (name,) in arena.conn.execute(left) if "cell_" in name] == []


@pytest.fixture
def module(tmp_path, monkeypatch):
    """The manual's example, with room for more."""
    [source] = re.findall(r"`my_models.py`:\n\n```python\n(.+?)```", (ROOT / "docs/your-model.md").read_text(), re.S)
    (tmp_path / "my_models.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    yield __import__("my_models")
    del sys.modules["my_models"]


def examples(games=400):
    """Home clubs with a rating above 0 win 6-2, and the others lose 1-2."""
    rows = pd.DataFrame(0.0, range(games), FEATURE_NAMES).assign(innings_scheduled=9, scheduled_innings=9, away_runs=2)
    rows["home_rating"] = np.resize([1.0, 1.0, -1.0, -1.0], games)
    days = pd.date_range("2024-04-01", periods=games)
    rows = rows.assign(game_id=days.astype(str), game_date=days, moment=days, home_runs=3.5 + 2.5 * rows.home_rating)
    return pd.concat([rows.assign(window="morning"), rows.assign(window="late")], ignore_index=True)


def test_a_classifier_learns_who_wins_and_a_regressor_the_total_from_each_game_once(module):
    module.tree, module.runs = DecisionTreeClassifier(), Ridge(alpha=400)
    turns = examples().drop(columns=["home_runs", "away_runs"]).iloc[[0, 2]]

    def said(name):
        forecaster = from_python(f"my_models:{name}")
        return forecaster.answer(forecaster.fit(examples()), turns, Past(None, None))

    assert said("tree")["home_win_probability"].tolist() == [0.999, 0.001]
    # A penalty as large as the number of games halves the slope of 2.5.
    assert said("runs")["expected_total"].tolist() == pytest.approx([6.75, 4.25])
    assert said("logistic")["home_win_probability"].is_monotonic_decreasing
    assert not hasattr(module.tree, "tree_")


def test_what_is_no_forecaster_says_why_and_a_client_cannot_name_code(module):
    module.number = 3
    for name, cause in {"number": "must be a function", "absent": "has no attribute 'absent'"}.items():
        with pytest.raises(ValueError, match=cause):
            from_python(f"my_models:{name}")
    with pytest.raises(ValueError, match="PYTHONPATH"):
        forecaster_named("no_such_module:mine")
    with pytest.raises(ArenaError, match="can't be set over MCP"):
        direct.backtest(None, "2025", agents=[{"name": "a", "forecaster": "my_models:logistic"}])


@in_the_league
def test_a_forecaster_that_hangs_or_exits_is_waited_for_once_and_stops_only_its_own_agents(
    arena, tmp_path, monkeypatch, capfd
):
    (tmp_path / "wayward.py").write_text(
        "import os, time\n"
        "def hangs(games): print('asked to hang'); time.sleep(600)\n"
        "def exits(games): os._exit(3)\n"
        "def sound(games): return 0.6\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    names = ["hangs", "exits", "sound"]
    agents = [agent(name).model_copy(update={"forecaster": f"wayward:{name}"}) for name in names]
    play_morning(arena, 0)
    games = todays_games(arena)
    with the_day(arena):
        forecaster_named("wayward:hangs")
        process._loaded.get().by_name["wayward:hangs"].seconds = 0.5  # its loading may take longer
        rows = decide_round(arena, games, "morning", only=agents)
        decide_round(arena, games, "late", only=agents[:1])
    assert set(rows.query("agent != 'sound'")["reason"]) == {"no_forecast"}
    assert set(home_chances(log(arena, "agent = 'sound'"))) == {0.6}
    printed = capfd.readouterr()
    assert ("asked to hang" in printed.out, printed.err.count("asked to hang")) == (False, 1)
    assert "wayward" not in sys.modules
