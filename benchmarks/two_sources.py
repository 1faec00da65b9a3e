"""Does 2025 from the MLB Stats API give the facts and features that Retrosheet's does? Exits non-zero if not."""

import sys

import pandas as pd

from arena.facts.reader import read_facts
from arena.ingest.sources.box_scores import fetch_season
from benchmarks.harness import DATA, arena_on, database, measure
from features.facts import Facts
from tests.features.sources import features_but_for_weather
from tests.shared import Replay

AFTERWARDS = "2025-12-01T15:00Z"
SEASON = sorted(DATA.glob("retrosheet/2025*"))
EARLIER = [DATA / "ids", *sorted(DATA.glob("retrosheet/202[234]*"))]
# Start times are left out: the replay takes its own from a file of prices.
TIMES = ["starts_at", "morning_at", "late_at", "known_at"]


def facts_of(url: str) -> Facts:
    with arena_on(url, ARENA_NOW=AFTERWARDS) as arena:
        return read_facts(arena.conn, [2025], arena.now())


def features_of(url: str) -> pd.DataFrame:
    with arena_on(url, ARENA_NOW=AFTERWARDS) as arena:
        return features_but_for_weather(arena, 2025)


def differing_rows(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    both = ours.drop(columns=TIMES, errors="ignore").merge(
        theirs.drop(columns=TIMES, errors="ignore"), how="outer", indicator=True
    )
    return both[both["_merge"] != "both"]


def main() -> None:
    with database() as from_files, database() as from_api, Replay() as replay:
        measure(from_files, "import", *EARLIER, *SEASON)
        measure(from_api, "import", *EARLIER)
        with arena_on(from_api) as arena:
            replay.point(arena, AFTERWARDS)
            print(fetch_season(arena, 2025))
        filed, fetched = facts_of(from_files), facts_of(from_api)
        differences = 0
        for table in ("games", "pitching", "batting", "starters", "lineups"):
            differing = differing_rows(getattr(filed, table), getattr(fetched, table))
            print(f"{table}: {len(getattr(filed, table)):,} rows from Retrosheet, {len(differing)} in one source only")
            if len(differing):
                print(differing.head(10).to_string())
            differences += len(differing)
        differs = features_of(from_files).ne(features_of(from_api))
        print(f"features, weather aside: {differs.sum().sum():,} of {differs.size:,} values differ")
        differences += differs.sum().sum()
        measure(from_api, "import", *SEASON)
        games = len(facts_of(from_api).games)
        print(f"With Retrosheet imported on top: {games:,} games")
    if differences or games != len(filed.games):
        sys.exit("The two sources disagree.")


if __name__ == "__main__":
    main()
