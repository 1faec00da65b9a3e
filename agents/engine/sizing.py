"""How much to stake, in whole cents. Arrays end in [agents].

- flat: the same dollars every time.
- share: a part of the day's opening bankroll.
- kelly: a fraction of the Kelly stake, held to the stake cap and to what is left under the day's cap.
- progression: the flat stake, multiplied for each losing day in a row, held to the stake cap.

Those last two are also held to what an exchange has on offer.
A flat or share stake, like one that came with a pick, is never shrunk to fit: over a cap, a rail refuses it.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.definition import Agent
from agents.engine.bankroll import Bankrolls
from models.arrays import Floats, Mask

MIN_STAKE_CENTS = 100
# In doubles 0.29 of 100 is 28.999999999999996; this much is rounding, not money.
ROUNDING = 1e-6


class Staking(NamedTuple):
    """The agents' staking fields as arrays. A rule that an agent does not follow comes to nothing for it."""

    is_control: Mask
    min_edge: Floats
    picks_per_day: NDArray[np.int16]
    flat_cents: Floats
    step: Floats
    max_steps: NDArray[np.int16]
    share: Floats
    kelly: Floats
    fits_stake_cap: Mask
    stake_cap: Floats
    daily_cap: Floats


def staking_of(agents: Sequence[Agent]) -> Staking:
    def column(field: str, *sizings: str) -> Floats:
        return np.array([getattr(a, field) if not sizings or a.sizing in sizings else 0 for a in agents], float)

    return Staking(
        is_control=np.array([agent.is_control for agent in agents], bool),
        min_edge=np.array([-np.inf if agent.names_its_picks else agent.min_edge for agent in agents]),
        picks_per_day=column("picks_per_day").astype(np.int16),
        flat_cents=np.rint(100 * column("stake", "flat", "progression")),
        step=column("step"),
        max_steps=column("max_steps", "progression").astype(np.int16),
        share=column("share", "share"),
        kelly=column("kelly", "kelly"),
        fits_stake_cap=np.array([agent.sizing in ("kelly", "progression") for agent in agents], bool),
        stake_cap=column("stake_cap"),
        daily_cap=column("daily_cap"),
    )


def whole_cents(cents: Any) -> Floats:
    """Rounded down, so that no stake is over the rule that made it."""
    return np.floor(cents + ROUNDING)


def full_kelly(probability: Floats, price: Floats) -> Floats:
    """The share of a bankroll that grows it fastest. With pushes aside in the probability, they don't change it."""
    return np.maximum(probability * price - 1, 0) / (price - 1)


def asked_cents(staking: Staking, bankrolls: Bankrolls, kelly_share: Floats, whose: Any = slice(None)) -> Floats:
    """What the agents' rules come to for bets with these full Kelly shares, before any cap.

    `whose` has each bet's agent, unless there is one bet for each.
    """
    steps = np.minimum(bankrolls.losing_streak, staking.max_steps)
    progression = np.power(staking.step, steps, out=np.ones(len(steps)), where=steps > 0)
    fixed = staking.flat_cents * progression + staking.share * bankrolls.bankroll_cents
    return whole_cents(fixed[whose] + (staking.kelly * bankrolls.bankroll_cents)[whose] * kelly_share)


def most_on_one_bet(staking: Staking, stake_cap_cents: Floats) -> Floats:
    """What a rule holds its own stakes to."""
    return np.where(staking.fits_stake_cap, stake_cap_cents, np.inf)


def most_in_one_day(staking: Staking, daily_cap_cents: Floats) -> Floats:
    return np.where(staking.kelly > 0, daily_cap_cents, np.inf)


def fit(cents: Floats, room_cents: Floats) -> Floats:
    """Cut to the room that is left. With no room for the least stake it asks for that, and the rail refuses it."""
    return np.minimum(cents, np.maximum(room_cents, MIN_STAKE_CENTS))
