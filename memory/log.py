"""Writing to the decision log. The live run is only added to; the database refuses anything else."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import pandas as pd
import psycopg
import pyarrow as pa
import pyarrow.compute as pc
from psycopg.types.json import Jsonb

from agents.definition import Agent
from agents.strategies.code import code_digest
from features.catalogue import FEATURE_NAMES
from memory.frames import copy_frame
from models.forecaster import is_python

LIVE, TRACKED, EXCHANGE = "live", "tracked", "exchange"
KEY = ["run", "agent", "game_id", "subject", "bet_number"]
CORRECTED = ["outcome", "profit_cents", "closing_probability", "clv", "closing_profit_cents"]
SETTLEMENT = [*CORRECTED, "starter_changed"]
FORECASTS_AT_ONCE = 5000  # as text on its way to Postgres, each takes several kilobytes


def own_code(strategy: str | None, forecaster: str) -> str | None:
    """A digest of the user's Python that an agent runs."""
    return "".join(code_digest(name) for name in (strategy, is_python(forecaster) and forecaster) if name) or None


def agent_versions(conn: psycopg.Connection[Any], agents: Sequence[Agent]) -> dict[str, int]:
    """Each agent's version. Rules, or code of its own, not seen under that name before get the next number."""
    versions = {}
    with conn.transaction():
        conn.execute("LOCK agent_versions IN EXCLUSIVE MODE")
        for agent in agents:
            code = own_code(agent.strategy, agent.forecaster)
            stored = conn.execute("SELECT version, definition FROM agent_versions WHERE agent = %s", [agent.name])
            known = {version: (Agent.as_stored(definition), definition.get("code")) for version, definition in stored}
            version = next((number for number, other in known.items() if other == (agent, code)), len(known) + 1)
            if version not in known:
                definition = agent.model_dump(mode="json") | ({"code": code} if code else {})
                conn.execute(
                    "INSERT INTO agent_versions (agent, version, is_control, definition) VALUES (%s, %s, %s, %s)",
                    [agent.name, version, agent.is_control, Jsonb(definition)],
                )
            versions[agent.name] = version
    return versions


def add_predictions(conn: psycopg.Connection[Any], run: str, forecasts: pd.DataFrame) -> None:
    """Log forecasts with their inputs. A row without a forecast has nothing to log."""
    made = forecasts[forecasts["home_win_probability"].notna()]
    kept = ["game_id", "fit_key", "trained_through", "home_win_probability", "expected_total", "contributions"]
    kept += made.columns.intersection(["home_strikeouts", "away_strikeouts"]).tolist()
    for first in range(0, len(made), FORECASTS_AT_ONCE):
        some = made.iloc[first : first + FORECASTS_AT_ONCE]
        texts = [pc.cast(pa.array(some[name].to_numpy()), pa.string()) for name in FEATURE_NAMES]
        inputs = "{" + pc.binary_join_element_wise(*texts, ",").to_pandas().set_axis(some.index) + "}"
        rows = some[kept].assign(run=run, decision_window=some["window"], predicted_at=some["moment"], inputs=inputs)
        copy_frame(conn, "predictions", rows)


def add_decisions(conn: psycopg.Connection[Any], run: str, rows: pd.DataFrame, versions: dict[str, int]) -> None:
    """Log the engine's rows. A second decision by an agent on a game is an error, never a second bet."""
    rows = rows.drop(columns="turn", errors="ignore")
    copy_frame(conn, "decisions", rows.assign(run=run, agent_version=rows["agent"].map(versions)))


def add_outcomes(conn: psycopg.Connection[Any], settled: pd.DataFrame, now: datetime) -> int:
    """Settle those of these decisions that are still open, and say how many that was."""
    columns = ", ".join(SETTLEMENT)
    settled = settled.assign(run=settled.get("run", LIVE), bet_number=settled.get("bet_number", 1))
    with conn.transaction():
        conn.execute(f"CREATE TEMP TABLE settled AS SELECT {', '.join(KEY)}, {columns} FROM decisions LIMIT 0")
        copy_frame(conn, "settled", settled.filter([*KEY, *SETTLEMENT]))
        added = conn.execute(
            f"""UPDATE decisions d SET (settled_at, {columns}) = (%s, {", ".join(f"s.{c}" for c in SETTLEMENT)})
                FROM settled s
                WHERE (d.run, d.game_id, d.agent) = (s.run, s.game_id, s.agent) AND d.settled_at IS NULL
                    AND d.subject IS NOT DISTINCT FROM s.subject AND d.bet_number = s.bet_number""",
            [now],
        ).rowcount
        conn.execute("DROP TABLE settled")
    return added


def replace_outcomes(conn: psycopg.Connection[Any], graded: pd.DataFrame, now: datetime) -> int:
    """Give tracked bets these settlements, whatever they had, and say how many that changed."""
    key = ["run", "agent", "game_id", "bet_number"]  # a bettor's bets are numbered across a game's subjects
    old, new = (", ".join(f"{table}.{column}" for column in CORRECTED) for table in "dg")
    with conn.transaction():
        conn.execute(f"CREATE TEMP TABLE graded AS SELECT {', '.join(key + CORRECTED)} FROM decisions LIMIT 0")
        copy_frame(conn, "graded", graded[key + CORRECTED])
        changed = conn.execute(
            f"""UPDATE decisions d SET (settled_at, {", ".join(CORRECTED)})
                    = (CASE WHEN g.outcome IS NOT NULL THEN coalesce(settled_at, %s) END, {new})
                FROM graded g WHERE {" AND ".join(f"d.{column} = g.{column}" for column in key)}
                    AND ({old}) IS DISTINCT FROM ({new})""",
            [now],
        ).rowcount
        conn.execute("DROP TABLE graded")
    return changed


def add_corrections(conn: psycopg.Connection[Any], corrected: pd.DataFrame, now: datetime) -> None:
    """Each row holds the whole settlement as it now stands, and its `cause`."""
    rows = corrected.filter([*KEY, "cause", *CORRECTED])
    copy_frame(conn, "corrections", rows.assign(run=rows.get("run", LIVE), corrected_at=now))


def withdraw_skips(conn: psycopg.Connection[Any], which: str, now: datetime) -> int:
    """Move the live skips that this query lists by agent, game and subject to `withdrawn_skips`; say how many."""
    key = "agent, game_id, coalesce(subject, '')"
    chosen = f"FROM decisions d WHERE run = 'live' AND ({key}) IN (SELECT {key} FROM ({which}) w)"
    with conn.transaction():
        conn.execute(f"INSERT INTO withdrawn_skips SELECT %s, to_jsonb(d) {chosen}", [now])
        return conn.execute(f"DELETE {chosen}").rowcount
