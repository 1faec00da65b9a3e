"""Any input gives a result or a clear error."""

import gzip
import os
import random
import re
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.errors import ArenaError
from arena.ingest.files.cells import number
from arena.ingest.files.dates import DAY_FIRST, MONTH_FIRST, ORDERS, read_clock, read_day
from arena.ingest.files.odds.headings import read_heading
from tests.arena.ingest.files import samples

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "8"))
TEXTS = {
    "gameinfo": samples.GAMEINFO,
    "pitching": samples.PITCHING,
    "batting": samples.BATTING,
    "register": samples.REGISTER,
    "game log": samples.game_log_line("20210501", "1", "BOS", "NYA", (2, 3), (18, 21), completion="20210803") * 2,
    "per game": samples.ODDS,
    "archive": "\n".join(",".join("" if cell is None else str(cell) for cell in row) for row in samples.ARCHIVE),
    "per outcome": "start,matchup,book,market,side,price,line,timestamp,status,game type\n"
    + "".join(
        f"2019-04-05T18:20Z,STL @ CHC,dk,{bet},2019-04-05T12:00Z,Final,R\n"
        for bet in ("h2h,Cubs,1.6,", "h2h,STL,2.5,", "totals,over,2,9", "totals,under,1.8,9")
    ),
    "with opponent": "date,team,opp,h/a,score,opp score,ml,spread,spread odds\n"
    "4/13/19,TB,TOR,H,9,8,-160,-1.5,120\n4/13/19,TOR,TB,A,8,9,150,1.5,-140",
    "in tiers": ",,Moneyline,,Run line,,Total,\nMatch,Book,1,2,Away,Home,Over,Under\nApr 13 2019\n"
    "Rays (9-4) - Jays,dk,-160,150,+1.5 (-140),-1.5 (+120),o9 100,u9 -125\n,fd,-160,150,,,,",
    "split date": "year,month,day,team 1,team 2,pick,odds\n2019,4,13,TB,TOR,Rays -1.5,120\n,,,TB,TOR,TOR +1.5,-140",
}
ODD_CELLS = ["", " ", "0", "-1", "1e999", "nan", "9" * 30, "½", "²", "٣", "1/0", "13/13/13", "0001-01-01", '"', "\0"]
ODD_CELLS += ["25:61", "2019-03-10 02:30", "9999-12-31T23:59-23:59", "=1+1", "'; --", "Chicago", "Date", "\\", "🙂"]


def mangle(text, chance):
    rows = [line.split(",") for line in text.splitlines()]
    for _ in range(chance.randint(1, 3)):
        row = chance.choice(rows)
        column, odd = chance.randrange(len(row) or 1), chance.choice([*ODD_CELLS, *chance.choice(rows)])
        match chance.randrange(7):
            case 0:
                rows = [each[:column] + each[column + 1 :] for each in rows]
            case 1:
                rows = rows[:1] + [[*each[:column], odd, *each[column + 1 :]] for each in rows[1:]]
            case 2:
                rows.insert(chance.randrange(len(rows) + 1), list(row))
            case 3:
                rows = rows[: chance.randint(1, len(rows))]
            case _:
                row[column : column + 1] = [odd]
    return "\n".join(map(",".join, rows)).encode()


def damage(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 4)):
        data[chance.randrange(len(data))] = chance.randrange(256)
    return bytes(data[: chance.choice([len(data), len(data), chance.randrange(len(data))])])


def assert_result_or_clear_error(arena, content):
    with arena.conn.transaction(force_rollback=True):
        try:
            assert samples.read(arena, content, "sample").matched > 0
        except ArenaError as error:
            assert re.fullmatch(r".*sample.*\.", str(error)), content


@pytest.mark.parametrize("layout", TEXTS)
def test_a_mangled_table_gives_a_result_or_a_clear_error(week, layout):
    assert samples.read(week, TEXTS[layout]).matched
    for seed in range(ROUNDS):
        assert_result_or_clear_error(week, mangle(TEXTS[layout], random.Random(f"{layout}{seed}")))


@pytest.mark.parametrize("packing", ["xlsx", "gzip", "plain"])
def test_damaged_bytes_give_a_result_or_a_clear_error(week, packing):
    plain = samples.ODDS.encode()
    data = {"xlsx": samples.workbook(Odds=samples.ARCHIVE), "gzip": gzip.compress(plain), "plain": plain}[packing]
    for seed in range(ROUNDS):
        assert_result_or_clear_error(week, damage(data, random.Random(seed)))


@given(st.dates(date(2000, 1, 1), date(2068, 12, 31)))
def test_a_date_reads_back_from_each_usual_spelling(day):
    for spelling in ("%Y-%m-%d", "%Y%m%d", "%m/%d/%Y", "%m/%d/%y", "%b %d, %Y", "%A %d %B %Y", "%d-%b-%y 7:05 PM"):
        assert read_day(day.strftime(spelling), MONTH_FIRST) == day
    assert read_day(day.strftime("%d.%m.%Y"), DAY_FIRST) == day


@given(st.text() | st.text("0123456789:/-.+ TZapm½²"))
def test_no_cell_breaks_a_cell_reader(text):
    clock, heading = read_clock(text), read_heading(text)
    assert all(day is None or 1901 <= day.year <= 2100 for day in (read_day(text, order, 2019) for order in ORDERS))
    assert abs(number(text)) != float("inf")
    assert (clock is None or clock.hour < 24) and (heading is None or str(heading))
