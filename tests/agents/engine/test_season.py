import numpy as np
import pandas as pd
import pytest

from agents.definition import Agent
from agents.engine.advice import Advice
from agents.engine.bankroll import Bankrolls
from agents.engine.board import Board
from agents.engine.grading import grade_bets
from agents.engine.placing import decide
from agents.engine.season import payouts_of, play, tally
from agents.explain.records import decision_rows
from agents.roster import load_roster
from tests.agents.boards import agent, board_of, drawn_league, result, turn

ROSTER = [player for player in load_roster() if not player.challenger]


@pytest.fixture(scope="module")
def league():
    return drawn_league(seed=1, days=6, first_days=(0, 365))


def settled(agents, board, results, adviser=None):
    rows = decision_rows(agents, board, play(agents, board, results, adviser))
    return rows.join(grade_bets(rows, results))


def test_a_bankroll_compounds_from_each_result_once_it_is_known_and_starts_afresh_each_season():
    days = [0, 1, 2, 3, 4, 365]
    board = board_of(*(turn(days_on=day) for day in days))
    results = [
        result("g0"),
        result("g1", 0, 1, days_on=1, days_taken=1),
        result("g2", days_on=2, status="postponed"),
        result("g3", days_on=3),
    ]
    tenth = agent(sizing="share", share=0.1, stake_cap=0.1)
    # It wins $100. The suspended game's loss of $110 is not known on the third day. Then it wins $99.
    assert play([tenth], board, pd.DataFrame(results)).stake_cents.tolist() == [
        [10_000, 11_000, 11_000, 9_900, 10_890, 10_000]
    ]


def test_a_bankroll_never_goes_below_nothing():
    board = board_of(*(turn(days_on=day) for day in range(3) for _ in range(2)))
    results = pd.DataFrame([result(f"g{game}", 0, 1, days_on=game // 2, days_taken=1) for game in range(6)])
    rows = settled([agent(stake=300, stake_cap=1.0, daily_cap=1.0)], board, results)
    assert rows.reason.tolist() == ["pick"] * 3 + ["bankroll"] * 3
    assert rows.profit_cents.sum() == -90_000


def test_a_progression_climbs_on_losing_days_and_falls_back_on_a_winning_one():
    board = board_of(*(turn(days_on=day) for day in range(6)))
    results = pd.DataFrame([result(f"g{day}", runs, 3, days_on=day) for day, runs in enumerate([0, 3, 0, 0, 9, 0])])
    climber = agent(sizing="progression", step=2, max_steps=2)
    assert play([climber], board, results).stake_cents.tolist() == [[1000, 2000, 2000, 4000, 4000, 1000]]


def test_every_agent_decides_every_game_exactly_once(league):
    rows = settled(ROSTER, *league)
    assert len(rows) == len(rows.drop_duplicates(["agent", "game_id"])) == 15 * 2 * 6 * 6
    assert set(rows[rows.decision == "pick"].agent) == {player.name for player in ROSTER}


def test_live_decision_rounds_with_bankrolls_from_the_log_make_the_backtests_decisions(league):
    board, results = league[0].part(league[0].seasons[0]), league[1]
    names, decision_rounds = [player.name for player in ROSTER], []
    log = settled(ROSTER, board, results).iloc[:0]
    for (day, moment), turns in board.turns.groupby(["game_date", "moment"]):
        decision_round = Board.from_bytes(board.part(slice(turns.index[0], turns.index[-1] + 1)).to_bytes())
        bankrolls = Bankrolls.from_log(names, log.merge(results, on="game_id"), day.date(), moment, False)
        done = set(zip(log.agent, log.game_id, strict=True))
        undecided = np.array([[(name, game) not in done for game in turns.game_id] for name in names])
        rows = decision_rows(ROSTER, decision_round, decide(ROSTER, decision_round, bankrolls, undecided))
        decision_rounds.append(rows.join(grade_bets(rows, results)))
        log = pd.concat(decision_rounds, ignore_index=True)
    columns = ["agent", "game_id", "decision_window", "reason", "rationale", "stake_cents", "profit_cents"]
    assert log[columns].to_csv() == settled(ROSTER, board, results)[columns].to_csv()


def test_a_tally_agrees_with_the_log_to_the_cent(league):
    board, results = league
    seasons = [(season, payouts_of(season, results)) for season in map(board.part, board.seasons)]
    picks, staked, profit = np.sum(list(tally(ROSTER, seasons)), axis=0)
    logged = settled(ROSTER, board, results).query("decision == 'pick'").groupby("agent")
    for position, player in enumerate(ROSTER):
        own = logged.get_group(player.name)
        assert (picks[position], staked[position], profit[position]) == (
            len(own),
            own.stake_cents.sum(),
            own.profit_cents.sum(),
        )


def test_sharing_work_between_agents_changes_nobodys_decisions(league):
    changes = {
        "market": "total",
        "window": "late",
        "shopping": True,
        "trust": 0.5,
        "min_edge": -0.05,
        "sides": "home",
        "min_price": 1.9,
        "max_price": 1.9,
        "filter": "roof_closed < 0.5",
        "picks_per_day": 1,
        "needs_starters": False,
        "sizing": "kelly",
        "daily_cap": 0.02,
        "max_edge": 0.05,
        "control": "home",
        "outside": True,
    }
    crowd = [agent(), agent(min_edge=0.08), *(agent(**{field: value}) for field, value in changes.items())]
    crowd += [agent(window="anticipate", min_edge=edge) for edge in (0.01, 0.1)]
    together = play(crowd, *league)
    for position, player in enumerate(crowd):
        alone = play([player], *league)
        assert (alone.reason[0] == together.reason[position]).all(), player
        assert (alone.stake_cents[0] == together.stake_cents[position]).all(), player


def test_a_result_changes_no_decision_on_its_own_day_or_before(league):
    board, results = league
    fifth = board.days[4]
    is_later = results.game_date >= board.turns.game_date[fifth.start]
    rewritten = results.assign(home_runs=results.home_runs.mask(is_later, 0))
    before, after = (play(ROSTER, board, known).stake_cents for known in (results, rewritten))
    assert (before[:, : fifth.stop] == after[:, : fifth.stop]).all()
    assert (before[:, fifth.stop :] != after[:, fifth.stop :]).any()


def test_an_adviser_is_asked_before_each_day_and_told_after_it():
    heard = []

    class HalvesTheLastGame:
        def advise(self, turns):
            heard.append(("advise", turns))
            advice = Advice.neutral(1, turns.stop - turns.start)
            advice.recall_multiplier[0, -1] = 0.5
            return advice

        def observe(self, turns, decisions):
            heard.append(("observe", decisions.stake_cents.tolist()))

    board = board_of(turn(), turn(days_on=1), turn(days_on=1))
    play([agent()], board, pd.DataFrame([result()]), HalvesTheLastGame())
    assert heard == [("advise", slice(0, 1)), ("observe", [[500]]), ("advise", slice(1, 3)), ("observe", [[1000, 500]])]


def test_advice_and_agents_survive_being_stored():
    advice = Advice.neutral(2, 3)
    advice.edge_shift[1, 2, 0] = -0.01
    advice.recall_notes[1, 2, 0], advice.memories[1, 2, 0] = "Díaz again", ("g1", "g2")
    np.testing.assert_equal(vars(Advice.from_bytes(advice.to_bytes())), vars(advice))
    assert [Agent.model_validate(player.model_dump(mode="json")) for player in ROSTER] == ROSTER
