"""Counting what was tried. The best of many tries looks good by luck, so a backtest's verdict allows for them all."""

import json
from collections.abc import Iterable
from functools import cache
from typing import Literal

import pandas as pd
from pydantic import BaseModel

from agents.definition import Agent
from arena.db.connection import Connection
from arena.facts.my_tables import stored_table, table_names
from arena.forecasts.cache import digest
from arena.roster.filters import tables_named
from features.my_tables import READ_AT
from memory.log import own_code
from models.forecaster import built_in_names, is_python

# What was read in time can't have been fitted to the results.
SELF_REPORTED = """
    SELECT md5(string_agg((game_id, home_win_probability, expected_total)::text, ' ' ORDER BY game_id))
    FROM imported_forecasts WHERE forecaster = %s AND NOT in_time"""


def count_trials(
    conn: Connection, definitions: Iterable[BaseModel], seasons: Iterable[int], played_by: Agent | None = None
) -> None:
    """Note that these were played on the seasons. A definition is an agent, or anything else that says how to bet.

    The same rules count once, under whatever name and however often they are played, and once more whenever the
    user's own code, forecasts or tables behind them have changed. For rules that are no agent, those are `played_by`'s.
    """
    own = cache(lambda *inputs: _own_inputs(conn, *inputs))
    texts = []
    for definition in definitions:
        text, agent = definition.model_dump_json(), definition if isinstance(definition, Agent) else played_by
        if agent and (inputs := own(agent.strategy, agent.forecaster, frozenset(tables_named(agent)))):
            text = json.dumps(json.loads(text) | inputs)
        texts.append(text)
    conn.execute(
        """INSERT INTO trials SELECT rules_digest(definition), %s::smallint[]
           FROM unnest(%b::text[]::jsonb[]) definition ORDER BY 1 ON CONFLICT DO NOTHING""",
        [sorted(set(map(int, seasons))), texts],
    )


def count_backtest(conn: Connection, run: str, agents: Iterable[Agent]) -> None:
    """Each version counts already, but a version does not know which import of forecasts or of a table it played."""
    [(seasons,)] = conn.execute("SELECT seasons FROM runs WHERE run = %s", [run])
    reading = [it for it in agents if it.strategy or it.forecaster not in built_in_names() or tables_named(it)]
    count_trials(conn, reading, seasons)


def count_scoring(
    conn: Connection, kind: Literal["forecasts", "tables"], values: pd.DataFrame, seasons: Iterable[int]
) -> None:
    """Note that these values, by game_id, were set against the results. The same values count once."""
    conn.execute(
        "INSERT INTO trials VALUES (%s::uuid, %s::smallint[], %s) ON CONFLICT DO NOTHING",
        [digest(kind, _of_rows(values.reset_index())), sorted(set(map(int, seasons))), kind],
    )


def _own_inputs(conn: Connection, strategy: str | None, forecaster: str, named: frozenset[str]) -> dict[str, str]:
    """`code` is as in an agent's version, so that the two count as one."""
    runs_code = strategy or is_python(forecaster)  # which may read any table
    tables = [stored_table(conn, name) for name in table_names(conn) if runs_code or name in named]
    data = [(it.known, it.roles, it.average, _of_rows(it.rows.drop(columns=READ_AT))) for it in tables]
    [(forecasts,)] = conn.execute(SELF_REPORTED, [forecaster])
    inputs = {"code": own_code(strategy, forecaster), "tables": data and digest(data), "forecasts": forecasts}
    return {name: str(value) for name, value in inputs.items() if value}


def _of_rows(rows: pd.DataFrame) -> int:
    """The same in any order."""
    return int(pd.util.hash_pandas_object(rows, index=False).sum())
