"""A hunt for leaks from the future.

A backtest builds a season's features in one pass over facts that run to the season's end. The audit takes some days
and does it the slow way:

1. For each moment of the day at which a forecast was made, it throws away every fact that became known later, and
   builds that moment's features from what is left. For the morning it also throws away the weather, roof and
   lineups that history observed at the day's games, whenever they are said to have become known. The columns of
   imported tables are rebuilt likewise, from the rows that are left.
2. It fits the house, and each forecaster that the roster uses, again on only the games whose results were known on the
   refit date, and forecasts from those features and the facts, prices and closes that are left.
3. Whatever differs from the backtest's number had seen something later, and is named.

It takes every other fact's `known_at` at its word, so it cannot see one that is stamped too early, but for an
imported table that follows the scores of its own games.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from functools import cache, lru_cache

import numpy as np
import pandas as pd

from arena.context import Arena
from arena.facts.lookback import lookback
from arena.facts.my_tables import read_my_table, table_names
from arena.facts.reader import read_facts, read_games, read_many_quotes
from arena.forecasts.inputs import finished_games, season_features
from arena.forecasts.my_columns import with_clubs, with_my_columns
from arena.forecasts.walk_forward import past_for, played_forecasts, whose
from arena.reports.audit.my_tables import check_table
from arena.roster.entrants import current_roster
from arena.run.forecasters import ASKED
from features.build import build_features
from features.catalogue import FEATURE_NAMES
from features.mine import is_mine
from models.forecaster import HOUSE, NO_ANSWER, STRIKEOUTS, forecaster_named, is_imported
from models.refits import MIN_TRAINING_GAMES, TRAINING_SEASONS, refit_date

FORECASTS = ["home_win_probability", "expected_total", *STRIKEOUTS]
TOLERANCE = 1e-6  # relative; features are kept to seven digits


@dataclass(frozen=True)
class Difference:
    game_id: str
    window: str
    name: str  # a feature, or one of FORECASTS, with any forecaster's name but the house's
    in_backtest: float
    rebuilt: float


@dataclass(frozen=True)
class AuditedDay:
    day: date
    chosen_for: str
    forecasts: int
    differences: list[Difference]


def audit_lookahead(
    arena: Arena, seasons: Sequence[int] | None = None, days: int = 4, seed: int = 0
) -> list[AuditedDay]:
    """Rebuild both windows of every game on so many days of the seasons; by default, of the latest that has games."""
    if seasons is None:
        query = "SELECT coalesce(max(season), %s) FROM games WHERE result_known_at <= %s"
        seasons = [season for (season,) in arena.conn.execute(query, [arena.today().year, arena.now()])]
    games = finished_games(arena, seasons)

    # Days are taken in order, so one season at a time is enough to keep.
    facts_of = lru_cache(1)(lambda season: read_facts(arena.conn, lookback(season), arena.now()))
    names = list(dict.fromkeys([HOUSE, *(agent.forecaster for agent in current_roster(arena))]))
    names = [name for name in names if not is_imported(name)]  # a file can't be asked again
    quotes_of = lru_cache(1)(lambda season: read_many_quotes(arena.conn, arena.now(), seasons=[season]))
    forecasts_of = lru_cache(len(names))(lambda season, name: played_forecasts(arena, season, quotes_of(season), name))
    fitted_at = cache(lambda refit, name: _fitted_again(arena, refit, name))
    tables = {name: read_my_table(arena.conn, name, arena.now()) for name in table_names(arena.conn)}
    for table in tables.values():
        check_table(arena, table, seasons)

    def rebuild(day: date, asks: pd.DataFrame) -> pd.DataFrame:
        moment, window = asks[["moment", "window"]].iloc[0]
        facts = facts_of(day.year).as_of(moment, window)
        turns = asks.join(build_features(facts, asks[["game_id", "moment"]]))
        clubs = with_clubs(arena, asks).set_axis(asks.index)
        mine = {name: table.as_of(moment).features(clubs, lambda: facts) for name, table in tables.items()}
        said: dict[str, pd.DataFrame] = {}
        for name in names:
            fitted = fitted_at(refit_date(day), name)
            if fitted is not None:
                past = past_for(arena, name, day.year, moment)._replace(facts=lambda: facts)
                declared = forecaster_named(name)
                its = turns.assign(**said.get(HOUSE, NO_ANSWER)) if declared.corrects_house else turns
                said[name] = declared.answer(fitted, _beside(its, mine, declared.tables), past)
        return _side_by_side(_beside(turns, mine, list(mine)), said)

    audited = []
    for day, chosen_for in arena.reporter.track(sorted(choose_days(games, days, seed).items()), "Rebuilding days"):
        played = with_my_columns(arena, forecasts_of(day.year, HOUSE), list(tables))
        stored = _side_by_side(played, {name: forecasts_of(day.year, name) for name in names})
        asks = played.loc[played["game_date"] == pd.Timestamp(day), ASKED]
        rebuilt = pd.concat(rebuild(day, its) for _, its in asks.groupby(["moment", "window"]))
        differences = _differences(stored.loc[asks.index], rebuilt.reindex(asks.index, columns=stored.columns))
        audited.append(AuditedDay(day, chosen_for, len(asks), list(differences)))
    return audited


def choose_days(games: pd.DataFrame, count: int, seed: int) -> dict[date, str]:
    """So many days, each with why it was chosen: first one of each kind on which a leak is likeliest, then any."""
    day = games["game_date"].dt.date
    played = sorted(set(day))
    suspended = games[games["ended_on"] > games["game_date"]]
    pauses = list(zip(suspended["game_date"].dt.date, suspended["ended_on"].dt.date, strict=True))
    kinds = {
        "a suspended game was unfinished": [d for d in played if any(began < d <= ended for began, ended in pauses)],
        "a doubleheader": sorted(set(day[games["game_number"] > 1])),
        "opening day": day.groupby(games["season"]).min().tolist(),
    }
    draw, chosen = random.Random(seed), dict[date, str]()
    for kind, candidates in kinds.items():
        if free := [candidate for candidate in candidates if candidate not in chosen]:
            chosen[draw.choice(free)] = kind
    others = [candidate for candidate in played if candidate not in chosen]
    chosen |= dict.fromkeys(draw.sample(others, len(others)), "chance")
    return dict(list(chosen.items())[:count])


def _beside(turns: pd.DataFrame, columns: dict[str, pd.DataFrame], tables: Sequence[str]) -> pd.DataFrame:
    return pd.concat([turns, *(columns[name] for name in sorted(tables))], axis="columns")


def _side_by_side(turns: pd.DataFrame, said: dict[str, pd.DataFrame]) -> pd.DataFrame:
    forecasts = {column + whose(name): its[column] for name, its in said.items() for column in FORECASTS}
    inputs = turns[[*ASKED, *FEATURE_NAMES, *filter(is_mine, turns)]]
    return pd.concat([inputs, pd.DataFrame(forecasts, turns.index)], axis="columns")


def _fitted_again(arena: Arena, refit: date, name: str) -> bytes | None:
    """Apart from `fit_for` on purpose: no stored fit is trusted, nor the code that chose its games."""
    train = forecaster_named(name).fit
    if train is None:
        return b""
    cutoff = datetime.combine(refit, time(), UTC)
    games = read_games(arena.conn, cutoff, seasons=range(refit.year - TRAINING_SEASONS, refit.year + 1))
    games = games[games["result_known_at"] <= cutoff]
    if len(games) < MIN_TRAINING_GAMES:
        return None
    features = pd.concat(season_features(arena, season) for season in games["season"].unique().tolist())
    features = with_my_columns(arena, features, forecaster_named(name).tables)
    return train(features.merge(games[["game_id", "scheduled_innings", "home_runs", "away_runs"]]))


def _differences(stored: pd.DataFrame, rebuilt: pd.DataFrame) -> Iterator[Difference]:
    names = stored.columns.drop(ASKED)
    was, now = stored[names].to_numpy(float), rebuilt[names].to_numpy(float)
    for row, column in np.argwhere(~np.isclose(was, now, rtol=TOLERANCE, atol=1e-9, equal_nan=True)):
        game_id, window = stored[["game_id", "window"]].iloc[row]
        yield Difference(game_id, window, names[column], float(was[row, column]), float(now[row, column]))
