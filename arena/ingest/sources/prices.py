"""Today's prices: each source is asked in order, until the games that a fetch is for have a fresh moneyline."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Literal

import pandas as pd

from arena.context import DAY_STARTS, Arena
from arena.errors import ArenaError, SourceError
from arena.facts.quotes import store_quotes
from arena.facts.reader import read_games, read_quotes
from arena.ingest.rehearsal import NotInRehearsal, is_off_limits
from arena.ingest.sources import espn, kalshi, odds_api
from arena.ingest.sources.event_odds import fetch_event_odds
from arena.ingest.sources.events import Fixture, pregame_quotes, with_subject_ids
from features.facts import CALLED_OFF
from models.markets.declared import MARKETS
from models.markets.exchanges import is_exchange

Purpose = Literal["morning", "late", "close"]

# In the order in which they are tried. For a close, which every game needs, the cheaper ones come first.
PRICE_SOURCES = [odds_api.SOURCE, espn.SOURCE, kalshi.SOURCE]
# The games that a fetch is for are those that start this soon. It stores the prices of all of today's.
HORIZON = {"morning": timedelta(days=1), "late": timedelta(hours=1), "close": timedelta(minutes=30)}
# A book that has not stood by its price for this long may have suspended the market.
FRESH = timedelta(minutes=15)


def check_source_names() -> None:
    """A market whose key stood under a misspelt source would never be fetched, and nothing would say so."""
    known = [source.name for source in PRICE_SOURCES]
    for name, market in MARKETS.items():
        if unknown := sorted({*market.keys, *market.event_keys} - set(known)):
            raise ArenaError(f"The market {name} names no price source in {unknown[0]!r}. Use {' or '.join(known)}.")


def sync_prices(arena: Arena, purpose: Purpose, played: Collection[str] = ()) -> str:
    """Store the pre-game prices of today's games. A source's failure is raised after the others' are stored.

    A market that is paid for by the event is fetched only if it is among those `played`.
    """
    check_source_names()
    games = _todays_games(arena)
    ahead = [game for game in games if game.is_open and game.starts_at > arena.now()]
    if not ahead:
        return "No game is left to price today."
    wanted = {game.game_id for game in ahead if game.starts_at <= arena.now() + HORIZON[purpose]}
    if all(is_off_limits(arena, source.address(arena.settings)) for source in PRICE_SOURCES):
        return "The rehearsal bets at the stored prices."
    sources = sorted(PRICE_SOURCES, key=lambda source: source.credits_a_call) if purpose == "close" else PRICE_SOURCES
    quotes, starts = pregame_quotes([], [], "", arena.now()), [game.starts_at for game in ahead]
    failures: list[SourceError] = []
    fresh: set[str] | None = None  # until a source of books' prices has answered
    for source in sources:
        is_needed = source.is_exchange or fresh is None or not wanted <= fresh
        if not (is_needed and source.is_set_up(arena.settings) and source.is_worth_a_call(arena, purpose, starts)):
            continue
        try:
            events = source.fetch(arena, purpose)
        except NotInRehearsal:
            continue
        except SourceError as error:
            failures.append(error)
            continue
        found = pregame_quotes(events, games, source.name, arena.now())
        quotes = pd.concat([quotes, found], ignore_index=True)
        if not source.is_exchange:
            fresh = (fresh or set()) | _with_fresh_moneyline(found, arena.now())
    try:
        if not any(failure.source == odds_api.SOURCE.name for failure in failures):
            for event, game in fetch_event_odds(arena, games, played):
                found = pregame_quotes([event], [game], odds_api.SOURCE.name, arena.now())
                quotes = pd.concat([quotes, found], ignore_index=True)
    except NotInRehearsal:
        pass
    except SourceError as error:
        failures.append(error)
    quotes = with_subject_ids(arena.conn, quotes).sort_values("quoted_at", kind="stable")
    # Two sources may carry one book. Only on a subject may a book have several lines.
    bets = quotes[["game_id", "market", "book", "subject"]].assign(line=quotes["line"].where(quotes["subject"].notna()))
    quotes = quotes[~bets.duplicated(keep="last")]
    store_quotes(arena.conn, quotes)

    told = f"Prices for {quotes['game_id'].nunique()} of {len(ahead)} games"
    told += f" from {' and '.join(quotes['source'].unique())}." if len(quotes) else "."
    if failures:
        causes = " ".join(map(str, failures)).removeprefix(f"{failures[0].source}: ")
        raise SourceError(failures[0].source, f"{causes} {told}")
    return told


def freshly_priced(arena: Arena) -> set[str]:
    """The games whose moneyline some book has just stood by."""
    games = arena.conn.execute("SELECT game_id FROM games WHERE game_date = %s", [arena.today()])
    quotes = read_quotes(arena.conn, arena.now(), game_ids=[game_id for (game_id,) in games], with_opens=True)
    return _with_fresh_moneyline(quotes, arena.now())


def _with_fresh_moneyline(quotes: pd.DataFrame, now: datetime) -> set[str]:
    is_fresh = (quotes["market"] == "moneyline") & (quotes["quoted_at"] >= now - FRESH)
    return set(quotes.loc[is_fresh & ~is_exchange(quotes), "game_id"])


def every_source_is_failing(arena: Arena) -> bool:
    """Whether the latest request to each source of books' prices that the settings allow has failed."""
    sources = [source.name for source in PRICE_SOURCES if source.is_set_up(arena.settings) and not source.is_exchange]
    query = "SELECT FROM source_states WHERE source = ANY(%s) AND error IS NOT NULL"
    return len(arena.conn.execute(query, [sources]).fetchall()) == len(sources)


def _todays_games(arena: Arena) -> list[Fixture]:
    """With any suspended game that goes on today, so that its in-play prices are known for its own."""
    resumed = arena.conn.execute(
        """SELECT game_id, home, away, resumes_at, false, false FROM games
           WHERE game_date < %(today)s AND (resumes_at AT TIME ZONE 'UTC' - %(day_starts)s)::date = %(today)s""",
        {"today": arena.today(), "day_starts": DAY_STARTS},
    )
    fixtures = [Fixture(*game) for game in resumed]
    query = "SELECT game_id, start_is_estimate FROM games WHERE game_date = %s"
    is_estimate = dict(arena.conn.execute(query, [arena.today()]).fetchall())
    games = read_games(arena.conn, arena.now(), game_ids=is_estimate)
    # A game that was called off, and listed anew for the same time, leaves its prices to the new listing.
    is_replaced = games["status"].isin(CALLED_OFF) & games.duplicated(["home", "away", "starts_at"], keep=False)
    return fixtures + [
        Fixture(g.game_id, g.home, g.away, g.starts_at.to_pydatetime(), is_estimate[g.game_id], g.status == "scheduled")
        for g in games[~is_replaced].itertuples()
    ]
