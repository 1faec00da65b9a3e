"""Whether more inputs would improve a forecast: pure functions of frames with a row a game.

1. What the forecast already says is taken out of the result and out of each input, so neither gets credit for it.
2. A ridge regression predicts what is left of the result from what is left of the inputs. Leave-one-out error on its
   own games chooses the penalty, up to one that ignores the inputs.
3. Each month is forecast by a regression on the games whose results were known before it.
"""

import numpy as np
import pandas as pd

from models.arrays import Floats

FEWEST_GAMES = 500
PENALTIES = np.logspace(1, 7, 13)  # in games
FARTHEST = 4.0  # standard deviations, so that one slip in a file can't decide a forecast
# The closing line's correlation with the run margin is under 0.3.
TELLTALE = 0.35


def terms(inputs: pd.DataFrame, away_sign: int) -> pd.DataFrame:
    """The home club's value plus or minus the visitors', and a game's own as it is."""
    sided = [name.removeprefix("home_") for name in inputs if name.startswith("home_")]
    columns = {name: inputs[name] for name in inputs if not name.startswith(("home_", "away_"))}
    return pd.DataFrame(
        columns | {name: inputs[f"home_{name}"] + away_sign * inputs[f"away_{name}"] for name in sided}, dtype=float
    )


def corrections(inputs: pd.DataFrame, forecast: Floats, result: Floats, games: pd.DataFrame, away_sign: int) -> Floats:
    """What to add to each game's expected result; NaN while too few games came before.

    `games` has game_date and result_known_at. `forecast` may be on any scale that the result is linear in.
    """
    month = games["game_date"].dt.to_period("M").dt.start_time.dt.tz_localize("UTC")
    added = np.full(len(games), np.nan)
    for start in month.unique():
        before, now = (games["result_known_at"] <= start).to_numpy(), (month == start).to_numpy()
        if before.sum() >= FEWEST_GAMES:
            filled = inputs.astype(float).fillna(inputs[before].mean())
            added[now] = _predicted(terms(filled, away_sign).fillna(0).to_numpy(), forecast, result, before)[now]
    return added


def telltale(inputs: pd.DataFrame, margin: pd.Series, total: pd.Series) -> tuple[str, float] | None:
    """The input that tracks these games' own scores as nothing known beforehand can, and its correlation."""
    for away_sign, result in ((-1, margin), (1, total)):
        its = terms(inputs, away_sign).dropna(axis="columns", thresh=30)
        its = its.loc[:, its.nunique() > 1]
        tracks = its.corrwith(result).abs()
        if len(tracks) and (beyond := tracks - 3 / np.sqrt(its.count())).max() > TELLTALE:
            return str(beyond.idxmax()), float(tracks[beyond.idxmax()])
    return None


def _predicted(values: Floats, forecast: Floats, result: Floats, before: np.ndarray) -> Floats:
    said = np.column_stack([np.ones(len(forecast)), forecast])
    spread = values[before].std(axis=0)
    varies = spread > 1e-9 * np.abs(values[before]).max(axis=0)
    if not varies.any():
        return np.zeros(len(result))
    standard = ((values - values[before].mean(axis=0))[:, varies] / spread[varies]).clip(-FARTHEST, FARTHEST)
    both = np.column_stack([standard, result])
    left = both - said @ np.linalg.lstsq(said[before], both[before], rcond=None)[0]
    return left[:, :-1] @ _ridge(left[before, :-1], left[before, -1])


def _ridge(inputs: Floats, result: Floats) -> Floats:
    """The weights under the penalty with the least leave-one-out error. scikit-learn is not a dependency."""
    by_game, size, by_input = np.linalg.svd(inputs, full_matrices=False)
    along, kept = by_game.T @ result, size[:, None] ** 2 / (size[:, None] ** 2 + PENALTIES)
    left_out = (result[:, None] - by_game @ (kept * along[:, None])) / (1 - by_game**2 @ kept)
    return by_input.T @ (size * along / (size**2 + PENALTIES[np.square(left_out).sum(axis=0).argmin()]))
