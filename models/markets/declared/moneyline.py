"""Which club wins. A shortened game counts once it is official, after five innings."""

from models.markets.market import Market

MARKET = Market(
    words="the moneyline",
    pattern=r"money ?lines?",
    keys={"The Odds API": "h2h", "ESPN": "moneyline", "Kalshi": "KXMLBGAME"},
    from_median=0.045,
    from_one_witness=0.06,
    chances=lambda rows, shape: (rows.win, 0 * rows.win),
    implied=lambda rows: rows.probability,
    score=lambda rows: rows.home_runs - rows.away_runs,
    is_void=lambda rows: rows.is_shortened & (rows.innings < 5),
    score_sql="g.home_runs - g.away_runs",
    void_sql="g.is_shortened AND g.innings < 5",
)
