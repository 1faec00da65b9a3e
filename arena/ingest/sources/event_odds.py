"""The Odds API's markets that come one event at a time: strikeouts, team totals and parts of a game."""

from collections.abc import Collection, Iterator, Sequence
from urllib.parse import quote

from arena.context import Arena
from arena.ingest.sources import odds_api, web
from arena.ingest.sources.credits import EVENT, ODDS_API, read_credits, todays_looks
from arena.ingest.sources.event_credits import games_to_look_at
from arena.ingest.sources.events import Event, Fixture, matched
from models.markets.declared import MARKETS


def event_markets(played: Collection[str]) -> dict[str, str]:
    """Those of the markets that are paid for by the event, by their key. Each costs a credit a look."""
    return {
        it.event_keys[ODDS_API]: name for name, it in MARKETS.items() if name in played and ODDS_API in it.event_keys
    }


def fetch_event_odds(
    arena: Arena, games: Sequence[Fixture], played: Collection[str]
) -> Iterator[tuple[Event, Fixture]]:
    """Each game that is due a look and that the plan can carry, with its event's prices."""
    markets, now = event_markets(played), arena.now()
    if not (markets and odds_api.SOURCE.is_set_up(arena.settings)):
        return
    starts = {game.game_id: game.starts_at for game in games if game.is_open and game.starts_at > now}
    credits, looks = read_credits(arena), todays_looks(arena)
    if not games_to_look_at(credits, len(markets), now, starts, looks):
        return
    listings = odds_api.ask(arena, "/events", {}, odds_api.LISTINGS.validate_python, None)  # this list is free
    events = [event for listing in listings if (event := odds_api.event_of(listing, now, {}))]
    listed = {game.game_id: (event, game) for event, game in matched(events, games) if not event.has_started}
    starts = {game_id: start for game_id, start in starts.items() if game_id in listed}
    params = odds_api.price_params(arena, markets)
    for game_id in games_to_look_at(credits, len(markets), now, starts, looks):
        event, game = listed[game_id]
        path = f"/events/{quote(event.id, safe='')}/odds"
        try:
            listing = odds_api.ask(arena, path, params, odds_api.Listing.model_validate, EVENT, game_id=game_id)
        except web.NotFound:  # it was taken down since the list was made
            continue
        if priced := odds_api.event_of(listing, arena.now(), markets):
            yield priced, game
