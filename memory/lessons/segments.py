"""Kinds of bet, as a bettor names them. The miner tries them, the owner speaks them, and memories are told in them.

Each is a condition that makes one comparison, with a fixed cut-off. A word of degree, such as "strong" or "tired",
marks off about a fifth of the games of 2015-19. Weather, streaks and trips keep their everyday meaning, and are rarer.
A stored lesson holds its own cut-off, so a change here does not change what it does.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from agents.explain.filters import filter_in_words
from memory.lessons.rule import Rule
from models.markets.declared import MARKETS

Place = Literal["adjective", "noun", "tail"]


@dataclass(frozen=True)
class Segment:
    """`words` are how code says it, and `also` is a pattern for the other ways in which people do."""

    words: str
    condition: str
    also: str = ""
    place: Place = "tail"


def _club_segments(condition: str, words: str, also: str) -> list[Segment]:
    """The same thing said of the backed club, and of its opponent."""
    pattern = f"(?:(?:a|an|the|their|its) )?(?:{also})"
    return [
        Segment(f"with {words}", f"own_{condition}", f"(?:(?:with|behind) )?{pattern}"),
        Segment(f"against {words}", f"opp_{condition}", f"against {pattern}"),
    ]


GOOD, BAD = "(?:strong|good|great|top|elite)", "(?:weak|bad|poor|shaky)"
TIRED = "(?:tired|overworked|taxed|gassed|exhausted|depleted)"
STARTER = "(?:starting pitchers?|starters?|pitchers?|starting pitching)"
BULLPEN, LINEUP = "(?:bullpens?|pens?|relievers)", "(?:lineups?|offen[cs]es?)"
TEAM = "(?:teams?|clubs?)"

SIDED_SEGMENTS = [
    Segment("home", "at_home = 1", "(?:playing )?at home|hosts", "adjective"),
    Segment(
        "road",
        "at_home = 0",
        "(?:playing )?on the road|away(?: from home)?|visiting|visitors?",
        "adjective",
    ),
    Segment("favourites", "win_chance > 0.5", "favou?rites?|favs?|faves?|chalk", "noun"),
    Segment("underdogs", "win_chance < 0.5", "underdogs?|dogs?", "noun"),
    Segment("heavy favourites", "win_chance >= 0.6", "(?:heavy|big) (?:favou?rites?|favs?|chalk)", "noun"),
    Segment("long shots", "win_chance <= 0.4", "long ?shots?|(?:heavy|big) (?:under)?dogs?", "noun"),
    *_club_segments("starter <= 0.05", "a strong starter", f"{GOOD} {STARTER}|aces?"),
    *_club_segments("starter >= 0.9", "a weak starter", f"{BAD} {STARTER}"),
    *_club_segments("starter_rest >= 7", "a well-rested starter", f"(?:well )?rested {STARTER}"),
    *_club_segments("bullpen_tired >= 0.28", "a tired bullpen", f"{TIRED} {BULLPEN}"),
    *_club_segments("bullpen_tired <= 0.015", "a fresh bullpen", f"(?:fresh|(?:well )?rested) {BULLPEN}"),
    *_club_segments("bullpen <= -0.05", "a strong bullpen", f"{GOOD} {BULLPEN}"),
    *_club_segments("bullpen >= 0.27", "a weak bullpen", f"{BAD} {BULLPEN}"),
    *_club_segments("lineup >= 0.2", "a strong lineup", f"{GOOD} {LINEUP}"),
    *_club_segments("lineup <= -0.45", "a weak lineup", f"{BAD} {LINEUP}"),
    Segment("with a high rating", "own_rating >= 0.4", f"{GOOD} {TEAM}"),
    Segment("with a low rating", "own_rating <= -0.4", f"{BAD} {TEAM}"),
    Segment("against a good team", "opp_rating >= 0.4", f"against (?:a )?{GOOD} {TEAM}"),
    Segment("against a bad team", "opp_rating <= -0.4", f"against (?:a )?{BAD} {TEAM}"),
    Segment("in good form", "own_form >= 0.45", f"hot {TEAM}|in form"),
    Segment("in a slump", "own_form <= -0.45", f"cold {TEAM}|slumping|in (?:bad|poor) form|out of form"),
    Segment("against a hot team", "opp_form >= 0.45", f"against (?:a )?hot {TEAM}"),
    Segment("against a slumping team", "opp_form <= -0.45", f"against (?:a )?(?:cold|slumping) {TEAM}"),
    Segment("on a winning streak", "own_streak >= 3", "on (?:a )?win(?:ning)? streaks?"),
    Segment("on a losing streak", "own_streak <= -3", "on (?:a )?(?:losing streaks?|skid)"),
    Segment("after a long trip", "own_travel >= 1000", "after (?:a )?long (?:trips?|flights?|travel)"),
]
TOTAL_SEGMENTS = [
    Segment("overs", "over = 1", "over", "noun"),
    Segment("unders", "over = 0", "under", "noun"),
    Segment("with strong starters", "starters <= 0.2", f"(?:with )?(?:two )?(?:{GOOD} starters|aces)"),
    Segment("with weak starters", "starters >= 0.8", f"(?:with )?(?:two )?{BAD} starters"),
    Segment("with tired bullpens", "bullpens_tired >= 0.25", f"(?:with )?(?:two )?{TIRED} bullpens"),
    Segment("with strong lineups", "lineups >= 0.1", f"(?:with )?(?:two )?{GOOD} (?:lineups|offen[cs]es)"),
    Segment("with weak lineups", "lineups <= -0.35", f"(?:with )?(?:two )?{BAD} (?:lineups|offen[cs]es)"),
]
COMMON_SEGMENTS = [
    Segment("with a high total", "total_line >= 9.5", "(?:with )?(?:a )?high totals?"),
    Segment("with a low total", "total_line <= 7.5", "(?:with )?(?:a )?low totals?"),
    Segment("in a hitters' park", "park >= 0.2", "(?:a )?hitter(?:s|'s|s'| friendly)? (?:ball)?parks?"),
    Segment("in a pitchers' park", "park <= -0.2", "(?:a )?pitcher(?:s|'s|s'| friendly)? (?:ball)?parks?"),
    Segment("in hot weather", "temperature >= 28", "hot (?:weather|days?)|the heat|when (?:it's|it is) hot"),
    Segment("in cold weather", "temperature <= 15", "cold (?:weather|days?)|the cold|when (?:it's|it is) cold"),
    Segment("with the wind blowing out", "wind_out >= 10", "wind (?:is blowing|blowing|blows) out"),
    Segment("with the wind blowing in", "wind_out <= -10", "wind (?:is blowing|blowing|blows) in"),
    Segment("at night", "night = 1", "night games?"),
    Segment("in day games", "night = 0", "(?:day|afternoon) games?|in the (?:daytime|afternoon)"),
    Segment("early in the season", "month <= 4", "early season"),
    Segment("late in the season", "month >= 9", "late season"),
    Segment("with a small edge", "edge < 0.03", "(?:a )?(?:small|thin) edges?"),
    Segment("with a large edge", "edge >= 0.08", "(?:a )?(?:large|big) edges?"),
    Segment("in the late window", "late = 1", "late window"),
]
SEGMENTS = {segment.condition: segment for segment in (*SIDED_SEGMENTS, *TOTAL_SEGMENTS, *COMMON_SEGMENTS)}


def segments_of(market: str) -> list[Segment]:
    return [*(TOTAL_SEGMENTS if MARKETS[market].is_over_under else SIDED_SEGMENTS), *COMMON_SEGMENTS]


def describe(condition: Sequence[str]) -> str:
    """The bets that meet a condition, in words.

    >>> describe(["win_chance < 0.5", "at_home = 0", "month = 4"])
    'road underdogs in April'
    """
    segments = [segment for part, segment in SEGMENTS.items() if part in condition]
    adjectives, nouns, tails = (
        [k.words for k in segments if k.place == place] for place in ("adjective", "noun", "tail")
    )
    tails += [filter_in_words(part) for part in condition if part not in SEGMENTS]
    # Where two nouns hold, the later is the narrower: every long shot is an underdog.
    head = " ".join([*adjectives, nouns[-1] if nouns else "teams" if adjectives else "bets"])
    return f"{head} {', '.join(tails)}".strip()


def sentence_of(rule: Rule) -> str:
    bets, points = describe(rule.condition), f"{abs(rule.amount) * 100:g}"
    if rule.action == "threshold":
        unit = "point" if points == "1" else "points"
        return f"{'Lower' if rule.takes_more else 'Raise'} the threshold by {points} {unit} for {bets}."
    return f"Skip {bets}." if rule.action == "skip" else f"Trim {bets} by {points}%."
