"""Bankrolls by day, and what luck alone would have done with the same stakes."""

import numpy as np
import pandas as pd

from agents.engine.bankroll import STARTING_BANKROLL_CENTS
from arena.db.connection import Connection
from arena.reports.standings.runs import Period
from memory.frames import read_frame

# A chart shows no more than this many days of each curve, evenly chosen, however long the run.
MOST_POINTS = 190

# With no skill, a bet wins as often as the market said when it was made, and so loses the vig on average.
DAYS = """
    SELECT agent, back_calculated, game_date, sum(profit_cents::float8) / 100 AS profit,
           sum(stake * (price * chance - 1)) AS luck_mean,
           sum(stake * stake * price * price * chance * (1 - chance)) AS luck_variance
    FROM ledger,
         LATERAL (SELECT stake_cents::float8 / 100 AS stake, coalesce(market_probability, 1 / price) AS chance) bet
    WHERE run = %(run)s AND stake_cents > 0 AND game_date BETWEEN %(first)s AND %(last)s
      AND (%(agent)s::text IS NULL OR agent = %(agent)s)
      -- Told IN ('won', 'lost'), the planner expects one row in a hundred, and looks each game up singly.
      AND outcome NOT IN ('push', 'void')
    GROUP BY agent, back_calculated, game_date
"""


def spans_seasons(period: Period) -> bool:
    return period.first_day.year != period.last_day.year


def bankroll_curves(conn: Connection, period: Period, agent: str | None = None) -> pd.DataFrame:
    """Rows of agent, back_calculated, step, game_date, dollars, and the 95% band luck_low to luck_high.

    Within one season `dollars` is the bankroll; over several it is the profit so far, as bankrolls start afresh.
    A back-calculated stretch is a curve of its own, and the real record does not start from where it ends.
    `step` counts the days on which a bet was graded; step 0 is the eve of the first.
    """
    first = period.first_day if spans_seasons(period) else period.first_day.replace(month=1, day=1)
    days = read_frame(conn, DAYS, {"run": period.run, "first": first, "last": period.last_day, "agent": agent})
    is_shown = days.game_date >= pd.Timestamp(period.first_day)
    calendar = pd.DatetimeIndex(days.game_date[is_shown].unique()).sort_values()
    if calendar.empty:
        return days.iloc[:0]
    calendar = calendar.insert(0, calendar[0] - pd.Timedelta(days=1))
    start = 0 if spans_seasons(period) else STARTING_BANKROLL_CENTS / 100
    stride = -(-len(calendar) // MOST_POINTS)
    curves = []
    for (name, back_calculated), own in days.groupby(["agent", "back_calculated"]):
        shown = own[is_shown[own.index]]
        if shown.empty:
            continue
        opening = start + own.profit.sum() - shown.profit.sum()
        places = calendar.get_indexer(shown.game_date)
        daily = np.zeros((len(calendar), 3))
        daily[places] = shown[["profit", "luck_mean", "luck_variance"]]
        begins, ends = places.min() - 1, places.max() if back_calculated else len(calendar) - 1
        steps = np.append(np.arange(begins, ends, stride), ends)
        profit, mean, variance = daily.cumsum(axis=0)[steps].T
        curve = {
            "agent": name,
            "back_calculated": back_calculated,
            "step": steps,
            "game_date": calendar[steps],
            "dollars": opening + profit,
            "luck_low": opening + mean - 1.96 * np.sqrt(variance),
            "luck_high": opening + mean + 1.96 * np.sqrt(variance),
        }
        curves.append(pd.DataFrame(curve))
    return pd.concat(curves, ignore_index=True)
