"""An agent's filter in words, from the meanings of the names that it reads."""

import re
from functools import cache

from agents.conditions import parts_of
from agents.engine.columns import COLUMNS
from features.catalogue import FEATURES

SIGNS = {"<": "below", "<=": "at most", "=": "exactly", ">=": "at least", ">": "above"}
WHOSE = {"own": "the backed club's", "opp": "the opponent's", "home": "the home club's", "away": "the visitors'"}
MEANINGS = {feature.name: feature.meaning for feature in FEATURES} | COLUMNS
# Where a name with its underscores taken out would mislead.
PLAINER = {"starter_runs": "starter's expected run rate", "bullpen_runs": "bullpen's expected run rate"}
PLAINER |= {"starter": PLAINER["starter_runs"], "bullpen": PLAINER["bullpen_runs"]}


@cache
def filter_in_words(condition: str) -> str:
    """What follows "bets only". A part that is more than one comparison stays as it was written.

    >>> filter_in_words("open_air == 1 and price > 2")
    'in a park that has no roof, fixed or retractable and where price is above 2'
    """
    try:
        return " and ".join(map(_part, parts_of(condition)))
    except ValueError:  # a stored filter that today's rules can't read
        return f"where {condition}"


def _part(part: str) -> str:
    found = re.fullmatch(r"(\w+) ([<>]=?|=) (-?[\w.]+)", part)
    if not found or found[1].endswith("_club"):
        return f"where {part}"
    name, sign, other = found.groups()
    if (sign, other) == ("=", "1") and (when := re.fullmatch(r"1 ((?:in|at) [^;]+)", MEANINGS.get(name, ""))):
        return when[1]
    return f"where {_name(name)} is {SIGNS[sign]} {_name(other)}"


def _name(name: str) -> str:
    who, _, rest = name.partition("_")
    return (f"{WHOSE[who]} {PLAINER.get(rest, rest)}" if who in WHOSE else name).replace("_", " ")
