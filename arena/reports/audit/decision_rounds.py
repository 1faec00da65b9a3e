"""Live decisions derived again from the inputs that were stored with them."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd

from arena.context import Arena
from arena.reports.audit.regrade import Finding
from arena.run.snapshot import Snapshot
from memory.frames import read_frame
from models.markets.offers import subjects

WORDS = ["decision", "reason", "market", "side", "book", "news_action"]
NUMBERS = ["line", "price", "model_probability", "market_probability", "edge", "stake_before_news_cents", "stake_cents"]


def live_days(arena: Arena) -> list[date]:
    """The days on which the live run decided something, oldest first."""
    query = "SELECT DISTINCT game_date FROM ledger WHERE run = 'live' AND decision_round IS NOT NULL ORDER BY 1"
    return [day for (day,) in arena.conn.execute(query)]


def audit_days(arena: Arena, days: Sequence[date]) -> Finding:
    wrong = []
    for day in arena.reporter.track(days, "Deciding again"):
        with arena.conn.transaction():
            arena.conn.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            logged = read_frame(arena.conn, "SELECT * FROM ledger WHERE run = 'live' AND game_date = %s", [day])
            stored = arena.conn.execute(
                "SELECT decision_round, inputs FROM decision_rounds WHERE game_date = %s", [day], binary=True
            )
        derived = [
            Snapshot.from_bytes(inputs).decide().assign(decision_round=decision_round)
            for decision_round, inputs in stored
        ]
        # Only a skip for a game that could no longer be decided, or a back-calculated row, has no decision round.
        needs_decision_round = logged["decision_round"].notna() | (
            (logged["decision"] == "pick") & ~logged["back_calculated"]
        )
        wrong += _differences(logged[needs_decision_round], pd.concat(derived or [logged[:0]]))
    named = str(days[0]) if len(days) == 1 else f"{len(days)} days"
    return Finding.of(f"The live decisions of {named} follow from their stored inputs", wrong)


def _differences(logged: pd.DataFrame, derived: pd.DataFrame) -> list[str]:
    logged, derived = (rows.assign(subject=subjects(rows)) for rows in (logged, derived))
    bet = ["agent", "game_id", "subject", "decision_round"]
    both = logged.merge(derived, "outer", bet, suffixes=("", "_again"), indicator="found")
    differs = pd.DataFrame(
        {name: both[name].fillna("") != both[f"{name}_again"].fillna("") for name in WORDS}
        | {
            name: ~np.isclose(both[name].astype(float), both[f"{name}_again"].astype(float), 0, 1e-9, equal_nan=True)
            for name in NUMBERS
        }
    )
    wrong = []
    for row in both[differs.any(axis="columns")].itertuples():
        fields = ", ".join(differs.columns[differs.loc[row.Index]])
        what = {"left_only": "was never decided", "right_only": "is not in the log", "both": f"differs in {fields}"}
        wrong.append(" ".join(filter(None, [row.agent, row.game_id, row.subject, what[row.found]])))
    return wrong
