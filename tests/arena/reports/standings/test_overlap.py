import json
from datetime import date

import pytest

from arena.cli.standings import print_standings
from arena.reports.standings.overlap import read_overlap
from arena.reports.standings.runs import Period
from tests.arena.reports.standings.logged import add_decision

DAYS = [f"2025-06-0{day}" for day in range(1, 5)]


@pytest.fixture
def field(conn):
    """Three copies, one that opposes them twice, and one whose results have nothing to do with theirs."""
    for day, outcome, total in zip(DAYS, ["won", "lost"] * 2, ["won", "won", "lost", "lost"], strict=True):
        for agent, stake in (("ace", 10), ("bob", 50), ("cal", 1)):
            add_decision(conn, day, agent=agent, stake=stake, outcome=outcome)
        add_decision(conn, day, agent="totals", market="total", side="over", outcome=total)
        add_decision(conn, day, agent="home", is_control=True, outcome=outcome)
        add_decision(conn, day, agent="late", back_calculated=True, outcome=outcome)
        add_decision(conn, day, agent="shy", stake=0)
    add_decision(conn, DAYS[0], agent="foe", side="away", outcome=None)
    add_decision(conn, DAYS[1], agent="foe", outcome=None)


def test_copies_count_as_one_result_and_shares_are_of_each_rows_own_picks(conn, field):
    overlap = read_overlap(conn, Period("live"))
    assert overlap.same.index.tolist() == ["ace", "bob", "cal", "foe", "totals"]
    assert overlap.same.loc["ace"].tolist() == [1, 1, 1, 0.25, 0]
    assert (overlap.same.at["foe", "ace"], overlap.opposite.at["foe", "ace"]) == (0.5, 0.5)
    assert (overlap.results, overlap.independent_results) == (4, pytest.approx(2))
    second_day = read_overlap(conn, Period("live", date(2025, 6, 2), date(2025, 6, 2)))
    assert (second_day.same.at["foe", "ace"], second_day.independent_results) == (1, pytest.approx(1))


def test_the_standings_say_whose_picks_each_agent_shares(arena, field, capsys):
    print_standings(arena, as_json=True)
    rows = {row["agent"]: row for row in json.loads(capsys.readouterr().out)}
    shown = {
        agent: (rows[agent]["overlaps_with"], rows[agent]["overlap"]) for agent in ("ace", "foe", "totals", "home")
    }
    assert shown == {"ace": ("bob", 1), "foe": ("ace", 0.5), "totals": (None, 0), "home": (None, None)}
    assert rows["ace"]["independent_results"] == pytest.approx(2)
    print_standings(arena)
    said = " ".join(capsys.readouterr().out.split())
    assert "bob 100%" in said and "the 4 records with settled picks amount to about 2.0 independent results" in said
