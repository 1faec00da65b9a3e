"""The one way to read facts. Every function takes a moment, and gives nothing that became known after it."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any

import pandas as pd

from arena.db.connection import Connection
from features.facts import RESULT_COLUMNS, Facts, Table
from memory.frames import read_frame

CHOSEN_GAMES = "(season = ANY(%(seasons)s::smallint[]) OR game_id = ANY(%(game_ids)s::text[]))"
GAME_COLUMNS = """game_id, season, game_date, game_number, starts_at, morning_at, late_at, home, away, park, is_night,
    is_postseason, scheduled_innings"""
# What settlement reads of a line score. `innings_batted` are those in which both clubs came to bat.
LINE_SCORE_COLUMNS = {
    **{f"{side}_first_inning": f"{side}_by_inning[1]" for side in ("home", "away")},
    **{f"{side}_first_five": f"(SELECT sum(r) FROM unnest({side}_by_inning[:5]) r)" for side in ("home", "away")},
    "innings_batted": "least(cardinality(home_by_inning), cardinality(away_by_inning))",
}
CHOSEN_YEARS = "extract(year FROM known_at) = ANY(%(seasons)s::smallint[])"
# The games that were over by the moment, with what was known of them.
PAST_GAMES = f"""
    SELECT {GAME_COLUMNS}, status, {", ".join(RESULT_COLUMNS)}, box_digest FROM games
    WHERE {CHOSEN_GAMES} AND status IN ('final', 'postponed', 'cancelled')
        AND coalesce(result_known_at, (game_date + 1 + time '10:00') AT TIME ZONE 'UTC') <= %(moment)s"""
# Who started a game whose result is `known`, and what he did: null until its box score is in.
STARTERS_LINES = """
    SELECT max(id) FILTER (WHERE is_home) AS home_pitcher, max(id) FILTER (WHERE NOT is_home) AS away_pitcher,
           max(strikeouts) FILTER (WHERE is_home) AS home_pitcher_strikeouts,
           max(strikeouts) FILTER (WHERE NOT is_home) AS away_pitcher_strikeouts
    FROM pitching_lines l,
         coalesce((SELECT player FROM players WHERE retrosheet_id = l.player), l.player) id
    WHERE l.game_id = games.game_id AND sequence = 1 AND known"""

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
    chosen = _chosen(moment, seasons, ())
    players = read_frame(conn, "SELECT player, name, born, retrosheet_id FROM players ORDER BY player")
    linked = players.dropna(subset="retrosheet_id")
    ids = dict(zip(linked["retrosheet_id"].tolist(), linked["player"].tolist(), strict=True))
    by_season = [_season_lines(conn, season) for season in sorted(seasons)]
    tables = {
        name: pd.concat([lines[name] for lines in by_season], ignore_index=True)
        if table.is_box_score
        else _read_table(conn, table, seasons)
        for name, table in Facts.tables().items()
    }
    for rows in tables.values():
        for column in rows.columns.intersection(["player", "players"]):
            rows[column] = _rewritten(rows[column], lambda named: " ".join(ids.get(p, p) for p in named.split()))
    games = f"""
        SELECT {GAME_COLUMNS}, status, {", ".join(RESULT_COLUMNS)} FROM games WHERE {CHOSEN_GAMES}
        ORDER BY game_date, game_number, game_id"""
    return Facts(read_frame(conn, games, chosen), players.drop(columns="retrosheet_id"), **tables).as_of(moment)


def facts_state(conn: Connection, seasons: Iterable[int], moment: datetime) -> object:
    """Changes whenever anything changes that was known of the seasons' finished games at the moment."""
    sources = [
        "past",
        "(SELECT player, retrosheet_id, born FROM players WHERE retrosheet_id IS NOT NULL OR born IS NOT NULL)",
        # A game that the live run played is replayed at the moments at which it did.
        "(SELECT game_id, decision_window, predicted_at FROM predictions JOIN past USING (game_id) WHERE run = 'live')",
    ]
    for name, columns, is_box_score in Facts.tables().values():
        if "game_id" not in columns:
            sources.append(f"(SELECT * FROM {name} WHERE known_at <= %(moment)s AND {CHOSEN_YEARS})")
        elif not is_box_score:
            sources.append(f"(SELECT {name}.* FROM {name} JOIN past USING (game_id))")
    # Sums of hashes, so that no order matters.
    sums = ", ".join(f"(SELECT sum(hash_record_extended(t, 0)) FROM {source} t)" for source in sources)
    return conn.execute(f"WITH past AS ({PAST_GAMES}) SELECT {sums}", _chosen(moment, seasons, ())).fetchall()


def quotes_states(conn: Connection, seasons: Iterable[int], moment: datetime) -> dict[int, object]:
    """For each of the seasons that has priced results at the moment, a value that changes with those prices."""
    query = f"""SELECT season, sum(hash_record_extended(q, 0)) FROM quotes q JOIN games USING (game_id)
                WHERE {CHOSEN_GAMES} AND result_known_at <= %(moment)s GROUP BY season ORDER BY season"""
    return dict(conn.execute(query, _chosen(moment, seasons, ())).fetchall())


def forget_box_scores() -> None:
    _kept_lines.clear()


def _chosen(moment: datetime, seasons: Iterable[int], game_ids: Iterable[str]) -> dict[str, Any]:
    return {"moment": moment, "seasons": [int(season) for season in seasons], "game_ids": list(game_ids)}


def _read_table(conn: Connection, table: Table, seasons: Iterable[int]) -> pd.DataFrame:
    games = "game_id = ANY(ARRAY(SELECT game_id FROM games WHERE season = ANY(%(seasons)s::smallint[])))"
    order = ["known_at"] * ("known_at" in table.columns) + ["1", "2", "3", "4"][: len(table.columns)]
    query = f"""SELECT {", ".join(table.columns)} FROM {table.stored_as}
                WHERE {games if "game_id" in table.columns else CHOSEN_YEARS} ORDER BY {", ".join(order)}"""
    return read_frame(conn, query, {"seasons": [int(season) for season in seasons]})


def _season_lines(conn: Connection, season: int) -> dict[str, pd.DataFrame]:
    [(digest,)] = conn.execute(
        "SELECT md5(coalesce(string_agg(game_id || box_digest, '' ORDER BY game_id), '')) FROM games WHERE season = %s",
        [season],
    )
    lines = _kept_lines.pop(digest, None) or {
        name: _read_table(conn, table, [season]) for name, table in Facts.tables().items() if table.is_box_score
    }
    _kept_lines[digest] = lines
    for oldest in list(_kept_lines)[:-SEASONS_KEPT]:
        _kept_lines.pop(oldest, None)
    return lines


def _rewritten(texts: pd.Series, rewrite: Callable[[str], str]) -> pd.Series:
    codes, distinct = texts.factorize()
    rewritten = pd.array([rewrite(text) for text in distinct.tolist()], dtype="str")
    return pd.Series(rewritten.take(codes, allow_fill=True), texts.index)
