"""DataFrames to and from Postgres, in bulk."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import psycopg
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from psycopg import sql

Params = Sequence[Any] | Mapping[str, Any] | None

ARROW_TYPES = {
    "bool": pa.bool_(),
    "int2": pa.int16(),
    "int4": pa.int32(),
    "int8": pa.int64(),
    "float4": pa.float32(),
    "float8": pa.float64(),
    "numeric": pa.float64(),
    "date": pa.timestamp("us"),
    "timestamptz": pa.timestamp("us", "UTC"),
}


def read_frame(conn: psycopg.Connection[Any], query: str, params: Params = None) -> pd.DataFrame:
    """A SELECT's rows, typed by Postgres even when there are none.

    A date is a naive midnight and a moment is in UTC, both in microseconds. A whole number with nulls is a float.
    Any other type, arrays and JSON included, comes as its text.
    """
    with conn.cursor() as cursor:
        cursor.execute(f"SELECT * FROM ({query}\n) q WHERE false".encode(), params)
        types = {column.name: ARROW_TYPES.get(column.type_display, pa.string()) for column in cursor.description or []}
        text = bytearray()
        with cursor.copy(f"COPY ({query}\n) TO STDOUT (FORMAT csv, HEADER)".encode(), params) as copy:
            for block in copy:
                text += block
    table = pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(text)),
        pyarrow.csv.ReadOptions(use_threads=False),
        pyarrow.csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(
            column_types=types,
            null_values=[""],
            true_values=["t"],
            false_values=["f"],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    )
    return table.to_pandas(use_threads=False)


def copy_frame(conn: psycopg.Connection[Any], table: str, frame: pd.DataFrame) -> None:
    """Add the frame's rows to the columns of the same names. NaN, NaT and None are null."""
    text = io.BytesIO()
    rows = pa.Table.from_pandas(frame, preserve_index=False, nthreads=1)
    rows = pa.table(list(map(_quick_to_write, rows.columns)), rows.column_names)
    pyarrow.csv.write_csv(rows, text, pyarrow.csv.WriteOptions(include_header=False, batch_size=8192))
    statement = sql.SQL("COPY {} ({}) FROM STDIN (FORMAT csv)").format(
        sql.Identifier(table), sql.SQL(", ").join(map(sql.Identifier, frame.columns))
    )
    with conn.cursor() as cursor, cursor.copy(statement) as copy:
        copy.write(text.getbuffer())


def _quick_to_write(column: pa.ChunkedArray) -> pa.Array:
    """Arrow looks a moment's zone up for every row, and writes NULs for an empty chunk."""
    whole = column.combine_chunks()
    if not (pa.types.is_timestamp(whole.type) and whole.type.tz):
        return whole
    return pc.binary_join_element_wise(whole.cast(pa.timestamp(whole.type.unit)).cast(pa.string()), "Z", "")


def add_new_rows(conn: psycopg.Connection[Any], table: str, frame: pd.DataFrame) -> int:
    """As `copy_frame`, but a row whose key is there already is left out. Returns how many were added."""
    target, columns = sql.Identifier(table), sql.SQL(", ").join(map(sql.Identifier, frame.columns))
    with conn.transaction():
        conn.execute(sql.SQL("CREATE TEMP TABLE arriving AS SELECT {} FROM {} LIMIT 0").format(columns, target))
        copy_frame(conn, "arriving", frame)
        insert = sql.SQL("INSERT INTO {} ({}) SELECT * FROM arriving ON CONFLICT DO NOTHING").format(target, columns)
        added = conn.execute(insert).rowcount
        conn.execute("DROP TABLE arriving")
    return added
