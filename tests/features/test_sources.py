from datetime import UTC, datetime
from urllib.request import urlopen

import pandas as pd

from arena.context import Arena
from arena.db.connection import connect
from arena.ingest.files.importer import import_paths
from arena.ingest.files.odds.reader import OddsOptions
from arena.ingest.sources.box_scores import fetch_season
from tests.features.sources import features_but_for_weather

A_DOUBLEHEADER = "2025-04-06-STL-BOS-2"


def test_the_first_weeks_of_2025_give_the_same_features_from_the_api_as_from_retrosheet(
    arena, replay, shared_data, new_database
):
    now = datetime(2025, 4, 8, 11, tzinfo=UTC)
    replay.point(arena, now)
    # The replay loads the season at its first request, which on a busy machine outlasts the client's deadline.
    urlopen(f"{replay.base}/mlb/api/v1/schedule?sportId=1&date=2025-04-01").close()
    import_paths(arena, [shared_data / "ids/chadwick_people_2005plus.csv"], OddsOptions())
    fetch_season(arena, 2025)
    fetched = features_but_for_weather(arena, 2025)

    with connect(url := new_database()) as conn:
        files = Arena(arena.settings, conn, url, lambda: now)
        import_paths(files, [*shared_data.glob("retrosheet/2025*"), shared_data / "ids"], OddsOptions())
        filed = features_but_for_weather(files, 2025)

    assert len(fetched) > 300
    assert fetched.loc[(A_DOUBLEHEADER, "late_at"), "second_of_doubleheader"] == 1
    assert fetched[["home_starter_runs", "home_bullpen_runs", "away_lineup_runs"]].nunique().min() > 50
    pd.testing.assert_frame_equal(fetched, filed, check_exact=True)
