"""Today's prices: from The Odds API while its credits allow, and from ESPN for the rest and for the close."""

from collections.abc import Callable
from datetime import timedelta
from typing import Literal

import pandas as pd

from arena.context import DAY_STARTS, Arena
from arena.errors import SourceError
from arena.facts.quotes import store_quotes
from arena.facts.reader import read_games
from arena.ingest.rehearsal import NotInRehearsal, is_off_limits
from arena.ingest.sources import espn, odds_api
from arena.ingest.sources.credits import is_worth_a_call, read_credits
from arena.ingest.sources.events import Event, Fixture, pregame_quotes
from features.facts import CALLED_OFF

Purpose = Literal["morning", "late", "close"]

# The games that a fetch is for are those that start this soon. It stores the prices of all of today's.
HORIZON = {"morning": timedelta(days=1), "late": timedelta(hours=1), "close": timedelta(minutes=30)}
# A book that has not stood by its price for this long may have suspended the market.
FRESH = timedelta(minutes=15)


def sync_prices(arena: Arena, purpose: Purpose) -> str:
    """Store the pre-game prices of today's games. A source's failure is raised after the other's are stored."""
    games = _todays_games(arena)
    ahead = [game for game in games if game.is_open and game.starts_at > arena.now()]
    if not ahead:
        return "No game is left to price today."
    wanted = {game.game_id for game in ahead if game.starts_at <= arena.now() + HORIZON[purpose]}
    if all(is_off_limits(arena, url) for url in (arena.settings.arena_espn_url, arena.settings.arena_odds_url)):
        return "The rehearsal bets at the stored prices."
    sources: dict[str, Callable[[], list[Event]]] = {espn.ESPN: lambda: espn.fetch_events(arena, arena.today())}
    key = arena.settings.odds_api_key
    if key and is_worth_a_call(read_credits(arena), purpose, arena.now(), [game.starts_at for game in ahead]):
        paid = {odds_api.ODDS_API: lambda: odds_api.fetch_events(arena, key.get_secret_value(), purpose)}
        sources = sources | paid if purpose == "close" else paid | sources

    quotes = pregame_quotes([], [], "", arena.now())
    failures: list[SourceError] = []
    for source, fetch in sources.items():
        try:
            events = fetch()
        except NotInRehearsal:
            continue
        except SourceError as error:
            failures.append(error)
            continue
        quotes = pd.concat([quotes, pregame_quotes(events, games, source, arena.now())], ignore_index=True)
        fresh = quotes[(quotes["known_at"] - quotes["quoted_at"] <= FRESH) & (quotes["market"] == "moneyline")]
        if wanted <= set(fresh["game_id"]):
            break
    # Both sources carry DraftKings.
    quotes = quotes.sort_values("quoted_at", kind="stable").drop_duplicates(["game_id", "market", "book"], keep="last")
    store_quotes(arena.conn, quotes)

    told = f"Prices for {quotes['game_id'].nunique()} of {len(ahead)} games"
    told += f" from {' and '.join(quotes['source'].unique())}." if len(quotes) else "."
    if failures:
        causes = " ".join(map(str, failures)).removeprefix(f"{failures[0].source}: ")
        raise SourceError(failures[0].source, f"{causes} {told}")
    return told


def freshly_priced(arena: Arena) -> set[str]:
    """The games whose moneyline some book has just stood by."""
    query = """SELECT DISTINCT game_id FROM quotes JOIN games USING (game_id)
               WHERE game_date = %s AND market = 'moneyline' AND known_at <= %s AND quoted_at >= %s"""
    return {game_id for (game_id,) in arena.conn.execute(query, [arena.today(), arena.now(), arena.now() - FRESH])}


def every_source_is_failing(arena: Arena) -> bool:
    """Whether the latest request to each price source that the settings allow has failed."""
    sources = [espn.ESPN, *([odds_api.ODDS_API] if arena.settings.odds_api_key else [])]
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
