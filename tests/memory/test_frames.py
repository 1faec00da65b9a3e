import pandas as pd

from memory.frames import add_new_rows, copy_frame, read_frame

TEXTS = ["", None, 'a "quote", a comma', "two\nlines", "\\.", "Díaz", "NaN", "'); DROP TABLE t; --"]


def test_any_text_and_every_bit_of_a_number_come_back_as_they_went_in(conn):
    conn.execute("CREATE TABLE t (n integer, words text, x float8)")
    sent = pd.DataFrame({"n": range(8), "words": TEXTS, "x": [n / 7 for n in range(8)]})
    copy_frame(conn, "t", sent)
    assert [words for (words,) in conn.execute("SELECT words FROM t ORDER BY n")] == TEXTS
    pd.testing.assert_frame_equal(
        read_frame(conn, "SELECT * FROM t ORDER BY n"), sent, check_dtype=False, check_exact=True
    )


def test_an_empty_result_keeps_its_types(conn):
    empty = read_frame(conn, "SELECT now() AS moment, current_date AS day, true AS flag WHERE %s", [False])
    assert empty.dtypes.astype(str).tolist() == ["datetime64[us, UTC]", "datetime64[us]", "bool"]


def test_rows_whose_key_is_there_are_left_alone(conn):
    conn.execute("CREATE TABLE t (n integer PRIMARY KEY, words text); INSERT INTO t VALUES (1, 'first')")
    assert add_new_rows(conn, "t", pd.DataFrame({"n": [1, 2], "words": ["second", "new"]})) == 1
    assert conn.execute("SELECT * FROM t ORDER BY n").fetchall() == [(1, "first"), (2, "new")]


def test_a_moment_keeps_its_zone_whatever_the_connections(conn):
    conn.execute("CREATE TABLE seen (at timestamptz); SET timezone = 'Asia/Tokyo'")
    at = pd.Series(pd.to_datetime(["2025-06-01 19:05:00.25", None])).dt.tz_localize("America/Chicago")
    copy_frame(conn, "seen", at.to_frame("at"))
    assert conn.execute("SELECT at FROM seen ORDER BY 1").fetchall() == [(at[0],), (None,)]
