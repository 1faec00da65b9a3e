"""One agent: its rules, its record, and what it passed on."""

from collections.abc import Callable
from itertools import cycle, pairwise
from typing import Any

import pandas as pd
import streamlit as st

from agents.engine.reasons import REASONS
from agents.explain import terms
from agents.explain.describe import rules_in_words
from agents.explain.figures import capital, dollars, gain, percent, points, rate, record
from agents.explain.skips import reason_in_words
from arena.reports import agent as reports
from arena.reports.entrants import Version, versions
from arena.reports.standings.runs import Period
from arena.reports.standings.table import lacks_clv, price_note, role, standings
from dashboard import pickers
from dashboard.markup import (
    Column,
    address,
    bullets,
    faint,
    figures,
    heading,
    joined,
    link,
    notice,
    paragraph,
    small_print,
    table,
    tag,
    toned,
    write,
)
from dashboard.records import clv_column, curves_with_luck, decisions_table, spaced, verdict_chip, with_margin
from dashboard.status import state_chips
from dashboard.visit import Visit, day_text


def show(visit: Visit) -> None:
    with st.container(horizontal=True):
        place_of_agent = st.container(width="content")
        run = pickers.choose_run(visit)
        if not run:
            return
        period = pickers.choose_period(run)
    rows = visit.cached(standings, run.name, period.first_day, period.last_day)
    if rows.empty:
        notice("Nothing was decided on these days. Pick other dates.")
        return
    with place_of_agent:
        names = rows.sort_values("is_control", kind="stable").agent.tolist()
        agent = pickers.choose("Agent", "agent", names, visit.nickname, sticky=True, clears=["page"], width=190)
    [row] = rows[rows.agent == agent].itertuples()
    known = visit.cached(versions, run.name, agent)
    played = next((version for version in known if version.version == row.version), None)

    has_clv = not lacks_clv(rows)
    state = state_chips(visit.arena, run.name).get(agent)
    title = tag("h2", visit.badge(agent), faint(role(row._asdict())), state, " ", verdict_chip(row, has_clv))
    write(title, played and tag("p", played.agent.style, css="faint"))
    _standing(row, has_clv)
    if note := price_note(rows):
        notice(note, "warn" if run.is_what_if else "plain")
    curve, rules = st.columns([3, 2], gap="large")
    with curve:
        heading("Against luck")
        curves_with_luck(visit, period, agent, alone=True)
    if played:
        with rules:
            heading("Its rules", f"Version {played.version}.")
            bullets(rules_in_words(played.agent, visit.price))
            small_print(f"{terms.MARKETS.get(played.agent.market, '')} {terms.EDGE}")
    _splits(visit, period, agent)
    _log(visit, period, agent)
    _skips(visit, period, agent)
    _versions(visit, known)


def _standing(row: Any, has_clv: bool) -> None:
    at_close = f"{rate(row.roi_at_close)} at closing prices" if row.on_archives else f"on {dollars(row.staked)} staked"
    against_the_close = [
        ("CLV", with_margin(row.clv, row.clv_high), f"{percent(row.closing_coverage, 0)} of picks have a close"),
        *[("Line move", points(row.line_move), "its way, by the close")] * pd.notna(row.line_move),
    ]
    figures(
        ("Profit", toned(gain(row.profit)), f"{gain(row.flat_profit)} at a flat $10"),
        (f"Bankroll {row.season}", dollars(row.bankroll), f"worst drawdown {percent(row.worst_drawdown, 0)}"),
        ("Record", record(row.won, row.lost, row.pushed), f"{row.picks:,} picks, {row.skips:,} skips"),
        ("Return", with_margin(row.roi, row.roi_high), at_close),
        *against_the_close * has_clv,
    )
    notes = [terms.RECORD, terms.RETURN, terms.DRAWDOWN, *[terms.CLV] * has_clv]
    notes += [terms.LINE_MOVE] * (has_clv and pd.notna(row.line_move))
    notes += [terms.CONTROL] * row.is_control + [terms.CHALLENGER] * row.is_challenger
    if pd.notna(row.close_age_minutes):
        notes.append(f"Its closing prices were on average {row.close_age_minutes:.0f} minutes old at first pitch.")
    small_print(*([] if row.on_archives else [_evidence(row, has_clv)]), " ".join(notes))
    if row.back_calculated_picks:
        notice(
            f"It joined late. {row.back_calculated_picks:,} back-calculated picks made "
            f"{gain(row.back_calculated_profit)}; they are in no figure here, and are marked where they are listed.",
            "warn",
        )


def _evidence(row: Any, has_clv: bool) -> str:
    returns = f"return at equal stakes{' (†: most were made at or near the closing price, or have none)' * has_clv}"
    bounds = (
        "That is too few to tell skill from luck."
        if pd.isna(row.evidence_low)
        else f"Allowing for luck, the true figure lies between {rate(row.evidence_low)} and "
        f"{rate(row.evidence_high)}. That also allows for checking it daily, and for the {row.tried:,} agents and "
        "versions tried."
    )
    basis = "CLV" if row.judged_on == "clv" else returns
    return f"The verdict rests on its {row.evidence_bets:,} bets' {basis}. {bounds}"


def _splits(visit: Visit, period: Period, agent: str) -> None:
    rows = visit.cached(reports.splits, period, agent)
    if rows.empty:
        return
    edges = [visit.price(edge) for edge in reports.PRICE_EDGES]
    bands = [
        f"shorter than {edges[0]}",
        *(f"{a} to {b}" for a, b in pairwise(edges)),
        f"{edges[-1]} or longer",
    ]
    names: dict[str, Callable[[Any], str]] = {
        "market": lambda row: f"{spaced(row.market)}, {row.side}",
        "price": lambda row: bands[int(row.band)],
        "month": lambda row: f"{row.month:%b %Y}",
        "season": lambda row: f"{row.season:.0f}",
    }
    measures = [
        Column("Picks", lambda row: f"{row.picks:,}", "number"),
        Column("Profit", lambda row: toned(gain(row.profit)), "number"),
        Column("Return", lambda row: rate(row.roi), "number"),
        *clv_column(rows),
    ]
    guide = " CLV is the steadier guide." if rows.clv.notna().any() else ""
    heading("Splits", f"With so many pieces, some look good by luck alone.{guide}")
    for place, (split, name) in zip(cycle(st.columns(2, gap="large")), names.items()):
        with place:
            its, title = rows[rows.split == split], split.title()
            if split == "month" and len(its) > reports.MONTHS_SHOWN:
                its, title = reports.best_and_worst(its), f"Best and worst of {len(its)} months"
            table(its, [Column(title, name), *measures], css="even")


def _log(visit: Visit, period: Period, agent: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        heading("Its decisions", "Click a row to see what the system saw.")
        kind = pickers.choose(
            "", "kind", ["pick", "skip"], lambda k: f"{k.title()}s", buttons=True, clears=["page", "order"]
        )
        orders = [order for order in reports.ORDERS if kind == "pick" or not order.endswith(("win", "loss", "stake"))]
        order = pickers.choose("Sort by", "order", orders, capital, clears=["page"])
    page = pickers.page_number()
    rows, has_more = visit.cached(reports.latest_decisions, period, agent, kind, page, order)
    if rows.empty:
        notice(f"No {kind}s here. Try other dates.")
    else:
        decisions_table(visit, rows)
    here = st.query_params.to_dict() | {"run": period.run, "agent": agent}
    pages = {"← Previous": page > 1 and page - 1, "Next →": has_more and page + 1}
    paragraph(
        joined(
            (link(address("agent", **here | {"page": to}), text, css="in-place") for text, to in pages.items() if to),
            " · ",
        )
    )


def _skips(visit: Visit, period: Period, agent: str) -> None:
    reasons = visit.cached(reports.skip_reasons, period, agent)
    if reasons.empty:
        return
    heading("Why it skips", "The return is what the bets that it passed on would have made, at equal stakes.")
    columns = [
        Column("Reason", lambda row: capital(reason_in_words(row.reason))),
        Column("Meaning", lambda row: faint(REASONS.get(row.reason, "")), "prose"),
        *clv_column(reasons),
        Column("Return", lambda row: rate(row.flat_return), "number"),
        Column("Skips", lambda row: joined([f"{row.skips:,} ", faint(f"({percent(row.share, 0)})")]), "number"),
    ]
    table(reasons, columns, css="stacked")
    passed = visit.cached(reports.good_bets_passed, period, agent)
    if not passed.empty:
        heading("Good bets that it passed on", "The skips that beat the close by most. They are chosen with hindsight.")
        decisions_table(visit, passed)


def _versions(visit: Visit, known: list[Version]) -> None:
    def changes(version: Version) -> str:
        before = next((other for other in known if other.version < version.version), None)
        if not before:
            return "The first version."
        old, new = before.agent.model_dump(), version.agent.model_dump()
        was, now = (rules_in_words(its.agent, visit.price) for its in (before, version))
        said = [f"Now: {rule}" for rule in now if rule not in was] + [
            f"Before: {rule}" for rule in was if rule not in now
        ]
        return " ".join(said) or f"Its {' and '.join(spaced(field) for field in new if new[field] != old[field])}."

    def days(version: Version) -> str:
        first, last = version.first_day, version.last_day
        return f"{day_text(first)} to {day_text(last)}" if first and last else "not in this run"

    if known:
        heading("Versions", "Each one tried makes the verdict stricter.")
        columns = [
            Column("Version", lambda v: f"Version {v.version}"),
            Column("What changed", changes, "prose"),
            Column("Played", days),
        ]
        table(known, columns, css="stacked")
