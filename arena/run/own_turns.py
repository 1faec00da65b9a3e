"""Turns for the agents that a game's two turns don't serve: those of another market, and those that take any look.

1. Each bet of such a market, which is a game and a subject, gets a morning and a late turn at its own prices.
2. For an agent whose window is `any`, it gets one more at every other look, from the opening of the game's day.
3. A turn borrows the features, forecasts and news of the game's latest turn, so nothing is built again, and nothing is
   from after the look. Before the game's first turn there is none to borrow.
"""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress

import numpy as np
import pandas as pd

from agents.definition import Agent
from agents.engine.board import Board
from agents.engine.forecasts import forecasters_on, seen_by
from arena.forecasts.market_view import TURN_GAME
from arena.forecasts.walk_forward import NO_FORECAST
from arena.run.forecasters import MODEL_COLUMNS
from arena.run.turns import starter_at
from arena.settings import Settings
from features.facts import RESULTS_ARRIVE
from models.arrays import among
from models.forecaster import HOUSE, OTHER_BOOKS, forecaster_named
from models.markets.declared import GAME_LINES, MARKETS
from models.markets.exchanges import is_exchange
from models.markets.fair import FEWEST_BOOKS
from models.markets.looks import LATE_WINDOW, ONE_LOOK, look_moments
from models.markets.moves import price_moves
from models.markets.offers import offers, subjects
from models.markets.packed import Quotes, by_part, listed, of_markets

HOME = (True, False)
BET = ["game_id", "subject"]
NOT_KNOWN = {"contributions": "[]", "news_action": "unavailable", "news_reason": "", "news_multiplier": 1.0}
PAIRS_AT_ONCE = 200_000  # of a turn and a book's latest quote in a market; it bounds the memory


def playing(agents: Sequence[Agent], quotes: Quotes) -> list[Agent]:
    """Without the challengers that have no prices here."""
    return [agent for agent in agents if not agent.challenger or len(priced_bets(agent, quotes))]


def with_own_turns(
    board: Board,
    agents: Sequence[Agent],
    quotes: Quotes,
    starters: pd.DataFrame,
    settings: Settings,
    live: bool = False,
) -> Board:
    """A board of games with these agents' turns. In a `live` round they are at the round's moment."""
    board = _with_blank_forecasters(board, agents)
    if not (own := [agent for agent in agents if agent.has_own_turns]):
        return board
    games = board.turns.assign(market="", subject="", is_look=False, is_last=False)
    boards = [Board(games, board.offers, board.features)]
    for market in sorted({agent.market for agent in own}):
        players = [agent for agent in own if agent.market == market]
        bets = pd.concat([_bets(agent, games, quotes, starters) for agent in players]).drop_duplicates()
        turns = games[["game_id", "window", "moment", "starts_at"]].merge(bets).assign(is_look=False)
        if turns.empty:
            continue
        forecasters = {agent.forecaster for agent in players} - {HOUSE}
        for its, its_quotes in _by_subject(turns, of_markets(quotes, GAME_LINES if market in GAME_LINES else [market])):
            if not live:
                its = _at_its_looks(its, its_quotes[its_quotes["market"] == market], games, players)
            part = _borrowed(its.assign(market=market), boards[0], starters)
            boards += _priced(part, its_quotes, settings, forecasters, live)
    return _as_one(boards)


def priced_bets(agent: Agent, quotes: Quotes) -> pd.DataFrame:
    """To be set against each other, prices must have times, which an archive's lack."""
    its = listed(of_markets(quotes, [agent.market]))
    its = its.assign(subject=subjects(its))
    if agent.challenger and agent.forecaster == OTHER_BOOKS:
        its = its[its["stamp"] == "fetched"].drop_duplicates([*BET, "book"])
        books = its.assign(is_book=~is_exchange(its)).groupby(BET)["is_book"]
        its = its[(books.transform("sum") >= FEWEST_BOOKS) & (books.transform("size") > FEWEST_BOOKS)]
    return its[BET].drop_duplicates()


def _bets(agent: Agent, games: pd.DataFrame, quotes: Quotes, starters: pd.DataFrame) -> pd.DataFrame:
    """Those with a price, and but for a challenger, the game's other subjects too."""
    last = games.drop_duplicates("game_id", keep="last")
    named = {
        None: lambda: [""],
        "club": lambda: [last["home"], last["away"]],
        "pitcher": lambda: [starter_at(starters, last["game_id"], last["moment"], side)["player"] for side in HOME],
    }[MARKETS[agent.market].subject]
    others = [] if agent.challenger else [last[["game_id"]].assign(subject=subject).dropna() for subject in named()]
    return pd.concat([priced_bets(agent, quotes), *others]).astype("str")


def _by_subject(turns: pd.DataFrame, quotes: Quotes) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Some games at a time, and one subject of each, so that a turn meets no other subject's quotes."""
    for some, heard in by_part(turns, quotes):
        heard = heard.assign(subject=subjects(heard))
        for _, its in some.groupby(some.groupby("game_id")["subject"].rank(method="dense")):
            yield its, heard.merge(its[BET].drop_duplicates())


def _at_its_looks(
    turns: pd.DataFrame, quotes: pd.DataFrame, games: pd.DataFrame, players: Sequence[Agent]
) -> pd.DataFrame:
    """A morning turn is never sooner than the game's, whose forecast it needs."""
    turns = turns.reset_index(drop=True)
    opens_at = turns.groupby("game_id")["moment"].transform("min")
    moments = look_moments(turns, quotes).clip(lower=opens_at)
    morning = moments.where(turns["window"] == "morning").groupby(turns["game_id"]).transform("max")
    turns = turns.assign(moment=moments.mask(moments < morning, morning))
    if all(agent.window != "any" for agent in players):
        return turns
    looks = quotes.loc[quotes["stamp"] == "fetched", [*BET, "known_at"]].drop_duplicates().sort_values("known_at")
    looks = looks.merge(games.drop_duplicates("game_id")[["game_id", "game_date", "starts_at", "moment"]])
    # The day's bankroll is struck at its opening, so an earlier bet would be staked from results that it can't know.
    day_opens_at = (looks["game_date"].dt.tz_localize("UTC") + RESULTS_ARRIVE).clip(upper=looks["moment"])
    looks = looks[looks["known_at"].between(day_opens_at, looks["starts_at"], inclusive="left")]
    looks = looks[~(looks.groupby("game_id")["known_at"].shift(-1) - looks["known_at"] < ONE_LOOK)]
    window = np.where(looks["known_at"] >= looks["starts_at"] - LATE_WINDOW, "late", "morning")
    turns = pd.concat([turns, looks.assign(moment=looks["known_at"], window=window, is_look=True)[turns.columns]])
    return turns[~(turns["is_look"] & turns.duplicated(["game_id", "moment"]))]


def _borrowed(asked: pd.DataFrame, games: Board, starters: pd.DataFrame) -> Board:
    """The turns that are asked for, in order of moment, as yet without offers."""
    asked = asked.sort_values(["moment", "window"], ascending=[True, False], ignore_index=True)
    known = games.turns[["game_id", "moment"]].assign(turn=games.turns.index).sort_values("moment", kind="stable")
    latest = pd.merge_asof(asked[["game_id", "moment"]], known, on="moment", by="game_id")["turn"]
    first = asked["game_id"].map(known.groupby("game_id")["turn"].first())
    source, is_early = latest.fillna(first).to_numpy(int), latest.isna()

    moneyline, total = games.prices("moneyline", False), games.prices("total", False)
    turns = games.turns.assign(market_home=moneyline.market_probability[0], total_line=total.line[0])
    turns = turns.iloc[source].reset_index(drop=True)
    for name in turns.columns.difference(TURN_GAME) if is_early.any() else ():
        blank = NOT_KNOWN.get(name.partition(":")[0], False if turns[name].dtype == bool else None)
        turns[name] = turns[name].mask(is_early, blank)
    turns = turns.assign(**asked)
    home, away = (starter_at(starters, turns["game_id"], turns["moment"], side) for side in HOME)
    names = starters.dropna(subset="name").drop_duplicates("player").set_index("player")["name"]
    turns = turns.assign(
        subject_name=turns["subject"].map(names).astype("str").fillna(turns["subject"]),
        has_started=turns["has_started"] | (turns["moment"] >= turns["starts_at"]),
        is_last=~turns.duplicated("game_id", keep="last") & (turns["window"] == "late"),
        starters_announced=home["player"].notna() & away["player"].notna(),
        starter_changed_at=home["changed_at"]
        .where(home["changed_at"] > away["changed_at"], away["changed_at"])
        .fillna(home["changed_at"]),
    )
    features = games.features.iloc[source].reset_index(drop=True).mask(is_early, axis="index")
    return Board(turns, games.offers.iloc[:0], features)


def _priced(
    board: Board, quotes: pd.DataFrame, settings: Settings, forecasters: set[str], plays_on: bool
) -> Iterator[Board]:
    """The board with its market's offers, some games at a time."""
    hung = quotes.drop_duplicates(["game_id", "market", "book"])["game_id"].value_counts()
    pairs = board.turns["game_id"].value_counts(sort=False).mul(hung).fillna(0)
    for _, its in board.turns.groupby(board.turns["game_id"].map(pairs.cumsum() // PAIRS_AT_ONCE)):
        turns, its_quotes = its.reset_index(drop=True), quotes[among(quotes["game_id"], its["game_id"])]
        if turns["market"][0] in GAME_LINES:
            turns = turns.assign(**price_moves(turns, its_quotes))
        offered = offers(turns, its_quotes, settings.arena_book, settings.books, only=turns["market"][0])
        features = board.features.loc[its.index].reset_index(drop=True)
        for name in sorted(forecasters):
            seen = seen_by(Board(turns, offered, features), name).turns
            # Live, a forecaster that fails stops only its own agents. `with_forecasters` has said so.
            with suppress(Exception) if plays_on else nullcontext():
                said = forecaster_named(name).priced(offered, seen, its_quotes)
                offered = offered.assign(**{f"{column}:{name}": said[column] for column in MODEL_COLUMNS})
        yield Board(turns, offered, features)


def _as_one(boards: Sequence[Board]) -> Board:
    """At any one moment, the games' own turns stay first and in their order."""
    firsts = np.cumsum([0, *(len(board.turns) for board in boards[:-1])])
    turns = pd.concat([board.turns for board in boards], ignore_index=True)
    turns = turns.sort_values(["game_date", "moment"], kind="stable")
    offered = [it.offers.assign(turn=it.offers["turn"] + first) for it, first in zip(boards, firsts, strict=True)]
    joined = pd.concat([part for part in offered if len(part)] or offered[:1], ignore_index=True)
    features = pd.concat([board.features for board in boards], ignore_index=True).loc[turns.index]
    return Board.build(turns, joined.assign(turn=turns.index.get_indexer(joined["turn"])), features)


def _with_blank_forecasters(board: Board, agents: Sequence[Agent]) -> Board:
    """That of a challenger with no prices is never asked."""
    for name in {agent.forecaster for agent in agents} - {HOUSE, *forecasters_on(board)}:
        turns = board.turns.assign(
            **{f"{key}:{name}": blank for key, blank in (NO_FORECAST | {"contributions": None}).items()}
        )
        blank = {f"{column}:{name}": np.nan for column in MODEL_COLUMNS}
        board = Board(turns, board.offers.assign(**blank), board.features)
    return board
