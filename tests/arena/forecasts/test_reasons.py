"""Reasons for bets that were logged, and the cut-offs of words such as "tired", against real seasons."""

import re
from collections import Counter
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

from agents.conditions import holds
from agents.engine.columns import game_columns
from agents.explain.drivers import TRAITS
from arena.db.connection import connect
from arena.forecasts.reasons import drivers_of, reasons, rules_of
from arena.mcp import observe
from arena.run.day import notices
from features.catalogue import FEATURE_NAMES
from memory.frames import read_frame
from memory.lessons.segments import SEGMENTS
from memory.recall.situations import SCALES, TRAITS_SQL, situation_vectors
from tests.league import at

DEGREES = "strong|weak|tired|fresh|rating|team|form|slump|park"


@pytest.fixture
def real(backtested_url):
    with connect(backtested_url) as conn:
        yield conn


def stored_traits(conn):
    rows = read_frame(conn, f"SELECT situation, {TRAITS_SQL} FROM situations ORDER BY run, game_id, decision_window")
    return rows["situation"], {name: rows[name].to_numpy(np.float32) for name in rows.columns[1:]}


@pytest.mark.starts_from("first_morning_url")
def test_a_notice_gives_the_reason_that_mcp_does(arena):
    at(arena, 0)
    told = {row["why"] for row in observe.decisions(at(arena, 0), decision="pick", limit=500).rows}
    said = {notice.text.partition(". Why: ")[2] for notice in notices._picks(arena)}
    assert said and "" not in said and said <= told


def test_real_reasons_are_varied_and_name_pitchers_and_weather(real):
    query = """SELECT * FROM decision_log WHERE run = 'backtest' AND decision = 'pick'
               AND agent IN ('steady_eddie', 'weatherman') AND game_date BETWEEN '2019-04-01' AND '2019-04-21'"""
    picks = read_frame(real, query)
    said = pd.Series(reasons(real, "backtest", picks))
    on_totals = picks["agent"] == "weatherman"
    assert sum(count for _, count in Counter(said).most_common(4)) < 0.2 * len(said)
    assert said.str.contains(r"\w \([A-Z]{2,3}\)").mean() > 0.4
    assert said[on_totals].str.contains("wind|weather").all()
    assert not said[~on_totals].str.contains("wind|weather|Field|Park").any()


def test_the_parts_effects_add_up_to_the_forecasts_distance_from_an_average_games(real):
    query = """SELECT d.*, home_win_probability, expected_total FROM decision_log d
               JOIN prediction_log USING (run, game_id, decision_window) WHERE run = 'backtest' AND agent = %s
               AND game_date BETWEEN '2019-06-07' AND '2019-06-09' AND side IS NOT NULL"""
    for agent in ("steady_eddie", "weatherman"):
        rows = read_frame(real, query, [agent])
        moved = [sum(it.effect for it in its) for its in drivers_of(real, "backtest", rows, rules_of(real, rows))]
        if agent == "weatherman":
            assert (rows["expected_total"] - moved).std() < 0.2 < 0.6 < rows["expected_total"].std()
        else:
            average = rows["home_win_probability"] - np.where(rows["side"] == "home", 1, -1) * moved
            assert average.between(0.48, 0.6).all() and rows["home_win_probability"].std() > 0.07


def test_a_word_of_degree_marks_off_about_a_fifth_of_games(real):
    _, traits = stored_traits(real)
    columns = game_columns(traits, np.array([[0], [1]]))
    shares = {
        kind.words: holds(condition, columns.get).mean()
        for condition, kind in SEGMENTS.items()
        if re.search(DEGREES, kind.words)
    }
    assert len(shares) > 25 and {words: share for words, share in shares.items() if not 0.13 < share < 0.3} == {}

    stored = real.execute("SELECT inputs FROM predictions WHERE run = 'backtest' AND decision_window = 'morning'")
    inputs = pd.DataFrame([row for (row,) in stored], columns=FEATURE_NAMES)
    for trait in (trait for its in TRAITS.values() for trait in its):
        values = inputs.filter(regex=f"^(home_|away_)?{trait.feature}$").to_numpy()
        out = (values - values.mean()) / trait.spread
        assert 0.1 < ((np.abs(out) >= 1).mean() / 2 if trait.low else (out >= 1).mean()) < 0.28, trait.feature


def test_recalls_scales_suit_real_games(real):
    steps = situation_vectors(stored_traits(real)[1]) / 16
    for name, column in zip(SCALES, steps.T, strict=True):
        assert abs(column.mean()) < 0.7 and (0.6 < column.std() < 2 or name == "temperature"), name


@pytest.mark.starts_from("three_days_url")
def test_situations_stored_on_the_earlier_scale_are_brought_to_todays(conn):
    today, _ = stored_traits(conn)
    conn.execute(
        "UPDATE situations SET situation = ((situation::real[])[1:6] || '{99,99}'::real[] || (situation::real[])[9:])"
    )
    conn.execute((files("arena.db") / "migrations/029_tired_bullpens.sql").read_bytes())
    assert today.nunique() > 10 and stored_traits(conn)[0].equals(today)


def test_a_bet_on_one_pitcher_or_club_is_explained_by_what_bears_on_it(real):
    game = "2019-09-24-HOU-SEA-1"  # Gerrit Cole against a lineup that struck out a lot
    row = read_frame(real, "SELECT * FROM decision_log WHERE game_id = %s AND agent = 'steady_eddie' LIMIT 1", [game])
    [(cole,)] = real.execute("SELECT player FROM players WHERE name = 'Gerrit Cole'")
    bet = row.assign(decision="pick", model_probability=0.55, market_probability=0.5, price=1.9)
    strikeouts = bet.assign(market="strikeouts", subject=cole, side="over")
    mariners_runs = bet.assign(market="team_total", subject="SEA", side="under")
    for said in reasons(real, row["run"][0], pd.concat([strikeouts, mariners_runs])):
        assert said.startswith("Gerrit Cole (HOU)") and "Astros lineup" not in said
