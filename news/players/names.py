"""The clubs and people that a piece of prose names. Every function takes text that is already `unaccented`."""

import re
from dataclasses import dataclass
from functools import lru_cache

from features.clubs import CLUBS, find_club
from news.wording import words

HEADLINE_NICKNAMES = {"O's": "BAL", "Yanks": "NYY", "Jays": "TOR", "A's": "ATH", "Nats": "WSH", "D-backs": "AZ"}
HEADLINE_NICKNAMES |= {"D-Backs": "AZ", "Dbacks": "AZ", "Phils": "PHI", "Cards": "STL", "Halos": "LAA", "M's": "SEA"}
NICKNAMES = {club.nickname: club.abbreviation for club in CLUBS.values()} | HEADLINE_NICKNAMES
# A city of two clubs names neither, and Sacramento is more often the Giants' farm club than the Athletics.
CITIES = {club.city: code for code, club in CLUBS.items() if find_club(club.city) and code != "ATH"}
ANY_CITY = "|".join(re.escape(club.city) for club in CLUBS.values())
CLUB = re.compile(
    r"(?<!\w)(?<![Ee]x-)(?<![Ff]ormer )"
    rf"(?:(?:(?:{ANY_CITY}) )?(?P<nickname>{'|'.join(map(re.escape, NICKNAMES))})|(?P<city>{ANY_CITY}))"
    r"(?!\w|\.tv| (?:Times|Post|Chronicle|Tribune|Sun|Globe|Herald|News|Daily|Union|Journal|Sports|Enquirer))"
)
AS_OPPONENT = re.compile(r"\b(?:against|versus|vs\.?|v\.?|at|in|over|to|facing|face|faces|@) (?:the )?$", re.I)
# The house style of player notes: "Cubs' Ian Happ: Scratched Friday".
FILED_UNDER = re.compile(rf"({'|'.join(map(re.escape, NICKNAMES))})'s? ((?:[\w.'-]+ ){{1,3}}[\w.'-]+): (.+)")

CLUB_S_OWN = re.compile(
    rf"(?<![Ee]x-)(?<![Ff]ormer )\b({'|'.join(map(re.escape, NICKNAMES))})"
    r"(?:'s?| ace| closer| star| slugger| rookie| starter| reliever| catcher| shortstop| \w+fielder| [RL]HP| OF) "
)

SUFFIXES = {"jr", "sr", "ii", "iii", "iv"}
CAPITALISED = re.compile(r"(?<![\w'.-])(?:de|d')?[A-Z](?:\.[A-Z]\.|[A-Za-z'-]*)")
# Words that a headline capitalises, at its start or throughout, and that are not surnames.
NOT_NAMES = set(
    """a an the and or but as at by for from in into of off on out over to with without after before amid due despite
    again early late now still not no his he she it its they their this that there here who why how what when while
    is are was were will won't isn't has have had be been can could may might should would up down per
    monday tuesday wednesday thursday friday saturday sunday today tonight tomorrow night week weekend
    january february march april june july august september october november december
    source sources report reports update breaking injury injuries injured list il mlb al nl mri x-ray x-rays hbp dh
    c of lf cf rf ss if inf sp rp rhp lhp p star all-star mvp ace rookie veteran slugger closer reliever starter
    catcher shortstop outfielder infielder baseman pitcher righty lefty right-hander left-hander two-way top former
    first second third left right game games start starts starting lineup series opener finale inning innings
    place places placed placing put puts land lands hit hits head heads headed heading go goes going bound lose loses
    exit exits exited leave leaves leaving removed pulled lifted scratch scratches scratched miss misses sit sits
    set expected likely suspended suspension paternity bereavement day-to-day day rain weather postponed pushed back
    skipped undergo undergoes suffers dealing battling diagnosed return returns activate activated reinstated recall
    sore soreness tight tightness strain strained sprain discomfort inflammation illness fracture fractured
    hamstring oblique quad calf groin wrist ankle knee shoulder elbow thumb finger toe hip neck forearm foot
    triple-a double-a high-a single-a spring opening""".split()
)
NOT_A_PLAYER = re.compile(r"\b(?:manager|skipper|coach|gm|president|umpire|per|according to|by) $", re.I)


@dataclass(frozen=True)
class ClubMention:
    club: str
    by_nickname: bool
    is_opponent: bool


@dataclass(frozen=True)
class NameMention:
    name: str
    start: int
    end: int


@lru_cache(maxsize=4096)
def clubs_named(text: str) -> list[ClubMention]:
    mentions = []
    for found in CLUB.finditer(text):
        if club := NICKNAMES.get(found["nickname"]) or CITIES.get(found["city"]):
            # "in the Pirates' lineup" is the player's own club; "at the Giants" is not.
            is_own = re.match(r"'s? (?:starting )?(?:lineup|nine|rotation)| lineup", text[found.end() :])
            before = text[max(0, found.start() - 16) : found.start()]
            if found["city"] and before.endswith(" in ") and not is_own:
                continue  # where the game is, and either club's
            mentions.append(ClubMention(club, bool(found["nickname"]), bool(AS_OPPONENT.search(before) and not is_own)))
    return mentions


def filed_under(title: str) -> tuple[str, str, str] | None:
    """The club, the player and the rest of a player note's headline."""
    found = FILED_UNDER.fullmatch(title)
    if not found or not all(CAPITALISED.match(word) or word in ("de", "la", "van") for word in found[2].split()):
        return None
    return NICKNAMES[found[1]], found[2], found[3]


def players_placed(title: str) -> list[tuple[str, str]]:
    """The name and the club in each phrase such as "Dodgers closer Edwin Diaz"."""
    clubs = {found.end(): NICKNAMES[found[1]] for found in CLUB_S_OWN.finditer(title)}
    people = people_named(title) if clubs else []
    return [(one.name, clubs[one.start]) for one in people if one.start in clubs and len(name_key(one.name)) <= 2]


def people_named(text: str) -> list[NameMention]:
    """Runs of capitalised words that are not a club, a common word or a manager."""
    text = CLUB.sub(lambda found: "_" * len(found[0]), text)
    runs: list[list[int]] = []
    for found in CAPITALISED.finditer(text):
        word = re.sub(r"'s?$", "", found[0])
        follows_a_name = bool(runs) and text[runs[-1][1] : found.start()] == " "
        # Dustin May and Will Smith, but not "Judge Will Sit".
        is_surname = follows_a_name and word in ("May", "Early")
        is_first_name = word == "Will" and not follows_a_name and re.match(r" [A-Z]", text[found.end() :])
        is_common = word.lower() in NOT_NAMES or re.fullmatch(r"[A-Z]{3}(?<!III)", word)
        if is_common and not (is_surname or is_first_name):
            continue
        if follows_a_name:
            runs[-1][1] = found.start() + len(word)
        else:
            runs.append([found.start(), found.start() + len(word)])
    return [
        NameMention(text[start:end], start, end)
        for start, end in runs
        if not NOT_A_PLAYER.search(text[max(0, start - 14) : start]) and not text.startswith("Manager", start)
    ]


@lru_cache(maxsize=16_384)
def name_key(name: str) -> tuple[str, ...]:
    """A name as it is compared: J.T. Realmuto, J. T. Realmuto and JT Realmuto are one, with or without a Jr."""
    joined = re.sub(r"\b([A-Z])\. ?([A-Z])\.", r"\1\2", name)
    return tuple(word for word in words(re.sub(r"['’-]", "", joined)) if word not in SUFFIXES)


def same_person(one: str, other: str) -> bool:
    """Whether one of the names is the other, or the end of it: Díaz and Edwin Diaz."""
    shorter, longer = sorted((name_key(one), name_key(other)), key=len)
    return bool(shorter) and longer[-len(shorter) :] == shorter
