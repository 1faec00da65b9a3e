"""A small simulated league that the live run can play with no outside service."""

from datetime import UTC, datetime, timedelta

from agents.roster import load_roster
from arena.run.day.decision_round import decide_round
from arena.run.day.missed import mark_missed
from arena.run.settlement import settle
from memory.frames import read_frame
from models.forecaster import OTHER_BOOKS

OPENING_DAY = datetime(2025, 4, 1, 15, tzinfo=UTC)
LEAGUE = {"seed": 3, "seasons": (2024, 2025), "days": 55, "clubs": 12}
# How many of the built-in roster decide a game: one with no price, and one that under four books price.
ON_ANY_GAME = sum(not agent.challenger for agent in load_roster())
ON_A_PRICED_GAME = sum(agent.forecaster != OTHER_BOOKS for agent in load_roster())


def at(arena, day, hours=0.0):
    """Move the clock to 15:00 UTC on the season's day of that number, and some hours on."""
    arena.settings.arena_now = OPENING_DAY + timedelta(days=day, hours=hours)
    return arena


def todays_games(arena):
    query = "SELECT game_id FROM games WHERE game_date = %s ORDER BY game_id"
    return [game_id for (game_id,) in arena.conn.execute(query, [arena.today()])]


def play_morning(arena, day):
    mark_missed(at(arena, day))
    settle(arena)
    return decide_round(arena, todays_games(arena), "morning")


def play_late(arena):
    query = "SELECT min(late_at) FROM games WHERE game_date = %s"
    [(arena.settings.arena_now,)] = arena.conn.execute(query, [arena.today()])
    return decide_round(arena, todays_games(arena), "late")


def log(arena, where="true", run="live"):
    query = f"SELECT * FROM decision_log WHERE run = %s AND {where} ORDER BY game_id, agent"
    return read_frame(arena.conn, query, [run])
