"""Putting a simulated league into a database, through the doors that real facts come in by."""

from datetime import datetime

import pandas as pd

from arena.db.connection import Connection
from arena.demo.league import League
from arena.facts.box_scores import store_box_scores
from arena.facts.games import store_games
from arena.facts.line_scores import store_line_scores
from arena.facts.players import store_players
from arena.facts.pregame import store_starters, store_weather
from arena.facts.quotes import store_quotes
from models.arrays import among


def store_league(conn: Connection, league: League, moment: datetime) -> None:
    """Store what was known at the moment, but for the news. Later games are only scheduled; call again to move on."""
    is_over = league.games["result_known_at"] <= moment
    games = league.games.assign(
        status=league.games["status"].where(is_over, "scheduled"),
        # A rainout has no result, so without this it would read as known from the start.
        status_seen_at=league.games["result_known_at"].where(is_over & (league.games["status"] == "postponed")),
        **{name: league.games[name].where(is_over) for name in ("home_runs", "away_runs", "innings", "ended_on")},
    )
    over = games.loc[is_over, "game_id"]

    def known(facts: pd.DataFrame) -> pd.DataFrame:
        return facts[facts["known_at"] <= moment]

    with conn.transaction():
        store_players(conn, league.players)
        store_games(conn, games)
        store_line_scores(conn, league.line_scores)
        store_starters(conn, known(league.starters))
        store_weather(conn, known(league.weather))
        store_quotes(conn, known(league.quotes))
        store_box_scores(conn, *(lines[among(lines["game_id"], over)] for lines in (league.pitching, league.batting)))
    conn.execute("ANALYZE games, starters, lineups, weather, quotes, pitching_lines, batting_lines")
