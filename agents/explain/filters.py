"""A condition in words, for an agent's filter, a lesson or a search."""

import ast
import calendar
from functools import lru_cache
from typing import Any

from agents.conditions import parts_of
from agents.engine.columns import short_names
from agents.explain.figures import PriceText, american, as_set
from features.clubs import CLUBS
from features.mine import table_of
from features.parks import KPH_PER_MPH

SIGNS = {
    ast.Lt: "below",
    ast.LtE: "at most",
    ast.Eq: "exactly",
    ast.NotEq: "not",
    ast.GtE: "at least",
    ast.Gt: "above",
}
ARITHMETIC = {ast.Add: "plus", ast.Sub: "minus", ast.Mult: "times", ast.Div: "divided by"}
WHOSE = {"own": "its side's", "opp": "the opponent's", "home": "the home club's", "away": "the visitors'"}
# Where a name with its underscores taken out would not do. Features go by their short names.
NOUNS = {
    "rating": "rating in runs a game",
    "form": "recent run margin",
    "streak": "winning streak",
    "starter": "starter's runs over average",
    "starter_rest": "starter's rest in days",
    "bullpen": "bullpen's runs over average",
    "bullpen_tired": "share of tired relievers",
    "lineup": "lineup's runs over average",
    "travel": "last trip in kilometres",
    "win_chance": "market's chance for its side",
    "total_line": "total",
    "move": "rise in its side's chance since the first price",
    "total_move": "rise in the total since the first price",
    "starters": "starters' mean runs over average",
    "bullpens_tired": "share of tired relievers on both sides",
    "lineups": "lineups' mean runs over average",
    "park": "park's effect on runs",
    "wind_out": "wind blowing out",
    "wind_kph": "wind",
    "park_elevation_m": "park's height in metres",
}
# What one club has when its value is the higher of the two, and when it is the lower.
COMPARED = {
    **dict.fromkeys(["starter", "bullpen"], ("the worse {}", "the better {}")),
    **dict.fromkeys(["lineup", "rating", "form"], ("the better {}", "the worse {}")),
    "bullpen_tired": ("the more tired bullpen", "the fresher bullpen"),
}
# What is said of a 1, and of a 0.
FLAGS = {
    "at_home": ("on the home club", "on the visitors"),
    "over": ("on overs", "on unders"),
    "night": ("at night", "in day games"),
    "late": ("just before first pitch", "in the morning"),
    "open_air": ("in a park with no roof", "in a park with a roof"),
    "roof_closed": ("under a closed roof", "in the open"),
    **dict.fromkeys(["division", "same_division"], ("between division rivals", "between clubs of two divisions")),
    "interleague": ("in interleague games", "between clubs of one league"),
    "postseason": ("in the postseason", "in the regular season"),
    "second_of_doubleheader": ("in a doubleheader's second game", "outside a doubleheader's second game"),
    "designated_hitter": ("with a designated hitter", "where pitchers bat"),
}
SHARES = ("win_chance", "move", "edge", "bullpen_tired", "bullpens_tired", "win_rate", "season_win_rate")
NICKNAMES = {key: club.nickname for name, club in CLUBS.items() for key in (name, club.mlb_id)}


@lru_cache(maxsize=256)
def filter_in_words(condition: str, price_text: PriceText = american) -> str:
    """What follows "bets only".

    >>> filter_in_words("open_air == 1 and price > 2.5")
    'in a park with no roof and where the price is longer than +150'
    >>> filter_in_words("own_starter_runs < opp_starter_runs")
    'with the better starter'
    """
    try:
        parts = [ast.parse(short_names(part).replace(" = ", " == "), mode="eval").body for part in parts_of(condition)]
    except ValueError:  # a stored filter that today's rules can't read
        return f"where {condition}"
    return " and ".join(_condition(part, price_text) for part in parts)


def name_in_words(name: str) -> str:
    """Such as "the opponent's share of tired relievers"."""
    who, _, rest = short_names(name).partition("_")
    whose, rest = (WHOSE[who], rest) if who in WHOSE else ("the", short_names(name))
    if table := table_of(name):
        return f"{whose} {rest.removeprefix(f'my_{table}_').replace('_', ' ')} in the table {table}"
    return f"{whose} {NOUNS.get(rest, rest.replace('_', ' '))}"


def _condition(node: Any, price_text: PriceText) -> str:
    if isinstance(node, ast.BoolOp):
        parts = [_condition(part, price_text) for part in node.values]
        return f"either {' or '.join(parts)}" if isinstance(node.op, ast.Or) else f"both {' and '.join(parts)}"
    if isinstance(node, ast.UnaryOp):
        if isinstance(node.operand, ast.BoolOp) and isinstance(node.operand.op, ast.Or):
            return f"neither {' nor '.join(_condition(part, price_text) for part in node.operand.values)}"
        return f"not {_condition(node.operand, price_text)}"
    left, [sign], [right] = node.left, node.ops, node.comparators
    if isinstance(left, ast.Name):
        if isinstance(right, ast.Name) and (said := _one_club_against_the_other(left.id, sign, right.id)):
            return said
        if isinstance(getattr(right, "operand", right), ast.Constant):
            return _against_a_number(left.id, sign, ast.literal_eval(right), price_text)
    return f"where {_number(left)} is {SIGNS[type(sign)]} {_number(right)}"


def _one_club_against_the_other(left: str, sign: ast.cmpop, right: str) -> str | None:
    (one, _, name), (other, _, same) = left.partition("_"), right.partition("_")
    if {one, other} != {"own", "opp"} or name != same or name not in COMPARED or not isinstance(sign, ast.Lt | ast.Gt):
        return None
    return "with " + COMPARED[name][isinstance(sign, ast.Lt) == (one == "own")].format(name)


def _against_a_number(name: str, sign: ast.cmpop, value: Any, price_text: PriceText) -> str:
    who, _, rest = name.partition("_")
    if isinstance(sign, ast.Eq | ast.NotEq):
        denial = "not " * isinstance(sign, ast.NotEq)
        if name in FLAGS and value in (0, 1):
            return FLAGS[name][(value == 0) != bool(denial)]
        if rest == "club" and value in NICKNAMES:
            club = f"the {NICKNAMES[value]}"
            said = {"own": f"on {club}", "opp": f"against {club}", "home": f"when {club} are at home"}
            return denial + said.get(who, f"when {club} are on the road")
    if name == "win_chance" and value == 0.5 and isinstance(sign, ast.Lt | ast.Gt):
        return "on favourites" if isinstance(sign, ast.Gt) else "on underdogs"
    names = {"month": dict(enumerate(calendar.month_name)), "weekday": dict(enumerate(calendar.day_name, 1))}
    if called := names.get(name, {}).get(value):
        on = "in" if name == "month" else "on"
        before = {
            ast.Lt: "before",
            ast.LtE: "up to the end of",
            ast.GtE: "from",
            ast.Gt: "after",
            ast.NotEq: f"not {on}",
        }
        return f"{before.get(type(sign), on)} {called}"
    relation, figure = SIGNS[type(sign)], f"{value:g}".replace("-", "−")
    if name == "price" and value > 1:
        lengths = {ast.Lt: "shorter than", ast.LtE: "no longer than", ast.GtE: "no shorter than", ast.Gt: "longer than"}
        relation, figure = lengths.get(type(sign), relation), price_text(value)
    elif (rest if who in WHOSE else name) in SHARES:
        figure = as_set(value)
    elif name == "temperature":
        figure = f"{value * 1.8 + 32:.0f} °F ({value:.3g} °C)"
    elif name in ("wind_out", "wind_kph"):
        figure = f"{abs(value) / KPH_PER_MPH:.3g} mph"
        if value < 0 and isinstance(sign, ast.Lt | ast.LtE):
            return f"where the wind blowing in is {'above' if isinstance(sign, ast.Lt) else 'at least'} {figure}"
        figure = "−" * (value < 0) + figure
    return f"where {name_in_words(name)} is {relation} {figure}"


def _number(node: Any, is_inner: bool = False) -> str:
    if isinstance(node, ast.Name):
        return name_in_words(node.id)
    if isinstance(node, ast.Constant):
        return format(node.value, "g")
    if isinstance(node, ast.UnaryOp):
        return "minus " * isinstance(node.op, ast.USub) + _number(node.operand, True)
    said = f"{_number(node.left, True)} {ARITHMETIC[type(node.op)]} {_number(node.right, True)}"
    return f"({said})" if is_inner else said
