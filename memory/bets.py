"""Bets, made or passed on, as arrays by name: the one shape in which lessons, the lab and recall see them.

It is built alike from a board, before deciding, and from the log, afterwards. Beside `agents.engine.columns.COLUMNS`:

    game_id, side   `side` is a position in SIDE_NAMES, or -1 where there was no price
    subject         the pitcher or club that it is about, or empty
    key             its game, and after a slash any subject: how a recall names it
    decided_at      seconds since 1970; rows are in this order
    day, season     the slate, in days and in years since 1970
    shortfall       the agent's threshold less its edge
    lot             see `memory.lessons.rule.draw_lots`
    is_bet          it passed the rails, whatever lessons, recall and news then did to its stake
    is_short        it was skipped for want of edge, and for nothing else
    is_marked       recall trimmed or skipped it, or would have had it passed its test
    clv             NaN until it is settled, and where there was no close
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
import psycopg
from numpy.typing import NDArray

from agents.custom import Answer
from agents.definition import Agent
from agents.engine.advice import MAX_EDGE_SHIFT
from agents.engine.board import Board
from agents.engine.columns import OVER, SIDE_NAMES, Array, Traits, game_columns
from agents.engine.reasons import PICK
from agents.engine.selection import select
from memory.frames import read_frame
from memory.lessons.rule import draw_lots
from memory.recall.situations import TRAITS, TRAITS_SQL, situation_vectors
from models.arrays import Floats, Moments, moments
from models.markets.declared import MARKETS
from models.markets.offers import subjects

# An archive's open has no time, so its closing line value could not be had. The live run learns nothing from one.
NOT_LIVE_AT_AN_OPEN = """NOT EXISTS (
    SELECT FROM quotes q WHERE ledger.run = 'live' AND q.stamp = 'morning'
    AND (q.game_id, q.market, q.book, q.known_at)
      = (ledger.game_id, ledger.market, ledger.book, ledger.price_known_at))"""
KEY_SQL = "concat_ws('/', game_id, ledger.subject)"


class Bets:
    """Some rows of a table of arrays. A column is gathered when it is first asked for."""

    def __init__(self, table: Mapping[str, Array], rows: NDArray[np.intp] | None = None) -> None:
        self.table = table
        self.rows = np.arange(len(table["side"])) if rows is None else rows
        self._gathered: dict[str, Array] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str, /) -> Array:
        if name not in self._gathered:
            self._gathered[name] = self.table[name].take(self.rows, axis=0)
        return self._gathered[name]

    def where(self, chosen: Array | slice) -> "Bets":
        return Bets(self.table, self.rows[chosen])

    def since(self, moment: datetime) -> "Bets":
        """Those decided at the moment or later, of which nobody could then have known the close."""
        return self.where(slice(self["decided_at"].searchsorted(moment.timestamp()), None))

    def in_reach(self) -> "Bets":
        """Bets that were made, and near misses: those that only the threshold stopped."""
        return self.where(self["is_bet"] | self["is_short"])

    def before(self, moment: datetime) -> "Bets":
        return self.where(slice(self["decided_at"].searchsorted(moment.timestamp())))


def prospects(
    agent: Agent, board: Board, traits: Traits, picks: Mapping[int, Answer] | None = None
) -> dict[str, Array]:
    """The bets that the agent leans to on a board, and those that a lesson could add. None is made yet.

    The table also has `turn`, `offer` and `situation`.
    """
    candidates = select(agent, board, np.ones(len(board.turns), bool), picks=picks)
    shortfall = _shortfall(agent, candidates.edge)
    kept = (candidates.reason == PICK) & (shortfall <= MAX_EDGE_SHIFT)
    turn = candidates.turn[kept]
    its_traits = {name: values[turn] for name, values in traits.items()}
    return {
        **game_columns(its_traits, candidates.side[kept] + OVER * MARKETS[agent.market].is_over_under),
        **_named(board.column("game_id")[turn], subjects(board.offers.reindex(candidates.offer[kept]))),
        **_timing(board.column("game_date")[turn], board.column("moment")[turn]),
        "price": candidates.price[kept],
        "line": board.prices(agent.market, agent.shopping).line[candidates.side[kept], turn],
        "edge": candidates.edge[kept],
        "late": board.is_late[turn],
        "shortfall": shortfall[kept],
        "is_bet": np.zeros(len(turn), bool),
        "is_short": np.zeros(len(turn), bool),
        "is_marked": np.zeros(len(turn), bool),
        "turn": turn,
        "offer": candidates.offer[kept],
        "situation": situation_vectors(its_traits),
    }


def logged_columns(log: pd.DataFrame) -> dict[str, Array]:
    """COLUMNS of decisions that were read with their traits."""
    traits = {name: log[name].to_numpy(np.float32) for name in TRAITS}
    return {
        **game_columns(traits, pd.Index(SIDE_NAMES).get_indexer(log["side"])),
        "price": log["price"].to_numpy(float),
        "line": log["line"].to_numpy(float),
        "edge": log["edge"].to_numpy(float),
        "late": (log["decision_window"] == "late").to_numpy(bool),
    }


def read_bets(conn: psycopg.Connection[Any], run: str, agent: Agent, moment: datetime) -> Bets:
    """The agent's decisions in its market that were settled by the moment, and have a close. Also has `reason`."""
    log = read_frame(
        conn,
        f"""SELECT game_id, game_date, decided_at, decision_window, side, line, price, edge, reason, sized_cents, clv,
                   subject, {TRAITS_SQL},
                   EXISTS (SELECT FROM recall_marks m WHERE (m.run, m.game_id, m.agent, m.subject)
                           = (ledger.run, ledger.game_id, ledger.agent, coalesce(ledger.subject, ''))) AS is_marked
            FROM ledger JOIN situations USING (run, game_id, decision_window)
            WHERE run = %s AND agent = %s AND market = %s AND settled_at <= %s AND clv IS NOT NULL
              AND NOT back_calculated AND {NOT_LIVE_AT_AN_OPEN}
            ORDER BY decided_at, {KEY_SQL} COLLATE "C" """,
        [run, agent.name, agent.market, moment],
    )
    columns = logged_columns(log)
    return Bets(
        {
            **columns,
            **_named(log["game_id"].to_numpy(), subjects(log)),
            **_timing(moments(log["game_date"]), moments(log["decided_at"])),
            "shortfall": _shortfall(agent, columns["edge"]),
            "is_bet": log["sized_cents"].to_numpy() > 0,
            "is_short": (log["reason"] == "no_edge").to_numpy(bool),
            "is_marked": log["is_marked"].to_numpy(bool),
            "clv": log["clv"].to_numpy(),
            "reason": log["reason"].to_numpy(),
        }
    )


def seconds(times: Moments) -> Floats:
    """Since 1970; NaN for a moment that has not come."""
    return (times - np.datetime64(0, "us")) / np.timedelta64(1, "s")


def _named(game_ids: Array, about: pd.Series) -> dict[str, Array]:
    subject = about.to_numpy(object)
    key = game_ids.astype(object)
    key[subject != ""] += "/" + subject[subject != ""]
    return {"game_id": game_ids, "subject": subject, "key": key, "lot": draw_lots(game_ids)}


def _timing(days: Array, decided_at: Array) -> dict[str, Array]:
    return {
        "day": days.astype("datetime64[D]").astype(int),
        "season": days.astype("datetime64[Y]").astype(int),
        "decided_at": seconds(decided_at),
    }


def _shortfall(agent: Agent, edge: Array) -> Array:
    return np.full(len(edge), -np.inf) if agent.names_its_picks else agent.min_edge - edge
