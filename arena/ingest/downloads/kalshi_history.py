"""Kalshi's past prices: each hour of a game's own day, and its last minute before first pitch.

1. List a series' settled contracts, the recent ones and the archived ones, and match their events to finished games.
2. Find each ladder's main line by its first prices of the day. Volume would not do: most of it comes in play.
3. Store a game's prices in a market together with the note that it is done, so that a fetch resumes.
"""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import quote as in_a_path

import pandas as pd
from pydantic import AliasChoices, AliasPath, AwareDatetime, BaseModel, Field

from arena.context import DAY_STARTS, Arena
from arena.errors import SourceError
from arena.facts.quotes import store_quotes
from arena.ingest.rehearsal import is_on_this_machine
from arena.ingest.sources import web
from arena.ingest.sources.events import Event, Fixture, Quote, matched, pregame_quotes, with_subject_ids
from arena.ingest.sources.kalshi import FULL_FEE, KALSHI, SOURCE, Page, Shape, ask, pages
from arena.ingest.sources.kalshi_contracts import (
    Contract,
    Matchup,
    Rung,
    from_evens,
    ladders,
    matchup_of,
    quote_of,
    yes_and_no,
)
from arena.ingest.sources.lookups import note_lookup, waiting
from arena.ingest.sources.price_source import markets_offered
from arena.seasons import name_seasons
from models.markets.declared import MARKETS

FIRST_SEASON = 2025
# No limit is published for calls without a key.
CALLS_A_SECOND = 5
NEAR_EVENS = 0.06
MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)
FOR_GOOD = timedelta(days=36_500)

# A game that the live run played keeps the prices that it had then. One with no sure start could be priced in play.
GAMES = """
    SELECT game_id, home, away, starts_at, start_is_estimate,
           status = 'final' AND result_known_at <= %s AND NOT start_is_estimate
               AND NOT EXISTS (SELECT FROM predictions WHERE game_id = g.game_id AND run = 'live')
    FROM games g WHERE season = ANY(%s::smallint[]) ORDER BY starts_at"""


def _closing(name: str) -> Any:
    """The archive's fields lack the endings of the recent ones."""
    paths = AliasChoices(AliasPath(name, "close_dollars"), AliasPath(name, "close"))
    return Field(default=None, ge=0, le=1, validation_alias=paths)


class Candle(BaseModel):
    ends_at: AwareDatetime = Field(validation_alias="end_period_ts")
    bid: float | None = _closing("yes_bid")
    ask: float | None = _closing("yes_ask")
    volume: float = Field(default=0, ge=0, allow_inf_nan=False, validation_alias=AliasChoices("volume_fp", "volume"))


class Candles(BaseModel):
    candlesticks: list[Candle] | None


class Contracts(Page):
    markets: list[Contract]


class FeeChange(BaseModel):
    scheduled_ts: AwareDatetime
    fee_multiplier: float = Field(ge=0, le=10)


class FeeChanges(BaseModel):
    series_fee_change_arr: list[FeeChange]


def fetch_kalshi_history(arena: Arena, seasons: Sequence[int]) -> list[str]:
    """Store the prices that the seasons' finished games lack, and say how it went. A failure is told, never raised."""
    seasons = [season for season in seasons if season >= FIRST_SEASON]
    games = [Fixture(*game) for game in arena.conn.execute(GAMES, [arena.now(), seasons])]
    told = []
    # Every game's moneyline comes first, as a fetch that is cut short is then of most use.
    for series, market in sorted(markets_offered(KALSHI).items(), key=lambda it: bool(MARKETS[it[1]].lines)):
        subjects = {game.game_id: f"kalshi {market} {game.game_id}" for game in games if game.is_open}
        done = waiting(arena, subjects.values(), FOR_GOOD)
        due = {game_id: subject for game_id, subject in subjects.items() if subject not in done}
        if not due:
            continue
        if cause := SOURCE.why_unused(arena.settings):
            return [f"Kalshi's prices were not fetched: {cause}."]
        history, trouble = SeriesHistory(arena, series, market), None
        try:
            history.fetch(games, due)
        except SourceError as error:
            named = name_seasons(seasons)
            trouble = f"{error} Its prices for {named} are not all in; `arena fetch --seasons {named}` resumes."
        if history.priced or not trouble:
            kind = market.replace("_", " ").removesuffix("s")
            told.append(f"Kalshi's {kind} prices for {history.priced:,} of {len(due):,} games.")
        if trouble:
            return [*told, trouble]
    return told


@dataclass
class SeriesHistory:
    arena: Arena
    series: str
    market: str
    priced: int = 0  # games
    fees: list[FeeChange] = field(default_factory=list)
    archived: set[str] = field(default_factory=set)  # tickers

    def fetch(self, games: list[Fixture], due: Mapping[str, str]) -> None:
        """`due` has the subject of each game's lookup."""
        conn, listed = self.arena.conn, self._settled()
        found = {game.game_id: (game, matchup) for game, matchup in _with_matchups(games, list(listed))}
        with conn.transaction():
            for game_id in due.keys() - found.keys():
                note_lookup(self.arena, due[game_id], found=False)
        wanted = [found[game_id] for game_id in due if game_id in found]
        self.fees = self._fee_changes() if wanted else []
        for game, matchup in self.arena.reporter.track(wanted, f"Kalshi, {MARKETS[self.market].words}"):
            until = min(game.starts_at, matchup.starts_at or game.starts_at) - MINUTE
            quotes = [
                replace(quote, subject=name)
                for name, rungs in ladders(self.market, matchup, listed[matchup]).items()
                for quote in self._main_line(rungs if MARKETS[self.market].lines else rungs[:1], until)
            ]
            event = Event(matchup.home, matchup.away, game.starts_at, False, quotes)
            rows = with_subject_ids(conn, pregame_quotes([event], [game], KALSHI, until))
            with conn.transaction():
                store_quotes(conn, rows.assign(known_at=rows["quoted_at"]))
                note_lookup(self.arena, due[game.game_id], found=not rows.empty)
            self.priced += not rows.empty

    def _settled(self) -> dict[Matchup, list[Contract]]:
        params = {"series_ticker": self.series, "limit": 1000}
        recent = self._list("/markets", params | {"status": "settled"})
        archived = self._list("/historical/markets", params)
        self.archived = set(archived)
        listed = defaultdict(list)
        for contract in (recent | archived).values():
            if contract.event_ticker.startswith(f"{self.series}-") and (matchup := matchup_of(contract.event_ticker)):
                listed[matchup].append(contract)
        return listed

    def _list(self, path: str, params: dict[str, Any]) -> dict[str, Contract]:
        listed = pages(self.arena, lambda page: self._ask(path, params | page, Contracts))
        return {contract.ticker: contract for page in listed for contract in page.markets}

    def _fee_changes(self) -> list[FeeChange]:
        params = {"series_ticker": self.series, "show_historical": "true"}
        try:
            changes = self._ask("/series/fee_changes", params, FeeChanges).series_fee_change_arr
        except web.NotFound:
            return []
        return sorted(changes, key=lambda change: change.scheduled_ts)

    def _main_line(self, rungs: list[Rung], until: datetime) -> list[Quote]:
        """Halve the ladder towards evens. No price is kept from before the last one that had a say in the choice."""
        day_starts = pd.Timestamp(until.astimezone(UTC) - DAY_STARTS).floor("D").to_pydatetime() + DAY_STARTS
        tried: dict[Rung, dict[datetime, Quote]] = {}
        leans: dict[Rung, float] = {}
        while rungs and all(abs(lean) > NEAR_EVENS for lean in leans.values()):
            rung = rungs[middle := len(rungs) // 2]
            if hourly := self._quotes(rung, self._candles(rung, day_starts, until, HOUR)):
                tried[rung], leans[rung] = hourly, from_evens(hourly[min(hourly)])
                rungs = rungs[middle + 1 :] if leans[rung] > 0 else rungs[:middle]
            else:
                rungs = rungs[:middle] + rungs[middle + 1 :]
        if not tried:
            return []
        main, chosen_at = min(leans, key=lambda rung: abs(leans[rung])), max(map(min, tried.values()))
        minutes = self._candles(main, until - HOUR, until, MINUTE)
        last = [candle.model_copy(update={"volume": sum(it.volume for it in minutes)}) for candle in minutes[-1:]]
        return [quote for moment, quote in (tried[main] | self._quotes(main, last)).items() if moment >= chosen_at]

    def _candles(self, rung: Rung, since: datetime, until: datetime, period: timedelta) -> list[Candle]:
        """A candle tells how its period ended, so one that ends in play is left out, whenever it began."""
        place = "/historical" if rung.ticker in self.archived else f"/series/{self.series}"
        path = f"{place}/markets/{in_a_path(rung.ticker, safe='')}/candlesticks"
        span = {"start_ts": int(since.timestamp()), "end_ts": int(until.timestamp())}
        try:
            candles = self._ask(path, span | {"period_interval": period // MINUTE}, Candles).candlesticks or []
        except web.NotFound:
            return []
        return sorted((it for it in candles if since <= it.ends_at <= until), key=lambda it: it.ends_at)

    def _quotes(self, rung: Rung, candles: list[Candle]) -> dict[datetime, Quote]:
        """History has no sizes. What was traded in the hour stands in for them."""
        quotes = {}
        for candle in candles:
            fee = [FULL_FEE, *(it.fee_multiplier for it in self.fees if it.scheduled_ts <= candle.ends_at)][-1]
            first, second = rung.asks(*yes_and_no(candle.bid, candle.ask, candle.volume, candle.volume))
            if quote := quote_of(self.market, rung.line, first, second, fee):
                quotes[candle.ends_at] = replace(quote, quoted_at=candle.ends_at)
        return quotes

    def _ask(self, path: str, params: Mapping[str, Any], shape: type[Shape]) -> Shape:
        # A stand-in on this machine needs no sparing.
        if not is_on_this_machine(SOURCE.address(self.arena.settings)):
            time.sleep(1 / CALLS_A_SECOND)
        return ask(self.arena, path, params, shape, keep=False, is_live=False)


def _with_matchups(games: list[Fixture], matchups: list[Matchup]) -> list[tuple[Fixture, Matchup]]:
    """A ticker with no time can't say which game of a doubleheader it is, so it is matched with neither."""
    starts = defaultdict(list)
    for game in games:
        starts[(game.starts_at.astimezone(UTC) - DAY_STARTS).date(), game.home, game.away].append(game.starts_at)
    named = {}
    for matchup in matchups:
        ours = starts[matchup.day, matchup.home, matchup.away]
        if start := matchup.starts_at or (ours[0] if len(ours) == 1 else None):
            named[matchup.home, matchup.away, start] = matchup
    events = [Event(*key, False, []) for key in named]
    return [(game, named[event.home, event.away, event.starts_at]) for event, game in matched(events, games)]
