"""A forecaster's fits: one for each refit date, keyed by its inputs, and used by live days and backtests alike."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, date, datetime, time

import pandas as pd

from agents.strategies.code import code_digest as users_code_digest
from arena.context import Arena
from arena.facts.lookback import seasons_needed
from arena.facts.my_tables import tables_state
from arena.facts.reader import read_games
from arena.forecasts.cache import digest, facts_digest
from arena.forecasts.code_digest import code_digest
from arena.forecasts.inputs import season_features
from arena.forecasts.my_columns import with_my_columns
from features.catalogue import FEATURE_NAMES
from models.forecaster import HOUSE, forecaster_named, is_python, module_of
from models.refits import MIN_TRAINING_GAMES, TRAINING_SEASONS, refit_date

_as_loaded: dict[str, tuple[object, str]] = {}


@dataclass(frozen=True)
class Fit:
    key: str
    trained_through: date | None
    model: bytes


def recipe_digest(name: str) -> str:
    """Of the forecaster's version and code. It is found by name, so no module's own digest covers it."""
    version = forecaster_named(name).version
    return digest(name, version, code_digest(module_of(name)), is_python(name) and _users_code(name))


def _users_code(name: str) -> str:
    """As it was when it was loaded: its process does not take up an edit."""
    loaded = forecaster_named(name)
    if name not in _as_loaded or _as_loaded[name][0] is not loaded:
        _as_loaded[name] = loaded, users_code_digest(name)
    return _as_loaded[name][1]


def fit_for(arena: Arena, day: date, name: str = HOUSE) -> Fit | None:
    """The fit in force on that day, trained now unless it is stored. None where too few games came before."""
    train = forecaster_named(name).fit
    if train is None:
        return Fit("", None, b"")
    refit = refit_date(day)
    cutoff = datetime.combine(refit, time(), UTC)
    facts = facts_digest(arena.conn, seasons_needed(day), min(cutoff, arena.now()))
    tables = forecaster_named(name).tables
    key = digest(refit, facts, code_digest(__name__), recipe_digest(name), tables_state(arena.conn, tables))
    query = "SELECT trained_through, model FROM fits WHERE (fit_key, made_by) = (%s, %s)"
    if stored := arena.conn.execute(query, [key, name], binary=True).fetchone():
        return Fit(key, *stored)

    games = read_games(arena.conn, arena.now(), seasons=range(refit.year - TRAINING_SEASONS, refit.year + 1))
    games = games[games["result_known_at"] <= min(cutoff, arena.now())]
    if len(games) < MIN_TRAINING_GAMES:
        return None
    features = pd.concat([season_features(arena, season) for season in games["season"].unique().tolist()])
    examples = features.merge(games[["game_id", "scheduled_innings", "home_runs", "away_runs"]])
    examples = with_my_columns(arena, examples, tables)
    # XGBoost calls back into Python, and crashes if Ctrl-C is raised there. Only the main thread gets signals.
    with ThreadPoolExecutor(1) as aside:
        model = train(examples) if is_python(name) else aside.submit(train, examples).result()
    first, last = games["game_date"].min().date(), games["ended_on"].max().date()
    arena.conn.execute(
        """INSERT INTO fits (fit_key, refit_date, trained_from, trained_through, games, feature_names, model, made_by)
           VALUES (%s, %s, %s, %s, %s, %s, %b, %s) ON CONFLICT DO NOTHING""",
        [key, refit, first, last, len(games), list(FEATURE_NAMES), model, name],
    )
    if is_python(name):  # a forest can take many megabytes, and its code is edited often
        arena.conn.execute(
            "DELETE FROM fits WHERE (made_by, refit_date) = (%s, %s) AND fit_key <> %s", [name, refit, key]
        )
    return Fit(key, last, model)
