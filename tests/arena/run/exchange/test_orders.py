"""The exchange on the simulated league's first morning."""

from dataclasses import replace
from datetime import timedelta
from functools import cache

import psycopg
import pytest

from arena.errors import ArenaError
from arena.ingest.articles import add_articles
from arena.reports.audit.regrade import audit_log
from arena.reports.slate import read_slate
from arena.roster.entrants import find_agent
from arena.roster.invites import invite, revoke
from arena.roster.pauses import pause, resume
from arena.run.day.decision_round import decide_round
from arena.run.day.hand_picks import HandPick, forecast_turns, place_picks
from arena.run.day.looks import decide_at_look
from arena.run.exchange.members import Asked, post_order
from arena.run.exchange.orders import close_exchange, listed, open_exchange
from arena.run.settlement import settle
from dashboard.screens import today
from dashboard.visit import Visit
from memory.frames import read_frame
from news.sources.articles import Article
from tests.arena.run.test_own_turns import Game
from tests.league import at, log, play_late, play_morning, todays_games

pytestmark = pytest.mark.starts_from("league_url")


@pytest.fixture
def post(arena, monkeypatch):
    """Posts for a member, on the day's game of that number, and gives the order as it then stands."""
    for name in ("ada", "bo", "cy"):
        invite(at(arena, 0), name)
    open_exchange(arena)
    # Forecasting is most of an order's cost, so it is done again only when the clock or the news has changed.
    known = cache(lambda game_id, window, *_: forecast_turns(arena, [game_id], window))

    def turns(_, game_ids, window):
        return known(*game_ids, window, arena.now(), arena.conn.execute("SELECT FROM articles").rowcount)

    monkeypatch.setattr("arena.run.exchange.members.forecast_turns", turns)

    def post(name, side, dollars, limit_price=1.3, game=0, **more):
        member = replace(arena, caller=name)
        post_order(member, Asked(todays_games(arena)[game], side, dollars * 100, limit_price, **more))
        return listed(member).iloc[-1]

    return post


def failed_checks(arena):
    return {finding.check for finding in audit_log(arena.conn) if finding.differences}


def test_orders_fill_in_part_lapse_and_add_up_to_zero_through_a_corrected_score(arena, post):
    post("ada", "home", 50, market="run_line")
    fills = [post(name, "away", 5, market="run_line") for name in ("bo", "cy")]
    assert [(it.matched, it.status) for it in fills] == [(5, "matched")] * 2
    hers = listed(arena).iloc[0]
    assert (hers.status, hers.line) == ("open", -fills[0].line)
    assert hers.matched == pytest.approx(sum(5 * (it.price - 1) for it in fills))
    assert listed(at(arena, 0, 12)).iloc[0].status == "lapsed"
    with pytest.raises(ArenaError, match="has started"):
        post("bo", "away", 5)

    for home, away, won in [(9, 0, 10), (0, 9, -hers.matched)]:
        arena.conn.execute(
            "UPDATE games SET (home_runs, away_runs) = (%s, %s) WHERE game_id = %s", [home, away, hers.game_id]
        )
        settle(at(arena, 1))
        profits = log(arena, run="exchange").groupby("agent")["profit"].sum()
        assert (profits["ada"], profits.sum()) == pytest.approx((won, 0))
        assert failed_checks(arena) == set() and log(arena).empty

    with pytest.raises(psycopg.errors.RaiseException):
        arena.conn.execute("DELETE FROM decisions WHERE agent = 'bo'")
    arena.conn.execute("SET session_replication_role = replica")
    arena.conn.execute("UPDATE corrections SET profit_cents = profit_cents + 1 WHERE agent = 'bo'")
    arena.conn.execute("UPDATE exchange_orders SET limit_price = 14 WHERE agent = 'cy'")
    assert failed_checks(arena) > {"The exchange's profits add up to zero", "Each matched bet kept to its order"}


def test_rails_refuse_an_order_and_keep_a_waiting_one_from_being_matched(arena, post):
    post("ada", "home", 45)
    for why, order in [
        (r"stake_cap.*most is \$5.00", ("ada", "home", 6)),
        ("edge_too_large", ("bo", "home", 5, 9.0)),
        ("sides are home and away", ("bo", "over", 5)),
    ]:
        with pytest.raises(ArenaError, match=why):
            post(*order)
    assert post("ada", "away", 5).matched == 0
    pause(arena, "ada")
    assert post("bo", "away", 5).matched == 0
    resume(arena)
    revoke(arena, "ada")
    assert post("bo", "away", 5).matched == post("bo", "away", 5).matched == 0
    with pytest.raises(ArenaError, match="3 orders"):
        post("bo", "away", 5)
    invite(arena, "ada")
    assert listed(replace(arena, caller="ada"))["limit_price"].isna().all()
    assert close_exchange(arena) == 3
    with pytest.raises(ArenaError, match="closed"):
        post("cy", "home", 5)


def test_news_that_breaks_after_an_order_stops_its_match(arena, post):
    game_id = post("ada", "home", 20).game_id
    [(starter, club)] = arena.conn.execute(
        """SELECT name, home FROM starters JOIN players USING (player) JOIN games USING (game_id)
           WHERE game_id = %s AND is_home ORDER BY known_at LIMIT 1""",
        [game_id],
    )
    title = f"{starter}: Scratched from Tuesday's start"
    add_articles(arena, [Article(title, f"{starter} was scratched with a sore elbow.", arena.now(), club=club)])
    assert post("bo", "away", 5).matched == 0 and set(listed(arena)["status"]) == {"open"}
    with pytest.raises(ArenaError, match="news_veto"):
        post("cy", "home", 5)


def test_the_arenas_own_agents_post_from_their_own_probabilities(arena, post):
    play_morning(arena, 0)
    orders = read_frame(arena.conn, "SELECT * FROM exchange_orders")
    live = log(arena, "side IS NOT NULL").merge(orders, on=["agent", "game_id", "side"])
    further = live["limit_price"] * live["model_probability"] - 1 - 0.02
    further = further[live["agent"] == "steady_eddie"]
    assert further.between(0, 0.04).all() and further.round(9).nunique() == len(further) > 1
    assert not {"last_call", "home", "random", "ada"} & set(orders["agent"])
    assert set(orders.loc[orders["agent"] == "weatherman", "side"]) == {"over", "under"}
    assert post("ada", "home", 50).matched > 0

    play_late(arena)
    settle(at(arena, 1))
    bets = log(arena, run="exchange")
    assert bets["profit"].sum() == pytest.approx(0) and bets[["model_probability", "edge"]].isna().all(axis=None)
    assert bets[bets["agent"] == "steady_eddie"].groupby(["game_id", "side"])["stake"].sum().le(10.001).all()
    assert failed_checks(arena) == set()


def test_a_prop_is_matched_with_a_challenger_and_a_members_pick_takes_no_look_from_it(arena, post):
    game = Game(arena)
    game.hang({1: 2.1})
    arena.settings.arena_now = game.looks[0]
    decide_round(arena, [game.id], "morning", looks_follow=True)
    assert {"old_school", "long_memory", "punchout"} <= set(listed(arena)["agent"])
    prop = {"game": todays_games(arena).index(game.id), "market": "strikeouts", "subject": game.ace}
    order = post("ada", "over", 5, **prop)
    assert (order.matched, order.line) == (5, 4.5)

    arena.settings.arena_now = game.looks[1]
    pick = HandPick(game_id=game.id, side="over", market="strikeouts", subject=game.other)
    place_picks(replace(arena, caller="bo"), find_agent(arena, "bo"), [pick])
    decide_at_look(arena)
    assert game.decided("live").loc[game.ace, "price"] == 2.1

    settle(at(arena, 1))
    profits = log(arena, "market = 'strikeouts'", "exchange").set_index("agent")["profit"]
    won = 5 * (order.price - 1) if game.struck_out > 4 else -5
    assert profits.to_dict() == pytest.approx({"ada": won, "punchout": -won}) and failed_checks(arena) == set()


def test_a_waiting_order_ends_once_the_market_has_moved_or_the_starter_has_changed(arena, post):
    game_id = todays_games(arena)[0]
    decide_round(arena, [game_id], "morning")
    post("ada", "home", 5, 2.0, market="run_line")
    arena.conn.execute("UPDATE exchange_orders SET market_probability = market_probability + 0.011")
    assert post("bo", "away", 5).matched == 0 and "market moved" in set(listed(arena)["status"])

    changed_at = arena.now() + timedelta(minutes=1)
    arena.conn.execute(
        """INSERT INTO starters SELECT (jsonb_populate_record(s, jsonb_build_object('known_at', %s::timestamptz,
               'player', (SELECT min(player) FROM starters WHERE game_id < '2025')))).*
           FROM starters s WHERE game_id = %s AND is_home ORDER BY known_at LIMIT 1""",
        [changed_at, game_id],
    )
    arena.settings.arena_now = changed_at + timedelta(minutes=1)
    fresh = "UPDATE quotes SET known_at = %(now)s, quoted_at = %(now)s WHERE game_id = %(game)s AND known_at < %(now)s"
    arena.conn.execute(fresh, {"now": arena.now(), "game": game_id})
    assert post("cy", "away", 5, market="run_line").matched == 0
    assert listed(replace(arena, caller="ada"))["status"].tolist() == ["starter changed"]


def test_the_today_page_speaks_of_matched_bets_and_not_of_skips(arena, post):
    post("ada", "home", 5), post("bo", "away", 5)
    slate, visit = read_slate(arena.conn, "exchange", arena.today(), arena.now(), "simbook"), Visit(arena, True, "")
    cards = [today._picks(visit, "exchange", bets, {}) for bets in (slate.decisions, slate.decisions[:0])]
    assert "ada" in cards[0] and "skips" not in cards[0] and "No matched bet" in cards[1]
