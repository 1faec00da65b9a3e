import csv
import random
from dataclasses import replace

import pandas as pd
import pytest

from arena.errors import ArenaError
from arena.ingest.files.packing import File
from arena.ingest.files.tables import read_sheets

CELLS = [b"", b"1", b" a ", b"NA", "\xa0é".encode(), b"\\", b"#", b"'", b"\x0c", b"\x1c"] * 8 + [
    b"\xe9",
    b'"a,b"',
    b",",
]


def cells_or_refusal(sheet, start):
    try:
        return sheet.cells(start, 3)
    except ArenaError as error:
        return pd.DataFrame([str(error)])


def test_a_csv_that_is_read_at_once_gives_what_it_does_row_by_row():
    chance, quick = random.Random(0), 0
    for _ in range(300):
        separator, end = chance.choice([b",", b";", b"\t"]), chance.choice([b"\n", b"\r\n", b"\r", b"\r\r\n"])
        rows = [separator.join(chance.choices(CELLS, k=chance.choice([3] * 12 + [0, 0, 1]))) for _ in range(5)]
        data = chance.choice([b"", b"\xef\xbb\xbf"]) + end.join(rows) + end * chance.randrange(3)
        [sheet], start = read_sheets(File.of("any.csv", data)), chance.randrange(7)
        quick += bool(sheet.at_once(start, 3))
        by_row = replace(sheet, at_once=lambda start, width: None)
        assert cells_or_refusal(sheet, start).equals(cells_or_refusal(by_row, start)), (data, start)
    assert quick > 75


@pytest.mark.parametrize("rows_above", [20_000, 21_845, 30_000])
def test_a_cell_that_is_too_long_is_refused_wherever_it_stands(rows_above):
    [sheet] = read_sheets(File.of("long.csv", b"a,b,c\n" * rows_above + b"a,b," + b"c" * (csv.field_size_limit() + 1)))
    with pytest.raises(ArenaError, match=f"row {rows_above + 1}: .* a cell is too long"):
        sheet.cells(1, 3)


@pytest.mark.parametrize("end", [b"\n", b"\r", b"\r\n"])
def test_a_small_file_of_too_many_cells_is_refused_before_they_are_laid_out(end, monkeypatch):
    monkeypatch.delattr("pyarrow.csv.read_csv")
    [sheet] = read_sheets(File.of("wide.csv", b"a," * 499 + b"a" + end * 40_002))
    with pytest.raises(ArenaError, match="is past the limit of 20,000,000 cells"):
        sheet.cells(1, 500)
