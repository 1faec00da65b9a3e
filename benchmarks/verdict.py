"""How often the verdict crowns an agent with no edge, and how soon it finds a real one, by simulation."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.stats import norm

from models.stats import ALPHA, confidence_sequence

AGENTS, SEASON_DAYS, CLV_SPREAD = 15, 186, 0.06

Days = NDArray[np.float64]
Noise = Callable[[Generator, NDArray[np.int64]], Days]


def normal(rng: Generator, bets: NDArray[np.int64]) -> Days:
    return rng.normal(0, CLV_SPREAD * np.sqrt(bets))


def heavy_tailed(rng: Generator, bets: NDArray[np.int64]) -> Days:
    return rng.standard_t(3, bets.shape) * CLV_SPREAD * np.sqrt(bets / 3)


def skewed(rng: Generator, bets: NDArray[np.int64]) -> Days:
    """Many small gains and a few large losses (skewness −1 a bet): the shape that fools a test of the mean."""
    return (4 * bets - rng.gamma(4 * bets)) * CLV_SPREAD / 2


def moving_together(rng: Generator, bets: NDArray[np.int64]) -> Days:
    """The bets of one day are correlated at 0.3."""
    return rng.normal(0, CLV_SPREAD * np.sqrt(bets + 0.3 * bets * (bets - 1)))


NOISES: dict[str, Noise] = {
    "normal": normal,
    "heavy-tailed": heavy_tailed,
    "skewed": skewed,
    "correlated within a day": moving_together,
}


def _bets(rng: Generator, days: int) -> NDArray[np.int64]:
    """From an agent that bets every other day to one that bets on every game."""
    return rng.poisson(np.geomspace(0.5, 15, AGENTS)[:, None], (AGENTS, days))


def false_crowns(noise: Noise, leagues: int, seasons: int = 1) -> float:
    """The share of leagues, all of true CLV zero, in which anyone is called a winner on any day."""
    rng, crowned = np.random.default_rng(1), 0
    for _ in range(leagues):
        bets = _bets(rng, SEASON_DAYS * seasons)
        crowned += bool((confidence_sequence(noise(rng, bets), bets, AGENTS).low > 0).any())
    return crowned / leagues


def false_crowns_of_a_plain_test(leagues: int, tried: int) -> float:
    """The same for a one-sided z test at 5% / `tried`, which is even told the true spread."""
    rng, crowned = np.random.default_rng(1), 0
    for _ in range(leagues):
        bets = _bets(rng, SEASON_DAYS)
        bar = norm.isf(ALPHA / tried) * CLV_SPREAD * np.sqrt(bets.cumsum(1))
        crowned += bool((normal(rng, bets).cumsum(1) > bar).any())
    return crowned / leagues


def false_crowns_on_returns(price: float, leagues: int) -> float:
    """The same for agents judged on returns, who bet at a fair price."""
    rng, crowned = np.random.default_rng(2), 0
    for _ in range(leagues):
        bets = _bets(rng, SEASON_DAYS)
        returns = rng.binomial(bets, 1 / price) * price - bets
        crowned += bool((confidence_sequence(returns, bets, AGENTS, least_variances=bets * (price - 1)).low > 0).any())
    return crowned / leagues


def edges_found(bets_a_day: float, agents: int, edge: float = 0.02, within: int = 300) -> float:
    """The share of agents with a true edge that are called winners within so many bets, each as one of fifteen."""
    rng = np.random.default_rng(3)
    bets = rng.poisson(bets_a_day, (agents, int(1.5 * within / bets_a_day)))
    low = confidence_sequence(normal(rng, bets) + edge * bets, bets, AGENTS).low
    return float(((low > 0) & (bets.cumsum(1) <= within)).any(axis=1).mean())


def main() -> None:
    leagues = 2000
    print(f"Leagues of {AGENTS} agents with no edge in which someone is crowned, looking daily ({leagues} leagues):")
    print(f"  a plain test, one season: {false_crowns_of_a_plain_test(leagues, 1):.1%}")
    print(f"  with Bonferroni's correction: {false_crowns_of_a_plain_test(leagues, AGENTS):.1%}")
    for name, noise in NOISES.items():
        one, eight = false_crowns(noise, leagues), false_crowns(noise, leagues, seasons=8)
        print(f"  the verdict, CLV {name}: {one:.1%} in one season, {eight:.1%} in eight")
    for price in (1.3, 1.91, 3.0):
        print(f"  the verdict on returns, at a fair {price}: {false_crowns_on_returns(price, leagues):.1%}")
    print("A 2% edge is found within 300 bets (2000 agents):")
    for bets_a_day in (1, 3, 5, 10, 15):
        print(f"  at {bets_a_day} bets a day: {edges_found(bets_a_day, 2000):.1%}")


if __name__ == "__main__":
    main()
