import numpy as np
import pandas as pd
import pytest

from models.markets.belief import believe, brier
from models.markets.price_record import market_looks, price_record
from models.markets.trust import PRIOR_TRUST, learned_trust
from tests.models.markets.quoting import quote, turn

OPENING_DAY = pd.Timestamp("2020-01-01T15:00Z").as_unit("us")


def season(games, *, trust=0.5, follows=0.4, noise=0.02, stamp="morning", seed=0):
    """A price record of 50 games a day, in which the truth and the close lie part of the way to the model."""
    random = np.random.default_rng(seed)
    market, gap = random.uniform(0.4, 0.65, games), random.normal(0, 0.08, games).clip(-0.25, 0.25)
    moment = OPENING_DAY + pd.to_timedelta(np.arange(games) // 50, "D").as_unit("us")
    turns = pd.DataFrame(
        {
            "game_id": np.arange(games).astype(str),
            "window": "morning",
            "moment": moment,
            "starts_at": moment + pd.Timedelta(hours=8),
            "result_known_at": moment + pd.Timedelta(hours=19),
            "home": random.choice(list("ABCDE"), games),
            "away": random.choice(list("FGHIJ"), games),
            "scheduled_innings": 9,
            "home_win_probability": market + gap,
            "expected_total": 9.0,
            "home_runs": np.where(random.random(games) < market + trust * gap, 5, 3),
            "away_runs": 4,
            "is_shortened": False,
        }
    )

    def quoted(probability, known_at, stamp):
        prices = {"first_price": 0.97 / probability, "second_price": 0.97 / (1 - probability)}
        same = {"book": "b", "market": "moneyline", "line": np.nan, "stamp": stamp}
        return turns[["game_id"]].assign(known_at=known_at, quoted_at=known_at, **prices, **same)

    close = market + follows * gap + random.normal(0, noise, games)
    late = turns["starts_at"] - pd.Timedelta(minutes=15)
    return price_record(turns, pd.concat([quoted(market, moment, stamp), quoted(close, late, "late")]))


def test_a_record_holds_each_markets_result_at_its_line_and_leaves_out_a_push():
    quotes = [
        quote("b", 1.8, 2.1),
        quote("b", 1.7, 2.2, "22:45"),
        quote("b", 2.4, 1.6, market="run_line", line=-1.5),
        quote("b", 1.9, 1.9, market="total", line=9.0),
    ]
    [row] = price_record(turn(home_runs=5, away_runs=4, is_shortened=False), pd.DataFrame(quotes)).itertuples()
    assert (row.won_moneyline, row.won_run_line, row.model_moneyline) == (1, 0, 0.6)
    assert (row.market_moneyline, row.market_run_line, row.home_close) == pytest.approx((2.1 / 3.9, 0.4, 2.2 / 3.9))
    assert np.isnan(row.won_total)


def test_an_impossible_price_teaches_nothing():
    record = price_record(turn(home_runs=5, away_runs=4, is_shortened=False), pd.DataFrame([quote("b", 3.0, 3.0)]))
    assert record[["home_price_probability", "won_moneyline"]].isna().all(axis=None)


@pytest.mark.parametrize("trust", [0.0, 0.8])
def test_trust_starts_at_the_prior_and_finds_the_true_weight(trust):
    record = season(12_000, trust=trust)
    learned = learned_trust(record, record, "moneyline").trust
    assert learned[:50] == pytest.approx(PRIOR_TRUST)
    assert learned[-1] == pytest.approx(trust, abs=0.12)


@pytest.mark.parametrize("noise", [0.0, 0.01])
def test_a_forecast_that_is_the_market_shrunk_toward_even_earns_no_edge(noise):
    record = season(3000, trust=0.0)
    price = record["market_moneyline"].to_numpy()
    model = 0.5 + 0.4 * (price - 0.5) + np.random.default_rng(1).normal(0, noise, len(price))
    trust, offset = learned_trust(record.assign(model_moneyline=model), record, "moneyline")
    on_underdog = np.sign(0.5 - price)[50:]
    assert np.mean(on_underdog * (trust * (model - price))[50:]) > 0.005  # what the plain blend would claim
    gain = (trust * (model - price - offset))[50:]
    assert np.mean(on_underdog * gain) == pytest.approx(0, abs=0.0005)
    assert (
        np.mean(np.maximum((price[50:] + gain) / price[50:], (1 - price[50:] - gain) / (1 - price[50:])) > 1.02) < 0.01
    )


def test_a_timid_forecast_that_knows_something_is_trusted_for_that():
    record = season(6000, trust=0.8)
    timid = record["model_moneyline"] - 0.6 * (record["market_moneyline"] - 0.5)
    trust, offset = learned_trust(record.assign(model_moneyline=timid), record, "moneyline")
    assert trust[-1] == pytest.approx(0.8, abs=0.2)
    assert offset[-50:] == pytest.approx(-0.6 * (record["market_moneyline"][-50:] - 0.5), abs=0.005)


def test_what_was_learned_against_opening_prices_is_not_used_on_live_ones():
    record = season(3000, trust=1.0)
    live = record.tail(1).assign(is_open=False)
    assert learned_trust(record, live, "moneyline").trust == pytest.approx([PRIOR_TRUST])
    assert not believe(record, live)["belief_has_skill"].item()


def test_nothing_is_learned_from_a_game_before_its_result_is_known():
    record = season(1000)
    today = record.iloc[500:550]
    changed = record.copy()
    changed.loc[500:, "won_moneyline"] = 1 - record["won_moneyline"]
    changed.loc[500:, ["home_close", "model_moneyline"]] = 0.9
    pd.testing.assert_frame_equal(believe(record, today), believe(changed, today))
    assert np.array_equal(learned_trust(record, today, "moneyline"), learned_trust(changed, today, "moneyline"))
    assert not believe(record, record.iloc[550:600]).equals(believe(changed, record.iloc[550:600]))


@pytest.mark.parametrize("stamp", ["morning", "fetched"])
def test_the_belief_learns_where_the_close_goes_and_how_surely(stamp):
    record = season(3000, stamp=stamp)
    last, belief = record.tail(1000), believe(record, record.tail(1000))
    price = last["home_price_probability"]
    truth = price + 0.4 * (last["home_win_probability"] - price)
    assert (belief["close_mean"] - truth).abs().mean() < 0.002
    assert belief["close_spread"].mean() == pytest.approx(0.02, abs=0.002)
    assert belief["belief_has_skill"].all()
    sure = belief["toward_home"] > 0.7
    assert (last["home_close"] > price)[sure].mean() == pytest.approx(belief["toward_home"][sure].mean(), abs=0.04)


def test_the_belief_learns_that_the_market_keeps_coming_round_to_one_club():
    record = season(3000, follows=0.0, noise=0.005)
    record["home_win_probability"] = record["home_price_probability"]
    record["home_close"] += 0.03 * (record["away"] == "F")
    last = record.tail(500)
    move = believe(record, last)["close_mean"] - last["home_price_probability"]
    assert move.groupby(last["away"] == "F").mean().tolist() == pytest.approx([0, 0.03], abs=0.005)


def test_a_close_that_is_pure_noise_gives_the_belief_no_skill():
    record = season(3000, follows=0.0)
    assert not believe(record, record)["belief_has_skill"].any()


def test_a_new_quote_moves_the_belief_and_narrows_it():
    quotes = pd.DataFrame([quote("b", 1.9, 1.9), quote("b", 1.7, 2.2, "21:00")])
    turns = pd.concat([turn("14:00"), turn("15:00"), turn("21:00")], ignore_index=True)
    unpriced, first, second = believe(season(1).iloc[:0], market_looks(turns, quotes)).itertuples()
    assert np.isnan([unpriced.close_mean, unpriced.close_spread, unpriced.toward_home]).all()
    assert (first.close_mean, first.close_spread) == pytest.approx((0.51, 0.01))
    assert (second.close_mean, second.close_spread) == pytest.approx((2.2 / 3.9 + 0.05 * (0.6 - 2.2 / 3.9), 0.005))


def test_a_line_that_stands_still_is_not_scored():
    scores = brier(pd.Series([0.7] * 4), pd.Series([0.5] * 4), pd.Series([0.52, 0.48, 0.5, np.nan]))
    assert scores.tolist() == pytest.approx([0.09, 0.49, np.nan, np.nan], nan_ok=True)
