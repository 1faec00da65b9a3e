"""A name or a nickname means one agent, and a record stays with the rules that made it."""

import pytest

from arena.errors import ArenaError
from arena.reports import lesson_log
from arena.reports.entrants import entrants
from arena.roster.entrants import checked_agent, current_roster, edit, enter, find_agent, find_retired, retire
from arena.roster.pauses import pause, states
from arena.run.memory import owner
from memory.log import agent_versions


@pytest.mark.parametrize(
    "names", [{"name": "b", "nickname": "BIG  jake"}, {"name": "Big-Jake"}, {"name": "b", "nickname": "Professor"}]
)
def test_nobody_takes_another_agents_name_or_nickname_even_a_retired_ones(arena, names):
    retire(arena, "professor")
    with pytest.raises(ArenaError, match="goes by"):
        enter(arena, checked_agent(names, ""))
    with pytest.raises(ArenaError, match="goes by"):
        edit(arena, "steady_eddie", {"nickname": names.get("nickname", names["name"])})


def test_a_nickname_that_a_roster_file_gives_twice_names_neither(arena, tmp_path):
    arena.settings.arena_agents = tmp_path / "roster.toml"
    arena.settings.arena_agents.write_text("".join(f'[[agent]]\nname = "{n}"\nnickname = "Ace"\n' for n in "xy"))
    for act in (lambda: retire(arena, "ace"), lambda: owner.read_proposal(arena, "Ace should skip road teams")):
        with pytest.raises(ArenaError, match="x or y"):
            act()
    assert edit(arena, "y", {"stake": 5}).stake == 5
    agent_versions(arena.conn, current_roster(arena))
    assert [entrants(arena.conn)[name].nickname for name in "xy"] == ["Ace (x)", "Ace (y)"]


def test_a_retired_name_comes_back_only_with_its_own_rules_and_unpaused(arena):
    pause(arena, "big_jake")
    retire(arena, "big_jake")
    assert states(arena) == {"big_jake": "retired"}
    for act in (lambda: enter(arena, checked_agent({"name": "big_jake"}, "")), lambda: find_agent(arena, "Big Jake")):
        with pytest.raises(ArenaError, match="agents reinstate big_jake"):
            act()
    enter(arena, find_retired(arena, "Big Jake"))
    assert states(arena) == {}


def test_a_lesson_is_not_shown_as_active_once_its_agent_is_gone_and_counts_what_it_changed(arena):
    [lesson] = owner.propose(arena, owner.read_proposal(arena, "Big Jake should skip road teams"))
    owner.force(arena, lesson.number)
    for game_id, acted in (("a", True), ("b", True), ("c", False)):
        mark = "INSERT INTO lesson_marks (run, lesson, game_id, stage, acted) VALUES ('live', 1, %s, 'active', %s)"
        arena.conn.execute(mark, [game_id, acted])
    assert lesson_log.lessons(arena, "live")[["state", "changed"]].to_numpy().tolist() == [["active", 2]]
    retire(arena, "big_jake")
    assert lesson_log.lessons(arena, "live")["state"].tolist() == ["unheeded"]
