"""Which games are waiting for what. It is read from what is stored, so a restart forgets nothing."""

from datetime import date, timedelta

import numpy as np
import pandas as pd

from arena.context import Arena
from arena.facts.reader import read_games, read_quotes
from arena.run.day.jobs import last_run
from arena.run.turns import lacks_a_last_result
from features.facts import CALLED_OFF
from models.arrays import among
from models.markets.exchanges import is_exchange
from models.markets.looks import LATE_WINDOW
from models.markets.offers import STALE_AFTER

# The scheduler waits for a fresh price until this long before first pitch: three beats of the usual cron.
LAST_CALL = timedelta(minutes=15)
# A close counts from 30 minutes before first pitch. It is fetched then, in case no tick follows, and again at 15.
CLOSE_FETCHES = (timedelta(minutes=30), timedelta(minutes=15))
RETRY_AFTER = timedelta(minutes=15)
PRICES_RETRY_AFTER = timedelta(minutes=5)
LONGEST_REST = timedelta(days=14)
CORRECTIONS_WITHIN = timedelta(days=3)
# When each game first had a book's price, from its morning on. An exchange's quotes are those with a size.
FIRST_PRICED = """
    SELECT game_id, min(known_at) FROM quotes JOIN games USING (game_id)
    WHERE game_id = ANY(%s::text[]) AND known_at BETWEEN morning_at AND %s AND first_size_cents IS NULL GROUP BY 1"""


def slate_games(arena: Arena) -> pd.DataFrame:
    """Today's games that are not called off, and what each has had.

    `is_open`: it has not begun. `had_morning`, `had_late`: the roster has had that turn; `had_priced_morning`: at a
    look at its prices from its morning on. `has_decisions`: somebody decided it. `is_waiting`: a club's last result
    is missing.
    """
    now, today = arena.now(), arena.today()
    query = "SELECT game_id FROM games WHERE game_date BETWEEN %s AND %s"
    game_ids = [game_id for (game_id,) in arena.conn.execute(query, [today - LONGEST_REST, today])]
    recent = read_games(arena.conn, now, game_ids=game_ids)
    games = recent[(recent["game_date"].dt.date == today) & ~recent["status"].isin(CALLED_OFF)]
    rounds = arena.conn.execute(
        """SELECT s.decision_window, game_id,
                  EXISTS (SELECT FROM decisions d
                          WHERE (d.run, d.game_id, d.decision_round) = ('live', g.game_id, s.decision_round)),
                  decided_at
           FROM decision_rounds s JOIN games g ON g.game_id = ANY(s.game_ids)
           WHERE s.game_date = %s AND is_roster_turn""",
        [today],
    ).fetchall()
    ids = games["game_id"].tolist()
    priced_at = dict(arena.conn.execute(FIRST_PRICED, [ids, now]).fetchall())
    had = {
        "had_morning": {game_id for window, game_id, *_ in rounds if window == "morning"},
        "had_priced_morning": {game for _, game, _, at in rounds if game in priced_at and priced_at[game] <= at},
        "had_late": {game_id for window, game_id, *_ in rounds if window == "late"},
        "has_decisions": {game_id for _, game_id, decided, _ in rounds if decided},
    }
    return games.assign(
        is_open=(games["starts_at"] > now) & (games["status"] == "scheduled"),
        **{name: np.array([game_id in those for game_id in ids], bool) for name, those in had.items()},
        is_waiting=lacks_a_last_result(arena, recent, games["game_id"], now),
    )


def morning_games(arena: Arena, games: pd.DataFrame, *, on_request: bool) -> pd.DataFrame:
    """The scheduler gives a game one priced morning turn. A person may ask sooner, or again while it is undecided."""
    unplayed = games["is_open"] & ~games["has_decisions"] & ~games["had_late"]
    return games[
        unplayed if on_request else unplayed & ~games["had_priced_morning"] & (games["morning_at"] <= arena.now())
    ]


def morning_tries(arena: Arena, games: pd.DataFrame) -> pd.Series:
    """For each game that awaits its morning turn, when the scheduler is next to try it."""
    waiting = games["is_open"] & ~games["has_decisions"] & ~games["had_late"] & ~games["had_priced_morning"]
    opens_at, tried = games.loc[waiting, "morning_at"], last_run(arena, "morning")
    return opens_at if tried is None else opens_at.where(opens_at > tried, tried + RETRY_AFTER)


def ready_for_the_morning(arena: Arena, games: pd.DataFrame) -> pd.Series:
    """Whether the scheduler is to decide each game: on a price from its morning on, and never an older one.

    A game that has had no price at all gets one round, which decides nothing and logs its forecast.
    """
    quotes = read_quotes(arena.conn, arena.now(), game_ids=games["game_id"], with_opens=True)
    quotes = quotes[~is_exchange(quotes)].merge(games[["game_id", "morning_at"]])
    is_new = (quotes["known_at"] >= quotes["morning_at"]) & (quotes["quoted_at"] >= arena.now() - STALE_AFTER)
    is_unpriced = ~among(games["game_id"], quotes["game_id"])
    return among(games["game_id"], quotes.loc[is_new, "game_id"]) | (is_unpriced & ~games["had_morning"])


def late_games(arena: Arena, games: pd.DataFrame) -> pd.DataFrame:
    return games[games["is_open"] & ~games["had_late"] & (games["starts_at"] - LATE_WINDOW <= arena.now())]


def late_tries(arena: Arena, games: pd.DataFrame) -> pd.Series:
    """For each game that awaits its late turn, when the scheduler is next to try it."""
    starts = games.loc[games["is_open"] & ~games["had_late"], "starts_at"]
    opens_at, tried = starts - LATE_WINDOW, last_run(arena, "late")
    if tried is None:
        return opens_at
    return opens_at.where(opens_at > tried, (starts - LAST_CALL).clip(upper=tried + PRICES_RETRY_AFTER))


def close_is_due(arena: Arena, games: pd.DataFrame) -> bool:
    starts = games.loc[games["is_open"], "starts_at"]
    passed = [start - before for start in starts for before in CLOSE_FETCHES if start - before <= arena.now()]
    done, tried = last_run(arena, "close", clean=True), last_run(arena, "close")
    may_try = tried is None or tried == done or tried <= arena.now() - PRICES_RETRY_AFTER
    return bool(passed) and may_try and (done is None or done < max(passed))


def called_off_is_due(arena: Arena) -> bool:
    """Whether one of today's games awaits a second look, which shows that no wrong reply called it off."""
    query = """SELECT FROM games WHERE game_date = %s AND status = ANY(%s)
               AND status_seen_at + %s > %s AND status_seen_at + %s <= %s LIMIT 1"""
    asked = [arena.today(), list(CALLED_OFF), RETRY_AFTER, last_run(arena, "settle"), RETRY_AFTER, arena.now()]
    return bool(arena.conn.execute(query, asked).fetchall())


def first_unsettled_day(arena: Arena) -> date:
    """How far back the schedule must be read: to any open bet, any gap left by downtime, and any corrected score."""
    [(day,)] = arena.conn.execute(
        """SELECT least(%(recently)s,
               (SELECT min(game_date) FROM ledger WHERE run = 'live' AND settled_at IS NULL),
               (SELECT min(game_date) FROM games
                WHERE status IN ('scheduled', 'live', 'suspended') AND season = %(year)s),
               (SELECT max(game_date) FROM games WHERE game_date < %(today)s AND season = %(year)s))""",
        {"recently": arena.today() - CORRECTIONS_WITHIN, "today": arena.today(), "year": arena.today().year},
    )
    return day
