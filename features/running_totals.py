"""Running totals that can be read as they stood at any moment.

Every feature looks back through a running total, so this is the one place that decides what was known when.

1. Entries are sorted by whom they belong to, then by when they became known.
2. An amount is scaled up by its day, so that a plain running sum, scaled down again by the day of reading, is a sum
   in which old entries have faded.
3. A reading is a binary search for the last entry known at its moment.

A running sum is taken within one owner and from the oldest entry on, so later entries cannot move even its last bit.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

SECONDS_SPAN = 2**34  # more than the seconds in any five centuries, so that owners' keys never overlap
HalfLife = float | np.ndarray  # in playing days: one for all columns, or one for each


@dataclass(frozen=True)
class When:
    """Points in time. `second` settles what is known; `day`, in whole playing days, how far it has faded."""

    second: np.ndarray
    day: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "When":
        return When(self.second[rows], self.day[rows])


class RunningTotals:
    """Entries that each belong to an owner (a player, a club, a park), given as a whole number from zero up.

    Amounts and values are always given in the order in which the entries were.
    """

    def __init__(self, owners: np.ndarray, known: When) -> None:
        keys = owners.astype(np.int64) * SECONDS_SPAN + known.second
        self.order = np.argsort(keys, kind="stable")
        self.keys = keys[self.order]
        self.days = known.day[self.order]
        # Sorted entries are counted from 1, so that row 0 of any running column can stand for "no entry".
        self.owners = np.append(-1, owners[self.order])
        self.spans = list(pairwise([*(np.flatnonzero(np.diff(self.owners)) + 1).tolist(), len(self.owners)]))

    def read(self, owners: np.ndarray, when: When) -> "Reading":
        """Open the running total for each owner as it stood then. A negative owner is nobody, and has no entries."""
        last = np.searchsorted(self.keys, owners.astype(np.int64) * SECONDS_SPAN + when.second, side="right")
        return Reading(self, last * (self.owners[last] == owners), when.day)

    def running_sums(self, amounts: np.ndarray, half_life: HalfLife) -> np.ndarray:
        """Steps 1 and 2 for columns of amounts, to be read many times with `Reading.sums`."""
        sums = np.zeros((len(self.owners), amounts.shape[1]))
        np.multiply(amounts.take(self.order, axis=0), _growth(self.days, half_life), out=sums[1:])
        return self.accumulate(np.add, sums)

    def accumulate(self, operation: np.ufunc, values: np.ndarray) -> np.ndarray:
        for start, end in self.spans:
            own = values[start:end]
            operation.accumulate(own, out=own)
        return values


@dataclass(frozen=True)
class Reading:
    """What a running total held for some owners at some moments."""

    running_totals: RunningTotals
    last: np.ndarray  # each owner's last known entry, or 0 for none
    day: np.ndarray

    def faded(self, amounts: np.ndarray, half_life: HalfLife) -> np.ndarray:
        """Each owner's sum, in which an entry counts half after `half_life` days."""
        if amounts.ndim == 1:
            return self.faded(amounts[:, None], half_life)[:, 0]
        return self.sums(self.running_totals.running_sums(amounts, half_life), half_life)

    def sums(self, running: np.ndarray, half_life: HalfLife) -> np.ndarray:
        return running.take(self.last, axis=0) * _growth(-self.day, half_life)

    def mean(self, values: np.ndarray, half_life: float, prior: float | np.ndarray, prior_weight: float) -> np.ndarray:
        """The faded mean of the values that are not NaN, shrunk toward a prior that counts as so many entries."""
        is_given = ~np.isnan(values)
        total, count = self.faded(np.column_stack([np.where(is_given, values, 0), is_given]), half_life).T
        return (total + prior * prior_weight) / (count + prior_weight)

    def highest(self, values: np.ndarray, default: float) -> np.ndarray:
        in_order = np.append(default, values[self.running_totals.order])
        return self.running_totals.accumulate(np.maximum, in_order)[self.last]

    def latest(self, values: np.ndarray, default: float) -> np.ndarray:
        """The value of the entry that became known last."""
        return np.append(default, values[self.running_totals.order])[self.last]


def _growth(days: np.ndarray, half_life: HalfLife) -> np.ndarray:
    """2 ** (days / half_life), by a table: there are far fewer days than entries."""
    first = days.min(initial=0)
    return np.exp2(np.arange(first, days.max(initial=0) + 1)[:, None] / half_life).take(days - first, axis=0)
