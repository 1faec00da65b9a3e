import numpy as np
import pandas as pd
import pytest

from arena.demo.league import simulate_league
from arena.demo.store import store_league
from arena.facts.reader import read_facts, read_quotes
from models.markets.consensus import is_sane
from models.markets.prices import devig, vig


@pytest.fixture(scope="module")
def league():
    return simulate_league(seed=1, days=150, clubs=30, news_days=10)


@pytest.fixture(scope="module")
def finals(league):
    return league.games[league.games["status"] == "final"].set_index("game_id")


def test_the_same_seed_gives_the_same_league_and_another_seed_another():
    first, again, other = (simulate_league(seed, days=3, clubs=4, news_days=2) for seed in (5, 5, 6))
    for table in ("games", "batting", "quotes", "players"):
        pd.testing.assert_frame_equal(getattr(first, table), getattr(again, table))
    assert first.articles == again.articles
    assert not first.batting.equals(other.batting)


def test_box_scores_add_up_to_the_score_and_to_each_other(league, finals):
    pitched = league.pitching.groupby(["is_home", "game_id"]).sum(numeric_only=True)
    batted = league.batting.groupby(["is_home", "game_id"]).sum(numeric_only=True)
    assert (pitched.loc[True, "runs"].reindex(finals.index) == finals["away_runs"]).all()
    assert (pitched.loc[True, "outs"].reindex(finals.index) == 3 * finals["innings"]).all()
    assert (pitched.loc[False, "batters_faced"] == batted.loc[True, "plate_appearances"]).all()
    assert (pitched.loc[False, "hits"] == batted.loc[True, "hits"]).all()
    assert (finals["home_runs"] != finals["away_runs"]).all()


def test_the_true_strengths_are_the_ones_that_games_are_played_by(finals):
    for _, third in finals.groupby(pd.qcut(finals["true_home_win"], 3)):
        assert (third["home_runs"] > third["away_runs"]).mean() == pytest.approx(
            third["true_home_win"].mean(), abs=0.03
        )
    for _, third in finals.groupby(pd.qcut(finals["true_total"], 3)):
        assert (third["home_runs"] + third["away_runs"]).mean() == pytest.approx(third["true_total"].mean(), abs=0.3)


def test_the_bookmakers_keep_a_vig_and_get_closer_to_the_truth_through_the_day(league, finals):
    quotes = league.quotes
    assert is_sane(quotes).all()
    assert vig(quotes["first_price"], quotes["second_price"]).between(0.035, 0.055).all()
    moneylines = quotes[quotes["market"] == "moneyline"].join(finals, on="game_id", how="inner")
    errors = (devig(moneylines["first_price"], moneylines["second_price"]) - moneylines["true_home_win"]).abs()
    is_morning = moneylines["known_at"] == moneylines["morning_at"]
    assert 0.005 < errors[~is_morning].mean() < errors[is_morning].mean() < 0.02


def test_news_is_mostly_noise_and_says_that_it_is_simulated(league):
    assert 0.02 < np.mean(["Scratched" in article.title for article in league.articles]) < 0.25
    assert all("Made up" in article.summary for article in league.articles)
    assert league.players["name"].is_unique


def test_a_stored_league_holds_nothing_from_after_the_moment_and_can_move_on(conn):
    league = simulate_league(seasons=(2024, 2025), days=4, clubs=4)
    far_future = pd.Timestamp("2100-01-01T00:00Z")
    for day, games_over in [("2025-04-02", 8 + 2), ("2025-04-04", 8 + 6)]:
        moment = pd.Timestamp(f"{day}T15:00Z")
        store_league(conn, league, moment)
        facts = read_facts(conn, [2024, 2025], far_future)
        assert (len(facts.games), (facts.games["status"] != "scheduled").sum()) == (16, games_over)
        assert set(facts.pitching["game_id"]) == set(facts.games.loc[facts.games["status"] == "final", "game_id"])
        assert read_quotes(conn, far_future, seasons=[2025])["known_at"].max() == moment
