"""The publishers' files. Each goes through the same readers as `arena import`, and is stored whole or not at all."""

from dataclasses import dataclass

from arena.context import Arena
from arena.errors import ArenaError, SourceError
from arena.ingest.files.importer import import_files
from arena.ingest.files.odds.reader import OddsOptions
from arena.ingest.files.packing import MAX_FILE_BYTES, File
from arena.ingest.files.report import Report
from arena.ingest.sources import web
from arena.ingest.sources.lookups import note_lookup
from arena.ingest.sources.replies import note_failure

RETROSHEET, REGISTER, ODDS_ARCHIVE = "Retrosheet", "Chadwick register", "Odds archive"
ARCHIVE_SEASONS = range(2010, 2022)
DOWNLOAD_SECONDS = 300


@dataclass(frozen=True)
class Download:
    source: str
    folder: str
    name: str

    @property
    def address(self) -> str:
        return f"{self.folder.rstrip('/')}/{self.name}"

    @property
    def subject(self) -> str:
        return f"download {self.name}"


def retrosheet_season(arena: Arena, season: int) -> Download:
    folder = f"{arena.settings.arena_retrosheet_url.rstrip('/')}/downloads/{season}"
    return Download(RETROSHEET, folder, f"{season}csvs.zip")


def register_parts(arena: Arena) -> list[Download]:
    return [Download(REGISTER, arena.settings.arena_register_url, f"people-{part:x}.csv") for part in range(16)]


def archive_season(arena: Arena, season: int) -> Download:
    return Download(ODDS_ARCHIVE, arena.settings.arena_odds_archive_url, f"mlb-odds-{season}.xlsx")


def download(arena: Arena, wanted: Download) -> list[Report] | None:
    """Fetch and import one file, and remember having asked. None if its host has no such file."""
    reply = web.get(
        arena,
        wanted.source,
        wanted.address,
        max_bytes=MAX_FILE_BYTES,
        keep=False,
        seconds=DOWNLOAD_SECONDS,
        is_live=False,
    )
    if reply.status == 404:
        note_lookup(arena, wanted.subject, found=False)
        return None
    try:
        with arena.conn.transaction():
            reports = import_files(arena, [], OddsOptions(), [File.of(wanted.name, reply.body)])
            note_lookup(arena, wanted.subject, found=True)
    except ArenaError as error:
        raise note_failure(arena, SourceError(wanted.source, f"its {wanted.name} can't be used. {error}")) from None
    return reports
