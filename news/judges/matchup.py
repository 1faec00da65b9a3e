"""What the model knows of a game, and what a judge makes of its news."""

from dataclasses import dataclass
from datetime import date, datetime

from agents.engine.signals import Hurts, Signal


@dataclass(frozen=True)
class Side:
    club: str
    starter: str | None = None  # names, not ids
    lineup: tuple[str, ...] = ()
    # The first pitch of its last game on an earlier day. The box score tells the model what happened before it.
    last_played_at: datetime | None = None
    last_was_postponed: bool = False


@dataclass(frozen=True)
class Matchup:
    home: Side
    away: Side
    game_date: date
    starts_at: datetime | None = None
    home_win_probability: float | None = None
    expected_total: float | None = None

    @property
    def sides(self) -> dict[Hurts, Side]:
        return {"home": self.home, "away": self.away}


@dataclass(frozen=True)
class Verdict:
    """`cited` holds places in the bundle, from 1."""

    signal: Signal
    cited: tuple[int, ...] = ()


def silent(reason: str) -> Verdict:
    return Verdict(Signal(reason=reason))
