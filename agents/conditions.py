"""The one language of conditions, for filters, lessons and searches: `underdog and not (price > 3 or own_form < 0)`.

A condition is text. Python's parser reads it, and the tree is walked here; nothing is ever run as code. This module
knows the grammar, and `agents.engine.columns` the names.
"""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterable
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np

from features.clubs import CLUBS, find_club
from models.arrays import Mask

MAX_LENGTH, MAX_DEPTH = 500, 20

# Words that are conditions by themselves.
WORDS = {
    "home": "at_home == 1",
    "away": "at_home == 0",
    "favourite": "win_chance > 0.5",
    "favorite": "win_chance > 0.5",
    "underdog": "win_chance < 0.5",
    "under": "over == 0",
    **{name: f"{name} == 1" for name in ("at_home", "over", "night", "late", "division", "interleague", "postseason")},
}
# Each comparison's sign, its test, and the test of its `not`. An unknown value (NaN) passes only `!=`.
COMPARISONS = {
    ast.Lt: ("<", operator.lt, operator.ge),
    ast.LtE: ("<=", operator.le, operator.gt),
    ast.Gt: (">", operator.gt, operator.le),
    ast.GtE: (">=", operator.ge, operator.lt),
    ast.Eq: ("=", operator.eq, operator.ne),
    ast.NotEq: ("!=", operator.ne, operator.eq),
}
ARITHMETIC: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda top, bottom: top / np.where(bottom == 0, np.nan, bottom),
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
TOKEN = re.compile(
    r"""([A-Za-z_]\w*)|((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)|('[^'\\]*'|"[^"\\]*"|[<>=!]=|[-+*/()<>=])|\S"""
)
HOW = "Write comparisons like `own_rating > 0.5`, joined by `and`, `or` and `not`"

Values = Callable[[str], Any]  # an array for each name


class Comparison(NamedTuple):
    """The simplest condition. Its text is its `str`."""

    column: str
    comparison: str
    value: float

    def __str__(self) -> str:
        return f"{self.column} {self.comparison} {_number(self.value)}"


def holds(condition: str, values: Values) -> Mask:
    """Where the condition holds. Numbers in it take the precision of the arrays, so that 0.1 equals a stored 0.1.

    >>> holds("not underdog and 1.5 < price / 2", {"win_chance": np.array([0.6, np.nan]), "price": 4}.get).tolist()
    [True, False]
    """
    return _holds(_parse(condition), values, False)


def all_hold(conditions: Iterable[str], values: Values) -> Mask:
    return reduce(operator.and_, (holds(condition, values) for condition in conditions))


@lru_cache(maxsize=4096)
def names_in(condition: str) -> tuple[str, ...]:
    """Every name that it reads. A ValueError says why it can't be read."""
    nodes = ast.walk(_parse(condition)) if condition.strip() else []
    return tuple(dict.fromkeys(node.id for node in nodes if isinstance(node, ast.Name)))


def parts_of(condition: str) -> list[str]:
    """What its outermost `and` joins, each in a standard spelling.

    >>> parts_of("Away AND (price>02.50 or late) and own_club == 'Cubs'")
    ['at_home = 0', 'price > 2.5 or late = 1', 'own_club = 112']
    """
    tree = _parse(condition)
    if isinstance(tree, ast.BoolOp) and isinstance(tree.op, ast.And):
        return [part for node in tree.values for part in parts_of(ast.unparse(node))]
    return [str(as_comparison(condition) or ast.unparse(tree).replace("==", "="))]


@lru_cache(maxsize=4096)
def as_comparison(condition: str) -> Comparison | None:
    """None unless it only compares a name with a number, and not by `!=`."""
    match _parse(condition):
        case ast.Compare(ast.Name(name), [sign], [ast.Constant() | ast.UnaryOp(operand=ast.Constant()) as number]):
            if not isinstance(sign, ast.NotEq):
                return Comparison(name, COMPARISONS[type(sign)][0], _value(number, lambda _: math.nan))
    return None


@lru_cache(maxsize=4096)
def _parse(text: str) -> ast.expr:
    if len(text) > 2 * MAX_LENGTH:  # the standard spelling may be the longer
        raise ValueError(f"a condition has at most {MAX_LENGTH} characters")
    try:
        tokens = map(_token, TOKEN.finditer(text.translate(str.maketrans("−‘’“”", "-''\"\""))))
        return _condition(ast.parse(" ".join(tokens), mode="eval").body, 0)
    except (SyntaxError, RecursionError, MemoryError):
        raise ValueError(f"can't read {text.strip()!r:.80}. {HOW}") from None


def _token(found: re.Match[str]) -> str:
    """As Python writes it."""
    name, number, sign = found.groups()
    if name:
        return name.lower()
    if number and math.isfinite(float(number)):
        return _number(float(number))
    if sign:
        return "==" if sign == "=" else sign
    raise ValueError(f"can't read {found[0]!r:.20}. " + ("Write 5% as 0.05" if found[0] == "%" else HOW))


def _number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def _condition(node: ast.expr, depth: int) -> ast.expr:
    """The tree with its words and chained comparisons written out. Whatever is not in the language is refused."""
    match node:
        case _ if depth > MAX_DEPTH:
            raise ValueError(f"a condition is nested at most {MAX_DEPTH} deep")
        case ast.BoolOp(joiner, parts):
            return ast.BoolOp(joiner, [_condition(part, depth + 1) for part in parts])
        case ast.UnaryOp(ast.Not(), part):
            return ast.UnaryOp(ast.Not(), _condition(part, depth + 1))
        case ast.Name(word) if word in WORDS:
            return _parse(WORDS[word])
        case ast.Compare(first, signs, rest) if all(type(sign) in COMPARISONS for sign in signs):
            pairs = [_comparison(*pair, depth) for pair in zip([first, *rest], signs, rest, strict=False)]
            return ast.BoolOp(ast.And(), pairs) if len(pairs) > 1 else pairs[0]
    raise ValueError(f"can't read {ast.unparse(node)!r:.80} as true or false. {HOW}")


def _comparison(left: ast.expr, sign: ast.cmpop, right: ast.expr, depth: int) -> ast.expr:
    match left, sign, right:
        case ast.Name(name), ast.Eq() | ast.NotEq(), ast.Constant(str(text)) if name.endswith("_club"):
            if not (club := find_club(text)):
                raise ValueError(f"{text!r:.40} is not one club. Write its abbreviation or nickname, such as 'NYY'")
            return ast.Compare(left, [sign], [ast.Constant(club)])
    if not _count_names(left, depth) + _count_names(right, depth):
        raise ValueError(f"{ast.unparse(ast.Compare(left, [sign], [right]))!r:.80} names nothing. {HOW}")
    return ast.Compare(left, [sign], [right])


def _count_names(node: ast.expr, depth: int) -> int:
    """In a number, which the node must be."""
    match node:
        case _ if depth > MAX_DEPTH:
            raise ValueError(f"a condition is nested at most {MAX_DEPTH} deep")
        case ast.Name() | ast.Constant(int() | float()):
            return isinstance(node, ast.Name)
        case ast.BinOp(left, sign, right) if type(sign) in ARITHMETIC:
            return _count_names(left, depth + 1) + _count_names(right, depth + 1)
        case ast.UnaryOp(ast.USub() | ast.UAdd(), operand):
            return _count_names(operand, depth + 1)
    raise ValueError(f"can't read {ast.unparse(node)!r:.80} as a number. A club is compared like own_club = 'NYY'")


def _holds(node: Any, values: Values, is_denied: bool) -> Any:
    """A `not` is carried down to the comparisons, so that it does not turn an unknown value into a pass."""
    if isinstance(node, ast.BoolOp):
        join = operator.and_ if isinstance(node.op, ast.And) != is_denied else operator.or_
        return reduce(join, (_holds(part, values, is_denied) for part in node.values))
    if isinstance(node, ast.UnaryOp):
        return _holds(node.operand, values, not is_denied)
    _, test, denial = COMPARISONS[type(node.ops[0])]
    return (denial if is_denied else test)(_value(node.left, values), _value(node.comparators[0], values))


def _value(node: Any, values: Values) -> Any:
    if isinstance(node, ast.Name):
        return values(node.id)
    if isinstance(node, ast.Constant):
        return float(CLUBS[node.value].mlb_id if isinstance(node.value, str) else node.value)  # type: ignore[arg-type]
    operands = [node.left, node.right] if isinstance(node, ast.BinOp) else [node.operand]
    # Times one, as NumPy won't subtract or negate truth values.
    return ARITHMETIC[type(node.op)](*(1.0 * _value(operand, values) for operand in operands))
