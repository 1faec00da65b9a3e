import os
import signal
import threading
import time

import pandas as pd
import pytest

from agents.custom import Pick
from agents.engine.season import play
from agents.explain.records import decision_rows
from agents.roster import RosterError, load_roster, parse_agent
from agents.strategies import process
from agents.strategies.code import code_digest
from tests.agents.boards import agent, board_of, decide_round, decided, reasons, result, turn
from tests.shared import ROOT

DOCS = ROOT / "docs"


@pytest.fixture
def strategy(tmp_path, monkeypatch):
    """Writes a module whose function has this body, and gives its import path."""
    monkeypatch.syspath_prepend(tmp_path)

    def write(body, head=""):
        source = f"from agents.custom import Pick\n{head}\ndef pick(game):\n    {body}\n"
        (tmp_path / "own_rules.py").write_text(source)
        return "own_rules:pick"

    return write


def test_the_manuals_example_is_the_shipped_one_and_plays(monkeypatch):
    assert (DOCS / "examples/tired_pens.py").read_text() in (DOCS / "agents.md").read_text()
    monkeypatch.syspath_prepend(DOCS / "examples")
    player = load_roster(DOCS / "examples/roster.toml")[1]
    tired = {"home_bullpen_tired_share": 0.1, "away_bullpen_tired_share": 0.5}
    rows = decide_round(player, turn(0.6, features=tired), turn(0.4, features=tired))
    assert (rows.reason.tolist(), rows.stake_cents.tolist()) == (["pick", "no_pick"], [500, 0])
    assert rows.rationale[0].endswith("on the Cubs at +100; $5. 50% of the other club's late relief is tired.")


def test_a_strategy_sees_the_game_and_may_name_its_own_stake_and_probability(strategy):
    body = "offer = game.offers['under']; return Pick('under', f'{game.away} {offer.line} {offer.price}', 12.5, 0.6)"
    row = decide_round(agent(market="total", strategy=strategy(body)), turn(market="total", line=9.0)).iloc[0]
    assert (row.side, row.stake_cents, row.model_probability, row.edge) == ("under", 1250, 0.6, pytest.approx(0.08))
    assert row.rationale.endswith("CIN 9.0 1.8")


def test_a_strategys_pick_meets_the_rails_and_the_news(strategy):
    veto = {"news_action": "veto", "news_hurts": "home", "news_multiplier": 0.0}
    player = agent(strategy=strategy("return Pick('home', stake=999 if game.game_id == 'g0' else 10)"))
    games = turn(), turn(has_started=True), turn(**veto), turn()
    assert reasons(player, *games) == ["stake_cap", "game_started", "news_veto", "pick"]


FAULTS = {
    "1 / 0": "ZeroDivisionError: division by zero (own_rules.py, line 4)",
    "sys.exit(255)": "SystemExit: 255",
    "throw(asyncio.CancelledError)": "CancelledError",
    "throw(KeyboardInterrupt)": "KeyboardInterrupt",
    "os._exit(3)": "It crashed (exit code 3).",
    "'home'": "it returned str, not a Pick or None",
    "os.kill(os.getpid(), 9)": "It crashed (Killed",
    "Pick('over')": "'over' is not 'home' or 'away'",
    "time.sleep(600)": "It took more than 1 seconds.",
    "Pick('home', stake=float('nan'))": "stake",
    "Pick('home', stake=-5)": "stake",
    "Pick('home', probability=56)": "probability",
}


def test_whatever_goes_wrong_costs_that_agent_that_game_alone(strategy, monkeypatch):
    monkeypatch.setattr(process, "SECONDS_A_GAME", 1)
    head = "import asyncio, os, sys, time; throw = lambda error: (_ for _ in ()).throw(error)"
    answers = ", ".join(f"lambda: {fault}" for fault in [*FAULTS, "Pick('home')"])
    players = [agent(strategy=strategy(f"return [{answers}][int(game.game_id[1:])]()", head)), agent(name="other")]
    board = board_of(*[turn()] * (len(FAULTS) + 1))
    rows = decision_rows(players, board, play(players, board, pd.DataFrame([result()])))
    own = rows[rows.agent == "tester"]
    assert own.reason.tolist() == ["agent_error"] * len(FAULTS) + ["pick"]
    for cause, rationale in zip(FAULTS.values(), own.rationale, strict=False):
        assert cause in rationale
    assert set(rows[rows.agent == "other"].reason) == {"pick"}


def test_a_child_that_it_forks_gives_no_answer(strategy):
    body = "os.wait() if os.fork() else sys.exit(0); return Pick('home', game.game_id)"
    rows = decide_round(agent(strategy=strategy(body, "import os, sys")), turn(), turn())
    assert ["g0" in rows.rationale[0], "g1" in rows.rationale[1]] == [True, True]


def test_one_that_keeps_crashing_is_asked_no_more(strategy):
    rows = decide_round(agent(strategy=strategy("os._exit(1)", "import os")), *[turn()] * 5)
    assert rows.rationale.str.contains("was not asked").tolist() == [False, False, False, True, True]


def test_a_hang_at_import_stops_no_roster(strategy, monkeypatch):
    monkeypatch.setattr(process, "SECONDS_TO_IMPORT", 0.3)
    player = parse_agent({"name": "stuck", "strategy": strategy("pass", "while True: pass")}, "roster")
    assert decide_round(player, turn(), turn()).rationale.str.endswith("Its import took more than 0.3 seconds.").all()


def test_what_it_prints_stays_out_of_standard_output(strategy, capfd):
    decide_round(agent(strategy=strategy("os.write(1, b'thinking')", "import os; print('loading')")), turn())
    assert capfd.readouterr() == ("", "loading\nthinking")


def test_ctrl_c_stops_the_command_and_the_strategy_with_it(strategy, tmp_path):
    pid = tmp_path / "pid"
    body = f"os.symlink(str(os.getpid()), {str(pid)!r}); time.sleep(600)"

    def interrupt():
        for _ in range(3000):
            if pid.is_symlink():
                return signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            time.sleep(0.01)
        return None

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            decide_round(agent(strategy=strategy(body, "import os, time")), turn())
    finally:
        signal.signal(signal.SIGINT, before)
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid.readlink().name), 0)


def test_a_board_that_is_played_again_asks_again_only_if_the_code_has_changed(strategy, capfd):
    board, results = board_of(turn(), turn()), pd.DataFrame([result()])
    for side, number in [("home", 0), ("home", 0), ("away", 1)]:
        player = agent(strategy=strategy(f"print(game.game_id); return Pick({side!r})"))
        assert play([player], board, results).side.tolist() == [[number, number]]
    assert capfd.readouterr().err.split() == ["g0", "g1", "g0", "g1"]


def test_its_code_is_its_module_and_the_users_modules_that_it_imports(strategy, tmp_path):
    name, digests = strategy("pass", "import numpy, own_helper"), []
    for module, text in [("own_helper", "CUT = 1"), ("unrelated", "CUT = 1"), ("own_helper", "CUT = 2")]:
        (tmp_path / f"{module}.py").write_text(text)
        digests.append(code_digest(name))
    assert digests[0] == digests[1] != digests[2]


def test_a_module_that_fails_to_import_stops_no_roster(strategy):
    player = parse_agent({"name": "broken", "strategy": strategy("pass", head="import not_installed_here")}, "roster")
    row = decide_round(player, turn()).iloc[0]
    assert row.reason == "agent_error"
    assert "No module named 'not_installed_here'" in row.rationale


def test_a_strategy_is_found_by_its_entry_point(strategy, tmp_path):
    package = tmp_path / "own_rules-1.0.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: own-rules\nVersion: 1.0\n")
    import_path = strategy("return Pick('away')")
    (package / "entry_points.txt").write_text(f"[mlb_arena.agents]\nvisitors = {import_path}\n")
    assert decide_round(parse_agent({"name": "a", "strategy": "visitors"}, "roster"), turn()).side.item() == "away"
    with pytest.raises(RosterError, match="Did you mean 'visitors'"):
        parse_agent({"name": "a", "strategy": "visiters"}, "roster")


def test_a_wrong_import_path_is_a_wrong_roster(strategy):
    strategy("pass")
    with pytest.raises(RosterError, match=r"strategy: own_rules has no function 'pik'\. Did you mean 'pick'"):
        parse_agent({"name": "a", "strategy": "own_rules:pik"}, "roster")
    with pytest.raises(RosterError, match="there is no module 'nowhere"):
        parse_agent({"name": "a", "strategy": "nowhere.at_all:pick"}, "roster")


def test_an_outside_agent_is_decided_when_it_picks_and_skips_what_it_leaves_alone():
    outsider, picks = agent(outside=True, window="late"), {(0, 0): Pick("away")}
    assert decided(outsider, turn(), turn(), picks=picks).decided.tolist() == [[True, False]]
    assert reasons(outsider, turn(0.7, window="late")) == ["no_pick"]


def test_an_outsiders_words_become_one_short_printable_line():
    picks = {(0, 0): Pick("home", "a\x00b\n\x1b[31m" + "c" * 5000)}
    rationale = decide_round(agent(outside=True), turn(), picks=picks).rationale.item()
    assert "a b [31mccc" in rationale
    assert len(rationale) < 1100
