"""What the system saw when one agent decided one game."""

from typing import Any

import pandas as pd
import streamlit as st

from agents.engine.reasons import REASONS
from agents.explain import terms
from agents.explain.bets import bet_in_words
from agents.explain.figures import MISSING, dollars, gain, percent, rate
from arena.reports.decision import Contribution, DecisionDetail, read_decision
from arena.reports.news.judgements import JUDGES, in_words
from dashboard import charts
from dashboard.markup import (
    Column,
    Markup,
    address,
    chip,
    facts,
    faint,
    figures,
    heading,
    joined,
    link,
    notice,
    outside_link,
    paragraph,
    small_print,
    table,
    tag,
    write,
)
from dashboard.records import bet_text, decision_address, news_chip, result, spaced, weather_text, who, why_not
from dashboard.visit import Visit, day_text
from models.forecaster import HOUSE, OTHER_BOOKS
from models.markets.declared import MARKETS


def show(visit: Visit) -> None:
    asked = (st.query_params.get(param, "") for param in ("run", "game", "agent", "subject"))
    seen = read_decision(visit.conn, *asked)
    if not seen:
        notice("This link names no decision in this arena. Click a pick or a skip on the Today or Agent page.")
        return
    _verdict(visit, seen)
    left, right = st.columns(2, gap="large")
    with left:
        _forecast(seen)
        _news(visit, seen)
        _memory(visit, seen)
        _rails(seen)
    with right:
        _prices(visit, seen)
        _outcome(visit, seen)
        _others(visit, seen)


def _verdict(visit: Visit, seen: DecisionDetail) -> None:
    row = seen.decision
    slate = link(address("today", run=row.run, day=f"{row.game_date:%Y-%m-%d}"), day_text(row.game_date))
    game = f"{row.away} at {row.home}{', game 2' * (seen.game.game_number > 1)}"
    if pd.isna(row.side):
        did = f"skipped {game if pd.isna(row.subject_name) else row.subject_name}"
    else:
        did = f"{'bet' if row.decision == 'pick' else 'passed'} on {bet_in_words(row, in_sentence=True)}"
    window = "the first price good enough" if seen.takes_any_look and row.stake else f"{row.decision_window} window"
    when = f" · {window}, {visit.moment(row.decided_at)} · run {row.run}, version {row.agent_version}"
    # Whatever its reason, a Python agent's skip may quote an exception, and so the owner's paths and hosts.
    is_private = seen.is_by_python and row.decision == "skip" and not visit.is_owner
    write(
        tag("h2", visit.agent_link(row.agent, row.run), f" {did}"),
        tag("p", game, " · ", slate, when, css="faint"),
        tag("p", REASONS[row.reason] if is_private else row.rationale, css="lead"),
    )
    if row.back_calculated:
        notice(
            "Back-calculated: worked out after the fact for an agent that joined late. It is no part of its record.",
            "warn",
        )
    no_close = "known at settlement" if pd.isna(row.settled_at) else "no later close"
    trimmed = f"{dollars(row.stake_before_news, 2)} before the news" if row.stake_before_news > row.stake else None
    figures(
        (
            "Bet" if row.decision == "pick" else "Bet passed on",
            bet_text(visit, row),
            None if pd.isna(row.book) else visit.book(row.book),
        ),
        ("Stake", dollars(row.stake, 2), trimmed or (spaced(row.reason) if row.decision == "skip" else None)),
        ("Its own view", percent(row.model_probability), f"the market's chance: {percent(row.market_probability)}"),
        ("Edge", rate(row.edge), "the return that it expected"),
        (
            "CLV",
            rate(row.clv),
            no_close if pd.isna(row.clv) else f"the market closed at {percent(row.closing_probability)}",
        ),
    )
    if isinstance(row.void_reason, str):
        notice(f"This bet is void{', and its stake went back' * (row.decision == 'pick')}. {row.void_reason}", "warn")
    small_print(
        " ".join(
            [terms.CLV]
            + [terms.KELLY] * ("Kelly" in row.rationale)
            + [terms.CONTROL] * row.is_control
            + [terms.CHALLENGER] * row.is_challenger
        )
    )


def _forecast(seen: DecisionDetail) -> None:
    game, market = seen.game, MARKETS[seen.decision.market]
    whose = "The shared forecast" if seen.forecaster == HOUSE else f"Its model is the forecaster `{seen.forecaster}`"
    if seen.forecaster == OTHER_BOOKS:
        heading("The game", "This agent uses no model. Its own view is the other books' prices without their margin.")
    else:
        heading("The model", f"{whose}. {terms.THREE_VIEWS}")
    said = [
        None if pd.isna(game.home_win_probability) else f"{game.home} wins {percent(game.home_win_probability)}",
        None if pd.isna(game.expected_total) else f"{game.expected_total:.1f} runs",
    ]
    strikeouts = f"{game.away}'s starter {game.away_strikeouts:.1f}, {game.home}'s {game.home_strikeouts:.1f}"
    starters = (
        f"{'unannounced' if pd.isna(name) else name} ({club})"
        for name, club in ((game.away_starter, game.away), (game.home_starter, game.home))
    )
    facts(
        {
            "Forecast": None if seen.forecaster == OTHER_BOOKS else "; ".join(filter(None, said)) or "none",
            "Strikeouts expected": strikeouts
            if market.subject == "pitcher" and pd.notna(game.home_strikeouts)
            else None,
            "Trained through": seen.trained_through and day_text(seen.trained_through),
            "Starters": ", ".join(starters),
            "Park": joined([game.park_name or None, weather_text(game)], ", ") or None,
        }
    )

    def what(part: Contribution) -> Markup:
        side, _, name = part.feature.partition("_")
        club = {"home": game.home, "away": game.away}.get(side)
        return joined([spaced(f"{club} {name}" if club else part.feature), tag("div", faint(part.meaning))])

    def effect(part: Contribution) -> Markup:
        bar = tag("span", css="bar", style=f"width:{3 * part.share:.2f}rem")
        return joined([game.home if part.log_odds > 0 else game.away, faint(f"{abs(part.log_odds):.2f}"), bar], " ")

    # They explain who wins, which says nothing of an over or an under.
    if seen.contributions and not market.is_over_under:
        columns = [
            Column("What moved the win chance most", what, "prose"),
            Column(
                "Value", lambda part: MISSING if part.value is None else f"{part.value:.3f}".replace("-", "−"), "number"
            ),
            Column("Favours", effect, meaning="In log odds"),
        ]
        table(seen.contributions, columns)


def _prices(visit: Visit, seen: DecisionDetail) -> None:
    heading("Prices over time")
    if seen.prices.empty:
        is_unpriced = pd.isna(seen.decision.side)
        notice(
            "It had no price to look at when it decided." if is_unpriced else "No price is stored before first pitch."
        )
        return
    charts.prices_over_time(visit, seen.prices, seen.decision)
    columns = [
        Column("Known at", lambda quote: visit.moment(quote.known_at)),
        Column("Book", lambda quote: visit.book(quote.book)),
        Column("Line", lambda quote: "" if pd.isna(quote.line) else f"{quote.line:g}", "number"),
        Column("Price", lambda quote: visit.price(quote.price), "number"),
    ]
    with st.expander(f"All {len(seen.prices)} quotes"):
        table(seen.prices, columns)


def _news(visit: Visit, seen: DecisionDetail) -> None:
    heading("The news")
    judged = seen.judgement
    if not judged:
        paragraph(faint("No news had been judged for this game, so nothing was trimmed."))
        return
    signal = news_chip(judged["action"], judged["hurts"], judged["multiplier"], seen.game.home, seen.game.away)
    paragraph(signal, " ", judged["reason"])
    small_print(
        joined([f"Judged by {JUDGES[judged['judge']]}, {visit.moment(judged['judged_at'])}."]),
        *([joined(["Claude did not judge: ", judged["failure"]])] if judged["failure"] else []),
        *(
            joined([f"Not acted on, {JUDGES[other['judge']]}: {in_words(other)}"])
            for other in judged["second_opinions"]
        ),
    )
    articles = [_article(visit, item, place in judged["cited"]) for place, item in enumerate(judged["bundle"], 1)]
    replies = [
        tag(
            "details",
            tag("summary", f"The reply of {call['model']} ({call['purpose']})"),
            tag("pre", call["reply"] or call["error"]),
            open=place == 0,
        )
        for place, call in enumerate(judged["calls"])
    ]
    write(tag("ol", *articles) if articles else faint("No article was about this game."), *replies)


def _article(visit: Visit, item: dict[str, Any], is_cited: bool) -> Markup:
    source = item["source"] if visit.is_owner else None  # it may be a private feed's host, or an imported file
    seen = f"known {visit.moment(pd.Timestamp(item['known_at']))}"
    return tag(
        "li",
        outside_link(item["url"], item["title"]),
        joined([" ", chip("cited", "warn")]) if is_cited else None,
        tag("div", faint(joined([item["summary"] or None, source, seen], " · "))),
    )


def _memory(visit: Visit, seen: DecisionDetail) -> None:
    row = seen.decision
    if not seen.lessons.empty:
        heading("Lessons")
        columns = [
            Column("Lesson", lambda used: f"{used.lesson}. {used.sentence}", "prose"),
            Column("Then", lambda used: chip(f"{used.stage}: {'acted' if used.acted else 'only watched'}")),
        ]
        table(seen.lessons, columns, opens=lambda used: address("memory", run=row.run, lesson=used.lesson))
    if not seen.memories.empty:
        heading("What it recalled", "Its own most similar bets did badly enough against the close to cut this one.")
        columns = [
            Column("Game", lambda past: joined([past.game_id, *[past.subject_name] * pd.notna(past.subject)], " ")),
            Column("Price", lambda past: visit.price(past.price), "number"),
            Column("CLV", lambda past: rate(past.clv), "number"),
            Column("Outcome", lambda past: past.outcome),
        ]
        with st.expander(f"{len(seen.memories)} memories, nearest first"):
            table(seen.memories, columns, lambda past: decision_address(past, row.run))


def _rails(seen: DecisionDetail) -> None:
    heading("The rails", "Safety checks. Each may refuse a bet, whoever proposed it.")
    reason, results = seen.decision.reason, [check.result for check in seen.rails]
    ending = REASONS.get(reason, reason)
    facts(
        {
            "Passed": f"{results.count('passed')} of {len(results)}",
            "Refused" if "refused" in results else "In the end": tag(
                "span", ending, css="down" * ("refused" in results)
            ),
        }
    )
    with st.expander("Each check"):
        columns = [
            Column("A bet is refused if", lambda check: check.meaning, "prose"),
            Column("This one", lambda check: check.result),
        ]
        table(seen.rails, columns)


def _outcome(visit: Visit, seen: DecisionDetail) -> None:
    row, (status, away_runs, home_runs) = seen.decision, seen.score
    heading("The outcome")
    stands = " The bet stands." * (row.outcome != "void")
    is_priced_at_close = row.decision == "pick" and not pd.isna(row.profit_at_close)
    facts(
        {
            "Game": f"{row.away} {away_runs}, {row.home} {home_runs}" if status == "final" else status,
            "Graded on": _graded_on(seen),
            "Bet": None if pd.isna(row.side) else result(row),
            "At the closing price": gain(row.profit_at_close, 2) if is_priced_at_close else None,
            "Starters": f"One changed after the decision.{stands}" if row.starter_changed is True else None,
            "Settled": None if pd.isna(row.settled_at) else visit.moment(row.settled_at),
            "Corrected": None if pd.isna(row.corrected_at) else visit.moment(row.corrected_at),
        }
    )


def _graded_on(seen: DecisionDetail) -> str | None:
    row, count = seen.decision, seen.counted
    if count is None:
        return None
    if MARKETS[row.market].is_over_under:
        return f"{count:g}, against a line of {row.line:g}"
    return f"{row.home if count > 0 else row.away} ahead by {abs(count):g}" if count else "a level score"


def _others(visit: Visit, seen: DecisionDetail) -> None:
    def did(row: Any) -> object:
        return bet_text(visit, row) if row.decision == "pick" else why_not(row)

    if not seen.others.empty:
        heading("The others on this game")
        columns = [
            Column("Agent", lambda row: who(visit, row)),
            Column("Decision", did),
            Column("Result", lambda row: result(row) if row.decision == "pick" else "", "number"),
        ]
        table(seen.others, columns, opens=decision_address, css="stacked")
