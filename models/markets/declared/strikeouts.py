"""A starting pitcher's strikeouts. The bet is void unless he starts, and stays open until the box score is in."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import gammainc, gammaincinv

from models.innings import Shape
from models.markets.market import Market

STARTERS = "FROM pitching_lines k LEFT JOIN players p ON p.retrosheet_id = k.player"
STARTERS += " WHERE k.game_id = g.game_id AND k.sequence = 1"
HIS_SQL = f"(SELECT max(k.strikeouts) {STARTERS} AND l.subject IN (p.player, k.player))"
MLB_ID = "^[0-9]+$"
COMPARABLE_SQL = f"(coalesce(p.player, k.player) ~ '{MLB_ID}' OR l.subject !~ '{MLB_ID}')"


def chances(rows: pd.DataFrame, shape: Shape) -> tuple[Any, Any]:
    """By a Poisson count whose mean is `strikeouts`."""
    over, at_least = (gammainc(least, rows.strikeouts) for least in (np.floor(rows.line) + 1, np.ceil(rows.line)))
    push = at_least - over
    return over / (1 - push), push


def score(rows: pd.DataFrame) -> pd.Series:
    box = rows.reindex(columns=["home_pitcher", "away_pitcher", "home_pitcher_strikeouts", "away_pitcher_strikeouts"])
    home, away = (
        box[f"{side}_pitcher_strikeouts"].astype(float).where(box[f"{side}_pitcher"].astype(object) == rows.subject)
        for side in ("home", "away")
    )
    return home.fillna(away)


def is_void(rows: pd.DataFrame) -> pd.Series:
    """A starter whose Retrosheet id is not yet joined to MLB's may be the bet's pitcher, so he shows no scratch."""
    ids = rows.reindex(columns=["home_pitcher", "away_pitcher", "subject"]).astype("str")
    home, away, subject = (ids[name].str.match(MLB_ID) for name in ids)
    his, is_boxed = score(rows), ids.notna().all(axis="columns") & ((home & away) | ~subject)
    return (is_boxed & his.isna()) | (rows.is_shortened & (rows.innings < 5) & (his <= rows.line))


MARKET = Market(
    words="pitchers' strikeouts",
    pattern=r"strike ?outs?",
    label="strikeouts",
    keys={"Kalshi": "KXMLBKS"},
    event_keys={"The Odds API": "pitcher_strikeouts"},
    sides=("over", "under"),
    subject="pitcher",
    lines=(0.5, 14.5),
    forecast="strikeouts",
    from_median=1.0,
    from_one_witness=1.25,
    chances=chances,
    implied=lambda rows: gammaincinv(rows.line + 0.5, rows.probability),
    score=score,
    is_void=is_void,
    score_sql=HIS_SQL,
    void_sql=f"""({HIS_SQL} IS NULL AND (SELECT count(*) {STARTERS} AND {COMPARABLE_SQL}) = 2)
                 OR (g.is_shortened AND g.innings < 5 AND {HIS_SQL} <= l.line)""",
)
