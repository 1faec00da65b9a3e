"""The names of the columns that people bring in tables of their own. The house model reads none of them.

A game's is `my_TABLE_COLUMN`. A club's has `home_` or `away_` before it, and a player's has his part in the game after
the table's name: `home_my_TABLE_starter_COLUMN`.
"""

import re

MINE = re.compile(r"(?:(?:home|away|own|opp)_)?my_([a-z][a-z0-9]*)_\w+")


def table_of(name: str) -> str | None:
    """The table that a feature's name points to, if it is anybody's own.

    >>> table_of("own_my_proj_starter_era"), table_of("own_rating")
    ('proj', None)
    """
    found = MINE.fullmatch(name)
    return found[1] if found else None


def is_mine(name: str) -> bool:
    return table_of(name) is not None
