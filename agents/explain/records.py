"""The engine's arrays as rows of the decision log."""

from collections import namedtuple
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agents.definition import Agent
from agents.engine.advice import Advice
from agents.engine.board import Board
from agents.engine.decisions import Decisions
from agents.engine.forecasts import seen_by
from agents.engine.reasons import REASON_NAMES
from agents.engine.signals import touches
from agents.explain.rationales import rationale
from models.markets.declared import MARKETS
from models.markets.prices import american_text

ROWS_AT_ONCE = 10_000  # as Python objects, a row takes about a kilobyte


def decision_rows(
    agents: Sequence[Agent], board: Board, decisions: Decisions, advice: Advice | None = None
) -> pd.DataFrame:
    """A row for each decided agent and bet, in order of turn, with the `decisions` table's columns and `turn`."""
    turn, who = np.nonzero(decisions.decided.T)
    side = decisions.side[who, turn]
    # Row -1 is not there, so a decision with no price gets nulls.
    read = ["line", "book", "price", "known_at", "market_probability", "size_cents"]
    offers = board.offers.reindex(decisions.offer[who, turn], columns=read).reset_index(drop=True)
    market = np.array([agent.market for agent in agents], object)[who]
    is_control = np.array([agent.is_control for agent in agents], bool)[who]
    stake_cents = decisions.stake_cents[who, turn]

    action = board.column("news_action")[turn].astype(object)
    is_elsewhere = ~touches(board.column("news_hurts")[turn], market, side == 0) & (side >= 0)
    action[is_elsewhere & ((action == "reduce") | (action == "veto"))] = "silent"
    action[is_control] = None

    logged: dict[str, Any] = {
        "agent": np.array([agent.name for agent in agents], object)[who],
        "game_id": board.column("game_id")[turn],
        "subject": np.where(board.subjects[turn] == "", None, board.subjects[turn]),  # type: ignore[call-overload]
        "is_control": is_control,
        "decision_window": board.column("window")[turn],
        "decided_at": board.turns.moment.array[turn],
        "decision": np.array(["skip", "pick"], object)[(stake_cents > 0).astype(int)],
        "reason": np.array(REASON_NAMES, object)[decisions.reason[who, turn]],
        "market": market,
        "side": np.array([[*MARKETS[agent.market].sides, None] for agent in agents], object).reshape(-1, 3)[who, side],
        "line": offers.line.to_numpy(float),
        "book": offers.book.to_numpy(object),
        "price": offers.price.to_numpy(float),
        "price_known_at": pd.to_datetime(offers.known_at, utc=True).array,
        "model_probability": decisions.probability[who, turn],
        "market_probability": offers.market_probability.to_numpy(float),
        "edge": decisions.edge[who, turn],
        "news_action": action,
        "sized_cents": decisions.sized_cents[who, turn],
        "stake_before_news_cents": decisions.stake_before_news_cents[who, turn],
        "stake_cents": stake_cents,
        "turn": turn,
    }
    has_forecast = np.zeros(len(who), bool)
    for name in {agent.forecaster for agent in agents}:
        seen, its = seen_by(board, name), np.array([agent.forecaster == name for agent in agents])[who]
        has_forecast[its] = seen.offers.model_probability.reindex(decisions.offer[who, turn][its]).notna()
    prices, price_of = np.unique(logged["price"], return_inverse=True)
    wording = {name: values for name, values in logged.items() if isinstance(values, np.ndarray)} | {
        **{name: board.column(name)[turn] for name in ("home", "away", "news_reason")},
        "subject_name": board.turns.get("subject_name", pd.Series("", board.turns.index)).fillna("").to_numpy()[turn],
        "american": american_text(prices)[price_of],
        "has_forecast": has_forecast,
        "asked_cents": decisions.asked_cents[who, turn],
        "size_cents": offers.size_cents.to_numpy(float),
        "note": _looked_up(decisions.notes, who, turn),
        "lesson_note": _looked_up(advice.lesson_notes if advice else {}, who, turn, side),
        "recall_note": _looked_up(advice.recall_notes if advice else {}, who, turn, side),
    }
    row_type: Any = namedtuple("row_type", wording)  # type: ignore[misc]

    def worded(some: slice) -> "pd.Series[str]":
        rows = map(row_type._make, zip(*(values[some].tolist() for values in wording.values()), strict=True))
        return pd.Series(list(map(rationale, [agents[row] for row in who[some].tolist()], rows)), dtype="str")

    parts = [worded(slice(first, first + ROWS_AT_ONCE)) for first in range(0, len(who) + 1, ROWS_AT_ONCE)]
    frame = pd.DataFrame(logged, copy=False)
    frame.insert(list(logged).index("market"), "rationale", pd.concat(parts, ignore_index=True))
    return frame


def _looked_up(notes: Mapping[Any, str], *keys: NDArray[Any]) -> NDArray[np.object_]:
    if not notes:
        return np.full(len(keys[0]), "", object)
    return np.array([notes.get(key, "") for key in zip(*(part.tolist() for part in keys), strict=True)], object)
