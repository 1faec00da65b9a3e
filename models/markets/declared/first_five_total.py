"""Both clubs' runs in the first five innings. A game that is called sooner is void, unless it has gone over."""

from models.distribution import Score, implied_total, line_chances
from models.markets.line_score import FEWER_THAN_FIVE_SQL, has_fewer_than_five, runs_sql
from models.markets.market import Market

RUNS_SQL = f"{runs_sql('home', 5)} + {runs_sql('away', 5)}"
MARKET = Market(
    words="first-five totals",
    pattern=r"(?:first[ -](?:five|5)(?: innings?)?|f5) (?:totals?|overs|unders)",
    label="(first five innings)",
    keys={},
    event_keys={"The Odds API": "totals_1st_5_innings"},
    sides=("over", "under"),
    lines=(1.5, 10.5),
    forecast="total",
    from_median=1.2,
    from_one_witness=1.5,
    chances=lambda rows, shape: line_chances(rows, Score.FIVE_TOTAL, shape),
    implied=lambda rows: implied_total(rows, Score.FIVE_TOTAL),
    score=lambda rows: rows.home_first_five + rows.away_first_five,
    is_void=lambda rows: has_fewer_than_five(rows) & (rows.home_first_five + rows.away_first_five <= rows.line),
    score_sql=RUNS_SQL,
    void_sql=f"{FEWER_THAN_FIVE_SQL} AND {RUNS_SQL} <= l.line",
)
