"""Memory is measured against skipping at random."""

import numpy as np
import pytest

from agents.engine.season import play
from arena.research.ablation import ablation
from models.markets.close import closes
from tests.arena.run.memory.league import LEARNERS, ROAD, draw_league, learner


def compared(league, agents):
    return ablation(agents, league.board, league.quotes, league.results).set_index(["agent", "memory"])


def test_memory_helps_where_there_is_something_to_learn_by_as_much_as_the_log_says(league):
    table = compared(league, LEARNERS[:2])
    assert set(table.loc["bold", "verdict"].drop("none")) == {"helps"}
    assert table.loc[("steady", "lessons+sharing"), "lessons_promoted"] >= 1

    clv = closes(league.board.offer_bets(), league.quotes, league.results)["clv"].to_numpy()
    clv = np.ma.masked_invalid(clv)  # a few closes mirror the morning's price, and are set aside
    runs = play(LEARNERS[:2], league.board, league.results), league.play(LEARNERS[:2])[1]
    means = [np.ma.average(clv[run.offer[0]], weights=run.stake_cents[0]) for run in runs]
    row = table.loc["bold", "all"]
    assert [row["clv"], row["clv_gain"]] == pytest.approx([means[1], means[1] - means[0]])
    with_a_close = (runs[0].picked & ~clv.mask[runs[0].offer]).sum(axis=1)
    gains = table.xs("all", level="memory")["clv_gain"]
    assert gains["all agents"] == pytest.approx(np.average(gains[:2], weights=with_a_close))
    assert 0 < row["clv_gain_low"] < row["clv_gain"] < row["clv_gain_high"]


def test_recall_skips_nothing_where_every_kind_of_bet_loses_the_vig():
    table = compared(draw_league(3, seasons=1, days=100), LEARNERS[:1])
    recall = table.loc["bold", "recall"]
    assert recall["clv"] < -0.015 and recall["changed"] == 0
    assert recall["verdict"] == "changed nothing" and recall["clv_gain"] == 0


def test_an_agent_that_bets_at_the_close_is_judged_on_returns():
    league = draw_league(3, seasons=1, days=10, blind_spot=(ROAD,), windows=("morning", "late"))
    closer = compared(league, [learner("closer", window="late", memory=False)]).loc["closer"]
    assert set(closer["judged_on"]) == {"returns"} and set(closer["verdict"].drop("none")) == {"changed nothing"}
    assert closer["picks"].min() == closer["picks"].max() > 0
