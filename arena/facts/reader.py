"""The one way to read facts. Every function takes a moment, and gives nothing that became known after it."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Any

import pandas as pd

from arena.db.connection import Connection
from features.facts import BATTING_COUNTS, PITCHING_COUNTS, RESULT_COLUMNS, Facts
from memory.frames import read_frame

CHOSEN_GAMES = "(season = ANY(%(seasons)s::smallint[]) OR game_id = ANY(%(game_ids)s::text[]))"
GAME_COLUMNS = """game_id, season, game_date, game_number, starts_at, morning_at, late_at, home, away, park, is_night,
    is_postseason, scheduled_innings"""
LINE_COLUMNS = {
    "pitching_lines": ["game_id", "is_home", "sequence", "player", *PITCHING_COUNTS],
    "batting_lines": ["game_id", "is_home", "slot", "sequence", "player", *BATTING_COUNTS],
}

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
    query = f"""
        SELECT {GAME_COLUMNS}, CASE WHEN known THEN status ELSE 'scheduled' END AS status, {results},
               known AND is_shortened AS is_shortened
        FROM games, LATERAL (SELECT coalesce(least(status_seen_at, result_known_at) <= %(moment)s, true) AS known) k
        WHERE {CHOSEN_GAMES} ORDER BY game_date, starts_at, game_id"""
    return read_frame(conn, query, _chosen(moment, seasons, game_ids))


def read_quotes(
    conn: Connection,
    moment: datetime,
    *,
    seasons: Iterable[int] = (),
    game_ids: Iterable[str] = (),
    with_opens: bool = False,
) -> pd.DataFrame:
    """An archive's open has no time, so nobody can say that it was on offer. It is left out unless asked for."""
    query = f"""
        SELECT game_id, book, market, line, first_price, second_price, known_at, quoted_at, stamp, source,
               CASE WHEN stood_until > %(moment)s THEN %(moment)s ELSE stood_until END AS stood_until
        FROM quotes JOIN games USING (game_id) WHERE {CHOSEN_GAMES} AND known_at <= %(moment)s
            AND (stamp <> 'morning' OR %(with_opens)s)
        ORDER BY known_at, game_id, market, book"""
    return read_frame(conn, query, _chosen(moment, seasons, game_ids) | {"with_opens": with_opens})


def read_starters(
    conn: Connection, moment: datetime, *, seasons: Iterable[int] = (), game_ids: Iterable[str] = ()
) -> pd.DataFrame:
    """Each announcement of a starter, oldest first."""
    query = f"""
        SELECT game_id, is_home, coalesce(p.player, s.player) AS player, known_at
        FROM starters s JOIN games USING (game_id) LEFT JOIN players p ON p.retrosheet_id = s.player
        WHERE {CHOSEN_GAMES} AND known_at <= %(moment)s ORDER BY known_at, game_id, is_home"""
    return read_frame(conn, query, _chosen(moment, seasons, game_ids))


def read_facts(conn: Connection, seasons: Sequence[int], moment: datetime) -> Facts:
    """The seasons' facts, with each player under one id whichever source named him."""
    chosen = _chosen(moment, seasons, ())

    def before_games(table: str, columns: str) -> pd.DataFrame:
        query = f"""
            SELECT game_id, {columns}, known_at, stamp = 'late' AS is_observed
            FROM {table} JOIN games USING (game_id) WHERE {CHOSEN_GAMES} ORDER BY known_at, 1, 2"""
        return read_frame(conn, query, chosen)

    players = read_frame(conn, "SELECT player, name, born, retrosheet_id FROM players ORDER BY player")
    linked = players.dropna(subset="retrosheet_id")
    ids = dict(zip(linked["retrosheet_id"].tolist(), linked["player"].tolist(), strict=True))
    by_season = [_season_lines(conn, season) for season in sorted(seasons)]
    lines = {table: pd.concat([kept[table] for kept in by_season], ignore_index=True) for table in LINE_COLUMNS}
    for frame in lines.values():
        frame["player"] = _rewritten(frame["player"], lambda player: ids.get(player, player))
    lineups = before_games("lineups", "is_home, players")
    lineups["players"] = _rewritten(lineups["players"], lambda nine: " ".join(ids.get(p, p) for p in nine.split()))
    games = f"""
        SELECT {GAME_COLUMNS}, status, {", ".join(RESULT_COLUMNS)} FROM games WHERE {CHOSEN_GAMES}
        ORDER BY game_date, game_number, game_id"""
    rosters = """
        SELECT club, players, known_at FROM rosters WHERE extract(year FROM known_at) = ANY(%(seasons)s::smallint[])
        ORDER BY known_at, club"""
    weather = "temperature_c, wind_kph, wind_out_kph, rain_chance, roof_closed::int::real AS roof_closed"
    return Facts(
        games=read_frame(conn, games, chosen),
        pitching=lines["pitching_lines"],
        batting=lines["batting_lines"],
        starters=read_starters(conn, moment, seasons=seasons),
        lineups=lineups,
        weather=before_games("weather", weather),
        rosters=read_frame(conn, rosters, chosen),
        players=players.drop(columns="retrosheet_id"),
    ).as_of(moment)


def forget_box_scores() -> None:
    _kept_lines.clear()


def _chosen(moment: datetime, seasons: Iterable[int], game_ids: Iterable[str]) -> dict[str, Any]:
    return {"moment": moment, "seasons": [int(season) for season in seasons], "game_ids": list(game_ids)}


def _season_lines(conn: Connection, season: int) -> dict[str, pd.DataFrame]:
    [(digest,)] = conn.execute(
        "SELECT md5(coalesce(string_agg(game_id || box_digest, '' ORDER BY game_id), '')) FROM games WHERE season = %s",
        [season],
    )
    lines = _kept_lines.pop(digest, None) or {
        table: read_frame(
            conn,
            f"""SELECT {", ".join(columns)} FROM {table}
                WHERE game_id = ANY(ARRAY(SELECT game_id FROM games WHERE season = %s)) ORDER BY 1, 2, 3, 4""",
            [season],
        )
        for table, columns in LINE_COLUMNS.items()
    }
    _kept_lines[digest] = lines
    for oldest in list(_kept_lines)[:-SEASONS_KEPT]:
        _kept_lines.pop(oldest, None)
    return lines


def _rewritten(texts: pd.Series, rewrite: Callable[[str], str]) -> pd.Series:
    codes, distinct = texts.factorize()
    return pd.Series(pd.array([rewrite(text) for text in distinct.tolist()], dtype="str").take(codes), texts.index)
