"""One club's runs, extra innings included. A shortened game is void, unless the club has gone over."""

import numpy as np
import pandas as pd

from models.distribution import Score, implied_total, line_chances
from models.markets.market import Market

RUNS_SQL = "CASE l.subject WHEN g.home THEN g.home_runs WHEN g.away THEN g.away_runs END"


def _score(rows: pd.DataFrame) -> np.ndarray:
    """Moving a quote to another line needs no side: either club's runs have much the same shape."""
    return np.where(rows.get("is_home", True), Score.HOME_RUNS, Score.AWAY_RUNS)


def _runs(rows: pd.DataFrame) -> pd.Series:
    return rows.home_runs.where(rows.subject == rows.home, rows.away_runs.where(rows.subject == rows.away))


MARKET = Market(
    words="team totals",
    pattern=r"team[ -](?:totals?|overs|unders)",
    label="runs",
    keys={},
    event_keys={"The Odds API": "team_totals"},
    sides=("over", "under"),
    subject="club",
    lines=(1.5, 9.5),
    forecast="total",
    from_median=1.6,
    from_one_witness=2.0,
    chances=lambda rows, shape: line_chances(rows, _score(rows), shape),
    implied=lambda rows: implied_total(rows, _score(rows)),
    score=_runs,
    is_void=lambda rows: rows.is_shortened & (_runs(rows) <= rows.line),
    score_sql=RUNS_SQL,
    void_sql=f"g.is_shortened AND {RUNS_SQL} <= l.line",
)
