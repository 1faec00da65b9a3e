"""The one way to read facts. Every function takes a moment, and gives nothing that became known after it."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from arena.db.connection import Connection
from arena.facts.kept import Kept, forget_kept, stored_frame
from features.facts import RESULT_COLUMNS, Facts, Table
from features.talent import forget_talent
from memory.frames import read_frame
from models.markets.offers import forget_judged
from models.markets.packed import PackedQuotes, Part, Quotes

CHOSEN_GAMES = "(season = ANY(%(seasons)s::smallint[]) OR games.game_id = ANY(%(game_ids)s::text[]))"
GAME_COLUMNS = """game_id, season, game_date, game_number, starts_at, morning_at, late_at, home, away, park, is_night,
    is_postseason, scheduled_innings"""
# What settlement reads of a line score. `innings_batted` are those in which both clubs came to bat.
LINE_SCORE_COLUMNS = {
    **{f"{side}_first_inning": f"{side}_by_inning[1]" for side in ("home", "away")},
    **{f"{side}_first_five": f"(SELECT sum(r) FROM unnest({side}_by_inning[:5]) r)" for side in ("home", "away")},
    "innings_batted": "least(cardinality(home_by_inning), cardinality(away_by_inning))",
}
PLAYERS = "SELECT player, name, born, retrosheet_id FROM players ORDER BY player"
CHOSEN_YEARS = "extract(year FROM known_at) = ANY(%(seasons)s::smallint[])"
# The games that are over, and from when.
PAST_GAMES = f"""
    SELECT {GAME_COLUMNS}, status, {", ".join(RESULT_COLUMNS)}, box_digest,
           coalesce(result_known_at, (game_date + 1 + time '10:00') AT TIME ZONE 'UTC') AS over_at
    FROM games WHERE status IN ('final', 'postponed', 'cancelled')"""
# Sums of hashes, so that no order matters.
SUMMED = "sum(hash_record_extended(t, 0))"
KNOWN_PLAYERS = "SELECT player, retrosheet_id, born FROM players WHERE retrosheet_id IS NOT NULL OR born IS NOT NULL"
# A game that the live run played is replayed at the moments at which it did.
LIVE_MOMENTS = "SELECT game_id, decision_window, predicted_at FROM predictions WHERE run = 'live'"
# Who started a game whose result is `known`, and what he did: null until its box score is in.
STARTERS_LINES = """
    SELECT max(id) FILTER (WHERE is_home) AS home_pitcher, max(id) FILTER (WHERE NOT is_home) AS away_pitcher,
           max(strikeouts) FILTER (WHERE is_home) AS home_pitcher_strikeouts,
           max(strikeouts) FILTER (WHERE NOT is_home) AS away_pitcher_strikeouts
    FROM pitching_lines l,
         coalesce((SELECT player FROM players WHERE retrosheet_id = l.player), l.player) id
    WHERE l.game_id = games.game_id AND sequence = 1 AND known"""

QUOTES_AT_ONCE = 250_000
# By when each result became known, so that one reading serves every moment. A ticket's quotes have no marks.
QUOTE_MARKS = f"""
    SELECT result_known_at, {SUMMED}
    FROM games g LEFT JOIN quote_marks m USING (game_id), LATERAL (SELECT g.game_id, m.mark) t,
         LATERAL (SELECT FROM quotes WHERE game_id = g.game_id LIMIT 1) priced
    WHERE season = %s AND result_known_at IS NOT NULL GROUP BY 1"""
QUOTED_DAYS = """
    SELECT string_agg(game_id, ' ') AS game_ids, sum(quotes)::bigint AS quotes, max(latest) AS latest
    FROM games g, LATERAL (SELECT count(*) AS quotes, max(greatest(known_at, stood_until)) AS latest
                           FROM quotes WHERE game_id = g.game_id) its
    WHERE season = %s AND quotes > 0 GROUP BY game_date ORDER BY game_date"""

# Box scores are most of what is read, and a past season's never change. They are kept under their content's digest.
SEASONS_KEPT = 6
_kept_lines: dict[str, dict[str, pd.DataFrame]] = {}


def read_games(
    conn: Connection, moment: datetime, *, seasons: Iterable[int] = (), game_ids: Iterable[str] = ()
) -> pd.DataFrame:
    """Games as a bettor sees them: a state or a score shows once a live source or history has made it known.

    That can be sooner than `result_known_at`, so this serves settlement and rails. Features use `read_facts`.
    """
    results = ", ".join(f"CASE WHEN known THEN {column} END AS {column}" for column in RESULT_COLUMNS)
    innings = ", ".join(f"{value} AS {column}" for column, value in LINE_SCORE_COLUMNS.items())
    query = f"""
        SELECT {GAME_COLUMNS}, CASE WHEN known THEN status ELSE 'scheduled' END AS status, {results},
               known AND is_shortened AS is_shortened, box.*, {innings}
        FROM games, LATERAL (SELECT coalesce(least(status_seen_at, result_known_at) <= %(moment)s, true) AS known) k,
             LATERAL ({STARTERS_LINES}) box
             LEFT JOIN LATERAL (SELECT away_by_inning, home_by_inning FROM line_scores
                                WHERE game_id = games.game_id AND known) s ON true
        WHERE {CHOSEN_GAMES} ORDER BY game_date, starts_at, game_id"""
    return read_frame(conn, query, _chosen(moment, seasons, game_ids))


def games_over(conn: Connection, season: int, after: datetime | None, moment: datetime) -> list[str]:
    """The season's games that came to count as finished or called off between the two moments."""
    query = f"""SELECT game_id FROM ({PAST_GAMES}) past
                WHERE season = %s AND over_at > coalesce(%s::timestamptz, '-infinity') AND over_at <= %s"""
    return [game_id for (game_id,) in conn.execute(query, [int(season), after, moment])]


def read_starts(conn: Connection, season: int) -> pd.Series:
    """Each game's first pitch, by its id. The schedule is known at every moment."""
    starts = read_frame(conn, "SELECT game_id, starts_at FROM games WHERE season = %s", [int(season)])
    return starts.set_index("game_id")["starts_at"]


def read_quotes(
    conn: Connection,
    moment: datetime,
    *,
    seasons: Iterable[int] = (),
    game_ids: Iterable[str] = (),
    with_opens: bool = False,
    last: timedelta | None = None,
) -> pd.DataFrame:
    """An archive's open has no time, so nobody can say that it was on offer. It is left out unless asked for.

    With `last`, so is any price that no longer stood so long before first pitch.
    """
    query = f"""
        SELECT game_id, book, market, subject, line, first_price, second_price, known_at, quoted_at, stamp, source,
               CASE WHEN stood_until > %(moment)s THEN %(moment)s ELSE stood_until END AS stood_until,
               first_size_cents, second_size_cents
        FROM quotes JOIN games USING (game_id) WHERE {CHOSEN_GAMES} AND known_at <= %(moment)s
            AND (stamp <> 'morning' OR %(with_opens)s)
            AND coalesce(coalesce(stood_until, known_at) >= starts_at - %(last)s::interval, true)
        ORDER BY known_at, game_id, market, book, subject"""
    return read_frame(conn, query, _chosen(moment, seasons, game_ids) | {"with_opens": with_opens, "last": last})


def read_many_quotes(
    conn: Connection,
    moment: datetime,
    *,
    seasons: Iterable[int] = (),
    game_ids: Iterable[str] = (),
    with_opens: bool = False,
) -> Quotes:
    """`read_quotes` in bounded memory. Where they are many they come packed, perhaps with more of the same seasons'."""
    chosen = _chosen(moment, seasons, game_ids)
    their_ids = f"ARRAY(SELECT game_id FROM games WHERE {CHOSEN_GAMES})"
    query = f"SELECT FROM quotes WHERE game_id = ANY({their_ids}) OFFSET {QUOTES_AT_ONCE} LIMIT 1"
    if not conn.execute(query, chosen, prepare=False).fetchall():
        return read_quotes(conn, with_opens=with_opens, **chosen)
    years = conn.execute(f"SELECT DISTINCT season FROM games WHERE {CHOSEN_GAMES} ORDER BY 1", chosen).fetchall()
    return PackedQuotes([part for (year,) in years for part in _packed_season(conn, year, moment, with_opens)])


def read_books(conn: Connection, moment: datetime) -> list[str]:
    """Every book that has had a price."""
    return [book for (book,) in conn.execute("SELECT DISTINCT book FROM quotes WHERE known_at <= %s", [moment])]


def read_starters(
    conn: Connection, moment: datetime, *, seasons: Iterable[int] = (), game_ids: Iterable[str] = ()
) -> pd.DataFrame:
    """Each announcement of a starter, oldest first."""
    query = f"""
        SELECT game_id, is_home, coalesce(p.player, s.player) AS player, known_at, coalesce(p.name, n.name) AS name
        FROM starters s JOIN games USING (game_id) LEFT JOIN players p ON p.retrosheet_id = s.player
             LEFT JOIN players n ON n.player = s.player
        WHERE {CHOSEN_GAMES} AND known_at <= %(moment)s ORDER BY known_at, game_id, is_home"""
    return read_frame(conn, query, _chosen(moment, seasons, game_ids))


def read_facts(conn: Connection, seasons: Sequence[int], moment: datetime) -> Facts:
    """The seasons' facts, with each player under one id whichever source named him."""
    kept, years = Kept(conn), tuple(sorted(seasons))
    players = kept.get("players", ["players"], lambda: read_frame(conn, PLAYERS))

    def read(name: str, table: Table) -> pd.DataFrame:
        if table.is_box_score:
            rows = pd.concat([_season_lines(conn, season)[name] for season in years], ignore_index=True)
        else:
            rows = _read_table(conn, table, years)
        linked = players.dropna(subset="retrosheet_id")
        for column in rows.columns.intersection(["player", "players"]):
            rows[column] = _rewritten(rows[column], linked["retrosheet_id"], linked["player"])
        return rows

    tables = {}
    for name, table in Facts.tables().items():
        read_from = ["games", "players"] + [table.stored_as] * (not table.is_box_score)
        tables[name] = kept.get((name, years), read_from, partial(read, name, table), slot=name)
    query = f"""
        SELECT {GAME_COLUMNS}, status, {", ".join(RESULT_COLUMNS)} FROM games WHERE {CHOSEN_GAMES}
        ORDER BY game_date, game_number, game_id"""
    games = kept.get(years, ["games"], lambda: read_frame(conn, query, _chosen(moment, years, ())), slot="games")
    return Facts(games, players.drop(columns="retrosheet_id"), **tables).as_of(moment)


def facts_state(conn: Connection, seasons: Iterable[int], moment: datetime) -> object:
    """Changes whenever anything changes that was known of the seasons' finished games at the moment."""
    by_game = f"SELECT season, over_at, {SUMMED} FROM {{}} t JOIN ({PAST_GAMES}) past USING (game_id) GROUP BY 1, 2"
    queries = {
        "games": f"SELECT season, over_at, {SUMMED} FROM ({PAST_GAMES}) t GROUP BY 1, 2",
        "predictions": by_game.format(f"({LIVE_MOMENTS})"),
    }
    for name, columns, is_box_score in Facts.tables().values():
        if "game_id" not in columns:
            queries[name] = f"SELECT extract(year FROM known_at)::int, known_at, {SUMMED} FROM {name} t GROUP BY 1, 2"
        elif not is_box_score:
            queries[name] = by_game.format(name)
    kept, years = Kept(conn), {int(season) for season in seasons}

    def rows(query: str, *tables: str) -> list[Any]:
        return kept.get(query, tables, partial(_rows, conn, query))

    # Summed by season and by when they became known, so that one pass over a table serves every question.
    return rows(f"SELECT {SUMMED} FROM ({KNOWN_PLAYERS}) t", "players"), [
        sum(int(total) for year, known_at, total in rows(query, "games", table) if year in years and known_at <= moment)
        for table, query in queries.items()
    ]


def quotes_states(conn: Connection, seasons: Iterable[int], moment: datetime) -> dict[int, object]:
    """For each of the seasons that has priced results at the moment, a value that changes with those prices."""
    kept, states = Kept(conn), dict[int, object]()
    for year in sorted(map(int, seasons)):
        marks = kept.get(("quote marks", year), ["games", "quotes"], partial(_rows, conn, QUOTE_MARKS, year))
        if known := [int(total) for known_at, total in marks if known_at <= moment]:
            states[year] = sum(known)
    return states


def forget_facts() -> None:
    """Give back the memory of all that was kept to save reading and working it out again."""
    _kept_lines.clear()
    forget_kept()
    forget_talent()
    forget_judged()


def _chosen(moment: datetime, seasons: Iterable[int], game_ids: Iterable[str]) -> dict[str, Any]:
    return {"moment": moment, "seasons": [int(season) for season in seasons], "game_ids": list(game_ids)}


def _packed_season(conn: Connection, season: int, moment: datetime, with_opens: bool) -> list[Part]:
    """A backtest asks for a season several times, and packed it takes a few bytes a quote to keep."""
    kept, tables = Kept(conn), ["games", "quotes"]
    days = kept.get(("quoted days", season), tables, lambda: read_frame(conn, QUOTED_DAYS, [season]))
    if days.empty:
        return []
    moment = min(moment, days["latest"].max())  # any later one gives the same

    def read() -> list[Part]:
        parts = days["game_ids"].str.split().groupby(days["quotes"].cumsum() // QUOTES_AT_ONCE).sum()
        return [Part.of(read_quotes(conn, moment, game_ids=ids, with_opens=with_opens)) for ids in parts]

    return kept.get((moment, with_opens), tables, read, slot=("packed quotes", season))


def _rows(conn: Connection, query: str, *params: object) -> list[Any]:
    return conn.execute(query, params).fetchall()


def _read_table(conn: Connection, table: Table, seasons: Iterable[int]) -> pd.DataFrame:
    games = "game_id = ANY(ARRAY(SELECT game_id FROM games WHERE season = ANY(%(seasons)s::smallint[])))"
    order = ["known_at"] * ("known_at" in table.columns) + ["1", "2", "3", "4"][: len(table.columns)]
    query = f"""SELECT {", ".join(table.columns)} FROM {table.stored_as}
                WHERE {games if "game_id" in table.columns else CHOSEN_YEARS} ORDER BY {", ".join(order)}"""
    return read_frame(conn, query, {"seasons": [int(season) for season in seasons]})


def _season_lines(conn: Connection, season: int) -> dict[str, pd.DataFrame]:
    [(digest,)] = conn.execute(
        "SELECT coalesce(md5(string_agg(game_id || box_digest, '' ORDER BY game_id)), '') FROM games WHERE season = %s",
        [season],
    )
    lines = _kept_lines.pop(digest, None) or {
        name: _stored_lines(conn, table, season, digest) for name, table in Facts.tables().items() if table.is_box_score
    }
    _kept_lines[digest] = lines
    for oldest in list(_kept_lines)[:-SEASONS_KEPT]:
        _kept_lines.pop(oldest, None)
    return lines


def _stored_lines(conn: Connection, table: Table, season: int, digest: str) -> pd.DataFrame:
    """Parquet is read in a fraction of the time that the rows take."""
    read = partial(_read_table, conn, table, [season])
    return stored_frame(conn, f"{table.stored_as} {season}", f"{digest} {table.columns}", read) if digest else read()


def _rewritten(texts: pd.Series, old_ids: pd.Series, new_ids: pd.Series) -> pd.Series:
    """Each text's ids, which have spaces between."""
    codes, distinct = texts.factorize()
    named = pc.split_pattern(pa.array(distinct.tolist(), pa.string()), " ")
    old, new = (pa.array(ids.to_numpy(object), pa.string()) for ids in (old_ids, new_ids))
    ids = pc.coalesce(new.take(pc.index_in(named.values, old)), named.values)
    rewritten = pd.array(pc.binary_join(pa.ListArray.from_arrays(named.offsets, ids), " "), dtype="str")
    return pd.Series(rewritten.take(codes, allow_fill=True), texts.index)
