from datetime import UTC, date, datetime

import pytest

from arena.errors import ArenaError
from arena.ingest.files.importer import import_files
from arena.ingest.files.odds.reader import OddsOptions
from arena.ingest.files.packing import File
from tests.arena.ingest.files.samples import (
    BATTING,
    CUBS,
    GAMEINFO,
    GIANTS,
    NIGHTCAP,
    PITCHING,
    RAYS,
    REGISTER,
    TEAMSTATS,
    everything,
    game_log_line,
    read,
    reasons,
)


def game(arena, game_id, columns):
    return arena.conn.execute(f"SELECT {columns} FROM games WHERE game_id = %s", [game_id]).fetchone()


def test_a_start_is_local_to_its_park(week):
    assert game(week, CUBS, "starts_at, start_is_estimate") == (datetime(2019, 4, 5, 18, 20, tzinfo=UTC), False)
    assert game(week, GIANTS, "starts_at, game_date") == (datetime(2019, 4, 6, 2, 15, tzinfo=UTC), date(2019, 4, 5))


def test_a_second_game_with_a_placeholder_start_follows_the_first(week):
    # 1:05 PM in New York, 145 minutes of play and 35 between the games.
    assert game(week, NIGHTCAP, "starts_at, start_is_estimate") == (datetime(2019, 4, 6, 20, 5, tzinfo=UTC), True)


def test_a_suspended_games_result_is_known_only_after_the_day_it_ended(week):
    assert game(week, RAYS, "game_date, result_known_at") == (date(2019, 4, 13), datetime(2019, 6, 2, 10, tzinfo=UTC))


def test_observed_weather_is_known_at_the_late_moment_and_unknowns_are_null(week):
    query = "SELECT temperature_c, wind_kph, wind_out_kph, roof_closed, stamp, known_at FROM weather WHERE game_id = %s"
    cubs, giants, rays = (week.conn.execute(query, [game_id]).fetchone() for game_id in (CUBS, GIANTS, RAYS))
    assert cubs[:3] == pytest.approx((10, 16.09, 16.09), abs=0.01)
    assert cubs[3:] == (False, "late", *game(week, CUBS, "late_at"))
    assert giants[:3] == (None, None, None)
    assert rays[1:4] == (0, 0, True)


def test_the_postseason_is_marked_and_the_all_star_game_set_aside(week):
    header = GAMEINFO.splitlines()[0]
    report = read(
        week,
        f"""{header}
HOU201910220,WAS,HOU,HOU03,20191022,0,7:08PM,night,9,200,dome,73,unknown,0,,worldseries,5,4
ALS201907090,NLS,ALS,CLE08,20190709,0,8:20PM,night,9,170,sunny,80,ltor,5,,allstar,3,4""",
    )
    assert game(week, "2019-10-22-WSH-HOU-1", "is_postseason") == (True,)
    assert (report.matched, reasons(report)) == (1, {"neither regular season nor postseason": 1})


def test_box_scores_give_lines_starters_and_lineups(week):
    read(week, BATTING)
    read(week, PITCHING)
    pitching = week.conn.execute("SELECT * FROM pitching_lines WHERE game_id = %s ORDER BY is_home, sequence", [CUBS])
    assert [row[1:] for row in pitching] == [
        (False, 1, "awaya001", 24, 36, 9, 2, 1, 3, 5, 4, 6, 0, 7, 1, 2, 0),
        (True, 1, "homea001", 21, 27, 5, 1, 0, 1, 2, 2, 1, 0, 8, 0, 0, 0),
        (True, 2, "homeb001", 6, 6, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 1),
    ]
    assert week.conn.execute("SELECT count(*) FROM batting_lines").fetchone() == (19,)
    home = "WHERE is_home AND game_id = %s"
    assert week.conn.execute(f"SELECT player, known_at FROM starters {home}", [CUBS]).fetchall() == [
        ("homea001", datetime(2019, 4, 5, 15, tzinfo=UTC))
    ]
    assert week.conn.execute(f"SELECT players, known_at FROM lineups {home}", [CUBS]).fetchall() == [
        ("chn1 chn2 chn3 chn4 chn5 chn6 chn7 chn8 chn9", datetime(2019, 4, 5, 18, 5, tzinfo=UTC))
    ]


def test_outs_tell_a_shortened_game_from_one_that_the_home_club_did_not_need_to_finish(week):
    read(week, PITCHING)
    assert game(week, CUBS, "innings, is_shortened") == (9, False)
    assert game(week, GIANTS, "innings, is_shortened") == (7, True)


@pytest.mark.parametrize("after", [[], [TEAMSTATS]])
def test_files_of_the_same_games_give_together_what_they_do_one_by_one(week, after):
    corrected = PITCHING.replace("homeb001,CHN,2,value,6", "homeb001,CHN,2,value,9")
    files = [File.of("any.csv", text.encode()) for text in (PITCHING, corrected, corrected, BATTING, *after)]

    def outcome(imports):
        with week.conn.transaction(force_rollback=True):
            reports = [report for its in imports for report in import_files(week, its, OddsOptions())]
            rows = {table: sorted(row for _, row in rows) for table, rows in everything(week.conn).items()}
            cubs = week.conn.execute("SELECT innings FROM games WHERE game_id = %s", [CUBS]).fetchone()
            return cubs, reports, rows, week.conn.execute("SELECT * FROM imports ORDER BY 1").fetchall()

    together = outcome([files])
    assert together == outcome([file] for file in files)
    assert together[0] == (10,)


def test_an_id_with_a_quotation_mark_or_a_backslash_is_only_an_unknown_game(week):
    strangers = "".join(f"{gid},awaya001,SLN,1,value{',1' * 14}\n" for gid in ('a"b', "c\\", "{NULL}"))
    report = read(week, PITCHING + strangers)
    assert (report.matched, *reasons(report).values()) == (5, 3)


def test_half_a_box_score_is_set_aside(week):
    report = read(week, "\n".join(PITCHING.splitlines()[:-1]))
    assert (report.matched, reasons(report)) == (3, {"its game's box score is incomplete or has a clash": 1})


def test_a_count_that_is_no_number_is_named_by_row_and_column(week):
    with pytest.raises(ArenaError, match=r"row 5: p_bfp is 'six', not a whole number"):
        read(week, PITCHING.replace("value,6,6", "value,6,six"))


def test_a_stored_game_between_other_clubs_is_refused_by_its_id(week):
    with pytest.raises(ArenaError, match="'CHN201905040' is stored already, on another day or between other clubs"):
        read(week, GAMEINFO.replace("CHN201905040,SLN,CHN", "CHN201905040,SLN,SFN"))


def test_lines_without_their_games_say_what_to_import(arena):
    with pytest.raises(ArenaError, match="gameinfo file is yet to be imported"):
        read(arena, PITCHING)


def test_a_game_log_gives_results_with_estimated_starts(week):
    log = game_log_line("20210501", "1", "BOS", "NYA", (2, 3), (18, 21), "D")
    log += game_log_line("20210501", "2", "BOS", "NYA", (4, 1), (21, 21), "D")
    log += game_log_line("20210502", "0", "BOS", "NYA", (5, 4), (30, 30), completion="20210803,,1,1,20")
    log += game_log_line("20211005", "0", "NYA", "BOS", (2, 6), (24, 27), played=1)
    assert read(week, log, "gl2021.txt").holds == "results"
    columns = "starts_at::text, scheduled_innings, innings, is_shortened, ended_on::text, is_postseason, box_digest"
    assert week.conn.execute(f"SELECT {columns} FROM games WHERE season = 2021 ORDER BY game_id").fetchall() == [
        ("2021-05-01 17:05:00+00", 7, 7, False, "2021-05-01", False, None),
        ("2021-05-01 20:40:00+00", 7, 7, False, "2021-05-01", False, None),
        ("2021-05-02 23:05:00+00", 9, 10, False, "2021-08-03", False, None),
        ("2021-10-05 23:05:00+00", 9, 9, False, "2021-10-05", True, None),
    ]


def test_a_game_log_leaves_what_gameinfo_said(week):
    before = everything(week.conn)
    report = read(week, game_log_line("20190405", "0", "SLN", "CHN", (2, 5), (24, 27)))
    assert (report.matched, report.changed, everything(week.conn)) == (1, 0, before)


@pytest.mark.parametrize("order", [1, -1])
def test_the_register_and_retrosheets_names_give_one_row_a_player_in_either_order(week, order):
    all_players = "id,last,first,bat,throw,team\nhomea001,Pena,Jose,R,R,CHN\nhomea001,Pena,Jose,R,R,NLS\n"
    for content in [REGISTER, all_players][::order]:
        read(week, content)
    assert week.conn.execute("SELECT * FROM players ORDER BY player").fetchall() == [
        ("101", "homea001", "José Peña", date(1990, 6, 12)),
        ("102", None, "Rex Rookie", None),
        ("awaya001", "awaya001", "Otto Old", date(1988, 2, 3)),
    ]


def test_an_impossible_birthday_is_left_out(week):
    read(week, REGISTER.replace("1990,6,12", "-1,6,12").replace("1988,2,3", "1988,2,30"))
    assert week.conn.execute("SELECT count(*), count(born) FROM players").fetchone() == (3, 0)


def test_a_register_in_another_encoding_is_refused_and_no_name_is_mangled(week):
    with pytest.raises(ArenaError, match="row 2: a name is not UTF-8"):
        read(week, REGISTER.encode("cp1252"))
