"""Bankrolls by day, and what luck alone would have done with the same stakes."""

import numpy as np
import pandas as pd

from agents.engine.bankroll import STARTING_BANKROLL_CENTS
from arena.db.connection import Connection
from arena.reports.standings.runs import Period

# A chart shows no more than this many days of each curve, evenly chosen, however long the run.
MOST_POINTS = 190

DAYS = """
    SELECT agent, back_calculated, string_agg(days, '') FROM records_between(%(run)s, %(first)s, %(last)s)
    WHERE days IS NOT NULL AND (%(agent)s::text IS NULL OR agent = %(agent)s) GROUP BY agent, back_calculated"""
DAY = np.dtype([("day", ">i4"), ("profit", ">f8"), ("luck_mean", ">f8"), ("luck_variance", ">f8")])


def spans_seasons(period: Period) -> bool:
    return period.first_day.year != period.last_day.year


def bankroll_curves(conn: Connection, period: Period, agent: str | None = None) -> pd.DataFrame:
    """Rows of agent, back_calculated, step, game_date, dollars, and the 95% band luck_low to luck_high.

    Within one season `dollars` is the bankroll; over several it is the profit so far, as bankrolls start afresh.
    A back-calculated stretch is a curve of its own, and the real record does not start from where it ends.
    `step` counts the days on which a bet was graded; step 0 is the eve of the first.
    """
    first = period.first_day if spans_seasons(period) else period.first_day.replace(month=1, day=1)
    packed = conn.execute(
        DAYS, {"run": period.run, "first": first, "last": period.last_day, "agent": agent}, binary=True
    )
    records = {(name, back_calculated): np.frombuffer(days, DAY) for name, back_calculated, days in sorted(packed)}
    first_shown = np.datetime64(period.first_day, "D").astype(int)
    days = np.unique(np.concatenate([np.empty(0, int), *(own["day"] for own in records.values())]))
    days = days[days >= first_shown]
    if not len(days):
        return pd.DataFrame(
            columns=["agent", "back_calculated", "step", "game_date", "dollars", "luck_low", "luck_high"]
        )
    calendar = np.insert(days, 0, days[0] - 1)
    start = 0 if spans_seasons(period) else STARTING_BANKROLL_CENTS / 100
    stride = -(-len(calendar) // MOST_POINTS)
    curves = []
    for (name, back_calculated), own in records.items():
        shown = own[own["day"] >= first_shown]
        if not len(shown):
            continue
        opening = start + own["profit"][own["day"] < first_shown].sum()
        places = calendar.searchsorted(shown["day"])
        daily = np.zeros((len(calendar), 3))
        daily[places] = np.column_stack([shown["profit"], shown["luck_mean"], shown["luck_variance"]])
        begins, ends = places.min() - 1, places.max() if back_calculated else len(calendar) - 1
        steps = np.append(np.arange(begins, ends, stride), ends)
        profit, mean, variance = daily.cumsum(axis=0)[steps].T
        curve = {
            "agent": name,
            "back_calculated": back_calculated,
            "step": steps,
            "game_date": calendar[steps].astype("datetime64[D]").astype("datetime64[us]"),
            "dollars": opening + profit,
            "luck_low": opening + mean - 1.96 * np.sqrt(variance),
            "luck_high": opening + mean + 1.96 * np.sqrt(variance),
        }
        curves.append(pd.DataFrame(curve))
    return pd.concat(curves, ignore_index=True)
