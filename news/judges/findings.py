"""What an article says has happened, and to whom.

Only the headline and the first sentence report news; the rest is read for what the player does and for how worried
anybody is. Each clause is read alone, so that in "Betts to IL; Kim recalled" the second half takes nothing from the
first.
"""

import re
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import lru_cache
from typing import Any

from news.judges import phrases
from news.players.names import clubs_named, filed_under, name_key, people_named, same_person
from news.players.rosters import Role
from news.sources.articles import Item
from news.wording import unaccented

SENTENCE_END = re.compile(r"(?<![A-Z]\.)(?<!\b[JSM]r\.)(?<!\b(?:St|vs|No)\.)(?<=[.!?]) (?=[A-Z\"])")
CLAUSE_END = re.compile(r"; |,? but | -- |, (?:and|so|while|as) |, (?=[A-Z][\w']+ (?:has|is|to|\w+ing) )")
REPORTER = re.compile(r",? (?:per|according to) [^,]*$|, [^,]* reports?\.?$")
SHORT_LIST = re.compile(r"\b1[05]-day(?!.*60-day)")
STANDS_IN = re.compile(r"\b(?:will|to) start (?!at |in \w+ field|behind )")
SOMEBODY_S_ROLE = re.compile(
    r"\b(?:starter|ace|closer|reliever|pitcher|righty|lefty|\w+-hander) ([A-Z]\S+(?: [A-Z]\w+)?)"
)
DAY = re.compile(
    rf"(?<!said )(?<!announced )(?<!since )\b(to |until )?({'|'.join(phrases.WEEKDAYS)}|today|tonight|tomorrow)\b"
)


class Event(IntEnum):
    """The gravest comes first."""

    POSTPONED = auto()  # or in doubt
    SCRATCHED = auto()
    LISTED = auto()  # on the injured list, on leave or suspended
    OUT = auto()  # hurt, and not playing
    AILING = auto()  # left a game hurt, or may not play
    NOT_STARTING = auto()  # which is news only of a starting pitcher
    CLEARED = auto()


@dataclass(frozen=True)
class Finding:
    event: Event
    name: str  # empty for a postponement
    club: str | None  # his own, where the clause or a player note's headline says so
    role: Role | None  # as far as the words show it
    day: str | None  # of the game that it is about: a weekday, today, tonight or tomorrow
    moved_to: str | None  # the day on which a start or a game will be made instead


@lru_cache(maxsize=4096)
def findings_of(item: Item) -> list[Finding]:
    """Each person's gravest finding, unless the first word of him is that he is available."""
    if item.sport == "other":
        return []
    title, summary = unaccented(item.title), unaccented(item.summary)
    club, player, headline = filed_under(title) or (None, "", title)
    # A transaction or an injury note has its whole text as its title.
    sentences = [*SENTENCE_END.split(headline), *SENTENCE_END.split(summary), "", ""]
    headline, lead, second = (REPORTER.sub("", sentence) for sentence in sentences[:3])
    top, whole = f"{headline}. {lead}".lower(), f"{title}. {summary}".lower()
    # The note on a stand-in tells only in its second sentence whose start he takes.
    is_a_stand_in_s = STANDS_IN.search(lead) and not phrases.HITTER.search(whole)
    told: dict[tuple[str, ...], list[Finding]] = {}
    for place, sentence in enumerate((headline, lead, second if is_a_stand_in_s else "")):
        for clause in CLAUSE_END.split(sentence):
            if not (found := _event(clause.lower(), top, whole)):
                continue
            event, words = found
            name = "" if player and place == 0 else _subject(clause, words)
            name = player if player and (not name or same_person(name, player)) else name or _subject(headline, words)
            is_a_start = words.re is phrases.START_MOVED or (is_a_stand_in_s and event == Event.SCRATCHED)
            role = Role.STARTER if is_a_start else _role(f"{title}. {summary}", name)
            if (not name and event != Event.POSTPONED) or (place == 2 and not is_a_start):
                continue
            name = "" if event == Event.POSTPONED else name
            owners = {mention.club for mention in clubs_named(clause) if not mention.is_opponent}
            owner = club or (owners.pop() if len(owners) == 1 else None)
            told.setdefault(name_key(name)[-1:], []).append(Finding(event, name, owner, role, *_days(clause, words)))
    return [_gravest(findings) for findings in told.values()]


def _event(clause: str, top: str, whole: str) -> tuple[Event, re.Match[str]] | None:
    def reported(pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.search(clause)
        before = clause[: found.start()] if found else ""
        # "Will start Sunday after Saturday's game was postponed" is news on Saturday: its day will decide.
        is_past = phrases.LOOKING_BACK.search(before) and not STANDS_IN.search(before)
        return None if is_past or phrases.DENIED.search(before) else found

    is_minor, is_hurt = phrases.MINOR_LEAGUES.search(top), phrases.HURT.search(top)
    is_news = not is_minor and not phrases.AWAY_OR_ROUTINE.search(top)
    is_ahead = is_news and not phrases.BOX_SCORE.search(top)
    # The reason for an exit may come later in the story. What comes later in word of a day off is an old injury.
    is_ailing = is_hurt or (is_ahead and phrases.HURT.search(whole) and not phrases.OUT.search(top))
    # A move to the 10-day or 15-day list is news from the majors, whatever else the story goes on to.
    is_a_move = SHORT_LIST.search(clause) or not (is_minor or phrases.AWAY_OR_ROUTINE.search(clause))
    cleared = reported(phrases.CLEARED)
    for event, pattern, holds in (
        (Event.POSTPONED, phrases.POSTPONED, is_ahead),
        (Event.SCRATCHED, phrases.SCRATCHED, is_ahead),
        (Event.LISTED, phrases.LISTED, is_a_move),
        (Event.NOT_STARTING, phrases.START_MOVED, is_ahead and not phrases.HITTER.search(top)),
        (Event.OUT if is_hurt else Event.NOT_STARTING, phrases.NOT_STARTING, is_ahead),
        (Event.OUT, phrases.OUT, is_ahead and is_hurt),
        (Event.AILING, phrases.AILING, is_news and is_ailing and not phrases.NO_WORRY.search(whole)),
    ):
        if holds and (found := reported(pattern)) and not (cleared and cleared.start() <= found.end()):
            return event, found
    return (Event.CLEARED, cleared) if cleared else None


def _subject(clause: str, event: re.Match[str]) -> str:
    people = people_named(clause)
    before = [person for person in people if person.start < event.end()]
    marked = [person for person in before if re.match(r" ?\(|, who", clause[person.end :])]
    within = [person for person in before if person.start > event.start()]
    return next((person.name for person in (*within, *marked[::-1], *before[::-1], *people)), "")


def _role(text: str, name: str) -> Role | None:
    # "Hit by a pitch from starter Joe Smith" says nothing of what the one who was hit does.
    text = SOMEBODY_S_ROLE.sub(lambda found: found[0] if same_person(found[1], name) else "", text).lower()
    if phrases.HITTER.search(text):
        return Role.HITTER
    for role, pattern in ((Role.LATE_RELIEVER, phrases.LATE_RELIEVER), (Role.STARTER, phrases.STARTER)):
        if pattern.search(text):
            return role
    return Role.PITCHER if phrases.PITCHER.search(text) else None


def _days(clause: str, event: re.Match[str]) -> tuple[str | None, str | None]:
    """The day that it is about, and the day that something is moved to."""
    # In "will start Sunday after Saturday's game was postponed", the day that counts comes after the "after".
    days = DAY.findall(clause.lower(), max(0, clause.rfind(" after ", 0, event.start())))
    return next((day for to, day in days if not to), None), next((day for to, day in days if to), None)


def _gravest(findings: list[Finding]) -> Finding:
    event = findings[0].event if findings[0].event == Event.CLEARED else min(finding.event for finding in findings)
    # One clause may have his full name, another his club, and a third the day.
    told = [(one.club, one.role, one.day, one.moved_to) for one in sorted(findings, key=lambda one: one.event != event)]
    rest: list[Any] = [next(filter(None, values), None) for values in zip(*told, strict=True)]
    return Finding(event, max((finding.name for finding in findings), key=len), *rest)
