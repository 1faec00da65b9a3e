"""Figures as people read them, the same in the terminal and on a page. A missing one is a dash."""

import math
from collections.abc import Callable

MISSING = "–"

PriceText = Callable[[float], str]  # a decimal price as its reader likes it


def _signed(value: float, digits: int, prefix: str = "", suffix: str = "") -> str:
    rounded = round(value, digits)
    return f"{'+' if rounded > 0 else '−' if rounded < 0 else ''}{prefix}{abs(rounded):,.{digits}f}{suffix}"


def dollars(value: float | None, digits: int = 0) -> str:
    return gain(value, digits).removeprefix("+")


def gain(value: float | None, digits: int = 0) -> str:
    """Dollars with their sign."""
    return MISSING if value is None or math.isnan(value) else _signed(value, digits, prefix="$")


def percent(value: float | None, digits: int = 1) -> str:
    return rate(value, digits).removeprefix("+")


def rate(value: float | None, digits: int = 1) -> str:
    """A fraction as a percentage with its sign."""
    return MISSING if value is None or math.isnan(value) else _signed(100 * value, digits, suffix="%")


def as_set(share: float) -> str:
    """A setting as a percentage, with the digits that it was given."""
    return f"{share * 100:.4g}%".replace("-", "−")


def points(value: float | None) -> str:
    """A change in a probability, in percentage points."""
    return rate(value).replace("%", " pt")


def margin(value: float | None, high: float | None) -> str:
    """Half an interval about a rate, as ±1.2; nothing where there is no interval."""
    return "" if value is None or high is None or math.isnan(high) else f"±{100 * (high - value):.1f}"


def record(won: int, lost: int, pushed: int) -> str:
    return f"{won}-{lost}-{pushed}" if pushed else f"{won}-{lost}"


def american(price: float) -> str:
    from models.markets.prices import american_text  # it loads NumPy, which `arena --help` must not

    return str(american_text(price))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
