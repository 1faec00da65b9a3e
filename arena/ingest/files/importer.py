"""`arena import`: tell what each file holds, then read them in the order that they need, all or nothing."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, partial
from pathlib import Path

from arena.context import Arena
from arena.errors import ArenaError
from arena.facts.box_scores import BoxScoreWriter
from arena.ingest.files import people, retrosheet_games, retrosheet_innings, retrosheet_lines
from arena.ingest.files.bets.columns import holds_bets
from arena.ingest.files.odds.reader import OddsOptions, import_odds, looks_like_odds
from arena.ingest.files.odds.schedule import FetchGames, Schedule
from arena.ingest.files.packing import File, is_clutter, unpack
from arena.ingest.files.props.columns import holds_props
from arena.ingest.files.props.reader import import_props
from arena.ingest.files.records import lock_stores, recorded
from arena.ingest.files.repeats import remember, repeated, request_digest
from arena.ingest.files.report import Report
from arena.ingest.files.tables import NotATable, Row, Sheet, has_headings, named_columns, read_sheets

# How each publisher's file is known, its reader and what it holds. Games come before their lines, and odds last.
PUBLISHED: list[tuple[Callable[[Row], bool], Callable[..., Report], str]] = [
    (has_headings(["key_mlbam", "key_retro"]), people.import_register, "players"),
    (has_headings(people.ALL_PLAYERS), people.import_all_players, "players"),
    (has_headings(["gid", "visteam", "hometeam"]), retrosheet_games.import_gameinfo, "games"),
    (retrosheet_games.is_game_log_row, retrosheet_games.import_game_log, "games"),
    (has_headings(["gid", "id", "p_seq"]), retrosheet_lines.import_pitching, "pitching lines"),
    (has_headings(["gid", "id", "b_seq"]), retrosheet_lines.import_batting, "batting lines"),
    (has_headings(["gid", "team", "inn1"]), retrosheet_innings.import_teamstats, "line scores"),
]
BOX_SCORES = ("pitching lines", "batting lines")
WHOLE_TABLES = [
    people.REGISTER,
    people.ALL_PLAYERS,
    retrosheet_games.GAMEINFO,
    ["gid", "id", *retrosheet_lines.PITCHING],
    ["gid", "id", *retrosheet_lines.BATTING],
    retrosheet_innings.TEAMSTATS,
]
ODDS_PLACE, NEWS_PLACE = len(PUBLISHED), len(PUBLISHED) + 1
NOT_OURS = "not Retrosheet's games or box scores, player ids, odds or news"


@dataclass(frozen=True)
class Reading:
    place: int  # in the order of reading
    holds: str
    read: Callable[[int], Report]  # given the import's number


def import_paths(
    arena: Arena,
    paths: Sequence[Path],
    options: OddsOptions,
    dry_run: bool = False,
    fetch: FetchGames | None = None,
    code: str = "",
) -> list[Report]:
    """Import files and folders. A named file must be one of ours; in a folder, others are passed over.

    `fetch` gets the games that an odds file needs. They are part of the import, and are undone with it. With a
    digest of the `code`, a repeat of the last import is not read again.
    """
    named, found = [], []
    for path in dict.fromkeys(paths):
        if path.is_dir():
            found += [
                File.at(p) for p in sorted(path.rglob("*")) if p.is_file() and not is_clutter(p.relative_to(path))
            ]
        elif path.is_file():
            named.append(File.at(path))
        else:
            raise ArenaError(f"There is no file or folder {path}.")
    request = partial(request_digest, [*named, *found], len(named), options, code)
    asked = request() if code and not dry_run else None
    if asked and (reports := repeated(arena, asked)):
        return reports
    fetched: list[date] = []

    def noted_fetch(day: date) -> str:
        assert fetch
        fetched.append(day)
        return fetch(day)

    with arena.conn.transaction(force_rollback=dry_run):
        track = partial(arena.reporter.track, description="Importing")
        reports = import_files(arena, named, options, found, track, noted_fetch if fetch else None)
        # A fetch may find more next time, and articles may be waiting to be embedded.
        if asked and not fetched and all(report.holds != "articles" for report in reports) and asked == request():
            remember(arena, asked, reports)
    if not dry_run:
        refresh_statistics(arena)
        if any(report.holds == "articles" for report in reports):
            _embed_articles(arena)
    return reports


def import_files(
    arena: Arena,
    named: Sequence[File],
    options: OddsOptions,
    found: Sequence[File] = (),
    track: Callable[[Sequence[Reading]], Iterable[Reading]] = iter,
    fetch: FetchGames | None = None,
) -> list[Report]:
    """Read the files into the database, in one transaction."""
    # Read once, and only after this import's own games are in.
    schedule = cache(partial(Schedule, arena.conn, fetch))
    writer = BoxScoreWriter(arena.conn)
    readings: list[Reading] = []
    passed_over: list[Report] = []
    for file in [*named, *found]:
        ours, others = _sort_out(arena, file, options, schedule, writer, is_named=file in named)
        readings += ours
        passed_over += others
    if not readings:
        raise ArenaError(f"Nothing to import: what is there is {NOT_OURS}.")
    with arena.conn.transaction():
        lock_stores(arena.conn)
        # Tables that fill within this transaction have no statistics, and each file's queries would read them whole.
        arena.conn.execute("SET LOCAL enable_seqscan = off")
        reports = []
        for reading in track(sorted(readings, key=lambda reading: reading.place)):
            if reading.holds not in BOX_SCORES:
                writer.finish()
            reports.append(recorded(arena, reading.holds, reading.read))
        writer.finish()
        if not any(report.matched for report in reports):
            cause = "it has no rows to use" if reports[0].holds else reports[0].notes[0].rstrip(".")
            commonest = max(reports[0].set_aside, key=lambda aside: aside.count, default=cause)
            raise ArenaError(f"Nothing could be imported from {reports[0].file}: {commonest}.")
    return reports + passed_over


def refresh_statistics(arena: Arena) -> None:
    """The planner would take freshly filled tables for empty ones until autovacuum came round."""
    arena.conn.execute("ANALYZE games, players, pitching_lines, batting_lines, starters, lineups, weather, quotes")


def _sort_out(
    arena: Arena,
    packed: File,
    options: OddsOptions,
    schedule: Callable[[], Schedule],
    writer: BoxScoreWriter,
    is_named: bool,
) -> tuple[list[Reading], list[Report]]:
    """A reading for each table or list of articles in the file, and a report of each part that is passed over."""

    def odds(sheet: Sheet, reader: Callable[..., Report] = import_odds) -> Reading:
        def read(number: int) -> Report:
            try:
                return reader(arena, sheet, schedule(), options, number)
            except NotATable as error:
                if is_named and len(readings) <= 1:
                    raise
                return Report(
                    sheet.name, "", notes=[f"passed over: {str(error).removeprefix(sheet.name).lstrip(': ')}"]
                )

        return Reading(ODDS_PLACE, "prices", read)

    readings: list[Reading] = []
    strangers, refusal = [], None
    others: list[Report] = []
    for file in unpack(packed):
        if _holds_articles(file):
            readings.append(Reading(NEWS_PLACE, "articles", _unnumbered(partial(_import_articles, arena, file))))
            continue
        try:
            sheets = read_sheets(file)
        except NotATable as error:
            sheets, refusal = [], error
        if not sheets:
            others.append(Report(file.name, "", notes=["passed over: not a table in UTF-8 CSV or xlsx"]))
        for sheet in sheets:
            if published := next(_published(writer, sheet), None):
                readings.append(published)
            elif sheet.find(holds_bets) is not None:
                advice = "a record of bets, which `arena bets import FILE --as NAME` reads"
                if is_named:
                    raise ArenaError(f"{sheet.name} is {advice}.")
                others.append(Report(sheet.name, "", notes=[f"passed over: {advice}"]))
            elif holds_props(sheet, options.renames):
                readings.append(odds(sheet, import_props))
            elif sheet.find(_is_other_retrosheet_header) is None and looks_like_odds(sheet, options):
                readings.append(odds(sheet))
            else:
                strangers.append(sheet)
                others.append(Report(sheet.name, "", notes=[f"passed over: {NOT_OURS}"]))
    if is_named and not readings:
        tables = [sheet for sheet in strangers if any(len(row) >= 3 for row in sheet.head)]
        if not tables:
            raise refusal or ArenaError(f"{packed.name} is {NOT_OURS}: it holds no table.")
        for sheet in tables:
            _name_lacking_columns(sheet)
        # Somebody meant this file to be read, and the odds reader can say which columns it lacks.
        return [odds(max(tables, key=lambda sheet: sum(map(len, sheet.head))))], []
    return readings, others


def _published(writer: BoxScoreWriter, sheet: Sheet) -> Iterator[Reading]:
    for place, (is_its_row, read, holds) in enumerate(PUBLISHED):
        if sheet.find(is_its_row) is not None:
            yield Reading(
                place, holds, _unnumbered(partial(read, writer if holds in BOX_SCORES else writer.conn, sheet))
            )


def _unnumbered(read: Callable[[], Report]) -> Callable[[int], Report]:
    return lambda _: read()


def _name_lacking_columns(sheet: Sheet) -> None:
    """A publisher's table that has lost a column by which it is known would be asked for its odds."""
    for headings in WHOLE_TABLES:
        if any(len(set(headings) & set(row)) > len(headings) / 2 for row in sheet.head):
            named_columns(sheet, headings)


def _is_other_retrosheet_header(row: Row) -> bool:
    """Its plays have a date, sides and a column called `line`, which is a line drive."""
    return "gid" in row and ("event" in row or "stattype" in row)


def _holds_articles(file: File) -> bool:
    first_line = file.head(64_000).removeprefix(b"\xef\xbb\xbf").lstrip().partition(b"\n")[0]
    is_named_so = bool({".jsonl", ".ndjson"} & set(Path(file.name.casefold()).suffixes))
    return is_named_so or (first_line.startswith(b"{") and b'"title"' in first_line.lower())


def _import_articles(arena: Arena, file: File) -> Report:
    # The news desk brings the embedding runtime with it, which an import of history has no use for.
    from arena.ingest.articles import import_articles

    def stored() -> int:
        return arena.conn.execute("SELECT count(*) FROM articles").fetchall()[0][0]

    before = stored()
    count, summary = import_articles(arena, file.read(), file.name)
    return Report(file.name, "articles", count, stored() - before, [summary])


def _embed_articles(arena: Arena) -> None:
    """After the commit, as it is slow and can be picked up later."""
    from arena.ingest.articles import embed_articles

    if lack := embed_articles(arena):
        arena.reporter.say(lack.strip())
