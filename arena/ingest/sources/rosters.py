"""Active rosters, for the clubs that play today."""

from datetime import timedelta

import pandas as pd

from arena.context import Arena
from arena.errors import SourceError
from arena.facts.pregame import store_rosters
from arena.ingest.sources import mlb
from arena.ingest.sources.box_scores import MOST_FAILURES
from arena.ingest.sources.lookups import note_lookup, waiting
from arena.ingest.sources.schedule import store_people
from arena.ingest.sources.web import NotFound, Unreachable

# Moves come in the morning and in the hours before a game, so a club is asked about twice a day.
FRESH_FOR = timedelta(hours=6)


def sync_rosters(arena: Arena) -> str:
    query = "SELECT DISTINCT unnest(ARRAY[home, away]) FROM games WHERE game_date = %s AND starts_at > %s ORDER BY 1"
    clubs = [club for (club,) in arena.conn.execute(query, [arena.today(), arena.now()])]
    later = waiting(arena, (f"roster {club}" for club in clubs), FRESH_FOR)
    rosters: dict[str, list[mlb.Person]] = {}
    missing: list[str] = []
    failures: list[SourceError] = []
    for club in (club for club in clubs if f"roster {club}" not in later):
        try:
            rosters[club] = mlb.active_roster(arena, club)
        except NotFound:
            missing.append(club)
        except SourceError as error:
            failures.append(error)
            if isinstance(error, Unreachable) or len(failures) >= MOST_FAILURES:
                break
    players = [" ".join(sorted(str(person.id) for person in roster)) for roster in rosters.values()]
    with arena.conn.transaction():
        store_people(arena, (person for roster in rosters.values() for person in roster))
        frame = pd.DataFrame({"club": list(rosters), "players": players}).assign(known_at=arena.now())
        changed = store_rosters(arena.conn, frame)
        for club in [*rosters, *missing]:
            note_lookup(arena, f"roster {club}", found=club in rosters)
    if failures:
        raise failures[0]
    lacks = f"; MLB has none for {len(missing)} clubs" if missing else ""
    return f"Read {len(rosters)} rosters, {changed} changed{lacks}."
