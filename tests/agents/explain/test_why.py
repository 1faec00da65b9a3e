"""A bet's reason names what drove it, and nothing that played no part."""

from types import SimpleNamespace

import pytest

from agents.engine.reasons import REASONS
from agents.explain.drivers import Setting, driver, net_of_each_other, weather
from agents.explain.rationales import retold
from agents.explain.skips import reason_in_words
from agents.explain.why import chooses_by_weather, why
from features.catalogue import FEATURE_NAMES
from tests.agents.boards import agent

AVERAGE = dict.fromkeys(FEATURE_NAMES, 0.0) | {"temperature_c": 23.0}
GALE_IN = {"wind_kph": 29, "wind_out_kph": -29, "wind_out_above_usual_kph": -31}


def decimal(price):
    return f"{price:.2f}"


def told(effects, measure="win", backed="home", **inputs):
    game = Setting(AVERAGE | inputs, AVERAGE, {"home": "DET", "away": "SEA"}, {"home": "Tarik Skubal"}, "Comerica Park")
    return [driver(part, effect, measure, backed, game) for part, effect in effects.items()]


def bet(**changes):
    row = {"decision": "pick", "reason": "pick", "market": "moneyline", "side": "home", "home": "DET", "away": "SEA"}
    row |= {"line": None, "book": "fanduel", "price": 2.0, "edge": 0.1}
    return SimpleNamespace(**row | {"model_probability": 0.55, "market_probability": 0.48} | changes)


def test_a_total_is_explained_by_the_pitcher_and_the_weather_that_moved_the_runs():
    effects = {"wind": -0.5, "home_starter": -0.7, "away_lineup": -0.2, "home_bullpen": -0.01, "park": 0.3}
    drivers = told(effects, "runs", home_starter_strikeouts=0.1, away_lineup_strikeouts=0.03, park_runs=0.3, **GALE_IN)
    assert why(agent(market="total"), bet(market="total", side="under"), drivers) == (
        "Tarik Skubal (DET) against a lineup that strikes out a lot; a wind of 18 mph blowing in."
    )


def test_an_underdog_is_backed_in_spite_of_what_is_against_it():
    drivers = told(
        {"home_tiredness": 0.01, "home_starter": -0.06},
        backed="away",
        home_bullpen_tired_share=0.3,
        home_starter_runs=-1,
    )
    assert why(agent(), bet(side="away"), drivers) == (
        "The tired Tigers bullpen. "
        "The model likes the bet at this price, in spite of strong pitching from Tarik Skubal (DET)."
    )


@pytest.mark.parametrize(
    ("part", "effect", "inputs"),
    [
        ("home_starter", -0.3, {"home_starter_walks": 0.05}),  # wildness does not lower the runs
        ("away_starter", -0.3, {"away_starter_runs": -1, "away_starter_unknown": 1}),
        ("wind", 0.3, GALE_IN),
        ("wind", -0.3, GALE_IN | {"wind_out_above_usual_kph": 0}),  # the park's usual wind, for want of a forecast
        ("temperature", -0.3, {"temperature_c": 22, "roof_closed": 1}),
    ],
)
def test_words_that_the_inputs_do_not_bear_out_are_not_given(part, effect, inputs):
    drivers = told({part: effect}, "runs", **inputs)
    side = "over" if effect > 0 else "under"
    assert why(agent(market="total"), bet(market="total", side=side), drivers).startswith("No one thing stands out")


@pytest.mark.parametrize(
    ("player", "row", "words"),
    [
        (
            agent(trust="learned", shopping=True),
            bet(model_probability=0.52, market_probability=0.52),
            "FanDuel pays 2.00, where the market's prices make 1.92 fair.",
        ),
        (agent(forecaster="market"), bet(), "FanDuel pays 2.00, where the other books' prices make 1.82 fair."),
        (
            agent().model_copy(update={"forecaster": "mine"}),
            bet(),
            "Its forecaster, mine, gives this a better chance than the market does.",
        ),
        (agent(outside=True), bet(), ""),
        (agent(), bet(decision="skip"), ""),
    ],
)
def test_an_agent_that_did_not_heed_the_shared_model_cites_none_of_its_inputs(player, row, words):
    assert why(player, row, told({"home_starter": 0.05}, home_starter_runs=-1), decimal) == words


@pytest.mark.parametrize(
    ("inputs", "ending"),
    [
        (GALE_IN, "The weather: 73 °F, with a wind of 18 mph blowing in."),
        (GALE_IN | {"wind_out_kph": 2}, "18 mph blowing across the field."),
        ({"wind_kph": 12}, "With no weather forecast, it counted on what is usual there for the date, about 73 °F."),
        (GALE_IN | {"roof_closed": 1}, "The roof was closed against the weather."),
    ],
)
def test_an_agent_that_chooses_games_by_the_weather_says_what_it_was(inputs, ending):
    assert chooses_by_weather(agent(filter="wind_out > 5")) and not chooses_by_weather(agent(filter="night"))
    assert why(agent(), bet(), [weather(Setting(AVERAGE | inputs, AVERAGE, {}, {}, ""))]).endswith(ending)


def test_what_both_clubs_have_alike_is_no_reason_to_back_either():
    effects = {"home_lineup": 0.05, "away_lineup": -0.04, "home_starter": 0.05, "away_starter": -0.04, "park": 0.01}
    assert net_of_each_other(effects) == pytest.approx(effects | {"home_lineup": 0.01, "away_lineup": 0})


def test_a_logged_rationale_is_retold_in_todays_words_and_the_readers_odds():
    logged = (
        "Model 55.0%, market 48.0% on the Tigers at +100; flat stake, $10. Most in their favour: rating. Note +100."
    )
    assert retold(agent(), bet(rationale=logged), decimal) == (
        "Own view 55.0%, market 48.0% on the Tigers at 2.00; flat stake, $10. Note +100."
    )
    passed = bet(reason="price_range", rationale="Model 55.0% on the Tigers at +100. Passed: no shorter than +150.")
    assert retold(agent(min_price=2.5), passed, decimal).endswith("Passed: it takes prices no shorter than 2.50.")


def test_no_reason_shows_as_its_code():
    assert [code for code in REASONS if "_" in reason_in_words(code)] == []
    assert reason_in_words("price_in_play") == "price from after first pitch"
