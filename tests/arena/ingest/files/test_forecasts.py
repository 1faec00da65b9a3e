"""Reading somebody else's forecasts."""

import pandas as pd
import pytest
from sklearn.metrics import log_loss

from arena.db.connection import connect
from arena.errors import ArenaError
from arena.facts.games import store_games
from arena.ingest.files.forecasts import read_forecasts
from arena.ingest.files.importer import import_paths
from arena.ingest.files.odds.reader import OddsOptions
from tests.features.small_league import League

SINGLE, FIRST, SECOND = "2019-06-25-BOS-NYY-1", "2019-06-26-BOS-NYY-1", "2019-06-26-BOS-NYY-2"
HEADER = "date,home,away,home_win_probability\n"


@pytest.fixture(scope="module")
def read(new_database, tmp_path_factory):
    league, path = League(), tmp_path_factory.mktemp("peers") / "theirs.csv"
    for day, number in (("2019-06-25", 1), ("2019-06-26", 1), ("2019-06-26", 2), ("2018-06-25", 1)):
        league.schedule(day, number=number)
    columns = ["season", "game_date", "game_number", "starts_at", "home", "away", "is_night", "status"]
    with connect(new_database()) as conn:
        store_games(conn, league.facts().games[columns])

        def read(text):
            path.write_text(text, encoding="utf-8")
            return read_forecasts(conn, path, [2019])

        yield read


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "2019-06-25,NYY,BOS,0.6\n2018-06-25,NYY,BOS,0.7\n2019-06-26,NYY,BOS,\n",
        HEADER + "2019-06-25,Red Sox,Yankees,0.4\n",
        HEADER + "6/25/2019,NYY,BOS,60%\n6/25/2019,NYY,BOS,0.6\nTotal,,,1.2\n",
        "\ufeffMy forecasts\r\n\r\nDate;Away Team;Home Team;Home Prob\r\n25.06.2019;Boston;New York Yankees;0,6\r\n",
        f"game_id,home_win_probability\n{SINGLE},0.6\n2018-06-25-BOS-NYY-1,0.7\n",
        "game_id,date,home,away,probability\n565000,2019-06-25,NYY,BOS,.6\n",
    ],
    ids=["plain", "sides reversed", "repeated and summed", "a European spreadsheet", "our ids", "their ids"],
)
def test_a_forecast_reads_the_same_however_it_is_written(read, text):
    assert read(text).forecasts.home_win_probability.to_dict() == {SINGLE: pytest.approx(0.6)}


@pytest.mark.parametrize(
    "text",
    [
        "date,home,away,game_number,probability\n2019-06-26,NYY,BOS,2,0.45\n2019-06-26,NYY,BOS,1,0.65\n",
        "date,team1,team2,dh,prob1\n2019-06-26,Yankees,Red Sox,0,0.45\n2019-06-26,Yankees,Red Sox,1,0.65\n",
    ],
    ids=["numbered", "FiveThirtyEight's"],
)
def test_each_game_of_a_doubleheader_gets_its_own_forecast(read, text):
    assert read(text).forecasts.home_win_probability.to_dict() == {FIRST: 0.65, SECOND: 0.45}


def test_rows_that_match_no_game_are_counted_by_cause_and_never_guessed(read):
    rows = ["2019-06-25,NYY,BOS,.6", "2019-06-25,BOS,NYY,.6", "2019-06-26,NYY,BOS,.5", "2019-06-25,NYY,Leeds,.5"]
    peer = read(HEADER + "\n".join([*rows, "2019-07-01,NYY,BOS,.5", "2019-06-25,NYY,BOS,n/a"]))
    assert peer.forecasts.home_win_probability.to_dict() == {SINGLE: 0.6}
    for cause in ("another row has", "can't tell which game", "a club's name", "no such game", "no forecast"):
        assert f"1 left out: {cause}" in peer.summary


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "2019-06-25,NYY,BOS,60\n", "row 2: '60' is not a probability"),
        (HEADER + "soon,NYY,BOS,0.6\n", "row 2: can't read the date 'soon'"),
        (HEADER + "06/07/2019,NYY,BOS,0.6\n", "can't tell the day from the month"),
        (HEADER + "2019-06-25,NYY,BOS,0.6\n2019-06-25,NYY,BOS,0.7\n", "row 3: a second, different forecast"),
        ("date,home,away,total\n2019-06-25,NYY,BOS,0.6\n", "row 2: '0.6' is not a total"),
        (HEADER, "holds no forecast"),
        ("date,home,away\n2019-06-25,NYY,BOS\n", "no header row with home_win_probability"),
        ("game_id,probability,prob1\nx,0.5,0.6\n", "both 'probability' and 'prob1'"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_with_its_cause(read, text, message):
    with pytest.raises(ArenaError, match=message):
        read(text)


def test_a_total_is_read_alone_or_beside_a_probability_and_is_the_same_for_either_club(read):
    alone = read(f"game_id,total\n{SINGLE},8.7\n").forecasts
    assert alone.dropna(axis=1).to_dict() == {"expected_total": {SINGLE: 8.7}}
    both = read("date,home,away,probability,total,Projected Total\n2019-06-25,BOS,NYY,0.4,9.5,8.7\n").forecasts
    assert both.loc[SINGLE].tolist() == [0.6, 8.7]


def test_a_file_of_other_seasons_matches_nothing(read):
    assert read(HEADER + "2018-06-25,NYY,BOS,0.6\n").forecasts.empty


def test_fivethirtyeights_2019_gets_the_outcomes_that_it_recorded_itself(arena, shared_data):
    import_paths(arena, [shared_data / "retrosheet/2019gameinfo.csv.gz"], OddsOptions())
    path = shared_data / "peers/fivethirtyeight.csv"
    forecasts = read_forecasts(arena.conn, path, [2019]).forecasts.home_win_probability
    home_won = pd.Series(dict(arena.conn.execute("SELECT game_id, home_runs > away_runs FROM games").fetchall()))
    theirs = pd.read_csv(path).query("season == 2019").drop_duplicates("prob1", keep=False).set_index("prob1")
    recorded = forecasts.round(9).map(theirs["prob1_outcome"].rename(lambda chance: round(chance, 9))).dropna()
    assert len(forecasts) >= len(recorded) > 2420
    assert (recorded == home_won[recorded.index]).all()
    assert log_loss(home_won[forecasts.index], forecasts) == pytest.approx(0.6655, abs=0.001)
