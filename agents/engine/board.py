"""The board: everything that the agents may know when they decide, for one decision round or for many seasons."""

import io
import zipfile
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from agents.engine.signals import news_multipliers, touches
from models.arrays import Floats, Mask, Moments, moments
from models.markets.declared import MARKETS

if TYPE_CHECKING:
    from agents.definition import Agent

T = TypeVar("T")

FRAMES = ("turns", "offers", "features")
MOMENTS = {"game_date", "moment", "starts_at", "starter_changed_at", "known_at", "quoted_at"}
OWN_TURNS = ["market", "subject", "subject_name", "is_look", "is_last", "market_home", "total_line"]
BOTH_SIDES = np.array([[True], [False]])


class Prices(NamedTuple):
    """One market's offers, as arrays of sides by turns. Where there is none, `offer` is -1 and the rest is NaN."""

    offer: NDArray[np.int32]
    line: Floats
    price: Floats
    other_price: Floats
    model_probability: Floats
    market_probability: Floats
    known_at: Moments
    quoted_at: Moments
    push_probability: Floats
    news_multiplier: Floats
    is_contradicted: Mask
    edge_before_trust: Floats  # by the shared model's own probability


@dataclass(frozen=True, eq=False)
class Board:
    """A turn is one game in one window. `offers.turn` is a position in `turns`, and `features` is aligned with it.

    An agent that `has_own_turns` plays further ones, each of one `market` and `subject`, which in a game's own turns
    are empty. Such a turn `is_look` if only the window `any` takes it, and `is_last` if no other will follow.
    """

    turns: pd.DataFrame
    offers: pd.DataFrame
    features: pd.DataFrame
    _cache: dict[Any, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def build(cls, turns: pd.DataFrame, offers: pd.DataFrame, features: pd.DataFrame) -> "Board":
        board = cls(*(frame.reset_index(drop=True) for frame in (turns, offers, features)))
        if len(features) != len(turns):
            raise ValueError("a board needs a row of features for each turn")
        if len(turns) and (np.diff(np.lexsort((board.column("moment"), board.column("game_date")))) != 1).any():
            raise ValueError("a board's turns must be sorted by game_date, then moment")
        return board

    def column(self, name: str) -> NDArray[Any]:
        """A column of the turns as a plain array."""
        if name not in self._cache:
            self._cache[name] = _plain(self.turns[name])
        return self._cache[name]

    def once(self, key: Hashable, work_out: Callable[[], T]) -> T:
        """What depends only on this board and the key, for every agent that asks. Nobody may change it."""
        if key not in self._cache:
            self._cache[key] = work_out()
        return self._cache[key]

    def feature(self, name: str) -> NDArray[np.float32]:
        return self.features[name].to_numpy(np.float32)

    def prices(self, market: str, shopping: bool) -> Prices:
        if (market, shopping) not in self._cache:
            self._cache[market, shopping] = _lay_out(self, market, shopping)
        return self._cache[market, shopping]

    @cached_property
    def days(self) -> list[slice]:
        return _spans(self.column("game_date"))

    @cached_property
    def day_of(self) -> NDArray[np.intp]:
        """For each turn, its position in `days`."""
        return np.repeat(np.arange(len(self.days)), [day.stop - day.start for day in self.days])

    @cached_property
    def seasons(self) -> list[slice]:
        return _spans(self.column("season"))

    @cached_property
    def is_late(self) -> Mask:
        return self.column("window") == "late"

    @cached_property
    def both_windows(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The morning turns and the late turns of the games that have both here."""
        games, of_games = self.column("game_id"), self.markets == ""
        mornings, lates = np.flatnonzero(~self.is_late & of_games), np.flatnonzero(self.is_late & of_games)
        found = pd.Index(games[mornings]).get_indexer(games[lates])
        return mornings[found[found >= 0]], lates[found >= 0]

    @cached_property
    def markets(self) -> NDArray[Any]:
        return self.column("market") if "market" in self.turns else np.full(len(self.turns), "")

    @cached_property
    def subjects(self) -> NDArray[Any]:
        return self.column("subject") if "subject" in self.turns else np.full(len(self.turns), "")

    @cached_property
    def bets(self) -> NDArray[np.intp]:
        """For each turn, a number that it shares with the others on its game and subject."""
        return self.turns.groupby([self.column("game_id"), self.subjects], sort=False).ngroup().to_numpy()

    def turns_of(self, agent: "Agent") -> Mask:
        def work_out() -> Mask:
            if "market" not in self.turns:
                return np.full(len(self.turns), MARKETS[agent.market].subject is None)
            is_its_market = self.markets == (agent.market if agent.has_own_turns else "")
            return is_its_market & ((agent.window == "any") | ~self.column("is_look"))

        return self.once(("turns of", agent.market, agent.window == "any"), work_out)

    def of_games(self) -> "Board":
        """With one turn for each game and window."""
        if "market" not in self.turns:
            return self
        kept = self.turns.index[self.markets == ""]
        offers = self.offers.assign(turn=kept.get_indexer(self.offers.turn)).query("turn >= 0")
        return Board.build(
            self.turns.loc[kept].drop(columns=OWN_TURNS, errors="ignore"), offers, self.features.loc[kept]
        )

    def part(self, turns: slice) -> "Board":
        """A board of some consecutive turns."""
        offers = self.offers[self.offers.turn.between(turns.start, turns.stop - 1)]
        return Board.build(
            self.turns.iloc[turns], offers.assign(turn=offers.turn - turns.start), self.features.iloc[turns]
        )

    def offer_bets(self, rows: NDArray[np.integer] | slice = slice(None)) -> pd.DataFrame:
        """Each offer, or these, as the bet that it would be, for grading it or finding its close."""
        offers = self.offers.iloc[rows]
        first, second = (offers.market.map({name: it.sides[i] for name, it in MARKETS.items()}) for i in (0, 1))
        side = np.where(offers.is_first, first, second)
        game_id = self.column("game_id")[offers.turn.to_numpy(int)]
        bets = offers.filter(["market", "subject", "line", "price", "book"])
        return bets.assign(game_id=game_id, side=side, price_known_at=offers.known_at)

    def to_bytes(self) -> bytes:
        out = io.BytesIO()
        with zipfile.ZipFile(out, "w") as archive:
            for name in FRAMES:
                archive.writestr(zipfile.ZipInfo(name), getattr(self, name).to_parquet(compression="zstd"))
        return out.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Board":
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return cls.build(*(pd.read_parquet(io.BytesIO(archive.read(name)), use_threads=False) for name in FRAMES))


def _plain(column: "pd.Series[Any]") -> NDArray[Any]:
    return moments(column) if column.name in MOMENTS else column.to_numpy()


def _spans(values: NDArray[Any]) -> list[slice]:
    edges = [0, *(np.flatnonzero(values[1:] != values[:-1]) + 1).tolist(), len(values)]
    return [slice(start, stop) for start, stop in pairwise(edges) if stop > start]


def _lay_out(board: Board, market: str, shopping: bool) -> Prices:
    rows = board.offers[(board.offers.market == market) & (board.offers.shopping == shopping)]
    if MARKETS[market].subject:
        rows = rows[rows.subject == board.subjects[rows.turn.to_numpy(int)]]
    cells = (~rows.is_first.to_numpy(bool)).astype(int), rows.turn.to_numpy(int)

    def grid(values: Any, missing: Any) -> NDArray[Any]:
        laid = np.full((2, len(board.turns)), missing)
        laid[cells] = values
        return laid

    numbers = ("line", "price", "other_price", "model_probability", "market_probability")
    touched = touches(board.column("news_hurts"), market, BOTH_SIDES)
    return Prices(
        offer=grid(rows.index, np.int32(-1)),
        **{name: grid(rows[name].to_numpy(float), np.nan) for name in numbers},
        **{name: grid(_plain(rows[name]), np.datetime64("NaT", "us")) for name in ("known_at", "quoted_at")},
        push_probability=np.nan_to_num(grid(rows.push_probability.to_numpy(float), 0.0)),
        news_multiplier=news_multipliers(board.column("news_action"), board.column("news_multiplier"), touched),
        # A board that was stored without these two is decided again as it was then.
        is_contradicted=grid(rows.get("is_contradicted", False), False),
        edge_before_trust=grid(rows.get("edge_before_trust", np.nan), np.nan),
    )
