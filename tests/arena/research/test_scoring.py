"""`arena model eval` and `arena features`, on a simulated league."""

import io
import json
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss, log_loss

from arena.context import Arena
from arena.db.connection import connect
from arena.demo.league import simulate_league
from arena.demo.store import store_league
from arena.errors import ArenaError
from arena.forecasts.export import feature_table
from arena.forecasts.inputs import season_features
from arena.forecasts.walk_forward import season_forecasts
from arena.reports.forecasts import beside
from arena.research.scoring import evaluate, forecast_games
from arena.settings import Settings
from features.catalogue import FEATURE_NAMES

NOW = datetime(2025, 12, 1, tzinfo=UTC)


@pytest.fixture(scope="module")
def league():
    return simulate_league(seed=0, seasons=(2023, 2024), days=60, clubs=12)


@pytest.fixture(scope="module")
def played(new_database, league):
    """An arena that holds the league. No test changes it."""
    with connect(url := new_database()) as conn:
        store_league(conn, league, NOW)
        yield Arena(Settings(database_url=url), conn, url, lambda: NOW)


@pytest.fixture(scope="module")
def games(played, league):
    """2024's finished games, with the truth and the morning's forecast."""
    forecasts = season_forecasts(played, 2024).query("window == 'morning'")
    finals = league.games.query("status == 'final'")
    games = finals.merge(forecasts[["game_id", "home_win_probability", "expected_total"]]).set_index("game_id")
    return games.assign(home_won=games["home_runs"] > games["away_runs"])


def test_the_model_the_open_and_the_close_are_scored_as_scikit_learn_scores_them(played, league, games):
    scores = {(s.question, s.forecaster): s for s in evaluate(played, forecast_games(played, [2024], "morning")).scores}
    quotes = league.quotes.query("market == 'moneyline'").sort_values("known_at")
    quotes["chance"] = (1 / quotes["first_price"]) / (1 / quotes["first_price"] + 1 / quotes["second_price"])
    by_book = quotes.groupby(["game_id", "book"])["chance"]
    rivals = {"open": by_book.first().groupby("game_id").mean(), "close": by_book.last().groupby("game_id").mean()}
    for name, chances in (rivals | {"model": games["home_win_probability"]}).items():
        score = scores["home wins", name]
        assert score.games == len(games)
        assert score.log_loss == pytest.approx(log_loss(games["home_won"], chances[games.index]))
        assert score.brier == pytest.approx(brier_score_loss(games["home_won"], chances[games.index]))

    total, margin = games["home_runs"] + games["away_runs"], games["home_runs"] - games["away_runs"]
    assert scores["total runs", "model"].rmse == pytest.approx(np.sqrt(((total - games["expected_total"]) ** 2).mean()))
    for question, happened in {
        "over 8.5": total > 8,
        "home covers −1.5": margin > 1,
        "home covers +1.5": margin > -2,
    }.items():
        assert scores[question, "constant"].brier == pytest.approx(happened.mean() * (1 - happened.mean()))
        assert abs(scores[question, "model"].bias) < 3 * scores[question, "model"].bias_error
    assert scores["over the closing total", "close"].games < len(games)  # pushes are set aside


def test_one_past_season_is_enough_to_find_some_of_the_true_strengths(games):
    assert games["home_win_probability"].corr(games["true_home_win"]) > 0.4


def test_somebody_elses_forecasts_narrow_everybodys_games(played, games, cli, tmp_path):
    some = games.iloc[:100].reset_index()
    theirs = some[["game_date", "home", "away"]].assign(home_win_probability=some["true_home_win"])
    theirs.to_csv(tmp_path / "oracle.csv", index=False)
    done = cli(
        "model", "eval", "--seasons", 2024, "--against", tmp_path / "oracle.csv", "--json", DATABASE_URL=played.url
    )
    rows = {row["forecaster"]: row for row in json.loads(done.stdout) if row["question"] == "home wins"}
    assert {name: row["games"] for name, row in rows.items()} == dict.fromkeys(
        ["model", "open", "close", "file oracle.csv", "constant"], 100
    )
    ours, oracle = (log_loss(some["home_won"], some[name]) for name in ("home_win_probability", "true_home_win"))
    assert rows["file oracle.csv"]["log_loss_gap"] == pytest.approx(ours - oracle)
    assert "100 of 100 finished games" in done.stderr and rows["file oracle.csv"]["verdict"] == "too few games"


def test_people_see_each_gap_with_its_error(played, cli):
    lines = cli("model", "eval", "--seasons", 2024, DATABASE_URL=played.url).stdout.splitlines()
    assert next(line for line in lines if line.strip().startswith("close ")).count("±") == 5


def test_a_season_with_no_prices_is_scored_against_the_constant(played):
    with played.conn.transaction(force_rollback=True):
        played.conn.execute("DELETE FROM quotes")
        evaluation = evaluate(played, forecast_games(played, [2024], "late"))
    assert {score.forecaster for score in evaluation.scores} == {"model", "constant"}
    assert evaluation.bands.groupby("question")["games"].sum().nunique() == 1


def test_what_cannot_be_scored_says_why(played):
    with pytest.raises(ArenaError, match=r"No finished game of 2019 is loaded. Run `arena fetch --seasons 2019`"):
        forecast_games(played, [2019], "morning")
    with pytest.raises(ArenaError, match="no forecast in 2023: it needs 300 earlier games"):
        forecast_games(played, [2023], "morning")
    old = pd.DataFrame({"home_win_probability": {"2019-04-01-BOS-NYY-1": 0.5}})
    with pytest.raises(ArenaError, match=r"old forecasts no finished game"):
        evaluate(played, beside(forecast_games(played, [2024], "morning"), old), "old")


def test_features_are_exported_a_row_a_game_and_read_back_exactly(played, games, cli):
    done = cli("features", "--seasons", "2024-2025", "--window", "late", "--csv", DATABASE_URL=played.url)
    table = pd.read_csv(io.StringIO(done.stdout), index_col="game_id")
    built = season_features(played, 2024).query("window == 'late'").set_index("game_id")
    assert sorted(table.index) == sorted(games.index)
    assert table[FEATURE_NAMES].astype("float32").equals(built.loc[table.index, FEATURE_NAMES])
    assert "No finished game of 2025" in done.stderr


def test_many_seasons_are_shared_between_two_processes_and_none_is_lost(arena):
    league = simulate_league(seed=1, seasons=range(2019, 2025), days=3, clubs=4)
    store_league(arena.conn, league, NOW)
    table = feature_table(arena, range(2019, 2025), "morning")
    assert sorted(table["game_id"]) == sorted(league.games.query("status == 'final'")["game_id"])


def test_the_list_explains_every_feature_with_no_database(cli):
    listed = json.loads(cli("features", "--list", "--json", DATABASE_URL="postgresql://127.0.0.1:9/none").stdout)
    assert [feature["name"] for feature in listed if feature["meaning"]] == FEATURE_NAMES
    assert "Give one of --seasons" in cli("features").stderr
