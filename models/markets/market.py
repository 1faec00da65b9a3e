"""What a market declares. Its functions take `rows`, a frame with a row a bet, whose `line` is the first side's."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, Literal

import pandas as pd

from models.innings import Shape


@dataclass(frozen=True, kw_only=True)
class Market:
    words: str  # as in "Plays the run line"
    pattern: str  # how people name it in a lesson or a search
    label: str = ""  # follows a bet's line, where side and line alone would pass for another market's
    keys: dict[str, str]  # what each price source that offers it calls it
    event_keys: dict[str, str] = field(default_factory=dict)  # the same, where it is sold one game at a time
    sides: tuple[str, str] = ("home", "away")  # or ("over", "under")
    subject: Literal["pitcher", "club"] | None = None
    lines: tuple[float, float] | None = None  # the lowest and highest that a book could hang; None if it has no line
    favourite_gives_runs: bool = False  # otherwise the favourite is the likelier side
    # From `win`, `total` and `scheduled_innings`: the first side's probability, pushes aside, and that of a push.
    chances: Callable[[pd.DataFrame, Shape], tuple[Any, Any]]
    forecast: str = "win"  # the input of `chances` that a price speaks of
    implied: Callable[[pd.DataFrame], Any]  # its value at the first side's `probability`; see IMPLIED_FROM
    from_median: float  # how far in it an honest book lies from the others at most, and from a single other
    from_one_witness: float
    # From a final game and the `subject`: the home side's lead or the count that may go over, and if stakes go back.
    score: Callable[[pd.DataFrame], pd.Series]
    is_void: Callable[[pd.DataFrame], pd.Series]
    score_sql: str  # the same two for the audit, on the game `g` and the bet `l`
    void_sql: str

    @property
    def is_over_under(self) -> bool:
        return self.sides[0] == "over"

    @property
    def close_within(self) -> timedelta:
        """Of first pitch. A prop is sold one game at a time, so it is looked at less often."""
        return timedelta(minutes=90 if self.event_keys else 30)

    def ahead_by(self, rows: pd.DataFrame) -> pd.Series:
        """Above zero where the first side won."""
        return self.score(rows) + (rows["line"] * (-1 if self.is_over_under else 1) if self.lines else 0)

    def bet_in_words(self, side: str, line: float, subject: str = "") -> str:
        """Such as "CHC", "CIN +1.5", "Over 8.5" or "Tarik Skubal over 6.5 strikeouts"."""
        number = format(line, "g" if self.is_over_under else "+g").replace("-", "−") if self.lines else ""
        return " ".join(filter(None, [subject, side.lower() if subject else side, number, self.label]))
