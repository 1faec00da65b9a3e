"""How a standing, a bet and an outcome are shown, on whichever page."""

from typing import Any

import pandas as pd

from agents.explain import terms
from agents.explain.bets import bet_in_words, game_in_words, outcome_in_words
from agents.explain.figures import dollars, margin, rate
from agents.explain.skips import reason_in_words
from arena.reports.curves import bankroll_curves, spans_seasons
from arena.reports.standings.runs import Period
from arena.reports.standings.table import BEATING, LOSING, role, verdict_in_words
from dashboard import charts
from dashboard.markup import Column, Markup, Tone, address, chip, faint, joined, notice, small_print, table, tag
from dashboard.visit import Visit, day_text
from features.parks import KPH_PER_MPH

VERDICT_TONES: dict[str, Tone] = {BEATING: "good", LOSING: "bad"}
OUTCOME_CSS = {"won": "up", "lost": "down"}
NEWS_TONES: dict[str, Tone] = {"veto": "bad", "reduce": "warn"}


def verdict_chip(row: Any, has_clv: bool) -> Markup:
    tone = "warn" if row.on_archives else VERDICT_TONES.get(row.verdict, "plain")
    return chip(verdict_in_words(row._asdict(), has_clv), tone)


def clv_column(rows: pd.DataFrame) -> list[Column]:
    """The column, unless it would be empty."""
    column = Column("CLV", lambda row: rate(row.clv), "number", terms.CLV)
    return [column] if rows.clv.notna().any() else []


def with_margin(value: float, high: float) -> Markup:
    return joined([rate(value), faint(margin(value, high))], " ")


def bet_text(visit: Visit, row: Any) -> str:
    """Such as CHC −108, CIN +1.5 (−150) or Over 8.5 (−110)."""
    if pd.isna(row.side):
        return "No bet on offer" if pd.isna(row.subject_name) else f"No bet on offer on {row.subject_name}"
    bet, price = bet_in_words(row), visit.price(row.price)
    return f"{bet} {price}" if bet in (row.home, row.away) or bet.endswith(")") else f"{bet} ({price})"


def result(row: Any) -> Markup:
    """A pick's outcome and profit; for a skip, what would have happened."""
    if row.decision == "skip":
        return faint(outcome_in_words(row))
    if row.outcome == "void":
        return tag("span", chip("void"), title=row.void_reason)
    words = outcome_in_words(row)
    return tag("span", words, css=OUTCOME_CSS[row.outcome]) if row.outcome in OUTCOME_CSS else chip(words)


def why_not(row: Any) -> Markup:
    """A skip's reason, after the pitcher or club that it was about."""
    return faint(joined([None if pd.isna(row.subject_name) else row.subject_name, reason_in_words(row.reason)], ": "))


def news_chip(action: str, hurts: str | None, multiplier: float, home: str, away: str) -> Markup:
    whom = {"home": home, "away": away}.get(hurts or "", "both")
    words = {"reduce": f"trim {whom} by {1 - multiplier:.0%}", "veto": f"veto {whom}", "silent": "no change"}
    return chip(words.get(action, "not read"), NEWS_TONES.get(action, "plain"))


def decision_address(row: Any, run: str | None = None) -> str:
    """`run` is for a row that does not name its own."""
    subject, bet = getattr(row, "subject", None), getattr(row, "bet_number", 1)
    which = {"subject": None if pd.isna(subject) else subject, "bet": bet if bet > 1 else None}
    return address("decision", run=run or row.run, game=row.game_id, agent=row.agent, **which)


def spaced(code: str) -> str:
    """A market or a field, as words."""
    return code.replace("_", " ")


def decisions_table(visit: Visit, rows: pd.DataFrame) -> None:
    """Picks, or skips, from `decision_log`; each opens its Decision page."""
    columns = [
        Column("Game", lambda row: joined([game_in_words(row), " ", faint(day_text(row.game_date)), back_mark(row)])),
        Column("Bet", lambda row: bet_text(visit, row), "number"),
        Column("Stake", lambda row: dollars(row.stake, 2), "number")
        if rows.stake.any()
        else Column("Why not", lambda row: reason_in_words(row.reason), "number"),
        *[Column("Edge", lambda row: rate(row.edge), "number", terms.EDGE)] * bool(rows.edge.notna().any()),
        *clv_column(rows),
        Column("Result", result, "number"),
    ]
    table(rows, columns, opens=decision_address, css="stacked")


def back_mark(row: Any) -> Markup | None:
    return joined([" ", chip("back-calculated", "warn")]) if row.back_calculated else None


def who(visit: Visit, row: Any) -> Markup:
    """The agent of a decision, marked if it is not one of the agents proper."""
    return joined([visit.badge(row.agent), faint(role(row._asdict())), back_mark(row)])


def curves_with_luck(visit: Visit, period: Period, chosen: str, *, alone: bool = False) -> None:
    curves = visit.cached(bankroll_curves, period, chosen if alone else None)
    if curves.empty:
        notice("No bet of these days is settled yet. Curves begin once games are over and `arena settle` has run.")
        return
    charts.bankroll_curves(visit, curves, chosen, "Profit so far" if spans_seasons(period) else "Bankroll")
    notes = [
        "The band is where the bold line would stand 95 times in 100, at the same stakes, with no skill at all. "
        + band_drift(curves[curves.agent == chosen])
    ]
    if spans_seasons(period):
        notes.append(
            "Each season starts with a fresh $1,000, so seasons' profits are added. Pick one for its bankrolls."
        )
    if beyond := ", ".join(map(visit.nickname, sorted(charts.runaways(curves) - {chosen}))):
        notes.append(f"So that the others can be read, the axis is not stretched for {beyond} until chosen.")
    if curves.back_calculated.any():
        notes.append("Dashed stretches are back-calculated: worked out afterwards, and no part of the real record.")
    small_print(" ".join(notes))


def band_drift(own: pd.DataFrame) -> str:
    """Why the middle of one agent's band of luck goes the way that it does."""
    middles = ((own.luck_low + own.luck_high) / 2).groupby(own.back_calculated)
    drift = round((middles.last() - middles.first()).sum(), 2)
    if drift < 0:
        return "It sinks because of the vig, the book's margin."
    if drift > 0:
        return "It rises because the prices taken were better than the market's, even with the book's margin."
    return "It takes each price as fair, so it leaves out the vig, the book's margin, which would make it sink."


def weather_text(game: Any) -> str | None:
    if game.roof_closed == 1:
        return "roof closed"
    if pd.isna(game.temperature_c):
        return None
    words = [f"{game.temperature_c * 1.8 + 32:.0f} °F ({game.temperature_c:.0f} °C)"]
    if game.wind_kph > 0:
        way = (
            " out" if game.wind_out_kph > game.wind_kph / 2 else " in" if game.wind_out_kph < -game.wind_kph / 2 else ""
        )
        words.append(f"wind {game.wind_kph / KPH_PER_MPH:.0f} mph{way}")
    if game.rain_chance > 0:
        words.append(f"{game.rain_chance:.0%} rain")
    return ", ".join(words)
