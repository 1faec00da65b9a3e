"""A forecaster whose answers were imported from files."""

import pandas as pd

from models.forecaster import FORECASTS, Forecaster, Past, short_of_certain


def from_imports(name: str) -> Forecaster:
    return Forecaster(name, version=1, predict=_predict)


def _predict(fitted: bytes, turns: pd.DataFrame, past: Past) -> pd.DataFrame:
    """Each game's latest row that had been read by the turn's moment. One that was not in time has no such moment."""
    rows = turns[["game_id", "moment"]].reset_index(drop=True).reset_index(names="turn").merge(past.imported())
    rows = rows[(rows["read_at"] <= rows["moment"]) | ~rows["in_time"]]
    latest = rows.sort_values("read_at").drop_duplicates("turn", keep="last").set_index("turn")
    return short_of_certain(latest[FORECASTS].reindex(range(len(turns))))
