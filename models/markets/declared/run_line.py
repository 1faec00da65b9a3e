"""Which club wins once the line is added to its runs. A shortened game is void."""

from models.distribution import Score, implied_win, line_chances
from models.markets.market import Market

MARKET = Market(
    words="the run line",
    pattern=r"run ?lines?",
    keys={"The Odds API": "spreads", "ESPN": "pointSpread", "Kalshi": "KXMLBSPREAD"},
    lines=(-5.5, 5.5),
    favourite_gives_runs=True,
    from_median=0.055,
    from_one_witness=0.075,
    chances=lambda rows, shape: line_chances(rows, Score.MARGIN, shape),
    implied=implied_win,
    score=lambda rows: rows.home_runs - rows.away_runs,
    is_void=lambda rows: rows.is_shortened,
    score_sql="g.home_runs - g.away_runs",
    void_sql="g.is_shortened",
)
