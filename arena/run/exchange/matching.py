"""Matching: each new order meets the open ones on the other side of its bet, oldest first.

1. Find how much each side may still stake: its order, its caps on the exchange's own bankroll, and then the news.
2. Draw the terms, from the part of the overlap at which neither side's edge over the market is too large.
3. Show both finished bets to the rails, and log them if none refuses.

Orders are matched only as one arrives, so there is always a fresh board to say what is known of the game.
"""

import math
from collections import Counter
from random import SystemRandom
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from agents.custom import Pick
from agents.definition import Agent
from agents.engine.attenuation import trim
from agents.engine.bankroll import Bankrolls
from agents.engine.board import Board
from agents.engine.rails import OFFER_RAILS, STAKE_RAILS, Bet, Stake, refusals
from agents.engine.selection import Candidates, select
from agents.engine.signals import news_multipliers, touches
from agents.engine.sizing import MIN_STAKE_CENTS, whole_cents
from agents.explain.figures import dollars
from arena.context import Arena
from arena.ingest.rehearsal import mark_database
from arena.roster.entrants import current_roster
from arena.roster.pauses import paused
from arena.run.exchange.orders import Order, open_orders, store
from arena.run.exchange.terms import stakes
from memory.frames import read_frame
from memory.log import EXCHANGE, add_decisions, agent_versions
from models.markets.declared import MARKETS
from models.markets.prices import LONGEST_PRICE, american_text

# The arena's own agents can't watch their orders, so one ends once the market's probability has moved this far.
MARKET_MOVED = 0.01
SEASONS_BETS = """
    SELECT agent, game_id, market, subject, side, bet_number, l.game_date, sized_cents, stake_cents, profit_cents,
           result_known_at
    FROM ledger l JOIN games USING (game_id) WHERE run = 'exchange' AND l.season = %s"""

dice = SystemRandom()


class Arrival(NamedTuple):
    order: Order
    board: Board
    turn: int


class Side(NamedTuple):
    """An order, as things stand when it meets another."""

    order: Order
    market_probability: float
    news: float  # the share of a stake that the news leaves
    room_cents: float  # before the news


def at_the_book(agent: Agent, board: Board, side: str, turns: list[int], is_paused: bool) -> Candidates:
    """What the engine would say if the agent backed this side at the book's price, in these turns."""
    window = "any" if agent.window == "any" else "morning"
    naming = agent.model_copy(update={"outside": True, "window": window, "min_edge": -1.0})
    undecided = np.isin(np.arange(len(board.turns)), turns)
    return select(naming, board, undecided, is_paused, dict.fromkeys(turns, Pick(side, "")))


def arrival(arena: Arena, agent: Agent, board: Board, offer: int, side: str, cents: int, limit_price: float) -> Arrival:
    """An order on the bet that one of the board's offers prices."""
    turn, line, chance = (
        board.offers[name].to_numpy()[offer].item() for name in ("turn", "line", "market_probability")
    )
    bet = board.column("game_id")[turn], agent.market, board.subjects[turn] or None
    line, starts_at = None if math.isnan(line) else line, board.turns["starts_at"].iloc[turn].to_pydatetime()
    return Arrival(Order(agent.name, *bet, side, line, cents, limit_price, chance, arena.now(), starts_at), board, turn)


class Matcher:
    """One sitting of the exchange. Make it and `save` it in one transaction that holds the orders."""

    def __init__(self, arena: Arena) -> None:
        self.arena, self.now = arena, arena.now()
        self.agents = {agent.name: agent for agent in current_roster(arena)}
        self.row = {name: row for row, name in enumerate(self.agents)}
        bets, held = read_frame(arena.conn, SEASONS_BETS, [arena.today().year]), paused(arena)
        self.bankrolls = Bankrolls.from_log(
            list(self.agents), bets, arena.today(), self.now, [name in held for name in self.agents]
        )
        self.bankrolls.staked_cents = self.bankrolls.staked_cents.copy()
        self.on_side: Counter[tuple[Any, ...]] = Counter()  # cents by agent, game, market, subject and side
        self.numbers: Counter[tuple[Any, ...]] = Counter()  # bets by agent, game and subject
        for it in bets[bets["game_date"] >= pd.Timestamp(arena.today())].itertuples():
            subject = None if pd.isna(it.subject) else it.subject
            self.on_side[it.agent, it.game_id, it.market, subject, it.side] += it.sized_cents
            self.numbers[it.agent, it.game_id, subject] += 1
        self.orders = [order for order in open_orders(arena) if order.agent in self.agents]
        self.bets: list[dict[str, Any]] = []
        self.fills: list[tuple[str, str, int]] = []

    def matched_cents(self, order: Order) -> int:
        """What its agent has on this side already, through any order."""
        return self.on_side[order.agent, *order.bet, order.side]

    def stake(self, order: Order, cents: float, others_cents: float = 0) -> Stake:
        """As the stake rails see it. All of an agent's fills on one side count as one bet."""
        agent, row = self.agents[order.agent], self.row[order.agent]
        bankroll = self.bankrolls.bankroll_cents[row]
        seen = [
            self.matched_cents(order) + cents,
            self.bankrolls.staked_cents[row] + others_cents + cents,
            whole_cents(agent.stake_cap * bankroll),
            whole_cents(agent.daily_cap * bankroll),
            bankroll - self.bankrolls.open_cents[row],
            np.inf,
        ]
        return Stake(*(np.array([value], float) for value in seen))

    def room_cents(self, order: Order) -> float:
        """What the caps leave for this side."""
        made = sum(agent == order.agent for agent, *_ in self.on_side)
        if made >= self.agents[order.agent].picks_per_day and not self.matched_cents(order):
            return 0
        now = self.stake(order, 0)
        for_the_day = min(now.daily_cap_cents[0], now.free_cents[0]) - now.exposure_cents[0]
        return float(max(min(now.stake_cap_cents[0] - now.cents[0], for_the_day), 0))

    def post(self, new: Arrival) -> None:
        order = new.order
        their_line = order.line if order.line is None or MARKETS[order.market].is_over_under else -order.line
        for other in self.orders:
            if order.ended or other.ended or other.agent == order.agent or other.side == order.side:
                continue
            if (other.bet, other.line) != (order.bet, their_line):
                continue
            chance = 1 - order.market_probability
            if other.posted_at.replace(tzinfo=None) < pd.Timestamp(new.board.column("starter_changed_at")[new.turn]):
                other.ended = "starter changed"
            elif other.invite is None and abs(other.market_probability - chance) > MARKET_MOVED:
                other.ended = "market moved"
            elif 1 / order.limit_price + 1 / other.limit_price > 1:
                self._match(new, self._side(new, order, 1 - chance), self._side(new, other, chance))
        self.orders.append(order)

    def _side(self, new: Arrival, order: Order, market_probability: float) -> Side:
        action, hurts, share = (new.board.column(f"news_{it}")[[new.turn]] for it in ("action", "hurts", "multiplier"))
        is_touched = touches(hurts, order.market, order.side == MARKETS[order.market].sides[0])
        room = min(order.stake_cents - order.used_cents, self.room_cents(order))
        return Side(order, market_probability, float(news_multipliers(action, share, is_touched)[0]), room)

    def _match(self, new: Arrival, one: Side, other: Side) -> None:
        most = tuple(trim(np.array([one.room_cents, other.room_cents]), np.array([one.news, other.news])))
        if not (cents := stakes((self._least_price(one, other), self._least_price(other, one)), most, dice)):
            return
        pair = [(one, other, *cents), (other, one, *cents[::-1])]
        if any(self._is_refused(new, side, ours, theirs) for side, _, ours, theirs in pair):
            return
        for side, against, ours, theirs in pair:
            self._fill(new, side, against.order, ours, theirs)

    def _least_price(self, side: Side, other: Side) -> float:
        """Its limit, raised if need be so that the other side's price is not too good to be true."""
        longest = min((1 + self.agents[other.order.agent].max_edge) / other.market_probability, LONGEST_PRICE)
        return max(side.order.limit_price, longest / (longest - 1))

    def _is_refused(self, new: Arrival, side: Side, cents: int, to_win_cents: int) -> bool:
        order, price = side.order, 1 + to_win_cents / cents
        moment = np.array([self.now.replace(tzinfo=None)], "datetime64[us]")
        of_game = ("starts_at", "has_started", "starter_changed_at", "last_game_missing")
        bet = Bet(
            price=np.array([price]),
            other_price=np.array([1 + cents / to_win_cents]),
            known_at=np.array([order.posted_at.replace(tzinfo=None)], "datetime64[us]"),
            quoted_at=moment,  # an order stands until it is withdrawn
            is_contradicted=np.array([False]),
            edge=np.array([price * side.market_probability - 1]),
            edge_before_trust=np.array([np.nan]),
            moment=moment,
            max_edge=self.agents[order.agent].max_edge,
            is_control=False,
            is_paused=bool(self.bankrolls.paused[self.row[order.agent]]),
            **{name: new.board.column(name)[[new.turn]] for name in of_game},
        )
        against = refusals(OFFER_RAILS, bet) | refusals(STAKE_RAILS, self.stake(order, _before_news(side, cents)))
        return any(holds[0] for holds in against.values())

    def _fill(self, new: Arrival, side: Side, other: Order, cents: int, to_win_cents: int) -> None:
        """The log gets neither the agent's probability nor its edge, which would point to its limit."""
        order, sized, price = side.order, _before_news(side, cents), 1 + to_win_cents / cents
        order.used_cents += sized
        if order.stake_cents - order.used_cents < MIN_STAKE_CENTS:
            order.ended = "matched"
        self.bankrolls.staked_cents[self.row[order.agent]] += sized
        self.on_side[order.agent, *order.bet, order.side] += sized
        self.numbers[order.agent, order.game_id, order.subject] += 1
        number = self.numbers[order.agent, order.game_id, order.subject]
        self.fills.append((order.order_id, other.order_id, number))
        action = new.board.column("news_action")[new.turn]
        told = f"Matched with another agent at {american_text(price)}, with no vig: {dollars(cents / 100, 2)} to win"
        told += f" {dollars(to_win_cents / 100, 2)}." + " The news trimmed the stake." * (side.news < 1)
        self.bets.append(
            {name: getattr(order, name) for name in ("agent", "game_id", "market", "subject", "side", "line")}
            | {"bet_number": number, "is_control": False, "decision": "pick", "reason": "pick", "rationale": told}
            | {"decision_window": new.board.column("window")[new.turn], "decided_at": self.now}
            | {"book": EXCHANGE, "price": price, "price_known_at": self.now}
            | {"market_probability": side.market_probability}
            | {"news_action": action if side.news < 1 or action == "unavailable" else "silent"}
            | {"sized_cents": sized, "stake_before_news_cents": sized, "stake_cents": cents}
        )

    def save(self) -> None:
        conn = self.arena.conn
        store(conn, self.orders)
        mark_database(self.arena)
        if self.bets:
            rows = pd.DataFrame(self.bets).astype({"line": float, "subject": "str"})
            add_decisions(conn, EXCHANGE, rows, agent_versions(conn, [self.agents[it] for it in {*rows["agent"]}]))
            conn.cursor().executemany("INSERT INTO exchange_fills VALUES (%s, %s, %s)", self.fills)


def _before_news(side: Side, cents: int) -> int:
    """What a fill takes of the order and of the caps. Money that the news frees is not used again."""
    return int(min(side.room_cents, math.ceil(cents / side.news)))
