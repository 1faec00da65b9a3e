from datetime import timedelta

import pytest

from arena.db.connection import connect
from arena.run.settlement import settle
from tests.conftest import rehearsal
from tests.league import at, log, play_morning, todays_games

pytestmark = pytest.mark.starts_from("staked_url")


@pytest.fixture(scope="module")
def staked_url(new_database, league_url):
    url = new_database(league_url)
    with connect(url) as conn:
        arena = at(rehearsal(conn, url), 0)
        game_id = todays_games(arena)[0]
        conn.execute(
            """UPDATE quotes SET first_price = CASE WHEN known_at <= %s THEN 2.5 ELSE 1.9 END,
                                 second_price = CASE WHEN known_at <= %s THEN 1.6 ELSE 1.9 END
               WHERE game_id = %s AND market = 'moneyline'""",
            [arena.now(), arena.now(), game_id],
        )
        play_morning(arena, 0)
        end(arena, game_id, "home_runs = 5, away_runs = 2")
    return url


@pytest.fixture
def game(arena):
    """A game on which the `home` control has staked $1 at +150."""
    return todays_games(at(arena, 0))[0]


def end(arena, game_id, how):
    arena.conn.execute(f"UPDATE games SET {how} WHERE game_id = %s", [game_id])


def home_bet(arena, game_id):
    return log(arena, f"agent = 'home' AND game_id = '{game_id}'").iloc[0]


def test_a_bet_stays_open_until_its_result_is_known_and_is_then_scored_against_the_close(arena, game):
    assert settle(at(arena, 0, hours=12)) == "Nothing to settle."
    settle(at(arena, 1))
    bet = home_bet(arena, game)
    assert (bet.outcome, bet.profit, bet.profit_at_close) == ("won", 1.5, 0.9)
    assert (bet.closing_probability, bet.clv) == pytest.approx((0.5, 0.25))
    assert settle(arena) == "Nothing to settle."


def test_a_skip_is_scored_by_the_bet_that_it_passed_on(arena, game):
    settle(at(arena, 1))
    skips = log(arena, f"decision = 'skip' AND market = 'moneyline' AND game_id = '{game}'")
    assert len(skips) > 0
    assert (skips.outcome == skips.side.map({"home": "won", "away": "lost"})).all()
    assert (skips.profit == 0).all()
    assert skips.clv.tolist() == pytest.approx((skips.price * 0.5 - 1).tolist())


def test_a_corrected_score_adds_a_correction_and_leaves_the_first_outcome(arena, game):
    settle(at(arena, 1))
    end(arena, game, "home_runs = 1")
    assert "corrected" in settle(at(arena, 2))
    assert home_bet(arena, game)[["outcome", "profit"]].tolist() == ["lost", -1.0]
    first = arena.conn.execute("SELECT outcome FROM decisions WHERE agent = 'home' AND game_id = %s", [game])
    assert first.fetchall() == [("won",)]
    assert settle(arena) == "Nothing to settle."


def test_a_postponed_games_bets_are_void_and_have_no_close(arena, game):
    end(arena, game, "status = 'postponed', home_runs = NULL, away_runs = NULL, ended_on = NULL")
    settle(at(arena, 1))
    assert home_bet(arena, game)[["outcome", "profit"]].tolist() == ["void", 0.0]
    assert log(arena, f"game_id = '{game}'").clv.isna().all()


def test_a_suspended_game_stays_open_until_it_ends(arena, game):
    end(arena, game, "ended_on = game_date + 1")
    settle(at(arena, 1))
    assert log(arena, f"game_id = '{game}'").outcome.isna().all()
    settle(at(arena, 2))
    assert home_bet(arena, game).outcome == "won"


def test_a_bet_stands_when_a_starter_changes_and_the_log_says_so(arena, game):
    arena.conn.execute("DELETE FROM pitching_lines WHERE game_id = %s", [game])
    arena.conn.execute(
        "INSERT INTO starters VALUES (%s, false, 'somebody', %s, 'fetched')", [game, arena.now() + timedelta(hours=1)]
    )
    settle(at(arena, 1))
    assert home_bet(arena, game)[["outcome", "starter_changed"]].tolist() == ["won", True]
    assert not log(arena, "agent = 'home'").starter_changed.all()
