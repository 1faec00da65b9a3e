"""What has been learned about the market by each turn: the trust that the model has earned, and the likely close."""

import pandas as pd

from arena.context import Arena
from arena.facts.imported_forecasts import read_imported
from arena.facts.reader import LINE_SCORE_COLUMNS, quotes_states, read_games, read_many_quotes
from arena.forecasts.cache import cached_by_game, digest
from arena.forecasts.inputs import TURN_ORDER
from arena.forecasts.walk_forward import played_forecasts, priced_digest, whose
from models.forecaster import HOUSE, STRIKEOUTS, forecaster_named, is_imported
from models.markets.belief import believe
from models.markets.declared import MARKETS
from models.markets.moves import price_moves
from models.markets.packed import Quotes, listed
from models.markets.price_record import market_looks, price_record
from models.markets.trust import learned_trust

# Before the one being played. Markets change, and each season learned from has to be forecast first.
SEASONS_LEARNED_FROM = 3

# What a turn takes from its forecast and from its game, and what the record of past turns adds.
TURN_FORECAST = ["game_id", "window", "moment", "home_win_probability", "expected_total", *STRIKEOUTS]
TURN_GAME = ["game_id", "season", "game_date", "home", "away", "scheduled_innings", "starts_at", "is_postseason"]
TURN_RESULT = ["home_runs", "away_runs", "is_shortened", "result_known_at", "innings", *LINE_SCORE_COLUMNS]
TURN_RESULT += [f"{side}_{what}" for side in ("home", "away") for what in ("pitcher", "pitcher_strikeouts")]


def with_market_view(arena: Arena, turns: pd.DataFrame, quotes: Quotes, name: str = HOUSE) -> pd.DataFrame:
    """The turns with `market_looks`' columns, `trust_M` and `trust_offset_M`, and the house's belief and moves.

    A turn learns only from games whose result was known at its moment, so a live day and a backtest agree. It learns
    from an archive's opens only where it is offered them. `name` is the forecaster whose answers the turns hold.
    """
    with_opens = bool((listed(quotes)["stamp"] == "morning").any())
    records = {season: _record(arena, season, name, with_opens) for season in _learned_from(arena, turns)}
    viewed = []
    for season, looks in market_looks(turns, quotes).groupby("season"):
        years = range(season - SEASONS_LEARNED_FROM, season + 1)
        known = [records[year] for year in years if year in records]
        record = pd.concat(known, ignore_index=True) if known else _blank_record(looks)
        learned = {}
        for market in MARKETS:
            learned[f"trust_{market}"], learned[f"trust_offset_{market}"] = learned_trust(record, looks, market)
        viewed.append(looks.assign(**learned).join(believe(record, looks) if name == HOUSE else looks[[]]))
    view = pd.concat(viewed).loc[turns.index]
    return view.join(price_moves(turns, quotes)) if name == HOUSE else view


def learned_digest(arena: Arena, turns: pd.DataFrame) -> str:
    """Of all that the house's view of these turns is learned from."""
    return digest([(season, priced_digest(arena, season, HOUSE)) for season in _learned_from(arena, turns)])


def _blank_record(looks: pd.DataFrame) -> pd.DataFrame:
    numbers = ["home_close", *(f"{column}_{market}" for column in ("market", "model", "won") for market in MARKETS)]
    return looks.assign(result_known_at=looks["moment"], **dict.fromkeys(numbers, 0.0)).iloc[:0]


def _learned_from(arena: Arena, turns: pd.DataFrame) -> list[int]:
    """Those of the turns' seasons, and of the ones just before, that have priced results."""
    seasons = {season - back for season in set(turns["season"].tolist()) for back in range(SEASONS_LEARNED_FROM + 1)}
    return list(quotes_states(arena.conn, seasons, arena.now()))


def _record(arena: Arena, season: int, name: str, with_opens: bool) -> pd.DataFrame:
    """A season's `price_record`. Only the running season's changes, once a day."""
    now = arena.now()
    # A file can be about games that were over before it was read.
    imported = is_imported(name) and read_imported(arena.conn, name, now, [season]).to_csv()

    def inputs(then: Arena) -> str:
        return digest(priced_digest(then, season, name), imported)

    def make(game_ids: list[str]) -> pd.DataFrame:
        games = read_games(arena.conn, now, game_ids=game_ids)
        games = games.loc[games["result_known_at"] <= now, [*TURN_GAME, *TURN_RESULT]]
        quotes = read_many_quotes(arena.conn, now, game_ids=game_ids, with_opens=with_opens)
        turns = played_forecasts(arena, season, quotes, name)[TURN_FORECAST].merge(games)
        turns = turns.assign(home_starter_id=turns["home_pitcher"], away_starter_id=turns["away_pitcher"])
        return price_record(turns, quotes, forecaster_named(name))

    title = f"price record {season}{whose(name)}" + " with opens" * with_opens
    return cached_by_game(arena, title, season, inputs, make, TURN_ORDER)
