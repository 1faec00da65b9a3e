"""How far agents make the same picks, and how many independent results their records amount to.

Controls, skips and back-calculated history are left out. The work grows with the picks, not with pairs of agents.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from arena.db.connection import Connection
from arena.reports.standings.runs import Period
from models.markets.declared import MARKETS

# Each agent's picks come packed as PICK, since millions of rows would cost far more to read than to work on.
# A game's id begins with its date.
PICKS = """
    SELECT agent, string_agg(
               int8send(hashtextextended(game_id, 0))
               || int8send(hashtextextended(game_id || market || coalesce(subject, ''), 0))
               || boolsend(side = ANY(%s))
               || float8send(CASE outcome WHEN 'won' THEN price - 1 WHEN 'lost' THEN -1 ELSE 0 END), '')
    FROM ledger
    WHERE run = %s AND sized_cents > 0 AND NOT is_control AND NOT back_calculated AND stake_cents > 0
        AND left(game_id, 10) COLLATE "C" BETWEEN %s AND %s
    GROUP BY agent ORDER BY agent"""
PICK = np.dtype([("game", ">i8"), ("bet", ">i8"), ("is_first", "?"), ("units", ">f8")])


@dataclass(frozen=True)
class Overlap:
    """Frames of agents by agents, of those that have picks."""

    same: pd.DataFrame  # the share of the row's picks that the column made too, at any line, price and time
    opposite: pd.DataFrame  # the share of the row's picks whose other side the column took
    correlation: pd.DataFrame  # of profit at flat stakes, game by game; NaN for an agent with no result yet

    @property
    def results(self) -> int:
        return int(self.correlation.notna().any().sum())

    @property
    def independent_results(self) -> float:
        """Each agent counts as one over the sum of its squared correlations, so any number of copies count as one."""
        alike = (self.correlation**2).sum()
        return float((1 / alike[alike > 0]).sum())


def read_overlap(conn: Connection, period: Period) -> Overlap:
    first_sides = [market.sides[0] for market in MARKETS.values()]
    chosen = [first_sides, period.run, period.first_day.isoformat(), period.last_day.isoformat()]
    packed = dict(conn.execute(PICKS, chosen, binary=True).fetchall())
    picks = np.frombuffer(b"".join(packed.values()), PICK)
    agent = np.repeat(np.arange(len(packed)), [len(its) // PICK.itemsize for its in packed.values()])

    def by_agent(values: np.ndarray, key: str) -> sparse.csr_array:
        column, keys = pd.factorize(picks[key].astype(np.int64))
        return sparse.csr_array((values.astype(float), (agent, column)), (len(packed), len(keys)))

    first, second = ((by_agent(picks["is_first"] == side, "bet") > 0).astype(float) for side in (True, False))
    units = by_agent(picks["units"], "game")
    same, opposite = (first @ first.T + second @ second.T).toarray(), (first @ second.T + second @ first.T).toarray()
    # Taken about zero, as the mean profit of a bet is tiny beside its scatter.
    products = (units @ units.T).toarray()
    scatter = np.sqrt(np.where(products.diagonal() > 0, products.diagonal(), np.nan))
    made = same.diagonal()[:, None]
    grids = same / made, opposite / made, products / np.outer(scatter, scatter)
    return Overlap(*(pd.DataFrame(grid, list(packed), list(packed)) for grid in grids))


def with_overlap(table: pd.DataFrame, overlap: Overlap) -> pd.DataFrame:
    """The standings with the agent that made most of each one's picks too, that share, and the field's count."""
    others = overlap.same.where((overlap.same > 0) & ~np.eye(len(overlap.same), dtype=bool)).dropna(how="all")
    most_like = others.idxmax(axis="columns") if len(others) else {}
    return table.assign(
        overlaps_with=table["agent"].map(most_like),
        overlap=table["agent"].map(others.max(axis="columns").reindex(overlap.same.index, fill_value=0)),
        independent_results=overlap.independent_results if overlap.results else np.nan,
    )


def independence(overlap: Overlap) -> str | None:
    """How many opinions the table really holds."""
    if overlap.results < 2:
        return None
    return (
        f"Agents that make the same picks win and lose together. Controls aside, the {overlap.results} records with "
        f"settled picks amount to about {overlap.independent_results:.1f} independent results."
    )
