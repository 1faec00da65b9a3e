"""Numbers and prices as people type them."""

import math
import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from arena.errors import ArenaError
from models.markets.prices import from_american, is_possible

NOTHING = {"", "-", "--", "–", "—", "nl", "na", "n/a", "#n/a", "nan", "null", "none", "off", "otb", "(none)", "\\n"}
EVENS = {"even", "evens", "ev", "evs", "pk", "pick", "pickem", "pick'em"}
NUMBER = re.compile(r"[+-]?(\d{1,15}(\.\d*)?|\.\d+)([eE][+-]?\d\d?)?")
PRICE_KINDS = ("American", "decimal", "fractional")
LONGEST_DECIMAL = 26  # past it, a bare number is likelier an exchange's cents, or American odds that lost a digit
SIGNS = str.maketrans({"−": "-", "–": "-", "—": "-", "½": ".5", "¼": ".25", "¾": ".75", " ": "", "\xa0": "", "'": ""})


def each(cells: pd.Series, read: Callable[[Any], Any], dtype: Any = object) -> pd.Series:
    """`read` of every cell, worked out once for each distinct one."""
    codes, distinct = cells.array.factorize(use_na_sentinel=False)
    found = [read(cell) for cell in distinct.to_numpy(object).tolist()]
    values = np.array(found, dtype) if dtype in (bool, float) else pd.Series(found, dtype=dtype).array
    return pd.Series(values.take(codes), cells.index, object if dtype is object else None, copy=False)


def is_nothing(text: str) -> bool:
    return text.casefold() in NOTHING


def quoted(text: str) -> str:
    """A cell, short enough for a one-line message."""
    return repr(text if len(text) <= 40 else f"{text[:40]}…")


@lru_cache(maxsize=4096)
def number(text: str) -> float:
    """`8.5`, `8,5`, `8½`, `8 1/2`, `+1.5`, `−1.5`, or an accountant's `(1.5)` and `1.5-`; NaN for anything else."""
    plain = re.sub(r"^\((\d.*)\)$|^(\d.*)-$", r"-\1\2", _plain(text)).replace(",", ".")
    return float(plain) if NUMBER.fullmatch(plain) else math.nan


def whole_numbers(cells: pd.Series, where: str, most: int, blank: float = math.nan) -> pd.Series:
    """Counts from 0 to `most`. Any other value stops the import, by its row and column."""
    codes, distinct = cells.array.factorize(use_na_sentinel=False)
    values = np.array([number(cell) for cell in distinct.tolist()], float)
    is_blank = np.array([is_nothing(cell) for cell in distinct.tolist()], bool)
    wrong = ~is_blank & ~((values >= 0) & (values <= most) & (values % 1 == 0))
    if wrong.any():
        row = cells.index[wrong[codes].argmax()]
        raise ArenaError(
            f"{where}, row {row}: {cells.name} is {quoted(cells[row])}, not a whole number from 0 to {most}. Mend it."
        )
    return pd.Series(np.where(is_blank, blank, values)[codes], cells.index, copy=False)


def is_price(text: str) -> bool:
    return not all(math.isnan(read(text)) for read in (_decimal, _fractional, _american))


def price_pairs(first: pd.Series, second: pd.Series) -> pd.DataFrame:
    """Two sides' prices as decimals, with the `kind` in which they were written; null where they are impossible.

    A pair is read in each kind, and keeps the reading that a book could have offered. No pair is possible in two
    kinds with different values, so nothing is guessed: 2 beside 4/9 is fractional, and beside 1.85 it is decimal.
    """
    prices, kinds = np.full((2, len(first)), np.nan), np.full(len(first), None)
    codes, distinct = pd.concat([first, second]).array.factorize(use_na_sentinel=False)
    for kind, read in zip(PRICE_KINDS, (_american, _decimal, _fractional), strict=True):
        if (is_open := np.isnan(prices[0])).any():
            both = np.array([read(cell) for cell in distinct.tolist()])[codes].reshape(2, -1)
            fits = is_open & is_possible(*both)
            prices[:, fits], kinds[fits] = both[:, fits], kind
    pairs = pd.DataFrame(prices.T, first.index, ["first_price", "second_price"])
    return pairs.assign(kind=pd.Series(kinds, first.index, object))


def single_prices(cells: pd.Series) -> pd.Series:
    """Prices that have no other side beside them, as decimals; null where there is none.

    1.909 and 1,200 could be decimal or American, and are American only where every plain price in the column is.
    """
    american, fraction = (
        each(cells, _american, float),
        each(cells.where(cells.str.contains("/"), ""), _fractional, float),
    )
    decimal = each(cells.mask(cells.str.startswith("+"), ""), _decimal, float)
    decimal = decimal.where((decimal > 1) & (decimal <= LONGEST_DECIMAL))
    is_american = (american.notna() & decimal.isna()).any() and not (decimal.notna() & american.isna()).any()
    return (american.fillna(decimal) if is_american else decimal.fillna(american)).fillna(fraction.where(fraction > 1))


def _plain(text: str) -> str:
    halved = re.sub(r"(?<=\d)\s1/2$", "½", text)
    return unicodedata.normalize("NFKC", halved.translate(SIGNS)).replace(" ", "")


def _american(text: str) -> float:
    if text.casefold() in EVENS:
        return 2.0
    without_thousands_mark = re.sub(r"^([+(-]?\d)[,.](?=\d{3}\b)", r"\1", _plain(text).upper().removesuffix("ML"))
    return float(from_american(number(without_thousands_mark)))


def _decimal(text: str) -> float:
    return 2.0 if text.casefold() in EVENS else number(text.upper().removeprefix("$").removesuffix("ML"))


def _fractional(text: str) -> float:
    if text.casefold() in EVENS:
        return 2.0
    found = re.fullmatch(r"(\d{1,4})(?:(?:[/⁄:-]|to)([1-9]\d{0,3}))?", _plain(text))
    return 1 + int(found[1]) / int(found[2] or 1) if found else math.nan
