"""How far agents make the same picks, and how many independent results their records amount to.

Controls, skips and back-calculated history are left out.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from arena.db.connection import Connection
from arena.reports.standings.runs import Period

# Picks come packed as PICK, since millions of rows would cost far more to read than to work on.
PICKS = "SELECT agent, season, picks FROM picks_between(%(run)s, %(first_day)s, %(last_day)s)"
PICK = np.dtype([("game", ">i4"), ("bet", ">i4"), ("is_first", "?"), ("units", ">f8")])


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
    seasons: defaultdict[int, dict[str, np.ndarray]] = defaultdict(dict)
    for agent, season, packed in conn.execute(PICKS, vars(period), binary=True):
        seasons[season][agent] = np.frombuffer(packed, PICK)
    agents = pd.Index(sorted({agent for its in seasons.values() for agent in its}), dtype="str")
    same, opposite, products = sums = np.zeros((3, len(agents), len(agents)))
    for its in seasons.values():
        rows = agents.get_indexer(list(its))
        sums[:, rows[:, None], rows] += _in_common(list(its.values()))
    # Taken about zero, as the mean profit of a bet is tiny beside its scatter.
    scatter = np.sqrt(np.where(products.diagonal() > 0, products.diagonal(), np.nan))
    made = same.diagonal()[:, None]
    grids = same / made, opposite / made, products / np.outer(scatter, scatter)
    return Overlap(*(pd.DataFrame(grid, agents, agents) for grid in grids))


def _in_common(picks: list[np.ndarray]) -> np.ndarray:
    """Of one season, by agent and agent: picks on the same side, on opposite sides, and products of profit by game."""
    games, bets = (max(int(its[key].max()) for its in picks) + 1 for key in ("game", "bet"))
    sides, units = np.zeros((2, len(picks), bets), np.float32), np.zeros((len(picks), games))
    for row, its in enumerate(picks):
        sides[its["is_first"].astype(int), row, its["bet"]] = 1
        units[row] = np.bincount(its["game"], its["units"], games)
    second, first = sides
    across = first @ second.T
    return np.stack([first @ first.T + second @ second.T, across + across.T, units @ units.T])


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
