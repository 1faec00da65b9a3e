"""The news filter's report: how often it speaks, what its trims were worth, and the three judges side by side."""

from dataclasses import dataclass, replace
from datetime import date
from math import isnan, nan

import pandas as pd

from agents.explain.figures import dollars, gain, percent, points
from arena.context import Arena
from arena.reports.news.worth import mean_and_interval, saving, with_aftermath
from arena.reports.standings.runs import Period, find_run
from memory.frames import read_frame
from memory.log import LIVE

SPOKEN = ["reduce", "veto"]
IN_PERIOD = "run = %(run)s AND game_date BETWEEN %(first_day)s AND %(last_day)s"
COMPARED = {"claude": "Claude with memory", "claude_without_memory": "Claude without memory", "rules": "Built-in judge"}


@dataclass(frozen=True)
class Figure:
    """`value` is a count, a fraction or dollars, from `count` cases; `low` to `high` is a 95% interval."""

    topic: str
    figure: str
    shown: str
    value: float
    count: int
    low: float = nan
    high: float = nan


def news_report(
    arena: Arena, run: str | None = None, first_day: date = date.min, last_day: date = date.max
) -> tuple[str, list[Figure]]:
    """The run's name and its figures; none if it judged no game on those days."""
    found = find_run(arena.conn, run)
    period = Period(found.name if found else run or LIVE, first_day, last_day)
    signals = read_frame(
        arena.conn,
        f"""SELECT signal, game_id, decision_window, judged_at, judge, action, hurts, failure, cost
            FROM signals JOIN games USING (game_id) WHERE {IN_PERIOD} ORDER BY judged_at, signal""",
        vars(period),
    )
    if signals.empty:
        return period.run, []
    first_words = signals[signals["action"].isin(SPOKEN)].drop_duplicates("game_id")
    figures = [*_how_often(signals), *_trims(arena, period), *_aftermath(arena, "The hurt club", first_words)]
    return period.run, [*figures, *_three_judges(arena, signals)]


def _share(topic: str, figure: str, some: int, of: int) -> Figure:
    return Figure(
        topic, figure, f"{some:,} of {of:,} ({percent(some / of if of else None)})", some / of if of else nan, of
    )


def _how_often(signals: pd.DataFrame) -> list[Figure]:
    def games(rows: pd.Series) -> int:
        return signals.loc[rows, "game_id"].nunique()

    topic, judged = "How often", games(signals["action"] != "unavailable")
    blind, cost = signals["game_id"].nunique() - judged, signals["cost"].sum()
    return [
        _share(topic, "games on which it spoke", games(signals["action"].isin(SPOKEN)), judged),
        _share(topic, "games vetoed", games(signals["action"] == "veto"), judged),
        _share(topic, "games judged by Claude", games(signals["judge"] == "claude"), judged),
        _share(topic, "games on which Claude failed", games(signals["failure"].notna()), judged),
        Figure(topic, "games logged with no news to read", f"{blind:,}", blind, blind + judged),
        Figure(topic, "spent on Claude", dollars(cost, 4), cost, judged),
    ]


def _trims(arena: Arena, period: Period) -> list[Figure]:
    """Over the settled bets that the agents would have made without the news, on games whose news was read."""
    bets = read_frame(
        arena.conn,
        f"""SELECT game_id, market, coalesce(subject, '') AS subject, side, clv,
                   stake_before_news_cents / 100.0 AS asked,
                   (stake_before_news_cents - stake_cents) / 100.0 AS cut,
                   CASE outcome WHEN 'won' THEN price - 1 WHEN 'lost' THEN -1 ELSE 0 END AS result
            FROM ledger
            WHERE {IN_PERIOD} AND NOT is_control AND NOT back_calculated AND stake_before_news_cents > 0
                AND outcome IS NOT NULL AND news_action <> 'unavailable'""",
        vars(period),
    )
    topic, cut = "Trims", bets["cut"].sum()
    figures = [
        _share(topic, "settled bets trimmed or vetoed", int((bets["cut"] > 0).sum()), len(bets)),
        Figure(topic, "dollars taken off", dollars(cut, 2), cut, len(bets)),
    ]
    for column, basis in (("result", "by results"), ("clv", "by the close")):
        if worth := saving(bets, column):
            count = int((bets[column].notna() & (bets["cut"] > 0)).sum())
            low, high = worth.random_low, worth.random_high
            spread = f"{gain(worth.random, 2)} ({gain(low, 2)} to {gain(high, 2)})"
            figures += [
                Figure(topic, f"saved, {basis}", f"{gain(worth.saved, 2)}: {worth.verdict}", worth.saved, count),
                Figure(topic, f"saved by random trims, {basis}", spread, worth.random, count, low, high),
            ]
    return figures


def _aftermath(arena: Arena, topic: str, spoken: pd.DataFrame) -> list[Figure]:
    after = with_aftermath(arena, spoken)
    moves = after["line_move"].dropna()
    figures = [_share(topic, "line then moved against it", int((moves < -1e-9).sum()), len(moves))]
    for figure, values in (("its chance moved by", moves), ("its wins less its chance", after["result"].dropna())):
        mean, low, high = mean_and_interval(values)
        interval = "" if isnan(low) else f" ({points(low)} to {points(high)})"
        shown = f"{points(mean)}{interval}, in {len(values):,} game{'s' * (len(values) != 1)}"
        figures.append(Figure(topic, figure, shown, mean, len(values), low, high))
    return figures


def _three_judges(arena: Arena, signals: pd.DataFrame) -> list[Figure]:
    """On each game's first judgement that all three answered."""
    query = "SELECT signal, judge, action, hurts FROM second_opinions WHERE signal = ANY(%s::int[])"
    others = read_frame(arena.conn, query, [signals.loc[signals["judge"] == "claude", "signal"].tolist()])
    answers = others.groupby("signal").size()
    acted = signals[signals["signal"].isin(answers.index[answers == len(COMPARED) - 1])].drop_duplicates("game_id")
    if acted.empty:
        return []
    acted = acted.set_index("signal")
    figures = []
    for judge, topic in COMPARED.items():
        own = others[others["judge"] == judge].set_index("signal")
        said = acted if judge == "claude" else acted.assign(action=own["action"], hurts=own["hurts"])
        spoken = said[said["action"].isin(SPOKEN)]
        figures.append(_share(topic, "games on which it spoke", len(spoken), len(said)))
        if judge != "claude":
            agrees = (said["action"] == acted["action"]) & (said["hurts"].fillna("") == acted["hurts"].fillna(""))
            figures.append(_share(topic, "agreed with the answer acted on", int(agrees.sum()), len(said)))
        figures += [
            replace(figure, figure=f"hurt club: {figure.figure}") for figure in _aftermath(arena, topic, spoken)
        ]
    return figures
