"""A logged bet, and what became of it, as a fan would say them. `row` is one of `decision_log`."""

import math
from typing import Any

import pandas as pd

from agents.explain.figures import dollars
from features.clubs import CLUBS
from models.markets.declared import MARKETS

WOULD_HAVE = {"won": "would have won", "lost": "would have lost", "push": "would have pushed", "void": "void"}


def bet_in_words(row: Any, *, in_sentence: bool = False) -> str:
    """Such as "CIN +1.5", "Over 8.5" or "Tarik Skubal over 6.5 strikeouts"; in a sentence, "the Reds +1.5"."""

    def named(club: str) -> str:
        return f"the {CLUBS[club].nickname}" if in_sentence and club in CLUBS else club

    market, subject = MARKETS[row.market], "" if pd.isna(row.subject_name) else named(row.subject_name)
    if market.is_over_under:
        side = row.side if in_sentence else row.side.title()
        return market.bet_in_words(side, row.line, subject) + " runs" * (in_sentence and not market.label)
    return market.bet_in_words(named(row.home if row.side == "home" else row.away), row.line)


def what_it_takes(row: Any) -> str:
    """What the price pays, and what a run line asks, for a reader who has never made a bet."""
    pays = f"At this price, a winning $10 bet makes {dollars(10 * (row.price - 1), 2)}."
    if row.market != "run_line" or row.line % 1 == 0:
        return pays
    club, runs = row.home if row.side == "home" else row.away, math.ceil(abs(row.line))
    needs = f"wins if {club} wins" if row.line < 0 else f"wins unless {club} loses"
    return f"The bet {needs} by {runs} or more. {pays}"


def game_in_words(row: Any) -> str:
    """Such as "NYY at TEX", or "NYY at TEX, game 2" for a row with a `doubleheader_game`."""
    number = getattr(row, "doubleheader_game", None)
    return f"{row.away} at {row.home}" + ("" if pd.isna(number) else f", game {number:.0f}")


def outcome_in_words(row: Any) -> str:
    """Such as "won $16.00"; for a skip, what would have happened."""
    if row.decision == "skip":
        return WOULD_HAVE.get(row.outcome, "")
    if pd.isna(row.outcome):
        return "open"
    return f"{row.outcome} {dollars(abs(row.profit), 2)}" if row.outcome in ("won", "lost") else row.outcome
