"""What was stored is read as it was stored, whatever has been renamed or added since."""

from dataclasses import replace

import pytest
from psycopg.types.json import Jsonb

from agents.definition import Agent
from agents.engine.board import Board
from arena.reports import lesson_log
from arena.reports.audit.decision_rounds import audit_days, live_days
from arena.reports.entrants import versions
from arena.roster.entrants import edit, find_agent
from arena.run.memory.live import review_live
from arena.run.snapshot import Snapshot
from memory.log import agent_versions
from tests.league import log, play_morning

pytestmark = pytest.mark.starts_from("league_url")

OLD = Agent(name="old_hand").model_dump(mode="json") | {"filter": "own_elo > opp_elo"}


def store_version(arena, definition):
    query = "INSERT INTO agent_versions (agent, version, is_control, definition) VALUES (%s, 1, false, %s)"
    arena.conn.execute(query, [definition["name"], Jsonb(definition)])


def test_a_field_that_was_added_with_a_default_makes_no_new_version(arena):
    agent = Agent(name="old_hand", min_edge=0.03)
    store_version(arena, agent.model_dump(mode="json", exclude={"max_edge"}))
    assert agent_versions(arena.conn, [agent]) == {"old_hand": 1}
    assert agent_versions(arena.conn, [agent.model_copy(update={"max_edge": 0.2})]) == {"old_hand": 2}


def test_a_filter_on_a_renamed_feature_costs_that_agent_alone_until_it_is_edited(arena):
    store_version(arena, OLD)
    store_version(arena, OLD | {"name": "big_jake"})
    arena.conn.execute("INSERT INTO entrants VALUES ('old_hand', %s, false, %s)", [Jsonb(OLD), arena.now()])
    rows = play_morning(arena, 0)
    assert set(rows[rows.reason == "agent_error"].agent) == {"old_hand"}
    assert "old_hand" not in set(rows[rows.decision == "pick"].agent)
    assert "own_elo, which is no longer a feature" in log(arena, "agent = 'old_hand'").rationale.iloc[0]
    assert set(log(arena, "agent = 'big_jake'").agent_version) == {2}
    assert versions(arena.conn, "live", "big_jake")[-1].agent.filter == "own_elo > opp_elo"
    assert "old_hand" in [agent.name for agent in lesson_log.agents_of(arena, "live")]
    edit(arena, "old_hand", {"filter": "own_rating > opp_rating"})
    assert agent_versions(arena.conn, [find_agent(arena, "old_hand")]) == {"old_hand": 2}


def test_stored_inputs_are_audited_under_the_names_that_they_were_stored_with(arena):
    assert "filtered" in set(play_morning(arena, 0).reason)
    [(inputs,)] = arena.conn.execute("SELECT inputs FROM decision_rounds")
    snapshot = Snapshot.from_bytes(inputs)
    features = snapshot.board.features.rename(columns=lambda name: name.replace("starter_runs", "era"))
    older = replace(
        snapshot,
        board=Board.build(snapshot.board.turns, snapshot.board.offers, features),
        agents=[
            one.model_copy(update={"filter": one.filter.replace("starter_runs", "era")}) for one in snapshot.agents
        ],
    )
    arena.conn.execute("UPDATE decision_rounds SET inputs = %b", [older.to_bytes()])
    assert audit_days(arena, live_days(arena)).differences == 0


def test_a_lesson_on_a_renamed_column_touches_no_bet_and_is_retired_by_name(arena):
    rule = {"condition": [{"column": "own_elo", "comparison": ">", "value": 0}], "action": "skip", "amount": 0}
    arena.conn.execute(
        "INSERT INTO lessons VALUES ('live', 1, 'big_jake', 'moneyline', %s, 'Skip.', 'owner', '2025-01-01')",
        [Jsonb(rule)],
    )
    arena.conn.execute(
        """INSERT INTO lesson_changes (run, lesson, changed_at, stage, changed_by, why)
           VALUES ('live', 1, '2025-01-01', 'active', 'owner', '')"""
    )
    assert "lesson" not in set(play_morning(arena, 0).reason)
    assert review_live(arena) == "Lessons: 0 proposed, 0 promoted, 1 retired; 0 active."
    assert lesson_log.lessons(arena, "live")["why"].item().startswith("It names own_elo")
