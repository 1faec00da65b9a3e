"""Which club leads after five innings. A level score is a push, and a game that is called sooner is void."""

from models.distribution import Score, implied_win, line_chances
from models.markets.line_score import FEWER_THAN_FIVE_SQL, has_fewer_than_five, runs_sql
from models.markets.market import Market

MARKET = Market(
    words="the first five innings",
    pattern=r"(?:first[ -](?:five|5)(?: innings?)?|f5)(?: money ?lines?)?",
    label="(first five innings)",
    keys={},
    event_keys={"The Odds API": "h2h_1st_5_innings"},
    from_median=0.055,
    from_one_witness=0.075,
    chances=lambda rows, shape: line_chances(rows.assign(line=0), Score.FIVE_MARGIN, shape),
    implied=lambda rows: implied_win(rows.assign(line=0), Score.FIVE_MARGIN),
    score=lambda rows: rows.home_first_five - rows.away_first_five,
    is_void=has_fewer_than_five,
    score_sql=f"{runs_sql('home', 5)} - {runs_sql('away', 5)}",
    void_sql=FEWER_THAN_FIVE_SQL,
)
