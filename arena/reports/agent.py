"""One agent's record in a period, taken apart. Splits and skips leave back-calculated history out."""

import pandas as pd

from arena.db import view_files
from arena.db.connection import Connection
from arena.facts.doubleheaders import DOUBLEHEADER_GAME
from arena.reports.standings.runs import Period
from memory.frames import read_frame

OWN = "run = %(run)s AND agent = %(agent)s AND game_date BETWEEN %(first_day)s AND %(last_day)s"
PERIOD = "%(run)s, %(first_day)s, %(last_day)s"
SKIPS = f"tallies_between({PERIOD}) WHERE agent = %(agent)s AND decision = 'skip' AND NOT back_calculated"
PRICE_EDGES = view_files.PRICE_EDGES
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
               market, side, band, month, season, sum(picks)::bigint AS picks, sum(profit_cents) * 0.01 AS profit,
               sum(profit_cents) / sum(staked_cents) AS roi, sum(clv) / sum(closes) AS clv
        FROM splits_between({PERIOD}) WHERE agent = %(agent)s
        GROUP BY GROUPING SETS ((market, side), band, month, season) ORDER BY market, side, band, month, season
    """
    return read_frame(conn, query, vars(period) | {"agent": agent})


def best_and_worst(months: pd.DataFrame) -> pd.DataFrame:
    """As many of those rows of `splits` as are shown, best first."""
    ranked = months.sort_values("profit", ascending=False, kind="stable")
    return pd.concat([ranked.head(MONTHS_SHOWN // 2), ranked.tail(MONTHS_SHOWN // 2)])


def skip_reasons(conn: Connection, period: Period, agent: str) -> pd.DataFrame:
    """How often each reason was given, and what the bets that were passed on would have been worth."""
    query = f"""
        SELECT reason, sum(decisions)::bigint AS skips, sum(decisions) / sum(sum(decisions)) OVER () AS share,
               sum(clv) / sum(closes) AS clv, sum(units) / sum(graded) AS flat_return
        FROM {SKIPS}
        GROUP BY reason ORDER BY skips DESC, reason
    """
    return read_frame(conn, query, vars(period) | {"agent": agent})


def good_bets_passed(conn: Connection, period: Period, agent: str, limit: int = 8) -> pd.DataFrame:
    """The skips that beat the close by most. Good means a good price, not a win."""
    chosen = vars(period) | {"agent": agent, "limit": limit}
    # The best skips are all in the seasons that have the best one.
    best = f"""SELECT season FROM {SKIPS} AND best_clv > 0
               GROUP BY season ORDER BY max(best_clv) DESC, season LIMIT %(limit)s"""
    seasons = [season for (season,) in conn.execute(best, chosen, prepare=False)]
    query = f"""
        SELECT d.*, {DOUBLEHEADER_GAME} FROM (
            SELECT its.* FROM unnest(%(seasons)s::int[]) year, LATERAL (
                SELECT * FROM decision_log WHERE {OWN} AND decision = 'skip' AND clv > 0 AND NOT back_calculated
                    AND game_id >= year::text AND game_id < (year + 1)::text
                ORDER BY clv DESC, game_id, subject LIMIT %(limit)s) its) d
        ORDER BY clv DESC, game_id, subject LIMIT %(limit)s
    """
    return read_frame(conn, query, chosen | {"seasons": seasons})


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
