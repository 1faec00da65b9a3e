"""One lab and one recall rule serve both, and neither can see the future."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from agents.engine.columns import board_traits
from arena.db.connection import connect
from arena.reports import lesson_log
from arena.run.memory import owner
from arena.run.memory.live import review_live
from arena.run.memory.steps import live_advice
from memory.bets import Bets, prospects, read_bets
from memory.frames import read_frame
from memory.recall.similar import recall_in_memory, recall_stored
from models.markets.prices import devig
from tests.arena.run.memory.conftest import FORGETFUL, PLAYERS, arena_at
from tests.arena.run.memory.league import ROAD, draw_league

BOLD = PLAYERS[0]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT agent, game_id, reason, stake_cents, rationale FROM decisions WHERE run = %s ORDER BY 1, 2",
        "SELECT agent, game_id, multiplier, memories FROM recall_log WHERE run = %s ORDER BY 1, 2",
        "SELECT agent, game_id FROM recall_marks WHERE run = %s ORDER BY 1, 2",
        "SELECT lesson, changed_at, stage, changed_by, why FROM lesson_change_log WHERE run = %s ORDER BY change",
        "SELECT lesson, agent, rule, learned_from FROM lesson_log WHERE run = %s ORDER BY 1",
        "SELECT lesson, game_id, stage, acted FROM lesson_use_log WHERE run = %s ORDER BY 1, 2",
    ],
)
def test_live_days_and_a_backtest_recall_learn_and_decide_alike(played, query):
    live, backtest = (played.conn.execute(query, [run]).fetchall() for run in ("live", "backtest"))
    assert live and live == backtest


def test_that_league_takes_a_lesson_through_every_stage_and_on_to_another_agent(played):
    lessons = lesson_log.lessons(played, "live")
    learned = lessons[lessons["proposer"] == "sharing"].iloc[0]
    history = lesson_log.lesson_history(played.conn, "live", int(learned["learned_from"]))
    assert history[["stage", "changed_by"]].values.tolist() == [
        ["shadow", "miner"],
        ["canary", "gate"],
        ["active", "gate"],
    ]
    assert learned["sentence"] == "Skip road teams." and learned["teacher"] != learned["agent"]
    assert lesson_log.lesson_history(played.conn, "live", int(learned["lesson"]))["stage"][0] == "shadow"


def test_a_shadow_changes_no_bet_a_canary_about_half_and_an_active_lesson_all(played):
    shares = played.conn.execute(
        """SELECT u.stage, avg((d.rationale LIKE '%Lesson ' || lesson || ':%' AND d.reason = 'lesson')::int)::float8,
                  avg(acted::int)::float8
           FROM lesson_use_log u JOIN decisions d USING (run, agent, game_id) JOIN lessons USING (run, lesson)
           WHERE run = 'live' AND sentence = 'Skip road teams.' GROUP BY 1 ORDER BY 1"""
    ).fetchall()
    assert shares[0] == ("active", 1, 1) and shares[2] == ("shadow", 0, 0)
    assert 0.3 < shares[1][1] == shares[1][2] < 0.7


def test_a_lessons_evidence_is_what_plain_sql_makes_of_the_later_games(played):
    lesson = lesson_log.lessons(played, "backtest").query("sentence == 'Skip road teams.'").iloc[0]
    [(bets, clv, usual)] = played.conn.execute(
        """SELECT count(clv) FILTER (WHERE side = 'away'), avg(clv) FILTER (WHERE side = 'away'), avg(clv)
           FROM decisions WHERE run = 'backtest' AND agent = %s AND sized_cents > 0 AND decided_at >= %s""",
        [lesson["agent"], lesson["proposed_at"]],
    )
    assert lesson[["bets", "clv", "gain"]].tolist() == pytest.approx([bets, clv, usual - clv])


def test_a_bet_lacks_its_clv_only_where_its_lone_books_close_mirrors_the_morning_price(played, league):
    """The planted blind spot moves prices much further than real ones move, and then 46% to 54% looks like a swap."""
    chances = league.quotes.assign(home=devig(league.quotes.first_price, league.quotes.second_price))
    morning, close = (chances[chances.stamp == stamp].set_index("game_id").home for stamp in ("fetched", "late"))
    move = (close - morning).abs()
    mirrored = move.index[(move > 0.06) & ((1 - close - morning).abs() < move / 3)]
    bets = read_frame(played.conn, "SELECT game_id, clv FROM decisions WHERE run = 'backtest' AND sized_cents > 0")
    assert bets.clv.isna().equals(bets.game_id.isin(mirrored))


def test_the_memories_stored_with_a_decision_give_the_figure_in_its_rationale(played):
    recalled = lesson_log.latest_recalls(played.conn, "live").iloc[0]
    used = lesson_log.memories_used(played.conn, "live", recalled["agent"], recalled["game_id"])
    said = f"its {len(used)} most similar bets made {used['clv'].mean():+.1%} against the close".replace("-", "−")
    assert said in recalled["rationale"]
    assert set(used["side"]) == {recalled["side"]} and used["game_id"].max() < recalled["game_id"][:10]


def test_an_agent_with_memory_off_recalls_and_learns_nothing(played):
    query = "SELECT count(*) FILTER (WHERE stake_cents <> sized_cents), count(*) FROM decisions WHERE agent = %s"
    assert played.conn.execute(query, [FORGETFUL.name]).fetchall() == [(0, 2 * 70 * 15)]
    assert FORGETFUL.name not in set(lesson_log.lessons(played, "live")["agent"])


def test_pgvector_and_numpy_find_the_same_neighbours_in_the_same_order(played, league):
    adviser, _ = league.play(PLAYERS)
    moment = datetime(2021, 5, 20, 15, tzinfo=UTC)
    asked = Bets(prospects(BOLD, league.board, board_traits(league.board))).where(slice(-60, None))
    stored = dict(recall_stored(played.conn, "backtest", BOLD, moment, asked))
    in_memory = dict(recall_in_memory(adviser.settled(BOLD, moment), asked))
    assert len(stored) == 60
    assert {at: (list(games), verdict) for at, (games, verdict) in in_memory.items()} == stored
    assert max(game for games, _ in stored.values() for game in games) < "2021-05-20"


def test_back_calculated_decisions_are_not_memories(played, league):
    played.conn.execute("UPDATE decisions SET back_calculated = true WHERE run = 'backtest'")
    asked = Bets(prospects(BOLD, league.board, board_traits(league.board))).where(slice(2))
    assert not list(recall_stored(played.conn, "backtest", BOLD, played.now(), asked))
    assert not len(read_bets(played.conn, "backtest", BOLD, played.now()))


def test_the_live_run_learns_nothing_from_bets_at_an_archives_open(played, league):
    asked = Bets(prospects(BOLD, league.board, board_traits(league.board))).where(slice(2))
    assert len(read_bets(played.conn, "live", BOLD, played.now()))
    played.conn.execute("UPDATE quotes SET stamp = 'morning' WHERE stamp <> 'late'")
    assert not list(recall_stored(played.conn, "live", BOLD, played.now(), asked))
    assert not len(read_bets(played.conn, "live", BOLD, played.now()))
    assert len(read_bets(played.conn, "backtest", BOLD, played.now()))


def test_later_outcomes_change_no_earlier_recall_or_lesson(league):
    turn = league.board.days[45].stop
    day, moment = league.board.turns[["game_date", "moment"]].iloc[turn - 1]
    (one, _), (other, _) = league.play(PLAYERS), league.with_other_closes_from(day).play(PLAYERS)

    def until_then(adviser):
        notes = (adviser.advice.memories, adviser.advice.recall_notes, adviser.advice.lesson_notes)
        changes = [change for change in adviser.lesson_book.changes if change.changed_at <= moment]
        return changes, *({cell: said for cell, said in kind.items() if cell[1] < turn} for kind in notes)

    assert all(until_then(one)) and until_then(one) == until_then(other)
    assert one.advice.recall_notes != other.advice.recall_notes and one.lesson_book.changes != other.lesson_book.changes


def test_a_suspended_games_close_is_not_remembered_until_its_result_is_known(league):
    results = league.results.assign(result_known_at=league.results["result_known_at"] + pd.Timedelta(days=3))
    adviser, _ = type(league)(league.board, results, league.quotes).play(PLAYERS)
    settled = adviser.settled(BOLD, datetime(2021, 4, 10, 15, tzinfo=UTC))
    assert max(settled["game_id"])[:10] == "2021-04-06"


def test_the_advice_for_an_earlier_decision_round_is_the_same_with_the_rest_of_the_season_in_the_log(played, league):
    turns = league.board.days[30]
    advice, as_played = (
        live_advice(played, PLAYERS, league.board.part(turns)),
        league.play(PLAYERS)[0].advice.part(turns),
    )
    assert (advice.recall_multiplier < 1).any()
    assert np.array_equal(advice.recall_multiplier, as_played.recall_multiplier)
    assert np.array_equal(advice.lesson_multiplier, as_played.lesson_multiplier)


def test_a_backtests_memories_and_lessons_never_reach_the_live_run_and_go_with_it(arena, roster_file, league):
    arena = arena_at(arena.conn, arena.url, roster_file)
    league.store_facts(arena.conn)
    league.log_backtest(arena, "past", PLAYERS)
    arena.conn.execute("UPDATE runs SET on_archives = true WHERE run = 'past'")
    advice = live_advice(arena, PLAYERS, league.board.part(league.board.days[-1]))
    assert not advice.lesson_notes and not advice.marked
    assert review_live(arena) == "Lessons: 0 proposed, 0 promoted, 0 retired; 0 active."

    def rows():
        tables = ("situations", "recalls", "recall_marks", "lessons", "lesson_changes", "lesson_marks")
        return [arena.conn.execute(f"SELECT FROM {table}").rowcount for table in tables]

    assert all(rows())
    arena.conn.execute("DELETE FROM runs WHERE run = 'past'")
    assert not any(rows())


def test_two_labs_at_once_do_what_one_would(played, roster_file):
    def review(_):
        with connect(played.url) as conn:
            arena = arena_at(conn, played.url, roster_file)
            owner.propose(arena, owner.read_proposal(arena, "skip long shots in May", "bold"))
            return review_live(arena)

    with ThreadPoolExecutor(3) as pool:
        said = list(pool.map(review, range(3)))
    changes = read_frame(played.conn, "SELECT lesson, stage FROM lesson_change_log WHERE run = 'live'")
    assert sum("0 proposed, 0 promoted, 0 retired" in one for one in said) >= 2
    assert not changes.duplicated().any()
    assert (lesson_log.lessons(played, "live")["proposer"] == "owner").sum() == 1


def test_a_forced_lesson_acts_at_once_even_with_memory_off_and_only_from_then(played, league):
    board = league.board.part(league.board.days[-1])
    played.settings.arena_now = board.turns["moment"][0].to_pydatetime()
    [lesson] = owner.propose(played, owner.read_proposal(played, "Forgetful Fred should halve the stake on home teams"))
    assert (live_advice(played, PLAYERS, board).lesson_multiplier[2] == 1).all()

    owner.force(played, lesson.number, "a hunch")
    multipliers = live_advice(played, PLAYERS, board).lesson_multiplier[2]
    assert set(multipliers[:, 0]) == {0.5, 1} and set(multipliers[:, 1]) == {1}
    assert (live_advice(played, PLAYERS, league.board.part(league.board.days[-2])).lesson_multiplier[2] == 1).all()
    last = lesson_log.lesson_history(played.conn, "live", lesson.number).iloc[-1]
    assert last[["stage", "changed_by", "why"]].tolist() == ["active", "owner", "Forced by the owner. a hunch"]

    played.settings.arena_now -= timedelta(days=1)
    with pytest.raises(Exception, match="later than now"):
        owner.retire(played, lesson.number)


def test_an_agent_that_bets_at_the_close_has_nothing_to_recall_or_learn_from():
    league = draw_league(7, seasons=1, days=40, blind_spot=(ROAD,), cost=0.1, windows=("morning", "late"))
    adviser, decisions = league.play([BOLD, BOLD.model_copy(update={"name": "closer", "window": "late"})])
    assert decisions.picked[1].sum() > 200
    assert np.array_equal(decisions.stake_cents[1], decisions.sized_cents[1])
    assert {lesson.agent for lesson in adviser.lesson_book.lessons.values()} == {"bold"}


def test_a_backtest_that_is_played_at_the_close_learns_nothing_and_changes_no_stake():
    league = draw_league(7, seasons=1, days=40, blind_spot=(ROAD,), cost=0.1, windows=("late",))
    adviser, decisions = league.play(PLAYERS)
    assert decisions.picked.sum() > 200 and np.array_equal(decisions.stake_cents, decisions.sized_cents)
    assert not adviser.lesson_book.lessons and not adviser.advice.marked
