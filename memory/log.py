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

LIVE = "live"
CORRECTED = ["outcome", "profit_cents", "closing_probability", "clv", "closing_profit_cents"]
SETTLEMENT = [*CORRECTED, "starter_changed"]


def agent_versions(conn: psycopg.Connection[Any], agents: Sequence[Agent]) -> dict[str, int]:
    """Each agent's version. Rules, or a strategy's code, not seen under that name before get the next number."""
    versions = {}
    with conn.transaction():
        conn.execute("LOCK agent_versions IN EXCLUSIVE MODE")
        for agent in agents:
            code = code_digest(agent.strategy) if agent.strategy else None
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
    if made.empty:
        return
    texts = [pc.cast(pa.array(made[name].to_numpy()), pa.string()) for name in FEATURE_NAMES]
    inputs = "{" + pc.binary_join_element_wise(*texts, ",").to_pandas().set_axis(made.index) + "}"
    kept = ["game_id", "fit_key", "trained_through", "home_win_probability", "expected_total", "contributions"]
    kept += made.columns.intersection(["home_strikeouts", "away_strikeouts"]).tolist()
    rows = made[kept].assign(run=run, decision_window=made["window"], predicted_at=made["moment"], inputs=inputs)
    copy_frame(conn, "predictions", rows)


def add_decisions(conn: psycopg.Connection[Any], run: str, rows: pd.DataFrame, versions: dict[str, int]) -> None:
    """Log the engine's rows. A second decision by an agent on a game is an error, never a second bet."""
    rows = rows.drop(columns="turn", errors="ignore")
    copy_frame(conn, "decisions", rows.assign(run=run, agent_version=rows["agent"].map(versions)))


def add_outcomes(conn: psycopg.Connection[Any], settled: pd.DataFrame, now: datetime) -> int:
    """Settle those of these live decisions that are still open, and say how many that was."""
    columns = ", ".join(SETTLEMENT)
    with conn.transaction():
        conn.execute(f"CREATE TEMP TABLE settled AS SELECT agent, game_id, subject, {columns} FROM decisions LIMIT 0")
        copy_frame(conn, "settled", settled.filter(["agent", "game_id", "subject", *SETTLEMENT]))
        added = conn.execute(
            f"""UPDATE decisions d SET (settled_at, {columns}) = (%s, {", ".join(f"s.{c}" for c in SETTLEMENT)})
                FROM settled s
                WHERE (d.run, d.game_id, d.agent) = ('live', s.game_id, s.agent) AND d.settled_at IS NULL
                    AND d.subject IS NOT DISTINCT FROM s.subject""",
            [now],
        ).rowcount
        conn.execute("DROP TABLE settled")
    return added


def add_corrections(conn: psycopg.Connection[Any], corrected: pd.DataFrame, now: datetime) -> None:
    """Each row holds the whole settlement as it now stands, and its `cause`."""
    rows = corrected.filter(["agent", "game_id", "subject", "cause", *CORRECTED])
    copy_frame(conn, "corrections", rows.assign(run=LIVE, corrected_at=now))


def withdraw_skips(conn: psycopg.Connection[Any], which: str, now: datetime) -> int:
    """Move the live skips that this query lists by agent, game and subject to `withdrawn_skips`; say how many."""
    key = "agent, game_id, coalesce(subject, '')"
    chosen = f"FROM decisions d WHERE run = 'live' AND ({key}) IN (SELECT {key} FROM ({which}) w)"
    with conn.transaction():
        conn.execute(f"INSERT INTO withdrawn_skips SELECT %s, to_jsonb(d) {chosen}", [now])
        return conn.execute(f"DELETE {chosen}").rowcount
