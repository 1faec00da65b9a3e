"""Both clubs' runs. A total that has gone over can't come back, so it stands however early the game was called."""

from models.distribution import Score, implied_total, line_chances
from models.markets.market import Market

MARKET = Market(
    words="totals",
    pattern=r"overs|unders|the (?:over|under)|totals|total bets",
    keys={"The Odds API": "totals", "ESPN": "total", "Kalshi": "KXMLBTOTAL"},
    sides=("over", "under"),
    lines=(3.5, 18.0),
    forecast="total",
    from_median=0.8,
    from_one_witness=1.0,
    chances=lambda rows, shape: line_chances(rows, Score.TOTAL, shape),
    implied=implied_total,
    score=lambda rows: rows.home_runs + rows.away_runs,
    is_void=lambda rows: rows.is_shortened & ~(rows.home_runs + rows.away_runs > rows.line),
    score_sql="g.home_runs + g.away_runs",
    void_sql="g.is_shortened AND g.home_runs + g.away_runs <= l.line",
)
