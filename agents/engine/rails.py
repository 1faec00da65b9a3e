"""Rails: small named rules that refuse a bet, whoever proposed it. A refusal is a skip under the rail's name.

Every field is an array with an entry for each bet, or one value for all. The offer rails don't depend on the stake,
so the engine runs them once for all the agents that select alike; the stake rails run bet by bet.
"""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from models.arrays import Floats, Mask, Moments
from models.markets.offers import STALE_AFTER
from models.markets.prices import is_possible

Seen = TypeVar("Seen")

# A live price's own stamp trails its fetch by a few minutes. One that trails by more is a market that was frozen.
RESTAMPED_WITHIN = np.timedelta64(5, "m")


class Bet(NamedTuple):
    """A side at a price, and what was known of its game."""

    price: Floats
    other_price: Floats
    known_at: Moments
    quoted_at: Moments
    is_contradicted: Mask
    edge: Floats
    edge_before_trust: Floats  # NaN where the probability is not drawn from the shared model
    moment: Moments
    starts_at: Moments
    has_started: Mask
    starter_changed_at: Moments
    last_game_missing: Mask
    max_edge: float
    is_control: bool
    is_paused: bool


class Stake(NamedTuple):
    """The money on a bet, beside what the agent has riding already."""

    cents: Floats
    exposure_cents: Floats  # today's stakes, with this one
    stake_cap_cents: Floats
    daily_cap_cents: Floats
    free_cents: Floats  # the opening bankroll, less what is still at risk from earlier days
    size_cents: Floats  # what is on offer at the price; a book's has no limit


class Rail(NamedTuple, Generic[Seen]):
    refuses: Callable[[Seen], Mask]
    meaning: str


def paused(bet: Bet) -> Mask:
    return np.full(bet.price.shape, bet.is_paused)


def price_in_play(bet: Bet) -> Mask:
    return (bet.known_at >= bet.starts_at) | (bet.quoted_at >= bet.starts_at)


def game_started(bet: Bet) -> Mask:
    return bet.has_started | (bet.moment >= bet.starts_at)


def price_impossible(bet: Bet) -> Mask:
    return ~np.isnan(bet.price) & ~is_possible(bet.price, bet.other_price)


def price_stale(bet: Bet) -> Mask:
    return bet.moment - bet.quoted_at > np.timedelta64(STALE_AFTER)


def price_before_starter_change(bet: Bet) -> Mask:
    return (bet.known_at < bet.starter_changed_at) | (bet.quoted_at < bet.starter_changed_at - RESTAMPED_WITHIN)


def price_contradicted(bet: Bet) -> Mask:
    return bet.is_contradicted


# The next two guard against a misled model, and a control uses none.
def last_game_missing(bet: Bet) -> Mask:
    return bet.last_game_missing & (not bet.is_control)


def edge_too_large(bet: Bet) -> Mask:
    most = np.inf if bet.is_control else bet.max_edge
    return (bet.edge > most) | (bet.edge_before_trust > most)


def size_on_offer(stake: Stake) -> Mask:
    return stake.cents > stake.size_cents


def bankroll(stake: Stake) -> Mask:
    return stake.exposure_cents > stake.free_cents


def stake_cap(stake: Stake) -> Mask:
    return stake.cents > stake.stake_cap_cents


def daily_cap(stake: Stake) -> Mask:
    return stake.exposure_cents > stake.daily_cap_cents


# Where several refuse, the first names the skip.
OFFER_RAILS: dict[str, Rail[Bet]] = {
    "paused": Rail(paused, "The agent, or the whole arena, is paused."),
    "price_in_play": Rail(price_in_play, "The price was taken after first pitch."),
    "game_started": Rail(game_started, "The game has started."),
    "price_impossible": Rail(price_impossible, "No book would offer this pair of prices."),
    "price_stale": Rail(price_stale, "The book has not stood by this price for too long."),
    "price_before_starter_change": Rail(price_before_starter_change, "The price is older than a change of starter."),
    "price_contradicted": Rail(
        price_contradicted, "The price contradicts the other books, or its own book's other prices."
    ),
    "last_game_missing": Rail(last_game_missing, "A club's last finished game is missing from the model's inputs."),
    "edge_too_large": Rail(edge_too_large, "The edge, before trust, is too large to be true."),
}
# These read neither the edge nor its limit, so the engine runs them once for a board.
EDGE_BLIND = {
    *("paused", "price_in_play", "game_started", "price_impossible", "price_stale", "price_before_starter_change"),
    *("price_contradicted", "last_game_missing"),
}
STAKE_RAILS: dict[str, Rail[Stake]] = {
    "bankroll": Rail(bankroll, "The bankroll can't cover the stake."),
    "stake_cap": Rail(stake_cap, "The stake is over the agent's cap on one bet."),
    "daily_cap": Rail(daily_cap, "The stake would take the day over the agent's cap."),
    "size_on_offer": Rail(size_on_offer, "The stake is more than the exchange had on offer at this price."),
}


def refusals(rails: dict[str, Rail[Seen]], seen: Seen) -> dict[str, Mask]:
    return {name: rail.refuses(seen) for name, rail in rails.items()}
