"""Finding a pitcher by name. Prices name him and give no id, so he is looked for among that game's starters only."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TypeVar

from arena.db.connection import Connection
from news.players.names import SUFFIXES
from news.wording import unaccented

Id = TypeVar("Id")

# Short forms that do not begin their full name, as Matt begins Matthew.
SHORT_FOR = {"mike": "michael", "jake": "jacob", "joe": "joseph", "joey": "joseph", "nick": "nicholas"}
SHORT_FOR |= {"zack": "zachary", "zac": "zachary", "nate": "nathan", "tony": "anthony", "tommy": "thomas"}
SHORT_FOR |= {"bobby": "robert", "robbie": "robert", "jimmy": "james", "danny": "daniel", "charlie": "charles"}
SHORT_FOR |= {"andy": "andrew", "drew": "andrew", "louie": "louis", "eddie": "edward", "billy": "william"}

STARTERS = """
    SELECT DISTINCT game_id, p.player, p.name
    FROM (SELECT game_id, player FROM starters WHERE game_id = ANY(%(games)s)
          UNION SELECT game_id, player FROM pitching_lines WHERE game_id = ANY(%(games)s) AND sequence = 1) s
    LEFT JOIN players linked ON linked.retrosheet_id = s.player
    JOIN players p ON p.player = coalesce(linked.player, s.player)"""


def named_starters(conn: Connection, game_ids: Iterable[str]) -> dict[str, dict[str, str]]:
    """For each game, the names of those who started it or were announced to, by their ids in `players`."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for game_id, player, name in conn.execute(STARTERS, {"games": list(game_ids)}):
        found[game_id][player] = name
    return found


def find_pitcher(name: str, starters: Mapping[Id, str]) -> Id | None:
    """The id of the one starter whom the name can mean. None if it fits nobody, or more than one.

    >>> starters = {"1": "Trevor Rogers", "2": "Jesús Luzardo"}
    >>> [find_pitcher(name, starters) for name in ("Jesus Luzardo", "T. Rogers", "Tyler Rogers")]
    ['2', '1', None]
    """
    fits = [player for player, known in starters.items() if _can_be(name_words(name), name_words(known))]
    return fits[0] if len(fits) == 1 else None


@lru_cache(maxsize=4096)
def name_words(name: str) -> tuple[str, ...]:
    """Given names first, with no suffix and nothing in brackets."""
    parts = re.sub(r"\(.*?\)|'", "", unaccented(name[:100]).casefold()).split(",")
    return tuple(word for part in reversed(parts) for word in re.findall(r"[^\W_]+", part) if word not in SUFFIXES)


def _can_be(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    if not (one and other):
        return False
    if "".join(one) == "".join(other):  # J.T. and JT, De Leon and DeLeon
        return True
    # Either may leave out middle names, or all but the surname. What both give must agree.
    if one[-1] != other[-1]:
        return False
    return one == other[-len(one) :] or (len(other) > 1 and all(map(_is_one_name, one[:-1], other[:-1])))


def _is_one_name(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    if len(short) != 2 and long.startswith(short):
        return True
    short, long = sorted((SHORT_FOR.get(name, name) for name in (one, other)), key=len)
    return short == long or (len(short) > 2 and long.startswith(short))
