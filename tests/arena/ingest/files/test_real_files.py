"""Other people's real files, with no options. The counts are the publishers' own."""

import math
from functools import partial

from arena.ingest.downloads.results import fetch_results
from arena.ingest.files.importer import import_paths
from arena.ingest.files.odds.reader import OddsOptions
from tests.arena.ingest.files.samples import reasons


def test_retrosheets_own_files_and_a_consensus_sheet_import_together(week, shared_data):
    originals = shared_data / "retrosheet-originals"
    paths = [shared_data / "odds-other/consensus-2025.xlsx", originals / "gl2025.zip", *originals.glob("2024*")]
    import_paths(week, paths, OddsOptions())
    query = """SELECT season, is_postseason, count(*), count(box_digest) FROM games WHERE season > 2019
               GROUP BY 1, 2 ORDER BY 1, 2"""
    assert week.conn.execute(query).fetchall() == [
        (2024, False, 2429, 2429),
        (2024, True, 43, 43),
        (2025, False, 2430, 0),
    ]
    winners = week.conn.execute(
        """SELECT CASE WHEN home_runs > away_runs THEN second_price ELSE first_price END / (first_price + second_price)
           FROM quotes JOIN games USING (game_id) WHERE market = 'moneyline'"""
    ).fetchall()
    # A price on the wrong game or the wrong club would show in the log loss. Two games have dashes for a moneyline.
    assert (len(winners), round(-sum(math.log(p) for (p,) in winners) / len(winners), 4)) == (2428, 0.6763)


def test_a_row_per_book_file_loses_its_spring_games_placeholders_and_in_play_prices(week, replay, shared_data):
    replay.point(week, "2026-06-02T15:00Z")
    paths = [shared_data / "odds-other/seven-books-2026.csv.gz"]
    [report] = import_paths(week, paths, OddsOptions(), fetch=partial(fetch_results, week))
    assert reasons(report)["spring training or an exhibition"] == 827
    query = "SELECT stamp, count(*) FROM quotes WHERE game_id = '2026-05-31-NYY-ATH-1' GROUP BY 1"
    # That game was in the seventh inning when the file was made, and one of its seven books has zeros.
    assert week.conn.execute(query).fetchall() == [("morning", 6)]
