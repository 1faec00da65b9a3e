"""The log of beliefs about the close, and their scores."""

from datetime import timedelta

import pandas as pd

from arena.context import Arena
from arena.facts.reader import read_quotes
from arena.forecasts.market_view import with_market_view
from memory.frames import add_new_rows, read_frame
from memory.log import LIVE
from models.markets.belief import brier
from models.markets.packed import Quotes
from models.markets.price_record import home_closes, market_looks

LOGGED_AS = {"moment": "believed_at", "home_price_probability": "market_probability", "belief_has_skill": "had_skill"}
LOGGED = ["game_id", "price_known_at", "close_mean", "close_spread", "toward_home", *LOGGED_AS]

RECENT_FORECASTS = """
    SELECT game_id, season, home, away, starts_at, scheduled_innings, decision_window AS window, predicted_at,
           home_win_probability, expected_total
    FROM predictions JOIN games USING (game_id)
    WHERE run = 'live' AND game_date >= %s AND predicted_at <= %s ORDER BY predicted_at"""
UNSCORED = """
    SELECT game_id, price_known_at, market_probability AS home_price_probability, toward_home, starts_at,
           scheduled_innings
    FROM beliefs JOIN games USING (game_id)
    WHERE run = 'live' AND NOT is_scored AND starts_at <= %s AND status <> 'scheduled'"""


def log_beliefs(arena: Arena, run: str, turns: pd.DataFrame, quotes: Quotes) -> None:
    """Log a backtest's beliefs with their scores. `turns` are its board's."""
    looks = _believing(turns)
    rows = looks[LOGGED].rename(columns=LOGGED_AS).join(_scores(looks, quotes))
    add_new_rows(arena.conn, "beliefs", rows.assign(run=run, is_scored=True))


def log_live_beliefs(arena: Arena, turns: pd.DataFrame) -> None:
    """Log the belief at each price that has none yet. `turns` have the market view, as a board's do."""
    looks = _believing(turns[turns["moment"] < turns["starts_at"]])
    add_new_rows(arena.conn, "beliefs", looks[LOGGED].rename(columns=LOGGED_AS).assign(run=LIVE))


def update_beliefs(arena: Arena) -> None:
    """Log the live run's belief at each new price of a game that has a forecast, and score those whose game began."""
    forecasts = read_frame(arena.conn, RECENT_FORECASTS, [arena.today() - timedelta(days=1), arena.now()])
    if len(forecasts):
        _log_new_prices(arena, forecasts)
    looks = read_frame(arena.conn, UNSCORED, [arena.now()])
    if len(looks):
        scores = _scores(looks, read_quotes(arena.conn, arena.now(), game_ids=looks["game_id"].unique()))
        rows = scores.astype(object).where(scores.notna(), None).join(looks[["game_id", "price_known_at"]])
        with arena.conn.transaction(), arena.conn.cursor() as cursor:
            cursor.executemany(
                """UPDATE beliefs SET is_scored = true, closing_probability = %s, brier = %s
                   WHERE run = 'live' AND game_id = %s AND price_known_at = %s""",
                rows.itertuples(index=False),
            )


def _log_new_prices(arena: Arena, forecasts: pd.DataFrame) -> None:
    game_ids = forecasts["game_id"].unique().tolist()
    quotes = read_quotes(arena.conn, arena.now(), game_ids=game_ids)
    prices = quotes.loc[quotes["market"] == "moneyline", ["game_id", "known_at"]].rename(columns={"known_at": "moment"})
    moments = pd.concat([prices, forecasts[["game_id"]].assign(moment=forecasts["predicted_at"])]).drop_duplicates()
    turns = pd.merge_asof(
        moments.sort_values("moment"), forecasts, left_on="moment", right_on="predicted_at", by="game_id"
    )
    turns = turns[turns["moment"] < turns["starts_at"]].astype({"season": int})

    query = "SELECT game_id, price_known_at FROM beliefs WHERE run = 'live' AND game_id = ANY(%s)"
    logged = set(arena.conn.execute(query, [game_ids]))
    if quotes["stood_until"].isna().all():  # else a standing price is a new one at every look
        newest = pd.merge_asof(turns, prices.assign(newest=prices["moment"]), on="moment", by="game_id")["newest"]
        turns = turns.loc[
            [pd.notna(at) and (game, at) not in logged for game, at in zip(turns["game_id"], newest, strict=True)]
        ]
    if turns.empty:
        return

    looks = _believing(market_looks(turns, quotes))
    new = looks.loc[[key not in logged for key in zip(looks["game_id"], looks["price_known_at"], strict=True)]]
    if len(new):
        log_live_beliefs(arena, with_market_view(arena, new, quotes))


def _believing(looks: pd.DataFrame) -> pd.DataFrame:
    """For each price that may still move, the last look at it: a round's forecast comes just after its prices."""
    looks = looks[looks["home_price_probability"].notna() & ~looks["is_close"]]
    return looks.drop_duplicates(["game_id", "price_known_at"], keep="last")


def _scores(looks: pd.DataFrame, quotes: Quotes) -> pd.DataFrame:
    close = home_closes(looks, quotes)
    score = brier(looks["toward_home"], looks["home_price_probability"], close)
    return pd.DataFrame({"closing_probability": close, "brier": score})
