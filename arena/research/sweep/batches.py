"""Playing many agents at once, in batches, on this machine's cores or on a Dask cluster."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs, parallel_config
from numpy.typing import NDArray

from agents.definition import Agent
from agents.engine.board import Board
from agents.engine.columns import features_read
from agents.engine.season import Payouts, Totals, payouts_of, tally
from agents.engine.selection import alike
from arena.errors import ArenaError

if TYPE_CHECKING:
    from arena.context import Reporter

# A batch is wide enough to drown Python's overhead, and narrow enough for a day's arrays to stay in the cache.
BATCH_AGENTS = 12_000
# Each distinct selection holds about 0.015 MB while a season is played.
BATCH_SELECTIONS = 2600
SMALL_GRID = 100
CLUSTER_TIMEOUT_SECONDS = 10


def play_batches(
    agents: Sequence[Agent],
    board: Board,
    results: pd.DataFrame,
    cuts: NDArray[np.intp],
    reporter: "Reporter",
    jobs: int = -1,
) -> Totals:
    """Totals as stretches of days by agents. `cuts` are the stretches' first days, in order and from 0."""
    seasons = _seasons(agents, board, results)
    run = _parallel(agents, jobs)
    workers = effective_n_jobs(run.n_jobs)
    # Each season starts afresh, and a day of many agents costs little more than one of a few. So where the seasons
    # go evenly among workers they are shared out first, and the agents only then.
    shares = math.gcd(workers, len(seasons))
    each, first_days = len(seasons) // shares, np.cumsum([0, *(len(its.days) for its, _ in seasons)])
    tasks = list(product(_batches(agents, workers // shares), range(0, len(seasons), each)))
    played = run(
        delayed(play_batch)([agents[i] for i in batch], seasons[first : first + each], cuts - first_days[first])
        for batch, first in tasks
    )
    totals = Totals(*(np.zeros((len(cuts), len(agents)), np.int64) for _ in Totals._fields))
    for (batch, _), part in zip(reporter.track(tasks, f"Playing {len(agents):,} agents"), played, strict=True):
        for whole, values in zip(totals, part, strict=True):
            whole[:, batch] += values.astype(np.int64)
    return totals


def play_batch(agents: Sequence[Agent], seasons: Sequence[tuple[Board, Payouts]], cuts: NDArray[np.intp]) -> Totals:
    """What a worker does. `cuts` count from the first day of these seasons, so the earlier ones are negative."""
    totals = Totals(*(np.zeros((len(cuts), len(agents))) for _ in Totals._fields))
    for day, on_the_day in enumerate(tally(agents, seasons)):
        stretch = np.searchsorted(cuts, day, side="right") - 1
        for whole, values in zip(totals, on_the_day, strict=True):
            whole[stretch] += values
    return totals


@contextmanager
def workers_starting(agents: Sequence[Agent], jobs: int) -> Iterator[None]:
    """While this block runs, the processes that will play these agents start and load their libraries."""
    run = _parallel(agents, jobs)
    started = run(delayed(play_batch)([], [], np.arange(0)) for _ in range(effective_n_jobs(run.n_jobs)))
    try:
        yield
    finally:
        # Ctrl-C stops the workers too, and their error must not take its place. Any other comes again when they play.
        with suppress(Exception):
            list(started)


def _parallel(agents: Sequence[Agent], jobs: int) -> Parallel:
    # Starting processes takes longer than playing a small grid.
    workers = jobs if len(agents) > SMALL_GRID else None
    return Parallel(n_jobs=workers, return_as="generator", batch_size=1, max_nbytes=None)


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Inside this, batches go to the Dask scheduler at the address, if one is given."""
    if address is None:
        yield
        return
    try:
        import dask
        from distributed import Client, KilledWorker
    except ImportError:
        raise ArenaError("--cluster needs Dask. Install this package with its `dask` extra.") from None
    try:
        client = Client(address, timeout=CLUSTER_TIMEOUT_SECONDS)
    except (OSError, ValueError):
        raise ArenaError(f"No Dask scheduler answers at {address}. Start one, or leave out --cluster.") from None
    with client:
        if not client.nthreads():
            raise ArenaError(f"The cluster at {address} has no workers. Start some with `dask worker {address}`.")
        try:
            # A batch travels with its seasons, at 4 MB each, of which Dask would warn every time.
            quietly = dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 GB"})
            with quietly, parallel_config(backend="dask", n_jobs=-1):
                yield
        except (ImportError, KilledWorker) as error:
            raise ArenaError(f"The cluster failed ({error}). Install this same package on all its machines.") from None


def _seasons(agents: Sequence[Agent], board: Board, results: pd.DataFrame) -> list[tuple[Board, Payouts]]:
    """Each season's board, with only the offers and features that these agents read: it travels to every worker."""
    offers = board.offers[
        board.offers.market.isin({agent.market for agent in agents})
        & board.offers.shopping.isin({agent.shopping for agent in agents})
    ]
    reads = [features_read(text) for text in {agent.filter for agent in agents}]
    features = board.features.filter(sorted({name for read in reads for name in read or ()}))
    if None in reads or any(agent.strategy for agent in agents):
        offers, features = board.offers, board.features
    turns = board.turns.filter(regex="^(?!contributions|news_reason)")
    slim = Board.build(turns, offers, features)
    payouts, seasons = payouts_of(slim, results), []
    for season in slim.seasons:
        is_its_own = slim.offers.turn.between(season.start, season.stop - 1).to_numpy()
        seasons.append((slim.part(season), Payouts._make(values[is_its_own] for values in payouts)))
    return seasons


def _batches(agents: Sequence[Agent], workers: int) -> list[NDArray[np.intp]]:
    """Equal batches, a whole number for each worker, that keep together the agents who select alike."""
    leaders, selection = alike(agents)
    needed = max(len(agents) / BATCH_AGENTS, len(leaders) / BATCH_SELECTIONS)
    count = min(workers * math.ceil(needed / workers), len(agents))
    # Neighbours in a grid bet about as often, so selections are dealt out in turn and the batches take equally long.
    return np.array_split(np.lexsort((selection, selection % count)), count)
