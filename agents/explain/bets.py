"""A logged bet, and what became of it, as a fan would say them. `row` is one of `decision_log`."""

from typing import Any

import pandas as pd

from agents.explain.figures import dollars
from models.markets.declared import MARKETS

WOULD_HAVE = {"won": "would have won", "lost": "would have lost", "push": "would have pushed", "void": "void"}


def bet_in_words(row: Any) -> str:
    """Such as "CIN +1.5", "Over 8.5" or "Tarik Skubal over 6.5 strikeouts"."""
    market, has_subject = MARKETS[row.market], pd.notna(row.subject_name)
    if pd.isna(row.side):
        return " ".join(filter(None, [row.subject_name, market.label])) if has_subject else market.words
    if has_subject:
        return f"{row.subject_name} {market.bet_in_words(row.side, row.line)}"
    return market.bet_in_words({"home": row.home, "away": row.away}.get(row.side, row.side.title()), row.line)


def outcome_in_words(row: Any) -> str:
    """Such as "won $16.00"; for a skip, what would have happened."""
    if row.decision == "skip":
        return WOULD_HAVE.get(row.outcome, "")
    if pd.isna(row.outcome):
        return "open"
    return f"{row.outcome} {dollars(abs(row.profit), 2)}" if row.outcome in ("won", "lost") else row.outcome
