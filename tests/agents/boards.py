"""Small boards written out by hand, and larger ones drawn at random."""

import numpy as np
import pandas as pd

from agents.definition import Agent
from agents.engine.advice import Advice
from agents.engine.bankroll import Bankrolls
from agents.engine.board import Board
from agents.engine.placing import decide
from agents.engine.reasons import REASON_NAMES
from agents.explain.records import decision_rows

DAY = pd.Timestamp("2025-06-01")
MORNING = pd.Timestamp("2025-06-01T15:00Z")
FIRST_PITCH = pd.Timestamp("2025-06-01T23:00Z")
OFFER_COLUMNS = (
    "turn market shopping is_first line price other_price book known_at quoted_at model_probability "
    "push_probability market_probability is_contradicted edge_before_trust"
).split()


def agent(**fields):
    """Unless told otherwise: believes the model, and bets $10 on any edge of 2%."""
    return Agent.model_validate({"name": "tester", "trust": 1.0} | fields)


def turn(model=0.55, prices=(2.0, 1.8), *, market="moneyline", line=np.nan, push=0.0, days_on=0, **changes):
    """One turn with both sides' offers. At the default prices the home side has an edge of 10%."""
    later = pd.Timedelta(days=days_on)
    moment = FIRST_PITCH - pd.Timedelta(minutes=15) if changes.get("window") == "late" else MORNING
    row = {
        "season": (DAY + later).year,
        "game_date": DAY + later,
        "home": "CHC",
        "away": "CIN",
        "scheduled_innings": 9,
        "window": "morning",
        "moment": moment + later,
        "starts_at": FIRST_PITCH + later,
        "has_started": False,
        "home_win_probability": model,
        "expected_total": 8.5,
        "contributions": "[]",
        "starters_announced": True,
        "starter_changed_at": pd.NaT,
        "last_game_missing": False,
        "news_action": "silent",
        "news_hurts": None,
        "news_multiplier": 1.0,
        "news_reason": "",
        "trust_moneyline": 0.4,
        "trust_run_line": 0.3,
        "trust_total": 0.2,
        "close_mean": np.nan,
        "close_spread": np.nan,
        "belief_has_skill": False,
        "features": {},
        "best": prices,
    } | changes
    known_at = row.pop("known_at", row["moment"])
    quoted_at = row.pop("quoted_at", known_at)
    row["offers"], is_contradicted = [], row.pop("is_contradicted", False)
    for shopping, pair in [(False, prices), (True, row.pop("best"))] if prices else []:
        fair = prices[1] / sum(prices)
        book = "fanduel" if shopping else "draftkings"
        second_line = line if market == "total" else -line
        first, second = (
            (is_contradicted, (1 - push) * (p * q - 1)) for p, q in zip(pair, (model, 1 - model), strict=True)
        )
        offers = [
            (market, shopping, True, line, *pair, book, known_at, quoted_at, model, push, fair),
            (market, shopping, False, second_line, *pair[::-1], book, known_at, quoted_at, 1 - model, push, 1 - fair),
        ]
        row["offers"] += [offers[0] + first, offers[1] + second]
    return row


def board_of(*rows):
    turns = pd.DataFrame([{"game_id": f"g{number}"} | row for number, row in enumerate(rows)])
    turns["starter_changed_at"] = pd.to_datetime(turns.starter_changed_at, utc=True)
    offers = [(number, *offer) for number, row in enumerate(rows) for offer in row["offers"]]
    features = pd.DataFrame([row["features"] for row in rows], index=turns.index, dtype="float32")
    offered = pd.DataFrame(offers, columns=OFFER_COLUMNS)
    if "size_cents" in turns:
        offered["size_cents"] = offered["turn"].map(turns.pop("size_cents"))
    return Board.build(turns.drop(columns=["offers", "features"]), offered, features)


def news(action, hurts, multiplier):
    return {"news_action": action, "news_hurts": hurts, "news_multiplier": multiplier}


def advice_of(turns=1, **values):
    advice = Advice.neutral(1, turns)
    for name, value in values.items():
        getattr(advice, name)[:] = value
    return advice


def bankrolls_of(count=1, **amounts):
    bankrolls = Bankrolls.fresh(count)
    for name, amount in amounts.items():
        getattr(bankrolls, name)[:] = amount
    return bankrolls


def decided(player, *rows, bankrolls=None, advice=None, picks=None):
    """One agent's decisions at a decision round."""
    return decide([player], board_of(*rows), bankrolls or bankrolls_of(), np.ones((1, len(rows)), bool), advice, picks)


def reasons(player, *rows, **decision_round):
    return [REASON_NAMES[code] for code in decided(player, *rows, **decision_round).reason[0]]


def stakes(player, *rows, **decision_round):
    return decided(player, *rows, **decision_round).stake_cents[0].tolist()


def decide_round(player, *rows, **decision_round):
    """The same as logged rows."""
    return decision_rows(
        [player], board_of(*rows), decided(player, *rows, **decision_round), decision_round.get("advice")
    )


def result(game_id="g0", home_runs=5, away_runs=3, *, days_on=0, days_taken=0, **changes):
    day = DAY + pd.Timedelta(days=days_on)
    ended_on = day + pd.Timedelta(days=days_taken)
    row = {
        "game_id": game_id,
        "status": "final",
        "home_runs": home_runs,
        "away_runs": away_runs,
        "innings": 9,
        "scheduled_innings": 9,
        "is_shortened": False,
        "game_date": day,
        "ended_on": ended_on,
        "result_known_at": (ended_on + pd.Timedelta(hours=34)).tz_localize("UTC"),
    } | changes
    if row["status"] != "final":
        row |= {"home_runs": np.nan, "away_runs": np.nan, "ended_on": pd.NaT, "result_known_at": pd.NaT}
    return row


def drawn_league(seed, days=12, games=6, first_days=(0,)):
    """A board of both windows and all markets, and its results, with news, gaps, rain-outs and suspended games."""
    draw = np.random.default_rng(seed)
    rows, results = [], []
    for days_on in [first + day for first in first_days for day in range(days)]:
        for number in range(games):
            game_id, truth = f"{days_on}-{number}", draw.uniform(0.35, 0.65)
            starts_at = FIRST_PITCH + pd.Timedelta(days=days_on, hours=int(draw.integers(-3, 1)))
            for window in ("morning", "late"):
                action = draw.choice(["silent", "reduce", "veto", "unavailable"], p=[0.6, 0.2, 0.1, 0.1])
                known = {
                    "game_id": game_id,
                    "days_on": days_on,
                    "window": window,
                    "starts_at": starts_at,
                    "news_action": str(action),
                    "news_hurts": str(draw.choice(["home", "away", "both"])),
                    "news_multiplier": {"reduce": 0.8, "veto": 0.0}.get(action, 1.0),
                    "close_mean": truth,
                    "close_spread": 0.025,
                    "belief_has_skill": True,
                    "features": drawn_features(draw),
                } | ({"moment": starts_at - pd.Timedelta(minutes=15)} if window == "late" else {})
                offers = []
                for market, line in [("moneyline", np.nan), ("run_line", -1.5), ("total", 8.0)]:
                    fair = truth + draw.normal(0, 0.02)
                    prices = (1 / (fair * 1.04), 1 / ((1 - fair) * 1.04)) if draw.uniform() > 0.15 else None
                    row = turn(truth + draw.normal(0, 0.04), prices, market=market, line=line, **known)
                    offers += row["offers"]
                rows.append(row | {"offers": offers})
            status = "postponed" if draw.uniform() < 0.05 else "final"
            took = int(draw.choice([0, 1, 3], p=[0.85, 0.1, 0.05]))
            results.append(result(game_id, *draw.poisson(4.3, 2), days_on=days_on, days_taken=took, status=status))
    rows.sort(key=lambda row: (row["game_date"], row["moment"], row["game_id"]))
    return board_of(*rows), pd.DataFrame(results)


def drawn_features(draw):
    home, away, roof = draw.uniform(size=3)
    return {"home_starter_runs": home, "away_starter_runs": away, "roof_closed": roof, "open_air": float(roof < 0.5)}
