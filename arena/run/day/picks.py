"""A day's picks as distinct bets: each once, however many agents made it."""

import json
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from agents.definition import Agent
from agents.explain.bets import bet_in_words, game_in_words
from arena.context import Arena
from arena.facts.doubleheaders import DOUBLEHEADER_GAME
from memory.frames import read_frame
from models.markets.books import is_reachable
from models.markets.fair import limit_price

BET = ["game_id", "market", "subject", "side", "line"]
PICKS = """
    SELECT l.game_id, l.game_date, l.away, l.home, game_number, starts_at, market, coalesce(subject, '') AS subject,
           side, line, book, price, model_probability, edge, decided_at, settled_at, stake_cents, l.agent,
           agent_version, decision, decision_window, market_probability, definition::text
    FROM ledger l JOIN games g USING (game_id)
    JOIN agent_versions v ON (v.agent, v.version) = (l.agent, l.agent_version)
    WHERE run = 'live' AND decision = 'pick' AND NOT l.is_control AND NOT back_calculated AND l.game_date = %s
    ORDER BY starts_at, l.game_id, market, subject, side, line, l.agent"""


def distinct_bets(arena: Arena, day: date) -> pd.DataFrame:
    """In order of first pitch, with the `agents` on each and all their `stake_cents`.

    Book and price are the best of those taken last, at a book that the user can reach if there is one. The
    `limit_price` is the worst at which all the agents who bet then would still have done so. A row is also the
    pick of the `agent` who took that price, so `reasons` can say why it was made.
    """
    picks = read_frame(arena.conn, PICKS, [day]).astype({"line": float})
    picks = picks.assign(limit_price=_limits(picks), bet=picks.groupby(BET, sort=False, dropna=False).ngroup())
    picks["limit_price"] = picks.groupby(["bet", "decided_at"])["limit_price"].transform("max")
    picks["is_reachable"] = is_reachable(picks["book"], arena.settings.books)
    bets = picks.sort_values(["bet", "is_reachable", "decided_at", "price"]).drop_duplicates("bet", keep="last")
    together = picks.groupby("bet").agg(agents=("agent", list), stake_cents=("stake_cents", "sum"))
    bets = bets.drop(columns=["stake_cents", "definition"]).join(together, on="bet")
    return in_words(arena, bets.assign(limit_price=np.fmin(bets["limit_price"], bets["price"])))


def in_words(arena: Arena, bets: pd.DataFrame) -> pd.DataFrame:
    """With `game`, such as "NYY at TEX, game 2", and `bet`, such as "TEX to win" or "Over 8.5"."""
    query = "SELECT player, name FROM players WHERE player = ANY(%s::text[])"
    names = dict(arena.conn.execute(query, [bets["subject"].unique().tolist()]).fetchall())
    query = f"SELECT game_id, {DOUBLEHEADER_GAME} FROM unnest(%s::text[]) d (game_id)"
    numbers = dict(arena.conn.execute(query.encode(), [bets["game_id"].unique().tolist()]).fetchall())
    named = bets.assign(subject_name=[names.get(it, it) for it in bets["subject"]])
    rows = list(named.assign(doubleheader_game=bets["game_id"].map(numbers)).itertuples())
    return bets.assign(
        game=list(map(game_in_words, rows)),
        bet=[bet_in_words(row) + " to win" * (row.market == "moneyline") for row in rows],
    )


def agents_in_words(agents: list[str]) -> str:
    return ", ".join(agents) if len(agents) <= 3 else f"{len(agents)} agents"


def _limits(picks: pd.DataFrame) -> Any:
    """Where each pick's edge falls to its agent's threshold; for an agent that has none, to nothing."""
    agents = [Agent.as_stored(json.loads(definition)) for definition in picks["definition"]]
    wanted = np.array([0 if agent.names_its_picks else agent.min_edge for agent in agents])
    # The log does not hold the chance of a push, but the edge allows for it.
    push = (1 - picks["edge"] / (picks["price"] * picks["model_probability"] - 1)).clip(0, 0.5).fillna(0)
    return np.fmax(limit_price(picks["model_probability"], push, wanted), [agent.min_price for agent in agents])
