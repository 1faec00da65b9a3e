"""The columns of imported tables, for turns. They are added only where they are asked for, and never for the house."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from arena.context import Arena
from arena.facts.lookback import lookback
from arena.facts.my_tables import read_my_table, tables_state
from arena.facts.reader import read_facts, read_games
from arena.forecasts.cache import cached, digest, facts_digest
from arena.forecasts.inputs import season_features
from features.mine import is_mine
from features.my_tables import MyTable

TURN = ["game_id", "window", "moment"]
MOST_IN_A_ROUND = 100  # turns. For more, a whole season's lineups are worked out once, and kept.


def with_my_columns(arena: Arena, rows: pd.DataFrame, tables: Sequence[str]) -> pd.DataFrame:
    """Rows with game_id, window and moment, given these tables' columns in place of any that they had."""
    rows = rows.drop(columns=[name for name in rows if is_mine(name)])
    if not tables:
        return rows
    turns = with_clubs(arena, rows)
    columns = [_columns(arena, read_my_table(arena.conn, name, arena.now()), turns) for name in sorted({*tables})]
    return pd.concat([rows, *(its.set_axis(rows.index) for its in columns)], axis="columns")


def with_clubs(arena: Arena, rows: pd.DataFrame) -> pd.DataFrame:
    """The turns as `MyTable.features` takes them, numbered from zero."""
    games = read_games(arena.conn, arena.now(), game_ids=rows["game_id"].unique().tolist())
    return rows[TURN].merge(games[["game_id", "season", "home", "away"]], how="left")


def worked_out(arena: Arena, table: MyTable, turns: pd.DataFrame) -> pd.DataFrame:
    """For `with_clubs`' turns of one season, with nothing stored."""
    return table.features(turns, cache(lambda: read_facts(arena.conn, lookback(turns["season"].max()), arena.now())))


def _columns(arena: Arena, table: MyTable, turns: pd.DataFrame) -> pd.DataFrame:
    parts = [pd.DataFrame(index=turns.index[:0], columns=table.feature_names, dtype=np.float32)]
    for season in sorted({*table.seasons_served} & {*turns["season"].tolist()}):
        its = turns[turns["season"] == season]
        if table.keyed_by == "player" and len(its) > MOST_IN_A_ROUND:
            parts.append(its[TURN].join(_of_season(arena, table, season), on=TURN, how="inner").drop(columns=TURN))
            its = its.drop(parts[-1].index)
        if len(its):
            parts.append(worked_out(arena, table, its))
    return pd.concat(parts).reindex(turns.index)


def _of_season(arena: Arena, table: MyTable, season: int) -> pd.DataFrame:
    def make() -> pd.DataFrame:
        turns = with_clubs(arena, season_features(arena, season))
        return turns[TURN].join(worked_out(arena, table, turns)).set_index(TURN)

    facts = facts_digest(arena.conn, lookback(season), arena.now())
    inputs = digest(facts, tables_state(arena.conn, [table.name]))
    return cached(arena.conn, f"table {table.name} {season}", inputs, make)
