"""An order from a member of the league. It is checked as a pick would be, and a refusal stores nothing."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from agents.definition import Agent
from agents.engine.board import Board
from agents.engine.rails import STAKE_RAILS, refusals
from agents.engine.reasons import PICK, REASON_NAMES, REASONS
from agents.explain.figures import dollars
from arena.context import Arena
from arena.errors import ArenaError
from arena.facts.reader import read_quotes, read_starters
from arena.ingest.rehearsal import check_clock
from arena.roster.entrants import find_agent
from arena.roster.pauses import paused
from arena.run.day.due import slate_games
from arena.run.day.hand_picks import forecast_turns
from arena.run.day.jobs import the_day
from arena.run.exchange.matching import Arrival, Matcher, arrival, at_the_book
from arena.run.exchange.orders import CLOSED, Order, hold_orders, is_open
from arena.run.own_turns import with_own_turns
from arena.run.turns import make_board
from models.forecaster import HOUSE
from models.markets.declared import MARKETS
from models.markets.looks import LATE_WINDOW
from models.markets.prices import LONGEST_PRICE

# Each order shows whether a limit is beyond some price, so with many a member could close in on it.
ORDERS_A_BET = 3


class Asked(NamedTuple):
    game_id: str
    side: str
    stake_cents: int
    limit_price: float
    market: str | None = None
    subject: str = ""
    line: float | None = None


def post_order(arena: Arena, asked: Asked) -> str:
    """Post for the arena's caller, match what can be, and give the order's id."""
    member = find_agent(arena, arena.caller or "")
    # Its own view is not known, so only the matched price can be too good to be true.
    rules = {"market": asked.market or member.market, "forecaster": HOUSE, "max_edge": LONGEST_PRICE}
    agent = member.model_copy(update=rules)
    with the_day(arena):
        check_clock(arena)
        new = _arrival(arena, agent, asked, _board(arena, agent, _window(arena, agent, asked), asked.game_id))
        with arena.conn.transaction():
            hold_orders(arena.conn)
            query = "SELECT invite FROM invites WHERE agent = %s AND revoked_at IS NULL"
            if not (token := arena.conn.execute(query, [agent.name]).fetchone()) or not is_open(arena.conn):
                raise ArenaError(CLOSED if token else "This token was revoked.")
            new.order.invite = token[0]
            matcher = Matcher(arena)
            _check_stake(matcher, new.order)
            matcher.post(new)
            matcher.save()
    return new.order.order_id


def _refused(why: str) -> ArenaError:
    return ArenaError(f"{why} Nothing was posted.")


def _window(arena: Arena, agent: Agent, asked: Asked) -> str:
    """The window that the game is in, once all that is quick to check is checked."""
    if not is_open(arena.conn):
        raise ArenaError(CLOSED)
    games, market = slate_games(arena).set_index("game_id"), MARKETS[agent.market]
    posted = arena.conn.execute(
        """SELECT FROM exchange_orders
           WHERE (agent, game_id, market, coalesce(subject, '')) = (%s, %s, %s, %s)""",
        [agent.name, asked.game_id, agent.market, asked.subject],
    ).rowcount
    troubles = {
        "That game is not on today's slate.": asked.game_id not in games.index,
        REASONS["game_started"]: asked.game_id not in games.index[games["is_open"]],
        f"The {agent.market} market's sides are {' and '.join(market.sides)}.": asked.side not in market.sides,
        f"Name the {market.subject} that the bet is about, as `subject`.": market.subject and not asked.subject,
        f"The {agent.market} market takes no `subject`.": asked.subject and not market.subject,
        f"You have posted {ORDERS_A_BET} orders on this bet, which is the most.": posted >= ORDERS_A_BET,
    }
    if trouble := next((trouble for trouble, holds in troubles.items() if holds), None):
        raise _refused(trouble)
    return "late" if games.loc[asked.game_id, "starts_at"] - LATE_WINDOW <= arena.now() else "morning"


def _board(arena: Arena, agent: Agent, window: str, game_id: str) -> Board:
    turns, forecasts, signals = forecast_turns(arena, [game_id], window)
    now = arena.now()  # judging the news takes a while
    turns = turns.assign(moment=pd.Series(now, turns.index, "datetime64[us, UTC]"))
    quotes, starters = (read(arena.conn, now, game_ids=[game_id]) for read in (read_quotes, read_starters))
    board = make_board(arena, turns, forecasts, signals, quotes)
    return with_own_turns(board, [agent], quotes, starters, arena.settings, live=True)


def _arrival(arena: Arena, agent: Agent, asked: Asked, board: Board) -> Arrival:
    """The books' price gives the order its line, and the fair probability that the rails go by."""
    turns = np.flatnonzero(board.turns_of(agent) & (board.subjects == asked.subject)).tolist()
    found = at_the_book(agent, board, asked.side, turns, bool(paused(arena, [agent.name])))
    reason = REASON_NAMES[found.reason[0]] if len(found.turn) else "no_price"
    if reason == REASON_NAMES[PICK] and not found.news_multiplier[0]:
        reason = "news_veto"
    if reason != REASON_NAMES[PICK]:
        cure = " An order needs a current price in `slate`, which `refresh_prices` may bring." * ("price" in reason)
        raise _refused(f"Refused ({reason}): {REASONS[reason]}{cure}")
    new = arrival(arena, agent, board, found.offer[0], asked.side, asked.stake_cents, asked.limit_price)
    if asked.line not in (None, new.order.line):
        raise _refused("That market has no line." if new.order.line is None else f"The line is {new.order.line:g} now.")
    return new


def _check_stake(matcher: Matcher, order: Order) -> None:
    """As if the member's open orders, and this one, were all matched."""
    own = [other for other in matcher.orders if other.agent == order.agent]
    waiting = sum(other.stake_cents - other.used_cents for other in own)
    alike = sum(it.stake_cents - it.used_cents for it in own if (it.bet, it.side) == (order.bet, order.side))
    stake = matcher.stake(order, order.stake_cents + alike, waiting - alike)
    for name, holds in refusals(STAKE_RAILS, stake).items():
        if holds[0]:
            over = max(stake.cents - stake.stake_cap_cents, stake.exposure_cents - stake.daily_cap_cents)
            most = order.stake_cents - max(over, stake.exposure_cents - stake.free_cents)[0]
            room = f"With your open orders, the most is {dollars(max(most, 0) / 100, 2)}."
            raise _refused(f"Refused ({name}): {REASONS[name]} {room}")
    if not matcher.room_cents(order):
        raise _refused(f"Refused (pick_limit): {REASONS['pick_limit']}")
    if order.limit_price * order.market_probability - 1 >= matcher.agents[order.agent].max_edge:
        raise _refused("Refused (edge_too_large): That limit is too far above the market's fair price to be matched.")
