"""One agent's record in a period, taken apart. Splits and skips leave back-calculated history out."""

import pandas as pd

from arena.db.connection import Connection
from arena.facts.doubleheaders import DOUBLEHEADER_GAME
from arena.reports.standings.runs import Period
from memory.frames import read_frame

OWN = "run = %(run)s AND agent = %(agent)s AND game_date BETWEEN %(first_day)s AND %(last_day)s"
FLAT_RETURN = "CASE outcome WHEN 'won' THEN price - 1 WHEN 'lost' THEN -1 WHEN 'push' THEN 0 END"
# Where the price bands meet: −200, −125, evens, +125 and +200.
PRICE_EDGES = [1.5, 1.8, 2.0, 2.25, 3.0]
PAGE_ROWS = 15
MONTHS_SHOWN = 8
ORDERS = {
    "newest": "game_id DESC",
    "oldest": "game_id",
    "biggest win": "profit DESC NULLS LAST",
    "biggest loss": "profit NULLS LAST",
    "biggest stake": "stake DESC",
    "biggest edge": "edge DESC NULLS LAST",
    "longest price": "price DESC NULLS LAST",
}


def splits(conn: Connection, period: Period, agent: str) -> pd.DataFrame:
    """Graded picks by market and side, by price band, by month and by season: `split` says which a row is.

    Band n lies between PRICE_EDGES[n - 1] and PRICE_EDGES[n].
    """
    query = f"""
        SELECT CASE 0 WHEN grouping(market) THEN 'market' WHEN grouping(band) THEN 'price'
                      WHEN grouping(month) THEN 'month' ELSE 'season' END AS split,
               market, side, band, month, season, count(*) AS picks, sum(profit) AS profit,
               sum(profit) / sum(stake) AS roi, avg(clv) AS clv
        FROM (SELECT *, width_bucket(price, %(edges)s::float8[]) AS band, date_trunc('month', game_date)::date AS month
              FROM decision_log
              WHERE {OWN} AND decision = 'pick' AND outcome <> 'void' AND NOT back_calculated) picks
        GROUP BY GROUPING SETS ((market, side), band, month, season) ORDER BY market, side, band, month, season
    """
    return read_frame(conn, query, vars(period) | {"agent": agent, "edges": PRICE_EDGES})


def best_and_worst(months: pd.DataFrame) -> pd.DataFrame:
    """As many of those rows of `splits` as are shown, best first."""
    ranked = months.sort_values("profit", ascending=False, kind="stable")
    return pd.concat([ranked.head(MONTHS_SHOWN // 2), ranked.tail(MONTHS_SHOWN // 2)])


def skip_reasons(conn: Connection, period: Period, agent: str) -> pd.DataFrame:
    """How often each reason was given, and what the bets that were passed on would have been worth."""
    query = f"""
        SELECT reason, count(*) AS skips, count(*) / sum(count(*)) OVER () AS share, avg(clv) AS clv,
               avg({FLAT_RETURN}) AS flat_return
        FROM decision_log WHERE {OWN} AND decision = 'skip' AND NOT back_calculated
        GROUP BY reason ORDER BY skips DESC, reason
    """
    return read_frame(conn, query, vars(period) | {"agent": agent})


def good_bets_passed(conn: Connection, period: Period, agent: str, limit: int = 8) -> pd.DataFrame:
    """The skips that beat the close by most. Good means a good price, not a win."""
    query = f"""
        SELECT *, {DOUBLEHEADER_GAME} FROM decision_log d
        WHERE {OWN} AND decision = 'skip' AND clv > 0 AND NOT back_calculated
        ORDER BY clv DESC, game_id, subject LIMIT %(limit)s
    """
    return read_frame(conn, query, vars(period) | {"agent": agent, "limit": limit})


def latest_decisions(
    conn: Connection, period: Period, agent: str, kind: str, page: int, order: str = "newest"
) -> tuple[pd.DataFrame, bool]:
    """A page, from 1, of its picks or its skips, in one of ORDERS; and whether more follow."""
    query = f"""
        SELECT *, {DOUBLEHEADER_GAME} FROM decision_log d WHERE {OWN} AND decision = %(kind)s
        ORDER BY {ORDERS[order]}, game_id DESC, subject LIMIT {PAGE_ROWS + 1} OFFSET %(before)s
    """
    rows = read_frame(conn, query, vars(period) | {"agent": agent, "kind": kind, "before": (page - 1) * PAGE_ROWS})
    return rows.head(PAGE_ROWS), len(rows) > PAGE_ROWS
