import json

import pytest

from arena.errors import ArenaError
from arena.reports.standings.table import standings
from arena.research.trial import load_played_games, try_agent
from arena.roster.entrants import changed_agent, current_roster, edit, find_agent, retire
from arena.run.day.missed import mark_missed
from arena.run.joiners import join
from arena.run.settlement import settle
from tests.league import at, log, play_morning

pytestmark = pytest.mark.starts_from("three_days_url")
BET = ["game_id", "decision", "side", "price", "stake", "outcome", "profit"]


def test_a_late_joiners_past_is_what_it_would_have_done_and_is_kept_apart(arena):
    join(at(arena, 3), [changed_agent(find_agent(arena, "big_jake"), {"name": "twin", "memory": False})])
    play_morning(arena, 3)
    past = log(arena, "agent = 'twin' AND back_calculated")
    assert past[BET].equals(log(arena, "agent = 'big_jake' AND game_date < '2025-04-04'")[BET])
    assert past.profit.sum() != 0
    assert set(log(arena, "agent = 'twin' AND NOT back_calculated").game_date.astype(str)) == {"2025-04-04"}
    assert standings(arena.conn).set_index("agent").bankroll["twin"] == 1000


def test_an_agent_added_to_the_roster_file_is_back_calculated_too(arena, tmp_path):
    arena.settings.arena_agents = tmp_path / "roster.toml"
    arena.settings.arena_agents.write_text('[[agent]]\nname = "newcomer"\n')
    mark_missed(at(arena, 3))
    assert log(arena, "agent = 'newcomer'").back_calculated.tolist() == [True] * 18


def test_an_edit_makes_a_new_version_and_leaves_the_past_alone(arena):
    before = log(arena, "agent = 'steady_eddie'")
    edit(arena, "Steady Eddie", {"stake": 7, "min_edge": -1})
    play_morning(arena, 3)
    assert log(arena, "agent = 'steady_eddie' AND agent_version = 1").equals(before)
    assert set(log(arena, "agent = 'steady_eddie' AND agent_version = 2 AND stake > 0").stake) == {7}


def test_a_retired_agent_stops_deciding_and_its_open_bets_are_settled(arena):
    play_morning(arena, 3)
    retire(arena, "big_jake")
    assert "big_jake" not in set(play_morning(arena, 4).agent)
    settle(at(arena, 5))
    assert log(arena, "agent = 'big_jake'").outcome.notna().tolist() == [True] * 24


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda arena: retire(arena, "home"), "is a control"),
        (lambda arena: retire(arena, "big jak"), "Did you mean big_jake"),
        (lambda arena: edit(arena, "big_jake", {"min_egde": 0.1}), "Did you mean 'min_edge'"),
        (lambda arena: edit(arena, "big_jake", {"name": "small_jake"}), "keeps its name"),
        (
            lambda arena: join(arena, [find_agent(arena, "big_jake").model_copy(update={"name": n}) for n in "aA"]),
            "already",
        ),
    ],
)
def test_a_wrong_change_is_refused_and_changes_nothing(arena, change, cause):
    before = current_roster(arena)
    with pytest.raises(ArenaError, match=cause):
        change(arena)
    assert current_roster(arena) == before


def test_a_trial_agrees_with_the_log(arena):
    picks = log(at(arena, 3), "agent = 'big_jake' AND decision = 'pick'")
    trial = try_agent(arena.conn, load_played_games(arena, "live"), find_agent(arena, "big_jake"))
    assert (trial.picks, trial.profit, trial.clv) == pytest.approx((len(picks), picks.profit.sum(), picks.clv.mean()))
    assert trial.curve.dollars.iloc[-1] == pytest.approx(trial.profit)


def test_each_new_setting_in_the_workshop_counts_once_on_its_seasons(arena):
    played_games, jake = load_played_games(at(arena, 3), "live"), find_agent(arena, "big_jake")
    tried = "SELECT tried_on('{2025}'), tried_on('{2024}')"
    [(before, _)] = arena.conn.execute(tried)
    for changes in ({}, {"min_edge": 0.07}, {"min_edge": 0.08}, {"min_edge": 0.07}):
        try_agent(
            arena.conn, played_games, changed_agent(jake, changes | {"name": "clone", "nickname": "", "style": ""})
        )
    assert arena.conn.execute(tried).fetchall() == [(before + 2, before)]


def test_an_agent_is_added_and_listed_from_the_command_line(cli):
    add = ("agents", "add", "dogs", "--like", "steady_eddie", "sides=underdogs", "min_edge=0.03", "nickname=007")
    assert "holds a rehearsal" in cli(*add).stderr
    added = cli(*add, ARENA_NOW="2025-04-04T15:00Z")
    assert "Back-calculated 18 decisions" in added.stderr
    [dogs] = [row for row in json.loads(cli("agents", "list", "--json").stdout) if row["agent"] == "dogs"]
    assert (dogs["sides"], dogs["min_edge"], dogs["nickname"], dogs["stake"]) == ("underdogs", 0.03, "007", 10)


def test_entering_an_agent_does_not_keep_the_scheduler_waiting(arena):
    join(at(arena, 3), [changed_agent(find_agent(arena, "big_jake"), {"name": "twin"})])
    held = arena.conn.execute("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()")
    assert held.fetchall() == [(0,)]


def test_an_agent_that_comes_back_has_its_time_away_back_calculated_and_not_missed(arena):
    jake = retire(at(arena, 3), "big_jake")
    play_morning(arena, 3)
    mark_missed(at(arena, 5))
    join(arena, [jake])
    assert mark_missed(arena) is None
    away = log(arena, "agent = 'big_jake' AND game_date > '2025-04-03'")
    assert away.back_calculated.tolist() == [True] * 12
    assert "missed" not in set(away[away.game_date == "2025-04-04"].reason)
    assert not log(arena, "agent = 'big_jake' AND game_date <= '2025-04-03'").back_calculated.any()


def test_a_day_that_the_arena_slept_through_is_missed_only_by_those_who_were_playing(arena, tmp_path):
    arena.settings.arena_agents = tmp_path / "roster.toml"
    arena.settings.arena_agents.write_text('[[agent]]\nname = "big_jake"\n[[agent]]\nname = "newcomer"\n')
    at(arena, 4)
    edit(arena, "big_jake", {"min_edge": 0.05})
    join(arena, [changed_agent(find_agent(arena, "big_jake"), {"name": "twin"})])
    play_morning(arena, 4)
    slept = log(arena, "game_date = '2025-04-04' AND NOT is_control").groupby("agent").back_calculated
    assert slept.sum().to_dict() == {"big_jake": 0, "newcomer": 6, "twin": 6}


def test_an_agent_that_was_given_a_flat_stake_can_be_edited_again(arena):
    edit(arena, "big_jake", {"sizing": "flat"})
    assert edit(arena, "big_jake", {"stake": 5}).stake == 5


def test_a_trial_that_bets_nothing_has_no_figures(arena):
    played_games = load_played_games(at(arena, 3), "live")
    trial = try_agent(arena.conn, played_games, changed_agent(find_agent(arena, "big_jake"), {"trust": 0}))
    assert (trial.picks, trial.profit, sum(trial.skips.values())) == (0, 0, 18)
