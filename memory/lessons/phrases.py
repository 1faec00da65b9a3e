"""Conditions in plain words: each known phrase becomes a comparison, and whatever is left over is handed back."""

import calendar
import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from agents.conditions import Comparison, as_comparison
from features.clubs import CLUBS, find_club
from features.parks import KPH_PER_MPH
from memory.lessons.rule import UnclearRule
from memory.lessons.segments import segments_of
from models.markets.declared import MARKETS
from models.markets.prices import from_american

# Words that change no meaning. Negations, "or", "against", "at" and "playing" are not among them.
FILLERS = set(
    "a all an and any are back backing bet bets betting club clubs for game games have has having in is it its of "
    "on pick picks please side sides team teams that the their they they're those when whenever "
    "where which who with".split()
)
NUMBER = r"(?P<number>[-+]?\d+(?:\.\d+)?)"
COMPARISONS = {
    "above|over|more than|greater than|higher than|longer than|warmer than|>": ">",
    "below|under|less than|lower than|shorter than|colder than|<": "<",
    "at least|>=": ">=",
    "at most|up to|<=": "<=",
    "exactly|=": "=",
}
SUFFIXES = {"or (?:more|higher|longer|above|warmer)": ">=", "or (?:less|lower|shorter|below|colder)": "<="}
COMPARED = rf"(?:(?:is|are|of|at) )*(?:(?P<than>{'|'.join(COMPARISONS)}) )?"
SUFFIX = rf"(?: (?P<suffix>{'|'.join(SUFFIXES)}))?"
MONTHS = {name.lower(): number for number, name in enumerate(calendar.month_name) if 3 <= number <= 11}
WARMEST_CELSIUS = 45

Reader = Callable[[re.Match[str]], list[Comparison]]


class Phrase(NamedTuple):
    start: int
    end: int
    words: str
    comparisons: list[Comparison]


def normal(text: str) -> str:
    """Lower case, with one kind of minus and apostrophe, and no punctuation that carries no meaning."""
    text = unicodedata.normalize("NFKC", text).casefold().translate(str.maketrans("−–—’‘", "---''"))
    text = re.sub(r'(?<=[a-z])-(?=[a-z])|[!?";:“”()]|\.(?!\d)|^\s*\'|\'\s*$', " ", text)
    return " ".join(re.sub(r"(,|[<>]=?|=)", r" \1 ", re.sub(r"(?<![\d])\.(?=\d)", "0.", text)).split())


def find_phrases(text: str, market: str) -> tuple[list[Phrase], list[str]]:
    """The known phrases of a normal text in order, the longest winning where two overlap, and the unknown words."""
    matches = [(found, read) for pattern, read in _readers(market) for found in pattern.finditer(text)]
    phrases: list[Phrase] = []
    for found, read in sorted(matches, key=lambda match: -len(match[0][0])):
        if all(found.end() <= other.start or other.end <= found.start() for other in phrases):
            phrases.append(Phrase(found.start(), found.end(), found[0], read(found)))
    for phrase in phrases:
        text = text[: phrase.start] + " " * len(phrase.words) + text[phrase.end :]
    return sorted(phrases, key=lambda phrase: phrase.start), [w for w in text.split() if w not in FILLERS | {","}]


@cache
def _readers(market: str) -> list[tuple[re.Pattern[str], Reader]]:
    return [(re.compile(rf"(?<!\S)(?:{pattern})(?!\S)"), read) for pattern, read in _patterns(market)]


def _patterns(market: str) -> Iterator[tuple[str, Reader]]:
    def always(condition: str) -> Reader:
        return lambda _: list(filter(None, [as_comparison(condition)]))

    for segment in segments_of(market):
        yield re.escape(normal(segment.words)), always(segment.condition)
        yield segment.also, always(segment.condition)
    yield (
        "|".join(MONTHS).replace("may", "(?:(?<=in )|(?<=and ))may"),
        lambda found: [Comparison("month", "=", MONTHS[found[0]])],
    )
    yield rf"(?:totals?|total line) {COMPARED}{NUMBER}(?: runs)?{SUFFIX}", _total
    yield rf"(?:(?:at )?(?:a )?(?P<named>prices?|priced|odds) )?{COMPARED}{NUMBER}{SUFFIX}", _price
    yield rf"edges? {COMPARED}{NUMBER} ?(?:%|percent|points?){SUFFIX}", _edge
    degrees = r"(?:°|degrees) ?(?P<unit>[cf]|celsius|fahrenheit)?|(?P<bare>[cf])"
    yield rf"(?:temperatures? |it's )?{COMPARED}{NUMBER} ?(?:{degrees}){SUFFIX}", _temperature
    wind = r"wind (?:is blowing|blowing|blows) (?P<way>out|in)"
    yield rf"{wind} {COMPARED}{NUMBER} ?(?P<unit>mph|kph|km/h){SUFFIX}", _wind
    if not MARKETS[market].is_over_under:
        names = "|".join(normal(name) for club in CLUBS.values() for name in (club.name, club.nickname))
        yield rf"(?P<against>against (?:the )?)?(?P<club>{names})(?P<games> games?)?", _club


def _comparison(found: re.Match[str]) -> str:
    said = [
        sign
        for words, table in ((found["than"], COMPARISONS), (found["suffix"], SUFFIXES))
        for pattern, sign in table.items()
        if words and re.fullmatch(pattern, words)
    ]
    if len(said) != 1:
        raise UnclearRule(f"Can't tell which side of the number {found[0]!r} means. Say above or below it.")
    return said[0]


def _total(found: re.Match[str]) -> list[Comparison]:
    return [Comparison("total_line", _comparison(found), float(found["number"]))]


def _edge(found: re.Match[str]) -> list[Comparison]:
    return [Comparison("edge", _comparison(found), round(float(found["number"]) / 100, 6))]


def _price(found: re.Match[str]) -> list[Comparison]:
    number, is_signed = float(found["number"]), found["number"][0] in "+-"
    if is_signed and abs(number) >= 100:
        # To a bettor, "over -200" is a shorter price, though it is a smaller number.
        if number < 0 and not re.search("longer|shorter", found[0]):
            raise UnclearRule(f"{found[0]!r} can be read both ways. Say longer than or shorter than {found['number']}.")
        return [Comparison("price", _comparison(found), float(from_american(number)))]
    if is_signed or not 1 < number < 50 or not (found["named"] or re.search("longer|shorter", found[0])):
        raise UnclearRule(
            f"Can't tell what {found['number']} measures. Write it like 'a price above +150', 'odds below 1.8', "
            "'a total above 9', 'an edge below 3%' or 'below 50°F'."
        )
    return [Comparison("price", _comparison(found), number)]


def _temperature(found: re.Match[str]) -> list[Comparison]:
    number, unit = float(found["number"]), (found["unit"] or found["bare"] or "")[:1]
    if not unit and number <= WARMEST_CELSIUS:
        raise UnclearRule(f"Is {found['number']} degrees Celsius or Fahrenheit? Write {number:g}°C or {number:g}°F.")
    return [Comparison("temperature", _comparison(found), number if unit == "c" else round((number - 32) / 1.8, 2))]


def _wind(found: re.Match[str]) -> list[Comparison]:
    speed, comparison = float(found["number"]) * (KPH_PER_MPH if found["unit"] == "mph" else 1), _comparison(found)
    if comparison[0] != ">":
        raise UnclearRule(f"Can't use {found[0]!r}. Name the least wind, as in 'wind blowing out above 10 mph'.")
    if found["way"] == "in":
        return [Comparison("wind_out", comparison.replace(">", "<"), -round(speed, 1))]
    return [Comparison("wind_out", comparison, round(speed, 1))]


def _club(found: re.Match[str]) -> list[Comparison]:
    club = CLUBS[str(find_club(found["club"]))]
    if found["games"]:
        raise UnclearRule(f"Say 'on the {club.nickname}' or 'against the {club.nickname}'; for both, propose each.")
    return [Comparison("opp_club" if found["against"] else "own_club", "=", club.mlb_id)]
