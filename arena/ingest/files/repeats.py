"""Telling that an import repeats the last one: the same files, options and code, on facts that nobody has touched."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from pydantic import TypeAdapter

from arena.context import Arena
from arena.ingest.files.packing import MAX_FILE_BYTES, File
from arena.ingest.files.report import Report

REPORTS = TypeAdapter(list[Report])
# There is none while a game is ahead, as its prices are stamped with the moment of reading.
STATE = """
    SELECT md5(%(asked)s || string_agg(mark::text, '' ORDER BY mark)) FROM write_marks WHERE table_name <> 'predictions'
    HAVING NOT EXISTS (SELECT FROM games WHERE starts_at > %(now)s)"""


def request_digest(files: Sequence[File], *how: object) -> str:
    contents = [(file.name, hashlib.sha256(file.head(MAX_FILE_BYTES + 1)).hexdigest()) for file in files]
    return hashlib.sha256(repr((contents, how)).encode()).hexdigest()


def repeated(arena: Arena, asked: str) -> list[Report] | None:
    """The last import's reports, with nothing changed, if this is that import again."""
    query = f"SELECT frame FROM cache WHERE name = 'last import' AND inputs = ({STATE})"
    kept = arena.conn.execute(query, {"asked": asked, "now": arena.now()}).fetchone()
    return [replace(report, changed=0) for report in REPORTS.validate_json(kept[0])] if kept else None


def remember(arena: Arena, asked: str, reports: list[Report]) -> None:
    """Call it last in the import's transaction."""
    arena.conn.execute(
        f"""INSERT INTO cache SELECT 'last import', state, %(reports)b FROM ({STATE}) s (state)
            ON CONFLICT (name) DO UPDATE SET inputs = excluded.inputs, frame = excluded.frame""",
        {"asked": asked, "now": arena.now(), "reports": REPORTS.dump_json(reports)},
    )
