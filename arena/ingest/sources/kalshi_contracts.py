"""Kalshi's contracts as bets: which game a ticker names, which line a contract is, and what a side costs.

A contract pays a dollar if its YES comes true. YES is bought at the ask, and NO at one less the bid.
"""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field

from agents.engine.sizing import whole_cents
from arena.ingest.sources.events import Quote
from features.clubs import find_club
from models.markets.declared import MARKETS
from models.markets.prices import is_possible

BOOK = "kalshi"
EASTERN = ZoneInfo("America/New_York")
TICKER = re.compile(r"[A-Z0-9]+-(?P<day>\d\d[A-Z]{3}\d\d)(?P<time>\d{4})?(?P<clubs>[A-Z]{4,6}?)(G?\d)?")
MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split()
TAKER_RATE = 0.07
# With the fee, a wider spread costs more than a book's margin, and its middle says little.
WIDEST_SPREAD_DOLLARS = 0.05
RUN_LINE = 1.5


class Contract(BaseModel):
    """What Kalshi calls a market."""

    ticker: str
    event_ticker: str
    status: str = ""
    yes_sub_title: str = ""  # "Anthony Kay: 5+"
    floor_strike: float | None = None  # YES needs more than this
    yes_bid_dollars: float | None = None
    yes_ask_dollars: float | None = None
    yes_bid_size_fp: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    yes_ask_size_fp: float | None = Field(default=None, ge=0, allow_inf_nan=False)


class Matchup(NamedTuple):
    home: str
    away: str
    day: date
    starts_at: datetime | None  # the tickers of 2025 have no time


class Ask(NamedTuple):
    dollars: float
    contracts: float


class Rung(NamedTuple):
    """One line of a market's ladder."""

    ticker: str
    line: float | None
    yes_is_first: bool

    def asks(self, yes: Ask, no: Ask) -> tuple[Ask, Ask]:
        return (yes, no) if self.yes_is_first else (no, yes)


def matchup_of(event_ticker: str) -> Matchup | None:
    """The start is read here, as a contract's `occurrence_datetime` is about three hours later.

    >>> home, away, _, start = matchup_of("KXMLBGAME-26AUG091340LAAMIA")
    >>> home, away, f"{start:%H:%M %Z}"
    ('MIA', 'LAA', '17:40 UTC')
    """
    if not (parts := TICKER.fullmatch(event_ticker)):
        return None
    day, time, both = parts.group("day", "time", "clubs")
    splits = [(find_club(both[cut:]), find_club(both[:cut])) for cut in (2, 3) if len(both) - cut in (2, 3)]
    clubs = [(home, away) for home, away in splits if home and away]
    try:
        hour, minute = divmod(int(time or 0), 100)
        start = datetime(2000 + int(day[:2]), MONTHS.index(day[2:5]) + 1, int(day[5:]), hour, minute, tzinfo=EASTERN)
    except ValueError:
        return None
    starts_at = start.astimezone(UTC) if time else None
    return Matchup(*clubs[0], start.date(), starts_at) if len(clubs) == 1 else None


def ladders(market: str, matchup: Matchup, contracts: Iterable[Contract]) -> dict[str | None, list[Rung]]:
    """The rungs by pitcher's name, or under None. They run from the first side's easiest line to its hardest.

    A moneyline's are the home club's contract and then the visitors'.
    """
    declared, found = MARKETS[market], dict[str | None, list[Rung]]()
    for contract in contracts:
        ticker, strike = contract.ticker, contract.floor_strike
        club = find_club(ticker.rpartition("-")[2].rstrip("0123456789"))
        if declared.is_over_under:
            # At a whole number NO would win the bet that a book returns.
            if strike is not None and strike % 1 == 0.5:
                name = contract.yes_sub_title.rpartition(":")[0] if declared.subject else None
                found.setdefault(name, []).append(Rung(ticker, strike, True))
        elif club in (matchup.home, matchup.away) and (not declared.lines or strike == RUN_LINE):
            line = (-RUN_LINE if club == matchup.home else RUN_LINE) if declared.lines else None
            found.setdefault(None, []).append(Rung(ticker, line, club == matchup.home))
    sign = 1 if declared.is_over_under else -1
    return {
        name: sorted(rungs, key=lambda rung: (sign * (rung.line or 0), not rung.yes_is_first))
        for name, rungs in found.items()
    }


def yes_and_no(bid: float | None, ask: float | None, bid_size: float | None, ask_size: float | None) -> tuple[Ask, Ask]:
    return Ask(ask or 1, ask_size or 0), Ask(1 - (bid or 0), bid_size or 0)


def quote_of(market: str, line: float | None, first: Ask, second: Ask, fee_multiplier: float) -> Quote | None:
    """Net of a taker's fee. None where a side has no seller, or the two are too far apart to be a market."""
    spread = round(first.dollars + second.dollars - 1, 4)
    if not (0 < first.dollars < 1 and 0 < second.dollars < 1 and spread <= WIDEST_SPREAD_DOLLARS):
        return None
    costs = [ask.dollars * (1 + fee_multiplier * TAKER_RATE * (1 - ask.dollars)) for ask in (first, second)]
    if not is_possible(1 / costs[0], 1 / costs[1]):
        return None
    return Quote(
        *(BOOK, market, line, 1 / costs[0], 1 / costs[1]),
        first_size_cents=float(whole_cents(100 * costs[0] * first.contracts)),
        second_size_cents=float(whole_cents(100 * costs[1] * second.contracts)),
    )


def from_evens(quote: Quote) -> float:
    """By how much the first side's probability is over a half."""
    return quote.second_price / (quote.first_price + quote.second_price) - 0.5
