"""Both clubs' runs in the first inning. Over 0.5 is "yes, a run" (YRFI), and under is "no run" (NRFI)."""

from models.distribution import Score, implied_total, line_chances
from models.markets.line_score import runs_sql
from models.markets.market import Market

MARKET = Market(
    words="the first inning",
    pattern=r"(?:first|1st)[ -]inning(?: totals?| overs| unders)?",
    label="(first inning)",
    keys={},
    event_keys={"The Odds API": "totals_1st_1_innings"},
    sides=("over", "under"),
    lines=(0.5, 2.5),
    forecast="total",
    from_median=1.6,
    from_one_witness=2.0,
    chances=lambda rows, shape: line_chances(rows, Score.FIRST_INNING, shape),
    implied=lambda rows: implied_total(rows, Score.FIRST_INNING),
    score=lambda rows: rows.home_first_inning + rows.away_first_inning,
    is_void=lambda rows: rows.is_shortened & False,  # no game is final before its first inning is over
    score_sql=f"{runs_sql('home', 1)} + {runs_sql('away', 1)}",
    void_sql="false",
)
