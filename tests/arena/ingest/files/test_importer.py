import gzip
import io
import json
import re
import zipfile

import openpyxl
import pytest

from arena.errors import ArenaError
from arena.ingest.files import importer
from arena.ingest.files.importer import import_paths
from arena.ingest.files.odds.reader import OddsOptions
from tests.arena.ingest.files.samples import BATTING, GAMEINFO, ODDS, PITCHING, REGISTER, everything, read

PLAYS = "gid,event,date,batteam,vis_home,score_v,score_h,line\nCHN201904050,S7,20190405,SLN,0,0,0,1\n"


@pytest.fixture
def folder(tmp_path):
    """Named so that the alphabet is the wrong order to read them in."""
    files = {"a.csv": ODDS, "b.csv": BATTING, "c.csv": PITCHING, "d.csv": GAMEINFO, "e.csv": REGISTER}
    files |= {"plays.csv": PLAYS, "parks.csv": "PARKID,NAME,CITY\nCHI11,Wrigley,Chicago\n", "photo.png": "\x89PNG\0\0"}
    for name, content in files.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    return tmp_path


def test_a_folder_is_read_in_the_order_it_needs_and_strangers_are_passed_over(arena, folder):
    reports = import_paths(arena, [folder], OddsOptions())
    assert [(report.holds, report.matched) for report in reports] == [
        ("players", 3),
        ("games", 7),
        ("pitching lines", 5),
        ("batting lines", 19),
        ("prices", 2),
        *[("", 0)] * 3,
    ]


def test_a_second_import_changes_nothing(arena, folder):
    import_paths(arena, [folder], OddsOptions())
    before = everything(arena.conn)
    assert sum(report.changed for report in import_paths(arena, [folder], OddsOptions())) == 0
    assert everything(arena.conn) == before


def test_the_last_import_is_read_again_only_if_a_file_an_option_the_code_or_a_fact_has_changed(
    arena, folder, monkeypatch
):
    def is_read(options=None, code="one"):
        readings.clear()
        said.append(import_paths(arena, [folder], options or OddsOptions(), code=code))
        return bool(readings)

    said, readings, real = [], [], importer.import_files
    monkeypatch.setattr(importer, "import_files", lambda *arguments: readings.append(1) or real(*arguments))
    assert [is_read(), is_read(), is_read(code="two"), is_read()] == [True, False, True, True]
    assert said[1] == said[2]
    arena.conn.execute("DELETE FROM quotes")
    assert is_read() and arena.conn.execute("SELECT FROM quotes").rowcount
    (folder / "a.csv").write_text(ODDS + "\n")
    assert [is_read(), is_read(), is_read(OddsOptions(book="pinnacle"))] == [True, False, True]


def test_a_file_whose_name_is_not_utf_8_is_read_and_remembered(arena, tmp_path):
    (tmp_path / "r\udce9sultats.csv").write_text(GAMEINFO)
    for changed in (7, 0):
        [report] = import_paths(arena, [tmp_path], OddsOptions(), code="one")
        assert (report.file, report.changed) == (f"{tmp_path}/r\ufffdsultats.csv", changed)


def test_a_failed_import_leaves_nothing_behind(arena, folder):
    (folder / "f.csv").write_text(ODDS + '2019-04-06,"LAD,SF,100,-125\n')
    with pytest.raises(ArenaError, match=r"f\.csv, row 4: a quotation mark"):
        import_paths(arena, [folder], OddsOptions())
    assert not any(everything(arena.conn).values())


def test_odds_for_a_season_that_is_not_loaded_do_not_stop_the_other_files(arena, folder):
    (folder / "a.csv").write_text(ODDS.replace("2019", "2026"))
    [odds] = [report for report in import_paths(arena, [folder], OddsOptions()) if report.holds == "prices"]
    assert "arena fetch --seasons 2026" in str(odds.set_aside[0])


def test_a_dry_run_shows_what_it_understood_and_stores_nothing(cli, conn, folder):
    done = cli("import", folder / "a.csv", folder / "d.csv", "--dry-run", "--json")
    odds = json.loads(done.stdout)[1]
    example = "row 2 is 2019-04-05-STL-CHC-1, moneyline: home at −160, away at +150"
    assert (odds["holds"], odds["matched"]) == ("prices", 2)
    assert {"Home ML: home moneyline price", "prices are American", example} <= set(odds["remarks"].splitlines())
    assert not any(everything(conn).values())


def test_the_command_fails_in_one_line(cli, tmp_path):
    done = cli("import", tmp_path / "nowhere.csv")
    assert (done.returncode, done.stderr) == (1, f"There is no file or folder {tmp_path / 'nowhere.csv'}.\n")


def test_json_lines_go_to_the_news_desk(week):
    article = {"title": "Cubs' José Peña: Scratched", "summary": "Sore wrist.", "published": "2019-04-05T12:00:00Z"}
    assert read(week, gzip.compress(json.dumps(article).encode()), "news.gz").holds == "articles"
    assert week.conn.execute("SELECT title FROM articles").fetchall() == [(article["title"],)]


def zipped(names):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in names:
            archive.writestr(name, "")
    return packed.getvalue()


def with_a_cell_in_the_far_corner():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["XFD1048576"] = "Date", "oops"
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ODDS + "\n" * 500_000, "limit of 500,000 rows"),
        (lambda: gzip.compress(ODDS.encode()) + gzip.compress(b"x,\n" * 400_000) * 90, "limit of 100 MB"),
        (lambda: zipped(map(str, range(1001))), "limit of 1,000 files"),
        (with_a_cell_in_the_far_corner, "500 columns and 20,000,000 cells"),
        (lambda: gzip.compress(ODDS.encode())[:-12], "damaged or cut short"),
        (lambda: ODDS.encode("utf-16"), "Save it as CSV UTF-8"),
        (lambda: ODDS + "2019-04-06,LAD,SF,2,05,1,85", "row 4: it has 7 cells where 5 are expected"),
        (lambda: ODDS.splitlines()[0], "a header and no rows"),
        (lambda: GAMEINFO.replace("visteam", "guests"), "has no column visteam"),
        (lambda: "last,first,bat,throw\nOld,Otto,L,L", "has no column id"),
        (lambda: PITCHING.replace(",value,", ",guess,"), "'guess'.: an unknown stattype"),
        (lambda: "", "holds no table"),
    ],
)
def test_a_file_past_a_limit_or_broken_is_refused_by_name(week, make, message):
    with pytest.raises(ArenaError, match=message):
        read(week, make())


def test_articles_are_counted_by_item_however_many_lines_they_take(week):
    assert read(week, '[\n{\n"title": "Cubs win"\n},\n{\n"title": "Reds lose"\n}\n]', "news.jsonl").matched == 2


def test_many_files_are_reported_by_kind_with_what_was_set_aside_summed(cli, folder):
    for name in ("f.csv", "g.csv"):
        (folder / name).write_text(ODDS + "2019-04-06,LAD,SF,0,0\n")
    shown = cli("import", folder).stdout
    assert re.search(r"3 files +prices +6 +2 +a\.csv: prices 2 of 2019's 7", shown)
    assert re.findall(r"\d+ prices? set aside.*?impossible", shown) == ["2 prices set aside: impossible"]
