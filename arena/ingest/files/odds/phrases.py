"""Cells that say more than one thing: a club with its pitcher, a matchup, a pick, a line with its price."""

import re

from arena.ingest.files.cells import number
from arena.ingest.files.dates import ANY_LEAP_YEAR, ORDERS, read_day
from features.clubs import clubs_meant

# "Phillies (G2)", "Phillies Game 2" and "2023-04-18 (2)".
GAME_MARK = re.compile(r"(?i)(?:\s*\(|\s(?=g))(?:game|gm|g)?\s?([12])\)?$")
UNKNOWN_GAME = "?"
PART_OF_A_GAME = (
    r"\b(?:f[357](?:ml|rl|ou)?|1h|[ny]rfi|(?:first|1st).?(?:[357]|five|half|inning)|(?:5|five).?inn(?:ings?)?)\b"
)
# Words that must never be passed over, as the prices that they speak of would pass for the game's moneyline.
NOT_THE_MONEYLINE = rf"(?i)run.?line|\brl\b|spread|handicap|total|inning|half|\blive\b|in.?play|{PART_OF_A_GAME}"
BEFORE_A_CLUB = re.compile(r"(?i)^(?:vs?\.?|at|\d{3,4})\s+")
BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
BETWEEN_CLUBS = re.compile(r"(?i)(@|\bat\b)|\bvs?\b\.?|\bversus\b|[-–—/]")
SIGN = "[-+−–]"
LINE = r"(?:\d{1,2}(?:[.,][05]0?|\s?½|\s1/2)?)"
PICK = re.compile(rf"(.*?[^\W\d][.']?)\s?\(?({SIGN}?{LINE})\)?")
BET = re.compile(
    rf"(?i)(?:(?P<before>[ou])(?:ver|nder)?\s?)?(?P<line>{SIGN}?{LINE})\s?(?P<after>[ou])?"
    rf"(?:\s?[(@]\s?|\s(?!1/2$)|(?={SIGN}\d{{3}}|ev))(?P<price>{SIGN}?\d{{3,4}}|\d{{1,2}}[.,/]\d{{1,3}}|ev(?:ens?)?)\)?"
)
LONGEST_PHRASE = 160


def bare_club(text: str) -> str:
    """A club without its rotation number, or its record or pitcher in brackets.

    Brackets that may change the bet or the game stay, so that the row is set aside and not misread.

    >>> bare_club("901 Cubs (45-30) [J. Lester]"), bare_club("Cubs (F5)"), bare_club("Cubs (-1.5)")
    ('Cubs', 'Cubs (F5)', 'Cubs (-1.5)')
    """

    def unless_it_matters(found: re.Match[str]) -> str:
        return found[0] if re.search(rf"{NOT_THE_MONEYLINE}|^{SIGN}?{LINE}$", found[1].strip()) else ""

    if clubs_meant(text) or len(text) > LONGEST_PHRASE:
        return text
    return BRACKETS.sub(unless_it_matters, BEFORE_A_CLUB.sub("", text)).strip()


def names_a_club(text: str) -> bool:
    return bool(clubs_meant(bare_club(split_game_mark(text)[0])))


def split_game_mark(text: str) -> tuple[str, str]:
    """A date or a club, and the number of the game if that is written after it."""
    found = GAME_MARK.search(text) if len(text) <= LONGEST_PHRASE else None
    return (text[: found.start()].strip(), found[1]) if found else (text, "")


def game_number(text: str) -> float:
    """2, G2 or Game 2."""
    return number(re.sub(r"(?i)^(game|gm|g)\W*", "", text))


def split_matchup(text: str) -> tuple[str, str, bool]:
    """The two clubs in the order written, and whether it says that the second is at home, as only "at" does.

    >>> split_matchup("D-backs (45-30) - Reds"), split_matchup("Cubs @ Reds")
    (('D-backs (45-30)', 'Reds', False), ('Cubs', 'Reds', True))
    """
    for found in BETWEEN_CLUBS.finditer(text[:LONGEST_PHRASE]):
        first, second = text[: found.start()].strip(), text[found.end() :].strip()
        if names_a_club(first) and names_a_club(second):
            return first, second, bool(found[1])
    return text, "", False


def split_pick(text: str) -> tuple[str, str]:
    """The side and the line of "Over 8.5" or "Cubs -1.5". The line is blank where there is none."""
    found = PICK.fullmatch(text) if len(text) <= LONGEST_PHRASE else None
    is_a_line = found and (not found[2][0].isdigit() or found[1].casefold() in ("o", "over", "u", "under"))
    return (found[1], found[2]) if found and is_a_line else (re.sub(r"(?i) (ml|moneyline)$", "", text), "")


def split_bet(text: str) -> tuple[str, str]:
    """A line and its price. The line is blank where the cell holds a price alone.

    >>> split_bet("-1.5 (+155)"), split_bet("8½u-110"), split_bet("-160")
    (('-1.5', '+155'), ('u8½', '-110'), ('', '-160'))
    """
    found = BET.fullmatch(" ".join(text.split()))
    return (f"{found['before'] or found['after'] or ''}{found['line']}", found["price"]) if found else ("", text)


def line_number(text: str) -> float:
    """The number in 8.5, o8.5, Under 8.5 or 8.5u."""
    return number(re.sub(r"(?i)^(over|under|[ou])|[ou]$", "", text))


def over_or_under(text: str) -> str:
    """The side that Over, u, o8.5 or 8.5u names, if any."""
    found = re.fullmatch(r"(?i)(?:(o)(?:ver)?|(u)(?:nder)?)(?:\s?\d.*)?|\d.*([ou])", text)
    return {"o": "over", "u": "under"}[(found[1] or found[2] or found[3]).casefold()] if found else ""


def is_a_date(text: str) -> bool:
    """Whether text that stands alone is a date. A bare 405 or 4.5 is more likely a sum."""
    is_spelt_out = re.search(r"[^\W\d]|/|\d{8}|\d[-.]\d+[-.]\d", text)
    return bool(is_spelt_out) and any(read_day(text, order, ANY_LEAP_YEAR) for order in ORDERS)
