"""Whom a name in the news can mean. A player's club is the last that a box score, a roster or an article gave him."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum
from itertools import chain

from news.players.names import name_key

WINTER = timedelta(days=120)


class Role(StrEnum):
    REGULAR = "regular hitter"
    STARTER = "starting pitcher"
    LATE_RELIEVER = "closer or set-up reliever"
    FRINGE = "backup or middle reliever"
    PITCHER = "pitcher"  # with too few games to say which kind
    HITTER = "hitter"  # by an article's words alone


@dataclass(frozen=True)
class Player:
    name: str
    club: str | None
    role: Role | None = None
    placed_at: datetime | None = None  # when he was last put with that club
    player: str | None = None  # his id, unless only articles know of him
    listed_at: datetime | None = None  # when a transaction put him on a list that he has not come off

    def was_listed_before(self, moment: datetime | None) -> bool:
        return bool(self.listed_at and moment and self.listed_at < moment)


class Rosters:
    def __init__(self, players: Iterable[Player] = ()) -> None:
        self._by_name: dict[tuple[str, ...], list[Player]] = defaultdict(list)
        self._surnames: dict[tuple[str, ...], set[tuple[str, ...]]] = defaultdict(set)
        for player in players:
            self._add(player)

    def __iter__(self) -> Iterator[Player]:
        return chain.from_iterable(self._by_name.values())

    def place(self, name: str, club: str, moment: datetime, move: str = "") -> None:
        """Take note that an article filed this name under this club. `move` is its text, if it is a transaction."""
        is_listed = bool(re.search(r" (?:placed|transferred) .* list| rehab assignment", move))
        is_a_surname = len(name_key(name)) == 1
        namesakes = self.named(name) if is_a_surname else self._by_name.get(name_key(name), [])
        if not namesakes:
            self._add(Player(name, club, placed_at=moment, listed_at=moment if is_listed else None))
            return
        # A surname alone may be a newcomer's, so it moves only somebody who has not been seen since last season.
        rest = WINTER if is_a_surname else timedelta()
        # Of two Max Muncys, the one who is with that club already is meant; if neither is, nobody can say which.
        meant = [player for player in namesakes if player.club == club] or namesakes
        if len(meant) == 1 and (meant[0].placed_at is None or meant[0].placed_at + rest <= moment):
            listed_at = (meant[0].listed_at or moment) if is_listed else None if move else meant[0].listed_at
            known = self._by_name[name_key(meant[0].name)]
            known[known.index(meant[0])] = replace(meant[0], club=club, placed_at=moment, listed_at=listed_at)

    def named(self, name: str, club: str | None = None) -> list[Player]:
        """Whom a full name or a surname can mean. Given his club, a full name finds him even if he has just moved."""
        key = name_key(name)
        pairs = [key[at : at + 2] for at in range(len(key) - 1)]
        for spelling in (key, *pairs):
            if len(spelling) > 1 and (found := self._by_name.get(spelling)):
                return [player for player in found if player.club == club] or found
        found = [player for full in sorted(self._surnames.get(key, ())) for player in self._by_name[full]]
        if not found and club and len(key) == 2:  # Mike for Michael
            alike = self.named(key[1], club)
            return [player for player in alike if name_key(player.name)[0][0] == key[0][0] and player.club == club]
        return [player for player in found if club in (None, player.club)]

    def _add(self, player: Player) -> None:
        key = name_key(player.name)
        self._by_name[key].append(player)
        for start in range(len(key) > 1, len(key)):
            self._surnames[key[start:]].add(key)
