"""A day's games with what was known of them: starters, weather, the forecast, prices, news and picks."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

import pandas as pd

from agents.engine.signals import touches
from arena.context import Arena
from arena.db.connection import Connection
from arena.facts.reader import read_games, read_quotes
from arena.run.day.jobs import running_job
from features.parks import PARKS
from memory.frames import read_frame
from memory.log import EXCHANGE, LIVE
from models.forecaster import HOUSE
from models.markets.offers import offers

STARTER = """
    (SELECT coalesce(p.name, s.player) FROM starters s
     LEFT JOIN LATERAL (SELECT name FROM players WHERE player = s.player OR retrosheet_id = s.player LIMIT 1) p ON true
     WHERE s.game_id = g.game_id AND is_home = {} AND known_at <= %(moment)s ORDER BY known_at DESC LIMIT 1)
"""
SETTING = f"""
    SELECT game_id, start_is_estimate,
           {STARTER.format("true")} AS home_starter, {STARTER.format("false")} AS away_starter, w.*, f.*, n.*
    FROM games g
    LEFT JOIN LATERAL (
        SELECT temperature_c, wind_kph, wind_out_kph, rain_chance, roof_closed::int AS roof_closed FROM weather
        WHERE game_id = g.game_id AND known_at <= %(moment)s ORDER BY known_at DESC LIMIT 1) w ON true
    LEFT JOIN LATERAL (
        SELECT home_win_probability, expected_total, home_strikeouts, away_strikeouts FROM forecast_log
        WHERE (run, game_id, forecaster) = (%(run)s, g.game_id, %(forecaster)s) AND predicted_at <= %(moment)s
        ORDER BY predicted_at DESC LIMIT 1
    ) f ON true
    LEFT JOIN LATERAL (
        SELECT action AS news_action, hurts AS news_hurts, multiplier AS news_multiplier, reason AS news_reason,
               judged_at AS news_judged_at
        FROM signals WHERE run = %(run)s AND game_id = g.game_id AND judged_at <= %(moment)s
        ORDER BY judged_at DESC, signal DESC LIMIT 1) n ON true
    WHERE game_id = ANY(%(game_ids)s::text[])
"""


@dataclass(frozen=True)
class Slate:
    games: pd.DataFrame  # as `games_as_known` gives them
    best_prices: pd.DataFrame  # models.market.offers' rows for a line shopper, with game_id
    decisions: pd.DataFrame  # rows of decision_log


def games_as_known(
    conn: Connection, run: str, game_ids: list[str], moment: datetime, forecaster: str = HOUSE
) -> pd.DataFrame:
    """The games in order of first pitch, with the latest starters, weather, forecast and signal at that moment."""
    run = LIVE if run == EXCHANGE else run  # the exchange has the live run's forecasts and news
    games = read_games(conn, moment, game_ids=game_ids)
    games = games.merge(
        read_frame(conn, SETTING, {"run": run, "game_ids": game_ids, "moment": moment, "forecaster": forecaster})
    )
    return games.assign(park_name=[PARKS[park].name if park in PARKS else "" for park in games.park])


def read_slate(
    conn: Connection, run: str, day: date, now: datetime, book: str, reachable: Collection[str] = ()
) -> Slate:
    game_ids = [game_id for (game_id,) in conn.execute("SELECT game_id FROM games WHERE game_date = %s", [day])]
    games = games_as_known(conn, run, game_ids, now)
    quotes = read_quotes(conn, now, game_ids=game_ids)
    best = pd.DataFrame(columns=["game_id", "market"])
    if not quotes.empty:
        # The last look that a bettor had: now, or a moment before first pitch.
        moments = (games.starts_at - pd.Timedelta(seconds=1)).clip(upper=now)
        best = offers(games.assign(window="morning", moment=moments), quotes, book, reachable).query("shopping")
        best = best.assign(game_id=games.game_id.to_numpy()[best.turn])
    query = """
        SELECT * FROM decision_log WHERE run = %s AND game_id = ANY(%s::text[])
        ORDER BY is_control, stake DESC, agent, subject
    """
    return Slate(games, best, read_frame(conn, query, [run, game_ids]))


def made_before_the_news(game: Any, decisions: pd.DataFrame) -> int:
    """How many of the agents' bets on a game its latest signal would have cut, had it come in time."""
    if game.news_action not in ("reduce", "veto"):
        return 0
    bets = decisions[(decisions.stake > 0) & ~decisions.is_control & (decisions.decided_at < game.news_judged_at)]
    return sum(bool(touches(game.news_hurts, [bet.market], bet.side == "home")[0]) for bet in bets.itertuples())


def has_games(conn: Connection, day: date) -> bool:
    return bool(conn.execute("SELECT 1 FROM games WHERE game_date = %s LIMIT 1", [day]).fetchone())


def why_no_slate(arena: Arena) -> str:
    """From what is stored: a page asks no outside service."""
    [(told, checked, error, last, following)] = arena.conn.execute(
        """WITH lately AS (SELECT * FROM jobs WHERE started_at BETWEEN %(now)s - interval '1 day' AND %(now)s)
           SELECT (SELECT substring(summary FROM 'No games on .*') FROM lately WHERE summary LIKE %(today_named)s
                   ORDER BY started_at DESC LIMIT 1),
                  EXISTS (SELECT FROM lately WHERE job IN ('settle', 'morning')),
                  (SELECT error FROM lately WHERE job IN ('settle', 'morning') ORDER BY job_run DESC LIMIT 1),
                  (SELECT max(game_date) FROM games WHERE game_date < %(today)s),
                  (SELECT min(game_date) FROM games WHERE game_date > %(today)s AND status = 'scheduled')""",
        {"now": arena.now(), "today": arena.today(), "today_named": f"%No games on {arena.today():%A}%"},
    )
    if arena.settings.arena_demo:
        return "The demo's league has played its last day."
    if told:
        return str(told)
    if error:
        return "No games are known for today: the last look at the schedule failed, and will be tried again."
    if running_job(arena):
        return "Today's games will be here once the schedule has been read."
    if not checked:
        return "Today's schedule has not been read. Run `arena slate`, or `arena serve` to have it read every day."
    resumes = f" The next games are on {following:%A} {following.day} {following:%B %Y}." if following else ""
    is_off_day = last and following and (following - last).days <= 10
    return f"No games today: it is {'an off day' if is_off_day else 'the off season or a break'}.{resumes}"
