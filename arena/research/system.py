"""A betting system: a rule that bets the same stake on every game that meets it, with no model and no bankroll.

The engine selects and grades its bets as it does an agent's, so the offer rails apply. Sizing, caps, news and memory
play no part, and nothing is logged.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, ValidationError, field_validator, model_validator

from agents.conditions import names_in, parts_of
from agents.definition import Agent, Market
from agents.engine.board import Board
from agents.engine.columns import check_condition, short_names
from agents.engine.preferences import preferences
from agents.engine.rails import OFFER_RAILS
from agents.engine.reasons import CODES, PICK
from agents.engine.selection import select
from agents.explain.figures import gain, rate, record
from arena.context import Arena
from arena.errors import ArenaError
from arena.facts.reader import read_games, read_many_quotes, read_starters
from arena.forecasts.walk_forward import NO_FORECAST, played_forecasts
from arena.reports.standings.table import BEATING, LOSING, TOO_EARLY, UNVERIFIED, WHAT_IF
from arena.research.trial import PlayedGames
from arena.research.tried import count_trials
from arena.roster.filters import tables_named
from arena.run.backtest import playable_seasons
from arena.run.my_columns import with_tables
from arena.run.own_turns import NOT_KNOWN, with_own_turns
from arena.run.settlement import against_the_close
from arena.run.turns import make_turns
from arena.seasons import name_seasons
from features.catalogue import FEATURE_NAMES
from models.forecaster import OTHER_BOOKS
from models.markets.declared import MARKETS
from models.markets.moves import price_moves
from models.markets.offers import offers
from models.markets.packed import Quotes
from models.markets.price_record import market_looks
from models.stats import MIN_BETS, MIN_DAYS, confidence_sequence

STAKE_CENTS = 1000
# Each side as an agent's `sides`. With `any`, the condition alone says which side to back.
SIDES = {"favourite": "favourites", "underdog": "underdogs"} | {
    side: side for side in ("home", "away", "over", "under", "any")
}
SPELLINGS = {"road": "away", "visitor": "away", "favorite": "favourite", "dog": "underdog"}


class System(BaseModel):
    """Its fields are kept in one spelling, so that a rule counts as tried once, however it was typed."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    condition: str = ""
    side: str
    market: Market = "moneyline"
    window: Literal["morning", "late"] = "morning"
    shopping: bool = False

    @classmethod
    def read(cls, condition: str, side: str, market: str | None = None, **rest: object) -> Self:
        """From what a person typed, or an ArenaError. Without a market, an over or under is the game's total."""
        market = market or ("total" if _side(side) in ("over", "under") else "moneyline")
        if market not in MARKETS:
            raise ArenaError(f"There is no market {market!r}. Choose from {', '.join(MARKETS)}.")
        try:
            return cls.model_validate({"condition": condition, "side": side, "market": market, **rest})
        except ValidationError as error:
            cause = error.errors()[0]["msg"].removeprefix("Value error, ")
            raise ArenaError(f"Can't test that system: {cause}.") from None

    @field_validator("condition")
    @classmethod
    def _in_standard_spelling(cls, text: str) -> str:
        check_condition(text, with_features=True)
        if "edge" in names_in(text):
            raise ValueError("a system uses no model, so it has no edge. Write an agent to bet on one")
        parts = sorted(set(parts_of(short_names(text)))) if text.strip() else []
        return " and ".join(f"({part})" if " or " in part and len(parts) > 1 else part for part in parts)

    @field_validator("side")
    @classmethod
    def _known(cls, side: str) -> str:
        if _side(side) not in SIDES:
            raise ValueError(f"there is no side {side!r:.40}. Choose from {', '.join(SIDES)}")
        return _side(side)

    @model_validator(mode="after")
    def _fits_its_market(self) -> Self:
        market = MARKETS[self.market]
        if self.side not in ("any", *market.sides, *(() if market.is_over_under else ("favourite", "underdog"))):
            raise ValueError(f"{self.side!r} is not a side of the {self.market} market")
        if self.side == "any" and not self.condition:
            raise ValueError("with the side 'any', a condition must say which side to back")
        check_condition(self.condition, self.market, with_features=True)
        return self

    def agents(self) -> list[Agent]:
        """One for each side that it may back, taking the market's probability and any price."""
        rules = {"name": "system", "trust": 0, "min_edge": -1, "max_edge": 1, "needs_starters": False}
        rules |= {"filter": self.condition, **self.model_dump(include={"market", "window", "shopping"})}
        sides = MARKETS[self.market].sides if self.side == "any" else [SIDES[self.side]]
        return [Agent.model_validate(rules | {"sides": side}) for side in sides]


@dataclass(frozen=True)
class SystemResult:
    seasons: pd.DataFrame  # a row a season: season, and the columns of `in_all`
    in_all: dict[str, float]  # bets, won, lost, pushed, profit in dollars, roi, clv
    bets: pd.DataFrame  # a row a graded bet
    verdict: str | None  # as in the standings; None in a what-if
    judged_on: str  # clv or returns
    low: float  # the interval behind the verdict, which is infinite with too few bets
    high: float
    tried: int
    sentences: list[str]


def load_system_games(arena: Arena, seasons: Sequence[int], at_open: bool = False) -> PlayedGames:
    """The seasons' games with their features and prices. No model is fitted. `at_open` is a backtest's what-if."""
    results = read_games(arena.conn, arena.now(), seasons=seasons)
    quotes = read_many_quotes(arena.conn, arena.now(), seasons=seasons, with_opens=at_open)
    playable = arena.reporter.track(playable_seasons(arena, seasons, results, quotes), "Reading seasons")
    rows = pd.concat([played_forecasts(arena, season, quotes, OTHER_BOOKS) for season in playable], ignore_index=True)
    turns = make_turns(arena, rows.assign(**NO_FORECAST)).assign(**NOT_KNOWN, news_hurts="")
    offered = offers(turns, quotes, arena.settings.arena_book, arena.settings.books)
    board = Board.build(market_looks(turns, quotes).join(price_moves(turns, quotes)), offered, rows[FEATURE_NAMES])
    return PlayedGames(board, results, quotes, read_starters(arena.conn, arena.now(), seasons=seasons), arena.settings)


def try_system(arena: Arena, games: PlayedGames, system: System) -> SystemResult:
    """Its record on those games. From now on it counts as tried on their seasons."""
    games = replace(games, board=with_tables(arena, games.board, system.agents()))
    bets, left_out = system_bets(games, system)
    seasons = sorted(games.board.turns["season"].unique().tolist())
    count_trials(arena.conn, [system], seasons, played_by=system.agents()[0])
    [(tried,)] = arena.conn.execute("SELECT tried_on(%s::smallint[])", [seasons])

    judged_on, low, high = evidence(bets, tried)
    ahead = UNVERIFIED if tables_named(system.agents()[0]) else BEATING  # only its owner says when a row was known
    verdict: str | None = ahead if low > 0 else LOSING if high < 0 else TOO_EARLY
    in_all = _totals(bets)
    if bets.empty:
        sentences = [f"No game of {name_seasons(seasons)} with a price met the rule, so there is no bet to judge."]
    elif games.board.turns["is_open"].any():
        verdict, sentences = None, [_in_words(in_all, seasons), WHAT_IF]
    else:
        sentences = [_in_words(in_all, seasons), f"Verdict: {verdict}. {grounds(judged_on, low, high, tried)}"]
    rows = pd.DataFrame([{"season": season} | _totals(bets[bets["season"] == season]) for season in seasons])
    return SystemResult(rows, in_all, bets, verdict, judged_on, low, high, tried, sentences + left_out)


def system_bets(games: PlayedGames, system: System) -> tuple[pd.DataFrame, list[str]]:
    """Its bets that were won, lost or pushed, and a sentence on each kind that met the rule and is not among them."""
    agents = system.agents()
    board = with_own_turns(games.board, agents[:1], games.quotes, games.starters, games.settings)
    at_market = board.offers.assign(model_probability=board.offers["market_probability"], edge_before_trust=np.nan)
    board = Board(board.turns, at_market, board.features)
    picks = pd.concat([_meeting_the_rule(agent, board) for agent in agents]).sort_values("turn")
    on_both_sides = picks["turn"].duplicated(keep=False)
    left_out = {"met the rule on both sides": on_both_sides.sum() // 2}
    picks = picks[~on_both_sides]
    left_out |= {f"refused by the rail {name}": (picks["reason"] == CODES[name]).sum() for name in OFFER_RAILS}
    picks = picks[picks["reason"] == PICK]

    bets = at_flat_stakes(board, picks["offer"].to_numpy(), games.results, games.quotes)
    left_out |= {"void": (bets["outcome"] == "void").sum(), "could not be graded": bets["outcome"].isna().sum()}
    counts = "; ".join(f"{count:,} {why}" for why, count in left_out.items() if count)
    return bets[bets["outcome"].isin(["won", "lost", "push"])], [f"Left out: {counts}."] * bool(counts)


def at_flat_stakes(board: Board, offers: np.ndarray, results: pd.DataFrame, quotes: Quotes) -> pd.DataFrame:
    """A graded bet on each of these offers, the void and ungraded ones too."""
    turns = board.turns.iloc[board.offers["turn"].to_numpy(int)[offers]].reset_index(drop=True)
    bets = board.offer_bets(offers).reset_index(drop=True)
    bets = turns[["season", "game_date", "away", "home", "window"]].join(bets)
    bets = bets.assign(stake_cents=STAKE_CENTS, decided_at=turns["moment"])
    return bets.join(against_the_close(bets, results, quotes))


def _side(typed: str) -> str:
    side = typed.strip().lower().removesuffix("s")
    return SPELLINGS.get(side, side)


def _meeting_the_rule(agent: Agent, board: Board) -> pd.DataFrame:
    """The turn, offer and reason of each bet. A rail's name hides the rule's own reasons, so it is asked again."""
    chosen = select(agent, board, np.ones(len(board.turns), bool))
    dislikes = preferences(agent, board, board.prices(agent.market, agent.shopping))
    meets = ~(dislikes["wrong_side"] | dislikes["filtered"])[chosen.side, chosen.turn] & (chosen.offer >= 0)
    return pd.DataFrame({"turn": chosen.turn, "offer": chosen.offer, "reason": chosen.reason})[meets]


def _totals(bets: pd.DataFrame) -> dict[str, float]:
    won, lost, pushed = (int((bets["outcome"] == outcome).sum()) for outcome in ("won", "lost", "push"))
    cents = float(bets["profit_cents"].sum())
    roi = cents / STAKE_CENTS / len(bets) if len(bets) else np.nan
    counts = {"bets": len(bets), "won": won, "lost": lost, "pushed": pushed}
    return counts | {"profit": cents / 100, "roi": roi, "clv": bets["clv"].astype(float).mean()}


def evidence(bets: pd.DataFrame, tried: int) -> tuple[str, float, float]:
    """As the standings judge: on CLV where most bets were made in the morning and have a close, else on returns."""
    if bets.empty:
        return "returns", -np.inf, np.inf
    on_returns = 2 * bets.loc[bets["window"] == "morning", "clv"].count() < len(bets)
    scores = (bets["profit_cents"] / STAKE_CENTS if on_returns else bets["clv"]).astype(float)
    days, fair_variances = scores.groupby(bets["game_date"]), (bets["price"] - 1).groupby(bets["game_date"]).sum()
    bounds = confidence_sequence(days.sum(), days.count(), tried, least_variances=fair_variances * on_returns)
    return "returns" if on_returns else "clv", float(bounds.low[-1]), float(bounds.high[-1])


def _in_words(totals: dict[str, float], seasons: Sequence[int]) -> str:
    games = record(*(int(totals[name]) for name in ("won", "lost", "pushed")))
    return (
        f"At ${STAKE_CENTS // 100} a bet it went {games} in {name_seasons(seasons)}, for {gain(totals['profit'], 2)}:"
        f" a return of {rate(totals['roi'])}."
    )


def grounds(judged_on: str, low: float, high: float, tried: int) -> str:
    if not np.isfinite(low):
        return f"A verdict takes at least {MIN_BETS} bets on {MIN_DAYS} days."
    measure = "return" if judged_on == "returns" else "closing line value"
    allowed = f"the {tried:,} systems and agents tried" if tried > 1 else "this being the only system tried"
    return f"Allowing for luck, and for {allowed} on these seasons, its true {measure} is {rate(low)} to {rate(high)}."
