"""A bet as its bettor or his book worded it.

Every word must be understood. So a market that the arena does not grade, such as total bases or the first three
innings, is never taken for one that it does.
"""

import re
import unicodedata
from dataclasses import dataclass, replace

from arena.ingest.files.cells import number
from features.clubs import clubs_meant
from models.markets.declared import MARKETS

Clubs = tuple[str, ...]  # every club that a name could mean

OTHER_MARKET = "a market that the arena does not grade, or words that it does not know"
NO_SIDE = "can't tell the side or the line: write the bet as Yankees ML, Yankees -1.5 or Over 8.5"
WHOSE_TOTAL = "can't tell a team total from the game's: write team total, or name both clubs"
PARLAY = re.compile(r"(?i)parlay|teaser|round.?robin|accumulator|\b(?:sgp|acca|multi(?:ple)?)\b| \| ")
LIVE = re.compile(r"\b[Ll]ive(?![a-z])|\bLIVE\b|\b(?i:in.?(?:play|game))\b")
ALL_STARS = re.compile(r"(?i)all.?star|\b[AN]L (?:@|at|vs?\.?) [AN]L\b")
# Known words that add up to another bet: home runs, or two bets joined as one.
LOOKALIKES = re.compile(r"(?i)home runs|\s(?:&|\+)\s+[a-z]")
PHRASES = {
    "five": r"(?:first|1st) ?(?:five|5)(?: ?inn(?:ing)?s?\b)?|\bf5\b|\bh1\b|\b1h\b|(?:first|1st) ?half",
    "first": r"(?:first|1st)(?: 1)? ?inn(?:ing)?s?\b",
    "strikeouts": r"strike ?outs?(?: thrown)?|\bk'?s?\b(?!\.)",
    "team": r"team totals?|\btt\b",
    "moneyline": r"money ?line|\bml\b|\bh2h\b|\bto win\b|\bwinner\b",
    "run_line": r"run ?line|\brl\b|\bspreads?\b|handicap",
    "total": r"\bo/u\b|over ?/ ?under|\btotals?\b",
    "over": r"\bover\b|\bo(?= ?\d)|\byrfi\b",
    "under": r"\bunder\b|\bu(?= ?\d)|\bnrfi\b",
    "home": r"\bhome\b",
    "away": r"\baway\b|\broad\b",
}
FILLER = """straight single game full match event fg runs the at v vs alt alternate must start action listed pitcher
    player prop props custom bet betting side pregame even ev"""
LONGEST_NAME, LONGEST_TEXT = 5, 400  # in words, and in letters
# A club's own total is hung below the first, and a game's from the second on.
HIGHEST_TEAM_TOTAL, LOWEST_GAME_TOTAL = 5.5, 7


@dataclass(frozen=True)
class Wager:
    market: str = ""
    side: str = ""  # over or under; home or away where the file says so and names no club
    line: float | None = None
    club: Clubs = ()  # the one that is backed, or whose total it is
    pitcher: str = ""
    clubs: tuple[Clubs, ...] = ()  # all that are named: none, one or two
    game_number: int | None = None


def read_wager(text: str) -> Wager | str:
    """The bet, or why it can't be read.

    >>> wager = read_wager("Under 4.5 ; totals_h1 ; Boston Red Sox vs Texas Rangers")
    >>> wager.market, wager.side, wager.line, wager.clubs
    ('first_five_total', 'under', 4.5, (('BOS',), ('TEX',)))
    """
    if len(text) > LONGEST_TEXT or LOOKALIKES.search(text):
        return OTHER_MARKET
    text = _plain(text)
    game = re.search(r"\b(?:game|gm|g) ?#?([12])\b(?![.\d])", text)
    text, matchup = _without_matchups(text.replace(game[0], " ") if game else text)
    said = {name for name, phrase in PHRASES.items() if re.search(phrase, text)}
    text = re.sub("|".join(PHRASES.values()), " ", text)
    numbers = {number(it) for it in re.findall(r"[+-]?\d*\.?\d+", text)}
    # A price is often written beside the line, and some sheets give a moneyline the line 0.
    lines = {it for it in numbers if abs(it) < 100 and (it or "run_line" in said)}
    words = [it for it in re.findall(r"[^\W\d_][^\s\d;:,()/]*|;", text) if it.rstrip(".") not in FILLER.split()]
    named, others = ([], [it for it in words if it != ";"]) if "strikeouts" in said else _clubs_in(words)
    if others and "strikeouts" not in said:
        return OTHER_MARKET
    sides = said & {"over", "under"} or said & {"home", "away"}
    # In "Yankees - 1.5" the dash may be a minus or not.
    has_loose_dash = not said & {"over", "under"} and lines and re.search(r"- +\d\d?\b", text)
    if len(lines) > 1 or len(sides) > 1 or len(named) > 2 or has_loose_dash:
        return NO_SIDE
    wager = Wager(
        side=next(iter(sides), ""),
        line=next(iter(lines), None),
        club=named[0] if named else (),
        pitcher=" ".join(dict.fromkeys(others)),
        clubs=tuple(matchup or named),
        game_number=int(game[1]) if game else None,
    )
    return _in_its_market(wager, said, len(named))


def _plain(text: str) -> str:
    # Books put a listed pitcher's initial and name, or a player's club, in brackets.
    text = re.sub(r"\((?:[A-Z]\.? [^()\d]+|(?!ML|RL|TT)[A-Z]{2,3})\)", " ", text)
    text = unicodedata.normalize("NFKC", text.replace("½", ".5")).casefold().replace("_", " ")
    text = re.sub(r"[−–—]", "-", re.sub(r"(?<=\d),(?=\d)", ".", text))
    text = re.sub(r"@ ?(?:\d+\.\d+|[+-]\d{3,})", " ", text)
    text = re.sub(r"\b(\d\d?)\+", lambda least: f" over {int(least[1]) - 0.5} ", text)
    return re.sub(r"\b[ny]rfi\b", r"\g<0> 0.5 first inning", text)


def _without_matchups(text: str) -> tuple[str, list[Clubs]]:
    """The text without each "A at B" or "A - B", and those two clubs."""
    words = re.sub(r"[@;:()]|(?<=[a-z]{2})/(?=[a-z]{2})", r" \g<0> ", text).split()
    # Beside any of these, a dash is likelier to part the bet from its game.
    between = {"@", "at", "v", "vs"} & {word.rstrip(".") for word in words} or {"-", "/"}
    kept: list[str] = []
    matchup: list[Clubs] = []
    while words:
        word = words.pop(0)
        if word.rstrip(".") in between:
            before = next((n for n in range(LONGEST_NAME, 0, -1) if _club(kept[-n:])), 0)
            after = next((n for n in range(LONGEST_NAME, 0, -1) if _club(words[:n])), 0)
            if before and after and (word not in "-/" or not {*_club(kept[-before:])} & {*_club(words[:after])}):
                matchup = [_club(kept[-before:]), _club(words[:after])]
                kept, words, word = kept[:-before], words[after:], ";"
        kept.append(word)
    return " ".join(kept), matchup


def _club(words: list[str]) -> Clubs:
    return tuple(clubs_meant(" ".join(words))) if all(word[0].isalpha() for word in words) else ()


def _clubs_in(words: list[str]) -> tuple[list[Clubs], list[str]]:
    """The different clubs that are named, in order, and the other words."""
    named: list[Clubs] = []
    others = []
    while words:
        length = next((n for n in range(LONGEST_NAME, 0, -1) if _club(words[:n])), 0)
        if length and _club(words[:length]) not in named:
            named.append(_club(words[:length]))
        elif not length and words[0] != ";":
            others.append(words[0])
        words = words[length or 1 :]
    return named, others


def _in_its_market(wager: Wager, said: set[str], clubs_named: int) -> Wager | str:
    line, is_count = wager.line, wager.side in ("over", "under")
    if is_count and (line is None or said & {"moneyline", "run_line"}):
        return NO_SIDE
    if is_count and line is not None:
        venue = said & {"home", "away"}
        is_of_a_club = "team" in said or bool(venue) or (clubs_named == 1 and line < LOWEST_GAME_TOTAL)
        if said & {"five", "first"} and (is_of_a_club or "strikeouts" in said):
            return OTHER_MARKET
        if is_of_a_club and not (wager.club and ("team" in said or venue or line <= HIGHEST_TEAM_TOTAL)):
            return WHOSE_TOTAL
        # Only the first inning has a total of half a run, so a file need not say so.
        markets = {
            "strikeouts": "strikeouts" in said,
            "team_total": is_of_a_club,
            "first_five_total": "five" in said,
            "first_inning": "first" in said or line == 0.5,
        }
        market = next((name for name, holds in markets.items() if holds), "total")
    elif said & {"first", "strikeouts"} or ("five" in said and line is not None):
        return OTHER_MARKET
    elif not (wager.club or wager.side) or said & {"total", "team", "run_line" if line is None else "moneyline"}:
        return NO_SIDE
    else:
        market = "first_five" if "five" in said else "moneyline" if line is None else "run_line"
    limits = MARKETS[market].lines
    if limits and line is not None and not (limits[0] <= line <= limits[1] and line % 0.5 == 0):
        return f"not a line that books hang on {MARKETS[market].words}"
    return replace(wager, market=market)
