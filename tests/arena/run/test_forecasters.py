"""A forecaster that is added as one file plays everywhere, with no other edit."""

import re
import sys
from importlib import invalidate_caches

import pytest

from agents.definition import Agent
from agents.engine.forecasts import forecasters_on, seen_by
from arena.errors import ArenaError
from arena.reports.audit.decision_rounds import audit_days, live_days
from arena.reports.audit.lookahead import audit_lookahead
from arena.reports.audit.regrade import audit_log
from arena.reports.decision import read_decision
from arena.roster.entrants import checked_agent, enter
from arena.run.backtest import load_board, run_backtest
from arena.run.joiners import join
from arena.run.settlement import settle
from dashboard.screens import decision as page
from memory.frames import read_frame
from memory.log import agent_versions
from models import forecasters
from models.markets.trust import PRIOR_TRUST
from tests.league import at, log, play_late, play_morning
from tests.shared import ROOT

pytestmark = pytest.mark.starts_from("league_url")

[HOME_FIELD] = re.findall(r"```python\n(from models.forecaster .+?)```", (ROOT / "docs/model.md").read_text(), re.S)
HEAD = "from models.forecaster import Forecaster\nFORECASTER = Forecaster"
FILES = {
    "home_field": HOME_FIELD,
    "broken": f"{HEAD}('broken', 1, lambda fitted, turns, past: turns[[]].assign(home_win_probability=55))",
    "shader": f"""{HEAD}('shader', 1, lambda fitted, turns, past: turns[[]],
        price=lambda offers, turns, quotes: (1.03 / offers.price).to_numpy())""",
    "peeker": f"""{HEAD}('peeker', 1, lambda fitted, turns, past: turns.merge(past.facts().games, on='game_id')
        .eval('home_win_probability = 0.4 + 0.2 * (home_runs > away_runs)'))""",
}


@pytest.fixture(autouse=True)
def added(tmp_path, monkeypatch):
    for name, source in FILES.items():
        (tmp_path / f"{name}.py").write_text(source)
    monkeypatch.setattr(forecasters, "__path__", [*forecasters.__path__, str(tmp_path)])
    invalidate_caches()
    yield
    for name in FILES:
        sys.modules.pop(f"models.forecasters.{name}", None)


def agent(name, forecaster, **fields):
    return Agent(**{"name": name, "forecaster": forecaster, "trust": 1, "min_edge": 0, "max_edge": 1} | fields)


def test_the_manuals_forecaster_is_priced_graded_audited_and_shown_live_and_in_a_backtest(arena, monkeypatch):
    players = [agent("homer", "home_field"), agent("no_total", "home_field", market="total")]
    for each in players:
        enter(at(arena, 0), each)
    play_morning(arena, 0)
    play_late(arena)
    settle(at(arena, 1))
    run_backtest(arena, [2025], "again", players)
    join(arena, [agent("shade", "shader")])

    [(share,)] = arena.conn.execute("SELECT avg((home_runs > away_runs)::int)::float FROM games WHERE season = 2024")
    for run in ("live", "again"):
        bets = log(arena, "agent = 'homer'", run)
        assert bets["model_probability"].tolist() == pytest.approx(
            [share if s == "home" else 1 - share for s in bets.side]
        )
        assert set(bets.query("decision == 'pick'")["outcome"]) <= {"won", "lost"} and bets["stake"].sum() > 0
        assert set(log(arena, "agent = 'no_total'", run)["reason"]) == {"no_forecast"}
        said = read_frame(arena.conn, "SELECT * FROM forecast_log WHERE run = %s", [run])
        assert said["forecaster"].value_counts()[["house", "home_field"]].tolist() == [12, 12]
        shown = {}
        monkeypatch.setattr(page, "facts", shown.update)
        monkeypatch.setattr(page, "heading", lambda title, text, shown=shown: shown.update(text=text))
        page._forecast(read_decision(arena.conn, run, bets["game_id"][0], "homer"))
        assert shown["Forecast"].endswith(f"{share:.1%} to win") and "home_field" in shown["text"]
    assert log(arena, "agent = 'shade'")["edge"].tolist() == pytest.approx([0.03] * 6)
    assert arena.conn.execute("SELECT count(*) FROM prediction_log").fetchall() == [(24,)]
    assert not any(found.differences for found in [*audit_log(arena.conn), audit_days(arena, live_days(arena))])


def test_trust_is_learned_for_each_forecaster_and_one_that_reads_results_is_caught(arena):
    enter(at(arena, 6), agent("cheat", "peeker"))
    learners = [agent(name, name, trust="learned") for name in ("peeker", "shader")]
    board = load_board(arena, [2025], agents=learners).board
    assert forecasters_on(board) == ["peeker", "shader"]
    assert seen_by(board, "shader").column("trust_moneyline")[-1] != pytest.approx(PRIOR_TRUST)
    assert seen_by(board, "peeker").column("trust_moneyline")[-1] > board.column("trust_moneyline")[-1] + 0.05
    [day] = audit_lookahead(arena, [2025], days=1)
    assert {difference.name for difference in day.differences} == {"home_win_probability by peeker"}


def test_a_forecaster_that_fails_live_stops_only_its_own_agents(arena):
    enter(at(arena, 0), agent("unlucky", "broken"))
    rows = play_morning(arena, 0)
    assert set(rows.query("agent == 'unlucky'")["reason"]) == {"no_forecast"}
    assert "no_forecast" not in set(rows.query("agent != 'unlucky'")["reason"])
    with pytest.raises(ArenaError, match="broken must give probabilities between 0 and 1"):
        load_board(at(arena, 1), [2025])


def test_an_unknown_forecaster_is_refused_and_the_default_is_no_new_version_or_trial(arena, conn):
    with pytest.raises(ArenaError, match=r"no forecaster 'hous'. Choose from .*house"):
        load_board(at(arena, 1), [2025], agents=[checked_agent({"name": "a", "forecaster": "hous"}, "a")])
    agent_versions(conn, [Agent(name="a")])
    rules = "SELECT rules_digest(definition) FROM agent_versions"
    before = conn.execute(rules).fetchall()
    conn.execute("UPDATE agent_versions SET definition = definition - 'forecaster'")
    assert conn.execute(rules).fetchall() == before
    assert agent_versions(conn, [Agent(name="a", forecaster="house")]) == {"a": 1}
