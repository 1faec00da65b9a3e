"""`arena system`, on a simulated league."""

import json
from datetime import UTC, datetime

import pandas as pd
import pytest
from typer.testing import CliRunner

from agents.engine.schedule import schedule_columns
from arena.cli.app import app
from arena.context import Arena
from arena.db.connection import connect
from arena.errors import ArenaError
from arena.research.system import System, load_system_games, system_bets, try_system
from arena.settings import Settings


@pytest.fixture(scope="module")
def played(new_database, league_url):
    with connect(url := new_database(league_url)) as conn:
        conn.execute("DELETE FROM fits")
        yield Arena(Settings(database_url=url), conn, url, lambda: datetime(2025, 12, 1, tzinfo=UTC))


@pytest.fixture(scope="module")
def games(played):
    return load_system_games(played, [2025])


def test_a_system_bets_the_games_that_meet_it_at_flat_stakes_and_fits_no_model(played, games):
    result = try_system(played, games, System.read("weekday = 6", "road"))
    finals = games.results[(games.results.status == "final") & (games.results.game_date.dt.day_name() == "Saturday")]
    bets = result.bets.merge(finals[["game_id", "away_runs", "home_runs"]])
    assert len(bets) == len(result.bets) > 0.9 * len(finals)
    assert set(bets.side) == {"away"}
    won = bets.away_runs > bets.home_runs
    [row] = result.seasons.to_dict("records")
    assert (row["season"], row["won"], row["lost"]) == (2025, won.sum(), (~won).sum())
    assert row["profit"] == pytest.approx((10 * (bets.price * won - 1)).sum(), abs=0.2)
    assert (result.verdict, "at least 100 bets" in result.sentences[1]) == ("too early to tell", True)
    assert played.conn.execute("SELECT count(*) FROM fits").fetchone() == (0,)


def test_each_new_system_widens_the_verdict_and_another_spelling_is_not_new(played, games):
    first = try_system(played, games, System.read("month > 3 and price < 9", "dogs"))
    same = try_system(played, games, System.read("PRICE<9.0 AND month>3", "Underdog"))
    try_system(played, games, System.read("month > 3", "underdog"))
    after = try_system(played, games, System.read("month > 3 and price < 9", "underdog"))
    assert (same.tried, after.tried) == (first.tried, first.tried + 1)
    assert after.low < first.low < first.high < after.high


def test_with_any_side_a_game_in_which_both_clubs_meet_the_rule_is_not_bet(games):
    home, away, either = (system_bets(games, System.read("own_rating > 0", side)) for side in ("home", "away", "any"))
    assert sorted(either[0].game_id) == sorted(set(home[0].game_id) ^ set(away[0].game_id))
    assert "met the rule on both sides" in either[1][0]


@pytest.mark.parametrize(
    ("condition", "side", "market", "cause"),
    [
        ("edge > 0.02", "home", None, "uses no model"),
        ("own_streek < 0", "home", None, "Did you mean 'own_streak'"),
        ("own_streak < 0", "over", None, "a total backs no club"),
        ("", "over", "moneyline", "not a side of the moneyline"),
        ("", "any", None, "must say which side"),
        ("", "left", None, "no side 'left'"),
        ("", "home", "parlay", "no market 'parlay'"),
    ],
)
def test_a_system_that_cannot_be_played_says_why(condition, side, market, cause):
    with pytest.raises(ArenaError, match=cause):
        System.read(condition, side, market)


def test_the_astros_division_is_that_of_the_season():
    turns = pd.DataFrame({"home": "HOU", "away": ["STL", "STL", "TEX", "TEX"], "season": [2012, 2013] * 2})
    columns = schedule_columns(turns.assign(is_postseason=False, game_date=pd.Timestamp("2013-04-07")))
    assert (columns["division"].tolist(), columns["interleague"].tolist()) == ([1, 0, 0, 1], [0, 1, 1, 0])


def test_the_command_prints_a_row_a_season(played, games):
    arguments = ["system", "total_line > 8", "--side", "under", "--seasons", "2025", "--json"]
    [row] = json.loads(CliRunner().invoke(app, arguments, env={"DATABASE_URL": played.conn.info.dsn}).stdout)
    assert row["bets"] == len(system_bets(games, System.read("total_line > 8", "under"))[0]) > 0
