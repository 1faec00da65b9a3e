"""`arena lab` and `arena recall`, and what the owner can do."""

import json

import pytest
from typer.testing import CliRunner

from arena.cli.app import app
from arena.errors import ArenaError
from arena.reports import lesson_log
from arena.run.memory import owner


@pytest.fixture
def command(played, roster_file):
    """Runs a command in this process, and gives what it printed."""
    settings = {"DATABASE_URL": played.url, "ARENA_AGENTS": str(roster_file), "ARENA_NOW": played.now().isoformat()}
    return lambda *words, typed=None: CliRunner().invoke(app, words, typed, settings, catch_exceptions=False)


def owners(command):
    return [row for row in json.loads(command("lab", "list", "--json").stdout) if row["proposer"] == "owner"]


@pytest.mark.parametrize("typed", ["n\n", ""])
def test_nothing_is_proposed_until_the_owner_confirms_the_parsed_rule(command, typed):
    with pytest.raises(ArenaError, match="Nothing was proposed"):
        command("lab", "propose", "avoid home dogs", typed=typed)
    assert not owners(command)


def test_the_owner_proposes_forces_and_retires_and_the_log_says_so(command, played):
    asked = command("lab", "propose", "avoid home dogs", typed="y\n")
    assert "Skip home underdogs." in asked.stderr and "at_home = 1 and win_chance < 0.5" in asked.stderr
    assert {(row["agent"], row["stage"]) for row in owners(command)} == {("bold", "shadow"), ("steady", "shadow")}

    number = owners(command)[0]["lesson"]
    command("lab", "force", str(number))
    assert "forced" in command("lab", "list").stdout
    command("lab", "retire", str(number), "--why", "I was wrong")
    assert lesson_log.lesson_history(played.conn, "live", number)[["stage", "changed_by", "why"]].values.tolist() == [
        ["shadow", "owner", "In the owner's words: avoid home dogs"],
        ["active", "owner", "Forced by the owner."],
        ["retired", "owner", "Retired by the owner. I was wrong"],
    ]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["lab", "force", "999"], "no lesson 999"),
        (["lab", "propose", "skip dogs", "--agent", "bolt"], "Did you mean bold"),
        (["lab", "propose", "steady: skip dogs", "--agent", "bold"], "Name only one"),
        (["lab", "propose", "skip unders"], "No agent with memory plays that market"),
        (["lab", "propose", "skip run line dogs", "--agent", "bold"], "for a moneyline agent"),
        (["lab", "list", "--run", "nope"], "no run named 'nope'"),
        (["recall", " "], "Say what to recall"),
    ],
)
def test_a_wrong_request_gets_its_cause(command, words, said):
    with pytest.raises(ArenaError, match=said):
        command(*words)


def test_no_proposer_can_promote_a_lesson_even_in_the_database(played):
    [lesson] = owner.propose(played, owner.read_proposal(played, "skip dogs", "bold"))
    with pytest.raises(Exception, match="check constraint"):
        played.conn.execute(
            """INSERT INTO lesson_changes (run, lesson, changed_at, stage, changed_by, why)
               VALUES ('live', %s, now(), 'active', 'strategist', '')""",
            [lesson.number],
        )


def test_regrets_name_the_skipped_bets_that_beat_the_close(command, played):
    found = json.loads(command("lab", "regrets", "--agent", "Forgetful Fred", "--json").stdout)
    [first] = [row for row in found if row["edge"] == "far short"]
    [(skips, clv)] = played.conn.execute(
        """SELECT count(clv), avg(clv) FROM decision_log
           WHERE (run, agent, decision, side, reason) = ('live', 'forgetful', 'skip', 'home', 'no_edge')
             AND edge < -0.01"""
    )
    assert [first[name] for name in ("kind", "reason", "edge", "skips")] == [
        "home teams",
        "no_edge",
        "far short",
        skips,
    ]
    assert first["low"] < first["clv"] == pytest.approx(clv)
    assert "a real regret" in command("lab", "regrets").stdout


def test_a_what_ifs_memory_is_called_so_and_its_regrets_get_no_verdict(command, played):
    played.conn.execute("UPDATE runs SET on_archives = true WHERE run = 'backtest'")
    assert "This is a what-if" in command("lab", "list", "--run", "backtest").stderr
    assert "This is a what-if" in command("news", "report", "--run", "backtest").stderr
    assert "what-if" not in command("lab", "list").stderr + command("news", "report").stderr
    regrets = command("lab", "regrets", "--run", "backtest")
    assert "This is a what-if" in regrets.stderr and "home teams" in regrets.stdout and "Verdict" not in regrets.stdout


def test_recall_prints_one_agents_memories_for_people_and_for_programs(command):
    words = ["recall", "road underdogs with a tired bullpen", "--agent", "steady", "--run", "backtest", "--limit", "3"]
    rows = json.loads(command(*words, "--json").stdout)
    assert [(row["agent"], row["side"]) for row in rows] == [("steady", "away")] * 3
    assert rows[0]["game_id"] in command(*words).stdout


def test_an_empty_arena_says_what_to_do(database_url):
    def run(*words):
        return CliRunner().invoke(app, words, env={"DATABASE_URL": database_url}, catch_exceptions=False)

    assert "No lessons yet" in run("lab", "list").stderr and run("lab", "list", "--json").stdout == "[]\n"
    assert "No regrets" in run("lab", "regrets").stderr
    assert "no memories" in run("recall", "underdogs").stderr
    assert "with a tired bullpen" in run("lab", "words").stdout
