"""A Tuesday with two games, whose clubs all played on Monday."""

from datetime import timedelta

import pandas as pd

from arena.facts.reader import read_facts
from tests.news.notes import NOON

CUBS, METS = "2026-05-05-CIN-CHC-1", "2026-05-05-PHI-NYM-1"
FIRST_PITCH = NOON + timedelta(hours=7)


def add_game(conn, game_id, score=None):
    day, (away, home, _) = game_id[:10], game_id[11:].split("-")
    conn.execute(
        """INSERT INTO games (game_id, season, game_date, game_number, starts_at, home, away, is_night, status,
                              home_runs, away_runs, ended_on)
           VALUES (%s, 2026, %s, 1, %s, %s, %s, true, %s, %s, %s, %s)""",
        [
            game_id,
            day,
            f"{day}T23:00Z",
            home,
            away,
            "final" if score else "scheduled",
            *(score or (None, None)),
            score and day,
        ],
    )


def schedule(conn):
    for game_id in (CUBS, METS):
        add_game(conn, game_id)
        add_game(conn, game_id.replace("05-05", "05-04"), (3, 2))


def decision_round(arena, hours=0, window="morning"):
    """The turns and the facts of both games, so many hours after noon."""
    moment = NOON + timedelta(hours=hours)
    turns = pd.DataFrame({"game_id": [CUBS, METS], "home": ["CHC", "NYM"], "away": ["CIN", "PHI"]}, index=[7, 3])
    turns = turns.assign(window=window, moment=moment, starts_at=FIRST_PITCH, scheduled_innings=9)
    turns = turns.assign(game_date=pd.Timestamp("2026-05-05"), starter_changed_at=pd.NaT)
    return turns.assign(home_win_probability=0.561, expected_total=8.5), read_facts(arena.conn, [2026], moment)
